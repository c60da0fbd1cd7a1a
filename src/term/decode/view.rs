//! Views as the ops that a person would write: a slice, an expansion, a transpose and a broadcast.

use itertools::{Itertools, izip};

use super::Decoder;
use super::values::{Held, layout, spread};
use crate::Result;
use crate::ir::{Attribute, Mixed, Op, Slice, Value, Window};
use crate::term::{Affine, Dim, Shape, View, volume};

/// The strided run of positions that a view reads on one axis of its source.
#[derive(Clone)]
pub(super) struct Run {
    offset: Dim,
    stride: Dim,
    pub(super) length: Dim,
    /// The axes of the view that the run splits into, outermost first.
    pub(super) axes: Vec<usize>,
}

impl Run {
    pub(super) fn whole(length: Dim) -> Self {
        Self { offset: Dim::ZERO, stride: Dim::ONE, length, axes: Vec::new() }
    }

    /// The run that `position` goes through over `shape`, if it does so forwards, without gaps.
    pub(super) fn of(position: &Affine, shape: &[Dim]) -> Option<Self> {
        let step = |axis: usize| &position.coefficients[axis];
        let axes =
            position.axes().sorted_by(|&a, &b| step(b).estimate().total_cmp(&step(a).estimate()));
        let axes = axes.collect_vec();
        let stride = axes.last().map_or(Dim::ONE, |&finest| step(finest).clone());
        let dense = axes.iter().tuple_windows().all(|(&a, &b)| *step(a) == step(b) * &shape[b]);
        let length = axes.iter().map(|&axis| shape[axis].clone()).product();
        let forwards = stride.as_static().is_none_or(|stride| stride > 0);
        (dense && forwards).then(|| Self { offset: position.offset.clone(), stride, length, axes })
    }

    fn is_whole(&self, size: &Dim) -> bool {
        self.offset == 0 && self.stride == 1 && self.length == *size
    }
}

/// A view that takes a run from each axis of its source, and then only splits, moves and repeats.
pub(super) struct Chain {
    source: Shape,
    shape: Shape,
    runs: Vec<Run>,
}

impl Chain {
    pub(super) fn of(view: &View, source: &[Dim]) -> Option<Self> {
        // A unit axis has one position, even if a dynamic size of zero or one runs along it.
        let run = |(position, size): (&Affine, &Dim)| match *size == 1 {
            true => Some(Run::whole(Dim::ONE)),
            false => Run::of(position, &view.shape),
        };
        let runs: Vec<_> = view.source.iter().zip(source).map(run).collect::<Option<_>>()?;
        let chain = Self { source: source.to_vec(), shape: view.shape.clone(), runs };
        let is_diagonal = !chain.order().all_unique();
        (!is_diagonal).then_some(chain)
    }

    /// The axes of the view, in the order that the source has them.
    fn order(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().flat_map(|run| &run.axes).copied()
    }

    pub(super) fn slices(&self) -> bool {
        !self.runs.iter().zip(&self.source).all(|(run, size)| run.is_whole(size))
    }

    pub(super) fn splits(&self) -> bool {
        self.runs.iter().any(|run| run.axes.len() > 1)
    }

    fn transposes(&self) -> bool {
        !self.order().is_sorted()
    }

    fn repeats(&self) -> bool {
        self.order().count() < self.shape.iter().filter(|size| **size != 1).count()
    }

    /// Whether it only adds or drops unit axes.
    pub(super) fn changes_nothing(&self) -> bool {
        !(self.slices() || self.splits() || self.transposes() || self.repeats())
    }
}

impl Decoder<'_> {
    /// Emits a chain. Its ops take the unit axes of `shape` where they can.
    pub(super) fn chain(&mut self, mut held: Held, chain: &Chain, shape: &[Dim]) -> Result<Held> {
        if chain.repeats() && !chain.slices() && volume(&chain.source) == 1 {
            let value = Held::scalar(self.only_element(held));
            return Ok(Held::new(self.fill(&value, shape)?, shape));
        }
        if chain.slices() {
            let runs = spread(&held.shape, &chain.source, &chain.runs, Run::whole(Dim::ONE));
            let lengths = runs.iter().map(|run| run.length.clone()).collect_vec();
            let dropped = surplus_units(&lengths, shape);
            let op = self
                .window(&held.value, &runs)?
                .extract(&held.value, |axis| dropped.contains(&axis));
            held = Held::new(self.builder.value(op), without(&lengths, &dropped));
        }
        let order = chain.order().collect_vec();
        if chain.splits() {
            let mut split = order.iter().map(|&axis| chain.shape[axis].clone()).collect_vec();
            if !chain.transposes() && !chain.repeats() {
                split = shape.to_vec();
            }
            held = Held::new(self.reshape(&held, &split)?, split);
        }
        let wanted = layout(shape, &chain.shape);
        if chain.transposes() {
            // Each axis goes to its place in `shape`, and so do as many unit axes as that has.
            let mut units = shape.iter().positions(|size| *size == 1);
            let mut order = order.iter();
            let place = |size: &Dim| match *size == 1 {
                true => units.next(),
                false => {
                    order.next().and_then(|&axis| wanted.iter().position(|&a| a == Some(axis)))
                }
            };
            let places = held.shape.iter().map(place).collect_vec();
            held = self.transpose(
                held,
                &(0..places.len()).sorted_by_key(|&at| places[at]).collect_vec(),
            )?;
        }
        if chain.repeats() {
            let is_new =
                |at: &usize| shape[*at] != 1 && !wanted[*at].is_some_and(|a| order.contains(&a));
            let mut added = (0..shape.len()).filter(is_new).collect_vec();
            let mut input = shape.to_vec();
            added.iter().for_each(|&at| input[at] = Dim::ONE);
            // A unit axis of `shape` is new too, unless the input has it.
            let kept = (0..shape.len()).filter(|at| !added.contains(at)).collect_vec();
            let surplus = surplus_units(&without(&input, &added), &held.shape);
            added.extend(surplus.into_iter().map(|at| kept[at]));
            added.sort_unstable();
            let operands = [
                self.reshape(&held, &without(&input, &added))?,
                self.empty(shape, held.element())?,
            ];
            let op = Op::new("linalg.broadcast", operands.clone(), [operands[1].ty().clone()]);
            let op = op.with("dimensions", Attribute::ints(added.iter().map(|&at| at as i64)));
            held = Held::new(self.builder.value(op), shape);
        }
        Ok(held)
    }

    /// The tensor whose axes are those of `held` that `permutation` lists.
    pub(super) fn transpose(&mut self, held: Held, permutation: &[usize]) -> Result<Held> {
        let shape = permutation.iter().map(|&axis| held.shape[axis].clone()).collect_vec();
        let init = self.empty(&shape, held.element())?;
        let op = Op::new("linalg.transpose", [held.value, init.clone()], [init.ty().clone()]);
        let op = op.with("permutation", Attribute::ints(permutation.iter().map(|&at| at as i64)));
        Ok(Held::new(self.builder.value(op), shape))
    }

    /// As [`trim`](Self::trim), but an axis that `access` splits is expanded first. Other compilers
    /// vectorize that, and not a map such as `d0 * 16 + d1`.
    pub(super) fn expose(
        &mut self,
        held: Held,
        source: &[Dim],
        access: &View,
    ) -> Result<(Held, Vec<Affine>)> {
        let is_allowed = ["tensor.expand_shape", "tensor.extract_slice"]
            .iter()
            .all(|op| !self.forbidden.contains(op));
        let order = Chain::of(access, source)
            .filter(|chain| chain.splits() && is_allowed)
            .map(|chain| chain.order().collect_vec());
        let split = order.as_ref().map(|order| access.along(order));
        let (Some(order), Some(chain)) = (order, split.and_then(|split| Chain::of(&split, source)))
        else {
            return self.trim(held, source, access);
        };
        let held = self.chain(held, &chain, &chain.shape)?;
        let read = View::projection(access.shape.clone(), order);
        self.trim(held, &chain.shape, &read)
    }

    /// Slices off what an indexing map cannot skip. Returns the rest of a term whose own shape is
    /// `own`, and the position that `access` reads on each of its axes.
    fn trim(&mut self, held: Held, own: &[Dim], access: &View) -> Result<(Held, Vec<Affine>)> {
        let start = Affine::constant(access.rank(), Dim::ZERO);
        let mut positions = spread(&held.shape, own, &access.source, start.clone());
        let mut runs = held.shape.iter().cloned().map(Run::whole).collect_vec();
        for (position, run) in positions.iter_mut().zip(&mut runs) {
            let is_constant =
                position.axes().next().is_none() && position.offset.as_static().is_some();
            if let Some(taken) = Run::of(position, &access.shape)
                && taken.axes.len() <= 1
                && !is_constant
            {
                *position =
                    taken.axes.first().map_or(start.clone(), |&at| Affine::axis(access.rank(), at));
                *run = taken;
            }
        }
        if runs.iter().zip(&held.shape).all(|(run, size)| run.is_whole(size)) {
            return Ok((held, positions));
        }
        let op = self.window(&held.value, &runs)?.extract(&held.value, |_| false);
        let shape = runs.into_iter().map(|run| run.length).collect_vec();
        Ok((Held::new(self.builder.value(op), shape), positions))
    }

    /// Where `runs` lie in the tensor `whole`.
    pub(super) fn window(&mut self, whole: &Value, runs: &[Run]) -> Result<Window> {
        let mut list =
            |part: fn(&Run) -> &Dim| self.mixed(&runs.iter().map(part).cloned().collect_vec());
        let mut offsets = list(|run| &run.offset)?;
        let (sizes, strides) = (list(|run| &run.length)?, list(|run| &run.stride)?);
        let extents = whole.ty().sizes().unwrap_or_default();
        for (offset, size, stride, &extent) in izip!(&mut offsets, &sizes, &strides, extents) {
            // A run that turns out empty may start at the very end, but only from a dynamic offset.
            if Slice::overreach([offset, size, stride], extent).is_some() {
                *offset = Mixed::Dynamic(self.builder.index(offset));
            }
        }
        Ok(Window { offsets, sizes, strides })
    }
}

/// The unit axes of `shape` that `model` does not have after as many other axes.
pub(super) fn surplus_units(shape: &[Dim], model: &[Dim]) -> Vec<usize> {
    let mut model = model.iter().peekable();
    let is_surplus = |size: &Dim| {
        if *size == 1 {
            return model.next_if(|size| **size == 1).is_none();
        }
        model.find(|size| **size != 1);
        false
    };
    shape.iter().positions(is_surplus).collect()
}

pub(super) fn without(shape: &[Dim], axes: &[usize]) -> Shape {
    (0..shape.len()).filter(|axis| !axes.contains(axis)).map(|axis| shape[axis].clone()).collect()
}
