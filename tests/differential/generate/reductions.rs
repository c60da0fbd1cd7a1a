//! Ops that combine the elements along an axis.

use std::slice;

use itertools::Itertools;
use linsat::ElementType::{self, Index};

use super::emit::{entry, ins_outs, list};
use super::generic::Nest;
use super::pattern::{Pattern, operand};
use super::{Generator, Row};
use crate::program::{Rounding, Statement, Value, typed, types};
use crate::types::{BOOL, Format, Size, Type, volume};

pub(super) const PRODUCERS: &[Row] = &[
    ("reduce", 12, reduce),
    ("sum", 0, |g, ty, operands| reduce_by(g, Combiner::sum(ty.element), ty, operands)),
    ("row-sum", 1, |g, ty, operands| along_rows(g, Combiner::sum(ty.element), ty, operands)),
    ("row-max", 1, |g, ty, operands| along_rows(g, Combiner::max(ty.element), ty, operands)),
    ("argmax", 1, argmax),
    ("softmax", 2, softmax),
    ("scan", 1, scan),
    ("sort", 1, sort),
];

/// An `arith` op that reduces, and the pattern of its usual init.
#[derive(Clone, Copy)]
struct Combiner(&'static str, &'static str);

impl Combiner {
    fn sum(element: ElementType) -> Self {
        Self(if element.is_floating() { "addf" } else { "addi" }, "0")
    }

    fn max(element: ElementType) -> Self {
        if element.is_floating() { Self("maximumf", "-inf") } else { Self("maxsi", "least") }
    }

    fn draw(g: &Generator, element: ElementType) -> Self {
        let floats = [
            ("mulf", "1"),
            ("minimumf", "inf"),
            ("maxnumf", "nan"),
            ("minnumf", "nan"),
            ("subf", "0"),
        ];
        let integers = [
            ("muli", "1"),
            ("minui", "-1"),
            ("andi", "-1"),
            ("ori", "0"),
            ("xori", "0"),
            ("subi", "0"),
        ];
        let (name, init) = g.pick(if element.is_floating() { &floats[..] } else { &integers });
        let (sum, max) = (Self::sum(element), Self::max(element));
        g.pick([sum, sum, sum, sum, max, Self(name, init)])
    }

    fn rounding(self, terms: usize) -> Rounding {
        match self.0 {
            "addf" | "subf" => Rounding::Sum(terms),
            "mulf" => Rounding::Product(terms),
            _ => Rounding::Sign,
        }
    }

    fn start(self, g: &Generator, ty: &Type) -> Value {
        match self.1 {
            "least" => g.splat(ty, 1 << (ty.element.width() - 1)),
            number => g.like(number, ty),
        }
    }

    /// Reduces a value like `source`, of shape `loops`, into `init`.
    fn emit(
        self,
        g: &Generator,
        source: &Pattern,
        loops: &[Size],
        reduced: &[usize],
        init: Value,
    ) -> Value {
        let (ty, name) = (init.ty.clone(), self.0);
        let rounding = self.rounding(volume(&reduced.iter().map(|&it| loops[it]).collect_vec()));
        if g.chance(0.5) && !name.starts_with("sub") {
            let operands = ins_outs(&[g.grow(source, &ty.with_shape(loops.to_vec()))], &init);
            let text = format!(
                "linalg.reduce {{ arith.{name} }} {operands} dimensions = {}",
                list(reduced)
            );
            return g.rounded(&ty, text, rounding);
        }
        let kept = (0..loops.len()).filter(|axis| !reduced.contains(axis)).collect_vec();
        let body = |totals: &[Value]| {
            let pair = [totals[0].clone(), g.grow(source, &ty.item())];
            let first = g.number(0..2);
            vec![g.binary(name, &pair[first], &pair[1 - first])]
        };
        g.generic(Nest { loops, kept: &kept, rounding }, &[init], body).remove(0)
    }
}

/// The shape of `ty` with one or two more axes, and which those are.
fn widened(g: &Generator, ty: &Type) -> Option<(Vec<Size>, Vec<usize>)> {
    let mut axes = ty.shape.iter().map(|&size| (size, false)).collect_vec();
    let mut room = 2 * g.room(&ty.shape);
    (ty.is_tensor && room >= 4 && ty.rank() < 6).then_some(())?;
    for _ in 0..g.pick([1, 1, 2]) {
        let size = g.size(room);
        room /= volume(&[size]);
        axes.insert(g.pick([g.number(0..axes.len() + 1), axes.len()]), (size, true));
    }
    Some((axes.iter().map(|it| it.0).collect(), axes.iter().positions(|it| it.1).collect()))
}

fn reduce(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    reduce_by(g, Combiner::draw(g, ty.element), ty, operands)
}

fn reduce_by(g: &Generator, combiner: Combiner, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let (loops, reduced) = widened(g, ty)?;
    let has_init = operands.len() > 1 || operands.is_empty() && g.chance(0.3);
    let init = if has_init { g.grow(&operand(operands, 1), ty) } else { combiner.start(g, ty) };
    Some(combiner.emit(g, &operand(operands, 0), &loops, &reduced, init))
}

/// A reduction along one axis, repeated along it again, as norms have.
fn along_rows(g: &Generator, combiner: Combiner, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let last = ty.rank().checked_sub(1)?;
    let axis = g.pick([last, last, g.number(0..last)]);
    let mut rows = ty.clone();
    rows.shape.remove(axis);
    // Outside any body, so that later uses find the variables that it binds.
    g.bind("?row", &g.grow(&operand(operands, 0), ty));
    let reduced =
        combiner.emit(g, &Pattern::of("?row"), &ty.shape, &[axis], combiner.start(g, &rows));
    Some(g.broadcast(reduced, ty, &[axis]))
}

fn greater(g: &Generator, a: &Value, b: &Value) -> Value {
    let compare = if a.ty.element.is_floating() { "cmpf ogt" } else { "cmpi sgt" };
    g.op(&Type::scalar(BOOL), format!("arith.{compare}, {a}, {b} : {}", a.ty))
}

/// The greatest element and its position, as PyTorch spells it. Either is the result.
fn argmax(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let (loops, reduced) = widened(g, ty)?;
    let other = ty.with_element(g.element(|it| it.is_floating() != ty.element.is_floating()));
    let is_float = ty.element.is_floating();
    let (values, places) = if is_float { (ty, &other) } else { (&other, ty) };
    let inits = [Combiner::max(values.element).start(g, values), g.like("0", places)];
    let kept = (0..loops.len()).filter(|axis| !reduced.contains(axis)).collect_vec();
    let body = |best: &[Value]| {
        let (x, place) =
            (g.grow(&operand(operands, 0), &values.item()), g.position(&places.item()).unwrap());
        let wins = greater(g, &x, &best[0]);
        let place =
            g.op(&place.ty, format!("arith.select {wins}, {place}, {} : {}", best[1], place.ty));
        vec![g.binary("maximumf", &x, &best[0]), place]
    };
    let nest = Nest { loops: &loops, kept: &kept, rounding: Rounding::Sign };
    Some(g.generic(nest, &inits, body).remove(usize::from(!is_float)))
}

fn softmax(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let last = ty.rank().checked_sub(1).filter(|_| ty.element.is_floating())?;
    let axis = g.pick([last, last, g.number(0..last)]);
    let operands = ins_outs(&[g.grow(&operand(operands, 0), ty)], &g.empty(ty));
    g.needs_linsat();
    let text = format!("linalg.softmax dimension({axis}) {operands} -> {ty}");
    Some(g.rounded(ty, text, Rounding::Library(volume(&ty.shape[axis..=axis]))))
}

fn scan(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let axis = g.choose(0..ty.rank())?;
    let (mut lanes, combiner) = (ty.clone(), Combiner::draw(g, ty.element));
    let rounding = combiner.rounding(volume(&[lanes.shape.remove(axis)]));
    let source = g.grow(&operand(operands, 0), ty);
    let outs = [g.empty(ty), combiner.start(g, &lanes)];
    let items = [(); 2].map(|()| g.fresh(&ty.item()));
    let region = g.region(&format!("}} -> {}", types(&outs)), || {
        g.say(format!("tm_tensor.yield {}", typed([&g.binary(combiner.0, &items[0], &items[1])])));
    });
    g.needs_linsat();
    let text = format!(
        "tm_tensor.scan dimension({axis}) inclusive({}) ins({}) outs({}) {}",
        g.chance(0.5),
        typed([&source]),
        typed(&outs),
        entry(&items)
    );
    let statement = Statement { text, regions: vec![region], rounding, results: Vec::new() };
    let results = g.emit(&[ty.clone(), lanes], statement);
    g.visible.borrow_mut().push(results[1].clone());
    results.into_iter().next()
}

/// A tensor in its own order, or in that of another.
fn sort(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let axis = g.choose(0..ty.rank()).filter(|_| g.room(&ty.shape) > 1)?;
    let mut tensors = vec![g.grow(&operand(operands, 0), ty)];
    if g.chance(0.5) {
        tensors.insert(0, g.like("_", &ty.with_element(g.element(|it| it != Index))));
    }
    let items =
        tensors.iter().flat_map(|it| [(); 2].map(|()| g.fresh(&it.ty.item()))).collect_vec();
    let region = g.region(&format!("}} -> {}", types(&tensors)), || {
        g.say(format!(
            "tm_tensor.yield {}",
            typed(slice::from_ref(&greater(g, &items[0], &items[1])))
        ));
    });
    g.needs_linsat();
    let text =
        format!("tm_tensor.sort dimension({axis}) outs({}) {}", typed(&tensors), entry(&items));
    g.nested(&tensors.into_iter().map(|it| it.ty).collect_vec(), text, vec![region]).pop()
}
