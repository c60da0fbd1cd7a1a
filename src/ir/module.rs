//! A whole program, and its functions.

use std::sync::Arc;

use super::{Attribute, Attributes, Block, Op, Type, Value};

/// A whole file: the ops of its top-level `module`, written or implied.
#[derive(Clone, Debug, Default)]
pub(crate) struct Module {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) attributes: Attributes,
    pub(crate) ops: Vec<Op>,
}

impl Module {
    pub(crate) fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.ops.iter().filter_map(Function::of)
    }

    pub(crate) fn function(&self, name: &str) -> Option<Function<'_>> {
        self.functions().find(|function| function.name == name)
    }
}

/// A view of a `func.func`.
#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub(crate) op: &'a Op,
    pub(crate) name: &'a str,
    pub(crate) inputs: &'a [Type],
    pub(crate) results: &'a [Type],
}

impl<'a> Function<'a> {
    pub(crate) fn of(op: &'a Op) -> Option<Self> {
        if op.name != "func.func" {
            return None;
        }
        let Attribute::Signature(inputs, results) = op.property("function_type")? else {
            return None;
        };
        Some(Self { op, name: op.property("sym_name")?.as_str()?, inputs, results })
    }

    /// A `func.func` with the signature that `body`, which ends in a `func.return`, implies.
    pub(crate) fn build(name: &str, public: bool, body: Block) -> Op {
        let types = |values: &[Value]| values.iter().map(|value| value.ty().clone()).collect();
        let returned = body.ops.last().map_or(&[][..], |op| &op.operands);
        let op = Op::new("func.func", [], [])
            .with("sym_name", Attribute::String(name.into()))
            .with("function_type", Attribute::Signature(types(&body.arguments), types(returned)))
            .with_body(body);
        if public { op } else { op.with("sym_visibility", Attribute::String("private".into())) }
    }

    pub(crate) fn is_public(self) -> bool {
        let visibility = self.op.property("sym_visibility").and_then(Attribute::as_str);
        visibility.is_none_or(|visibility| visibility == "public")
    }

    /// The entry block first. Empty for a declaration.
    pub(crate) fn blocks(self) -> &'a [Block] {
        self.op.regions.first().map_or(&[], |region| &region.blocks)
    }
}
