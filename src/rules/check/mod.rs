//! Testing a rule against the interpreter, from its pattern alone.
//!
//! An [`Instance`] of the pattern is grown from one seed for each of its nodes. Few random
//! instances pass a rule's guards, so the search redraws a few seeds at a time, and keeps the
//! change unless it leaves fewer of the rule's conditions met. Wherever the rule fires, both sides
//! are decoded and interpreted on hostile values. The same walk then shrinks a counterexample.

mod attributes;
mod example;
mod grow;
mod instance;
mod trial;

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::instance::{Instance, Progress};
use self::trial::{Counterexample, Trial, Verdict};
use super::Rule;

/// How many instances to grow before concluding that a rule never fires.
const PATIENCE: usize = 30_000;
/// How many to grow for each trial asked for, once it has fired.
const STEPS_PER_TRIAL: usize = 30;
/// A walk starts afresh after this many steps without progress, or this many trials.
const STALE_STEPS: usize = 400;
const TRIALS_PER_WALK: usize = 8;

/// Tests `rule` on up to `wanted` terms. Returns how many it passed, and what went wrong.
pub(crate) fn check(rule: &Rule, seed: u64, wanted: usize) -> (usize, Option<String>) {
    let seed = FxBuildHasher.hash_one((seed, &rule.name, &rule.written.member));
    let mut checker = Checker { rule, rng: Rng::with_seed(seed), passed: 0 };
    let failure = checker.try_examples().and_then(|()| checker.search(wanted)).err();
    let untested = "// The rule never fired. If its guards can hold, give it an `:example`.\n";
    (checker.passed, failure.or_else(|| (checker.passed == 0).then(|| untested.to_owned())))
}

struct Checker<'a> {
    rule: &'a Rule,
    rng: Rng,
    passed: usize,
}

impl Checker<'_> {
    fn try_examples(&mut self) -> Result<(), String> {
        for text in &self.rule.written.examples {
            let instances = example::instances(self.rule, text).map_err(|error| {
                format!(
                    "// Its `:example` is invalid: {}\n",
                    error.to_string().replace('\n', "\n//")
                )
            })?;
            if instances.is_empty() {
                return Err("// The rule does not fire in its `:example`.\n".to_owned());
            }
            for trial in instances.iter().filter_map(|instance| instance.rewrite(self.rule).ok()) {
                for _ in 0..TRIALS_PER_WALK {
                    self.run(&trial).map_err(|found| found.simplified().to_string())?;
                }
            }
        }
        Ok(())
    }

    fn search(&mut self, wanted: usize) -> Result<(), String> {
        let (mut seeds, mut best) = (self.fresh_seeds(), Progress::default());
        let (mut stale, mut seen) = (0, FxHashSet::default());
        for step in 0.. {
            let limit =
                if self.passed == 0 { PATIENCE } else { wanted.saturating_mul(STEPS_PER_TRIAL) };
            if step >= limit || seen.len() == wanted {
                break;
            }
            let next = self.mutated(&seeds);
            stale += 1;
            match self.trial(&next) {
                Ok(trial) => {
                    if seen.insert(trial.fingerprint()) {
                        self.run(&trial).map_err(|found| self.shrink(next.clone(), *found))?;
                        stale += STALE_STEPS / TRIALS_PER_WALK;
                    }
                    (seeds, best) = (next, Progress::Fired);
                }
                Err(progress) if progress > best => (seeds, best, stale) = (next, progress, 0),
                Err(progress) if progress == best => seeds = next,
                Err(_) => {}
            }
            if stale >= STALE_STEPS {
                (seeds, best, stale) = (self.fresh_seeds(), Progress::default(), 0);
            }
        }
        Ok(())
    }

    fn fresh_seeds(&mut self) -> Vec<u64> {
        (0..Instance::seeds_for(self.rule)).map(|_| self.rng.u64(..)).collect()
    }

    fn mutated(&mut self, seeds: &[u64]) -> Vec<u64> {
        let mut seeds = seeds.to_vec();
        for _ in 0..self.rng.usize(1..=4) {
            let at = self.rng.usize(..seeds.len());
            seeds[at] = self.rng.u64(..);
        }
        seeds
    }

    fn trial(&self, seeds: &[u64]) -> Result<Trial, Progress> {
        Instance::grow(self.rule, seeds)?.rewrite(self.rule)
    }

    fn run(&mut self, trial: &Trial) -> Result<(), Box<Counterexample>> {
        match trial.run(&mut self.rng) {
            Verdict::Agree => self.passed += 1,
            Verdict::Undefined => {}
            Verdict::Differ(found) => return Err(found),
        }
        Ok(())
    }

    /// The text of the smallest counterexample near `found`, which grew from `seeds`.
    fn shrink(&mut self, mut seeds: Vec<u64>, mut found: Counterexample) -> String {
        let mut stale = 0;
        while stale < STALE_STEPS {
            stale += 1;
            let next = self.mutated(&seeds);
            let Ok(trial) = self.trial(&next) else { continue };
            if trial.fingerprint() == found.trial.fingerprint() {
                // The same term from other seeds, which may have smaller neighbours.
                seeds = next;
            } else if trial.size() < found.trial.size()
                && let Verdict::Differ(smaller) = trial.run(&mut self.rng)
            {
                (seeds, found, stale) = (next, *smaller, 0);
            }
        }
        found.simplified().to_string()
    }
}
