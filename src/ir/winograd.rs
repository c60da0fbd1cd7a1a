//! The three `linalg.winograd_*` ops, and the matrices that they multiply by.
//!
//! F(m, r) computes m outputs of a convolution with r taps from a tile of m + r - 1 inputs, as
//! `Aᵀ [(G g Gᵀ) ⊙ (Bᵀ d B)] A`. Many matrices satisfy that. The ops' results are visible one by
//! one, so these are the ones that MLIR 22 decomposes the ops into.

use super::{Op, Value};
use crate::Result;

/// The rows of a matrix.
pub(crate) type Matrix = &'static [&'static [f32]];

/// One F(m, r).
pub(crate) struct Algorithm {
    /// G.
    pub(crate) filter: Matrix,
    /// Bᵀ.
    pub(crate) input: Matrix,
    /// Aᵀ.
    pub(crate) output: Matrix,
    /// What the output is multiplied by, once for each transformed axis.
    pub(crate) scale: f32,
}

impl Algorithm {
    /// F(`outputs`, `taps`), if MLIR has it.
    pub(crate) fn find(outputs: usize, taps: usize) -> Option<&'static Self> {
        ALGORITHMS.iter().find(|f| f.output.len() == outputs && f.filter[0].len() == taps)
    }
}

/// F(2, 3), F(4, 3) and F(2, 5), in the order of the `fmr` attribute's numbering.
static ALGORITHMS: [Algorithm; 3] = [
    Algorithm {
        filter: &[&[-1., 0., 0.], &[0.5, -0.5, 0.5], &[0.5, 0.5, 0.5], &[0., 0., 1.]],
        input: &[&[-1., 0., 1., 0.], &[0., -1., 1., 0.], &[0., 1., 1., 0.], &[0., -1., 0., 1.]],
        output: &[&[1., 1., 1., 0.], &[0., -1., 1., 1.]],
        scale: 1.,
    },
    Algorithm {
        filter: &[
            &[1., 0., 0.],
            &[-1. / 3., 1. / 3., -1. / 3.],
            &[-1. / 3., -1. / 3., -1. / 3.],
            &[1. / 12., -1. / 6., 1. / 3.],
            &[1. / 12., 1. / 6., 1. / 3.],
            &[0., 0., 1.],
        ],
        input: &[
            &[0.25, 0., -0.3125, 0., 0.0625, 0.],
            &[0., 0.25, -0.25, -0.0625, 0.0625, 0.],
            &[0., -0.25, -0.25, 0.0625, 0.0625, 0.],
            &[0., 0.25, -0.125, -0.25, 0.125, 0.],
            &[0., -0.25, -0.125, 0.25, 0.125, 0.],
            &[0., 0.25, 0., -0.3125, 0., 0.0625],
        ],
        output: &[
            &[0.125, 0.25, 0.25, 0.125, 0.125, 0.],
            &[0., -0.25, 0.25, -0.25, 0.25, 0.],
            &[0., 0.25, 0.25, 0.5, 0.5, 0.],
            &[0., -0.25, 0.25, -1., 1., 0.5],
        ],
        scale: 32.,
    },
    Algorithm {
        filter: &[
            &[1., 0., 0., 0., 0.],
            &[1. / 6., -1. / 6., 1. / 6., -1. / 6., 1. / 6.],
            &[-1. / 6., -1. / 6., -1. / 6., -1. / 6., -1. / 6.],
            &[-4. / 15., 2. / 15., -1. / 15., 1. / 30., -1. / 60.],
            &[1. / 60., 1. / 30., 1. / 15., 2. / 15., 4. / 15.],
            &[0., 0., 0., 0., 1.],
        ],
        input: &[
            &[0.125, 0.1875, -0.25, -0.1875, 0.125, 0.],
            &[0., 0.125, 0.0625, -0.3125, 0.125, 0.],
            &[0., -0.125, -0.3125, -0.0625, 0.125, 0.],
            &[0., 0.25, -0.125, -0.25, 0.125, 0.],
            &[0., -0.125, -0.25, 0.125, 0.25, 0.],
            &[0., 0.125, 0.1875, -0.25, -0.1875, 0.125],
        ],
        output: &[&[0.5, 1., 1., 2., 1., 0.], &[0., -1., 1., -1., 2., 0.5]],
        scale: 16.,
    },
];

/// F(1, 1), which applies along the unit axis of a 3x1 or a 1x3 filter.
static IDENTITY: Algorithm =
    Algorithm { filter: &[&[1.]], input: &[&[1.]], output: &[&[1.]], scale: 1. };

/// Which of the three ops, with the axes of its source and of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transform {
    /// `[filter, y, x, channel]` to `[y, x, channel, filter]`.
    Filter,
    /// `[batch, h, w, channel]` to `[y, x, tile row, tile column, batch, channel]`.
    Input,
    /// `[y, x, tile row, tile column, batch, filter]`, added to `[batch, h, w, filter]`.
    Output,
}

impl Transform {
    /// `None` if `op` is none of the three.
    pub(crate) fn of(op: &Op) -> Option<Self> {
        match &*op.name {
            "linalg.winograd_filter_transform" => Some(Self::Filter),
            "linalg.winograd_input_transform" => Some(Self::Input),
            "linalg.winograd_output_transform" => Some(Self::Output),
            _ => None,
        }
    }
}

/// A view of a `linalg.winograd_*` op.
pub(crate) struct Winograd<'a> {
    pub(crate) transform: Transform,
    pub(crate) source: &'a Value,
    pub(crate) dest: &'a Value,
    /// What applies along the height, and along the width.
    pub(crate) axes: [&'static Algorithm; 2],
}

impl<'a> Winograd<'a> {
    pub(crate) fn of(op: &'a Op) -> Result<Self> {
        let [source, dest] = op.fixed_operands()?;
        let (from, to) = (&op.tensor_type(source)?.shape, &op.tensor_type(dest)?.shape);
        let transform = Transform::of(op).ok_or_else(|| op.invalid("is no Winograd transform"))?;
        let ranks = match transform {
            Transform::Filter => (4, 4),
            Transform::Input => (4, 6),
            Transform::Output => (6, 4),
        };
        op.expect_count("axes in its source", from.len(), ranks.0)?;
        op.expect_count("axes in its init", to.len(), ranks.1)?;
        let algorithm =
            op.require("fmr", |fmr| ALGORITHMS.get(usize::try_from(fmr.as_int()?).ok()?))?;
        let tile = match transform {
            Transform::Filter => &from[1..],
            Transform::Input => to,
            Transform::Output => from,
        };
        let axes = [0, 1].map(|axis| if tile[axis] == Some(1) { &IDENTITY } else { algorithm });
        Ok(Self { transform, source, dest, axes })
    }

    /// The shape of the result for a source of shape `source`, or `None` if the source's tiles
    /// do not have the algorithm's size.
    pub(crate) fn result_shape(&self, source: &[Option<u64>]) -> Option<Vec<Option<u64>>> {
        let tile = self.axes.map(|algorithm| algorithm.input.len() as u64);
        let outputs = self.axes.map(|algorithm| algorithm.output.len() as u64);
        let overlap = [0, 1].map(|axis| tile[axis] - outputs[axis]);
        let fits = |sizes: &[Option<u64>], expected: [u64; 2]| {
            sizes.iter().zip(expected).all(|(size, expected)| size.is_none_or(|n| n == expected))
        };
        let [y, x] = tile.map(Some);
        match self.transform {
            Transform::Filter => {
                fits(&source[1..], overlap.map(|n| n + 1)).then(|| vec![y, x, source[3], source[0]])
            }
            Transform::Input => {
                let [rows, columns] = [0, 1].map(|axis| {
                    source[1 + axis].map(|n| n.saturating_sub(overlap[axis]) / outputs[axis])
                });
                Some(vec![y, x, rows, columns, source[0], source[3]])
            }
            Transform::Output => {
                let [h, w] =
                    [0, 1].map(|axis| source[2 + axis].map(|n| n.saturating_mul(outputs[axis])));
                fits(source, tile).then(|| vec![source[4], h, w, source[5]])
            }
        }
    }
}
