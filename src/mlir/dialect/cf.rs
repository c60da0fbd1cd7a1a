//! The `cf` dialect.

use crate::mlir::syntax::Syntax;

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        Syntax::new("cf.assert", "condition: i1", " %condition, #msg&attrs").plain("msg"),
        Syntax::new("cf.br", "values*", " ^{(%values : !values)}&attrs"),
        Syntax::new(
            "cf.cond_br",
            "condition: i1, on_true*, on_false*",
            " %condition, ^{(%on_true : !on_true)}, ^{(%on_false : !on_false)}&attrs",
        )
        .plain("branch_weights")
        .segmented(),
    ]
}
