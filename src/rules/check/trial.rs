//! Running both sides of one rewrite in the interpreter.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::BuildHasher;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::Result;
use crate::interp::{self, Sample, difference, difference_at_scale, typical_size};
use crate::ir::{self, ElementType, FpMode, Function, Module, Op, Scalar, Tensor, Type, Value};
use crate::mlir::print_to_string;
use crate::term::{self, Body, Dag, Operator, Port, Step, Symbol, TermId, TermType};

/// A dynamic size takes every value up to this one.
pub(super) const LARGEST_SYMBOL: i64 = 3;

/// Makes `exp` overflow in `f32`, and is a power of two so that it rounds nothing.
const LARGE: f64 = 256.0;

/// A term, and what a rule makes of it.
#[derive(Clone)]
pub(super) struct Trial {
    pub(super) dag: Dag,
    pub(super) before: TermId,
    /// `None` if the replacement is ill-typed.
    pub(super) after: Option<TermId>,
    pub(super) fp: FpMode,
}

pub(super) enum Verdict {
    Agree,
    /// The original failed on every input, as by dividing by zero, so nothing was compared.
    Undefined,
    Differ(Box<Counterexample>),
}

/// The functions `@before` and `@after`, which take the symbols and then the leaves.
struct Sides {
    module: Module,
    symbols: Vec<Symbol>,
    leaves: Vec<TermId>,
}

/// A trial that went wrong. It displays as MLIR, with the rest in comments.
pub(super) struct Counterexample {
    pub(super) trial: Trial,
    sides: Sides,
    arguments: Vec<Tensor>,
    /// The mode that the results were held to.
    fp: FpMode,
    problem: String,
}

/// Random values for a rule of mode `fp`.
///
/// Where rounding may change they are multiples of 1/8. Sums and products of those are mostly
/// exact, and none is so near zero that dividing by it turns a rounding error into a large one.
pub(super) fn draw(
    sample: Sample,
    fp: FpMode,
    rng: &mut Rng,
    element: ElementType,
    shape: &[usize],
) -> Result<Tensor> {
    let tensor = sample.tensor(rng, element, shape)?;
    if fp == FpMode::Strict { Ok(tensor) } else { map_floats(&tensor, |x| (x * 8.0).ceil() / 8.0) }
}

/// How many elements a tensor of type `ty` has at most in a trial, counting a size of zero as one.
pub(super) fn most_elements(ty: &TermType) -> f64 {
    ty.shape.iter().map(|size| size.value(&|_| LARGEST_SYMBOL).max(1) as f64).product()
}

fn map_floats(tensor: &Tensor, f: impl Fn(f64) -> f64) -> Result<Tensor> {
    let element = tensor.element_type();
    Tensor::generate(element, tensor.shape(), |at| match tensor.get(at) {
        value if element.is_float() => Scalar::float(element, f(value.to_f64())),
        value => value,
    })
}

impl Trial {
    pub(super) fn fingerprint(&self) -> u64 {
        let terms = self.dag.iter().map(|(_, term)| (&term.operator, &term.operands));
        FxBuildHasher.hash_one(terms.collect_vec())
    }

    /// How much there is to read.
    pub(super) fn size(&self) -> i64 {
        let size = |ty: &TermType| most_elements(ty) as i64 + ty.rank() as i64;
        self.dag.iter().map(|(_, term)| size(&term.ty)).sum()
    }

    pub(super) fn run(&self, rng: &mut Rng) -> Verdict {
        let mut sides = self.sides();
        let differ = |sides, arguments, fp, problem| {
            let trial = self.clone();
            Verdict::Differ(Box::new(Counterexample { trial, sides, arguments, fp, problem }))
        };
        if let Err(problem) = self.decode_into(&mut sides) {
            return differ(sides, Vec::new(), self.fp, problem);
        }
        let hostile = (Sample::Hostile(self.fp), 1.0, self.fp);
        let mut draws = vec![(Sample::Positive, 1.0, self.fp), hostile, hostile, hostile];
        // A form that avoids overflow must keep doing so, but one that overflows need not.
        let is_narrow = |ty: &TermType| ty.element.is_float() && ty.element.bits() < 32;
        if self.fp == FpMode::Relaxed && !self.dag.iter().any(|(_, term)| is_narrow(&term.ty)) {
            draws.push((Sample::Ordinary, LARGE, FpMode::Fast));
        }
        let mut verdict = Verdict::Undefined;
        for (sample, factor, fp) in draws {
            let Some(arguments) = self.arguments(&sides, sample, factor, rng) else { continue };
            match self.compare(&sides, &arguments, fp) {
                Some(Ok(())) => verdict = Verdict::Agree,
                Some(Err(problem)) => return differ(sides, arguments, fp, problem),
                None => {}
            }
        }
        verdict
    }

    fn sides(&self) -> Sides {
        let (mut symbols, mut leaves) = (BTreeSet::new(), Vec::new());
        for (id, term) in self.dag.iter() {
            for size in term.operator.dims() {
                size.for_each_symbol(&mut |symbol| _ = symbols.insert(symbol));
            }
            if matches!(term.operator, Operator::Input(..) | Operator::Constant(..)) {
                leaves.push(id);
            }
        }
        Sides { module: Module::default(), symbols: symbols.into_iter().collect(), leaves }
    }

    fn decode_into(&self, sides: &mut Sides) -> Result<(), String> {
        for (name, root) in [("before", Some(self.before)), ("after", self.after)] {
            let root = root.ok_or("the replacement is ill-typed, or not of the pattern's type")?;
            let function = self.function(sides, name, &[root]);
            let failed = |error| format!("`@{name}` does not decode: {error}\n{:?}", self.dag);
            sides.module.ops.push(function.map_err(failed)?);
        }
        ir::verify(&sides.module).map_err(|error| format!("a side is invalid: {error}"))
    }

    /// The function that returns `roots`. Constants are arguments, so that each run has new ones.
    fn function(&self, sides: &Sides, name: &str, roots: &[TermId]) -> Result<Op> {
        let port = |ty: &TermType, name: &str| {
            let sizes = ty.shape.iter().map(|size| size.as_static().map(|size| size as u64));
            let whole = Type::tensor(sizes.collect_vec(), ty.element);
            let whole = if ty.rank() == 0 { ty.element.into() } else { whole };
            Port { value: Value::named(whole, name), shape: ty.shape.clone() }
        };
        let (mut dag, mut inputs, mut steps) = (Dag::default(), Vec::new(), Vec::new());
        let mut previous = None;
        for &symbol in &sides.symbols {
            let ty = TermType::new(ElementType::Index, []);
            inputs.push(port(&ty, &format!("n{}", inputs.len())));
            let size = dag.add(Operator::Input(steps.len(), ty), &[])?;
            let operands = previous.into_iter().chain([size]).collect_vec();
            previous = Some(dag.add(Operator::Step(steps.len()), &operands)?);
            steps.push(Step::Bind(symbol));
        }
        let mut ids = Vec::<TermId>::new();
        for (id, term) in self.dag.iter() {
            let operator = if sides.leaves.contains(&id) {
                inputs.push(port(&term.ty, &format!("x{}", inputs.len() - steps.len())));
                Operator::Input(inputs.len() - 1, term.ty.clone())
            } else {
                term.operator.clone()
            };
            ids.push(
                dag.add(operator, &term.operands.iter().map(|x| ids[x.index()]).collect_vec())?,
            );
        }
        // A port defines a symbol for each of its dynamic sizes. Nothing uses these.
        let unused = sides.symbols.last().map_or(0, |symbol| symbol.id + 1)..;
        let sizes = inputs.iter_mut().flat_map(|port| &mut port.shape);
        for (size, id) in sizes.filter(|size| size.as_static().is_none()).zip(unused) {
            *size = Symbol { id, is_size: true }.into();
        }
        let returned = previous.into_iter().chain(roots.iter().map(|root| ids[root.index()]));
        let last = dag.add(Operator::Step(steps.len()), &returned.collect_vec())?;
        let operands = roots.iter().map(|&root| port(&self.dag[root].ty, "y")).collect_vec();
        let op = Box::new(Op::new("func.return", operands.iter().map(|p| p.value.clone()), []));
        steps.push(Step::Op { op, operands, results: Vec::new(), bodies: Vec::new() });
        let arguments = inputs.iter().map(|port| port.value.clone()).collect();
        let body = Body { arguments, inputs, constants: Vec::new(), steps, dag: dag.pruned(last) };
        Ok(Function::build(name, true, term::decode(&body)?))
    }

    /// Random sizes and values, with floats scaled by `factor`. `None` if a size is negative.
    fn arguments(
        &self,
        sides: &Sides,
        sample: Sample,
        factor: f64,
        rng: &mut Rng,
    ) -> Option<Vec<Tensor>> {
        let least = if sample == Sample::Positive { 2 } else { 0 };
        let values = sides.symbols.iter().map(|_| rng.i64(least..=LARGEST_SYMBOL)).collect_vec();
        let value = |symbol| sides.symbols.binary_search(&symbol).map_or(0, |at| values[at]);
        let sizes = values.iter().map(|&size| Tensor::splat(Scalar::index(size), &[]).ok());
        let leaves = sides.leaves.iter().map(|&leaf| {
            let TermType { element, shape } = &self.dag[leaf].ty;
            let shape = shape.iter().map(|size| size.value(&value).try_into().ok());
            let tensor = draw(sample, self.fp, rng, *element, &shape.collect::<Option<Vec<_>>>()?);
            map_floats(&tensor.ok()?, |x| x * factor).ok()
        });
        sizes.chain(leaves).collect()
    }

    /// Whether the sides agree as `fp` demands. `None` if the original fails.
    fn compare(
        &self,
        sides: &Sides,
        arguments: &[Tensor],
        fp: FpMode,
    ) -> Option<Result<(), String>> {
        let expected = interp::call(&sides.module, "before", arguments).ok()?.pop()?;
        let actual = match interp::call(&sides.module, "after", arguments) {
            Ok(mut results) => results.pop()?,
            Err(error) => {
                return Some(Err(format!("`@after` fails, and `@before` does not: {error}")));
            }
        };
        let found = difference(&expected, &actual, fp).and_then(|_| {
            difference_at_scale(&expected, &actual, fp, self.scale(sides, arguments).unwrap_or(0.0))
        });
        Some(found.map_or(Ok(()), |found| {
            let (before, after) = (show(&expected), show(&actual));
            Err(format!("{found}\n@before gives {before}\n@after gives  {after}"))
        }))
    }

    /// The size of the largest numbers that the original adds up, on which its rounding depends.
    fn scale(&self, sides: &Sides, arguments: &[Tensor]) -> Result<f64> {
        let original = self.dag.iter().take(self.before.index() + 1);
        let floats = original.filter(|(_, term)| term.ty.element.is_float()).map(|(id, _)| id);
        let function = self.function(sides, "all", &floats.collect_vec())?;
        let module = Module { ops: vec![function], ..Module::default() };
        Ok(interp::call(&module, "all", arguments)?.iter().map(typical_size).fold(0.0, f64::max))
    }
}

fn show(tensor: &Tensor) -> String {
    let elements = (0..tensor.len()).map(|at| tensor.get(at)).format(", ");
    match tensor.shape() {
        [] => format!("{elements} : {}", tensor.element_type()),
        _ => format!("[{elements}] : {}", tensor.ty()),
    }
}

impl Counterexample {
    /// The same with zeros and ones in the place of all the values that do not matter.
    pub(super) fn simplified(mut self) -> Self {
        for argument in self.sides.symbols.len()..self.arguments.len() {
            let count = self.arguments[argument].len();
            let singles = (0..count).map(|at| at..at + 1);
            for positions in std::iter::once(0..count).chain(singles) {
                let old = &self.arguments[argument];
                let attempt = |plain| {
                    let plain = Scalar::int(old.element_type(), plain);
                    let value = |at| if positions.contains(&at) { plain } else { old.get(at) };
                    let mut arguments = self.arguments.clone();
                    arguments[argument] =
                        Tensor::generate(plain.element(), old.shape(), value).ok()?;
                    let problem = self.trial.compare(&self.sides, &arguments, self.fp)?.err()?;
                    Some((arguments, problem))
                };
                if let Some(simpler) = attempt(0).or_else(|| attempt(1)) {
                    (self.arguments, self.problem) = simpler;
                }
            }
        }
        self
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "// In {} mode: {}", self.trial.fp, self.problem.replace('\n', "\n// "))?;
        for (at, value) in self.arguments.iter().enumerate() {
            match at.checked_sub(self.sides.symbols.len()) {
                Some(leaf) => writeln!(f, "// %x{leaf} = {}", show(value))?,
                None => writeln!(f, "// %n{at} = {}", show(value))?,
            }
        }
        f.write_str(&print_to_string(&self.sides.module))
    }
}
