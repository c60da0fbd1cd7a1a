//! A convolution as Winograd's transforms around a batched product.
//!
//! The tensors in between have the layouts of MLIR's `linalg.winograd_*` ops, so that a program
//! which spells those ops meets the convolution that it came from.

use itertools::{Itertools, chain};

use super::table::table;
use crate::ir::{Algorithm, ElementType, Matrix, Plain, Scalar};
use crate::term::{Affine, Contraction, Dag, Dim, Facts, Literal, Operator, Padding, TermId, View};

table! {
    in_tiles_of_two(Contraction, View, Facts, Facts) -> Dag
        where (_, v, x, _) => v.source.len() == x.ty.rank();
    in_tiles_of_four(Contraction, View, Facts, Facts) -> Dag
        where (_, v, x, _) => v.source.len() == x.ty.rank();
}

/// The product of `view` of `x` and the filter `w`, by F(2, 3) or F(2, 5).
fn in_tiles_of_two(contraction: &Contraction, view: &View, x: &Facts, w: &Facts) -> Option<Dag> {
    Tiling::new(contraction, view, w, 2)?.convolve(x, w)
}

/// The product of `view` of `x` and the filter `w`, by F(4, 3).
fn in_tiles_of_four(contraction: &Contraction, view: &View, x: &Facts, w: &Facts) -> Option<Dag> {
    Tiling::new(contraction, view, w, 4)?.convolve(x, w)
}

/// The matrices are written in this precision, and narrower floats have no accuracy to spare.
const ELEMENT: ElementType = ElementType::F32;

/// An axis of the input along which the filter slides. Loops are the labels of axes here: the
/// convolution's own, and then three for each window.
#[derive(Clone, Copy)]
struct Window {
    /// The axis of the input.
    axis: usize,
    algorithm: &'static Algorithm,
    /// The convolution's loop over positions, which here counts tiles.
    tile: usize,
    /// The convolution's loop over the filter.
    tap: usize,
    /// The loops over one tile: of the input, once transformed, and of the output.
    input: usize,
    point: usize,
    output: usize,
}

/// A term, with the loop along each of its axes. Loops of extent one have no axis.
type Labelled = (TermId, Vec<usize>);

struct Tiling<'a> {
    contraction: &'a Contraction,
    view: &'a View,
    /// How many outputs a tile has along each window.
    outputs: Dim,
    windows: Vec<Window>,
    /// The convolution's result.
    shape: Vec<Dim>,
    /// The extent of each loop.
    extents: Vec<Dim>,
    dag: Dag,
}

impl<'a> Tiling<'a> {
    /// Declines unless there are one or two windows, with unit strides and dilations and a number
    /// of taps that some algorithm serves.
    fn new(
        contraction: &'a Contraction,
        view: &'a View,
        w: &Facts,
        outputs: usize,
    ) -> Option<Self> {
        let mut extents = contraction.extents(&view.shape, &w.ty.shape)?;
        let shape = extents[..contraction.results].to_vec();
        let mut windows = Vec::new();
        let sliding = view.source.iter().enumerate().filter(|(_, read)| read.axes().count() > 1);
        for (axis, read) in sliding {
            let is_plain = |own: usize| {
                read.coefficients[own] == 1
                    && view.source.iter().filter(|r| r.uses(own)).count() == 1
            };
            let (tile, tap) =
                read.axes().map(|own| contraction.lhs[own]).sorted().collect_tuple()?;
            let slides = !contraction.rhs.contains(&tile) && tap >= contraction.results;
            if !slides || !read.axes().all(is_plain) {
                return None;
            }
            let algorithm = Algorithm::find(outputs, extents[tap].as_static()? as usize)?;
            let [input, point, output] = [0, 1, 2].map(|nth| extents.len() + nth);
            let points = algorithm.input.len();
            extents.extend([points, points, outputs].map(|count| Dim::from(count as i64)));
            extents[tile] = extents[tile].ceil_div(outputs as i64);
            windows.push(Window { axis, algorithm, tile, tap, input, point, output });
        }
        windows.sort_by_key(|window| window.tile);
        // With no channels to sum over, the transforms cost more than they save.
        let has_channels = contraction.loops() - contraction.results > windows.len();
        let (outputs, dag) = (Dim::from(outputs as i64), Dag::default());
        (w.ty.element == ELEMENT && matches!(windows.len(), 1 | 2) && has_channels)
            .then_some(Self { contraction, view, outputs, windows, shape, extents, dag })
    }

    fn convolve(mut self, x: &Facts, w: &Facts) -> Option<Dag> {
        let Contraction { lhs, rhs, results } = self.contraction;
        let windows = self.windows.clone();
        let each = |label: fn(&Window) -> usize| windows.iter().map(label);
        // The loops of one operand other than the windows', in the order of the result and the sum.
        let others = |loops: &[usize], summed: bool| {
            let in_window = |at: &usize| windows.iter().any(|w| [w.tile, w.tap].contains(at));
            let loops =
                loops.iter().copied().filter(|at| (at >= results) == summed && !in_window(at));
            loops.sorted().collect_vec()
        };
        let (batch, channels, filters) =
            (others(lhs, false), others(lhs, true), others(rhs, false));

        let loops = chain!(each(|w| w.input), each(|w| w.tile), batch.clone(), channels.clone());
        let mut input = self.tiles(x, loops.collect())?;
        let filter = (self.add(Operator::Input(1, (*w.ty).clone()), &[])?, rhs.clone());
        let loops = chain!(each(|w| w.tap), channels, filters.clone());
        let mut filter = self.transpose(filter, loops.collect())?;
        for window in &windows {
            input = self.transform(window.algorithm.input, [window.point, window.input], input)?;
            filter = self.transform(window.algorithm.filter, [window.point, window.tap], filter)?;
        }
        let loops = chain!(each(|w| w.point), each(|w| w.tile), batch, filters).unique();
        let mut output = self.contract(input, filter, loops.collect())?;
        for window in &windows {
            output =
                self.transform(window.algorithm.output, [window.output, window.point], output)?;
        }
        self.assemble(output)?;
        Some(self.dag)
    }

    fn add(&mut self, operator: Operator, operands: &[TermId]) -> Option<TermId> {
        self.dag.add(operator, operands).ok()
    }

    /// Those of `loops` that have an axis, and their extents.
    fn axes(&self, loops: Vec<usize>) -> (Vec<usize>, Vec<Dim>) {
        loops.into_iter().map(|at| (at, self.extents[at].clone())).filter(|(_, n)| *n != 1).unzip()
    }

    /// The overlapping tiles of `x`, which is padded with zeros to fill the last ones.
    fn tiles(&mut self, x: &Facts, loops: Vec<usize>) -> Option<Labelled> {
        let none = vec![Dim::ZERO; x.ty.rank()];
        let mut padding = Padding { low: none.clone(), high: none };
        for window in &self.windows {
            let covered = &self.extents[window.tile] * &self.outputs;
            padding.high[window.axis] = &covered - &self.shape[window.tile];
        }
        let x = self.add(Operator::Input(0, (*x.ty).clone()), &[])?;
        let zero = self.add(Operator::Splat(Scalar::zero(ELEMENT), Vec::new()), &[])?;
        let padded = self.add(Operator::Pad(padding), &[x, zero])?;

        let (loops, shape) = self.axes(loops);
        let position = |at: &usize| {
            let (label, step) = match self.windows.iter().find(|w| [w.tile, w.tap].contains(at)) {
                Some(window) if window.tap == *at => (window.input, Dim::ONE),
                Some(_) => (*at, self.outputs.clone()),
                None => (*at, Dim::ONE),
            };
            let coefficient = |&own: &usize| if own == label { step.clone() } else { Dim::ZERO };
            Affine { offset: Dim::ZERO, coefficients: loops.iter().map(coefficient).collect() }
        };
        let tiles = View::new(shape, self.contraction.lhs.iter().map(position).collect());
        Some((self.add(Operator::View(tiles.compose(self.view)), &[padded])?, loops))
    }

    fn transpose(&mut self, (x, from): Labelled, loops: Vec<usize>) -> Option<Labelled> {
        let (loops, shape) = self.axes(loops);
        let places = from.iter().map(|at| loops.iter().position(|other| other == at));
        let view = View::projection(shape, places.collect::<Option<Vec<_>>>()?);
        Some((self.add(Operator::View(view), &[x])?, loops))
    }

    fn contract(&mut self, a: Labelled, b: Labelled, loops: Vec<usize>) -> Option<Labelled> {
        let (loops, _) = self.axes(loops);
        let contraction = Contraction::from_labels(&a.1, &b.1, &loops)?;
        Some((self.add(Operator::Contract(contraction), &[a.0, b.0])?, loops))
    }

    /// Multiplies `x` by a matrix, which turns its loop `from` into the loop `to`.
    fn transform(
        &mut self,
        matrix: Matrix,
        [to, from]: [usize; 2],
        x: Labelled,
    ) -> Option<Labelled> {
        let matrix = self.add(Operator::Literal(Literal::matrix(matrix, ELEMENT)), &[])?;
        let loops = x.1.iter().map(|&at| if at == from { to } else { at }).collect();
        self.contract((matrix, vec![to, from]), x, loops)
    }

    /// Lays the tiles of the output side by side, scales them, and cuts off the ragged edges.
    fn assemble(&mut self, output: Labelled) -> Option<TermId> {
        let (mut loops, mut whole) = (Vec::new(), Vec::new());
        for at in 0..self.contraction.results {
            let window = self.windows.iter().find(|window| window.tile == at);
            let parts = chain([at], window.map(|window| window.output)).collect_vec();
            whole.push(parts.iter().map(|&part| self.extents[part].clone()).product());
            loops.extend(parts);
        }
        let (ordered, _) = self.transpose(output, loops)?;
        let image = self.add(Operator::Reshape(whole.clone()), &[ordered])?;
        let scale: f32 = self.windows.iter().map(|window| window.algorithm.scale).product();
        let scale = self.add(Operator::Splat(Scalar::float(ELEMENT, scale.into()), whole), &[])?;
        let scaled = self.add(Operator::Map(Plain::MulF.into()), &[scale, image])?;
        self.add(Operator::View(View::identity(&self.shape)), &[scaled])
    }
}
