//! What must hold for any input in each format. Each check panics if it does not.
//!
//! `tests/inputs` includes this file too, so it uses nothing but linsat and `tempfile`.

use std::io::Write;
use std::sync::LazyLock;

use linsat::{
    AnyCostModel, BuiltInExtractor, EGraph, Error, ErrorKind, ExtractionLimits, FpMode, Options,
    Program, Questions, Rules, Tensor,
};
use tempfile::NamedTempFile;

/// No message may be longer, whatever the length of the line or the token that it is about.
const MAX_MESSAGE_BYTES: usize = 4000;

/// Has a term of each kind, for rules to match and for cost models to price.
static SAMPLE: LazyLock<Program> = LazyLock::new(|| include_str!("sample.mlir").parse().unwrap());

static QUICK: LazyLock<Options> =
    LazyLock::new(|| Options::new().fp(FpMode::Fast).node_limit(200).iteration_limit(2));

/// A program prints as text that reads back the same, before and after it is optimized.
pub fn mlir(input: &[u8]) {
    // Bytecode would fuzz `mlir-opt`.
    if input.starts_with(b"ML\xefR") {
        return;
    }
    match Program::from_bytes("input", input.to_vec()) {
        Err(error) => refused(&error, input),
        Ok(program) => {
            prints_faithfully(&program);
            let (optimized, _) = program.optimize(&QUICK).unwrap_or_else(|it| panic!("{it}"));
            prints_faithfully(&optimized);
        }
    }
}

/// Rules that load can be checked and applied. They may be wrong, but keep a program well formed.
pub fn rules(input: &[u8]) {
    match Rules::none().with_file(file(input)) {
        Err(error) => refused(&error, input),
        Ok(rules) => {
            // A `:for` family may have hundreds of members.
            if rules.iter().count() <= 2 {
                rules.check(0, 1);
            }
            let optimized = SAMPLE.optimize(&QUICK.clone().rules(rules));
            prints_faithfully(&optimized.unwrap_or_else(|it| panic!("{it}")).0);
        }
    }
}

/// Formulas or a calibration that load can price a program, or else name the op that they cannot.
pub fn costs(input: &[u8]) {
    let options = |model| QUICK.clone().iteration_limit(1).cost_model(model);
    match AnyCostModel::open(file(input)).and_then(|model| SAMPLE.optimize(&options(model))) {
        Err(error) => refused(&error, input),
        Ok((_, report)) => assert!(report.cost_after <= report.cost_before, "{report:?}"),
    }
}

/// The small formats, told apart by their first byte.
pub fn data(input: &[u8]) {
    match input {
        [0x93, ..] => array(input),
        [b'%' | b'0'..=b'9', ..] => place(&String::from_utf8_lossy(input)),
        _ => egraph(input),
    }
}

/// An array is written so that it reads back the same.
fn array(input: &[u8]) {
    match Tensor::read_npy(file(input)) {
        Err(error) => refused(&error, input),
        Ok(tensor) => {
            let mut written = Vec::new();
            tensor.write_npy(&mut written).unwrap();
            assert_eq!(Tensor::read_npy(file(&written)).unwrap(), tensor);
        }
    }
}

/// An e-graph is written so that it reads back the same, and has a choice that passes the checks
/// of [`EGraph::extract`].
fn egraph(input: &[u8]) {
    let written = |graph: &EGraph| {
        let mut json = Vec::new();
        graph.write_json(&mut json).unwrap();
        json
    };
    match EGraph::from_json("input", input, &[]) {
        Err(error) => refused(&error, input),
        Ok(graph) => {
            let json = written(&graph);
            assert_eq!(written(&EGraph::from_json("output", &json, &[]).unwrap()), json);
            let limits = ExtractionLimits::new().with_work(10_000);
            if let Err(error) = graph.extract(BuiltInExtractor::Anytime, &limits) {
                assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
            }
        }
    }
}

/// The explorer answers for a place or a choice, or says why it cannot.
fn place(text: &str) {
    let questions = Questions::new().brief(true).candidates(1.try_into().unwrap());
    let questions = if text.contains('=') { questions.pin(text) } else { questions.at(text) };
    let program: Program = "
        func.func @f(%x: f32) -> f32 {
          %0 = arith.negf %x : f32
          %1 = arith.negf %0 : f32
          return %1 : f32
        }"
    .parse()
    .unwrap();
    if let Err(error) = program.explore(&QUICK, &questions) {
        assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
    }
}

fn file(contents: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::with_prefix("fuzz").unwrap();
    file.write_all(contents).unwrap();
    file
}

/// An error blames the input, briefly, and any line that it names is one of the input's.
fn refused(error: &Error, input: &[u8]) {
    assert!(matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Unsupported), "{error}");
    assert!(error.to_string().len() <= MAX_MESSAGE_BYTES, "{error}");
    let lines = input.split(|byte| b"\n\r".contains(byte)).count();
    assert!(error.line_and_column().is_none_or(|(line, _)| line <= lines), "{error}");
}

fn prints_faithfully(program: &Program) {
    let text = program.to_string();
    let again = match text.parse::<Program>() {
        Ok(again) => again.to_string(),
        // Sizes that became static can take a type past a limit, and printing adds a `module`.
        Err(error) if error.kind() == ErrorKind::Unsupported => return,
        Err(error) => panic!("{error}\nin:\n{text}"),
    };
    text.lines().zip(again.lines()).for_each(|(line, read_back)| assert_eq!(line, read_back));
    assert_eq!(text, again);
}
