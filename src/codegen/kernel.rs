//! A kernel's outer loops, and how they are split among threads.
//!
//! No sum is ever split between tasks, so results are the same on any number of threads.

use itertools::Itertools;

use super::emitter::{Emitter, dim};
use super::evaluate::Frame;
use super::memory::flat;
use super::product::Blocked;
use super::rows::{self, Strips};
use crate::fuse::{BufferId, Kernel, Setting, Stage, common_loops};
use crate::ir::{ElementType, Op, Type, Value};
use crate::term::{Dim, volume};

/// Handing a task to another thread, and its data to another cache, takes about a tenth of this.
const MIN_TASK_CYCLES: f64 = 10_000.0;
/// Enough that a thread which falls behind is soon helped out.
const TASKS_PER_THREAD: usize = 8;

/// Into about how many tasks to split work of so many `cycles`, if threads pay at all.
pub(super) fn wanted_tasks(cycles: f64, setting: Setting) -> Option<f64> {
    let tasks = (cycles / MIN_TASK_CYCLES).min((TASKS_PER_THREAD * setting.threads) as f64);
    (setting.threads > 1 && tasks >= 2.0).then_some(tasks)
}

impl Emitter {
    /// How many chunks of `size` cover `count`.
    pub(super) fn chunks(&mut self, count: &Dim, size: &Dim) -> Dim {
        match size.as_static() {
            Some(size) => self.pin(count.ceil_div(size)),
            None => self.quotient(&(count + size - Dim::ONE), size),
        }
    }

    /// The start and the end of the `nth` chunk of `size` in `count`.
    pub(super) fn chunk(&mut self, nth: &Dim, size: &Dim, count: &Dim) -> (Dim, Dim) {
        if count.is_at_most(size) {
            return (Dim::ZERO, count.clone());
        }
        let start = nth * size;
        let length = match count.exact_div(size) {
            Some(_) => size.clone(),
            None => self.pin((count - &start).minimum(size)),
        };
        (start.clone(), start + length)
    }

    /// Runs `body` at each position of `grid`.
    pub(super) fn tasks(
        &mut self,
        grid: &[Dim],
        threaded: bool,
        body: impl FnOnce(&mut Self, &[Dim]),
    ) {
        let count = volume(grid);
        let task = |emitter: &mut Self, number: Dim| {
            let position = emitter.unflatten(&number, grid);
            body(emitter, &position);
        };
        if threaded && count != 1 {
            self.parallel(&count, task)
        } else {
            self.each((&Dim::ZERO, &count), 1, task)
        }
    }
}

/// The emitter of a function of the kernel's buffers and then its symbols, and those arguments.
pub(super) fn enter(kernel: &Kernel) -> (Emitter, Vec<Value>) {
    let mut emitter = Emitter::default();
    let mut arguments = kernel.parameters.iter().map(|&it| Value::new(flat(it))).collect_vec();
    for symbol in kernel.symbols() {
        arguments.push(Value::new(Type::INDEX));
        emitter.symbols.insert(symbol, arguments[arguments.len() - 1].clone());
    }
    (emitter, arguments)
}

pub(super) fn function(name: &str, kernel: &Kernel, setting: Setting) -> Op {
    let (mut emitter, arguments) = enter(kernel);
    emit(&mut emitter, kernel, &arguments[..kernel.parameters.len()], setting);
    emitter.push(Op::new("func.return", [], []));
    emitter.finish(name, false, arguments)
}

/// Emits the kernel's work on the memrefs `arguments`.
pub(super) fn emit(emitter: &mut Emitter, kernel: &Kernel, arguments: &[Value], setting: Setting) {
    let buffers = arguments.iter().cloned().zip(kernel.parameters.iter().copied()).collect_vec();
    let first = Frame { stage: &kernel.stages[0], buffers: &buffers, setting, ahead: &[] };
    let shared = common_loops(&kernel.stages);
    if let Some(product) = Blocked::of(first).filter(|_| shared == 0) {
        return product.emit(emitter, &[]);
    }
    let loops = if shared > 0 { shared } else { first.stage.parallel };
    let extents = &first.stage.extents[..loops];
    let cycles: f64 = kernel.stages.iter().map(|stage| stage.cycles(setting)).sum();
    let whole = extents.iter().map(|extent| (Dim::ZERO, extent.clone())).collect_vec();
    let Some(wanted) = wanted_tasks(cycles, setting).filter(|_| loops > 0) else {
        return emit_task(emitter, kernel, first, &whole);
    };
    // One task for each position of the outermost loops, and for each chunk of the loop after them.
    let granule = |axis| if shared > 0 { 1 } else { first.granule(axis) };
    let enough = |axis: usize| granule(axis) > 1 || volume(&extents[..=axis]).estimate() >= wanted;
    let axis = (0..loops).find(|&axis| enough(axis)).unwrap_or(loops - 1);
    let pieces = (wanted / volume(&extents[..axis]).estimate().max(1.0)).ceil() as i64;
    let granules = extents[axis].ceil_div(pieces * granule(axis) as i64).maximum(&Dim::ONE);
    let size = emitter.pin(granules) * dim(granule(axis));
    let grid = [&extents[..axis], &[emitter.chunks(&extents[axis], &size)]].concat();
    emitter.tasks(&grid, true, |e, task| {
        let mut ranges = single(&task[..axis]);
        ranges.push(e.chunk(&task[axis], &size, &extents[axis]));
        ranges.extend_from_slice(&whole[axis + 1..]);
        emit_task(e, kernel, first, &ranges);
    });
}

/// The ranges that hold just `position`.
fn single(position: &[Dim]) -> Vec<(Dim, Dim)> {
    position.iter().map(|at| (at.clone(), at + &Dim::ONE)).collect()
}

/// Emits the part of the kernel within `ranges`: of the shared loops, or of its one stage's.
fn emit_task(emitter: &mut Emitter, kernel: &Kernel, first: Frame<'_>, ranges: &[(Dim, Dim)]) {
    if first.stage.shared == 0 {
        return first.emit_nest(emitter, ranges);
    }
    let strips = Strips::of(kernel, first.setting);
    let scratch =
        (kernel.parameters.len()..).zip(&kernel.scratch).map(|(at, (element, length))| {
            let copies = strips.as_ref().map_or(1, |strips| strips.copies(BufferId(at)));
            emitter.scratch(*element, &(length * &dim(copies)))
        });
    let scratch = scratch.collect_vec();
    let elements = kernel.scratch.iter().map(|(element, _)| *element);
    let own = scratch.iter().map(|scratch| scratch.memref.clone()).zip(elements);
    let buffers: Vec<(Value, ElementType)> = first.buffers.iter().cloned().chain(own).collect();
    let frame = Frame { buffers: &buffers, ..first };
    emit_loops(emitter, &kernel.stages, frame, strips.as_ref(), ranges);
    scratch.into_iter().for_each(|scratch| emitter.release(scratch));
}

/// Emits `stages` within `ranges` of the loops that they all share.
fn emit_loops(
    emitter: &mut Emitter,
    stages: &[Stage],
    frame: Frame<'_>,
    strips: Option<&Strips>,
    ranges: &[(Dim, Dim)],
) {
    let shared = ranges.len();
    let cut = strips.filter(|strips| strips.axis + 1 == shared);
    let step = |axis| cut.filter(|strips| strips.axis == axis).map_or(1, |strips| strips.rows);
    let ahead = rows::prefetches(stages, shared, step(shared - 1), frame.setting);
    emitter.each_position(ranges, &step, &vec![Dim::ZERO; shared], &mut |e, position| {
        let mut entered = single(position);
        let placed = cut.map(|strips| {
            let (first, end) = &mut entered[strips.axis];
            *end = e.pin((&*first + &dim(strips.rows)).minimum(&ranges[strips.axis].1));
            stages.iter().map(|stage| strips.place(stage, first)).collect_vec()
        });
        let mut done = 0;
        for run in placed.as_deref().unwrap_or(stages).chunk_by(|_, next| next.follows > shared) {
            let frame = Frame { stage: &run[0], ahead: &ahead[done], ..frame };
            let up_to = |loops: usize| {
                let inner = frame.stage.extents[shared..loops].iter();
                let inner = inner.map(|extent| (Dim::ZERO, extent.clone()));
                entered.iter().cloned().chain(inner).collect_vec()
            };
            match (run, Blocked::of(frame)) {
                ([_], Some(product)) => product.emit(e, position),
                ([stage], None) => frame.emit_nest(e, &up_to(stage.parallel)),
                _ => emit_loops(e, run, frame, strips, &up_to(common_loops(run))),
            }
            done += run.len();
        }
    });
}
