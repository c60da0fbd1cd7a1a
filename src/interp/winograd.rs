//! The three Winograd transforms, each a product of a tile with a matrix on either side.

use super::array::{element_at, expect_shape, from_static, tabulate, to_static};
use super::float;
use super::machine::{Machine, unsupported};
use crate::ir::{ElementType, Matrix, Op, Plain, Scalar, Tensor, Transform, Winograd};
use crate::{Error, Result};

pub(super) fn run(machine: &Machine<'_>, op: &Op) -> Result<Tensor> {
    let winograd = Winograd::of(op)?;
    let (source, dest) = (machine.tensor(winograd.source)?, machine.tensor(winograd.dest)?);
    let element = source.element_type();
    if !element.is_float() || dest.element_type() != element {
        return Err(unsupported(op));
    }
    let shape = winograd.result_shape(&to_static(source.shape())).ok_or_else(|| {
        Error::runtime(format!("the tiles of shape {:?} do not fit `fmr`", source.shape()))
    })?;
    expect_shape(dest.shape(), &from_static(&shape))?;

    let [rows, columns] = winograd.axes;
    let (height, width) = (rows.output.len(), columns.output.len());
    let scale = Scalar::float(element, (rows.scale * columns.scale).into());
    tabulate(element, dest.shape(), |index| {
        Ok(match (winograd.transform, index) {
            (Transform::Filter, &[i, j, channel, filter]) => {
                let tile = |y, x| element_at(&source, [filter, y, x, channel]);
                product(element, (rows.filter, i), (columns.filter, j), tile)
            }
            (Transform::Input, &[i, j, row, column, batch, channel]) => {
                let (top, left) = (row * height, column * width);
                let tile = |y, x| element_at(&source, [batch, top + y, left + x, channel]);
                product(element, (rows.input, i), (columns.input, j), tile)
            }
            (Transform::Output, &[batch, h, w, filter]) => {
                let tile = |y, x| element_at(&source, [y, x, h / height, w / width, batch, filter]);
                let (left, right) = ((rows.output, h % height), (columns.output, w % width));
                let init = element_at(&dest, index.iter().copied());
                multiply_add(init, scale, product(element, left, right, tile))
            }
            _ => unreachable!("the view has checked the ranks"),
        })
    })
}

/// Element `(i, j)` of `left · tile · rightᵀ`, with the left product first.
fn product(
    element: ElementType,
    (left, i): (Matrix, usize),
    (right, j): (Matrix, usize),
    tile: impl Fn(usize, usize) -> Scalar,
) -> Scalar {
    dot(element, right[j], |x| dot(element, left[i], |y| tile(y, x)))
}

fn dot(element: ElementType, weights: &[f32], value: impl Fn(usize) -> Scalar) -> Scalar {
    weights.iter().enumerate().fold(Scalar::zero(element), |sum, (at, &weight)| {
        multiply_add(sum, Scalar::float(element, weight.into()), value(at))
    })
}

/// `sum + a * b`, rounded twice.
fn multiply_add(sum: Scalar, a: Scalar, b: Scalar) -> Scalar {
    let product = float::compute(Plain::MulF, a, b, b);
    float::compute(Plain::AddF, sum, product, product)
}
