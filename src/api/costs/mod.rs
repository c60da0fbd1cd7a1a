//! Cost models, and how they fare against the clock.
