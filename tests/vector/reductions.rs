//! Steps that combine lanes.

use itertools::Itertools;

use crate::arithmetic::{UNFUSED, exclude_extremes};
use crate::generator::{Generator, Step};
use crate::types::Element::{self, Index};
use crate::types::{BOOL, Type, Value};

pub(crate) const STEPS: &[Step] = &[
    (reduction, 4),
    (multi_reduction, 3),
    (scan, 2),
    (outer_product, 2),
    (contract, 4),
    (matrix_multiply, 1),
];

fn kind(g: &Generator, element: Element) -> &'static str {
    let kind = match element.is_float() {
        true => g.word("add mul minnumf maxnumf minimumf maximumf"),
        false => g.word("add mul minsi minui maxsi maxui and or xor"),
    };
    exclude_extremes(g, kind, element);
    kind
}

/// Adds the op in `text`, within a `vector.mask` over the lanes of `steps` if there are any.
pub(crate) fn masked(g: &Generator, steps: Option<&Type>, ty: &Type, text: String) -> Value {
    let Some(mask) = steps.map(|steps| g.mask(steps)) else { return g.op(ty, text) };
    g.op(ty, format!("vector.mask {mask} {{ {text} }} : {} -> {ty}", mask.ty))
}

/// Either zero is the lesser of the two for `minnumf` and `maxnumf`.
fn show(g: &Generator, kind: &str, result: &Value) {
    g.show(&if kind.ends_with("numf") { g.unsigned_zeros(result) } else { result.clone() });
}

fn exclude_masked_reduction(g: &Generator, kind: &str, element: Element) {
    g.exclude(element == Index, "has no lowering for a masked reduction of indices");
    g.exclude(
        kind.ends_with("mumf"),
        "puts a finite number in the masked lanes of `minimumf` and `maximumf`",
    );
}

fn reduction(g: &Generator) {
    let source = g.source(0..=1, true);
    let (from, to) = (&source.ty, Type::scalar(source.ty.element));
    let (kind, is_masked) = (kind(g, to.element), from.rank() == 1 && g.one_in(3));
    // With no lane on and no accumulator, there is no number to give.
    let has_accumulator = g.one_in(2) || (is_masked && kind.ends_with('f'));
    let accumulator = if has_accumulator { format!(", {}", g.value(&to)) } else { String::new() };
    if is_masked {
        exclude_masked_reduction(g, kind, to.element);
    }
    let text = format!("vector.reduction <{kind}>, {source}{accumulator} : {from} into {to}");
    let result = masked(g, is_masked.then_some(from), &to, text);
    // A sum may start from either zero.
    show(
        g,
        kind,
        &if kind == "add" && !has_accumulator { g.unsigned_zeros(&result) } else { result },
    );
}

fn multi_reduction(g: &Generator) {
    let source = g.source(1..=4, true);
    let (from, kind) = (&source.ty, kind(g, source.ty.element));
    let surely = g.size(0..=from.rank() - usize::from(!g.one_in(10)));
    let (reduced, kept): (Vec<_>, Vec<_>) =
        (0..from.rank()).partition(|&axis| axis == surely || g.one_in(3));
    g.exclude(reduced.is_empty(), "drops the accumulator of a reduction over no axes");
    let mut to =
        Type::shaped(kept.iter().map(|&axis| from.shape[axis]).collect_vec(), from.element);
    to.scalable = from.scalable && kept.contains(&(from.rank() - 1));
    let text = format!(
        "vector.multi_reduction <{kind}>, {source}, {} {reduced:?} : {from} to {to}",
        g.value(&to)
    );
    let is_masked = g.one_in(3);
    if is_masked && from.rank() == 1 {
        exclude_masked_reduction(g, kind, to.element);
    }
    show(g, kind, &masked(g, is_masked.then_some(from), &to, text));
}

fn scan(g: &Generator) {
    let source = g.source(1..=3, false);
    let (ty, kind) = (&source.ty, kind(g, source.ty.element));
    let (axis, inclusive, mut rest) = (g.size(0..=ty.rank() - 1), g.one_in(2), ty.clone());
    rest.shape.remove(axis);
    let text = format!(
        "vector.scan <{kind}>, {source}, {} {{inclusive = {inclusive}, reduction_dim = {axis}}} : {ty}, {rest}",
        g.value(&rest)
    );
    g.ops(&[ty.clone(), rest], text).iter().for_each(|result| show(g, kind, result));
}

fn outer_product(g: &Generator) {
    let element = g.element(|_| true);
    let row = g.ty(1..=1, element);
    let (lhs, rhs, ty) = match g.size(0..=3) {
        0 => (row.clone(), Type::scalar(element), row),
        rows => (Type::vector([rows], element), row.clone(), row.reshaped([rows, row.shape[0]])),
    };
    let (kind, accumulates) = (kind(g, element), !g.one_in(4));
    g.exclude(
        accumulates && kind.ends_with("mumf"),
        "can pick the wrong zero in an outer product's `minimumf` or `maximumf`",
    );
    g.exclude(accumulates && kind == "add" && element.is_float() && element.bits() == 16, UNFUSED);
    let accumulator = if accumulates { format!(", {}", g.value(&ty)) } else { String::new() };
    let text = format!(
        "vector.outerproduct {}, {}{accumulator} {{kind = #vector.kind<{kind}>}} : {lhs}, {rhs}",
        g.value(&lhs),
        g.value(&rhs)
    );
    show(g, kind, &masked(g, (accumulates && g.one_in(3)).then_some(&ty), &ty, text));
}

/// A contraction may take its terms in any order, so its floats are small enough to stay exact.
fn factor(g: &Generator, ty: &Type) -> Value {
    if ty.element.is_float() {
        g.drawn(ty, || g.pick(&[-2., -1., 0., 1., 2., 4.]))
    } else {
        g.value(ty)
    }
}

fn contract(g: &Generator) {
    let element = g.element(|_| true);
    let widens = |from: Element| {
        from.is_float() == element.is_float() && from.bits() < element.bits() && element != Index
    };
    let narrow =
        if g.one_in(4) { g.element(|from| from == element || widens(from)) } else { element };
    // For each loop, whether it indexes the two factors and the result.
    let roles = [[true, true, false], [true, false, true], [false, true, true], [true; 3]];
    let loops =
        (0..g.size(1..=4)).map(|at| if at == 0 { roles[0] } else { g.pick(&roles) }).collect_vec();
    let loops = g.shuffled(0..loops.len()).into_iter().map(|at| loops[at]).collect_vec();
    let extents = loops
        .iter()
        .map(|_| {
            g.size(1..=if loops.len() > 2 { 2 } else { 3 })
                + usize::from(g.one_in(8) && loops.len() < 3)
        })
        .collect_vec();
    let axes =
        [0, 1, 2].map(|operand| g.shuffled((0..loops.len()).filter(|&at| loops[at][operand])));
    let ty = |operand: usize, element| {
        Type::shaped(axes[operand].iter().map(|&at| extents[at]).collect_vec(), element)
    };
    let (lhs, rhs, result) = (ty(0, narrow), ty(1, narrow), ty(2, element));

    let names = |loops: &[usize]| loops.iter().map(|at| format!("d{at}")).join(", ");
    let all = names(&(0..loops.len()).collect_vec());
    let maps =
        axes.iter().map(|axes| format!("affine_map<({all}) -> ({})>", names(axes))).join(", ");
    let iterators =
        loops.iter().map(|role| if role[2] { "parallel" } else { "reduction" }).collect_vec();
    let kind = if g.one_in(6) { kind(g, element) } else { "add" };
    g.exclude(
        kind != "add" || narrow != element || element == Index,
        "lowers only contractions that add, in one type other than `index`",
    );
    let text = format!(
        "vector.contract {{indexing_maps = [{maps}], iterator_types = {iterators:?}, kind = #vector.kind<{kind}>}} \
         {}, {}, {} : {lhs}, {rhs} into {result}",
        factor(g, &lhs),
        factor(g, &rhs),
        factor(g, &result)
    );
    let steps = g.one_in(4).then(|| Type::vector(extents, BOOL));
    g.show(&g.unsigned_zeros(&masked(g, steps.as_ref(), &result, text)));
}

fn matrix_multiply(g: &Generator) {
    let ([m, k, n], element) = ([(); 3].map(|()| g.size(1..=3)), g.element(|it| it != Index));
    let [lhs, rhs, ty] = [m * k, k * n, m * n].map(|lanes| Type::vector([lanes], element));
    let rest = format!(
        "{}, {} {{lhs_rows = {m} : i32, lhs_columns = {k} : i32, rhs_columns = {n} : i32}} : ({lhs}, {rhs}) -> {ty}",
        factor(g, &lhs),
        factor(g, &rhs)
    );
    let product = g.respelled(
        &ty,
        format!("vector.matrix_multiply {rest}"),
        format!("llvm.intr.matrix.multiply {rest}"),
    );
    g.show(&g.unsigned_zeros(&product));
}
