//! The models that count something, and know nothing of the machine.

use super::{CostModel, Operation};

/// A count for each op that runs in every call.
#[derive(Clone, Copy)]
pub(super) struct Count {
    name: &'static str,
    count: fn(&Operation<'_>) -> f64,
}

pub(super) const OPS: Count = Count { name: "ops", count: |_| 1.0 };
pub(super) const FLOPS: Count = Count { name: "flops", count: |op| op.flops() };
pub(super) const BYTES: Count = Count { name: "bytes", count: |op| op.bytes() };
pub(super) const MEMORY: Count = Count { name: "memory", count: stored_bytes };

/// A `map` mostly runs inside another op's kernel, and then has no buffer.
const STORED_SHARE_OF_MAPS: f64 = 1.0 / 16.0;

/// The stand-in for a peak that extraction minimizes: all the bytes likely to be stored.
fn stored_bytes(op: &Operation<'_>) -> f64 {
    match op.kind() {
        _ if op.is_view() => 0.0,
        "map" => STORED_SHARE_OF_MAPS * op.result_bytes(),
        _ => op.result_bytes(),
    }
}

impl CostModel for Count {
    fn name(&self) -> &str {
        self.name
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        if op.is_constant() { 0.0 } else { (self.count)(op) }
    }
}
