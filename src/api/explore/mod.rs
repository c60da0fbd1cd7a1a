//! The programs that equal the input, and why one of them won.
