//! Steps that make and rearrange lanes.

use itertools::Itertools;

use crate::generator::{Generator, Step};
use crate::types::Element::{Index, Int};
use crate::types::{Type, Value};

pub(crate) const STEPS: &[Step] = &[
    (make, 2),
    (broadcast, 2),
    (bitcast, 2),
    (shape_cast, 1),
    (transpose, 2),
    (shuffle, 2),
    (extract_or_insert, 3),
    (slice, 3),
    (interleave, 2),
    (elements, 1),
    (old_elements, 1),
    (flat_transpose, 1),
    (print, 1),
];

const FOLDS_WITHOUT_AXES: &str = "can crash as it folds a transpose or a shuffle without axes";

fn make(g: &Generator) {
    g.show(&match g.size(0..=4) {
        0 => {
            let ty = g.ty(1..=1, Index);
            g.op(&ty, format!("vector.step : {ty}"))
        }
        1 => g.respelled(&Type::scalar(Index), "vector.vscale", "arith.constant 1 : index"),
        _ => g.mask(&g.ty(0..=3, Index)),
    });
}

fn broadcast(g: &Generator) {
    let to = g.ty(0..=4, g.element(|_| true));
    if g.one_in(3) {
        let number = g.value(&Type::scalar(to.element));
        let today = format!("vector.broadcast {number} : {} to {to}", to.element);
        let ours =
            if g.one_in(2) { format!("vector.splat {number} : {to}") } else { today.clone() };
        return g.show(&g.respelled(&to, ours, today));
    }
    let kept = &to.shape[g.size(0..=to.rank())..];
    let mut from =
        to.reshaped(kept.iter().map(|&size| if g.one_in(3) { 1 } else { size }).collect_vec());
    from.scalable &= from.shape.last() == to.shape.last();
    g.show(&g.cast("vector.broadcast", &g.value(&from), &to));
}

fn bitcast(g: &Generator) {
    let (from, to) = (g.element(|it| it != Index), g.element(|it| it != Index));
    let mut source = g.ty(usize::from(from.bits() != to.bits())..=3, from);
    let mut result = source.of(to);
    if let Some(last) = source.rank().checked_sub(1) {
        let bits = from.bits().max(to.bits()) as usize * source.shape[last].min(2);
        source.shape[last] = bits / from.bits() as usize;
        result.shape[last] = bits / to.bits() as usize;
    }
    g.show(&g.cast("vector.bitcast", &g.settled(&g.value(&source)), &result));
}

fn shape_cast(g: &Generator) {
    let source = g.source(0..=4, true);
    // A scalable axis stays the last, and as long.
    let kept = source.ty.shape.last().copied().filter(|_| source.ty.scalable);
    let mut left = source.ty.lanes() / kept.unwrap_or(1);
    let mut shape = Vec::new();
    for _ in 0..g.size(0..=2) {
        shape.push(
            g.pick(&(1..=left.min(4)).filter(|&size| left.is_multiple_of(size)).collect_vec()),
        );
        left /= shape[shape.len() - 1];
    }
    shape.extend((left > 1).then_some(left).into_iter().chain(kept));
    g.show(&g.cast("vector.shape_cast", &source, &source.ty.reshaped(shape)));
}

fn transpose(g: &Generator) {
    let source = g.source(0..=4, true);
    let (from, rank) = (&source.ty, source.ty.rank());
    g.exclude(rank == 0, FOLDS_WITHOUT_AXES);
    let moved = rank - usize::from(from.scalable);
    let order = g.shuffled(0..moved).into_iter().chain(moved..rank).collect_vec();
    let to = from.reshaped(order.iter().map(|&axis| from.shape[axis]).collect_vec());
    g.show(&g.op(&to, format!("vector.transpose {source}, {order:?} : {from} to {to}")));
}

fn shuffle(g: &Generator) {
    let a = g.source(0..=3, false);
    g.exclude(a.ty.rank() == 0, FOLDS_WITHOUT_AXES);
    let with_rows = |rows| {
        a.ty.reshaped([rows].into_iter().chain(a.ty.shape.iter().copied().skip(1)).collect_vec())
    };
    let b = g.value(&if a.ty.rank() == 0 { a.ty.clone() } else { with_rows(g.size(1..=4)) });
    let rows = |value: &Value| value.ty.shape.first().copied().unwrap_or(1);
    let count = g.size(1..=if a.ty.rank() > 1 { 3 } else { 12 });
    let mask = (0..count).map(|_| g.size(0..=rows(&a) + rows(&b) - 1)).collect_vec();
    g.show(
        &g.op(&with_rows(count), format!("vector.shuffle {a}, {b} {mask:?} : {}, {}", a.ty, b.ty)),
    );
}

fn extract_or_insert(g: &Generator) {
    let whole = g.source(0..=4, true);
    let (ty, depth) = (&whole.ty, g.size(0..=whole.ty.rank()));
    let coordinate = |axis: usize| {
        let at = g.size(0..=ty.shape[axis] - 1);
        if !g.one_in(3) {
            return at.to_string();
        }
        g.exclude(axis + 1 < ty.rank(), "has no lowering for a dynamic position among rows");
        g.index(at as i64).name
    };
    let position = (0..depth).map(coordinate).join(", ");
    let part = Type { is_vector: depth < ty.rank(), ..ty.reshaped(&ty.shape[depth..]) };
    g.show(&match g.one_in(2) {
        true => g.op(&part, format!("vector.extract {whole}[{position}] : {part} from {ty}")),
        false => {
            g.exclude(
                depth > 0
                    && part.is_vector
                    && ty.rank() > 2
                    && ty.shape[..ty.rank() - 1].contains(&1),
                "can crash as it folds an insert of rows beside a unit axis",
            );
            // Such a vector reaches upstream as a transfer, which it unrolls into inserts.
            g.exclude(ty.scalable && ty.rank() > 1, "can crash as it folds a chain of inserts");
            let value = g.value(&part);
            g.op(ty, format!("vector.insert {value}, {whole}[{position}] : {part} into {ty}"))
        }
    });
}

fn slice(g: &Generator) {
    let whole = g.source(1..=4, true);
    let (ty, rank) = (&whole.ty, whole.ty.rank());
    let (extracts, count) = (g.one_in(2), g.size(1..=rank));
    let size = |axis: usize| match ty.shape[axis] {
        size if (extracts && axis >= count) || (ty.scalable && axis + 1 == rank) => size,
        _ if !extracts && axis + count < rank => 1,
        size => g.size(1..=size),
    };
    let sizes = (0..rank).map(size).collect_vec();
    let offsets = (0..rank).map(|axis| g.size(0..=ty.shape[axis] - sizes[axis])).collect_vec();
    let strides = vec![1; count];
    g.show(&if extracts {
        let (part, offsets, sizes) = (ty.reshaped(&sizes[..]), &offsets[..count], &sizes[..count]);
        let window = format!("{{offsets = {offsets:?}, sizes = {sizes:?}, strides = {strides:?}}}");
        g.op(&part, format!("vector.extract_strided_slice {whole} {window} : {ty} to {part}"))
    } else {
        let part = g.value(&ty.reshaped(&sizes[rank - count..]));
        let window = format!("{{offsets = {offsets:?}, strides = {strides:?}}}");
        g.op(
            ty,
            format!("vector.insert_strided_slice {part}, {whole} {window} : {} into {ty}", part.ty),
        )
    });
}

fn interleave(g: &Generator) {
    let a = g.source(0..=3, true);
    let (half, mut shape) = (&a.ty, a.ty.shape.clone());
    let last = shape.pop().unwrap_or(1);
    let whole = half.reshaped([&shape[..], &[2 * last]].concat());
    if g.one_in(2) {
        let b = g.value(half);
        return g.show(&g.op(&whole, format!("vector.interleave {a}, {b} : {half} -> {whole}")));
    }
    g.exclude(half.element == Index, "has no lowering for a deinterleave of indices");
    let half = half.reshaped([&shape[..], &[last]].concat());
    let text = format!("vector.deinterleave {} : {whole} -> {half}", g.value(&whole));
    g.ops(&[half.clone(), half], text).iter().for_each(|lanes| g.show(lanes));
}

fn elements(g: &Generator) {
    let source = g.source(0..=3, false);
    let ty = &source.ty;
    let types = vec![Type::scalar(ty.element); ty.lanes()];
    let lanes = g.ops(&types, format!("vector.to_elements {source} : {ty}"));
    let lanes = lanes.iter().map(|_| g.pick(&lanes)).join(", ");
    g.show(&g.op(ty, format!("vector.from_elements {lanes} : {ty}")));
}

fn old_elements(g: &Generator) {
    let whole = g.source(0..=1, true);
    let (ty, element) = (&whole.ty, Type::scalar(whole.ty.element));
    let (old, new) = ty.shape.first().map_or_else(Default::default, |&size| {
        let (at, kind) = (g.size(0..=size - 1), g.pick(&[Int(8), Int(32), Int(64), Index]));
        (format!("{} : {kind}", g.holding(&Type::scalar(kind), &[at as u64])), at.to_string())
    });
    g.show(&if g.one_in(2) {
        let ours = format!("vector.extractelement {whole}[{old}] : {ty}");
        g.respelled(&element, ours, format!("vector.extract {whole}[{new}] : {element} from {ty}"))
    } else {
        let value = g.value(&element);
        let ours = format!("vector.insertelement {value}, {whole}[{old}] : {ty}");
        g.respelled(
            ty,
            ours,
            format!("vector.insert {value}, {whole}[{new}] : {element} into {ty}"),
        )
    });
}

fn flat_transpose(g: &Generator) {
    let (rows, columns) = (g.size(1..=4), g.size(1..=4));
    let ty = Type::vector([rows * columns], g.element(|it| it != Index));
    let operand =
        format!("{} {{rows = {rows} : i32, columns = {columns} : i32}} : {ty}", g.value(&ty));
    let ours = format!("vector.flat_transpose {operand} -> {ty}");
    g.show(&g.respelled(&ty, ours, format!("llvm.intr.matrix.transpose {operand} into {ty}")));
}

fn print(g: &Generator) {
    let vector = g.settled(&g.source(0..=3, true));
    let number = g.settled(&g.value(&Type::scalar(g.element(|_| true))));
    let mark = g.word("no_punctuation newline comma open close");
    g.line(format!("vector.print {number} : {} punctuation <{mark}>", number.ty));
    g.print(&vector);
}
