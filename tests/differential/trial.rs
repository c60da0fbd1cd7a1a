//! All that a seed decides: a program, its data and its setup. And the ways to make that smaller.

use std::collections::BTreeSet;
use std::num::NonZero;

use fastrand::Rng;
use itertools::{Itertools, chain};
use serde::{Deserialize, Serialize};

use crate::check::{MODES, Setup, Subject};
use crate::data::{Domain, Flavor, Run};
use crate::generate::generate;
use crate::program::{Argument, Source, Statement, Value, mentions};
use crate::types::{LARGEST, Size};

/// Most programs saturate well below this. The rest would take most of the time of a run.
const USUAL_NODES: usize = 400;

#[derive(Clone)]
pub(crate) struct Trial {
    pub(crate) source: Source,
    pub(crate) runs: Vec<Run>,
    pub(crate) setup: Setup,
}

/// A step that may leave a failure in place, and its cause plainer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Edit {
    OnlyRun(usize),
    OnlyMode(usize),
    WholeNumbers,
    DefaultSetup,
    /// Return just the value of this number.
    Return(usize),
    /// Make an argument of it.
    Cut(usize),
    /// Use the second value in the place of the first, which is computed from it.
    Bypass(usize, usize),
}

/// The host, and the lesser CPUs that it can stand in for.
pub(crate) fn cpus() -> Vec<Option<&'static str>> {
    let mut cpus = vec![None];
    #[cfg(target_arch = "x86_64")]
    cpus.extend(
        chain!(["x86-64"], is_x86_feature_detected!("avx2").then_some("x86-64-v3")).map(Some),
    );
    cpus
}

impl Trial {
    pub(crate) fn new(seed: u64, edits: &[Edit]) -> Self {
        let (source, rng) = (generate(seed), &mut Rng::with_seed(!seed));
        let mut runs = [Flavor::Whole, Flavor::Rough, Flavor::Hostile]
            .map(|flavor| {
                let symbols =
                    LARGEST.map(|most| [0, 1, most, rng.usize(..=most), rng.usize(2..=most)]);
                let symbols = symbols.map(|sizes| rng.choice(sizes).unwrap());
                Run { seed: rng.u64(..), flavor, symbols, is_faulty: false }
            })
            .to_vec();
        let can_fail = |it: &Argument| matches!(it.domain, Domain::Between { .. } | Domain::Misfit);
        if source.arguments.iter().any(can_fail) {
            runs.push(Run { is_faulty: true, ..runs[0] });
        }
        let forbidden = ["linalg.generic", "tensor.pad", "tensor.concat", "linalg.transpose"];
        let setup = Setup {
            modes: MODES.to_vec(),
            threads: rng.choice([1, 1, 2, 3]).and_then(NonZero::new).unwrap(),
            prices: Some(rng.u64(..1000)).filter(|_| rng.u8(..5) < 2),
            iterations: Some(rng.usize(..3)).filter(|_| rng.u8(..10) == 0),
            nodes: Some(USUAL_NODES).filter(|_| rng.u8(..100) > 0),
            forbid: forbidden.get(rng.usize(..40)).map(|&op| op.to_owned()),
            cpu: rng.choice(cpus()).flatten().map(str::to_owned),
        };
        let mut trial = Self { source, runs, setup };
        edits.iter().for_each(|&edit| trial.apply(edit));
        trial
    }

    pub(crate) fn subject(&self) -> Subject<'_> {
        let call = |run: &Run| self.source.arguments.iter().map(|it| run.argument(it)).collect();
        Subject {
            text: self.source.to_string(),
            source: Some(&self.source),
            calls: self.runs.iter().map(call).collect(),
            setup: &self.setup,
        }
    }

    /// The edits to try, those that remove most first.
    pub(crate) fn edits(&self) -> Vec<Edit> {
        let Source { body, results, .. } = &self.source;
        let choices = |count: usize| (0..count).filter(move |_| count > 1);
        let visible = body.iter().flat_map(|statement| &statement.results);
        let returns = visible.filter(|value| results.len() > 1 || **value != results[0]);
        let (mut cuts, mut bypasses) = (Vec::new(), Vec::new());
        walk(body, &mut |statement| {
            // An `index` is likely a size or a position, which no other number can stand for.
            let is_data =
                |value: &&Value| value.ty.is_tensor || value.ty != crate::types::Type::INDEX;
            for result in statement.results.iter().filter(is_data) {
                let is_ragged = result.ty.shape.iter().any(|size: &Size| size.hidden);
                cuts.extend(
                    (!is_ragged || body.iter().any(|it| it.results.contains(result)))
                        .then_some(Edit::Cut(result.id)),
                );
                let alike =
                    mentions(&statement.text).filter(|&id| self.source.types[id] == result.ty);
                bypasses.extend(alike.map(|id| Edit::Bypass(result.id, id)));
            }
        });
        let edits = chain!(
            choices(self.setup.modes.len()).map(Edit::OnlyMode),
            choices(self.runs.len()).map(Edit::OnlyRun),
            returns.map(|value| Edit::Return(value.id)),
            cuts.into_iter().rev(),
            bypasses,
            [Edit::DefaultSetup, Edit::WholeNumbers],
        );
        edits.collect()
    }

    fn apply(&mut self, edit: Edit) {
        let (source, setup) = (&mut self.source, &mut self.setup);
        match edit {
            Edit::OnlyRun(at) => self.runs = vec![self.runs[at]],
            Edit::OnlyMode(at) => setup.modes = vec![setup.modes[at]],
            Edit::WholeNumbers => self.runs.iter_mut().for_each(|run| run.flavor = Flavor::Whole),
            Edit::DefaultSetup => {
                (setup.cpu, setup.prices, setup.iterations, setup.forbid) =
                    (None, None, None, None);
                setup.threads = NonZero::<usize>::MIN;
            }
            Edit::Return(id) => source.results = vec![source.value(id)],
            Edit::Cut(id) => {
                let value = source.fresh(&source.value(id).ty);
                source.arguments.push(Argument { value: value.clone(), domain: Domain::Any });
                redirect(source, id, &value);
            }
            Edit::Bypass(id, other) => redirect(source, id, &source.value(other)),
        }
        let mut used = source.results.iter().map(|value| value.id).collect();
        prune(&mut source.body, &mut used);
        source.arguments.retain(|argument| used.contains(&argument.value.id));
    }
}

fn walk(body: &[Statement], visit: &mut impl FnMut(&Statement)) {
    for statement in body {
        visit(statement);
        statement.regions.iter().for_each(|region| walk(&region.body, visit));
    }
}

/// Makes every use of the value numbered `id` one of `to`.
fn redirect(source: &mut Source, id: usize, to: &Value) {
    fn in_block(body: &mut [Statement], id: usize, to: &Value) {
        for statement in body {
            let piece = |piece: &str| match piece.strip_prefix(&id.to_string()) {
                Some(rest) if !rest.starts_with(|c: char| c.is_ascii_digit()) => {
                    format!("{}{rest}", to.id)
                }
                _ => piece.to_owned(),
            };
            statement.text = statement.text.split("%v").map(piece).join("%v");
            statement.regions.iter_mut().for_each(|region| in_block(&mut region.body, id, to));
        }
    }
    in_block(&mut source.body, id, to);
    source.results.iter_mut().filter(|value| value.id == id).for_each(|value| *value = to.clone());
}

/// Removes the statements that neither `used` nor an assertion needs, and adds to `used`.
fn prune(body: &mut Vec<Statement>, used: &mut BTreeSet<usize>) {
    for mut statement in std::mem::take(body).into_iter().rev() {
        let mut is_needed = statement.results.is_empty();
        is_needed |= statement.results.iter().any(|value| used.contains(&value.id));
        walk(std::slice::from_ref(&statement), &mut |it| {
            is_needed |= it.text.starts_with("cf.assert")
        });
        if is_needed {
            statement.regions.iter_mut().for_each(|region| prune(&mut region.body, used));
            used.extend(mentions(&statement.text));
            body.insert(0, statement);
        }
    }
}
