//! A program with its setup and data as a `.mlir` file: how a failure is reported, and then kept.
//!
//! | directive | meaning |
//! | --- | --- |
//! | `// INPUT: 2x3 1.5 0x7FC00000 ...` | One argument: its shape (`-` for none), then its elements, which repeat as needed. |
//! | `// FP: strict` | The modes to try. The default is all. |
//! | `// CPU: x86-64-v3` | The CPU to compile for, where this machine can stand in for it. |
//! | `// THREADS: 3` | The default is one. |
//! | `// PRICES: 17` | The seed of a random cost model. |
//! | `// ITERATIONS: 1`, `// NODES: 400` | Limits on saturation. |
//! | `// FORBID: tensor.pad` | An op for `opt` to avoid. |

use std::fmt::Display;
use std::num::NonZero;
use std::str::FromStr;

use itertools::{Itertools, chain};
use linsat::{ElementType, Options, Rules, Tensor};

use crate::check::{Failure, MODES, Setup, Subject, check};
use crate::data::{bits, encode, literal, tensor};
use crate::support::Case;
use crate::trial::cpus;
use crate::types::Format;

pub(crate) fn write(Subject { text, calls, setup, .. }: &Subject<'_>, failure: &Failure) -> String {
    fn lines(key: &str, values: impl IntoIterator<Item = impl Display>) -> String {
        values.into_iter().map(|value| format!("// {key}: {value}\n")).collect()
    }
    let input = |tensor: &Tensor| {
        let shape = if tensor.shape().is_empty() {
            "-".to_owned()
        } else {
            tensor.shape().iter().join("x")
        };
        let numbers = bits(tensor).into_iter().map(|bits| literal(tensor.element_type(), bits));
        chain!([shape], numbers).join(" ")
    };
    [
        format!("// {}: {}\n", failure.kind, failure.detail.lines().next().unwrap_or_default()),
        lines("FP", &setup.modes),
        lines("CPU", &setup.cpu),
        lines("THREADS", Some(setup.threads).filter(|threads| threads.get() > 1)),
        lines("PRICES", setup.prices),
        lines("ITERATIONS", setup.iterations),
        lines("NODES", setup.nodes),
        lines("FORBID", &setup.forbid),
        text.clone(),
        lines("INPUT", calls.iter().flatten().map(input)),
    ]
    .concat()
}

pub(crate) fn replay(case: &Case) -> Result<(), String> {
    fn all<T: FromStr<Err: std::fmt::Debug>>(case: &Case, key: &str) -> Vec<T> {
        case.directives(key).map(|text| text.parse().unwrap()).collect()
    }
    let setup = Setup {
        modes: Some(all(case, "FP")).filter(|modes| !modes.is_empty()).unwrap_or(MODES.to_vec()),
        cpu: all::<String>(case, "CPU").pop().filter(|cpu| cpus().contains(&Some(cpu))),
        threads: all(case, "THREADS").pop().unwrap_or(NonZero::<usize>::MIN),
        prices: all(case, "PRICES").pop(),
        iterations: all(case, "ITERATIONS").pop(),
        nodes: all(case, "NODES").pop(),
        forbid: all(case, "FORBID").pop(),
    };
    let signature = case.program().signature(&Options::new()).unwrap();
    let types = signature.arguments();
    let inputs = case.directives("INPUT").zip(types.iter().cycle());
    let inputs = inputs.map(|(text, ty)| read(text, ty.element_type())).collect_vec();
    let calls = match &inputs[..] {
        [] => vec![signature.sample(0, 3).unwrap()],
        _ => inputs.chunks(types.len()).map(<[_]>::to_vec).collect(),
    };
    let subject = Subject { text: case.text.clone(), source: None, calls, setup: &setup };
    let outcome = check(&subject, &Rules::built_in());
    let findings = outcome.map_err(|failure| format!("{}: {}", failure.kind, failure.detail))?;
    crate::support::upstream_accepts(&findings.outputs.join("// -----\n"))
}

fn read(text: &str, element: ElementType) -> Tensor {
    let mut words = text.split(' ');
    let shape = words.next().unwrap().split('x').filter_map(|size| size.parse().ok()).collect_vec();
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).unwrap(),
        None if element.is_floating() => encode(element, word.parse().unwrap()),
        None => {
            word.parse::<bool>().map_or_else(|_| word.parse::<i64>().unwrap() as u64, u64::from)
        }
    };
    tensor(element, &shape, &words.map(number).cycle().take(shape.iter().product()).collect_vec())
}
