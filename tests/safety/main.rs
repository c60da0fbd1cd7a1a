//! What happens when something goes wrong: a check, an allocation, a write, or the cache.
//!
//! `checks.rs` and `kernels.rs` give the formats of the cases in their folders.

#![cfg(target_os = "linux")]

mod cache;
mod checks;
mod guards;
mod kernels;
mod limits;
mod outputs;
mod shell;
#[path = "../support/mod.rs"]
mod support;
