//! From a program and some questions to the answers.

use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::answers::no_candidate;
use super::printing::Printer;
use super::what_if::{self, Rival};
use super::{Exploration, Questions, measure};
use crate::api::forbid;
use crate::api::study::Study;
use crate::cost::Pricing;
use crate::explore::facts::{Candidate, Facts, Kernel};
use crate::explore::{Explorer, Listing, Search, Shown, Variant, Way, tagged};
use crate::fuse::Setting;
use crate::saturate::HOIST_PADDING;
use crate::term::Body;
use crate::{AnyCostModel, Error, Options, Program, Report, Result, Rules};

/// The listings of a page, beyond those of the input, the first candidate and the one in view.
const LISTING_BYTES: usize = 1 << 20;

const UNDERCUT: &str = "some programs are not listed though their ops cost less in sum than those \
    of candidate 1";

impl Program {
    /// The cheapest distinct programs that equal the entry function, and answers about them.
    ///
    /// Unless a choice is pinned or forbidden, the first is what [`optimize`](Self::optimize) picks.
    /// [`Options::explain`] asks to display the steps that lead to the candidate in view.
    ///
    /// ```
    /// use linsat::{Options, Program, Questions};
    ///
    /// let program: Program = "
    ///     func.func @f(%x: tensor<64xf32>) -> tensor<8xf32> {
    ///       %all = math.exp %x : tensor<64xf32>
    ///       %some = tensor.extract_slice %all[0] [8] [1] : tensor<64xf32> to tensor<8xf32>
    ///       return %some : tensor<8xf32>
    ///     }"
    /// .parse()?;
    /// let found = program.explore(&Options::new(), &Questions::new().at("%some"))?;
    /// assert_eq!(found.candidates()[0].rules, ["view-of-unary"]);
    /// assert!(found.to_string().contains("exp(extract_slice(%x))"));
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a question names no such rule, place, choice or candidate; if no program meets what is
    /// pinned and forbidden; or if a candidate that is to be measured cannot be compiled or run.
    pub fn explore(&self, options: &Options, questions: &Questions) -> Result<Exploration> {
        let (start, explains) = (Instant::now(), options.explain);
        let mut options = options.clone().saturate(true).explain(false);
        options.budget.is_traced = true;
        questions.why_not.iter().try_for_each(|rule| check_rule(rule, &options.rules))?;
        let mut study = Study::new(self, &options)?;
        let compares = questions.what_if || !questions.brief;
        let rivals = if compares { what_if::rivals(&mut study)? } else { Vec::new() };
        let pricing = study.pricing(&options.model);
        self.source.check()?;
        let input = Listing::new(self.source.text(), self.entry(&options)?.op);
        let (body, rules) = (study.body(&study.picks), &*options.rules.list);
        let explorer = Explorer::new(&study.spaces, &body, input, rules, options.fp, &pricing)?;
        let printer =
            Printer { program: self.clone(), options: options.clone(), entry: study.entry.into() };
        if options.forbidden.names().next().is_some() {
            let check = forbid::check(&printer.unfolded(&body)?.module, &options.forbidden);
            check.map_err(|error| self.source.explain(error))?;
        }

        options.cancel.check()?;
        let best = explorer.variant(&study.picks)?;
        let demand = |from, (choice, pins): &(String, bool)| explorer.demand(&from, choice, *pins);
        let first = questions.demands.iter().try_fold(best.clone(), demand)?;
        let count = questions.candidates.max(questions.in_view);
        let search = Search::new(&explorer, first, count)?;
        // Printing fuses a slice into what reads it, and so can make two programs the same.
        let mut texts = FxHashSet::default();
        let text = |it: &Variant| printer.sketch(&study.body(&explorer.dags(it)?)).map(|it| it.1);
        let is_new = |it: &Variant| text(it).map_or(true, |text| texts.insert(text));
        let variants = search.cheapest(count, is_new).into_iter().cloned().collect_vec();
        if questions.in_view > variants.len() {
            return Err(no_candidate(questions.in_view, variants.len()));
        }
        let (study, pricing) = (&study, &pricing);
        let mut inquiry =
            Inquiry { study, questions, pricing, explorer: &explorer, search, variants, rivals };
        let mut report = study.report.clone();
        let (facts, shown) = inquiry.answer(&best, explains, &mut report)?;
        let programs = inquiry.programs(&printer)?;
        options.cancel.check()?;
        report.seconds = start.elapsed().as_secs_f64();
        Ok(Exploration { facts, shown, report, printer, input: explorer.input, programs })
    }
}

fn check_rule(name: &str, rules: &Rules) -> Result<()> {
    let group = rules.iter().filter(|rule| rule.group == name).map(|rule| rule.name).join(", ");
    Err(Error::invalid(match () {
        () if rules.iter().any(|rule| rule.name == name) => return Ok(()),
        () if !group.is_empty() => {
            format!("`{name}` is a group; ask about one of its rules: {group}")
        }
        () if name == HOIST_PADDING => {
            format!("`{name}` runs before saturation, and has no pattern")
        }
        () if Rules::built_in().iter().any(|rule| rule.name == name) => {
            format!("`{name}` is disabled")
        }
        () => format!("there is no rule named `{name}`"),
    }))
}

/// The candidates, and all that they were drawn from.
pub(super) struct Inquiry<'a> {
    pub(super) study: &'a Study<'a>,
    pub(super) questions: &'a Questions,
    pub(super) pricing: &'a Pricing,
    pub(super) explorer: &'a Explorer<'a>,
    pub(super) search: Search<'a>,
    pub(super) variants: Vec<Variant>,
    pub(super) rivals: Vec<Rival>,
}

impl Inquiry<'_> {
    fn answer(
        &mut self,
        best: &Variant,
        explains: bool,
        report: &mut Report,
    ) -> Result<(Facts, Shown)> {
        let Self { study, questions, explorer, .. } = *self;
        let ways: Vec<_> = self.variants.par_iter().map(|it| explorer.way_to(it)).collect();
        let written = explorer.written()?;
        let mut facts = Facts {
            file: study.program.source.name().to_owned(),
            function: study.entry.to_owned(),
            fp: study.options.fp.to_string(),
            cost_model: study.options.model.name().to_owned(),
            input_cost: written.cost,
            input_peak_bytes: study.peak_bytes(&explorer.dags(&written)?).ok(),
            best_cost: best.cost,
            in_view: questions.in_view,
            candidates: self.candidates(&ways, explains)?,
            rules: explorer.rule_uses(),
            growth: explorer.growth(),
            ..Facts::default()
        };
        if !questions.brief {
            facts.values = self.search.values(&self.variants);
            facts.verdicts = self.search.verdicts(&ways[0], None, None)?;
        }
        study.options.cancel.check()?;
        if questions.what_if || !questions.brief {
            let mut used = match questions.demands.is_empty() {
                true => facts.candidates[0].rules.clone(),
                false => self.rules_on(&explorer.way_to(best)),
            };
            used.sort_by(|a, b| facts.stake(b).total_cmp(&facts.stake(a)));
            facts.what_if = self.what_if(&used, &facts.rules)?;
            facts.pareto = self.pareto()?;
        }
        if questions.profile || !questions.brief {
            facts.kernels = self.kernels().unwrap_or_else(|error| {
                report.fallbacks.insert(format!("no kernels are listed: {}", error.message()));
                Vec::new()
            });
        }
        if questions.measure {
            self.measure(&mut facts)?;
        }
        if self.search.is_undercut() {
            let why = match report.overruled > 0 && questions.demands.is_empty() {
                true => "which the model prefers as a whole",
                false => "since extraction missed them",
            };
            report.fallbacks.insert(format!("{UNDERCUT}, {why}; they show among the alternatives"));
        }
        let shown = self.focus(&ways[0], explains, &mut facts)?;
        Ok((facts, shown))
    }

    /// Those of the candidate in view.
    fn kernels(&self) -> Result<Vec<Kernel>> {
        let (study, variant) = (self.study, &self.variants[self.questions.in_view - 1]);
        let time = study.pricing(&AnyCostModel::default());
        let body = study.body(&self.explorer.dags(variant)?);
        self.explorer.kernels(variant, &body, &time, Setting { threads: 1, ..study.setting() })
    }

    /// Times the candidates and the input.
    fn measure(&self, facts: &mut Facts) -> Result<()> {
        let Self { study, explorer, .. } = self;
        let programs = self.variants.iter().map(|it| study.program(&explorer.dags(it)?));
        let programs: Vec<_> = programs.chain([Ok(study.program.clone())]).try_collect()?;
        let mut seconds = measure::medians(&programs, study.options)?.into_iter();
        facts.candidates.iter_mut().for_each(|candidate| candidate.seconds = seconds.next());
        facts.input_seconds = seconds.next();
        Ok(())
    }

    /// Answers the questions about one rule or one place.
    fn focus(&mut self, way: &Way, explains: bool, facts: &mut Facts) -> Result<Shown> {
        let Questions { why_not, at, what_if, profile, .. } = self.questions;
        let place = at.as_deref().map(|place| self.explorer.place(place)).transpose()?;
        let surveys = why_not.is_none() && !explains && place.is_some();
        let value = match place.zip(at.as_ref()).filter(|_| surveys) {
            Some((place, label)) => self.search.value_at(place, label)?,
            None => None,
        };
        let verdicts = why_not.is_some() || surveys;
        if verdicts {
            facts.why_not = self.search.verdicts(way, why_not.as_deref(), place)?;
        }
        let line = place.map(|place| self.explorer.input.line(place));
        let (rule, what_if, profile) = (why_not.clone(), *what_if, *profile);
        Ok(Shown { steps: explains, line, value, verdicts, rule, what_if, profile })
    }

    fn rules_on(&self, way: &Way) -> Vec<String> {
        let hoisting = self.study.report.rules_applied.keys().filter(|it| *it == HOIST_PADDING);
        hoisting.cloned().chain(self.explorer.rules_on(way)).collect()
    }

    fn candidates(&self, ways: &[Way], explains: bool) -> Result<Vec<Candidate>> {
        let Self { study, questions, explorer, search, .. } = self;
        let room = if questions.brief { 0 } else { explorer.room_for(&ways[0]).max(1) };
        let candidate = |(at, (variant, way)): (usize, (&Variant, &Way))| {
            study.options.cancel.check()?;
            let is_in_view = at + 1 == questions.in_view && (explains || !questions.brief);
            Ok(Candidate {
                cost: variant.cost,
                rules: self.rules_on(way),
                peak_bytes: study.peak_bytes(&explorer.dags(variant)?).ok(),
                seconds: None,
                summary: search.summary(variant),
                flags: search.flags(variant),
                steps: (at < room || is_in_view).then(|| explorer.steps(way)).transpose()?,
            })
        };
        self.variants.par_iter().zip(ways).enumerate().map(candidate).collect()
    }

    fn programs(&self, printer: &Printer) -> Result<Vec<(Body, Option<Listing>)>> {
        let Self { study, questions, explorer, .. } = self;
        let room =
            if questions.brief { 0 } else { 1 + LISTING_BYTES / explorer.input.weight().max(1) };
        let program = |(at, variant): (usize, &Variant)| {
            study.options.cancel.check()?;
            let dags = explorer.dags(variant)?;
            let listing = || {
                let (decoded, text, read) = printer.sketch(&study.body(&tagged(dags.clone())))?;
                explorer.listing(variant, &decoded, &text, &read)
            };
            let is_listed = at < room || at + 1 == questions.in_view;
            Ok((study.body(&dags), is_listed.then(listing).transpose()?))
        };
        self.variants.par_iter().enumerate().map(program).collect()
    }
}
