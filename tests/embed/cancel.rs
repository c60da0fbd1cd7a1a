//! Stopping long work.

use std::sync::{Arc, Barrier, Mutex};

use linsat::{
    Cancel, EGraph, ErrorKind, ExtractionLimits, Extractor, ExtractorError, Lab, Options, Program,
    Result, Selection,
};

use crate::parse;

fn attention() -> Program {
    parse(&include_str!("../../examples/linear_attention.mlir").replace("2048", "96"))
}

#[test]
fn every_long_call_stops_at_the_step_that_cancels_it() {
    type Call = fn(&Program, &Options) -> Result<()>;
    let calls: [(&str, Call); 7] = [
        ("saturating: iteration 2", |it, options| it.optimize(options).map(drop)),
        ("folding", |it, options| it.optimize(options).map(drop)),
        ("compiling", |it, options| it.compile(options).map(drop)),
        ("saturating", |it, options| it.egraph(options).map(drop)),
        ("saturating", |it, options| it.explore(options, &Default::default()).map(drop)),
        ("saturating", |it, options| Lab::new(options.clone()).score("it", it).map(drop)),
        ("saturating", |it, options| {
            it.equivalence(&it.optimize(&Options::new())?.0, options).map(drop)
        }),
    ];
    for (step, call) in calls {
        let (token, last) = (Cancel::new(), Arc::new(Mutex::new(String::new())));
        let seen = last.clone();
        let options = Options::new().cancel(token.clone()).on_progress(move |progress| {
            assert!(!token.is_cancelled(), "it went on to {progress}");
            *seen.lock().unwrap() = progress.to_string();
            if progress.to_string().starts_with(step) {
                token.cancel();
            }
        });
        assert_eq!(call(&attention(), &options).unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(last.lock().unwrap().starts_with(step));
    }
}

/// Cancels the call that runs it, and then takes as long as the test likes.
struct Stubborn(Cancel, Arc<Barrier>);

impl Extractor for Stubborn {
    fn name(&self) -> &str {
        "stubborn"
    }

    fn select(&self, _: &EGraph, _: &ExtractionLimits) -> Result<Selection, ExtractorError> {
        self.0.cancel();
        self.1.wait();
        Err("too late".into())
    }
}

#[test]
fn an_extractor_that_does_not_listen_is_left_behind() {
    let (token, release) = (Cancel::new(), Arc::new(Barrier::new(2)));
    let options = Options::new().cancel(token.clone()).extractor(Stubborn(token, release.clone()));
    assert_eq!(attention().optimize(&options).unwrap_err().kind(), ErrorKind::Cancelled);
    release.wait();
}
