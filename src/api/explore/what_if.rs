//! The best program under other options, and the trade of time against memory.

use itertools::Itertools;
use rayon::prelude::*;

use super::inquiry::Inquiry;
use crate::api::study::Study;
use crate::cost::Pricing;
use crate::explore::facts::{Change, Point, RuleUse, WhatIf};
use crate::explore::{Structure, Variant, structure};
use crate::saturate::HOIST_PADDING;
use crate::term::Dag;
use crate::{AnyCostModel, FpMode, Options, Result};

/// The e-nodes that what-ifs may grow in all unless they were asked for: a few seconds' worth.
const WORK: usize = 70_000;
/// How many of the programs that were found are placed in the plane, for each of the two axes.
const POINTS: usize = 24;
/// A candidate in a layout that moves its cost by more than this share is not called that candidate.
const LAYOUT_SHARE: f64 = 0.05;

/// What another cost model picks from the same e-graphs.
pub(super) struct Rival {
    model: AnyCostModel,
    dags: Vec<Dag>,
    own_cost: f64,
}

pub(super) fn rivals(study: &mut Study<'_>) -> Result<Vec<Rival>> {
    let own = &study.options.model;
    let others = AnyCostModel::built_in().into_iter().filter(|it| it.name() != own.name());
    let rival = |model: AnyCostModel| {
        let dags = study.picks_under(&model)?;
        let own_cost = total(&study.pricing(&model), &dags)?;
        Ok(Rival { model, dags, own_cost })
    };
    others.map(rival).collect()
}

impl Inquiry<'_> {
    /// Saturates again for each change that can matter. `used` are the rules that lead to the best
    /// program, the most telling first. One that only reorders operands counts, as others may need it.
    pub(super) fn what_if(&self, used: &[String], rules: &[RuleUse]) -> Result<Vec<WhatIf>> {
        let room = WORK / self.study.report.enodes.max(1);
        let outcome = |kind, name, dags: Option<&[Dag]>, own_cost| {
            let cost = dags.map(|dags| total(self.pricing, dags)).transpose()?;
            let is_alike = |number: &usize| {
                let own = self.variants[number - 1].cost;
                cost.is_some_and(|cost| (cost - own).abs() <= LAYOUT_SHARE * own)
            };
            let candidate = dags.and_then(|dags| self.number(structure(dags))).filter(is_alike);
            Ok(WhatIf { kind, name, cost, own_cost, candidate })
        };
        let try_one = |(at, (kind, name, options)): (usize, (Change, String, Options))| {
            let is_due = at < room || self.questions.what_if;
            let study = is_due.then(|| Study::new(self.study.program, &options)).transpose()?;
            outcome(kind, name, study.as_ref().map(|study| &study.picks[..]), None)
        };
        let tried =
            self.changes(used, rules)?.into_par_iter().enumerate().with_max_len(1).map(try_one);
        let mut what_ifs = tried.collect::<Result<Vec<_>>>()?;
        for Rival { model, dags, own_cost } in &self.rivals {
            what_ifs.push(outcome(
                Change::Model,
                model.name().into(),
                Some(dags),
                Some(*own_cost),
            )?);
        }
        let loss = |it: &WhatIf| it.cost.filter(|_| it.kind >= Change::Group).unwrap_or(-1.0);
        what_ifs.sort_by(|a, b| a.kind.cmp(&b.kind).then(loss(b).total_cmp(&loss(a))));
        Ok(what_ifs)
    }

    fn changes(
        &self,
        used: &[String],
        rules: &[RuleUse],
    ) -> Result<Vec<(Change, String, Options)>> {
        let mut base = self.study.options.clone().on_progress(|_| {});
        base.budget.is_traced = false;
        let mut changes = Vec::new();
        for fp in
            [FpMode::Strict, FpMode::Relaxed, FpMode::Fast].into_iter().filter(|&it| it != base.fp)
        {
            changes.push((Change::Fp, fp.to_string(), base.clone().fp(fp)));
        }
        let rules = used.iter().filter_map(|name| rules.iter().find(|it| it.name == *name));
        let hoisting = used.iter().filter(|it| *it == HOIST_PADDING);
        let groups = rules.clone().map(|it| (Change::Group, &it.group)).unique_by(|it| it.1);
        let singles = hoisting.chain(rules.map(|it| &it.name)).map(|name| (Change::Rule, name));
        for (kind, name) in groups.chain(singles) {
            changes.push((kind, name.clone(), base.clone().rules(base.rules.without(&[name])?)));
        }
        Ok(changes)
    }

    fn number(&self, structure: Structure) -> Option<usize> {
        self.variants.iter().position(|it| it.structure == structure).map(|at| at + 1)
    }

    /// `None` if the back end cannot plan the program.
    fn point(&self, dags: &[Dag], summary: String, flags: Vec<String>) -> Result<Option<Point>> {
        let (cycles, candidate) = (
            total(&self.study.pricing(&AnyCostModel::default()), dags)?,
            self.number(structure(dags)),
        );
        let point =
            |peak_bytes| Point { cycles, peak_bytes, on_front: false, candidate, summary, flags };
        Ok(self.study.peak_bytes(dags).ok().map(point))
    }

    /// The candidates, the quickest and the leanest of the rest, and the rivals, by ascending time.
    pub(super) fn pareto(&self) -> Result<Vec<Point>> {
        let (found, memory) =
            (self.search.distinct(), self.study.pricing(&AnyCostModel::named("memory")?));
        let stored = |it: &&Variant| total(&memory, &self.explorer.dags(it)?);
        let stored = found.par_iter().map(stored).collect::<Result<Vec<_>>>()?;
        let leanest =
            found.iter().zip(stored).sorted_by(|a, b| a.1.total_cmp(&b.1)).map(|it| *it.0);
        let variants = self
            .variants
            .iter()
            .chain(found.iter().copied().take(POINTS))
            .chain(leanest.take(POINTS));
        let variants = variants.unique_by(|it| it.structure).collect_vec();
        let points = variants.par_iter().map(|it| {
            let (summary, flags) = (self.search.summary(it), self.search.flags(it));
            self.point(&self.explorer.dags(it)?, summary, flags)
        });
        let points = points.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        // A rival knows nothing of what is pinned, and another spelling of a candidate is no news.
        let rivals = self.rivals.iter().filter(|it| {
            self.questions.demands.is_empty() && self.number(structure(&it.dags)).is_none()
        });
        let others = rivals.map(|Rival { model, dags, .. }| {
            let flags = vec!["--cost".to_owned(), model.name().to_owned()];
            self.point(dags, format!("what the model {} picks", model.name()), flags)
        });
        let others = others.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        let points =
            points.chain(others).unique_by(|it| (it.cycles.to_bits(), it.peak_bytes.to_bits()));
        let by_time = |a: &Point, b: &Point| {
            a.cycles.total_cmp(&b.cycles).then(a.peak_bytes.total_cmp(&b.peak_bytes))
        };
        let (mut points, mut least) = (points.sorted_by(by_time).collect_vec(), f64::INFINITY);
        for point in &mut points {
            point.on_front = point.peak_bytes < least;
            least = least.min(point.peak_bytes);
        }
        Ok(points)
    }
}

fn total(pricing: &Pricing, dags: &[Dag]) -> Result<f64> {
    dags.iter().map(|dag| Ok(pricing.value(pricing.program(dag)?))).sum()
}
