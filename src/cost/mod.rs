//! What a term costs to run, and the description of the CPU that runs it.
//!
//! A cost belongs to one term alone, given the types of its operands and the kind of term that
//! computes the first, so that the cost of a program is the sum over its distinct terms.

mod cpu;
mod machine;
mod pricing;

pub(crate) use cpu::Cpu;
pub(crate) use machine::{Machine, Producer, cycles, op_cycles};
pub(crate) use pricing::{Model, Pricing};
