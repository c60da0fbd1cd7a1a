//! Choosing the named op for a contraction or a pooling.

use itertools::Itertools;

use super::Decoder;
use super::loops::{Loops, Read};
use super::pattern::{Fit, PATTERNS, Pattern, takes_maps};
use super::plan::natural_shape;
use super::values::Held;
use crate::Result;
use crate::ir::{
    AffineMap, Attribute, Attributes, Body, Cast, ElementType, Elements, Op, Scalar, ScalarOp,
    Tensor,
};
use crate::term::{Contraction, Dag, Dim, Operator, Shape, TermId};

/// A named op that accumulates into its init.
pub(super) struct Call {
    name: &'static str,
    /// Each with the shape that the op takes it in.
    pub(super) inputs: Vec<(TermId, Shape)>,
    /// The shape of a pooling's second input.
    window: Option<Shape>,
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
        let mut search = Search { dag, loops, shape, is_unsigned: false };
        if let Operator::Reduce(reduction) = &dag[id].operator {
            let pools = |body| match body {
                Body::Pool(function) => function.scalar_op(element) == Some(reduction.op),
                _ => false,
            };
            let is_plain = search.projection(&folded[0]).is_some();
            return if is_plain { None } else { search.best(&[folded], pools) };
        }
        // On these, the named ops mean something else or nothing.
        if matches!(element, ElementType::BOOL | ElementType::Index) {
            return None;
        }
        let mut signs = folded.iter().filter_map(|read| widens_unsigned(dag, read.source));
        search.is_unsigned = signs.all_equal_value() == Ok(true);
        let multiplies = |body| body == Body::MultiplyAdd;
        let [a, b] = [0, 1].map(|at| search.unconverted(folded[at].clone()).folded(dag));
        let [whole_a, whole_b] = [0, 1].map(|at| search.unconverted(loops.reads[at].clone()));
        let mut choices = vec![vec![a.clone(), b.clone()], vec![b.clone(), a.clone()]];
        if a.overlaps() || b.overlaps() {
            // A filter is small enough to copy, but the windows of an image are not.
            let copied = [(a, whole_b), (b, whole_a)].into_iter().filter(|(x, _)| x.overlaps());
            let copied = copied.map(|(image, filter)| vec![image, filter]).collect_vec();
            return search.best(&choices, multiplies).or_else(|| search.best(&copied, multiplies));
        }
        search.best(&choices, multiplies).or_else(|| {
            let plain = |read: Read, whole: &Read| match search.projection(&read) {
                Some(_) => read,
                None => whole.clone(),
            };
            let reads = [plain(a, &whole_a), plain(b, &whole_b)];
            choices = vec![reads.to_vec(), reads.iter().rev().cloned().collect()];
            (search.best(&choices, multiplies))
                .or_else(|| search.einsum(&reads))
                .or_else(|| search.einsum(&[whole_a, whole_b]))
        })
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
                if is_called_for(fit.pattern) || reshapes == 0 {
                    let score = (reshapes, fit.unit_loops, fit.pattern.maps.is_some());
                    candidates.push((score, reads, fit));
                }
            }
        }
        let (_, reads, fit) = candidates.into_iter().min_by_key(|(score, ..)| *score)?;
        let Fit { pattern, inputs, result, strides, dilations, .. } = fit;
        Some(Call {
            name: pattern.named.name,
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
            window: None,
            init: *init,
            shape: extents[..*results].to_vec(),
            steps: Default::default(),
            maps: Some(labels.map(|loops| AffineMap::projection(extents.len(), loops)).into()),
            is_unsigned: self.is_unsigned,
        })
    }
}

impl Decoder<'_> {
    pub(super) fn named(&mut self, term: TermId, call: &Call) -> Result<Held> {
        let mut inputs: Vec<_> =
            call.inputs.iter().map(|(input, shape)| self.tensor(*input, shape)).try_collect()?;
        if let Some(window) = &call.window {
            inputs.push(self.empty(window, self.dag[term].ty.element)?);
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
