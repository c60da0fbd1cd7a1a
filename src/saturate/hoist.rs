//! Hoisting of padding: a pad inside loops is a slice of a packed tensor built before them.
//!
//! Rules see one block at a time, so this works on `ir`, before it is encoded. A pad leaves an
//! `scf.for` if its source, amounts and value depend neither on that loop's index nor on any value
//! that a loop carries. The inner loops that it does depend on are run once beforehand, to pack one
//! tile for each of their iterations. A tile that is used transposed is packed transposed.
//!
//! Every loop on the way must have constant bounds and run at least once. So the packed tensor has
//! a known size, and nothing is computed that the program would not have computed.

use itertools::{Itertools, chain};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cost::Machine;
use crate::ir::{Attribute, Block, Builder, Mixed, Op, Plain, Type, Value, Window};
use crate::term::{Dim, TermType};

/// The name by which reports count it and users turn it off.
pub(crate) const HOIST_PADDING: &str = "hoist-padding";

/// `block` with every pad hoisted that `model` finds worth it, and their number. `None` if there is
/// no such pad.
pub(crate) fn hoist_padding(block: &Block, model: &Machine) -> Option<(Block, usize)> {
    let mut hoister = Hoister { model, constants: FxHashMap::default(), hoisted: 0 };
    let mut has_loop = false;
    for op in &block.ops {
        op.walk(&mut |op| {
            has_loop |= op.name == "scf.for";
            if let ("arith.constant", [result]) = (&*op.name, &op.results[..])
                && *result.ty() == Type::INDEX
                && let Some(number) = op.property("value").and_then(Attribute::as_int)
            {
                hoister.constants.insert(result.clone(), number);
            }
        });
    }
    let mut block = has_loop.then(|| block.clone())?;
    hoister.visit(&mut block);
    (hoister.hoisted > 0).then_some((block, hoister.hoisted))
}

/// The iterations of an `scf.for` with constant bounds.
#[derive(Clone)]
struct Loop {
    index: Value,
    start: i64,
    step: i64,
    trips: i64,
}

/// One loop around an op: its body, and the place there of the op or of the next loop.
struct Level<'a> {
    of: Loop,
    body: &'a Block,
    at: usize,
}

impl Level<'_> {
    /// Whether `op`, the one at this place, is a pad or the transpose of one, and has a reader.
    fn makes_tile(&self, op: &Op) -> bool {
        let (before, after) = self.body.ops.split_at(self.at);
        let is_source = |pad: &Op| is_pad(pad) && pad.results.first() == op.operands.first();
        let is_tile = is_pad(op) || op.name == "linalg.transpose" && before.iter().any(is_source);
        is_tile && after.iter().any(|later| reads(later).any(|value| op.results.contains(&value)))
    }
}

fn is_pad(op: &Op) -> bool {
    op.name == "tensor.pad" && !op.has_effects()
}

/// The values that `op` and its regions take from outside.
fn reads(op: &Op) -> impl Iterator<Item = Value> {
    chain(op.operands.clone(), Block::captures(op.blocks()))
}

/// A pad that is to leave a loop.
struct Hoist {
    /// Its place in the loop: that of each inner loop, and then its own.
    path: Vec<usize>,
    /// The loops that it depends on, outermost first.
    packed: Vec<Loop>,
    /// The ops inside the loop that it depends on, in order, and then itself.
    ops: Vec<Op>,
    tile: Value,
}

struct Hoister<'a> {
    model: &'a Machine,
    constants: FxHashMap<Value, i64>,
    hoisted: usize,
}

impl Hoister<'_> {
    /// Outer loops come first, so that a pad leaves as many loops as it can.
    fn visit(&mut self, block: &mut Block) {
        for mut op in std::mem::take(&mut block.ops) {
            while let Some(hoist) = self.find(&op, &mut Vec::new()) {
                block.ops.extend(hoist.apply(&mut op));
                self.hoisted += 1;
            }
            op.blocks_mut().for_each(|inner| self.visit(inner));
            block.ops.push(op);
        }
    }

    /// The last pad in `op` that should leave the first of the loops `around` it, or else `op`.
    fn find<'a>(&self, op: &'a Op, around: &mut Vec<Level<'a>>) -> Option<Hoist> {
        if around.last().is_some_and(|level| level.makes_tile(op)) {
            return self.plan(op, around);
        }
        let (of, body) = self.counted_loop(op)?;
        // Backwards, so that a transpose takes its pad along.
        body.ops.iter().enumerate().rev().find_map(|(at, inner)| {
            around.push(Level { of: of.clone(), body, at });
            let found = self.find(inner, around);
            around.pop();
            found
        })
    }

    fn counted_loop<'a>(&self, op: &'a Op) -> Option<(Loop, &'a Block)> {
        let bounds = op.operands.first_chunk::<3>().filter(|_| op.name == "scf.for")?;
        // Small bounds compare alike signed and unsigned, and nothing overflows.
        let small = |bound| u32::try_from(*self.constants.get(bound)?).ok().map(i64::from);
        let [start, end, step] = bounds.each_ref().map(small);
        let (start, end, step, body) = (start?, end?, step?, op.body(0).ok()?);
        let trips = (end - start + step - 1).checked_div(step).filter(|&trips| trips > 0)?;
        Some((Loop { index: body.arguments.first()?.clone(), start, step, trips }, body))
    }

    fn plan(&self, pad: &Op, around: &[Level<'_>]) -> Option<Hoist> {
        let (outermost, tile) = (around.first()?, pad.only_result().ok()?);
        let mut needed: FxHashSet<_> = reads(pad).collect();
        let (mut ops, mut packed) = (vec![pad], Vec::new());
        for Level { of, body, at } in around.iter().rev() {
            for op in body.ops[..*at].iter().rev() {
                if op.results.iter().any(|result| needed.contains(result)) {
                    needed.extend(reads(op));
                    ops.push(op);
                }
            }
            if body.arguments[1..].iter().any(|carried| needed.contains(carried)) {
                return None;
            }
            packed.extend(needed.contains(&of.index).then(|| of.clone()));
        }
        // An assertion before the pad may be what keeps its slice in bounds.
        let is_guarded =
            around.iter().any(|level| level.body.ops[..level.at].iter().any(Op::has_effects));
        let is_own = |op: &Op| is_pad(op) && op.results.first() == pad.operands.first();
        let is_movable = !is_guarded && ops[1..].iter().all(|op| only_locates(op) || is_own(op));
        if !is_movable || needed.contains(&outermost.of.index) {
            return None;
        }

        let ty = tile.ty().as_tensor()?;
        let shape = ty.shape.iter().map(|&size| Some(Dim::from(size? as i64)));
        let ty = TermType::new(ty.element, shape.collect::<Option<Vec<_>>>()?);
        let tiles = packed.iter().map(|of| of.trips as f64).product();
        let uses = around.iter().map(|level| level.of.trips as f64).product();
        self.model.packing_pays(&ty, tiles, uses).then(|| Hoist {
            path: around.iter().map(|level| level.at).collect(),
            packed: packed.into_iter().rev().collect(),
            ops: ops.into_iter().rev().cloned().collect(),
            tile: tile.clone(),
        })
    }
}

/// Whether `op` only computes a scalar or takes a slice, so that repeating it costs nothing.
fn only_locates(op: &Op) -> bool {
    let is_free = matches!(
        &*op.name,
        "tensor.extract_slice" | "tensor.cast" | "tensor.empty" | "arith.constant"
    ) || op.results.iter().all(|result| result.ty().as_scalar().is_some());
    is_free && op.regions.is_empty() && !op.has_effects()
}

impl Hoist {
    /// Replaces the pad in `outermost` with a slice. Returns the ops that go before that loop.
    fn apply(&self, outermost: &mut Op) -> Vec<Op> {
        let position = self.ops.last().and_then(|pad| pad.position);
        let (mut before, mut inside) = (Builder::at(position), Builder::at(position));
        let trips = self.packed.iter().map(|of| Mixed::Static(of.trips));
        let sizes = trips.chain(before.sizes(&self.tile)).collect_vec();
        let ty = self.tile.ty().element().map(|element| Type::of_sizes(&sizes, element));
        let empty = before.value(Op::new("tensor.empty", [], ty));
        let packed = self.pack(&mut before, empty, &mut Vec::new());

        let trip = |of: &Loop| {
            let [start, step] = [of.start, of.step].map(|n| inside.index(&Mixed::Static(n)));
            let distance = inside.apply(Plain::SubI, &[of.index.clone(), start]);
            inside.apply(Plain::DivUI, &[distance, step])
        };
        let trips = self.packed.iter().map(trip).collect_vec();
        let slice = self.window(&mut inside, &trips).extract(&packed, |axis| axis < trips.len());
        inside.push(Op { results: vec![self.tile.clone()], ..slice });
        if let Some((&at, loops)) = self.path.split_last() {
            let nest = loops.iter().fold(outermost, |op, &at| &mut op.regions[0].blocks[0].ops[at]);
            nest.regions[0].blocks[0].ops.splice(at..=at, inside.into_ops());
        }
        before.into_ops()
    }

    /// Where the tile for one trip of each packed loop is.
    fn window(&self, builder: &mut Builder, trips: &[Value]) -> Window {
        let sizes = chain(vec![Mixed::Static(1); trips.len()], builder.sizes(&self.tile));
        let mut window = Window::whole(sizes.collect());
        window.offsets.splice(..trips.len(), trips.iter().cloned().map(Mixed::Dynamic));
        window
    }

    /// Fills `dest` with the tiles, inside the packing loops that have come to `trips`.
    fn pack(&self, builder: &mut Builder, dest: Value, trips: &mut Vec<Value>) -> Value {
        if let Some(next) = self.packed.get(trips.len()) {
            let bounds = [0, next.trips, 1].map(|n| builder.index(&Mixed::Static(n)));
            let nest = Op::for_loop(bounds.each_ref(), &[dest], |builder, trip, carried| {
                trips.push(trip.clone());
                vec![self.pack(builder, carried[0].clone(), trips)]
            });
            return builder.value(nest);
        }
        let mut renamed = FxHashMap::default();
        for (of, trip) in self.packed.iter().zip(&*trips) {
            let [start, step] = [of.start, of.step].map(|n| builder.index(&Mixed::Static(n)));
            let distance = builder.apply(Plain::MulI, &[trip.clone(), step]);
            renamed.insert(of.index.clone(), builder.apply(Plain::AddI, &[start, distance]));
        }
        for mut op in self.ops.iter().cloned() {
            rename(&mut op, &mut renamed);
            builder.push(op);
        }
        let insert = self.window(builder, trips).insert(&renamed[&self.tile], &dest);
        builder.value(insert)
    }
}

/// Gives a copy of an op values of its own, and makes it read those of the copies before it.
fn rename(op: &mut Op, renamed: &mut FxHashMap<Value, Value>) {
    fn define(values: &mut [Value], renamed: &mut FxHashMap<Value, Value>) {
        for value in values {
            let old = std::mem::replace(value, Value::new(value.ty().clone()));
            renamed.insert(old, value.clone());
        }
    }
    for operand in &mut op.operands {
        *operand = renamed.get(operand).unwrap_or(operand).clone();
    }
    for block in op.blocks_mut() {
        define(&mut block.arguments, renamed);
        block.ops.iter_mut().for_each(|inner| rename(inner, renamed));
    }
    define(&mut op.results, renamed);
}
