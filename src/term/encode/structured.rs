//! Splitting a structured op into views, scalar ops over whole tensors, and reductions.

use std::cmp::Reverse;

use itertools::{Itertools, izip};
use rustc_hash::FxHashSet;

use super::scalar::is_scalar_body;
use super::{Encoder, Shaped};
use crate::Result;
use crate::ir::{
    AffineExpr, AffineMap, Block, IteratorType, Named, Op, Plain, Scalar, ScalarOp, Structured,
    Value,
};
use crate::term::{Affine, Dim, Operator, Reduction, Shape, View, volume};

/// How one result comes from the body.
struct Output<'a> {
    /// Where each point of the loops writes: all of the init, or a slice of it.
    place: View,
    /// The loops whose iterations all write to one element.
    reduced: Vec<usize>,
    /// What is written, or what `combiner` combines with the accumulator.
    value: &'a Value,
    combiner: Option<Plain>,
}

impl Encoder<'_> {
    pub(super) fn structured(&mut self, structured: &Structured) -> Result<()> {
        let Structured { op, inputs, maps, body, .. } = structured;
        let mut operands = self.get_all(&op.operands)?;
        let is_read = op.results.iter().map(|result| self.live.is_read(result)).collect_vec();
        let extents = self.extents(maps, &mut operands)?;
        for at in is_read.iter().positions(|&is_read| is_read) {
            self.start_sum(structured, at, &mut operands[inputs.len() + at])?;
        }
        let inits = &operands[inputs.len()..];
        if extents.contains(&Dim::ZERO) || !is_read.contains(&true) && !op.has_effects() {
            return op.results.iter().zip(inits).try_for_each(|(x, init)| self.define(x, init));
        }
        if let Some(product) = self.product(structured, &operands, &extents)? {
            return self.define(op.only_result()?, &product);
        }
        let Some((ops, outputs)) = plan(structured, inits, &extents, &is_read) else {
            return self.keep_whole(structured, &operands, &extents);
        };
        for (argument, operand, map) in izip!(&body.arguments, &operands, maps) {
            let element = self.read(operand, map, &extents)?;
            self.values.insert(argument.clone(), element);
        }
        self.run(ops, &extents)?;
        let accumulators = &body.arguments[inputs.len()..];
        for (result, init, accumulator, output) in izip!(&op.results, inits, accumulators, outputs)
        {
            let value = match output {
                Some(output) => {
                    self.spread_product(body, &output, &extents)?;
                    self.write(&output, &self.get(accumulator)?, init, &extents)?
                }
                None => init.clone(),
            };
            self.define(result, &value)?;
        }
        Ok(())
    }

    /// The extent of each loop, which each axis that it indexes alone is checked to have.
    fn extents(&mut self, maps: &[AffineMap], operands: &mut [Shaped]) -> Result<Shape> {
        let mut extents = vec![None; maps.first().map_or(0, |map| map.dims)];
        for (map, operand) in maps.iter().zip(&*operands) {
            for (expr, size) in map.results.iter().zip(&operand.shape) {
                if let Some(at) = expr.as_dim() {
                    extents[at] = Some(self.agree(extents[at].as_ref().unwrap_or(size), size)?);
                }
            }
        }
        let extents = extents.into_iter().flatten().collect_vec();
        for (map, operand) in maps.iter().zip(operands) {
            let size = |(expr, own): (&AffineExpr, &Dim)| {
                expr.as_dim().map_or(own, |at| &extents[at]).clone()
            };
            let shape = map.results.iter().zip(&operand.shape).map(size).collect_vec();
            *operand = self.resize(operand, &shape)?;
        }
        Ok(extents)
    }

    /// Gives a sum into a `tensor.empty` the zeros that its author surely meant.
    fn start_sum(&mut self, structured: &Structured, at: usize, init: &mut Shaped) -> Result<()> {
        if matches!(self.dag[init.term].operator, Operator::Empty(_))
            && structured.iterators.contains(&IteratorType::Reduction)
            && matches!(combiner(structured, at), Some((Plain::AddF | Plain::AddI, _)))
        {
            let problem = "adds to the unspecified values of a `tensor.empty`, taken to be zeros";
            self.warnings.push(self.op.invalid(problem));
            *init = self.splat(Scalar::zero(self.element(init)), &init.shape)?;
        }
        Ok(())
    }

    /// The element of `operand` that `map` gives at each point of the loops.
    fn read(&mut self, operand: &Shaped, map: &AffineMap, extents: &[Dim]) -> Result<Shaped> {
        if let Some(view) = linear_view(map, extents) {
            let size = |at: usize| if view.uses(at) { extents[at].clone() } else { Dim::ONE };
            let shape = (0..extents.len()).map(size).collect();
            return self.checked_view(operand, &View { shape, ..view });
        }
        let indices = self.indices(map, extents)?;
        self.extract(operand, &indices, extents)
    }

    fn indices(&mut self, map: &AffineMap, extents: &[Dim]) -> Result<Vec<Shaped>> {
        let loops: Vec<_> = (0..extents.len()).map(|at| self.iota(extents, at)).try_collect()?;
        map.results.iter().map(|expr| self.affine(expr, &loops, &[], extents)).collect()
    }

    /// Makes a product that is summed span every loop, even if neither factor varies along one, as
    /// with weights that are a splat. Only in that form is it seen to be a contraction.
    fn spread_product(&mut self, body: &Block, output: &Output, extents: &[Dim]) -> Result<()> {
        let definition = body.ops.iter().find(|op| op.results.contains(output.value));
        let (Some(Plain::AddF | Plain::AddI), Some(op)) = (output.combiner, definition) else {
            return Ok(());
        };
        if let Some(multiply @ ScalarOp::Plain(Plain::MulF | Plain::MulI)) = ScalarOp::of(op) {
            let factors = self.get_all(&op.operands)?;
            let factors: Vec<_> =
                factors.iter().map(|x| self.broadcast(x, extents)).try_collect()?;
            let product = self.map(multiply, &factors)?;
            self.values.insert(output.value.clone(), product);
        }
        Ok(())
    }

    fn write(
        &mut self,
        output: &Output,
        accumulator: &Shaped,
        init: &Shaped,
        extents: &[Dim],
    ) -> Result<Shaped> {
        let mut result = self.broadcast(&self.get(output.value)?, extents)?;
        if let Some(op) = output.combiner {
            result = self.reduce(op, &result, &output.reduced, Some(accumulator))?;
        }
        let runs = output.place.source.iter().map(coarsest_first).collect_vec();
        let order = runs.concat();
        let sizes = |loops: &[usize]| loops.iter().map(|&at| extents[at].clone()).collect_vec();
        let ordered = self.view(&result, &View::identity(extents).along(&order))?;
        if !covers(&output.place, &init.shape) {
            return self.insert(&ordered, init, &output.place.along(&order));
        }
        self.reshape(&ordered, &runs.iter().map(|run| volume(&sizes(run))).collect_vec())
    }

    /// The result of a named matmul or convolution as a contraction, where it is one.
    fn product(
        &mut self,
        structured: &Structured,
        operands: &[Shaped],
        extents: &[Dim],
    ) -> Result<Option<Shaped>> {
        let Structured { op, maps, body, .. } = structured;
        let ([conversions @ .., multiply, _, _], [.., init], [.., output]) =
            (&body.ops[..], operands, &maps[..])
        else {
            return Ok(None);
        };
        let is_named = op.name == "linalg.contract" || Named::find(&op.name).is_some();
        let multiplies =
            matches!(Plain::from_name(&multiply.name), Some(Plain::MulF | Plain::MulI));
        let (Some(result), true) = (as_loops(output), is_named && multiplies) else {
            return Ok(None);
        };
        // Conversions come before windows, where there are fewer elements to convert.
        self.values.extend(body.arguments.iter().cloned().zip(operands.iter().cloned()));
        self.run(conversions, &[])?;
        let mut factor = |at: usize| -> Result<(Shaped, Vec<usize>)> {
            let whole = self.broadcast(&self.get(&multiply.operands[at])?, &operands[at].shape)?;
            Ok(match as_loops(&maps[at]) {
                Some(loops) => (whole, loops),
                None => (self.read(&whole, &maps[at], extents)?, (0..extents.len()).collect()),
            })
        };
        let (a, b) = (factor(0)?, factor(1)?);
        self.contract([(&a.0, &a.1), (&b.0, &b.1)], init, &result)
    }

    /// Keeps an op that does not split as a step, after checking the bounds of its maps.
    fn keep_whole(
        &mut self,
        structured: &Structured,
        operands: &[Shaped],
        extents: &[Dim],
    ) -> Result<()> {
        for (value, operand, map) in izip!(&structured.op.operands, operands, &structured.maps) {
            if let Some(view) = linear_view(map, extents) {
                self.check_bounds(&view, &operand.shape)?;
            } else {
                for (index, size) in self.indices(map, extents)?.iter().zip(&operand.shape) {
                    self.check_index(index, size, extents)?;
                }
            }
            self.values.insert(value.clone(), operand.clone());
        }
        let inits = &operands[structured.inputs.len()..];
        self.keep(&inits.iter().map(|init| init.shape.clone()).collect_vec()).map(drop)
    }
}

/// The loop along each axis, if `map` only picks distinct loops.
fn as_loops(map: &AffineMap) -> Option<Vec<usize>> {
    let loops: Vec<_> = map.results.iter().map(AffineExpr::as_dim).collect::<Option<_>>()?;
    loops.iter().all_unique().then_some(loops)
}

fn linear_view(map: &AffineMap, extents: &[Dim]) -> Option<View> {
    let position = |expr: &AffineExpr| {
        let (coefficients, offset) = expr.as_linear(map.dims)?;
        let coefficients = coefficients.into_iter().map(Dim::from).collect();
        Some(Affine { offset: offset.into(), coefficients })
    };
    Some(View::new(extents.to_vec(), map.results.iter().map(position).collect::<Option<_>>()?))
}

/// The op and its other operand, if the body yields a reduction op of a result's accumulator.
fn combiner<'a>(structured: &'a Structured, result: usize) -> Option<(Plain, &'a Value)> {
    let body = &structured.body;
    let accumulator = &body.arguments[structured.inputs.len() + result];
    let yielded = &body.ops.last()?.operands[result];
    let definition = body.ops.iter().rfind(|op| op.results.contains(yielded))?;
    // Overflow flags hold for the sum in order alone, so a reduction leaves them out.
    let (ScalarOp::Plain(op) | ScalarOp::NoWrap(op, _)) = ScalarOp::of(definition)? else {
        return None;
    };
    Reduction::start(op, yielded.ty().as_scalar()?)?;
    match &definition.operands[..] {
        [a, other] | [other, a] if a == accumulator => Some((op, other)),
        _ => None,
    }
}

/// The ops of the body that read no running accumulator, and how each result comes from those.
/// A result that is dead, or that is its init, has no output. `None` if the op does not split.
fn plan<'a>(
    structured: &'a Structured,
    inits: &[Shaped],
    extents: &[Dim],
    is_read: &[bool],
) -> Option<(Vec<&'a Op>, Vec<Option<Output<'a>>>)> {
    let Structured { inputs, maps, body, .. } = structured;
    let (terminator, ops) = body.ops.split_last().filter(|_| is_scalar_body(body))?;
    let accumulators = &body.arguments[inputs.len()..];
    let mut running = FxHashSet::default();
    let mut outputs = Vec::new();
    for (at, (init, map)) in inits.iter().zip(&maps[inputs.len()..]).enumerate() {
        let place =
            linear_view(map, extents).filter(|place| covers(place, &init.shape) || is_slice(place));
        let reduces = |&at: &usize| extents[at] != 1 && !place.as_ref().is_some_and(|p| p.uses(at));
        let reduced = (0..extents.len()).filter(reduces).collect_vec();
        let yielded = &terminator.operands[at];
        if !reduced.is_empty() {
            running.insert(&accumulators[at]);
        }
        outputs.push(if !is_read[at] || *yielded == accumulators[at] {
            None
        } else if reduced.is_empty() {
            Some(Output { place: place?, reduced, value: yielded, combiner: None })
        } else {
            let (op, value) = combiner(structured, at)?;
            Some(Output { place: place?, reduced, value, combiner: Some(op) })
        });
    }
    let mut independent = Vec::new();
    for op in ops {
        if !op.operands.iter().any(|operand| running.contains(operand)) {
            independent.push(op);
        } else if op.has_effects() {
            return None;
        } else {
            running.extend(&op.results);
        }
    }
    let splits = outputs.iter().flatten().all(|output| !running.contains(output.value));
    splits.then_some((independent, outputs))
}

/// The loops that `position` varies along, from the one with the longest step.
fn coarsest_first(position: &Affine) -> Vec<usize> {
    position.axes().sorted_by_key(|&at| Reverse(position.coefficients[at].as_static())).collect()
}

/// Whether each axis of a tensor of `shape` has loops to itself that count through it, as digits do.
fn covers(place: &View, shape: &[Dim]) -> bool {
    let order = place.source.iter().flat_map(coarsest_first).collect_vec();
    let ordered = place.along(&order);
    order.iter().all_unique() && View::splitting(shape, &ordered.shape) == Some(ordered)
}

/// Whether each axis has at most one loop, of its own, that runs forward along it.
fn is_slice(place: &View) -> bool {
    let runs_forward = |position: &Affine| position.coefficients.iter().all(Dim::is_nonnegative);
    place.source.iter().all(|position| position.axes().count() <= 1 && runs_forward(position))
        && place.source.iter().flat_map(Affine::axes).all_unique()
}
