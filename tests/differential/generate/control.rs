//! Branches, loops and calls.

use std::slice;

use itertools::Itertools;
use linsat::ElementType::{Index, Int};

use super::emit::entry;
use super::pattern::{Pattern, operand};
use super::{Generator, Row};
use crate::data::Domain;
use crate::program::{CALL, Region, Rounding, Statement, Value, typed, types};
use crate::types::{BOOL, Format, Size, Type};

pub(super) const PRODUCERS: &[Row] = &[
    ("if", 3, branch),
    ("switch", 1, switch),
    ("region", 1, region),
    ("call", 2, call),
    ("for", 4, repeat),
    ("while", 1, repeat_while),
    ("parallel", 2, parallel_sum),
];

/// What a loop makes of the value that it carries. Many of these can work in place, but need not.
const STEPS: [&str; 8] = [
    "(map _ ?carried _)",
    "(map _ _ ?carried)",
    "(addf (view _ ?carried) ?carried)",
    "(insert _ _ ?carried)",
    "(insert _ (slice ?carried) ?carried)",
    "(put-back ?carried)",
    "(contract _ _ _ ?carried)",
    "_",
];

impl Generator {
    /// A region that `end` closes, and whose `terminator` gives a value like `pattern`.
    fn arm(&self, terminator: &str, pattern: &Pattern, ty: &Type, end: &str) -> Region {
        self.region(end, || self.say(format!("{terminator} {}", typed([&self.grow(pattern, ty)]))))
    }

    /// An `scf.for` up to `end`. `body` gets the counter and the carried values, and gives the next.
    pub(super) fn count_to(
        &self,
        end: &Value,
        step: usize,
        inits: &[Value],
        body: impl FnOnce(&Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (start, step, counter) = (self.index(0), self.index(step), self.fresh(&Type::INDEX));
        let carried = inits.iter().map(|init| self.fresh(&init.ty)).collect_vec();
        let region = self
            .region("}", || self.say(format!("scf.yield {}", typed(&body(&counter, &carried)))));
        let pairs = carried.iter().zip(inits).map(|(it, init)| format!("{it} = {init}")).join(", ");
        let bounds = format!("{counter} = {start} to {end} step {step}");
        let text = format!("scf.for {bounds} iter_args({pairs}) -> ({}) {{", types(inits));
        self.nested(&carried.into_iter().map(|it| it.ty).collect_vec(), text, vec![region])
    }

    fn trips(&self) -> Value {
        self.measure(self.pick([0.into(), 1.into(), 2.into(), 3.into(), Size::symbol(1)]))
    }

    fn step(&self, carried: &Value) -> Value {
        self.bind("?carried", carried);
        self.like(self.pick(STEPS), &carried.ty)
    }
}

fn branch(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let condition = g.like("_", &Type::scalar(BOOL));
    let arms = [(0, "} else {"), (1, "}")]
        .map(|(at, end)| g.arm("scf.yield", &operand(operands, at), ty, end));
    g.nested(slice::from_ref(ty), format!("scf.if {condition} -> ({ty}) {{"), arms.into()).pop()
}

fn switch(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let which = g.argument(&Type::INDEX, Domain::Between { least: 0, most: 2, bad: -1 });
    let ends = ["} case 2 {", "} default {", "}"].into_iter().enumerate();
    let arms = ends.map(|(at, end)| g.arm("scf.yield", &operand(operands, at), ty, end)).collect();
    g.nested(slice::from_ref(ty), format!("scf.index_switch {which} -> {ty} case 0 {{"), arms).pop()
}

fn region(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let body = g.arm("scf.yield", &operand(operands, 0), ty, "}");
    g.nested(slice::from_ref(ty), format!("scf.execute_region -> {ty} {{"), vec![body]).pop()
}

fn call(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let body = g.arm("func.return", &operand(operands, 0), ty, "");
    g.nested(slice::from_ref(ty), CALL.to_owned(), vec![body]).pop()
}

/// A loop that carries one value, or two that trade places.
fn repeat(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let inits = (0..g.pick([1, 1, 2])).map(|at| g.grow(&operand(operands, at), ty)).collect_vec();
    let results = g.count_to(&g.trips(), 1, &inits, |counter, carried| {
        g.visible.borrow_mut().extend(carried.iter().chain([counter]).cloned());
        let next = g.step(&carried[0]);
        g.shuffled(carried[1..].iter().map(|_| g.pick(carried).clone()).chain([next]).collect())
    });
    g.visible.borrow_mut().extend(results.clone());
    g.choose(results)
}

fn repeat_while(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let inits = [g.trips(), g.grow(&operand(operands, 0), ty)];
    let [before, after] = [(); 2].map(|()| inits.each_ref().map(|init| g.fresh(&init.ty)));
    let test = g.region(&format!("}} do {}", entry(&after)), || {
        let text = format!("arith.cmpi sgt, {}, {} : index", before[0], g.index(0));
        g.say(format!("scf.condition({}) {}", g.op(&Type::scalar(BOOL), text), typed(&before)));
    });
    let body = g.region("}", || {
        let next = [g.binary("subi", &after[0], &g.index(1)), g.step(&after[1])];
        g.say(format!("scf.yield {}", typed(&next)));
    });
    let pairs = before.iter().zip(&inits).map(|(it, init)| format!("{it} = {init}")).join(", ");
    let text = format!("scf.while ({pairs}) : ({0}) -> ({0}) {{", types(&inits));
    g.nested(&[Type::INDEX, ty.clone()], text, vec![test, body]).pop()
}

/// The sum of a row, element by element.
fn parallel_sum(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    (!ty.is_tensor && ![Index, Int(1)].contains(&ty.element)).then_some(())?;
    let size = g.size(20);
    let (row, init) = (g.grow(&operand(operands, 0), &ty.with_shape([size])), g.leaf(ty));
    let (counter, pair) = (g.fresh(&Type::INDEX), [(); 2].map(|()| g.fresh(ty)));
    let body = g.region("}", || {
        let item = g.extract(&row, slice::from_ref(&counter));
        let add = g.region("}", || {
            let name = if ty.element.is_floating() { "addf" } else { "addi" };
            let sum = g.rounded(
                ty,
                format!("arith.{name} {}, {} : {ty}", pair[0], pair[1]),
                Rounding::Sum(20),
            );
            g.say(format!("scf.reduce.return {}", typed([&sum])));
        });
        let text = format!("scf.reduce({item} : {ty}) {}", entry(&pair));
        g.emit(&[], Statement { regions: vec![add], ..Statement::plain(text) });
    });
    let bounds = format!("({}) to ({}) step ({})", g.index(0), g.measure(size), g.index(1));
    let text = format!("scf.parallel ({counter}) = {bounds} init ({init}) -> {ty} {{");
    g.nested(slice::from_ref(ty), text, vec![body]).pop()
}
