//! Compiled code fails just where the interpreter does, whatever its indices and sizes.
//!
//! A case in `checks/` is a function. It is called with combinations of extreme values for its
//! scalar arguments, against guard pages. Its other arguments are drawn, with dynamic sizes of 4.
//! Of more than 81 combinations it takes every fifth, unless `$EXHAUSTIVE` is set.

use std::num::NonZero;

use itertools::Itertools;
use linsat::{ErrorKind, FpMode, Options, Tensor};

use crate::guards::{against_guard_pages, note};
use crate::support::{Case, agree, cases, check_each};

/// Those around the size of 4, and those whose sums and products wrap around to such.
const EXTREMES: [i64; 9] = [0, 1, 3, 4, 5, -1, 1 << 62, i64::MAX, i64::MIN];

fn choices(drawn: &Tensor) -> Vec<Tensor> {
    let scalar = |value: i64| Tensor::from_bytes(drawn.element_type(), &[], &value.to_le_bytes());
    match drawn.shape() {
        [] if drawn.as_bytes().len() == 8 => EXTREMES.map(|value| scalar(value).unwrap()).into(),
        _ => vec![drawn.clone()],
    }
}

fn check(case: &Case, options: &Options) -> Result<(), String> {
    let program = case.program();
    let compiled = program.compile(options).map_err(|error| error.to_string())?;
    let drawn = compiled.signature().sample(0, 4).unwrap();
    let mut outcomes = [0, 0];
    let all = drawn.iter().map(choices).multi_cartesian_product().collect_vec();
    let takes_all = all.len() <= EXTREMES.len().pow(2) || std::env::var_os("EXHAUSTIVE").is_some();
    for arguments in all.into_iter().step_by(if takes_all { 1 } else { 5 }) {
        let scalars = arguments.iter().filter(|it| it.shape().is_empty());
        let shown = scalars.filter_map(|it| it.as_slice::<i64>().ok()).collect_vec().concat();
        note(format_args!("{} on {shown:?}", case.name));
        let expected = program.interpret(&arguments, &Options::new());
        outcomes[usize::from(expected.is_ok())] += 1;
        let agreement = match (expected, compiled.call(&arguments)) {
            (Ok(expected), Ok(found)) => agree(&expected, &found, FpMode::Strict),
            (Err(_), Err(error)) if error.kind() == ErrorKind::Runtime => Ok(()),
            (expected, found) => Err(format!("expected {expected:?}, got {found:?}")),
        };
        agreement.map_err(|problem| format!("on {shown:?}: {problem}"))?;
    }
    if outcomes.contains(&0) { Err("it must both fail and succeed".to_owned()) } else { Ok(()) }
}

/// How many mappings this process has. Under guard pages each buffer adds some.
fn mappings() -> usize {
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().count()
}

#[test]
fn extreme_operands_fail_as_in_the_interpreter() {
    against_guard_pages(|options| {
        let options = options.fp(FpMode::Strict).threads(NonZero::new(2).unwrap());
        let before = mappings();
        check_each(&cases("safety/checks"), |case| check(case, &options));
        // Thousands of calls have failed. What stays is libLLVM, and the stacks of threads.
        assert!(mappings() < before + 200, "failed calls leak");
    });
}
