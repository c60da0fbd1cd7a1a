//! Steps that move vectors to and from memrefs and tensors.

use itertools::Itertools;

use crate::generator::{Generator, Step};
use crate::reductions::masked;
use crate::types::Element::{Index, Int};
use crate::types::{BOOL, Type, sizes};
use crate::views::Memory;

pub(crate) const STEPS: &[Step] = &[(whole, 3), (masked_rows, 4), (scattered, 4), (transfer, 9)];

/// The shape of a memref with room for `block` on its last axes, and where the block starts.
fn room_for(g: &Generator, block: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let block = [&vec![1; usize::from(block.len() < 3 && g.one_in(3))], block].concat();
    let start = block.iter().map(|_| g.size(0..=1)).collect_vec();
    (
        block.iter().zip(&start).map(|(size, at)| size + at + usize::from(g.one_in(3))).collect(),
        start,
    )
}

fn whole(g: &Generator) {
    let ty = g.ty(0..=3, g.element(|it| it != BOOL));
    let (shape, start) = room_for(g, &ty.shape);
    let memory = Memory::new(g, ty.element, &shape, false);
    let (place, memref) = (format!("{memory}[{}]", g.indices(&start)), &memory.ty);
    if g.one_in(2) {
        return g.show(&g.load(&ty, &place, memref));
    }
    let value = g.value(&ty);
    let store = format!("vector.store {value}, {place} : {memref}, {ty}");
    let transfer =
        format!("vector.transfer_write {value}, {place} {} : {ty}, {memref}", ty.in_bounds());
    g.lines([store.clone(), if ty.rank() < 2 { store } else { transfer }]);
    memory.show(g);
}

fn masked_rows(g: &Generator) {
    let op = g.word("maskedload maskedstore expandload compressstore");
    let mut ty = g.ty(1..=if g.one_in(4) { 2 } else { 1 }, g.element(|it| it != BOOL));
    ty.scalable &= op.starts_with("masked");
    g.exclude(ty.rank() > 1, "has no lowering for a masked access to several rows");
    // Lanes that are off may lie past the end.
    let (mut block, overhangs) = (ty.shape.clone(), g.one_in(3));
    block.iter_mut().filter(|_| overhangs).for_each(|size| *size = g.size(1..=*size));
    let mut mask = g.mask(&ty);
    if overhangs {
        let inside =
            g.op(&mask.ty, format!("vector.create_mask {} : {}", g.indices(&block), mask.ty));
        mask = g.apply("arith.andi", &[&mask, &inside]);
    }
    let (shape, start) = room_for(g, &block);
    let memory = Memory::new(g, ty.element, &shape, false);
    let text = format!(
        "vector.{op} {memory}[{}], {mask}, {} : {}, {}, {ty}",
        g.indices(&start),
        g.value(&ty),
        memory.ty,
        mask.ty
    );
    if op.ends_with("load") {
        return g.show(&g.op(&ty, format!("{text} into {ty}")));
    }
    g.line(text);
    memory.show(g);
}

/// Offsets go both ways, and collide. Those of lanes that are off go far outside.
fn scattered(g: &Generator) {
    let ty = g.ty(1..=if g.one_in(2) { 2 } else { 1 }, g.element(|_| true));
    let length = g.size(1..=9);
    let (shape, mut start) = room_for(g, &[length]);
    let first = g.size(0..=length - 1);
    *start.last_mut().unwrap() += first;
    let kind = ty.of(g.pick(&[Int(8), Int(16), Int(32), Int(64), Index]));
    let (mask, near) =
        (g.mask(&ty), g.drawn(&kind, || g.size(0..=length - 1) as f64 - first as f64));
    let offsets = g.op(
        &kind,
        format!("arith.select {mask}, {near}, {} : {}, {kind}", g.value(&kind), mask.ty),
    );
    let memory = Memory::new(g, ty.element, &shape, false);
    let operands = format!(
        "{memory}[{}] [{offsets}], {mask}, {} : {}, {kind}, {}, {ty}",
        g.indices(&start),
        g.value(&ty),
        memory.ty,
        mask.ty
    );
    if g.one_in(2) {
        return g.show(&g.op(&ty, format!("vector.gather {operands} into {ty}")));
    }
    g.exclude(ty.rank() > 1, "has no lowering for a masked access to several rows");
    g.line(format!("vector.scatter {operands}"));
    memory.show(g);
}

/// How a transfer lays a vector over its base.
struct Transfer {
    vector: Type,
    base: Vec<usize>,
    start: Vec<usize>,
    attributes: String,
    /// The lanes of a mask, unless the vector follows no axis of the base.
    steps: Option<Type>,
    /// Whether the vector leaves out an axis of the base that lies after one which it follows.
    has_gap: bool,
}

impl Transfer {
    fn new(g: &Generator, writes: bool) -> Self {
        let vector = g.ty(usize::from(!g.one_in(5))..=3, g.element(|it| it != BOOL));
        let rank = (vector.rank() + g.size(0..=1)).min(3);
        let is_permuted = !vector.scalable && g.one_in(2);
        let order = if is_permuted { g.shuffled(0..rank) } else { (0..rank).collect() };
        let repeats = || is_permuted && !writes && g.one_in(5);
        let axes = order[rank - vector.rank()..]
            .iter()
            .map(|&axis| (!repeats()).then_some(axis))
            .collect_vec();

        let start = (0..rank).map(|_| g.size(0..=1)).collect_vec();
        let mut base = start.iter().map(|at| at + 1).collect_vec();
        let in_bounds = axes.iter().map(|axis| axis.is_none() || g.one_in(2)).collect_vec();
        for ((axis, &size), &inside) in axes.iter().zip(&vector.shape).zip(&in_bounds) {
            let Some(axis) = *axis else { continue };
            let room = if inside { size + g.size(0..=1) } else { g.size(0..=size) };
            base[axis] = (start[axis] + room).max(1);
        }
        let names = |axes: &[Option<usize>]| {
            axes.iter().map(|axis| axis.map_or("0".into(), |at| format!("d{at}"))).join(", ")
        };
        let map = format!(
            "affine_map<({}) -> ({})>",
            names(&(0..rank).map(Some).collect_vec()),
            names(&axes)
        );
        let followed = axes.iter().zip(&vector.shape).filter(|(axis, _)| axis.is_some()).sorted();
        let steps = Some(vector.reshaped(followed.map(|(_, &size)| size).collect_vec()))
            .filter(|it| it.rank() > 0);
        let attributes = format!("{{in_bounds = {in_bounds:?}, permutation_map = {map}}}");
        let followed = axes.iter().flatten().count();
        let has_gap = axes.iter().flatten().min().is_some_and(|first| first + followed < rank);
        Self { vector, base, start, attributes, steps, has_gap }
    }
}

fn transfer(g: &Generator) {
    let writes = g.one_in(2);
    let Transfer { vector: ty, base: shape, start, attributes, steps, has_gap } =
        Transfer::new(g, writes);
    let element = ty.element;
    let may_skip = ty.rank() > 0 || g.one_in(4);
    g.exclude(may_skip && steps.is_none(), "has no lowering for a strided transfer of one element");
    let memory = (!g.one_in(4)).then(|| Memory::new(g, element, &shape, may_skip));
    let (base, base_ty) = memory.as_ref().map_or_else(
        || {
            let ty = format!("tensor<{}{element}>", sizes(&shape));
            let value = element.dense(&shape, &g.numbers(element, shape.iter().product()));
            (g.named(format!("arith.constant {value} : {ty}")), ty)
        },
        |memory| (memory.to_string(), memory.ty.clone()),
    );
    let steps = steps.filter(|_| g.one_in(2));
    g.exclude(
        has_gap && ty.rank() > 1 && steps.is_some(),
        "misplaces the mask of a transfer that skips an axis",
    );
    g.exclude(
        writes && memory.is_none() && steps.is_some(),
        "can lose the elements of a tensor that a mask keeps",
    );
    let (own, outer) = if g.one_in(2) { (steps, None) } else { (None, steps) };
    let mask = own.map_or(String::new(), |steps| format!(", {}", g.mask(&steps)));
    let (place, padding) =
        (format!("{base}[{}]", g.indices(&start)), g.value(&Type::scalar(element)));
    if !writes {
        let text =
            format!("vector.transfer_read {place}, {padding}{mask} {attributes} : {base_ty}, {ty}");
        return g.show(&masked(g, outer.as_ref(), &ty, text));
    }
    let mut text = format!(
        "vector.transfer_write {}, {place}{mask} {attributes} : {ty}, {base_ty}",
        g.value(&ty)
    );
    if let Some(mask) = outer.map(|steps| g.mask(&steps)) {
        let result = if memory.is_some() { String::new() } else { format!(" -> {base_ty}") };
        text = format!("vector.mask {mask} {{ {text} }} : {}{result}", mask.ty);
    }
    if let Some(memory) = memory {
        g.line(text);
        return memory.show(g);
    }
    // The tensor that was written to must stay as it was.
    let (all, origin) = (Type::vector(&shape[..], element), g.indices(&vec![0; shape.len()]));
    let in_bounds = all.in_bounds();
    for tensor in [g.named(text), base] {
        g.show(&g.op(
            &all,
            format!(
                "vector.transfer_read {tensor}[{origin}], {padding} {in_bounds} : {base_ty}, {all}"
            ),
        ));
    }
}
