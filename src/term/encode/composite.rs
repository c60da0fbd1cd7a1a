//! The `linalg` ops that are not one loop nest: softmax, pack and unpack.

use itertools::Itertools;

use super::{Encoder, Shaped};
use crate::Result;
use crate::ir::{Op, Packing, Plain, Scalar};
use crate::term::softmax::Softmax;
use crate::term::{Affine, Dim, Padding, Shape, View};

impl Encoder<'_> {
    /// Spelled as PyTorch's lowering spells it, so that the two meet.
    pub(super) fn softmax(&mut self, op: &Op) -> Result<Shaped> {
        let [input, init] = op.fixed_operands()?;
        let x = self.get(input)?;
        self.conform(&self.get(init)?, &x.shape)?;
        self.softmax_along(&x, op.axis("dimension", x.shape.len())?)
    }

    /// `x`, respelled if it is a softmax as upstream decomposes it.
    pub(super) fn canonical_softmax(&mut self, x: Shaped) -> Result<Shaped> {
        let Some(Softmax { input, axis, maximum: Plain::MaxNumF, .. }) =
            Softmax::of(&self.dag, x.term)
        else {
            return Ok(x);
        };
        let input = Shaped::new(input, self.dag[input].ty.shape.clone());
        Ok(Shaped::new(self.softmax_along(&input, axis)?.term, x.shape))
    }

    fn softmax_along(&mut self, x: &Shaped, axis: usize) -> Result<Shaped> {
        let (shape, axes) = (&x.shape, [axis]);
        let maximum = self.reduce(Plain::MaximumF, x, &axes, None)?;
        let shifted = self.apply(Plain::SubF, &[x.clone(), maximum], shape)?;
        let power = self.apply(Plain::Exp, &[shifted], shape)?;
        let power = self.broadcast(&power, shape)?;
        let sum = self.reduce(Plain::AddF, &power, &axes, None)?;
        let result = self.apply(Plain::DivF, &[power, sum], shape)?;
        self.broadcast(&result, shape)
    }

    pub(super) fn pack(&mut self, op: &Op) -> Result<Shaped> {
        let packing = Packing::of(op)?;
        let source = self.get(packing.source)?;
        let (view, tiled) = self.tiling(&packing, self.get(packing.dest)?.shape)?;
        let mut plain = tiled.clone();
        packing.inner_dims_pos.iter().for_each(|&axis| plain[axis] = source.shape[axis].clone());
        let source = self.conform(&source, &plain)?;
        let gaps = tiled.iter().zip(&plain);
        let high = gaps.map(|(to, from)| self.nonnegative(to - from)).try_collect()?;
        // Without a value, what lies past the source is unspecified, but it must not be read.
        let value = match packing.padding {
            Some(value) => self.get(value)?,
            None => self.scalar(Scalar::zero(self.element(&source)))?,
        };
        let padding = Padding { low: vec![Dim::ZERO; tiled.len()], high };
        let padded = self.pad(&source, &padding, &value)?;
        let source = self.resize(&padded, &tiled)?;
        self.view(&source, &view)
    }

    pub(super) fn unpack(&mut self, op: &Op) -> Result<Shaped> {
        let packing = Packing::of(op)?;
        let source = self.get(packing.source)?;
        let (view, tiled) = self.tiling(&packing, source.shape.clone())?;
        let source = self.resize(&source, &view.shape)?;
        // Each tile goes right after the outer axis that it is part of.
        let plain_axes =
            packing.outer_dims_perm.iter().chain(&packing.inner_dims_pos).collect_vec();
        let order = (0..view.rank()).sorted_by_key(|&axis| plain_axes[axis]).collect_vec();
        let ordered = self.permute(&source, &order)?;
        let merged = self.reshape(&ordered, &tiled)?;
        self.checked_view(&merged, &View::identity(&self.get(packing.dest)?.shape))
    }

    /// The view that packs a plain tensor into the shape `packed`, and the shape of the plain
    /// tensor that fills every tile.
    fn tiling(&mut self, packing: &Packing, mut packed: Shape) -> Result<(View, Shape)> {
        let rank = packing.outer_dims_perm.len();
        let mut source = vec![Affine::constant(packed.len(), Dim::ZERO); rank];
        let mut tiled = vec![Dim::ONE; rank];
        for (at, tile) in self.dims(&packing.inner_tiles)?.iter().enumerate() {
            let axis = packing.inner_dims_pos[at];
            packed[rank + at] = self.agree(&packed[rank + at], tile)?;
            source[axis].coefficients[rank + at] = Dim::ONE;
            tiled[axis] = packed[rank + at].clone();
        }
        for (outer, &axis) in packing.outer_dims_perm.iter().enumerate() {
            source[axis].coefficients[outer] = tiled[axis].clone();
            tiled[axis] = &tiled[axis] * &packed[outer];
        }
        Ok((View::new(packed, source), tiled))
    }
}
