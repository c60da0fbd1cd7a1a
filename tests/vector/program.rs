//! Well-defined programs from a seed. Each is a function that takes a few steps, and prints the
//! bits of what each step gives.

use itertools::Itertools;

use crate::generator::Generator;
use crate::types::ELEMENTS;
use crate::{arithmetic, control, lanes, memory, reductions, views};

const STEPS_IN_A_PROGRAM: usize = 2;

pub(crate) struct Program {
    pub(crate) seed: u64,
    /// `@pSEED`, and the globals and functions that it uses.
    pub(crate) text: String,
    /// The same for `mlir-runner` on x86-64: with today's ops for the older ones, and with fixed
    /// vectors for scalable ones. Otherwise, why upstream cannot judge the program.
    pub(crate) for_upstream: Result<String, &'static str>,
}

impl Program {
    pub(crate) fn new(seed: u64) -> Self {
        let g = Generator::new(seed);
        let all = [
            lanes::STEPS,
            arithmetic::STEPS,
            reductions::STEPS,
            memory::STEPS,
            views::STEPS,
            control::STEPS,
        ];
        let steps = all.concat().into_iter().flat_map(|(step, weight)| vec![step; weight]);
        let steps = steps.collect_vec();
        (0..STEPS_IN_A_PROGRAM).for_each(|_| g.pick(&steps)(&g));
        let [text, upstream] = g.bodies.take().map(|body| {
            let head = format!("func.func @p{seed}(%zero: i64) attributes {{no_inline}}");
            format!("{}{head} {{\n{body}  return\n}}\n", g.globals.borrow())
        });
        let for_upstream = g.excluded.get().map_or_else(|| Ok(without_scaling(&upstream)), Err);
        Self { seed, text, for_upstream }
    }
}

/// `text` with `4x` for each `[4]x`.
fn without_scaling(text: &str) -> String {
    let pieces = text.split("]x").collect_vec();
    let (last, pieces) = pieces.split_last().unwrap();
    let unbracketed =
        |piece: &&str| piece.rsplit_once('[').map(|(a, b)| format!("{a}{b}x")).unwrap();
    pieces.iter().map(unbracketed).collect::<String>() + last
}

/// A module whose `@main` runs each of the `texts`, after a line that gives its seed.
pub(crate) fn module<'a>(texts: impl IntoIterator<Item = (u64, &'a str)>) -> String {
    let (mut functions, mut calls) = (String::new(), String::new());
    for (seed, text) in texts {
        functions += text;
        calls += &format!(
            "  vector.print str \"seed {seed}\\n\"\n  call @p{seed}(%zero) : (i64) -> ()\n"
        );
    }
    let used = ELEMENTS.into_iter().filter(|it| functions.contains(&format!("@show_{it}(")));
    let shows: String = used.map(views::show_function).collect();
    format!(
        "{shows}{functions}func.func private @rtclock() -> f64
func.func @main() {{
  %now = call @rtclock() : () -> f64
  %epoch = arith.constant 0.0 : f64
  %early = arith.cmpf olt, %now, %epoch : f64
  %zero = arith.extui %early : i1 to i64
{calls}  return
}}
"
    )
}
