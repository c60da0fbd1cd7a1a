//! Running a chain of products on one block of rows at a time.
//!
//! The scores of a long sequence outgrow the cache even head by head. A block of them does not, and
//! since each row stays whole, its softmax is computed just as it was written.

use itertools::Itertools;

use super::group::Group;
use super::sweep::{Sweep, can_share};
use super::{Product, Setting, Stage, Tile};
use crate::term::Dim;

/// A result that takes more than one of so many parts of the second-level cache is cut.
const CACHE_PARTS: usize = 4;
/// The other operands are read again for each block, so a block may be this tall even if it is large.
const SHORT_BLOCK_ROWS: i64 = 64;
/// How much more work the tiles at the end of each block may make.
const MAX_WASTE: f64 = 1.07;

/// `sweep`, with blocks of rows from the first product on whose result is too large.
pub(super) fn block_rows(sweep: Sweep, setting: Setting) -> Sweep {
    let blocked = (0..sweep.groups.len()).find_map(|first| blocked_from(&sweep, first, setting));
    blocked.unwrap_or(sweep)
}

fn blocked_from(sweep: &Sweep, first: usize, setting: Setting) -> Option<Sweep> {
    let (axis, head) = (sweep.shared, &sweep.groups[first].stages[0]);
    let rows = head.extents.get(axis).filter(|_| axis > 0 && head.tile.is_some())?.as_static()?;
    let row_bytes = head.store.stride(axis).as_static()? * head.fold?.element.bytes() as i64;
    let room = (setting.cpu.l2_bytes / CACHE_PARTS) as i64;
    if rows.saturating_mul(row_bytes) <= room {
        return None;
    }
    // What is unrelated to the chain so far, such as packing the values, goes before it.
    let (mut before, mut chain) = (sweep.groups[..first].to_vec(), Vec::<Group>::new());
    for group in &sweep.groups[first..] {
        let joins = chain.is_empty() || chain.iter().any(|it| it.feeds(group) || group.feeds(it));
        if joins { &mut chain } else { &mut before }.push(group.clone());
    }
    let stages = || chain.iter().flat_map(|group| &group.stages);
    let has_rows = |group: &Group| match &group.stages[..] {
        [stage @ Stage { tile: Some(_), .. }] => {
            Product::of(stage).is_some_and(|product| product.rows == [axis])
        }
        _ => group.shared > axis,
    };
    let tiles = stages().filter_map(|stage| stage.tile.as_ref()).collect_vec();
    if tiles.len() < 2
        || !chain.iter().all(has_rows)
        || stages().any(|stage| stage.extents[axis] != rows)
    {
        return None;
    }
    let size = block_size(rows, (room / 2 / row_bytes).max(SHORT_BLOCK_ROWS), &tiles)?;
    for group in &mut chain {
        group.shared += 1;
        for stage in &mut group.stages {
            *stage = stage.blocks(axis, &Dim::ZERO, (rows / size).into(), size.into());
        }
    }
    let blocked = chain.len();
    can_share(&chain.iter().flat_map(|group| &group.stages).collect_vec(), axis + 1)
        .then(|| Sweep { groups: [before, chain].concat(), shared: axis, blocked })
}

/// The greatest divisor of `rows`, up to `most`, that `tiles` cover with little waste.
fn block_size(rows: i64, most: i64, tiles: &[&Tile]) -> Option<i64> {
    let fits = |size: i64, tile: &Tile| {
        (size as usize).next_multiple_of(tile.rows) as f64 <= MAX_WASTE * size as f64
    };
    let mut sizes = (SHORT_BLOCK_ROWS / 4..=most.min(rows / 2)).rev();
    sizes.find(|&size| rows % size == 0 && tiles.iter().all(|tile| fits(size, tile)))
}
