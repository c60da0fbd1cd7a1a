//! Ops, regions and values.

use std::mem;

use super::{Printer, Quoted, Results, Signature};
use crate::ir::{Attribute, Attributes, Block, Mixed, Op, Region, Type, Value};
use crate::mlir::dialect;

fn types_of(values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty().clone()).collect()
}

impl Printer {
    pub(crate) fn value(&mut self, value: &Value) -> &mut Self {
        self.text.push_str(self.names.get(value));
        self
    }

    pub(crate) fn values(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, Self::value)
    }

    pub(crate) fn types(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |p, value| p.put(value.ty()))
    }

    pub(crate) fn mixed(&mut self, list: &[Mixed]) -> &mut Self {
        self.separated(list, |p, item| match item {
            Mixed::Static(number) => p.put(number),
            Mixed::Dynamic(value) => p.value(value),
        })
    }

    /// ` -> types`, unless there are no `results`.
    pub(crate) fn arrow_types(&mut self, results: &[Value]) -> &mut Self {
        if results.is_empty() { self } else { self.put(" -> ").put(Results(&types_of(results))) }
    }

    pub(crate) fn signature(&mut self, operands: &[Value], results: &[Value]) -> &mut Self {
        self.put(Signature(&types_of(operands), &types_of(results)))
    }

    /// Names a block argument and writes that name.
    pub(crate) fn define(&mut self, argument: &Value) -> &mut Self {
        self.names.define_argument(argument, None);
        self.value(argument)
    }

    /// `%name: type`, named by `hint` if it has no name of its own.
    pub(crate) fn argument(&mut self, argument: &Value, hint: Option<&str>) -> &mut Self {
        self.names.define_argument(argument, hint);
        self.value(argument).put(": ").put(argument.ty())
    }

    /// `(%name: type, ...)` for a block of `op`.
    pub(crate) fn arguments(&mut self, op: &Op, block: &Block) -> &mut Self {
        let inputs = dialect::payload_inputs(op);
        self.put("(").separated(block.arguments.iter().enumerate(), |p, (index, argument)| {
            p.argument(argument, inputs.map(|inputs| if index < inputs { "in" } else { "out" }))
        });
        self.put(")")
    }

    /// `(%argument = %init, ...)`.
    pub(crate) fn assignments(&mut self, arguments: &[Value], inits: &[Value]) -> &mut Self {
        let pairs = arguments.iter().zip(inits);
        self.put("(").separated(pairs, |p, (name, init)| p.define(name).put(" = ").value(init));
        self.put(")")
    }

    /// The dictionary of a custom syntax after `lead`, unless it is empty. It leaves out the
    /// properties that are `shown` in some other way.
    pub(crate) fn attributes(&mut self, lead: &str, op: &Op, shown: &[&str]) -> &mut Self {
        let entries: Attributes = dialect::lookup(&op.name)
            .map_or_else(Attributes::new, |(_, syntax)| syntax.dictionary(op, shown));
        if entries.is_empty() { self } else { self.put(lead).dictionary(&entries) }
    }

    /// Lets the ops directly inside the current one drop `prefix` from their names.
    pub(crate) fn default_dialect(&mut self, prefix: &'static str) -> &mut Self {
        self.default_dialect = prefix;
        self
    }

    /// ` { ... }` for a region of `op`, whose entry block declares its own arguments.
    pub(crate) fn region(&mut self, op: &Op, region: &Region) -> &mut Self {
        let labelled = region.blocks.first().is_some_and(|entry| !entry.arguments.is_empty());
        self.put(" ").blocks(op, region, labelled)
    }

    /// ` { ... }` for a region of `op` whose arguments are already written.
    pub(crate) fn region_after_arguments(&mut self, op: &Op, region: &Region) -> &mut Self {
        self.put(" ").blocks(op, region, false)
    }

    /// ` { ... }` for a block whose arguments are already written. A last op called `implied` is
    /// left out if its name says everything about it.
    pub(crate) fn body(&mut self, block: &Block, implied: &str) -> &mut Self {
        let is_bare = |op: &Op| op.operands.is_empty() && op.discardable.is_empty();
        let ops = match block.ops.split_last() {
            Some((last, others)) if last.name == implied && is_bare(last) => others,
            _ => &block.ops,
        };
        let scope = self.names.enter();
        self.put(" {").ops(ops).names.leave(scope);
        self.newline().put("}")
    }

    fn blocks(&mut self, op: &Op, region: &Region, label_entry: bool) -> &mut Self {
        let scope = self.names.enter();
        self.put("{");
        for (index, block) in region.blocks.iter().enumerate() {
            if index > 0 || label_entry {
                self.newline().put("^bb").put(index);
                if !block.arguments.is_empty() {
                    self.arguments(op, block);
                }
                self.put(":");
            }
            self.ops(&block.ops);
        }
        self.names.leave(scope);
        self.newline().put("}")
    }

    /// Each of `ops` on a new line, one level in.
    pub(super) fn ops(&mut self, ops: &[Op]) -> &mut Self {
        self.indent += 1;
        ops.iter().for_each(|op| self.newline().op(op));
        self.indent -= 1;
        self
    }

    fn op(&mut self, op: &Op) {
        if op.name == Op::VERBATIM {
            self.put(op.property("text").and_then(Attribute::as_str).unwrap_or_default());
            return;
        }
        if !op.results.is_empty() {
            let results = self.names.define_results(op);
            self.put(results).put(" = ");
        }
        let outer_names = (op.name == "func.func").then(|| mem::take(&mut self.names));
        let default_dialect = mem::take(&mut self.default_dialect);
        let (scope, length, blobs) = (self.names.enter(), self.text.len(), self.blobs.len());

        let short = op.name.strip_prefix(default_dialect).filter(|name| !name.contains('.'));
        self.put(short.unwrap_or(&op.name));
        if dialect::lookup(&op.name).and_then(|(_, syntax)| syntax.write(self, op)).is_none() {
            self.text.truncate(length);
            self.blobs.truncate(blobs);
            self.names.leave(scope);
            self.generic_op(op);
        }
        if let Some(location) = &op.location {
            self.put(" loc(").put(location).put(")");
        }

        self.names.leave(scope);
        self.default_dialect = default_dialect;
        if let Some(names) = outer_names {
            self.names = names;
        }
    }

    fn generic_op(&mut self, op: &Op) {
        self.put(Quoted(&*op.name)).put("(").values(&op.operands).put(")");
        if !op.successors.is_empty() {
            self.put("[").separated(&op.successors, |p, block| p.put("^bb").put(block)).put("]");
        }
        if !op.properties.is_empty() {
            self.put(" <").dictionary(&op.properties).put(">");
        }
        if !op.regions.is_empty() {
            // Without its label, an empty block would read back as no block at all.
            let needs_label = |entry: &Block| !entry.arguments.is_empty() || entry.ops.is_empty();
            self.put(" (").separated(&op.regions, |p, region| {
                p.blocks(op, region, region.blocks.first().is_some_and(needs_label))
            });
            self.put(")");
        }
        if !op.discardable.is_empty() {
            self.put(" ").dictionary(&op.discardable);
        }
        self.put(" : ").signature(&op.operands, &op.results);
    }
}
