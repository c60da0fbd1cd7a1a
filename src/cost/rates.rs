//! The parameters of the analytic model: what a core takes for one unit of each kind of work.

use std::ops::{AddAssign, Index, IndexMut};

use super::op_cycles;
use crate::ir::ScalarOp;

macro_rules! resources {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $cycles:expr;)*) => {
        /// A kind of work that kernels do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Resource { $($(#[$doc])* $variant,)* }

        impl Resource {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its key in a calibration file.
            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl Rates {
            /// The mean of several runs of `linsat calibrate` on a Zen 4 core, rounded.
            pub(crate) const BUILT_IN: Self = Self(Table([$($cycles,)*]));
        }
    };
}

resources! {
    /// A vector multiply-add in a register tile. This sets the unit: a cycle is two of them.
    MultiplyAdd = "multiply_add", 0.5;
    /// A vector or a broadcast that a step of a tile's sum loads.
    TileLoad = "tile_load", 0.03;
    /// A vector of a tile, on its way into the registers and out again.
    TileVector = "tile_vector", 0.35;
    /// One that starts from an init rather than from zero, so that its sum waits for a load.
    TileInit = "tile_init", 0.5;
    /// One of the cycles that [`op_cycles`] gives a cheap op.
    Arithmetic = "arithmetic", 0.9;
    /// The same for a division or a `math` function.
    Function = "function", 0.45;
    /// Loading a vector or a scalar from the first-level cache.
    Load = "load", 0.25;
    /// Storing one there.
    Store = "store", 1.45;
    /// Storing a vector under a mask, at the end of a loop.
    MaskedStore = "masked_store", 0.2;
    /// Waiting for the previous term of a reduction that has too few accumulators.
    Wait = "wait", 0.1;
    /// A lane of a gather.
    GatheredLane = "gathered_lane", 0.6;
    /// A lane of a scatter.
    ScatteredLane = "scattered_lane", 1.5;
    /// Turning one vector of a square block.
    Transpose = "transpose", 3.2;
    /// Combining the lanes of a vector.
    Combine = "combine", 0.3;
    /// Starting an innermost loop.
    Loop = "loop", 0.1;
    /// Starting a kernel.
    Kernel = "kernel", 75.0;
    /// Jumping to a run of memory that the core's own caches do not hold.
    Jump = "jump", 0.2;
    /// The same for a row of a tile's init or residual, which the whole tile waits for.
    TileMiss = "tile_miss", 4.5;
    /// A step of a tile's sum whose line was evicted, because its stride reaches few cache sets.
    Conflict = "conflict", 12.0;
    /// A byte from the second-level cache.
    CoreCacheByte = "core_cache_byte", 0.0015;
    /// What a byte from the shared cache takes.
    SharedCacheByte = "shared_cache_byte", 0.008;
    /// What a byte from main memory takes.
    MemoryByte = "memory_byte", 0.04;
}

impl Resource {
    /// What the [`op_cycles`] of `op` count as.
    pub(crate) fn of(op: ScalarOp) -> Self {
        if op_cycles(op) > 1.0 { Self::Function } else { Self::Arithmetic }
    }
}

/// A number for each [`Resource`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Table([f64; Resource::ALL.len()]);

impl Index<Resource> for Table {
    type Output = f64;

    fn index(&self, resource: Resource) -> &f64 {
        &self.0[resource as usize]
    }
}

impl IndexMut<Resource> for Table {
    fn index_mut(&mut self, resource: Resource) -> &mut f64 {
        &mut self.0[resource as usize]
    }
}

impl AddAssign for Table {
    fn add_assign(&mut self, other: Self) {
        Resource::ALL.iter().for_each(|&resource| self[resource] += other[resource]);
    }
}

/// The cycles for one unit of each resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rates(pub(crate) Table);

impl Rates {
    /// The cycles of a kernel that does `work`: a roofline with a rounded corner, since a core
    /// hides most but not all of the lesser of its arithmetic and its traffic behind the greater.
    pub(crate) fn cycles(&self, work: &Table) -> f64 {
        use Resource::*;
        let (mut core, mut traffic, mut stalls) = (0.0, 0.0, 0.0);
        for &resource in Resource::ALL {
            *match resource {
                CoreCacheByte | SharedCacheByte | MemoryByte => &mut traffic,
                Kernel | Jump | TileMiss | Conflict => &mut stalls,
                _ => &mut core,
            } += self.0[resource] * work[resource];
        }
        // Not `hypot`, whose last bit differs between C libraries.
        (core * core + traffic * traffic).sqrt() + stalls
    }
}
