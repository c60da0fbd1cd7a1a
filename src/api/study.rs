//! One function's e-graphs, kept so that many programs can be drawn from them.

use super::optimize::{Pass, only_block};
use super::{Options, Program, Report};
use crate::cost::{Cpu, Pricing};
use crate::fuse::Setting;
use crate::ir::{Block, Function};
use crate::lab::Planned;
use crate::saturate::Space;
use crate::term::{Body, Dag};
use crate::{AnyCostModel, Error, Result};

/// The entry function, saturated.
pub(super) struct Study<'a> {
    pub(super) program: &'a Program,
    pub(super) options: &'a Options,
    pub(super) cpu: Cpu,
    /// The function's name.
    pub(super) entry: &'a str,
    /// The function as `opt` leaves it, before its weights are folded.
    body: Body,
    /// One for each block, outer blocks before inner ones.
    pub(super) spaces: Vec<Space>,
    /// What `opt` picks from each space.
    pub(super) picks: Vec<Dag>,
    /// What `opt` reports of this function.
    pub(super) report: Report,
}

impl<'a> Study<'a> {
    pub(super) fn new(program: &'a Program, options: &'a Options) -> Result<Self> {
        Self::prepared(program, options, |pass, function| Ok(pass.released(only_block(function)?)))
    }

    /// Saturates the block that `prepare` makes of the entry function.
    pub(super) fn prepared(
        program: &'a Program,
        options: &'a Options,
        prepare: impl Fn(&Pass<'_>, Function<'_>) -> Result<Block>,
    ) -> Result<Self> {
        let function = program.entry(options)?;
        let mut pass = Pass::new(program, options)?;
        let (mut spaces, mut picks) = (Vec::new(), Vec::new());
        let mut keep = |space, pick: &Dag| {
            spaces.push(space);
            picks.push(pick.clone());
        };
        let body = prepare(&pass, function)
            .and_then(|block| pass.terms_and_spaces(&block, &mut keep))
            .map_err(|error| program.source.explain(error))?;
        let Pass { cpu, report, .. } = pass;
        Ok(Self { program, options, cpu, entry: function.name, body, spaces, picks, report })
    }

    /// The function with `dags`, one for each space.
    pub(super) fn body(&self, dags: &[Dag]) -> Body {
        fn replace<'a>(body: &mut Body, dags: &mut impl Iterator<Item = &'a Dag>) {
            if let Some(dag) = dags.next() {
                body.dag = dag.clone();
            }
            body.nested_mut().for_each(|inner| replace(inner, dags));
        }
        let mut body = self.body.clone();
        replace(&mut body, &mut dags.iter());
        body
    }

    /// The function, for a caller that gives it other weights.
    #[cfg(feature = "backend")]
    pub(super) fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    /// What its kernels are made for.
    pub(super) fn setting(&self) -> Setting {
        Setting { cpu: self.cpu, fp: self.options.fp, threads: self.options.threads }
    }

    /// How `model` prices its terms.
    pub(super) fn pricing(&self, model: &AnyCostModel) -> Pricing {
        Pricing::new(model, self.cpu, &self.options.forbidden)
    }

    /// What optimizing under `model` picks from each space.
    pub(super) fn picks_under(&mut self, model: &AnyCostModel) -> Result<Vec<Dag>> {
        let options = self.options.clone().cost_model(model.clone());
        Pass::new(self.program, &options)?.with_optimizer(|pass, optimizer| {
            let (mut pending, mut picks) = (vec![&mut self.body], Vec::new());
            for space in &mut self.spaces {
                let body = pending.pop().ok_or_else(|| Error::internal("a space has no block"))?;
                picks.push(pass.pick(optimizer, space, body)?);
                pending.extend(body.nested_mut().collect::<Vec<_>>().into_iter().rev());
            }
            Ok(picks)
        })
    }

    /// The most bytes that one call of the function with `dags` holds at once, in its results and
    /// in what it stores on the way. Its arguments and weights do not count.
    pub(super) fn peak_bytes(&self, dags: &[Dag]) -> Result<f64> {
        let setting = Setting { threads: 1, ..self.setting() };
        Ok(Planned::new(&self.body(dags), setting)?.peak_bytes())
    }

    /// The program whose entry function has `dags`, one for each space, as `opt` would print it.
    pub(super) fn program(&self, dags: &[Dag]) -> Result<Program> {
        let block = Pass::new(self.program, self.options)?.decode(self.body(dags));
        self.program.with_block(self.entry, block)
    }
}

impl Program {
    /// This program with `block`, just decoded, as the body of the function `entry`.
    pub(super) fn with_block(&self, entry: &str, block: Result<Block>) -> Result<Self> {
        let block = block.map_err(|error| self.source.explain(error))?;
        let mut program = self.clone();
        program.function_mut(entry)?.regions[0].blocks[0] = block;
        Ok(program)
    }
}
