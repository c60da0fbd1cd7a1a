//! A candidate's terms as a program, with or without its weights.

use std::sync::Arc;

use crate::api::optimize::Pass;
use crate::api::{Options, Program};
use crate::ir::{Attribute, ElementsData, Function, Module, Op, Resource};
use crate::mlir::{self, Source};
use crate::term::Body;
use crate::{Error, Result};

/// A report repeats the weights for each candidate, so it leaves out those of a larger file.
const MAX_REPORTED_BYTES: usize = 16 << 20;
/// A constant of more elements is a weight.
const MAX_ELEMENTS: usize = 64;

/// The input, into which each candidate goes in the place of the entry function.
pub(super) struct Printer {
    pub(super) program: Program,
    pub(super) options: Options,
    pub(super) entry: String,
}

impl Printer {
    /// As `opt` prints it.
    pub(super) fn folded(&self, body: &Body) -> Result<Program> {
        let block = Pass::new(&self.program, &self.options)?.decode(body.clone());
        self.program.with_block(&self.entry, block)
    }

    /// With the arithmetic on weights still in it, which takes no time.
    pub(super) fn unfolded(&self, body: &Body) -> Result<Program> {
        let block = Pass::new(&self.program, &self.options)?.spell(body);
        self.program.with_block(&self.entry, block)
    }

    pub(super) fn elides(&self) -> bool {
        self.program.source.text().len() > MAX_REPORTED_BYTES
    }

    /// The whole module, for the report.
    pub(super) fn reported(&self, body: &Body) -> Result<String> {
        if !self.elides() {
            return Ok(self.folded(body)?.to_string());
        }
        let mut program = self.unfolded(body)?;
        elide(&mut program.module.ops, &Arc::new(Resource::elided(Resource::ANONYMOUS.into())));
        Ok(program.to_string())
    }

    /// The function alone and without weights, its text, and the function that this reads as.
    pub(super) fn sketch(&self, body: &Body) -> Result<(Op, String, Op)> {
        let mut ops = self.unfolded(body)?.module.ops;
        ops.retain(|op| Function::of(op).is_some_and(|it| it.name == self.entry));
        elide(&mut ops, &Arc::new(Resource::elided(Resource::ANONYMOUS.into())));
        let mut module = Module { ops, ..Module::default() };
        let text = mlir::print_to_string(&module);
        let mut read = mlir::parse(&Source::new("candidate", text.clone().into_bytes())?)?;
        Ok((module.ops.pop().ok_or_else(lost)?, text, read.ops.pop().ok_or_else(lost)?))
    }
}

fn lost() -> Error {
    Error::internal("the entry is lost")
}

fn elide(ops: &mut [Op], nothing: &Arc<Resource>) {
    for op in ops {
        for value in op.properties.values_mut() {
            if let Attribute::Elements(elements) = value {
                let is_weight = match &elements.data {
                    ElementsData::Splat(_) => false,
                    ElementsData::Dense(tensor) => tensor.len() > MAX_ELEMENTS,
                    ElementsData::Resource(_) => true,
                };
                if is_weight {
                    elements.data = ElementsData::Resource(nothing.clone());
                }
            }
        }
        op.blocks_mut().for_each(|block| elide(&mut block.ops, nothing));
    }
}
