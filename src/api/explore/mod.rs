//! Exploring the programs that equal the input: the questions, the work, and the answers.
//!
//! `explore` answers what it can from one function's e-graphs. What needs the other stages is here:
//! saturating again under other options, printing candidates, and timing them.

mod answers;
mod inquiry;
mod measure;
mod printing;
mod questions;
mod what_if;

pub use answers::Exploration;
pub use questions::Questions;
