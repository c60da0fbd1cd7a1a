//! Moving lanes. An op says where each lane of its result comes from, and this finds the shuffles.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Lowering;
use super::rows::{Shape, Spill, Sweep, Vector, positions};
use crate::llvm::text::{Builder, Lane, Operand, Ty, index};
use crate::{Error, Result};

/// A row and one of its lanes. `None` leaves a lane poison.
type Pick = Option<(Operand, usize)>;

pub(super) fn moves_scalable_axis() -> Error {
    Error::unsupported("SVE cannot move lanes into or out of a scalable axis")
}

impl Lowering<'_> {
    /// The vector of `shape` that has, at each position, the number that `origin` finds: in which
    /// of the `sources`, and at which position there.
    pub(super) fn rearrange(
        &self,
        shape: &Shape,
        sources: &[&Vector],
        origin: impl Fn(&[usize]) -> Option<(usize, Vec<usize>)>,
    ) -> Result<Vector> {
        let pick = |position: Vec<usize>| -> Result<Pick> {
            let Some((source, position)) = origin(&position) else { return Ok(None) };
            let Vector { shape: from, rows } = sources[source];
            let axes = position.iter().zip(&from.axes);
            let fits =
                position.len() == from.axes.len() && axes.clone().all(|(at, size)| at < size);
            if !fits || from.row.lane != shape.row.lane {
                return Err(Error::invalid("an op takes a lane that its operand does not have"));
            }
            let flat = axes.fold(0, |flat, (at, size)| flat * size + at);
            Ok(Some((rows[flat / from.lanes()], flat % from.lanes())))
        };
        let picks: Vec<_> = positions(&shape.axes).map(pick).try_collect()?;
        Ok(Vector { shape: shape.clone(), rows: gather(&self.b, shape, &picks)? })
    }

    /// The vector whose axis `i` is the axis `order[i]` of `source`.
    pub(super) fn transposed(&self, source: &Vector, order: &[usize]) -> Result<Vector> {
        if order.is_sorted() {
            return Ok(source.clone());
        }
        if source.shape.row.scalable && order.last() != Some(&(order.len() - 1)) {
            return Err(moves_scalable_axis());
        }
        let shape = source.shape.with_axes(order.iter().map(|&it| source.shape.axes[it]).collect());
        let inverse = (0..order.len()).sorted_by_key(|&axis| order[axis]).collect_vec();
        self.rearrange(&shape, &[source], |at| {
            Some((0, inverse.iter().map(|&it| at[it]).collect()))
        })
    }

    /// The numbers of `source`, in their order, as a vector of another `shape`.
    pub(super) fn reshaped(&self, source: &Vector, shape: &Shape) -> Result<Vector> {
        let (b, from) = (&self.b, &source.shape);
        let count = |shape: &Shape| (shape.row_count() * shape.lanes(), shape.row.scalable);
        if count(from) != count(shape) || from.row.lane != shape.row.lane {
            return Err(Error::invalid("a vector is cast to one of another size"));
        }
        let rows = if shape.row == from.row {
            source.rows.clone()
        } else if shape.row.scalable || Sweep::costing(count(shape).0) == Sweep::Looped {
            Spill::of(b, &source.rows).regrouped(shape).rows(b)
        } else {
            let picks = source.rows.iter().copied().cartesian_product(0..from.lanes());
            gather(b, shape, &picks.map(Some).collect_vec())?
        };
        Ok(Vector { shape: shape.clone(), rows })
    }

    /// `source` repeated along new leading axes, and along its own that have size 1.
    pub(super) fn stretched(&self, source: &Vector, shape: &Shape) -> Result<Vector> {
        if source.shape.row.lanes.is_none() {
            return Ok(shape.repeat(self.b.broadcast(source.rows[0], shape.row)));
        }
        let axes = &source.shape.axes;
        self.rearrange(shape, &[source], |at| {
            let own = at.iter().skip(at.len().saturating_sub(axes.len())).zip(axes);
            Some((0, own.map(|(&at, &size)| if size == 1 { 0 } else { at }).collect()))
        })
    }
}

/// The rows of `shape` whose lanes, end to end, are `picks`.
fn gather(b: &Builder, shape: &Shape, picks: &[Pick]) -> Result<Vec<Operand>> {
    let rows = || picks.chunks(shape.lanes());
    let shuffles: usize = rows().unique().map(|row| sources(row).len().saturating_sub(1)).sum();
    if Sweep::costing(shuffles) == Sweep::Looped
        && picks.iter().flatten().all(|it| !it.0.ty.scalable)
    {
        return Ok(through_memory(b, shape, picks));
    }
    let mut made = FxHashMap::default();
    let row = |picks| {
        if !made.contains_key(picks) {
            made.insert(picks, row(b, shape.row, picks)?);
        }
        Ok(made[picks])
    };
    rows().map(row).collect()
}

fn sources(picks: &[Pick]) -> Vec<Operand> {
    picks.iter().flatten().map(|&(row, _)| row).unique().collect()
}

fn row(b: &Builder, ty: Ty, picks: &[Pick]) -> Result<Operand> {
    let is_from = |row, lane: &dyn Fn(usize) -> usize| {
        picks.iter().enumerate().all(|(at, &pick)| pick == Some((row, lane(at))))
    };
    match picks[0] {
        Some((row, _)) if row.ty == ty && is_from(row, &|at| at) => Ok(row),
        Some((row, lane)) if !row.ty.scalable && is_from(row, &|_| lane) => {
            Ok(b.broadcast(b.extract(row, index(lane)), ty))
        }
        _ if ty.scalable || sources(picks).iter().any(|row| row.ty.scalable) => {
            Err(moves_scalable_axis())
        }
        _ => Ok(merge(b, ty.lane, picks)),
    }
}

/// One shuffle if `picks` are from two rows at most, and otherwise one that joins their halves.
fn merge(b: &Builder, lane: Lane, picks: &[Pick]) -> Operand {
    let (left, right, positions) = match sources(picks)[..] {
        [] => return Ty::vector(picks.len() as u32, lane).poison(),
        [only] => (only, only.ty.poison(), picks.to_vec()),
        [left, right] => (left, right, picks.to_vec()),
        _ => {
            let (low, high) = picks.split_at(picks.len() / 2);
            let halves = [low, high].map(|half| merge(b, lane, half));
            let lanes = |row: Operand| (0..row.ty.count() as usize).map(move |at| Some((row, at)));
            (halves[0], halves[1], halves.into_iter().flat_map(lanes).collect())
        }
    };
    // LLVM wants operands of one length, so the shorter is padded.
    let longest = i64::from(left.ty.count().max(right.ty.count()));
    let pad = |row: Operand| {
        let lanes = i64::from(row.ty.count());
        let positions = (0..longest).map(|at| if at < lanes { at } else { -1 });
        if lanes == longest { row } else { b.shuffle(row, row, positions) }
    };
    let position = |(row, at)| at as i64 + if row == left { 0 } else { longest };
    b.shuffle(pad(left), pad(right), positions.into_iter().map(|pick| pick.map_or(-1, position)))
}

/// Copies lane by lane on the stack, in a loop over a table of where each comes from.
fn through_memory(b: &Builder, shape: &Shape, picks: &[Pick]) -> Vec<Operand> {
    let (mut starts, mut total) = (FxHashMap::default(), 0);
    let sources = sources(picks);
    for row in &sources {
        starts.insert(*row, total);
        total += row.ty.count() as usize;
    }
    let from = Spill::new(b, Ty::scalar(shape.row.lane), total);
    sources.iter().for_each(|row| b.store(*row, from.address(b, index(starts[row]))));
    let offset = |pick: &Pick| pick.map_or(0, |(row, at)| starts[&row] + at) as u32;
    let table = b.data(&picks.iter().map(offset).flat_map(u32::to_le_bytes).collect_vec());
    let to = Spill::new(b, shape.row, shape.row_count());
    b.each(index(picks.len()), |at| {
        let offset = b.load(Ty::I32, b.offset(table, Ty::I32.lane, at));
        to.set_lane(b, at, from.lane(b, offset));
    });
    to.rows(b)
}
