//! The three Winograd transforms, each a product of every tile with a matrix on either side.

use itertools::Itertools;

use super::{Encoder, Shaped};
use crate::Result;
use crate::ir::{Matrix, Op, Plain, Scalar, Transform, Winograd};
use crate::term::{Affine, Dim, Literal, Operator, View};

impl Encoder<'_> {
    pub(super) fn winograd(&mut self, op: &Op) -> Result<Shaped> {
        let Winograd { transform, source, dest, axes } = Winograd::of(op)?;
        let (source, dest) = (self.get(source)?, self.get(dest)?);
        let count = |rows: usize| Dim::from(rows as i64);
        let [tile_height, tile_width] = axes.map(|algorithm| count(algorithm.input.len()));
        let [height, width] = axes.map(|algorithm| count(algorithm.output.len()));
        let result = match transform {
            Transform::Filter => {
                let tiles = self.permute(&source, &[1, 2, 3, 0])?;
                self.sandwich(tiles, axes.map(|algorithm| algorithm.filter))?
            }
            Transform::Input => {
                let (from, to) = (&source.shape, &dest.shape);
                let shape = [tile_height, tile_width, to[2].clone(), to[3].clone()];
                let shape = [&shape[..], &[from[0].clone(), from[3].clone()]].concat();
                let mut positions = [4, 0, 1, 5].map(|axis| Affine::axis(shape.len(), axis));
                positions[1].coefficients[2] = height;
                positions[2].coefficients[3] = width;
                let tiles = self.checked_view(&source, &View::new(shape, positions.into()))?;
                self.sandwich(tiles, axes.map(|algorithm| algorithm.input))?
            }
            Transform::Output => {
                let tiles = self.sandwich(source, axes.map(|algorithm| algorithm.output))?;
                let ordered = self.permute(&tiles, &[4, 2, 0, 3, 1, 5])?;
                let sizes = &tiles.shape;
                let shape =
                    [sizes[4].clone(), &sizes[2] * &height, &sizes[3] * &width, sizes[5].clone()];
                let image = self.reshape(&ordered, &shape)?;
                let image = self.conform(&image, &dest.shape)?;
                let scale =
                    Scalar::float(self.element(&dest), (axes[0].scale * axes[1].scale).into());
                let scale = self.scalar(scale)?;
                let scaled = self.apply(Plain::MulF, &[scale, image], &dest.shape)?;
                let sum = self.apply(Plain::AddF, &[dest.clone(), scaled], &dest.shape)?;
                self.broadcast(&sum, &dest.shape)?
            }
        };
        self.conform(&result, &dest.shape)
    }

    /// Multiplies `tiles` by one matrix along its first axis, and then by another along its second.
    fn sandwich(&mut self, mut tiles: Shaped, matrices: [Matrix; 2]) -> Result<Shaped> {
        let (element, rank) = (self.element(&tiles), tiles.shape.len());
        for (axis, matrix) in matrices.into_iter().enumerate() {
            // The matrix for a unit axis is the identity.
            if matrix.len() == 1 {
                let mut shape = tiles.shape.clone();
                shape[axis] = Dim::ONE;
                tiles = self.conform(&tiles, &shape)?;
                continue;
            }
            let literal = Literal::matrix(matrix, element);
            let sizes = literal.ty().shape;
            let matrix = Shaped::new(self.add(Operator::Literal(literal), &[])?, sizes);
            let mut shape = tiles.shape.clone();
            shape[axis] = matrix.shape[1].clone();
            tiles = self.conform(&tiles, &shape)?;
            shape[axis] = matrix.shape[0].clone();
            let zeros = self.splat(Scalar::zero(element), &shape)?;
            let result = (0..rank).collect_vec();
            let mut loops = result.clone();
            loops[axis] = rank;
            let factors = [(&matrix, &[axis, rank][..]), (&tiles, &loops[..])];
            tiles = self.contract(factors, &zeros, &result)?.unwrap_or(tiles);
        }
        Ok(tiles)
    }
}
