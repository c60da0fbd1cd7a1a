//! Why a rule did not shape the result at an op of the input.
//!
//! An op stands for all the values that came up on the way to its result, and its verdict is the
//! furthest that the rule got at any of them.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::facts::{Outcome, Verdict};
use super::reextract::Demand;
use super::steps::Way;
use super::{Search, words};
use crate::Result;
use crate::extract::{ClassId, NodeId};
use crate::rules::{Argument, Fate, Rule};

/// A class, in its block.
type Site = (usize, ClassId);

/// The members of a rule, and the classes of one op.
struct Question<'a> {
    family: &'a [Rule],
    place: usize,
    sites: &'a [Site],
}

impl Search<'_> {
    /// The verdicts on `rule` at `place`, with `None` for all. `way` leads to the first program.
    ///
    /// A question about one rule or one place gets all of its costs, and one about a rule its misses.
    pub(crate) fn verdicts(
        &mut self,
        way: &Way,
        rule: Option<&str>,
        place: Option<usize>,
    ) -> Result<Vec<Verdict>> {
        let explorer = self.explorer;
        let places = |site @ (block, class): Site| {
            explorer.atlases[block].names[class].places().map(move |place| (place, site))
        };
        let placed = explorer.classes().flat_map(places);
        let places =
            placed.filter(|(at, _)| place.is_none_or(|place| place == *at)).into_group_map();
        let families = explorer.rules.chunk_by(|a, b| a.name == b.name);
        let families =
            families.filter(|it| rule.is_none_or(|rule| *it[0].name == *rule)).collect_vec();
        let questions = places.iter().sorted().cartesian_product(families);
        let questions =
            questions.map(|((&place, sites), family)| Question { family, place, sites });
        let questions = questions.collect_vec();
        let fates: Vec<_> = questions.par_iter().map(|question| self.fates(question)).collect();
        if rule.is_some() || place.is_some() {
            let demands =
                fates.iter().flatten().filter_map(|(site, fate)| self.taking(*site, fate));
            self.insist(demands.collect())?;
        }
        let mut used = FxHashSet::default();
        for (derivation, atlas) in way.0.iter().zip(&explorer.atlases) {
            for &at in derivation.rewrites.iter().flat_map(|it| &it.grounds) {
                let equality = &atlas.equalities[at];
                let name = &atlas.names[atlas.graph.class(equality.sides[0].root())];
                used.extend(name.places().map(|at| (&*explorer.rules[equality.rule].name, at)));
            }
        }
        let chosen = explorer.atlases.iter().zip(&self.first.selections);
        let chosen = chosen.map(|(atlas, selection)| atlas.chosen(selection)).collect_vec();
        let verdict = |(question, fates): (&Question<'_>, Vec<_>)| {
            if used.contains(&(&*question.family[0].name, question.place)) {
                return Some(self.verdict(
                    question,
                    Outcome::Used,
                    "it is on the way to candidate 1".into(),
                ));
            }
            let verdicts =
                fates.iter().map(|(site, fate)| self.judge(question, *site, fate, &chosen));
            let cost = |it: &Verdict| it.cost.unwrap_or(f64::INFINITY);
            let best =
                verdicts.min_by(|a, b| a.outcome.cmp(&b.outcome).then(cost(a).total_cmp(&cost(b))));
            best.or_else(|| {
                rule.map(|_| self.verdict(question, Outcome::Missed, self.miss(question)))
            })
        };
        Ok(questions.par_iter().zip(fates).filter_map(verdict).collect())
    }

    fn fates(&self, question: &Question<'_>) -> Vec<(Site, Fate)> {
        let mut fates = Vec::new();
        for (&site @ (block, class), rule) in
            question.sites.iter().cartesian_product(question.family)
        {
            let space = self.explorer.atlases[block].space;
            let found = rule.diagnose(&space.egraph, space.classes[class], self.explorer.fp);
            fates.extend(found.into_iter().map(|fate| (site, fate)));
        }
        fates
    }

    /// The demand for what a rule made, if it fired and made something new at run time.
    fn taking(&self, (block, class): Site, fate: &Fate) -> Option<Demand> {
        let (atlas, Fate::Fired(sides)) = (&self.explorer.atlases[block], fate) else {
            return None;
        };
        let [old, form] = atlas.trees(sides)?.map(|side| atlas.forms.of(side.root()));
        // A rule that undoes its own work leads back to the input, which is not what it offers.
        let is_written =
            |form| atlas.names[class].written.keys().any(|&it| atlas.forms.of(it) == form);
        let goes_back = is_written(form) && !is_written(old);
        (old != form && !goes_back && !atlas.is_constant(class)).then_some(Demand {
            block,
            class,
            form,
            pins: true,
        })
    }

    fn verdict(&self, question: &Question<'_>, outcome: Outcome, reason: String) -> Verdict {
        let op = &self.explorer.input.ops[question.place];
        let (rule, value) = (question.family[0].name.to_string(), op.name.clone());
        Verdict { rule, value, line: op.line, outcome, reason, choice: None, cost: None }
    }

    fn judge(
        &self,
        question: &Question<'_>,
        site @ (block, class): Site,
        fate: &Fate,
        chosen: &[Vec<Option<NodeId>>],
    ) -> Verdict {
        let atlas = &self.explorer.atlases[block];
        let say = |outcome, reason: &str| self.verdict(question, outcome, reason.to_owned());
        match fate {
            Fate::Fired(_) if atlas.is_constant(class) => {
                say(Outcome::NoEffect, "it fired on constants, which are folded either way")
            }
            Fate::Fired(_) => {
                let is_new = |it: &Demand| {
                    chosen[block][class].is_none_or(|node| atlas.forms.of(node) != it.form)
                };
                let demand = self.taking(site, fate).filter(is_new);
                let lost = |reason: &str, cost| Verdict {
                    choice: demand.map(|it| self.explorer.choice(it)),
                    cost,
                    ..say(Outcome::Lost, reason)
                };
                match demand.map(|demand| self.outcome(demand)) {
                    Some(None) => lost("it fired, and extraction left its result out", None),
                    Some(Some(None)) => say(
                        Outcome::NoEffect,
                        "it fired, but no program was found that needs its result",
                    ),
                    Some(Some(Some(it))) if it.structure != self.first.structure => {
                        let is_cheaper = it.cost < self.first.cost;
                        let but = if is_cheaper {
                            ", which costs less in sum, but was not picked"
                        } else {
                            ""
                        };
                        lost(&format!("it gave {}{but}", self.summary(it)), Some(it.cost))
                    }
                    _ => say(
                        Outcome::NoEffect,
                        "it fired, and gave only another spelling of the same work",
                    ),
                }
            }
            Fate::Unreached if atlas.facts[class].splat.is_some() => {
                say(Outcome::NoEffect, "the value is a splat, and nothing is cheaper")
            }
            Fate::Unreached => say(Outcome::Limit, "it would fire, but saturation stopped first"),
            Fate::Needs(mode) => say(Outcome::Fp, &format!("it would fire under --fp {mode}")),
            Fate::OnConstants => {
                say(Outcome::Fp, "it rounds differently, which no mode allows on constants alone")
            }
            Fate::IllTyped => say(Outcome::IllTyped, "its replacement has the wrong type here"),
            Fate::Refused { call, is_guard, arguments } => {
                let argument = |Argument { text, meaning, class }: &Argument| {
                    let class = class
                        .and_then(|id| atlas.class_of(id))
                        .filter(|&it| atlas.facts[it].splat.is_none());
                    let label =
                        class.map(|it| format!("{} : ", atlas.names[it].label)).unwrap_or_default();
                    format!("{text} = {label}{}", words::meaning(meaning))
                };
                let verb = if *is_guard { "is false" } else { "has no value" };
                let arguments = arguments.iter().map(argument).join("; ");
                let joint = if arguments.is_empty() { "" } else { " for " };
                say(Outcome::Guard, &format!("{call} {verb}{joint}{arguments}"))
            }
        }
    }

    /// The deepest that the pattern fits, and what it finds there.
    fn miss(&self, question: &Question<'_>) -> String {
        let pairs = question.sites.iter().cartesian_product(question.family);
        let misses = pairs.map(|(&(block, class), rule)| {
            let atlas = &self.explorer.atlases[block];
            let miss = rule.miss(&atlas.space.egraph, atlas.space.classes[class])?;
            Some((atlas, atlas.class_of(miss.class)?, miss, atlas.names[class].is_own))
        });
        let Some(misses) = misses.collect::<Option<Vec<_>>>() else {
            return "its ops are here, but not with the same operands or numbers".to_owned();
        };
        let deepest = misses.iter().max_set_by_key(|(.., miss, is_own)| (miss.depth, *is_own));
        let Some(&&(atlas, class, ..)) = deepest.first() else { return String::new() };
        let here = deepest.iter().filter(|it| it.1 == class);
        let wanted = here.map(|(_, _, miss, _)| words::wanted(miss.wanted)).unique().join(" or ");
        let found =
            atlas.graph.nodes_of(class).iter().map(|&it| atlas.op_name(it)).unique().join(" or ");
        format!("it needs {} to be {wanted}, but found only: {found}", atlas.names[class].label)
    }
}
