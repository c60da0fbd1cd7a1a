//! The llvm stage.
