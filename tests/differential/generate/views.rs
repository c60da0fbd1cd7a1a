//! Ops that only rearrange the elements of one tensor.

use std::iter::zip;

use itertools::Itertools;
use linsat::ElementType::Index;

use super::emit::{ins_outs, list};
use super::pattern::{Pattern, operand};
use super::{Generator, Row};
use crate::program::Value;
use crate::types::{ELEMENTS, Format, Size, Type};

pub(super) const PRODUCERS: &[Row] = &[
    ("view slice", 10, slice),
    ("view transpose", 8, transpose),
    ("view broadcast", 8, broadcast),
    ("view fill", 1, fill),
    ("view reshape expand", 3, expand),
    ("reshape collapse", 7, collapse),
    ("reshape", 1, reshape),
    ("cast", 2, cast),
    ("copy", 1, copy),
];

/// A slice's numbers for one axis.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) offset: usize,
    pub(super) size: Size,
    pub(super) stride: usize,
}

impl Cut {
    pub(super) fn whole(size: Size) -> Self {
        Self { offset: 0, size, stride: 1 }
    }
}

impl Generator {
    /// The offsets, sizes and strides of a slice.
    pub(super) fn place(&self, cuts: &[Cut]) -> String {
        let offsets = list(cuts.iter().map(|cut| self.amount(cut.offset)));
        let strides = list(cuts.iter().map(|cut| self.amount(cut.stride)));
        format!(
            "{offsets} {} {strides}",
            self.sizes(&cuts.iter().map(|cut| cut.size).collect_vec())
        )
    }

    pub(super) fn extract_slice(&self, source: &Value, place: &str, ty: &Type) -> Value {
        self.op(ty, format!("tensor.extract_slice {source}{place} : {} to {ty}", source.ty))
    }
}

/// Whether a tensor of type `whole` always has a slice of type `part`.
fn holds(whole: &Type, part: &Type) -> bool {
    let is_within = |(whole, part): (&Size, &Size)| {
        whole.fixed >= part.fixed
            && zip(whole.per, part.per).all(|(a, b)| a >= b)
            && *whole != 0.into()
    };
    let is_alike = whole.element == part.element && whole.rank() == part.rank() && whole.is_tensor;
    is_alike && zip(&whole.shape, &part.shape).all(is_within)
}

fn slice(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    ty.is_tensor.then_some(())?;
    let pattern = operand(operands, 0);
    let shared = g.bound_to(&pattern).into_iter().find(|it| holds(&it.ty, ty));
    let earlier = g.earlier(|it| holds(&it.ty, ty) && it.ty != *ty).filter(|_| pattern.head == "_");
    if let Some(source) = shared.or(earlier).filter(|_| ty.rank() > 0) {
        let cut = |(whole, &size): (&Size, &Size)| {
            let spare = (whole.fixed - size.fixed).min(whole.fixed.saturating_sub(1));
            Cut { offset: g.pick([0, spare, g.number(0..spare + 1)]), size, stride: 1 }
        };
        let cuts = zip(&source.ty.shape, &ty.shape).map(cut).collect_vec();
        return Some(g.extract_slice(&source, &g.place(&cuts), ty));
    }
    let mut sizes = ty.shape.clone();
    if sizes.is_empty() || g.chance(0.2) {
        sizes.insert(g.number(0..sizes.len() + 1), 1.into());
    }
    let cut = |size: Size| {
        let [offset, after] = [(); 2].map(|()| g.pick([0, 0, 1, 2, 3, size.fixed]));
        let stride = g.pick([1, 1, 1, 1, 2, 3]);
        match g.chance(0.6) || size == 0.into() {
            true => (
                Cut { offset, size, stride },
                super::products::reach(size, stride, 1) + offset + after,
            ),
            false => (Cut::whole(size), size),
        }
    };
    let (cuts, shape): (Vec<_>, Vec<_>) = sizes.into_iter().map(cut).unzip();
    g.fits(&shape)?;
    let source = g.grow(&pattern, &ty.with_shape(shape));
    Some(g.extract_slice(&source, &g.place(&cuts), ty))
}

fn transpose(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    (ty.rank() > 1).then_some(())?;
    let mut order = g.shuffled((0..ty.rank()).collect());
    if order.is_sorted() {
        order.swap(ty.rank() - 2, ty.rank() - 1);
    }
    let mut source = ty.clone();
    zip(&order, &ty.shape).for_each(|(&axis, &size)| source.shape[axis] = size);
    let operands = ins_outs(&[g.grow(&operand(operands, 0), &source)], &g.empty(ty));
    Some(g.op(ty, format!("linalg.transpose {operands} permutation = {}", list(order))))
}

impl Generator {
    /// `source`, repeated along the `added` axes of `ty`.
    pub(super) fn broadcast(&self, source: Value, ty: &Type, added: &[usize]) -> Value {
        let operands = ins_outs(&[source], &self.empty(ty));
        self.op(ty, format!("linalg.broadcast {operands} dimensions = {}", list(added)))
    }
}

fn broadcast(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    // Half of the time one axis alone is kept, as that of a bias is.
    let (chosen, keeps_one) = (g.choose(0..ty.rank())?, ty.rank() > 1 && g.chance(0.5));
    let (added, kept): (Vec<_>, Vec<_>) =
        (0..ty.rank()).partition(|&it| (it == chosen) != keeps_one);
    let source = g.grow(&operand(operands, 0), &ty.with_shape(kept.iter().map(|&it| ty.shape[it])));
    Some(g.broadcast(source, ty, &added))
}

fn fill(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    ty.is_tensor.then(|| g.fill(ty, g.grow(&operand(operands, 0), &ty.item())))
}

/// The reassociation in which each group has so many axes.
fn groups(lengths: impl IntoIterator<Item = usize>) -> String {
    let group = |next: &mut usize, length| {
        *next += length;
        Some(list(*next - length..*next))
    };
    list(lengths.into_iter().scan(0, group))
}

/// The product of `sizes`, unless two are dynamic.
fn product(sizes: &[Size]) -> Option<Size> {
    let dynamic = sizes.iter().filter(|size| size.as_static().is_none()).at_most_one().ok()?;
    let known = sizes.iter().filter_map(|size| size.as_static()).product();
    Some(dynamic.copied().unwrap_or(1.into()) * known)
}

/// `size` as a product of two.
fn factors(g: &Generator, size: Size) -> Vec<Size> {
    let proper = (2..=16).filter_map(|by| Some(vec![by.into(), size.divided(by)?]));
    let proper = g.choose(proper.filter(|pair| pair[1] != 1.into()));
    g.shuffled(proper.unwrap_or(vec![1.into(), size]))
}

fn expand(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let mut parts = ty.shape.iter().map(|&size| vec![size]).collect_vec();
    for _ in 0..g.number(1..ty.rank().max(2)) {
        let at = g.choose(1..parts.len())?;
        let next = parts.remove(at);
        parts[at - 1].extend(next);
    }
    let shape: Option<Vec<_>> = parts.iter().map(|sizes| product(sizes)).collect();
    let source = g.grow(&operand(operands, 0), &ty.with_shape(shape?));
    let (groups, sizes) = (groups(parts.iter().map(Vec::len)), g.sizes(&ty.shape));
    let text = format!("tensor.expand_shape {source} {groups} output_shape {sizes}");
    Some(g.op(ty, format!("{text} : {} into {ty}", source.ty)))
}

fn collapse(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    ty.is_tensor.then_some(())?;
    let split = |&size: &Size| match factors(g, size) {
        pair if g.chance(if pair.contains(&1.into()) { 0.2 } else { 0.8 }) => pair,
        _ => vec![size],
    };
    let parts = ty.shape.iter().map(split).collect_vec();
    let shape = if parts.is_empty() { vec![1.into()] } else { parts.concat() };
    g.fits(&shape).filter(|()| shape.len() > ty.rank())?;
    let source = g.grow(&operand(operands, 0), &ty.with_shape(shape));
    let groups = groups(parts.iter().map(Vec::len));
    Some(g.op(ty, format!("tensor.collapse_shape {source} {groups} : {} into {ty}", source.ty)))
}

/// From any shape of as many elements.
fn reshape(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let volume = product(&ty.shape).filter(|_| ty.rank() > 0)?;
    let source = g.grow(&operand(operands, 0), &ty.with_shape(factors(g, volume)));
    let (sizes, of) =
        (ty.shape.iter().map(|&it| g.measure(it)), Type::tensor(Index, [ty.rank().into()]));
    let shape = g.op(&of, format!("tensor.from_elements {} : {of}", sizes.format(", ")));
    Some(g.op(ty, format!("tensor.reshape {source}({shape}) : ({}, {of}) -> {ty}", source.ty)))
}

/// Hides or reveals static sizes, or makes floats of integers.
fn cast(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    if *ty == Type::INDEX {
        let tensor = g.earlier(|value| value.ty.is_tensor)?;
        return Some(g.op(ty, format!("tensor.rank {tensor} : {}", tensor.ty)));
    }
    ty.is_tensor.then_some(())?;
    let as_wide = |it: &_| *it == linsat::ElementType::Int(ty.element.width() as u8);
    if let Some(int) =
        ELEMENTS.into_iter().find(as_wide).filter(|_| ty.element != Index && g.chance(0.2))
    {
        g.needs_linsat();
        let source = g.grow(&operand(operands, 0), &ty.with_element(int));
        return Some(g.convert("tensor.bitcast", &source, ty));
    }
    let flip = |&size: &Size| Size { hidden: size.per == [0, 0] && g.chance(0.5), ..size };
    let source = g.grow(&operand(operands, 0), &ty.with_shape(ty.shape.iter().map(flip)));
    Some(g.convert("tensor.cast", &source, ty))
}

/// A `linalg.copy`, which may convert.
fn copy(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    (ty.is_tensor && ty.element != Index).then_some(())?;
    let element = g.element(|it| it == ty.element || it != Index && !it.is_floating());
    let operands =
        ins_outs(&[g.grow(&operand(operands, 0), &ty.with_element(element))], &g.empty(ty));
    let cast = g.pick(["", "{cast = #linalg.type_fn<cast_unsigned>} "]);
    Some(g.op(ty, format!("linalg.copy {cast}{operands} -> {ty}")))
}
