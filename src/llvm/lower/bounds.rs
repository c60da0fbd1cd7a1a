//! Keeping the code that a user wrote inside its allocations.
//!
//! In such a function each memref carries the [`Bounds`] of the allocation that it views. A view
//! may then say anything, since it is the access that is checked. Offsets wrap as addresses do, and
//! distances saturate, so no overflow lets an access pass.

use std::cell::LazyCell;
use std::iter;

use super::Lowering;
use super::descriptor::{Descriptor, element_bytes};
use super::types::{Types, is_memref, piece_count};
use crate::Result;
use crate::ir::{Op, Type};
use crate::llvm::text::{Builder, Lane, Operand, Ty, index};

const OUTSIDE: &str = "reaches outside its allocation";

/// Where an allocation lies around the base of a memref.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    /// The bytes from its start to the base.
    skipped: Operand,
    bytes: Operand,
    /// 0 for a constant, and 1 otherwise.
    writable: Operand,
}

impl Bounds {
    pub(super) const PIECES: usize = 3;

    /// Those of an allocation that starts at the base.
    pub(super) fn new(bytes: Operand, writable: bool) -> Self {
        Self { skipped: index(0), bytes, writable: index(writable.into()) }
    }

    /// Those of a memref from code that keeps none. Only the identity layout tells its extent.
    fn assumed(b: &Builder, ty: &Type, memref: &Descriptor) -> Self {
        match ty.as_memref() {
            Some(ty) if ty.layout.is_none() => Self::new(memref.dense_bytes(b), true),
            _ => Self { skipped: index(1 << 61), ..Self::new(index(1 << 62), true) },
        }
    }

    pub(super) fn from_pieces(pieces: &[Operand]) -> Option<Self> {
        let &[skipped, bytes, writable] = pieces else { return None };
        Some(Self { skipped, bytes, writable })
    }

    pub(super) fn pieces(self) -> [Operand; Self::PIECES] {
        [self.skipped, self.bytes, self.writable]
    }

    /// The same allocation around a base that is so many `bytes` further.
    pub(super) fn shifted(self, b: &Builder, bytes: Operand) -> Self {
        Self { skipped: b.plus(self.skipped, bytes), ..self }
    }

    /// Whether it holds `width` bytes at each place in a box that starts `first` bytes from the
    /// base. Each axis comes as its size, which is positive, and its stride in bytes.
    pub(super) fn hold(
        self,
        b: &Builder,
        first: Operand,
        axes: impl IntoIterator<Item = (Operand, Operand)>,
        width: Operand,
    ) -> Operand {
        let (mut low, mut high) = (index(0), width);
        for (size, stride) in axes.into_iter().filter(|&(size, _)| size != index(1)) {
            let steps = b.plus(size, Ty::I64.int(-1));
            let reach = b.intrinsic("smul.fix.sat", &[steps, stride, Ty::I32.zero()]);
            low = b.intrinsic("sadd.sat", &[low, b.intrinsic("smin", &[reach, index(0)])]);
            high = b.intrinsic("sadd.sat", &[high, b.intrinsic("smax", &[reach, index(0)])]);
        }
        // All but `first` is usually the same in each turn of a loop, which leaves one comparison.
        let places = self.places(b, b.intrinsic("ssub.sat", &[high, low]));
        b.icmp("ult", b.plus(b.plus(self.skipped, low), first), places)
    }

    /// In how many places it has room for so many `bytes`.
    fn places(self, b: &Builder, bytes: Operand) -> Operand {
        b.intrinsic("usub.sat", &[b.plus(self.bytes, index(1)), bytes])
    }

    /// Whether it holds `width` bytes at each lane of `offsets`, which count those from `first`.
    pub(super) fn hold_lanes(
        self,
        b: &Builder,
        first: Operand,
        offsets: Operand,
        width: Operand,
    ) -> Operand {
        let (offsets, all) =
            (b.cast("sext", offsets, Lane::Int(64)), |it| b.broadcast(it, offsets.ty));
        let starts = b.add(all(b.plus(self.skipped, first)), b.mul(offsets, all(width)));
        b.reduce("and", b.icmp("ult", starts, all(self.places(b, width))))
    }
}

/// The `pieces` of values of these `types` as they cross between two functions.
pub(super) fn carry(
    b: &Builder,
    [from, to]: [Types; 2],
    types: &[Type],
    pieces: &[Operand],
) -> Result<Vec<Operand>> {
    let mut carried = Vec::new();
    for (ty, own) in from.deal(types, pieces) {
        let (plain, bounds) = own.split_at(piece_count(ty));
        carried.extend(plain);
        if from.bounded && to.bounded {
            carried.extend(bounds);
        } else if to.bounded && is_memref(ty) {
            carried
                .extend(Bounds::assumed(b, ty, &Descriptor::from_pieces(b, ty, plain)?).pieces());
        }
    }
    Ok(carried)
}

impl Lowering<'_> {
    /// Completes the `pieces` of a memref that starts its allocation.
    pub(super) fn bounded(&self, mut pieces: Vec<Operand>, bounds: Bounds) -> Vec<Operand> {
        pieces.extend(self.types.bounded.then(|| bounds.pieces()).into_iter().flatten());
        pieces
    }

    pub(super) fn require_inside(&self, op: &Op, is_inside: Operand) {
        self.require(op, is_inside, &format!("`{}` {OUTSIDE}", op.name));
    }

    pub(super) fn check_writable(&self, op: &Op, memref: &Descriptor) {
        if let Some(bounds) = memref.bounds.filter(|it| it.writable != index(1)) {
            self.check(op, (bounds.writable, "ne", index(0)), "writes to a constant");
        }
    }

    /// Fails at `op` unless all elements of `memref` are in its allocation.
    pub(super) fn check_whole(&self, op: &Op, memref: &Descriptor) {
        let (b, Some(bounds)) = (&self.b, memref.bounds) else { return };
        let width = index(element_bytes(&memref.element));
        let strides = memref.strides.iter().map(|&stride| b.times(stride, width));
        let axes = iter::zip(memref.sizes.iter().copied(), strides);
        let fits = bounds.hold(b, memref.byte_offset(b, &[]), axes, width);
        let least = memref.sizes.iter().fold(index(1), |all, &it| b.intrinsic("smin", &[all, it]));
        let is_filled = b.icmp("sgt", least, index(0));
        self.require_inside(op, b.select(is_filled, fits, b.icmp("eq", least, index(0))));
    }

    /// The `pieces` of results of these `types`, in which a memref on this function's stack has
    /// lost its memory: the caller's next call would put its return address there.
    pub(super) fn without_stack(&self, types: &[Type], pieces: &[Operand]) -> Vec<Operand> {
        let (b, slots, mut kept) = (&self.b, &self.frame.stack, Vec::new());
        // A table, since to compare each result with each slot in line would take their product.
        let table = LazyCell::new(|| {
            let table = b.scratch(Ty::PTR, slots.len());
            (0..)
                .zip(slots)
                .for_each(|(at, &it)| b.store(it, b.offset(table, Lane::Ptr, index(at))));
            table
        });
        for (ty, own) in self.types.deal(types, pieces) {
            let (plain, bounds) = own.split_at(piece_count(ty));
            kept.extend(plain);
            let Some(mut bounds) = Bounds::from_pieces(bounds) else { continue };
            let (start, table) =
                (b.offset(plain[0], Lane::Int(8), b.sub(index(0), bounds.skipped)), *table);
            bounds.bytes = b.fold(index(slots.len()), bounds.bytes, |at, bytes| {
                let slot = b.load(Ty::PTR, b.offset(table, Lane::Ptr, at));
                b.select(b.icmp("eq", start, slot), index(0), bytes)
            });
            kept.extend(bounds.pieces());
        }
        kept
    }
}
