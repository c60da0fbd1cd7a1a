//! What a term costs to run, and the description of the CPU that runs it.
//!
//! In: an [`AnyCostModel`], and the terms of a program or an e-graph. Out: an integer cost for each.
//! A cost belongs to one term alone, given what holds of its operands whichever way they are
//! computed, so that the cost of a program is the sum over its distinct terms. Scores that are no
//! such sum need the program's kernels, and are in `lab`.

mod counts;
mod cpu;
mod expression;
mod formulas;
mod machine;
mod model;
mod operation;
mod pricing;
mod rates;

pub(crate) use cpu::Cpu;
pub(crate) use formulas::Formulas;
pub(crate) use machine::{Analytic, Machine, op_cycles};
pub(crate) use model::Whole;
pub use model::{AnyCostModel, CostModel};
pub use operation::Operation;
pub(crate) use operation::{Operand, Producer, bytes, count, size};
pub(crate) use pricing::Pricing;
pub(crate) use rates::{Rates, Resource, Table};
