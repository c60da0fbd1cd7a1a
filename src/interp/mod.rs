//! The interp stage.
