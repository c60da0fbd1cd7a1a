//! The part of torch-mlir's `tm_tensor` dialect that survives its lowering to `linalg`.

use super::yield_like;
use crate::ir::ElementType;
use crate::mlir::syntax::{Spelling, Syntax};

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        Syntax::new(
            "tm_tensor.scan",
            "inputs*, outputs* -> results*",
            " dimension(#dimension) inclusive(#inclusive)&attrs \
             ins(%inputs : !inputs) outs(%outputs : !outputs)&region{ -> !results}",
        )
        .property("dimension", Spelling::Int(ElementType::I64))
        .plain("inclusive")
        .segmented(),
        yield_like("tm_tensor.yield"),
    ]
}
