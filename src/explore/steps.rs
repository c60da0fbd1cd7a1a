//! A derivation as the user reads it, and the part of each rule in saturation.

use itertools::Itertools;
use rayon::prelude::*;

use super::atlas::Equality;
use super::derive::{Derivation, Rewrite, derive};
use super::facts::{RuleUse, Size, Step};
use super::{Explorer, Variant};
use crate::Result;

/// The terms that may be priced for one derivation: about half a second's worth.
const PRICING_WORK: usize = 400_000;
/// The share of the cost by which a step must move it to be more than a reordering.
const NOTICEABLE: f64 = 0.001;

/// The way from the input to one program, block by block.
pub(crate) struct Way(pub(super) Vec<Derivation>);

impl Way {
    /// The work of pricing the program after each step.
    fn work(&self, explorer: &Explorer<'_>) -> usize {
        let blocks = self.0.iter().zip(&explorer.atlases);
        blocks.map(|(it, atlas)| it.rewrites.len() * atlas.source.len()).sum()
    }
}

impl Explorer<'_> {
    pub(crate) fn way_to(&self, variant: &Variant) -> Way {
        Way(self.atlases.iter().zip(&variant.selections).map(|(it, to)| derive(it, to)).collect())
    }

    /// How many ways as long as `way` are worth spelling out.
    pub(crate) fn room_for(&self, way: &Way) -> usize {
        PRICING_WORK / way.work(self).max(1)
    }

    /// The rules on `way`, in the order of their first use.
    pub(crate) fn rules_on(&self, way: &Way) -> Vec<String> {
        let equalities = way.0.iter().zip(&self.atlases).flat_map(|(derivation, atlas)| {
            derivation.rewrites.iter().flat_map(|it| &it.grounds).map(|&at| &atlas.equalities[at])
        });
        self.rules_of(equalities)
    }

    fn rules_of<'e>(&self, equalities: impl Iterator<Item = &'e Equality>) -> Vec<String> {
        equalities.map(|it| &*self.rules[it.rule].name).unique().map(str::to_owned).collect()
    }

    pub(crate) fn steps(&self, way: &Way) -> Result<Vec<Step>> {
        let stride = way.work(self).div_ceil(PRICING_WORK).max(1);
        let price = |dag: &_| self.pricing.program(dag).map(|cost| self.pricing.value(cost));
        let mut costs: Vec<_> =
            self.atlases.iter().map(|it| price(&it.space.source)).try_collect()?;
        let mut steps = Vec::new();
        for (block, (Derivation { terms, rewrites }, atlas)) in
            way.0.iter().zip(&self.atlases).enumerate()
        {
            let is_minor = |it: &Rewrite| {
                it.by.is_some_and(|by| atlas.is_minor(&atlas.equalities[by.equality]))
            };
            let priced = rewrites.par_iter().enumerate().map(|(at, rewrite)| {
                // A price that stands for many steps must not go to one that is not shown.
                let left = rewrites.len() - 1 - at;
                let is_due = left == 0 || stride == 1 || left % stride == 0 && !is_minor(rewrite);
                is_due.then(|| price(&terms.dag(atlas, rewrite.root)?)).transpose()
            });
            let priced = priced.collect::<Result<Vec<_>>>()?;
            for (rewrite, cost) in rewrites.iter().zip(priced) {
                let &Rewrite { by, old, new, ref grounds, .. } = rewrite;
                let equality = by.map(|by| &atlas.equalities[by.equality]);
                let side = |is_new| Some(&equality?.sides[by?.from ^ usize::from(is_new)]);
                let look = |term| (terms.node(term), terms.operands(term).clone());
                let class = atlas.graph.class(terms.node(old));
                let before: f64 = costs.iter().sum();
                costs[block] = cost.unwrap_or(costs[block]);
                let after: f64 = costs.iter().sum();
                steps.push(Step {
                    rule: equality.map(|it| self.rules[it.rule].name.to_string()),
                    rules: self.rules_of(grounds.iter().map(|&at| &atlas.equalities[at])),
                    backward: by.is_some_and(|by| by.from == 1),
                    // Reordering can make two terms one, and that step must show.
                    minor: is_minor(rewrite) && (after - before).abs() <= NOTICEABLE * before,
                    value: atlas.names[class].label.clone(),
                    line: atlas.names[class]
                        .place_of(terms.node(old))
                        .map(|at| self.input.line(at)),
                    from: atlas.spell(old, &look, side(false)),
                    to: atlas.spell(new, &look, side(true)),
                    cost: cost.map(|_| after),
                });
            }
        }
        Ok(steps)
    }

    /// Every rule, with the members of a family taken together.
    pub(crate) fn rule_uses(&self) -> Vec<RuleUse> {
        let (mut uses, mut families) = (Vec::<RuleUse>::new(), Vec::new());
        for rule in self.rules {
            if uses.last().is_none_or(|last| last.name != *rule.name) {
                let mut parts = rule.written.parts.iter().cloned();
                uses.push(RuleUse {
                    name: rule.name.to_string(),
                    group: rule.written.group.clone(),
                    fp: rule.fp.to_string(),
                    comment: rule.written.comment.clone(),
                    pattern: parts.next().unwrap_or_default(),
                    replacement: parts.next().unwrap_or_default(),
                    guards: parts.collect(),
                    minor: false,
                    matches: 0,
                    applied: 0,
                    seconds: 0.0,
                });
            }
            families.push(uses.len() - 1);
        }
        for atlas in &self.atlases {
            for (&rule, (matches, time)) in &atlas.space.growth.trace.effort {
                uses[families[rule]].matches += matches;
                uses[families[rule]].seconds += time.as_secs_f64();
            }
            for equality in &atlas.equalities {
                let RuleUse { minor, applied, .. } = &mut uses[families[equality.rule]];
                *minor = (*minor || *applied == 0) && atlas.is_minor(equality);
                *applied += 1;
            }
        }
        uses
    }

    /// The size of all the e-graphs at the start and after each iteration.
    pub(crate) fn growth(&self) -> Vec<Size> {
        let blocks = || self.atlases.iter().map(|atlas| &atlas.space.growth.trace.sizes);
        let total = |at: usize| {
            let sizes = blocks().filter_map(|sizes| sizes.get(at).or(sizes.last()));
            let (enodes, eclasses) = sizes.fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
            Size { enodes, eclasses }
        };
        (0..blocks().map(Vec::len).max().unwrap_or(0)).map(total).collect()
    }
}
