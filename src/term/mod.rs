//! Terms: the language that rules rewrite, cost models price and the back end compiles.
//!
//! A block of `ir` is encoded as a [`Body`]: a [`Dag`] of pure [`Operator`]s over whole tensors,
//! threaded with the [`Step`]s that must stay in order. A `linalg.generic` is split into one term
//! for each scalar op, plus views and reductions, so differently fused spellings of a computation
//! are the same terms.
//!
//! Terms have no axes of static size one, so a scalar, a `tensor<f32>` and a `tensor<1x1xf32>` have
//! one type. The exception is an operand of a pad or a concat, which gets the unit axis that grows
//! from a [`View`].

mod body;
mod contraction;
mod dag;
mod decode;
mod dim;
mod egraph;
mod encode;
mod literal;
mod operator;
mod softmax;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use body::{Body, Port, Step};
pub(crate) use contraction::Contraction;
pub(crate) use dag::{Dag, Term, TermId};
pub(crate) use decode::{Forbidden, decode, decode_without};
pub(crate) use dim::{Atom, Dim, Shape, Symbol, TYPICAL_SIZE, tensor_type, volume};
pub(crate) use egraph::{EGraph, Facts, Kind, Known, Meaning, Node, add_dag, add_term, parts};
pub(crate) use encode::{Encoded, encode, encode_pair};
pub(crate) use literal::Literal;
pub(crate) use operator::{Operator, Padding, Reduction, TermType};
pub(crate) use view::{Affine, View};
