//! Chains of products that are too long for the rules to regroup in every way.

use std::fmt::Write;

use fastrand::Rng;
use linsat::{AnyCostModel, FpMode, Options, Program, Report};

const FACTORS: usize = 24;

/// A few rounds of regrouping, which alone come nowhere near the best order.
const NODE_LIMIT: usize = 1500;

/// Where the product of the factors between two sides is split.
type Bracketing = fn(&mut Rng, usize, usize) -> usize;

const BRACKETINGS: [Bracketing; 3] =
    [|_, _, to| to - 1, |_, from, _| from + 1, |rng, from, to| rng.usize(from + 1..to)];

/// What stands before and after the operands of a matmul that is spelled out.
const GENERIC: (&str, &str) = (
    r#"linalg.generic {
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                         affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]}"#,
    "{ ^bb0(%a: f32, %b: f32, %c: f32):
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        linalg.yield %sum : f32 }",
);

/// Matrices with these sides.
struct Chain {
    sides: Vec<u64>,
    element: &'static str,
    is_generic: bool,
}

impl Chain {
    fn random(rng: &mut Rng, is_generic: bool) -> Self {
        Self { sides: (0..=FACTORS).map(|_| rng.u64(2..300)).collect(), element: "f32", is_generic }
    }

    fn ty(&self, from: usize, to: usize) -> String {
        format!("tensor<{}x{}x{}>", self.sides[from], self.sides[to], self.element)
    }

    fn program(&self, rng: &mut Rng, split: Bracketing) -> Program {
        let (op, region) = if self.is_generic { GENERIC } else { ("linalg.matmul", "") };
        let zero = if self.element == "f32" { "0.0" } else { "0" };
        let (mut body, mut pending) = (String::new(), vec![(0, FACTORS)]);
        while let Some((from, to)) = pending.pop() {
            if to - from > 1 {
                let at = split(rng, from, to);
                let (left, right, out) = (self.ty(from, at), self.ty(at, to), self.ty(from, to));
                let product = format!(
                    "%z{from}_{to} = arith.constant dense<{zero}> : {out}
                     %p{from}_{to} = {op} ins(%p{from}_{at}, %p{at}_{to} : {left}, {right})
                         outs(%z{from}_{to} : {out}) {region} -> {out}\n"
                );
                body.insert_str(0, &product);
                pending.extend([(from, at), (at, to)]);
            }
        }
        let factor = |at: usize| format!("%p{at}_{}: {}", at + 1, self.ty(at, at + 1));
        let (factors, ty) = ((0..FACTORS).map(factor).collect::<Vec<_>>(), self.ty(0, FACTORS));
        write!(body, "return %p0_{FACTORS} : {ty}").unwrap();
        format!("func.func @f({}) -> {ty} {{\n{body}\n}}", factors.join(", ")).parse().unwrap()
    }

    /// Twice the fewest multiplications, by the textbook's dynamic program.
    fn fewest_flops(&self) -> f64 {
        let (sides, mut best) = (&self.sides, [[0; FACTORS + 1]; FACTORS + 1]);
        for from in (0..FACTORS).rev() {
            for to in from + 2..=FACTORS {
                let split =
                    |at: usize| best[from][at] + best[at][to] + sides[from] * sides[at] * sides[to];
                best[from][to] = (from + 1..to).map(split).min().unwrap();
            }
        }
        2.0 * best[0][FACTORS] as f64
    }
}

fn report(program: &Program, fp: FpMode) -> Report {
    let options = Options::new().cost_model(AnyCostModel::named("flops").unwrap());
    program.optimize(&options.fp(fp).node_limit(NODE_LIMIT)).unwrap().1
}

#[test]
fn every_bracketing_gets_the_textbook_order() {
    let rng = &mut Rng::with_seed(1);
    for (split, is_generic) in BRACKETINGS.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let chain = Chain::random(rng, is_generic);
        let report = report(&chain.program(rng, split), FpMode::Relaxed);
        assert_eq!(report.cost_after, chain.fewest_flops(), "{:?}", chain.sides);
    }
}

#[test]
fn strict_arithmetic_regroups_integers_alone() {
    let rng = &mut Rng::with_seed(2);
    let chain = Chain::random(rng, false);
    let floats = report(&chain.program(rng, BRACKETINGS[2]), FpMode::Strict);
    assert_eq!(floats.cost_after, floats.cost_before);
    assert!(floats.cost_before > chain.fewest_flops());

    let chain = Chain { element: "i32", ..chain };
    let integers = report(&chain.program(rng, BRACKETINGS[2]), FpMode::Strict);
    assert_eq!(integers.cost_after, chain.fewest_flops());
}
