//! Loading and storing one row, whatever its mask and wherever its lanes lie.

use super::Lowering;
use super::rows::Spill;
use crate::llvm::text::{Lane, Operand, Ty, index};

/// Where a CPU lacks a masked instruction, LLVM spends two blocks on each lane. A row with more
/// lanes than this gets a loop instead.
pub(super) const MAX_MASKED_LANES: u32 = 128;

/// How the lanes of a row lie, in elements from its address.
#[derive(Clone, Copy)]
pub(super) enum Spacing {
    Adjacent,
    /// Each at its own offset.
    Indexed(Operand),
    /// Adjacent, but a lane that is off takes no room.
    Compressed,
    /// Bit to bit, so that a mask must have all lanes on or all off.
    Packed,
}

/// The memory of a row. A lane that the mask has off touches none.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub(super) address: Operand,
    pub(super) spacing: Spacing,
    pub(super) mask: Option<Operand>,
}

impl Lanes {
    fn is_plain(self) -> bool {
        matches!((self.spacing, self.mask), (Spacing::Adjacent, None))
    }

    fn mask(self, row: Ty) -> Operand {
        self.mask.unwrap_or(row.with(Lane::Int(1)).int(1))
    }
}

impl Lowering<'_> {
    /// The row at `lanes`, with those of `otherwise` where the mask is off.
    pub(super) fn load_row(&self, lanes: Lanes, otherwise: Operand) -> Operand {
        let (b, ty) = (&self.b, otherwise.ty);
        if lanes.is_plain() {
            return b.load(ty, lanes.address);
        }
        if let Spacing::Packed = lanes.spacing {
            let spill = Spill::of(b, &[otherwise]);
            let load = || spill.set_row(b, index(0), b.load_packed(ty, lanes.address));
            b.when(b.extract(lanes.mask(ty), index(0)), load);
            return spill.row(b, index(0));
        }
        let Some((name, mut arguments)) = self.masked(lanes, ty, ["load", "gather", "expandload"])
        else {
            let spill = Spill::of(b, &[otherwise]);
            let load = |at, address| spill.set_lane(b, at, b.load(Ty::scalar(ty.lane), address));
            self.each_active_lane(lanes, ty, load);
            return spill.row(b, index(0));
        };
        arguments.push(b.cast("zext", otherwise, ty.stored().lane));
        b.cast("trunc", b.call(ty.stored(), &name, &arguments), ty.lane)
    }

    pub(super) fn store_row(&self, lanes: Lanes, row: Operand) {
        let (b, ty) = (&self.b, row.ty);
        if lanes.is_plain() {
            return b.store(row, lanes.address);
        }
        if let Spacing::Packed = lanes.spacing {
            return b
                .when(b.extract(lanes.mask(ty), index(0)), || b.store_packed(row, lanes.address));
        }
        let Some((name, mut arguments)) =
            self.masked(lanes, ty, ["store", "scatter", "compressstore"])
        else {
            let spill = Spill::of(b, &[row]);
            return self.each_active_lane(lanes, ty, |at, to| b.store(spill.lane(b, at), to));
        };
        arguments.insert(0, b.cast("zext", row, ty.stored().lane));
        b.call_void(&name, &arguments);
    }

    /// The intrinsic for `lanes`, out of one name for each spacing, and its arguments but for the
    /// data. `None` where a loop does better, or LLVM would fail.
    ///
    /// They are spelled as before LLVM 22, which upgrades them as it reads them.
    fn masked(&self, lanes: Lanes, ty: Ty, names: [&str; 3]) -> Option<(String, Vec<Operand>)> {
        let (ty, mask) = (ty.stored(), lanes.mask(ty));
        let (name, address) = match lanes.spacing {
            _ if ty.count() > MAX_MASKED_LANES => return None,
            Spacing::Adjacent | Spacing::Packed => (names[0], lanes.address),
            Spacing::Indexed(offsets) => (names[1], self.b.offset(lanes.address, ty.lane, offsets)),
            Spacing::Compressed => {
                let native = self.environment.target.has_feature("avx512vl")
                    && ty.lane.bits() >= 32
                    && [128, 256, 512].contains(&(ty.count() * ty.lane.bits()));
                let name = format!("llvm.masked.{}.{}", names[2], ty.mangled());
                return native.then(|| (name, vec![lanes.address, mask]));
            }
        };
        let name = format!("llvm.masked.{name}.{}.{}", ty.mangled(), address.ty.mangled());
        Some((name, vec![address, Ty::I32.int(ty.lane.bytes().into()), mask]))
    }

    /// A loop that gives `body` the number and the address of each lane that is on, in order.
    pub(super) fn each_active_lane(
        &self,
        lanes: Lanes,
        ty: Ty,
        body: impl FnOnce(Operand, Operand),
    ) {
        let b = &self.b;
        let mask = Spill::of(b, &[lanes.mask(ty)]);
        let offsets = match lanes.spacing {
            Spacing::Indexed(offsets) => Some(Spill::of(b, &[offsets])),
            _ => None,
        };
        b.fold(b.lane_count(ty), index(0), |at, active| {
            let offset = match lanes.spacing {
                Spacing::Compressed => active,
                _ => offsets.map_or(at, |offsets| offsets.lane(b, at)),
            };
            let is_on = mask.lane(b, at);
            b.when(is_on, || body(at, b.offset(lanes.address, ty.stored().lane, offset)));
            b.add(active, b.cast("zext", is_on, Ty::I64.lane))
        });
    }
}
