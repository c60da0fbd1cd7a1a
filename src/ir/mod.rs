//! Programs in memory: types, attributes, ops and regions, and the values that they compute.
//!
//! An [`Op`] is MLIR 22's generic form: its name, operands and properties are those that
//! `mlir-opt --mlir-print-op-generic` shows. Named `linalg` ops alone differ: they hold no region,
//! because their name implies it. Typed views such as [`ScalarOp`] give ops their structure.
//!
//! This folder uses no other.

mod access;
mod affine;
mod attribute;
mod borrowed;
mod builder;
mod combine;
mod construct;
mod effects;
mod elements;
mod expect;
mod fp;
mod keywords;
mod linalg;
mod module;
mod op;
mod scalar;
mod scalar_op;
mod storage;
mod tensor;
mod tidy;
mod types;
#[cfg(test)]
mod upstream;
mod verify;
mod views;
mod winograd;

pub(crate) use access::{Access, TransferMap};
pub(crate) use affine::{AffineExpr, AffineMap, AffineOp, AffineSet};
pub(crate) use attribute::{Attribute, Attributes, DYNAMIC};
pub use borrowed::{Element, TensorView};
pub(crate) use builder::{Builder, Mixed};
pub(crate) use combine::{AtomicKind, CombiningKind};
pub(crate) use construct::Window;
pub(crate) use elements::{Elements, ElementsData, Resource};
pub use fp::FpMode;
pub(crate) use linalg::{Body, Elementwise, IteratorType, Named, Structured};
pub(crate) use module::{Function, Module};
pub(crate) use op::{Block, Op, Region, Value};
pub(crate) use scalar::Scalar;
pub(crate) use scalar_op::{Cast, FloatPredicate, IntPredicate, Overflow, Plain, ScalarOp};
pub(crate) use storage::{Bytes, Storage};
pub(crate) use tensor::MAX_VOLUME;
pub use tensor::Tensor;
pub(crate) use tidy::{rename, tidy};
pub use types::ElementType;
pub(crate) use types::{Axis, MAX_RANK, MemRefType, Strided, TensorType, Type, VectorType};
#[cfg(test)]
pub(crate) use upstream::mlir_opt;
pub(crate) use verify::{compatible, verify};
pub(crate) use views::{Forall, Packing, Pad, Reassociation, Slice};
pub(crate) use winograd::{Algorithm, Matrix, Transform, Winograd};
