//! A range of seeds, shared among workers, with each failure reduced to a file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, thread};

use itertools::Itertools;

use crate::check::Failure;
use crate::worker::{Request, Worker};
use crate::{case, upstream};

/// How many programs share one start of `mlir-opt`, and one line of the journal.
const BATCH: u64 = 100;

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) programs: usize,
    /// In how many programs each rule added an equality.
    pub(crate) rules: BTreeMap<String, usize>,
    /// The calls that failed on every route, as they should.
    pub(crate) errors: usize,
    /// The programs that `mlir-runner-22` ran too.
    pub(crate) witnessed: usize,
    /// Each with its file.
    pub(crate) failures: Vec<String>,
}

fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The batches that this very binary has passed.
pub(crate) struct Journal {
    file: File,
    passed: BTreeSet<String>,
}

impl Journal {
    pub(crate) fn open() -> Self {
        let mut hasher = DefaultHasher::new();
        fs::read(env::current_exe().unwrap()).unwrap().hash(&mut hasher);
        let path = folder().join(format!("passed-{:016x}.txt", hasher.finish()));
        let file = File::options().create(true).append(true).open(&path).unwrap();
        println!("the journal is {}", path.display());
        Self {
            file,
            passed: fs::read_to_string(path).unwrap().lines().map(str::to_owned).collect(),
        }
    }
}

/// Checks `seeds` on `jobs` cores, but for those that the `journal` has.
pub(crate) fn run(seeds: Range<u64>, jobs: usize, journal: Option<&Journal>) -> Tally {
    let size = BATCH.min((seeds.end - seeds.start).div_ceil(jobs as u64));
    let batches =
        seeds.clone().step_by(size as usize).map(|start| start..seeds.end.min(start + size));
    let is_new =
        |batch: &Range<u64>| journal.is_none_or(|it| !it.passed.contains(&format!("{batch:?}")));
    let (batches, tally) = (Mutex::new(batches.filter(is_new)), Mutex::default());
    let next = || batches.lock().unwrap().next();
    let work = || {
        while let Some(batch) = next() {
            if let (true, Some(journal)) = (run_batch(batch.clone(), &tally), journal) {
                (&journal.file).write_all(format!("{batch:?}\n").as_bytes()).unwrap();
            }
        }
    };
    thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(work))));
    tally.into_inner().unwrap()
}

/// Whether all of `seeds` pass.
fn run_batch(seeds: Range<u64>, tally: &Mutex<Tally>) -> bool {
    // Most batches do without guard pages, which take the place of the arena and so of its planning.
    let guarded =
        [(3, "after"), (7, "before")].into_iter().find(|it| it.0 == seeds.start / BATCH % 8);
    let mut worker = Worker::new(guarded.map(|(_, side)| side));
    let mut passes = true;
    let mut report = |request: &Request, failure: &Failure| {
        let path = folder().join(format!("{}.mlir", request.seed));
        fs::write(&path, case::write(&request.trial().subject(), failure)).unwrap();
        let line = format!("{}: {}: {}", path.display(), failure.kind, failure.detail);
        println!("{line}");
        tally.lock().unwrap().failures.push(line);
        passes = false;
    };
    let mut passed = Vec::new();
    for request in seeds.map(|seed| Request { seed, ..Request::default() }) {
        match worker.ask(&request) {
            Ok(findings) => passed.push((request, findings)),
            Err(failure) => {
                let (request, failure) = worker.reduce(request, failure);
                report(&request, &failure);
            }
        }
    }
    let trials = passed.iter().map(|(request, findings)| (request.trial(), &findings.outputs[..]));
    let (witnessed, objections) = upstream::examine(&trials.collect_vec());
    objections.iter().for_each(|(at, failure)| report(&passed[*at].0, failure));

    let mut tally = tally.lock().unwrap();
    tally.programs += passed.len();
    tally.witnessed += witnessed;
    for (_, findings) in passed {
        tally.errors += findings.errors;
        findings.rules.into_iter().for_each(|rule| *tally.rules.entry(rule).or_default() += 1);
    }
    passes
}
