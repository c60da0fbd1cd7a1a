#![no_main]

linsat_fuzz::target!(costs);
