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
        Syntax::new(
            "tm_tensor.scatter",
            "inputs*, outputs* -> results*",
            "&attrs unique_indices(#unique_indices) \
             ins(%inputs : !inputs) outs(%outputs : !outputs)&region{ -> !results}",
        )
        .plain("dimension_map")
        .plain("unique_indices")
        .segmented(),
        Syntax::new(
            "tm_tensor.sort",
            "inputs*, outputs* -> results*",
            "&attrs dimension(#dimension){ ins(%inputs : !inputs)} \
             outs(%outputs : !outputs)&region{ -> !results}",
        )
        .property("dimension", Spelling::Int(ElementType::I64))
        .segmented(),
        yield_like("tm_tensor.yield"),
    ]
}
