//! The term stage.
