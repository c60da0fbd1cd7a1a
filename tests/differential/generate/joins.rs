//! Ops that put a tensor together from parts.

use itertools::Itertools;
use linsat::ElementType::Int;

use super::emit::{entry, list};
use super::pattern::{Pattern, operand};
use super::views::Cut;
use super::{Generator, Row};
use crate::data::Domain;
use crate::program::{Rounding, Statement, Value, typed, types};
use crate::types::{Format, Size, Type, volume};

pub(super) const PRODUCERS: &[Row] = &[
    ("pad", 8, pad),
    ("concat", 6, concat),
    ("insert", 7, insert_slice),
    ("rejoin", 1, rejoin),
    ("put-back", 1, put_back),
    ("insert-element", 2, insert_element),
    ("elements", 2, from_elements),
    ("scatter", 1, scatter),
];

impl Generator {
    /// A pad by these lists of amounts. Its border is what `border` emits.
    pub(super) fn pad(
        &self,
        source: &Value,
        [low, high]: [String; 2],
        ty: &Type,
        border: impl FnOnce() -> Value,
    ) -> Value {
        let (entry, region) = self.indexed(ty, &format!("}} : {} to {ty}", source.ty), border);
        let nofold = if self.chance(0.05) { "nofold " } else { "" };
        let text = format!("tensor.pad {source} {nofold}low{low} high{high} {entry}");
        self.nested(std::slice::from_ref(ty), text, vec![region]).remove(0)
    }

    pub(super) fn insert_slice(&self, part: &Value, dest: &Value, place: &str) -> Value {
        let types = format!("{} into {}", part.ty, dest.ty);
        self.op(&dest.ty, format!("tensor.insert_slice {part} into {dest}{place} : {types}"))
    }

    fn concat(&self, parts: &[Value], axis: usize, ty: &Type) -> Value {
        let names = parts.iter().format(", ");
        self.op(ty, format!("tensor.concat dim({axis}) {names} : ({}) -> {ty}", types(parts)))
    }

    /// A slice within `size`, which is often all of it.
    fn cut(&self, size: Size) -> Cut {
        let (offset, stride) = (self.number(0..size.fixed), self.pick([1, 1, 1, 2]));
        let length = self.number(1..(size.fixed - offset).div_ceil(stride) + 1);
        match self.number(0..5) {
            0 | 1 => Cut::whole(size),
            _ if size.fixed == 0 => Cut::whole(size),
            2 => Cut { offset, size: size.with_fixed(size.fixed - offset), stride: 1 },
            _ => Cut { offset, size: length.into(), stride },
        }
    }
}

fn pad(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let split = |&size: &Size| {
        let pads = g.chance(0.6);
        let mut left = size.fixed.saturating_sub(usize::from(g.chance(0.95)));
        let [low, high] = [(); 2].map(|()| {
            let amount = g.pick([0, 1, 1, 1, 2, 3]).min(if pads { left } else { 0 });
            left -= amount;
            amount
        });
        let inner = size.with_fixed(size.fixed - low - high);
        match g.chance(0.15) && size.per != [0, 0] {
            // The border takes the dynamic part.
            true => (low, inner.fixed.into(), size.with_fixed(high)),
            false => (low, inner, high.into()),
        }
    };
    let (low, shape, high): (Vec<_>, Vec<_>, Vec<Size>) = ty.shape.iter().map(split).multiunzip();
    (shape != ty.shape).then_some(())?;
    let source = g.grow(&operand(operands, 0), &ty.with_shape(shape));
    let border = match operand(operands, 1) {
        free if free.head == "_" && g.chance(0.15) => None,
        free if free.head == "_" && g.chance(0.6) => Some(g.like("0", &ty.item())),
        pattern => Some(g.grow(&pattern, &ty.item())),
    };
    let amounts = [list(low.into_iter().map(|it| g.amount(it))), g.sizes(&high)];
    Some(g.pad(&source, amounts, ty, || border.unwrap_or_else(|| g.like("map", &ty.item()))))
}

/// `size` as a sum of two, of which the first has the dynamic part.
fn halves(g: &Generator, size: Size) -> [Size; 2] {
    let second = g.number(size.fixed.min(1)..size.fixed.max(1));
    [size.with_fixed(size.fixed - second), second.into()]
}

fn concat(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let axis = g.choose(0..ty.rank())?;
    let mut sizes = halves(g, ty.shape[axis]).to_vec();
    if operands.is_empty() && g.chance(0.3) {
        let first = sizes.remove(0);
        sizes.extend(halves(g, first));
    }
    let sizes = g.shuffled(sizes).into_iter().enumerate();
    let parts = sizes.map(|(at, size)| g.grow(&operand(operands, at), &ty.with_size(axis, size)));
    Some(g.concat(&parts.collect_vec(), axis, ty))
}

/// Two slices of one tensor, which are neighbours or just miss it, joined again.
fn rejoin(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let axis = g.choose(0..ty.rank()).filter(|_| !ty.shape.contains(&0.into()))?;
    let [rest, first] = halves(g, ty.shape[axis]);
    let source = g.grow(&operand(operands, 0), &ty.with_size(axis, ty.shape[axis] + 3));
    let start = g.number(0..2);
    let parts =
        [(start, first), (start + first.fixed + g.pick([0, 0, 1]), rest)].map(|(offset, size)| {
            let mut cuts = ty.shape.iter().copied().map(Cut::whole).collect_vec();
            cuts[axis] = Cut { offset, size, stride: 1 };
            g.extract_slice(&source, &g.place(&cuts), &ty.with_size(axis, size))
        });
    Some(g.concat(&parts, axis, ty))
}

/// Where a slice of `ty` lies, and its type, which may lack an axis of size one.
fn some_slice(g: &Generator, ty: &Type) -> Option<(Vec<Cut>, Type)> {
    (ty.rank() > 0 && !ty.shape.contains(&0.into())).then_some(())?;
    let cuts = ty.shape.iter().map(|&size| g.cut(size)).collect_vec();
    let drops_units = g.chance(0.3);
    let shape = cuts.iter().map(|cut| cut.size).filter(|&size| !drops_units || size != 1.into());
    let part = ty.with_shape(shape);
    Some((cuts, part))
}

fn insert_slice(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let (cuts, part) = some_slice(g, ty)?;
    let dest = g.grow(&operand(operands, 1), ty);
    Some(g.insert_slice(&g.grow(&operand(operands, 0), &part), &dest, &g.place(&cuts)))
}

/// A slice goes back where it came from, perhaps changed, as an update in place does.
fn put_back(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let (cuts, part) = some_slice(g, ty)?;
    let (dest, place) = (g.grow(&operand(operands, 0), ty), g.place(&cuts));
    g.bind("?part", &g.extract_slice(&dest, &place, &part));
    let changed = g.like(g.pick(["?part", "(map _ ?part _)", "(view _ ?part)"]), &part);
    Some(g.insert_slice(&changed, &dest, &place))
}

fn insert_element(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    (ty.is_tensor && ty.shape.iter().all(|size| size.fixed > 0)).then_some(())?;
    let (item, dest) =
        (g.grow(&operand(operands, 0), &ty.item()), g.grow(&operand(operands, 1), ty));
    let index = |size: &Size| match g.chance(0.5) {
        true => g.below(size.fixed),
        false => g.index(g.number(0..size.fixed)),
    };
    Some(g.op(
        ty,
        format!("tensor.insert {item} into {dest}{} : {ty}", list(ty.shape.iter().map(index))),
    ))
}

fn from_elements(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let count = ty.static_shape()?.into_iter().product();
    (ty.is_tensor && count <= 6).then_some(())?;
    let items = (0..count).map(|at| g.grow(&operand(operands, at), &ty.item())).join(", ");
    Some(g.op(ty, format!("tensor.from_elements {items} : {ty}")))
}

/// Rows of updates, added to the rows of a tensor or put in their place.
fn scatter(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let most = ty.shape.first()?.fixed.checked_sub(1)? as i64;
    let rows = g.size(g.max_elements / volume(&ty.shape[1..]));
    let updates = g.grow(&operand(operands, 0), &ty.with_size(0, rows));
    let domain = Domain::Between { least: 0, most, bad: 0 };
    let indices = g.argument(&Type::tensor(Int(32), [rows, 1.into()]), domain);
    let dest = g.grow(&operand(operands, 1), ty);
    let items = [(); 2].map(|()| g.fresh(&ty.item()));
    let region = g.region(&format!("}} -> {ty}"), || {
        let add = if ty.element.is_floating() { "addf" } else { "addi" };
        let new =
            if g.chance(0.5) { g.binary(add, &items[0], &items[1]) } else { items[0].clone() };
        g.say(format!("tm_tensor.yield {}", typed([&new])));
    });
    g.needs_linsat();
    let text = format!(
        "tm_tensor.scatter {{dimension_map = array<i64: 0>}} unique_indices(false) ins({}) outs({}) {}",
        typed([&updates, &indices]),
        typed([&dest]),
        entry(&items)
    );
    let rounding = Rounding::Sum(volume(&[rows]));
    g.emit(
        std::slice::from_ref(ty),
        Statement { text, regions: vec![region], rounding, results: vec![] },
    )
    .pop()
}
