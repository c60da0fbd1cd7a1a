//! Cost models against the clock.
