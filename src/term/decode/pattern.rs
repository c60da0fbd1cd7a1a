//! Fitting loops to the named matmuls, convolutions and poolings.
//!
//! Terms have no unit axes, so a loop of a named op is either one of the term's or has extent one.

use std::sync::LazyLock;

use itertools::Itertools;

use super::loops::Read;
use crate::ir::{AffineExpr, AffineMap, Named};
use crate::term::{Dag, Dim, Shape};

/// A named op with one choice of indexing maps.
pub(super) struct Pattern {
    pub(super) named: &'static Named,
    /// Its `indexing_maps`, if they are not the default.
    pub(super) maps: Option<Vec<AffineMap>>,
    /// For each of the two inputs, and each of its axes, the loops that index it: one, or the
    /// position of a window and the position within it.
    inputs: Vec<Vec<Vec<usize>>>,
    /// The loop along each axis of the result.
    result: Vec<usize>,
    /// The other loops, outermost first.
    reduced: Vec<usize>,
}

/// How a pattern computes a term.
pub(super) struct Fit {
    pub(super) pattern: &'static Pattern,
    /// The shape of each input. A pooling's second gives only the shape of its window.
    pub(super) inputs: Vec<Shape>,
    pub(super) result: Shape,
    pub(super) strides: Vec<i64>,
    pub(super) dilations: Vec<i64>,
    /// How many of the op's loops are not the term's.
    pub(super) unit_loops: usize,
}

pub(super) static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let mut patterns = Vec::new();
    for named in Named::all() {
        let maps = named.maps(&[], &[]);
        if !takes_maps(named) {
            patterns.push(Pattern::new(named, maps));
            continue;
        }
        for (a, b) in spellings(&maps[0]).cartesian_product(spellings(&maps[1]).collect_vec()) {
            // Some input must have the batch.
            if a.results.len().max(b.results.len()) == maps[2].results.len() {
                patterns.push(Pattern::new(named, vec![a, b, maps[2].clone()]));
            }
        }
    }
    patterns
});

/// Whether the op takes `indexing_maps` and a `cast`.
pub(super) fn takes_maps(named: &Named) -> bool {
    matches!(named.name, "linalg.matmul" | "linalg.batch_matmul")
}

/// The map of a matmul's input, and those that either transpose it or leave out its batch.
fn spellings(map: &AffineMap) -> impl Iterator<Item = AffineMap> {
    let rank = map.results.len();
    let mut transposed = map.clone();
    transposed.results.swap(rank - 2, rank - 1);
    let unbatched = AffineMap { results: map.results[rank - 2..].to_vec(), ..*map };
    [map.clone(), transposed, unbatched].into_iter().unique()
}

impl Pattern {
    fn new(named: &'static Named, maps: Vec<AffineMap>) -> Self {
        let (count, output) = (maps[0].dims, &maps[maps.len() - 1]);
        let result = output.results.iter().filter_map(AffineExpr::as_dim).collect_vec();
        let reduced = (0..count).filter(|at| !result.contains(at)).collect_vec();
        let loops = |expr: &AffineExpr| {
            let steps = expr.as_linear(count).into_iter().flat_map(|(steps, _)| steps);
            steps.positions(|step| step != 0).sorted_by_key(|at| reduced.contains(at)).collect()
        };
        let inputs = maps[..2].iter().map(|map| map.results.iter().map(loops).collect()).collect();
        let maps = Some(maps).filter(|maps| *maps != named.maps(&[], &[]));
        Self { named, maps, inputs, result, reduced }
    }

    pub(super) fn has_window(&self) -> bool {
        self.inputs[0].iter().any(|loops| loops.len() > 1)
    }

    pub(super) fn result_rank(&self) -> usize {
        self.result.len()
    }

    pub(super) fn loops(&self) -> usize {
        self.result.len() + self.reduced.len()
    }

    /// Each way to compute `reads`, whose first `results` loops are the axes of a result, with the
    /// other loops in their order.
    pub(super) fn fits(&'static self, dag: &Dag, reads: &[Read], results: usize) -> Vec<Fit> {
        let summed = reads[0].access.rank() - results;
        let kept = self.result.iter().combinations(results);
        let choices = kept.cartesian_product(self.reduced.iter().combinations(summed));
        let fit = |(kept, reduced): (Vec<&usize>, Vec<&usize>)| {
            let mut loops = vec![None; self.loops()];
            kept.into_iter()
                .chain(reduced)
                .enumerate()
                .for_each(|(own, &at)| loops[at] = Some(own));
            self.fit(dag, reads, &loops)
        };
        choices.filter_map(fit).collect()
    }

    /// The fit in which `loops` gives the term's loop, if any, for each of the op's.
    fn fit(&'static self, dag: &Dag, reads: &[Read], loops: &[Option<usize>]) -> Option<Fit> {
        let extents = &reads[0].access.shape;
        let extent = |at: usize| loops[at].map_or(Dim::ONE, |own| extents[own].clone());
        let (mut inputs, mut strides, mut dilations) = (Vec::new(), Vec::new(), Vec::new());
        for (read, axes) in reads.iter().zip(&self.inputs) {
            let mut source = read.access.source.iter().zip(&dag[read.source].ty.shape);
            let mut shape = Vec::new();
            for axis in axes {
                let own = axis.iter().filter_map(|&at| loops[at]).sorted();
                let (mut size, mut steps) = (Dim::ONE, vec![1; axis.len()]);
                if own.len() > 0 {
                    let (position, found) = source.next()?;
                    if position.offset != 0 || !position.axes().eq(own) {
                        return None;
                    }
                    for (step, &at) in steps.iter_mut().zip(axis) {
                        *step = loops[at]
                            .map_or(Some(1), |own| position.coefficients[own].as_static())?;
                    }
                    size = found.clone();
                }
                match steps[..] {
                    [1] if size == extent(axis[0]) => {}
                    [1, 1] if self.named.spatial_rank == 0 => {}
                    [stride @ (1..), dilation @ (1..)] if self.named.spatial_rank > 0 => {
                        strides.push(stride);
                        dilations.push(dilation);
                    }
                    _ => return None,
                }
                shape.push(size);
            }
            if source.next().is_some() {
                return None;
            }
            inputs.push(shape);
        }
        let windows = self.inputs[reads.len()..].iter();
        inputs.extend(windows.map(|axes| axes.iter().map(|axis| extent(axis[0])).collect()));
        let result = self.result.iter().map(|&at| extent(at)).collect();
        let unit_loops = self.loops() - extents.len();
        Some(Fit { pattern: self, inputs, result, strides, dilations, unit_loops })
    }
}
