//! The named ops of fixed rank: products, convolutions and poolings.

use super::Elementwise::{self, Add, MaxSigned, MaxUnsigned, MinSigned, MinUnsigned};
use super::{IteratorType, iterators_for};
use crate::Result;
use crate::ir::{AffineExpr, AffineMap, AffineOp, Attribute, Op};

/// What a named op does at each point of its loops. Inputs are first converted to the init's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    /// `init + a * b`. On `i1`, `init | a & b`.
    MultiplyAdd,
    /// `init + (a - a_zero) * (b - b_zero)`. The two zero points are scalars that follow `b`.
    Quantized,
    /// `combine(init, a)`. The second input gives only the shape of the window.
    Pool(Elementwise),
}

/// A named op with a fixed number of loops.
#[derive(Debug)]
pub(crate) struct Named {
    /// With its dialect, as in `linalg.matmul`.
    pub(crate) name: &'static str,
    /// The length of the op's `strides` and `dilations`, or 0 if it has none.
    pub(crate) spatial_rank: usize,
    pub(crate) body: Body,
    /// `loops: a, b -> init`, with one letter for each loop, outermost first, and for each axis.
    /// An axis `(wx)` is a sliding window, indexed by `w * stride + x * dilation`.
    einsum: &'static str,
}

/// Each row reads `name(spatial_rank) = body, einsum;`.
macro_rules! table {
    ($($name:ident($rank:literal) = $body:ident $(($combiner:ident))?, $einsum:literal;)*) => {
        &[$(Named {
            name: concat!("linalg.", stringify!($name)),
            spatial_rank: $rank,
            body: Body::$body $(($combiner))?,
            einsum: $einsum,
        }),*]
    };
}

static TABLE: &[Named] = table! {
    // Products.
    dot(0) = MultiplyAdd, "k: k, k ->";
    matvec(0) = MultiplyAdd, "mk: mk, k -> m";
    vecmat(0) = MultiplyAdd, "nk: k, kn -> n";
    matmul(0) = MultiplyAdd, "mnk: mk, kn -> mn";
    batch_matvec(0) = MultiplyAdd, "bmk: bmk, bk -> bm";
    batch_vecmat(0) = MultiplyAdd, "bnk: bk, bkn -> bn";
    batch_matmul(0) = MultiplyAdd, "bmnk: bmk, bkn -> bmn";
    batch_reduce_matmul(0) = MultiplyAdd, "bmnk: bmk, bkn -> mn";
    mmt4d(0) = MultiplyAdd, "MNKmnk: MKmk, NKnk -> MNmn";
    batch_mmt4d(0) = MultiplyAdd, "bMNKmnk: bMKmk, bNKnk -> bMNmn";
    quantized_matmul(0) = Quantized, "mnk: mk, kn -> mn";
    quantized_batch_matmul(0) = Quantized, "bmnk: bmk, bkn -> bmn";
    // Convolutions.
    conv_1d(0) = MultiplyAdd, "wx: (wx), x -> w";
    conv_2d(0) = MultiplyAdd, "hwyx: (hy)(wx), yx -> hw";
    conv_3d(0) = MultiplyAdd, "dhwzyx: (dz)(hy)(wx), zyx -> dhw";
    conv_1d_nwc_wcf(1) = MultiplyAdd, "nwfxc: n(wx)c, xcf -> nwf";
    conv_1d_ncw_fcw(1) = MultiplyAdd, "nfwcx: nc(wx), fcx -> nfw";
    conv_2d_nhwc_hwcf(2) = MultiplyAdd, "nhwfyxc: n(hy)(wx)c, yxcf -> nhwf";
    conv_2d_nhwc_hwcf_q(2) = Quantized, "nhwfyxc: n(hy)(wx)c, yxcf -> nhwf";
    conv_2d_nhwc_fhwc(2) = MultiplyAdd, "nhwfyxc: n(hy)(wx)c, fyxc -> nhwf";
    conv_2d_nhwc_fhwc_q(2) = Quantized, "nhwfyxc: n(hy)(wx)c, fyxc -> nhwf";
    conv_2d_nchw_fchw(2) = MultiplyAdd, "nfhwcyx: nc(hy)(wx), fcyx -> nfhw";
    conv_2d_nchw_fchw_q(2) = Quantized, "nfhwcyx: nc(hy)(wx), fcyx -> nfhw";
    conv_2d_ngchw_fgchw(2) = MultiplyAdd, "ngfhwcyx: ngc(hy)(wx), fgcyx -> ngfhw";
    conv_2d_ngchw_gfchw(2) = MultiplyAdd, "ngfhwcyx: ngc(hy)(wx), gfcyx -> ngfhw";
    conv_2d_ngchw_gfchw_q(2) = Quantized, "ngfhwcyx: ngc(hy)(wx), gfcyx -> ngfhw";
    conv_2d_nhwgc_gfhwc(2) = MultiplyAdd, "nhwgfyxc: n(hy)(wx)gc, gfyxc -> nhwgf";
    conv_2d_nhwgc_gfhwc_q(2) = Quantized, "nhwgfyxc: n(hy)(wx)gc, gfyxc -> nhwgf";
    conv_3d_ndhwc_dhwcf(3) = MultiplyAdd, "ndhwfzyxc: n(dz)(hy)(wx)c, zyxcf -> ndhwf";
    conv_3d_ndhwc_dhwcf_q(3) = Quantized, "ndhwfzyxc: n(dz)(hy)(wx)c, zyxcf -> ndhwf";
    conv_3d_ncdhw_fcdhw(3) = MultiplyAdd, "nfdhwczyx: nc(dz)(hy)(wx), fczyx -> nfdhw";
    // Depthwise convolutions.
    depthwise_conv_1d_nwc_wc(1) = MultiplyAdd, "nwcx: n(wx)c, xc -> nwc";
    depthwise_conv_1d_ncw_cw(1) = MultiplyAdd, "nwcx: nc(wx), cx -> ncw";
    depthwise_conv_1d_nwc_wcm(1) = MultiplyAdd, "nwcmx: n(wx)c, xcm -> nwcm";
    depthwise_conv_2d_nhwc_hwc(2) = MultiplyAdd, "nhwcyx: n(hy)(wx)c, yxc -> nhwc";
    depthwise_conv_2d_nhwc_hwc_q(2) = Quantized, "nhwcyx: n(hy)(wx)c, yxc -> nhwc";
    depthwise_conv_2d_nchw_chw(2) = MultiplyAdd, "nhwcyx: nc(hy)(wx), cyx -> nchw";
    depthwise_conv_2d_nhwc_hwcm(2) = MultiplyAdd, "nhwcmyx: n(hy)(wx)c, yxcm -> nhwcm";
    depthwise_conv_2d_nhwc_hwcm_q(2) = Quantized, "nhwcmyx: n(hy)(wx)c, yxcm -> nhwcm";
    depthwise_conv_3d_ndhwc_dhwc(3) = MultiplyAdd, "ndhwzyxc: n(dz)(hy)(wx)c, zyxc -> ndhwc";
    depthwise_conv_3d_ncdhw_cdhw(3) = MultiplyAdd, "ndhwzyxc: nc(dz)(hy)(wx), czyx -> ncdhw";
    depthwise_conv_3d_ndhwc_dhwcm(3) = MultiplyAdd, "ndhwmzyxc: n(dz)(hy)(wx)c, zyxcm -> ndhwcm";
    // Poolings.
    pooling_nwc_sum(1) = Pool(Add), "nwcx: n(wx)c, x -> nwc";
    pooling_nwc_max(1) = Pool(MaxSigned), "nwcx: n(wx)c, x -> nwc";
    pooling_nwc_min(1) = Pool(MinSigned), "nwcx: n(wx)c, x -> nwc";
    pooling_nwc_max_unsigned(1) = Pool(MaxUnsigned), "nwcx: n(wx)c, x -> nwc";
    pooling_nwc_min_unsigned(1) = Pool(MinUnsigned), "nwcx: n(wx)c, x -> nwc";
    pooling_ncw_sum(1) = Pool(Add), "ncwx: nc(wx), x -> ncw";
    pooling_ncw_max(1) = Pool(MaxSigned), "ncwx: nc(wx), x -> ncw";
    pooling_nhwc_sum(2) = Pool(Add), "nhwcyx: n(hy)(wx)c, yx -> nhwc";
    pooling_nhwc_max(2) = Pool(MaxSigned), "nhwcyx: n(hy)(wx)c, yx -> nhwc";
    pooling_nhwc_min(2) = Pool(MinSigned), "nhwcyx: n(hy)(wx)c, yx -> nhwc";
    pooling_nhwc_max_unsigned(2) = Pool(MaxUnsigned), "nhwcyx: n(hy)(wx)c, yx -> nhwc";
    pooling_nhwc_min_unsigned(2) = Pool(MinUnsigned), "nhwcyx: n(hy)(wx)c, yx -> nhwc";
    pooling_nchw_sum(2) = Pool(Add), "nchwyx: nc(hy)(wx), yx -> nchw";
    pooling_nchw_max(2) = Pool(MaxSigned), "nchwyx: nc(hy)(wx), yx -> nchw";
    pooling_ndhwc_sum(3) = Pool(Add), "ndhwczyx: n(dz)(hy)(wx)c, zyx -> ndhwc";
    pooling_ndhwc_max(3) = Pool(MaxSigned), "ndhwczyx: n(dz)(hy)(wx)c, zyx -> ndhwc";
    pooling_ndhwc_min(3) = Pool(MinSigned), "ndhwczyx: n(dz)(hy)(wx)c, zyx -> ndhwc";
};

impl Named {
    pub(crate) fn all() -> &'static [Self] {
        TABLE
    }

    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|named| named.name == name)
    }

    pub(crate) fn iterators(&self) -> Vec<IteratorType> {
        self.maps(&[], &[]).last().map(iterators_for).unwrap_or_default()
    }

    /// One map for each input, zero points included, and then the init's. A stride or a dilation
    /// that the lists leave out is 1.
    pub(crate) fn maps(&self, strides: &[i64], dilations: &[i64]) -> Vec<AffineMap> {
        let (loops, operands) = self.einsum.split_once(':').expect("a row lists its loops");
        let dim = |letter: Option<char>| {
            AffineExpr::Dim(letter.and_then(|c| loops.find(c)).expect("a row lists all its loops"))
        };
        let scaled = |letter, factor: Option<&i64>| match factor {
            None | Some(1) => dim(letter),
            Some(&n) => AffineExpr::binary(AffineOp::Mul, dim(letter), AffineExpr::Constant(n)),
        };
        let (mut strides, mut dilations) = (strides.iter(), dilations.iter());
        let map = |axes: &str| {
            let mut map = AffineMap::projection(loops.len(), []);
            let mut letters = axes.trim().chars().filter(|&letter| letter != ')');
            while let Some(letter) = letters.next() {
                map.results.push(if letter == '(' {
                    let start = scaled(letters.next(), strides.next());
                    let offset = scaled(letters.next(), dilations.next());
                    AffineExpr::binary(AffineOp::Add, start, offset)
                } else {
                    dim(Some(letter))
                });
            }
            map
        };
        let mut operands: Vec<_> = operands.split("->").flat_map(|side| side.split(',')).collect();
        if self.body == Body::Quantized {
            operands.splice(2..2, ["", ""]);
        }
        operands.into_iter().map(map).collect()
    }

    /// The maps of `op`, under its own strides and dilations.
    pub(super) fn maps_of(&self, op: &Op) -> Result<Vec<AffineMap>> {
        let rank = self.spatial_rank;
        let steps = |name| {
            if rank == 0 || op.property(name).is_none() {
                return Ok(Vec::new());
            }
            match op.require(name, Attribute::as_ints)? {
                steps if steps.len() == rank => Ok(steps),
                steps => Err(op.invalid(format!("has {} {name}, expected {rank}", steps.len()))),
            }
        };
        Ok(self.maps(&steps("strides")?, &steps("dilations")?))
    }
}
