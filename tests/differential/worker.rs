//! Checks run in a child process, so that a panic, a signal or a hang is only a failure.
//!
//! The child is this test binary again. It reads one request from each line, and answers on one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use linsat::Rules;
use serde::{Deserialize, Serialize};

use crate::check::{Failure, Findings, check};
use crate::trial::{Edit, Trial};

/// Thousands of times what a check takes, so that a busy machine is not taken for a hang.
const PATIENCE: Duration = Duration::from_secs(180);
/// Under guard pages each scalar of a scalar loop is a mapping, which can take minutes in all. A
/// check that takes longer than this is done again without them.
const GUARDED_PATIENCE: Duration = Duration::from_secs(5);
/// Tells an answer from what the test harness prints.
const ANSWER: &str = "answer: ";
/// Set for the child alone.
const IS_CHILD: &str = "DIFFERENTIAL_WORKER";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) seed: u64,
    pub(crate) edits: Vec<Edit>,
    /// The text of rules to add to the built-in ones.
    pub(crate) rules: Option<String>,
}

impl Request {
    pub(crate) fn trial(&self) -> Trial {
        Trial::new(self.seed, &self.edits)
    }
}

pub(crate) type Answer = Result<Findings, Failure>;

/// The child's side.
#[test]
#[ignore = "the other tests run it"]
fn serve() {
    for line in io::stdin().lines().take_while(|_| env::var_os(IS_CHILD).is_some()) {
        let request: Request = serde_json::from_str(&line.unwrap()).unwrap();
        let add = |rules: Rules, text: &String| rules.with_text("planted.rules", text).unwrap();
        let rules = request.rules.iter().fold(Rules::built_in(), add);
        let answer = check(&request.trial().subject(), &rules);
        println!("{ANSWER}{}", serde_json::to_string(&answer).unwrap());
    }
}

/// The parent's side. It starts a child when it has none.
#[derive(Default)]
pub(crate) struct Worker {
    /// On which side of each buffer an inaccessible page lies, in a build with debug assertions.
    guard_pages: Option<&'static str>,
    process: Option<Process>,
}

struct Process {
    child: Child,
    answers: Receiver<String>,
}

impl Process {
    fn start(guard_pages: Option<&str>) -> Self {
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", "worker::serve", "--ignored", "--nocapture"])
            .envs([(IS_CHILD, "1"), ("RAYON_NUM_THREADS", "1"), ("RUST_BACKTRACE", "0")])
            .envs(guard_pages.map(|side| ("LINSAT_GUARD_PAGES", side)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, answers) = mpsc::channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut texts = lines.filter_map(|line| Some(line.split_once(ANSWER)?.1.to_owned()));
        thread::spawn(move || texts.try_for_each(|text| sender.send(text)));
        Self { child, answers }
    }

    /// How it ended, and what it said.
    fn last_words(&mut self) -> String {
        let mut said = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
        format!("{} ({})", said.trim().replace('\n', " "), self.child.wait().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Worker {
    pub(crate) fn new(guard_pages: Option<&'static str>) -> Self {
        Self { guard_pages, process: None }
    }

    pub(crate) fn ask(&mut self, request: &Request) -> Answer {
        let process = self.process.get_or_insert_with(|| Process::start(self.guard_pages));
        let line = serde_json::to_string(request).unwrap();
        writeln!(process.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        let is_guarded = self.guard_pages.is_some();
        let patience = if is_guarded { GUARDED_PATIENCE } else { PATIENCE };
        let failure = match process.answers.recv_timeout(patience) {
            Ok(text) => return serde_json::from_str(&text).unwrap(),
            Err(RecvTimeoutError::Timeout) if is_guarded => {
                self.process = None;
                return Self::default().ask(request);
            }
            Err(RecvTimeoutError::Timeout) => {
                Failure::new(HANG, format!("no answer in {PATIENCE:?}"))
            }
            Err(RecvTimeoutError::Disconnected) => Failure::new("crash", process.last_words()),
        };
        self.process = None;
        Err(failure)
    }

    /// Makes every edit after which `request` still fails in the same way.
    pub(crate) fn reduce(
        &mut self,
        mut request: Request,
        mut failure: Failure,
    ) -> (Request, Failure) {
        let mut tried = Vec::new();
        // Each try of a hang would take as long again.
        while let Some(edit) = request.trial().edits().into_iter().find(|it| !tried.contains(it))
            && failure.kind != HANG
        {
            tried.push(edit);
            request.edits.push(edit);
            match self.ask(&request) {
                Err(again) if again.kind == failure.kind => failure = again,
                _ => drop(request.edits.pop()),
            }
        }
        (request, failure)
    }
}

const HANG: &str = "hang";
