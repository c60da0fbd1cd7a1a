//! Finding the cheapest distinct programs.
//!
//! Each form of each value is pinned in turn, which prices every alternative. Then the cheapest
//! programs found are departed from in the same way, with their own pins kept, while work is left.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Explorer;
use super::atlas::Selection;
use super::reextract::{Base, Demand};
use super::structure::Structure;
use crate::extract::Cost;
use crate::term::Dag;
use crate::{Error, ErrorKind, Result};

/// The work of a search, in terms of the programs that it prices: about a second's worth.
const WORK: usize = 500_000;
/// The part of that for going on from the programs that were found.
const WORK_PER_CANDIDATE: usize = 6_000;
/// What an extraction counts for beyond the terms of its program.
const OVERHEAD: usize = 400;

/// One program for the whole function.
#[derive(Clone)]
pub(crate) struct Variant {
    pub(super) selections: Vec<Arc<Selection>>,
    /// What led to it, in order.
    pub(super) demands: Vec<Demand>,
    /// The cost and the structure of each block.
    blocks: Vec<(Cost, Structure)>,
    pub(crate) cost: f64,
    pub(crate) structure: Structure,
}

/// The programs that were found from one start.
pub(crate) struct Search<'a> {
    pub(super) explorer: &'a Explorer<'a>,
    /// The cheapest program that meets the user's demands.
    pub(crate) first: Variant,
    /// What each demand that was tried makes of `first`: a place in `found`, if anything.
    outcomes: FxHashMap<Demand, Option<usize>>,
    pub(crate) found: Vec<Variant>,
    work_left: usize,
}

impl Explorer<'_> {
    fn block(&self, block: usize, dag: &Dag) -> Result<(Cost, Structure)> {
        Ok((self.pricing.program(dag)?, Structure::of(block, dag)))
    }

    fn assemble(
        &self,
        selections: Vec<Arc<Selection>>,
        demands: Vec<Demand>,
        blocks: Vec<(Cost, Structure)>,
    ) -> Variant {
        let cost = blocks.iter().map(|&(cost, _)| self.pricing.value(cost)).sum();
        let structure = Structure::total(blocks.iter().map(|&(_, structure)| structure));
        Variant { selections, demands, blocks, cost, structure }
    }

    /// The program whose blocks are `dags`, which come from these e-graphs.
    pub(crate) fn variant(&self, dags: &[Dag]) -> Result<Variant> {
        let selections =
            self.atlases.iter().zip(dags).map(|(it, dag)| it.selection(dag).map(Arc::new));
        let blocks = dags.iter().enumerate().map(|(block, dag)| self.block(block, dag));
        Ok(self.assemble(selections.try_collect()?, Vec::new(), blocks.try_collect()?))
    }

    pub(crate) fn written(&self) -> Result<Variant> {
        let sources = self.atlases.iter().map(|it| it.space.source.clone()).collect_vec();
        let selections = self.atlases.iter().map(|it| Arc::new(it.written())).collect();
        Ok(Variant { selections, ..self.variant(&sources)? })
    }

    pub(crate) fn dags(&self, variant: &Variant) -> Result<Vec<Dag>> {
        self.atlases.iter().zip(&variant.selections).map(|(atlas, it)| atlas.dag(it)).collect()
    }

    /// `from` with one demand more. `base` is that of its program for the demand's block.
    fn depart(&self, from: &Variant, base: &Base<'_>, demand: Demand) -> Result<Option<Variant>> {
        let (block, demands) = (demand.block, [&from.demands[..], &[demand]].concat());
        let own = demands.iter().copied().filter(|it| it.block == block).collect_vec();
        let Some(selection) = base.meet(&own)? else { return Ok(None) };
        let dag = self.atlases[block].dag(&selection)?;
        if self.pricing.bars(&dag) {
            return Ok(None);
        }
        let (mut selections, mut blocks) = (from.selections.clone(), from.blocks.clone());
        (selections[block], blocks[block]) = (Arc::new(selection), self.block(block, &dag)?);
        Ok(Some(self.assemble(selections, demands, blocks)))
    }

    /// `from` with `choice`, as in `%3=2`, pinned or else forbidden.
    pub(crate) fn demand(&self, from: &Variant, choice: &str, pins: bool) -> Result<Variant> {
        let demand = self.read_choice(choice, pins)?;
        let base = Base::new(&self.atlases[demand.block], &from.selections[demand.block]);
        self.depart(from, &base, demand)?.ok_or_else(|| {
            let word = if pins { "with" } else { "without" };
            Error::new(
                ErrorKind::Forbidden,
                format!("the rules reach no program {word} `{choice}`"),
            )
        })
    }

    /// Every form that `from` does not use, the most telling first. With each of its own forms
    /// comes the demand to do without it, if `forbids`.
    fn departures(&self, from: &Variant, forbids: bool) -> Vec<Demand> {
        let mut demands = Vec::new();
        for (block, (atlas, selection)) in self.atlases.iter().zip(&from.selections).enumerate() {
            let chosen = atlas.chosen(selection);
            for class in atlas.graph.classes().filter(|&class| !atlas.is_constant(class)) {
                let (forms, name) = (atlas.forms_of(class), &atlas.names[class]);
                let nodes = atlas.graph.nodes_of(class).iter();
                let stake = nodes.map(|&node| atlas.graph.cost(node)).max();
                let rank = (chosen[class].is_some() || name.is_own, stake);
                for &form in forms.iter().filter(|_| forbids || chosen[class].is_some()) {
                    let pins = chosen[class].map(|node| atlas.forms.of(node)) != Some(form);
                    if pins || forbids && forms.len() > 1 {
                        demands.push((rank, Demand { block, class, form, pins }));
                    }
                }
            }
        }
        demands.into_iter().sorted_by_key(|&(rank, _)| Reverse(rank)).map(|it| it.1).collect()
    }
}

impl<'a> Search<'a> {
    /// Prices the alternatives to `first`, and goes on from the `count` cheapest programs.
    pub(crate) fn new(explorer: &'a Explorer<'a>, first: Variant, count: usize) -> Result<Self> {
        let (outcomes, found) = Default::default();
        let mut search = Self { explorer, first, outcomes, found, work_left: WORK };
        let written = explorer.written()?;
        let is_barred = explorer.atlases.iter().any(|it| explorer.pricing.bars(&it.space.source));
        if search.first.demands.is_empty() && !is_barred {
            search.found.push(written);
        }
        search.price(explorer.departures(&search.first, true))?;
        let mut done = FxHashSet::from_iter([search.first.structure]);
        search.work_left = search.work_left.min(WORK_PER_CANDIDATE.saturating_mul(count));
        while search.work_left > 0 {
            let cheapest = search.cheapest(count, |_| true).into_iter();
            // No flags lead back to the input, so none could lead on from it.
            let mut next = cheapest.filter(|it| !it.demands.is_empty());
            let Some(from) = next.find(|it| done.insert(it.structure)).cloned() else { break };
            search.try_each(&from, explorer.departures(&from, false))?;
        }
        Ok(search)
    }

    /// Finds the outcomes of `demands`, even if the search has spent its work.
    pub(super) fn insist(&mut self, demands: Vec<Demand>) -> Result<()> {
        self.work_left = WORK;
        self.price(demands)
    }

    fn price(&mut self, demands: Vec<Demand>) -> Result<()> {
        let new = demands.into_iter().unique().filter(|it| !self.outcomes.contains_key(it));
        let outcomes = self.try_each(&self.first.clone(), new.collect())?;
        self.outcomes.extend(outcomes);
        Ok(())
    }

    /// Tries as many of `demands` as there is work left for.
    fn try_each(
        &mut self,
        from: &Variant,
        demands: Vec<Demand>,
    ) -> Result<Vec<(Demand, Option<usize>)>> {
        let explorer = self.explorer;
        let affordable = demands.into_iter().take_while(|demand| {
            let left = self.work_left;
            self.work_left =
                left.saturating_sub(OVERHEAD + from.selections[demand.block].nodes.len());
            left > 0
        });
        let demands = affordable.collect_vec();
        let blocks = demands.iter().map(|demand| demand.block).unique();
        let bases: FxHashMap<_, _> =
            blocks.map(|at| (at, Base::new(&explorer.atlases[at], &from.selections[at]))).collect();
        let variants = demands.par_iter().map(|&it| explorer.depart(from, &bases[&it.block], it));
        let variants = variants.collect::<Result<Vec<_>>>()?;
        let keep = |(demand, variant): (Demand, Option<Variant>)| {
            let at = variant.is_some().then_some(self.found.len());
            self.found.extend(variant);
            (demand, at)
        };
        Ok(demands.into_iter().zip(variants).map(keep).collect())
    }

    /// What `demand` makes of the first program. `None` if that was not tried.
    pub(super) fn outcome(&self, demand: Demand) -> Option<Option<&Variant>> {
        self.outcomes.get(&demand).map(|at| at.map(|at| &self.found[at]))
    }

    /// Whether another structure costs less than the first. The model's score of whole programs may
    /// overrule the sum, and the cost of an e-node is a little off that of its term.
    pub(crate) fn is_undercut(&self) -> bool {
        let Variant { cost, structure, .. } = &self.first;
        self.found.iter().any(|it| it.cost < *cost && it.structure != *structure)
    }

    /// Every structure that was found, at its least cost. The first leads, and costs ascend.
    pub(crate) fn distinct(&self) -> Vec<&Variant> {
        let others = self.found.iter().filter(|it| it.cost >= self.first.cost);
        let length = |it: &Variant| (it.demands.len(), it.demands.iter().any(|it| !it.pins));
        let others =
            others.sorted_by(|a, b| a.cost.total_cmp(&b.cost).then(length(a).cmp(&length(b))));
        [&self.first].into_iter().chain(others).unique_by(|it| it.structure).collect()
    }

    /// Up to `count` of those that `is_new` accepts. Only if there is room to spare do they include
    /// the same change in another layer, or a program that joins values just to take them apart.
    pub(crate) fn cheapest(
        &self,
        count: usize,
        mut is_new: impl FnMut(&Variant) -> bool,
    ) -> Vec<&Variant> {
        let mut seen = FxHashSet::default();
        let mut is_dull = |Variant { structure, cost, .. }: &Variant| {
            let is_repeat = !seen.insert((structure.ops, cost.to_bits()));
            is_repeat || structure.detours > self.first.structure.detours
        };
        let ranked = self.distinct().into_iter().enumerate().map(|(at, it)| (is_dull(it), at, it));
        let kept = ranked.sorted_by_key(|&(is_dull, at, _)| (is_dull, at));
        let kept = kept.filter(|(.., variant)| is_new(variant)).take(count);
        kept.sorted_by_key(|&(_, at, _)| at).map(|(.., variant)| variant).collect()
    }
}
