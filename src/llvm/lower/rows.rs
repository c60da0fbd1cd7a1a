//! A vector of any rank as a list of rows, in registers or on the stack.
//!
//! An op that does little work on each row is unrolled over registers. One that does much, or needs
//! a row that is chosen at run time, loops over a copy on the stack. [`Table`] and [`Sweep`] let the
//! same code do either.

use itertools::Itertools;

use super::Lowering;
use crate::Result;
use crate::ir::Value;
use crate::llvm::text::{Builder, Operand, Ty, index};

/// The type of a vector. Its last axis is that of the lanes. With no axes, its one row has a single
/// lane, or is a scalar.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Shape {
    /// A scalable axis has its least size here.
    pub(super) axes: Vec<usize>,
    pub(super) row: Ty,
}

impl Shape {
    /// The axes that number the rows.
    pub(super) fn outer(&self) -> &[usize] {
        &self.axes[..self.axes.len().saturating_sub(1)]
    }

    pub(super) fn row_count(&self) -> usize {
        self.outer().iter().product()
    }

    pub(super) fn lanes(&self) -> usize {
        self.row.count() as usize
    }

    /// The same lanes along other `axes`, of which the last is as scalable as before.
    pub(super) fn with_axes(&self, axes: Vec<usize>) -> Self {
        let lanes = Some(axes.last().map_or(1, |&lanes| lanes as u32));
        Self { axes, row: Ty { lanes, ..self.row } }
    }

    /// The vector whose rows are all `row`.
    pub(super) fn repeat(&self, row: Operand) -> Vector {
        Vector { shape: Self { row: row.ty, ..self.clone() }, rows: vec![row; self.row_count()] }
    }
}

#[derive(Clone)]
pub(super) struct Vector {
    pub(super) shape: Shape,
    pub(super) rows: Vec<Operand>,
}

impl Vector {
    /// The same shape with `change` applied to each row.
    pub(super) fn map(&self, change: impl FnMut(Operand) -> Operand) -> Self {
        let rows = self.rows.iter().copied().map(change).collect_vec();
        Self { shape: Shape { row: rows[0].ty, ..self.shape.clone() }, rows }
    }

    /// Its numbers in row-major order. It must not be scalable.
    pub(super) fn scalars(&self, b: &Builder) -> Vec<Operand> {
        let lanes = self.rows.iter().cartesian_product(0..self.shape.lanes());
        lanes.map(|(&row, at)| lane_of(b, row, index(at))).collect()
    }

    /// The inverse of [`scalars`](Self::scalars).
    pub(super) fn assemble(b: &Builder, shape: Shape, scalars: &[Operand]) -> Self {
        let row = |lanes: &[Operand]| match shape.row.lanes {
            Some(_) => b.vector(shape.row, lanes),
            None => lanes[0],
        };
        Self { rows: scalars.chunks(shape.lanes()).map(row).collect(), shape }
    }
}

fn lane_of(b: &Builder, row: Operand, at: Operand) -> Operand {
    if row.ty.lanes.is_some() { b.extract(row, at) } else { row }
}

/// Each position in a box of these `sizes`, in row-major order.
pub(super) fn positions(sizes: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    sizes.iter().map(|&size| 0..size).multi_cartesian_product()
}

/// Rows end to end on the stack. They last until the op that made them is lowered.
#[derive(Clone, Copy)]
pub(super) struct Spill {
    base: Operand,
    row: Ty,
    count: usize,
}

impl Spill {
    pub(super) fn new(b: &Builder, row: Ty, count: usize) -> Self {
        Self { base: b.scratch(row.stored(), count), row, count }
    }

    pub(super) fn of(b: &Builder, rows: &[Operand]) -> Self {
        let spill = Self::new(b, rows[0].ty, rows.len());
        rows.iter().enumerate().for_each(|(at, &row)| spill.set_row(b, index(at), row));
        spill
    }

    /// The same lanes in rows of another length.
    pub(super) fn regrouped(self, shape: &Shape) -> Self {
        Self { row: shape.row, count: shape.row_count(), ..self }
    }

    /// The address of a lane, counting through all rows.
    pub(super) fn address(self, b: &Builder, lane: Operand) -> Operand {
        b.offset(self.base, self.row.stored().lane, lane)
    }

    pub(super) fn row(self, b: &Builder, at: Operand) -> Operand {
        b.load(self.row, self.address(b, b.times(at, b.lane_count(self.row))))
    }

    pub(super) fn set_row(self, b: &Builder, at: Operand, row: Operand) {
        b.store(row, self.address(b, b.times(at, b.lane_count(self.row))));
    }

    pub(super) fn lane(self, b: &Builder, at: Operand) -> Operand {
        b.load(Ty::scalar(self.row.lane), self.address(b, at))
    }

    pub(super) fn set_lane(self, b: &Builder, at: Operand, value: Operand) {
        b.store(value, self.address(b, at));
    }

    pub(super) fn rows(self, b: &Builder) -> Vec<Operand> {
        (0..self.count).map(|at| self.row(b, index(at))).collect()
    }
}

/// Rows that are read and replaced by their number.
pub(super) enum Table {
    /// The numbers must be constants.
    Registers(Vec<Operand>),
    Stack(Spill),
}

fn constant(number: Operand) -> usize {
    number.as_int().expect("an unrolled sweep has constant positions") as usize
}

impl Table {
    pub(super) fn row(&self, b: &Builder, at: Operand) -> Operand {
        match self {
            Self::Registers(rows) => rows[constant(at)],
            Self::Stack(spill) => spill.row(b, at),
        }
    }

    pub(super) fn set_row(&mut self, b: &Builder, at: Operand, row: Operand) {
        match self {
            Self::Registers(rows) => rows[constant(at)] = row,
            Self::Stack(spill) => spill.set_row(b, at, row),
        }
    }

    /// One number, counting through all rows.
    pub(super) fn lane(&self, b: &Builder, at: Operand) -> Operand {
        match self {
            Self::Registers(rows) => {
                let (at, lanes) = (constant(at), rows[0].ty.count() as usize);
                lane_of(b, rows[at / lanes], index(at % lanes))
            }
            Self::Stack(spill) => spill.lane(b, at),
        }
    }

    pub(super) fn into_rows(self, b: &Builder) -> Vec<Operand> {
        match self {
            Self::Registers(rows) => rows,
            Self::Stack(spill) => spill.rows(b),
        }
    }
}

/// How an op goes through its rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sweep {
    Unrolled,
    Looped,
}

impl Sweep {
    /// The sweep for work that would unroll to about this many instructions.
    pub(super) fn costing(instructions: usize) -> Self {
        /// Enough for a 16 x 16 x 16 product, and a few tenths of a second for LLVM.
        const MAX_UNROLLED: usize = 1 << 10;
        if instructions <= MAX_UNROLLED { Self::Unrolled } else { Self::Looped }
    }

    pub(super) fn table(self, b: &Builder, rows: &[Operand]) -> Table {
        match self {
            Self::Unrolled => Table::Registers(rows.to_vec()),
            Self::Looped => Table::Stack(Spill::of(b, rows)),
        }
    }

    /// Runs `body` at each position in a box of these `sizes`, in row-major order.
    pub(super) fn run(self, b: &Builder, sizes: &[usize], mut body: impl FnMut(&[Operand])) {
        let indices = |numbers: &[usize]| numbers.iter().copied().map(index).collect_vec();
        match self {
            Self::Unrolled => positions(sizes).for_each(|position| body(&indices(&position))),
            Self::Looped => b.nest(&indices(sizes), &mut body),
        }
    }
}

/// About how many registers a row takes.
pub(super) fn registers(row: Ty) -> usize {
    const REGISTER_BYTES: u32 = 32;
    (row.count() * row.lane.bytes()).div_ceil(REGISTER_BYTES) as usize
}

impl Lowering<'_> {
    /// The rows of a vector or a scalar.
    pub(super) fn vector(&self, value: &Value) -> Result<Vector> {
        let shape = self.types.shape(value.ty())?;
        Ok(Vector { shape, rows: self.pieces(std::slice::from_ref(value))? })
    }

    /// The rows of `value`, if it is there.
    pub(super) fn optional(&self, value: Option<&Value>) -> Result<Option<Vector>> {
        value.map(|value| self.vector(value)).transpose()
    }
}
