//! From `ir` through the e-graph and back.

use std::time::Instant;

use super::program::{unread_function, why_unread};
use super::{Options, Program, Progress, Report, forbid, weights};
use crate::cost::{Cpu, Machine, Pricing};
use crate::ir::{Block, Function, Op};
use crate::lab::Judge;
use crate::saturate::{HOIST_PADDING, Optimizer, Space, hoist_padding};
use crate::target::Target;
use crate::term::{self, Body, Dag, Forbidden};
use crate::{Error, Result, mlir};

impl Program {
    /// The cheapest equal program that the rules reach, with the same functions and signatures.
    ///
    /// ```
    /// use linsat::{Options, Program};
    ///
    /// let program: Program = "
    ///     func.func @f(%x: tensor<8xi32>) -> tensor<8xi32> {
    ///       %one = arith.constant dense<1> : tensor<8xi32>
    ///       %y = arith.muli %x, %one : tensor<8xi32>
    ///       return %y : tensor<8xi32>
    ///     }"
    /// .parse()?;
    /// let (optimized, report) = program.optimize(&Options::new())?;
    /// assert!(report.cost_after < report.cost_before);
    /// assert!(optimized.to_string().contains("return %x"));
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the options name an unknown CPU, or forbid an op that the rules cannot do without. What
    /// linsat does not understand is no error: it is carried through, and listed in the report.
    pub fn optimize(&self, options: &Options) -> Result<(Self, Report)> {
        let start = Instant::now();
        let mut pass = Pass::new(self, options)?;
        let mut module = self.module.clone();
        module
            .ops
            .iter_mut()
            .try_for_each(|op| pass.rewrite(op))
            .and_then(|()| forbid::check(&module, &options.forbidden))
            .map_err(|e| self.source.explain(e))?;
        let mut report = Report { seconds: start.elapsed().as_secs_f64(), ..pass.report };
        let optimized = Self { source: self.source.clone(), module };
        if options.verify {
            let warnings = self.verify_optimized(&optimized, options, &report)?;
            report.warnings.extend(warnings);
        }
        options.cancel.check()?;
        Ok((optimized, report))
    }
}

/// Optimizes the functions of one program, and keeps the report.
pub(super) struct Pass<'a> {
    program: &'a Program,
    options: &'a Options,
    /// The ops that printing avoids.
    unspelled: Forbidden,
    pub(super) cpu: Cpu,
    pub(super) report: Report,
}

impl<'a> Pass<'a> {
    pub(super) fn new(program: &'a Program, options: &'a Options) -> Result<Self> {
        let cpu = match (&options.target, &options.cpu) {
            (None, None) => Cpu::host(),
            (triple, cpu) => {
                let target = Target::new(triple.as_deref(), cpu.as_deref())?;
                Cpu::with_features(|feature| target.has_feature(feature))
            }
        };
        let report = Report { cost_model: options.model.name().to_owned(), ..Report::default() };
        let unspelled = forbid::unspelled(&program.module, &options.forbidden);
        Ok(Self { program, options, unspelled, cpu, report })
    }

    fn warn(&mut self, warning: Error) {
        self.report.warnings.push(self.program.source.explain(warning).to_string());
    }

    /// Replaces each function in `op` with its optimized form.
    fn rewrite(&mut self, op: &mut Op) -> Result<()> {
        if let Some(name) = unread_function(op) {
            self.report.skipped_functions.push(name.to_owned());
            self.warn(why_unread(op));
        } else if let Some(function) = Function::of(op) {
            mlir::unlowered(op).into_iter().for_each(|warning| self.warn(warning));
            match only_block(function) {
                _ if function.blocks().is_empty() => {}
                Ok(block) => {
                    let body = self.terms(&self.released(block))?;
                    op.regions[0].blocks[0] = self.decode(body)?;
                }
                Err(reason) => {
                    self.report.skipped_functions.push(function.name.to_owned());
                    self.warn(reason);
                }
            }
        } else if op.name == "builtin.module" {
            op.blocks_mut().flat_map(|block| &mut block.ops).try_for_each(|op| self.rewrite(op))?;
        }
        Ok(())
    }

    /// `block`, with no pad that is forbidden marked as one to keep.
    pub(super) fn released(&self, block: &Block) -> Block {
        let mut block = block.clone();
        if self.options.forbidden.contains("tensor.pad") {
            forbid::release_pads(&mut block.ops);
        }
        block
    }

    /// `body` as linalg on tensors, with its weights folded.
    pub(super) fn decode(&mut self, mut body: Body) -> Result<Block> {
        (self.options.progress)(Progress::Folding);
        weights::fold(&mut body, &self.options.cancel, &mut self.report.fallbacks)?;
        self.spell(&body)
    }

    /// `body` as linalg on tensors, with any arithmetic on weights still in it.
    pub(super) fn spell(&self, body: &Body) -> Result<Block> {
        let mut block = term::decode_without(body, &self.unspelled)?;
        forbid::generalize(&mut block, &self.options.forbidden);
        Ok(block)
    }

    /// The cheapest terms for `block` and for the blocks inside it.
    pub(super) fn terms(&mut self, block: &Block) -> Result<Body> {
        self.terms_and_spaces(block, &mut |_, _| {})
    }

    /// As [`terms`](Self::terms), and gives `keep` each space and its pick, outer blocks first.
    pub(super) fn terms_and_spaces(
        &mut self,
        block: &Block,
        keep: &mut dyn FnMut(Space, &Dag),
    ) -> Result<Body> {
        self.options.cancel.check()?;
        let hoists = self.options.saturate && self.options.rules.hoists_padding;
        let hoisted = hoists.then(|| self.hoist(block)).flatten();
        let block = hoisted.as_ref().unwrap_or(block);
        let term::Encoded { mut body, opaque_ops, warnings } = term::encode(block)?;
        self.report.opaque_ops.extend(opaque_ops);
        warnings.into_iter().for_each(|warning| self.warn(warning));
        if self.options.saturate {
            self.with_optimizer(|pass, optimizer| pass.saturate(optimizer, &mut body, keep))?;
        }
        Ok(body)
    }

    /// `block` with pads hoisted out of its loops, if that pays for any.
    fn hoist(&mut self, block: &Block) -> Option<Block> {
        let (block, count) = hoist_padding(block, &Machine(self.cpu))?;
        *self.report.rules_applied.entry(HOIST_PADDING.to_owned()).or_default() += count;
        if self.options.explain {
            *self.report.rules_used.entry(HOIST_PADDING.to_owned()).or_default() += count;
        }
        Some(block)
    }

    /// Calls `work` with the optimizer that the options describe.
    pub(super) fn with_optimizer<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &Optimizer<'_>) -> Result<T>,
    ) -> Result<T> {
        let Options { fp, budget, explain, cancel, progress, .. } = self.options;
        let optimizer = Optimizer {
            rules: &self.options.rules.list,
            fp: *fp,
            budget: *budget,
            pricing: &Pricing::new(&self.options.model, self.cpu, &self.options.forbidden),
            extractor: &self.options.extractor,
            explain: *explain,
            cancel,
            progress: &|iteration, enodes| progress(Progress::Saturating { iteration, enodes }),
        };
        work(self, &optimizer)
    }

    fn saturate(
        &mut self,
        optimizer: &Optimizer<'_>,
        body: &mut Body,
        keep: &mut dyn FnMut(Space, &Dag),
    ) -> Result<()> {
        let mut space = optimizer.saturate(body)?;
        body.dag = self.pick(optimizer, &mut space, body)?;
        keep(space, &body.dag);
        body.nested_mut().try_for_each(|inner| self.saturate(optimizer, inner, keep))
    }

    /// The model's choice among the programs in `space`, which is that of `body`.
    pub(super) fn pick(
        &mut self,
        optimizer: &Optimizer<'_>,
        space: &mut Space,
        body: &Body,
    ) -> Result<Dag> {
        let (model, mut pick) = (&self.options.model, optimizer.pick(space)?);
        let judge = Judge {
            optimizer,
            model,
            cpu: self.cpu,
            overrules: optimizer.extractor.plugin.is_none(),
        };
        let verdict = judge.review(space, body, &mut pick)?;
        self.report.add(space, &pick, verdict);
        self.report.fallbacks.extend(model.fallbacks());
        Ok(pick.dag)
    }
}

pub(super) fn only_block(function: Function<'_>) -> Result<&Block> {
    match function.blocks() {
        [block] => Ok(block),
        _ => {
            let message = format!(
                "`@{}` branches between blocks; only `scf` control flow is supported",
                function.name
            );
            Err(Error::unsupported(message).at(function.op.position))
        }
    }
}
