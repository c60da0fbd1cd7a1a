//! Work on a tensor tile by tile: in loops, packed, or through Winograd's transforms.

use std::slice;

use itertools::Itertools;

use super::emit::{ins_outs, list};
use super::pattern::{Pattern, operand};
use super::{Generator, Row};
use crate::program::{Rounding, Statement, Value};
use crate::types::{Format, Size, Type};

pub(super) const PRODUCERS: &[Row] = &[
    ("tiled", 2, tiled),
    ("forall", 2, forall),
    ("pack", 2, pack),
    ("unpack", 2, unpack),
    ("winograd", 1, winograd),
];

/// The list that has `at` for `axis`, and `others` for the rest of the axes of `ty`.
fn along(ty: &Type, axis: usize, at: &str, others: impl Fn(Size) -> String) -> String {
    let item = |(it, &size)| if it == axis { at.to_owned() } else { others(size) };
    list(ty.shape.iter().enumerate().map(item))
}

/// The slice of `ty` that starts at `offset` on `axis`, and is `length` long.
fn strip(g: &Generator, ty: &Type, axis: usize, offset: &str, length: &str) -> String {
    let offsets = along(ty, axis, offset, |_| "0".to_owned());
    let sizes = along(ty, axis, length, |size| g.mixed(size));
    format!("{offsets} {sizes} {}", list(vec![1; ty.rank()]))
}

/// A loop over tiles of which the last is padded, in another loop that the pads can leave.
fn tiled(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let axis = g
        .choose(0..ty.rank())
        .filter(|_| g.room(&ty.shape) > 1 && !ty.shape.contains(&0.into()))?;
    let (width, source) = (g.pick([2, 4, 8]), g.grow(&operand(operands, 0), ty));
    let (end, border) = (g.measure(ty.shape[axis]), g.like("splat", &ty.item()));
    // No argument may have this type, since its size changes from tile to tile.
    let ragged = ty.with_size(axis, Size { hidden: true, ..width.into() });
    let tile = ty.with_size(axis, width.into());
    let step = |at: &Value, dest: &[Value]| {
        let map = format!("affine_map<(at)[end] -> (end - at, {width})>");
        let length = g.op(&Type::INDEX, format!("affine.min {map}({at})[{end}]"));
        let map = format!("affine_map<(length) -> ({width} - length, 0)>");
        let gap = g.op(&Type::INDEX, format!("affine.max {map}({length})"));
        let place = strip(g, ty, axis, &at.to_string(), &length.to_string());
        let amounts = ["0", &gap.to_string()].map(|it| along(ty, axis, it, |_| "0".to_owned()));
        g.bind(
            "?tile",
            &g.pad(&g.extract_slice(&source, &place, &ragged), amounts, &tile, || border),
        );
        let work =
            g.like(g.pick(["(map _ ?tile _)", "(contract _ _ _ ?tile)", "(row-sum ?tile)"]), &tile);
        let kept = g.extract_slice(&work, &strip(g, ty, axis, "0", &length.to_string()), &ragged);
        vec![g.insert_slice(&kept, &dest[0], &place)]
    };
    let sweep = |dest: &[Value]| g.count_to(&end, width, dest, step);
    let dest = [g.leaf(ty)];
    match g.chance(0.5) {
        true => g.count_to(&g.index(4), 1, &dest, |_, dest| sweep(dest)).pop(),
        false => sweep(&dest).pop(),
    }
}

fn forall(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let axis = g.choose(0..ty.rank()).filter(|_| !ty.shape.contains(&0.into()))?;
    let (width, count) = g.pick((1..=8).filter_map(|by| Some((by, ty.shape[axis].divided(by)?))));
    let (source, dest) = (g.grow(&operand(operands, 0), ty), g.leaf(ty));
    let (counter, shared, tile) =
        (g.fresh(&Type::INDEX), g.fresh(ty), ty.with_size(axis, width.into()));
    let count = g.mixed(count);
    let body = g.region("}", || {
        let at = g.binary("muli", &counter, &g.index(width));
        let place = strip(g, ty, axis, &at.to_string(), &width.to_string());
        g.bind("?tile", &g.extract_slice(&source, &place, &tile));
        g.bind("?old", &g.extract_slice(&shared, &place, &tile));
        let work =
            g.like(g.pick(["(map _ ?tile _)", "(map _ ?tile ?old)", "(row-max ?tile)"]), &tile);
        let insert =
            format!("tensor.parallel_insert_slice {work} into {shared}{place} : {tile} into {ty}");
        g.emit(&[], Statement::plain(format!("scf.forall.in_parallel {{ {insert} }}")));
    });
    let text =
        format!("scf.forall ({counter}) in ({count}) shared_outs({shared} = {dest}) -> ({ty}) {{");
    g.nested(slice::from_ref(ty), text, vec![body]).pop()
}

/// Which axes of a tensor are cut into tiles of which sizes, and the order of the outer axes.
struct Packing {
    axes: Vec<usize>,
    tiles: Vec<usize>,
    order: Vec<usize>,
}

impl Packing {
    fn draw(g: &Generator, rank: usize, tiles: Vec<usize>) -> Self {
        let all = (0..rank).collect_vec();
        let axes = g.shuffled(all.clone())[..tiles.len()].to_vec();
        Self { axes, tiles, order: if g.chance(0.5) { g.shuffled(all) } else { all } }
    }

    fn attributes(&self) -> String {
        let [order, axes, tiles] = [&self.order, &self.axes, &self.tiles].map(list);
        format!("outer_dims_perm = {order} inner_dims_pos = {axes} inner_tiles = {tiles}")
    }
}

fn pack(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let rank = ty.rank() - g.choose(1..=ty.rank() / 2)?;
    let tiles = ty.shape[rank..].iter().map(|size| size.as_static().filter(|&size| size > 0));
    let packing = Packing::draw(g, rank, tiles.collect::<Option<_>>()?);
    let mut plain = ty.with_shape(ty.shape[..rank].to_vec());
    packing.order.iter().zip(&ty.shape).for_each(|(&axis, &size)| plain.shape[axis] = size);
    let pads = g.chance(0.6);
    if pads {
        // Upstream folds the pack of a splat to a splat, whatever the padding holds at run time.
        g.needs_linsat();
    }
    for (&axis, &tile) in packing.axes.iter().zip(&packing.tiles) {
        let full = plain.shape[axis] * tile;
        let missing = if pads { g.number(0..tile).min(full.fixed) } else { 0 };
        plain.shape[axis] = full.with_fixed(full.fixed - missing);
    }
    let source = g.grow(&operand(operands, 0), &plain);
    let padding = pads.then(|| format!("padding_value({} : {}) ", g.leaf(&ty.item()), ty.element));
    let (padding, attributes) = (padding.unwrap_or_default(), packing.attributes());
    Some(g.op(
        ty,
        format!(
            "linalg.pack {source} {padding}{attributes} into {} : {plain} -> {ty}",
            g.empty(ty)
        ),
    ))
}

fn unpack(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let count = g.choose(1..=ty.rank().min(2))?;
    let packing =
        Packing::draw(g, ty.rank(), (0..count).map(|_| g.pick([1, 2, 3, 4, 8])).collect());
    let mut outer = ty.shape.clone();
    for (&axis, &tile) in packing.axes.iter().zip(&packing.tiles) {
        outer[axis] =
            outer[axis].with_fixed(outer[axis].fixed.next_multiple_of(tile)).divided(tile)?;
    }
    let inner = packing.tiles.iter().map(|&tile| tile.into());
    let packed = ty.with_shape(packing.order.iter().map(|&axis| outer[axis]).chain(inner));
    g.fits(&packed.shape)?;
    let (source, attributes) = (g.grow(&operand(operands, 0), &packed), packing.attributes());
    Some(g.op(
        ty,
        format!("linalg.unpack {source} {attributes} into {} : {packed} -> {ty}", g.empty(ty)),
    ))
}

/// A slice of the result of one of the three transforms, whose own shapes are too rare to wait for.
fn winograd(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let [first, second] = ty.static_shape()?[..] else { return None };
    (ty.element.is_floating() && (1..=24).contains(&(first * second))).then_some(())?;
    let (outputs, taps) = g.pick([(2, 3), (4, 3), (2, 5)]);
    let tile = outputs + taps - 1;
    let (name, from, to) = g.pick([
        ("filter", vec![second, taps, taps, first], vec![tile, tile, first, second]),
        ("input", vec![first, tile + outputs, tile, second], vec![tile, tile, 2, 1, first, second]),
        ("output", vec![tile, tile, 1, 1, first, second], vec![first, outputs, outputs, second]),
    ]);
    let free = if name == "output" { [0, 3] } else { [to.len() - 2, to.len() - 1] };
    let cut = |(axis, &size): (usize, &usize)| match free.contains(&axis) {
        true => super::views::Cut::whole(size.into()),
        false => super::views::Cut { offset: g.number(0..size), size: 1.into(), stride: 1 },
    };
    let cuts = to.iter().enumerate().map(cut).collect_vec();
    let [from, to] = [from, to].map(|shape| ty.with_shape(shape.into_iter().map(Size::from)));
    let operands = ins_outs(&[g.grow(&operand(operands, 0), &from)], &g.like("splat", &to));
    g.needs_linsat();
    let text =
        format!("linalg.winograd_{name}_transform fmr(F_{outputs}_{taps}) {operands} -> {to}");
    Some(g.extract_slice(
        &g.rounded(&to, text, Rounding::Product(tile * tile)),
        &g.place(&cuts),
        ty,
    ))
}
