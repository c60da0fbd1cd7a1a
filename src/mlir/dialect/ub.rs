//! The `ub` dialect.

use crate::ir::Attribute;
use crate::mlir::syntax::Syntax;

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        Syntax::new("ub.poison", "-> result", "&attrs{ <#value>} : !result")
            .plain("value")
            .defaults_to(Attribute::Opaque("#ub.poison".into())),
    ]
}
