//! The mlir stage.
