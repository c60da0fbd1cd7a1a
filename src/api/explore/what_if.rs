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
use crate::{FpMode, Model, Options, Result};

/// The e-nodes that what-ifs may grow in all unless they were asked for: a few seconds' worth.
const WORK: usize = 160_000;
/// How many of the programs that were found are placed in the plane, for each of the two axes.
const POINTS: usize = 24;

impl Inquiry<'_> {
    /// Saturates again for each change, and places the programs that were found in the plane.
    ///
    /// Only the rules in `used` can matter: without any other, the best program is still reached.
    pub(super) fn what_if(
        &self,
        used: &[String],
        rules: &[RuleUse],
    ) -> Result<(Vec<WhatIf>, Vec<Point>)> {
        let changes = self.changes(used, rules)?;
        let room = if self.questions.what_if {
            usize::MAX
        } else {
            WORK / self.study.report.enodes.max(1)
        };
        let try_one = |(at, (kind, name, options)): (usize, (Change, String, Options))| {
            let mut what_if = WhatIf { kind, name, cost: None, own_cost: None, candidate: None };
            if at >= room {
                return Ok((what_if, None));
            }
            let study = Study::new(self.study.program, &options)?;
            what_if.cost = Some(total(self.pricing, &study.picks)?);
            what_if.candidate = self.number(structure(&study.picks));
            let mut point = None;
            if kind == Change::Model {
                what_if.own_cost = Some(study.report.cost_after);
                let summary = format!("what the model {} picks", what_if.name);
                let flags = vec!["--cost".to_owned(), what_if.name.clone()];
                // Pins do not carry over to another search.
                if self.questions.demands.is_empty() {
                    point = self.point(&study, &study.picks, summary, flags)?;
                }
            }
            Ok((what_if, point))
        };
        let tried = changes.into_par_iter().enumerate().with_max_len(1).map(try_one);
        let (mut what_ifs, points): (Vec<_>, Vec<_>) =
            tried.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let is_ablation = |it: &WhatIf| it.kind >= Change::Group;
        let loss = |it: &WhatIf| it.cost.filter(|_| is_ablation(it)).unwrap_or(f64::NEG_INFINITY);
        what_ifs.sort_by(|a, b| a.kind.cmp(&b.kind).then(loss(b).total_cmp(&loss(a))));
        Ok((what_ifs, self.pareto(points.into_iter().flatten())?))
    }

    /// The most telling first.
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
        for model in Model::built_in().into_iter().filter(|it| it.name() != base.model.name()) {
            changes.push((Change::Model, model.name().to_owned(), base.clone().cost_model(model)));
        }
        let rules = rules.iter().filter(|it| !it.minor && used.contains(&it.name));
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

    fn priced_by(&self, model: &Model) -> Pricing {
        Pricing::new(model, self.study.cpu, &self.study.options.forbidden)
    }

    /// `None` if the back end cannot plan the program.
    fn point(
        &self,
        study: &Study<'_>,
        dags: &[Dag],
        summary: String,
        flags: Vec<String>,
    ) -> Result<Option<Point>> {
        let (cycles, candidate) =
            (total(&self.priced_by(&Model::default()), dags)?, self.number(structure(dags)));
        let point =
            |peak_bytes| Point { cycles, peak_bytes, on_front: false, candidate, summary, flags };
        Ok(study.peak_bytes(dags).ok().map(point))
    }

    /// The candidates, the quickest and the leanest of the rest, and `others`, by ascending time.
    fn pareto(&self, others: impl Iterator<Item = Point>) -> Result<Vec<Point>> {
        let (found, memory) = (self.search.distinct(), self.priced_by(&Model::named("memory")?));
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
            self.point(self.study, &self.explorer.dags(it)?, summary, flags)
        });
        let points = points.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        // Another model's spelling of a candidate is not that candidate.
        let others = others.filter(|it| it.candidate.is_none());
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
