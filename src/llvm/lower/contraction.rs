//! `vector.contract`, `vector.outerproduct` and `vector.multi_reduction`, all as one kind of nest.
//!
//! One loop of the nest runs in the lanes. If it is parallel, each step updates a row of the result,
//! so a row-major matmul is a broadcast and an FMA for each row and term. If it reduces, each step
//! combines the lanes of a row into one number. Either way terms meet in the order of the loops.

use itertools::Itertools;

use super::reduction::Combiner;
use super::rows::{Sweep, Table, Vector, registers};
use super::shuffle::moves_scalable_axis;
use super::{Lowering, malformed};
use crate::Result;
use crate::ir::{Cast, ElementType, FpMode, Op, Plain, ScalarOp, Value};
use crate::llvm::text::{Builder, Operand, Ty};

/// A vector or a scalar, and for each of its axes the loop that runs along it.
struct Indexed {
    vector: Vector,
    loops: Vec<usize>,
}

/// `result = combine(result, product of factors)` at each point that the mask has on.
struct Nest {
    factors: Vec<Indexed>,
    result: Indexed,
    mask: Option<Indexed>,
    combiner: Combiner,
    /// Whether a product and a sum round once even under `--fp strict`.
    fused: bool,
}

/// What a step reads: a row along the loop in the lanes, or else one number.
struct Reader {
    table: Table,
    /// The other loops that index it, each with its extent.
    loops: Vec<(usize, usize)>,
    has_lanes: bool,
}

impl Reader {
    fn position(&self, b: &Builder, point: &[Operand]) -> Operand {
        b.flatten(self.loops.iter().map(|&(at, extent)| (point[at], extent)))
    }

    fn read(&self, b: &Builder, point: &[Operand], row: Ty) -> Operand {
        let at = self.position(b, point);
        if self.has_lanes {
            self.table.row(b, at)
        } else {
            b.broadcast(self.table.lane(b, at), row)
        }
    }
}

impl Nest {
    fn operands(&self) -> impl Iterator<Item = &Indexed> {
        self.factors.iter().chain([&self.result]).chain(&self.mask)
    }

    /// The extent of each loop, if the operands agree on them.
    fn extents(&self) -> Option<Vec<usize>> {
        let valid = |it: &Indexed| {
            it.loops.len() == it.vector.shape.axes.len() && it.loops.iter().all_unique()
        };
        let axes = self.operands().flat_map(|it| it.loops.iter().zip(&it.vector.shape.axes));
        let axes = axes.sorted().dedup().enumerate();
        let extents = axes.map(|(at, (&own, &extent))| (at == own).then_some(extent));
        extents.collect::<Option<_>>().filter(|_| self.operands().all(valid))
    }

    /// The loop to run in the lanes. The last that reduces, if that moves no lane of a factor.
    fn lane_loop(&self, count: usize) -> Option<usize> {
        let reduces = (0..count).rfind(|at| !self.result.loops.contains(at));
        let is_along = |it: &Indexed| it.loops.last().copied() == reduces;
        let parallel = self.result.loops.last().copied();
        reduces.filter(|_| self.factors.iter().all(is_along)).or(parallel).or(reduces)
    }
}

impl Lowering<'_> {
    pub(super) fn contract(&self, op: &Op, mask: Option<&Vector>) -> Result<Vec<Operand>> {
        let ([lhs, rhs, acc], combiner) = (op.fixed_operands()?, Combiner::of(op)?);
        let ([left, right, result], _) = op.contraction_loops()?;
        let factor = |value, loops| -> Result<_> {
            Ok(Indexed { vector: self.promoted(op, value, combiner.element)?, loops })
        };
        let factors = vec![factor(lhs, left)?, factor(rhs, right)?];
        let result = Indexed { vector: self.vector(acc)?, loops: result };
        self.nest(op, Nest { factors, result, mask: mask.map(in_order), combiner, fused: false })
    }

    pub(super) fn outer_product(&self, op: &Op, mask: Option<&Vector>) -> Result<Vec<Operand>> {
        let ([lhs, rhs], shape) = (self.vectors(op)?, self.types.result(op)?);
        let (mut combiner, acc) = (Combiner::of(op)?, self.optional(op.operands.get(2))?);
        let loops = vec![1; rhs.shape.axes.len()];
        let mut factors = vec![in_order(&lhs), Indexed { vector: rhs, loops }];
        let Some(acc) = acc else {
            // The first factor stands in for the accumulator.
            let origin = |at: &[usize]| Some((0, at.iter().copied().take(1).collect()));
            let result = in_order(&self.rearrange(&shape, &[&lhs], origin)?);
            factors.remove(0);
            combiner.op = Plain::multiplication(combiner.element);
            return self.nest(op, Nest { factors, result, mask: None, combiner, fused: false });
        };
        let (result, mask) = (in_order(&acc), mask.map(in_order));
        self.nest(op, Nest { factors, result, mask, combiner, fused: true })
    }

    pub(super) fn multi_reduction(&self, op: &Op, mask: Option<&Vector>) -> Result<Vec<Operand>> {
        if mask.is_none()
            && let Some(sums) = self.dot(op)
        {
            return Ok(vec![sums]);
        }
        let ([source, acc], combiner) = (self.vectors(op)?, Combiner::of(op)?);
        let rank = source.shape.axes.len();
        let reduced = op.axes("reduction_dims", rank)?;
        let loops = (0..rank).filter(|axis| !reduced.contains(axis)).collect();
        let (factors, result) = (vec![in_order(&source)], Indexed { vector: acc, loops });
        self.nest(op, Nest { factors, result, mask: mask.map(in_order), combiner, fused: false })
    }

    /// `value` with its elements extended to the type of the accumulator.
    fn promoted(&self, op: &Op, value: &Value, to: ElementType) -> Result<Vector> {
        let (vector, from) = (self.vector(value)?, value.ty().element().unwrap_or(to));
        let cast = match (from.is_float(), to.is_float()) {
            _ if from == to => return Ok(vector),
            (true, true) if from.bits() < to.bits() => Cast::ExtF,
            (false, false) => Cast::ExtSI,
            _ => return Err(op.invalid(format!("cannot extend {from} to {to}"))),
        };
        Ok(vector.map(|row| self.apply(ScalarOp::Cast(cast, to), &[from], &[row])))
    }

    fn nest(&self, op: &Op, nest: Nest) -> Result<Vec<Operand>> {
        let (b, extents) = (&self.b, nest.extents().ok_or_else(|| malformed(op))?);
        let lanes = nest.lane_loop(extents.len());
        let scalable = nest.operands().filter(|it| it.vector.shape.row.scalable).collect_vec();
        if scalable.iter().any(|it| it.loops.last().copied() != lanes) {
            return Err(moves_scalable_axis());
        }
        let Nest { factors, result, mask, combiner, fused } = &nest;
        let row =
            Ty::vector(lanes.map_or(1, |at| extents[at] as u32), result.vector.shape.row.lane);
        let row = Ty { scalable: !scalable.is_empty(), ..row };
        let is_parallel = lanes.is_some_and(|at| result.loops.contains(&at));
        // Reducing loops go outside, so that steps which follow each other are independent.
        let order = (0..extents.len()).filter(|&at| Some(at) != lanes);
        let order = order.sorted_by_key(|at| result.loops.contains(at)).collect_vec();
        let sizes = order.iter().map(|&at| extents[at]).collect_vec();
        let step_cost = if is_parallel { registers(row) } else { row.count() as usize };
        let sweep = Sweep::costing(sizes.iter().product::<usize>() * step_cost);

        let reader = |it: &Indexed| -> Result<Reader> {
            let order = (0..it.loops.len()).sorted_by_key(|&axis| Some(it.loops[axis]) == lanes);
            let rows = self.transposed(&it.vector, &order.collect_vec())?.rows;
            let others = it.loops.iter().filter(|&&at| Some(at) != lanes);
            let loops = others.map(|&at| (at, extents[at])).collect_vec();
            Ok(Reader {
                table: sweep.table(b, &rows),
                has_lanes: loops.len() < it.loops.len(),
                loops,
            })
        };
        let factors: Vec<_> = factors.iter().map(reader).try_collect()?;
        let mask = mask.as_ref().map(reader).transpose()?;
        let held = if is_parallel { result.vector.rows.clone() } else { result.vector.scalars(b) };
        let loops = result.loops.iter().filter(|&&at| Some(at) != lanes);
        let loops = loops.map(|&at| (at, extents[at])).collect();
        let mut sums = Reader { table: sweep.table(b, &held), loops, has_lanes: is_parallel };

        let Combiner { op: kind, element } = *combiner;
        let multiplier = Combiner { op: Plain::multiplication(element), element };
        // A 16-bit FMA is emulated, so it is used only where it is promised.
        let may_fuse = self.environment.fp != FpMode::Strict && element.bits() > 16;
        let fuses = kind == Plain::AddF && is_parallel && (*fused || may_fuse);
        sweep.run(b, &sizes, |counters| {
            let mut point = vec![Ty::I64.zero(); extents.len()];
            order.iter().zip(counters).for_each(|(&at, &counter)| point[at] = counter);
            let terms = factors.iter().map(|factor| factor.read(b, &point, row)).collect_vec();
            let mask = mask.as_ref().map(|mask| mask.read(b, &point, row));
            let at = sums.position(b, &point);
            let old = sums.table.row(b, at);
            let product =
                || terms[1..].iter().fold(terms[0], |x, &y| self.combine(multiplier, x, y));
            let new = match terms[..] {
                _ if !is_parallel => self.reduce(*combiner, Some(old), product(), mask),
                [x, y] if fuses => self.apply(Plain::Fma.into(), &[element; 3], &[x, y, old]),
                _ => self.combine(*combiner, old, product()),
            };
            let new = mask.filter(|_| is_parallel).map_or(new, |mask| b.select(mask, new, old));
            sums.table.set_row(b, at, new);
        });
        let held = sums.table.into_rows(b);
        Ok(if is_parallel {
            held
        } else {
            Vector::assemble(b, result.vector.shape.clone(), &held).rows
        })
    }
}

/// `vector` with the first loops along its axes.
fn in_order(vector: &Vector) -> Indexed {
    Indexed { vector: vector.clone(), loops: (0..vector.shape.axes.len()).collect() }
}
