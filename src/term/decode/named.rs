//! Named ops: choosing one for a contraction or a pooling, and emitting them.

use itertools::Itertools;

use super::Decoder;
use super::loops::{Loops, Read};
use super::pattern::{Fit, PATTERNS, Pattern, takes_maps};
use super::plan::{Task, natural_shape};
use super::values::{Held, layout};
use crate::Result;
use crate::ir::{
    AffineMap, Attribute, Body, Cast, ElementType, Elements, Elementwise, Op, Plain, Scalar,
    ScalarOp, Tensor, Value,
};
use crate::term::{Contraction, Dag, Dim, Operator, Shape, TermId};

/// A named op that accumulates into its init.
#[derive(Default)]
pub(super) struct Call {
    name: &'static str,
    /// Each with the shape that the op takes it in.
    pub(super) inputs: Vec<(TermId, Shape)>,
    /// The shape of a pooling's second input.
    window: Option<Shape>,
    /// For a quantized op, what it subtracts from each input, or `None` for zero.
    pub(super) zero_points: Vec<Option<TermId>>,
    init: Option<TermId>,
    pub(super) shape: Shape,
    /// The `strides` and the `dilations`, if the op has them.
    steps: [Vec<i64>; 2],
    maps: Option<Vec<AffineMap>>,
    is_unsigned: bool,
}

/// The search for the named op that computes one term.
struct Search<'a> {
    dag: &'a Dag,
    loops: &'a Loops,
    /// The shape that the result should have.
    shape: &'a [Dim],
    /// Whether the op has to widen its inputs as unsigned integers.
    is_unsigned: bool,
}

impl Call {
    /// The named op for a reduction or a contraction, if one fits.
    pub(super) fn of(dag: &Dag, id: TermId, loops: &Loops, shape: &[Dim]) -> Option<Self> {
        let element = dag[id].ty.element;
        let folded = loops.reads.iter().map(|read| read.clone().folded(dag)).collect_vec();
        let search = Search { dag, loops, shape, is_unsigned: false };
        match &dag[id].operator {
            Operator::Reduce(_) if folded.len() == 1 && search.projection(&folded[0]).is_some() => {
                None
            }
            Operator::Reduce(reduction) if folded.len() == 1 => {
                search.best(&[folded], |body| match body {
                    Body::Pool(function) => function.scalar_op(element) == Some(reduction.op),
                    _ => false,
                })
            }
            // On these, the named ops mean something else or nothing.
            _ if matches!(element, ElementType::BOOL | ElementType::Index) => None,
            _ => search.quantized(&folded).or_else(|| {
                let mut signs = folded.iter().filter_map(|read| widens_unsigned(dag, read.source));
                let is_unsigned = signs.all_equal_value() == Ok(true);
                Search { is_unsigned, ..search }.product(&folded)
            }),
        }
    }
}

/// Whether a term that widens an integer reads it as unsigned. `None` for any other term.
fn widens_unsigned(dag: &Dag, id: TermId) -> Option<bool> {
    match dag[id].operator {
        Operator::Map(ScalarOp::Cast(Cast::ExtSI | Cast::SIToFP, _)) => Some(false),
        Operator::Map(ScalarOp::Cast(Cast::ExtUI | Cast::UIToFP, _)) => Some(true),
        _ => None,
    }
}

impl Search<'_> {
    /// The op that takes in as many of the views of its factors as it can. The others are copied.
    fn product(&self, folded: &[Read]) -> Option<Call> {
        let folded = [0, 1].map(|at| self.unconverted(folded[at].clone()).folded(self.dag));
        let copying = |is_copied: &dyn Fn(&Read) -> bool| {
            // A copy of an image's windows would be many times its size.
            [0, 1].map(|at| match is_copied(&folded[at]) && !folded[at].overlaps() {
                true => self.unconverted(self.loops.reads[at].clone()),
                false => folded[at].clone(),
            })
        };
        let choices = [
            copying(&|_| false),
            copying(&|read| self.projection(read).is_none()),
            copying(&|_| true),
        ];
        choices.into_iter().dedup().find_map(|reads| {
            let orders = [reads.to_vec(), reads.iter().rev().cloned().collect()];
            self.best(&orders, |body| body == Body::MultiplyAdd).or_else(|| self.einsum(&reads))
        })
    }

    /// The op for integer factors of which one or both have a scalar subtracted.
    fn quantized(&self, folded: &[Read]) -> Option<Call> {
        let is_uniform = |read: &Read| {
            let term = &self.dag[read.source];
            term.ty.rank() == 0 || matches!(term.operator, Operator::Splat(..))
        };
        let split = |read: &Read| match read.operands(self.dag).collect_tuple() {
            Some((value, zero)) if is_uniform(&zero) => (value, Some(zero.source)),
            _ => (read.clone(), None),
        };
        let factors = [&folded[0], &folded[1]].map(|read| {
            let subtracts = self.dag[read.source].operator == Operator::Map(Plain::SubI.into());
            let (value, zero) = if subtracts { split(read) } else { (read.clone(), None) };
            (self.unconverted(value).folded(self.dag), zero)
        });
        factors.iter().find_map(|(_, zero)| *zero)?;
        [[0, 1], [1, 0]].into_iter().find_map(|order| {
            let (reads, zero_points) = order.map(|at| factors[at].clone()).into_iter().unzip();
            Some(Call { zero_points, ..self.best(&[reads], |body| body == Body::Quantized)? })
        })
    }

    /// The read from beneath a conversion that the op makes by itself.
    fn unconverted(&self, read: Read) -> Read {
        let term = &self.dag[read.source];
        let is_implied = matches!(term.operator, Operator::Map(ScalarOp::Cast(Cast::ExtF, _)))
            || widens_unsigned(self.dag, read.source) == Some(self.is_unsigned);
        if is_implied { Read { source: term.operands[0], ..read } } else { read }
    }

    /// The loop along each axis of the source, if the read only transposes and repeats.
    fn projection(&self, read: &Read) -> Option<Vec<usize>> {
        read.access.as_projection(&self.dag[read.source].ty.shape)
    }

    /// The op that needs the fewest reshapes for any of the `choices` of inputs.
    fn best(&self, choices: &[Vec<Read>], has_body: impl Fn(Body) -> bool) -> Option<Call> {
        let mut candidates = Vec::new();
        for reads in choices {
            let slides = reads[0].overlaps();
            // Almost any product is a convolution with enough unit axes, so an op that the loops
            // do not call for is only taken where the shapes do.
            let is_called_for = |pattern: &Pattern| match pattern.has_window() {
                true => slides,
                false => pattern.loops() == self.loops.extents.len(),
            };
            let patterns = PATTERNS.iter().filter(|pattern| {
                has_body(pattern.named.body)
                    && (!self.is_unsigned || takes_maps(pattern.named))
                    && (is_called_for(pattern) || pattern.result_rank() == self.shape.len())
            });
            for fit in
                patterns.flat_map(|pattern| pattern.fits(self.dag, reads, self.loops.results))
            {
                let inputs = reads.iter().zip(&fit.inputs);
                let reshapes =
                    inputs.filter(|(read, shape)| self.needs_reshape(read, shape)).count()
                        + usize::from(fit.result != self.shape);
                let is_suggested = match fit.pattern.has_window() {
                    true => reshapes == 0,
                    false => takes_maps(fit.pattern.named) && fit.result == self.shape,
                };
                if is_called_for(fit.pattern) || is_suggested {
                    let score = (reshapes, fit.unit_loops, fit.pattern.maps.is_some());
                    candidates.push((score, reads, fit));
                }
            }
        }
        let (_, reads, fit) = candidates.into_iter().min_by_key(|(score, ..)| *score)?;
        let Fit { pattern, inputs, result, strides, dilations, .. } = fit;
        Some(Call {
            name: pattern.named.name,
            zero_points: Vec::new(),
            window: inputs.get(reads.len()).cloned(),
            inputs: reads.iter().map(|read| read.source).zip(inputs).collect(),
            init: self.loops.init,
            shape: result,
            steps: [strides, dilations],
            maps: pattern.maps.clone(),
            is_unsigned: self.is_unsigned,
        })
    }

    fn needs_reshape(&self, read: &Read, shape: &[Dim]) -> bool {
        let takes_any =
            matches!(self.dag[read.source].operator, Operator::Constant(..) | Operator::Splat(..));
        !takes_any && natural_shape(self.dag, read.source) != shape
    }

    /// A `linalg.contract`, if the reads only transpose.
    fn einsum(&self, reads: &[Read; 2]) -> Option<Call> {
        let Loops { extents, results, init, .. } = self.loops;
        let labels =
            [self.projection(&reads[0])?, self.projection(&reads[1])?, (0..*results).collect()];
        let contraction = Contraction::from_labels(&labels[0], &labels[1], &labels[2])?;
        let inputs = reads.iter().map(|read| (read.source, self.dag[read.source].ty.shape.clone()));
        (contraction.loops() == extents.len() && extents.len() > *results).then(|| Call {
            name: "linalg.contract",
            inputs: inputs.collect(),
            init: *init,
            shape: extents[..*results].to_vec(),
            maps: Some(labels.map(|loops| AffineMap::projection(extents.len(), loops)).into()),
            is_unsigned: self.is_unsigned,
            ..Call::default()
        })
    }
}

impl Decoder<'_> {
    /// A `linalg.softmax` along an axis of the term `input`.
    pub(super) fn softmax(&mut self, task: &Task, input: TermId, axis: usize) -> Result<Held> {
        let ty = &self.dag[input].ty;
        let before = layout(&task.shape, &ty.shape).into_iter().take_while(|&at| at != Some(axis));
        let operands = [self.tensor(input, &task.shape)?, self.empty(&task.shape, ty.element)?];
        let op = Op::new("linalg.softmax", operands.clone(), [operands[1].ty().clone()]);
        let op = op.with("dimension", Attribute::int(before.count() as i64));
        Ok(Held::new(self.builder.value(op), &task.shape[..]))
    }

    /// A scalar op on the whole of some terms.
    pub(super) fn lanewise(&mut self, task: &Task, op: ScalarOp, terms: &[TermId]) -> Result<Held> {
        let (shape, element) = (&task.shape[..], self.dag[task.term].ty.element);
        let inputs: Vec<_> = terms.iter().map(|&term| self.tensor(term, shape)).try_collect()?;
        self.on_tensors(op, &inputs, shape, element)
    }

    /// A scalar op on whole tensors: as a named op if one may be used, and else as it is.
    pub(super) fn on_tensors(
        &mut self,
        op: ScalarOp,
        inputs: &[Value],
        shape: &[Dim],
        element: ElementType,
    ) -> Result<Held> {
        let named = Elementwise::op_applying(op, element).filter(|it| !self.forbidden.contains(it));
        let op = match named {
            Some(name) => Op::structured(name, inputs, &[self.empty(shape, element)?]),
            None => op.build(inputs),
        };
        Ok(Held::new(self.builder.value(op), shape))
    }

    pub(super) fn named(&mut self, term: TermId, call: &Call) -> Result<Held> {
        let mut inputs: Vec<_> =
            call.inputs.iter().map(|(input, shape)| self.tensor(*input, shape)).try_collect()?;
        let element = self.dag[term].ty.element;
        if let Some(window) = &call.window {
            inputs.push(self.empty(window, element)?);
        }
        for zero_point in &call.zero_points {
            inputs.push(match *zero_point {
                Some(zero_point) => self.scalar(zero_point)?,
                None => self.builder.constant(Scalar::zero(element)),
            });
        }
        let init = self.init(term, call.init, &call.shape)?;
        let mut op = Op::structured(call.name, &inputs, &[init]);
        for (name, steps) in ["strides", "dilations"].into_iter().zip(&call.steps) {
            if !steps.is_empty() {
                let step = |at: usize| Scalar::int(ElementType::I64, steps[at]);
                let steps = Tensor::generate(ElementType::I64, &[steps.len()], step)?;
                op = op.with(name, Attribute::Elements(Elements::dense(steps)));
            }
        }
        if let Some(maps) = &call.maps {
            op = op.with("indexing_maps", Attribute::maps(maps.iter().cloned()));
        }
        if call.is_unsigned {
            op = op.with("cast", Attribute::dialect("linalg.type_fn", "cast_unsigned"));
        }
        Ok(Held::new(self.builder.value(op), &call.shape[..]))
    }
}
