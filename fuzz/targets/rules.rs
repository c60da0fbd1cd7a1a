#![no_main]

linsat_fuzz::target!(rules);
