//! Ops that fail in a faulty run, and ops that would fail but for a guard.
//!
//! linsat need not check what no result depends on, so each of these gives a result of its own.

use std::slice;

use linsat::ElementType::{Index, Int};

use super::Generator;
use super::emit::list;
use super::scalar::DIVISIONS;
use crate::data::Domain;
use crate::program::{Value, typed};
use crate::types::{BOOL, Size, Type};

const NONZERO: Domain = Domain::Between { least: 1, most: 7, bad: 0 };

/// One more result, of which `other`, the first, may be a part.
pub(super) fn add(g: &Generator, other: &Value) -> Value {
    let hazards = [divide, guarded_division, assert, read, write, slice, misfit, allocate];
    let hazard = g.pick(hazards);
    // A fault is also found inside a region.
    if g.chance(0.8) {
        return hazard(g, other);
    }
    let mut ty = Type::INDEX;
    let body = g.region("}", || {
        let value = hazard(g, other);
        g.say(format!("scf.yield {}", typed([&value])));
        ty = value.ty;
    });
    g.nested(slice::from_ref(&ty), format!("scf.execute_region -> {ty} {{"), vec![body]).remove(0)
}

fn divide(g: &Generator, other: &Value) -> Value {
    let ty = other.ty.with_element(g.pick([Int(8), Int(32), Int(64), Index]));
    let (op, dividend) = (g.pick(DIVISIONS.split(' ')), g.like("_", &ty));
    let divisor = match g.chance(0.5) {
        true => g.argument(&ty, NONZERO),
        false => g.fill(&ty, g.argument(&ty.item(), NONZERO)),
    };
    g.needs_linsat();
    g.op(&ty, format!("{op} {dividend}, {divisor} : {ty}"))
}

/// A division, for each element, that runs only if its divisor is not zero.
fn guarded_division(g: &Generator, other: &Value) -> Value {
    let ty = other.ty.with_element(Int(32));
    g.elementwise(&ty, || {
        let [a, b] = [(); 2].map(|()| g.like("input", &ty.item()));
        let text = format!("arith.cmpi ne, {b}, {} : i32", g.splat(&b.ty, 0));
        let is_safe = g.op(&Type::scalar(BOOL), text);
        let arms = vec![
            g.region("} else {", || {
                g.say(format!("scf.yield {} : i32", g.binary("divui", &a, &b)))
            }),
            g.region("}", || g.say(format!("scf.yield {a} : i32"))),
        ];
        g.nested(&[ty.item()], format!("scf.if {is_safe} -> (i32) {{"), arms).remove(0)
    })
}

/// An assertion that no result depends on: once, or for each element.
fn assert(g: &Generator, other: &Value) -> Value {
    let (ty, domain) = (other.ty.with_element(BOOL), Domain::Between { least: 1, most: 1, bad: 0 });
    let check = |condition: &Value| g.say(format!("cf.assert {condition}, \"a faulty run\""));
    if g.chance(0.5) {
        check(&g.argument(&ty.item(), domain));
    } else {
        g.bind("?conditions", &g.argument(&ty, domain));
        g.elementwise(&ty, || {
            let condition = g.like("?conditions", &ty.item());
            check(&condition);
            condition
        });
    }
    other.clone()
}

/// A row, and the positions in it that leave room for `width` elements.
fn row(g: &Generator, other: &Value, width: usize) -> (Value, Domain) {
    let size = g.pick([3, 8, 17]);
    let most = (size - width) as i64;
    let bad = g.pick([-1, most + 1, 1 << 32, i64::MIN, i64::MAX]);
    (g.like("_", &other.ty.with_shape([size.into()])), Domain::Between { least: 0, most, bad })
}

fn read(g: &Generator, other: &Value) -> Value {
    let (table, domain) = row(g, other, 1);
    if g.chance(0.3) {
        return g.extract(&table, &[g.argument(&Type::INDEX, domain)]);
    }
    g.bind("?positions", &g.argument(&other.ty.with_element(Index), domain));
    g.elementwise(&other.ty, || g.extract(&table, &[g.like("?positions", &Type::INDEX)]))
}

fn write(g: &Generator, other: &Value) -> Value {
    let width = g.number(1..3);
    let (dest, domain) = row(g, other, width);
    let (at, ty) = (g.argument(&Type::INDEX, domain), &dest.ty);
    match width {
        1 => g.op(ty, format!("tensor.insert {} into {dest}[{at}] : {ty}", g.leaf(&ty.item()))),
        _ => g.insert_slice(&g.leaf(&ty.with_shape([2.into()])), &dest, &format!("[{at}] [2] [1]")),
    }
}

fn slice(g: &Generator, other: &Value) -> Value {
    let (source, domain) = row(g, other, 2);
    let place = format!("[{}] [2] [1]", g.argument(&Type::INDEX, domain));
    g.extract_slice(&source, &place, &other.ty.with_shape([2.into()]))
}

/// Sizes that must agree.
fn misfit(g: &Generator, other: &Value) -> Value {
    let ty = other.ty.with_shape([Size { hidden: true, ..g.pick([1, 4, 17]).into() }, 3.into()]);
    // Not a visible value, lest its size be taken for that of others.
    let odd = g.argument(&ty, Domain::Misfit);
    if g.chance(0.3) {
        return g.convert("tensor.cast", &odd, &ty.with_size(0, ty.shape[0].fixed.into()));
    }
    let (even, wide) = (g.like("input", &ty), ty.with_size(1, 6.into()));
    match g.chance(0.5) {
        true => g.op(&wide, format!("tensor.concat dim(1) {even}, {odd} : ({ty}, {ty}) -> {wide}")),
        false => g.op(
            &ty,
            format!("linalg.copy ins({}) outs({}) -> {ty}", typed([&odd]), typed([&even])),
        ),
    }
}

/// A size that may be negative.
fn allocate(g: &Generator, other: &Value) -> Value {
    let size = g.argument(&Type::INDEX, Domain::Between { least: 3, most: 3, bad: -2 });
    let ty = other.ty.with_shape([Size { hidden: true, ..3.into() }]);
    g.op(&ty, format!("tensor.splat {}{} : {ty}", g.leaf(&ty.item()), list([size])))
}
