//! Steps that carry vectors through loops, branches and calls.

use crate::generator::{Generator, Step};
use crate::types::Element::{Index, Int};
use crate::types::{BOOL, Type, Value};

pub(crate) const STEPS: &[Step] = &[(loops, 2), (branches, 2), (parallel, 1), (recursion, 1)];

fn addition(ty: &Type) -> &'static str {
    if ty.element.is_float() { "arith.addf" } else { "arith.addi" }
}

/// Two vectors of one type, and the text of an op that adds the second to `%x`.
fn operands(g: &Generator) -> (Value, Value, String) {
    let a = g.source(0..=3, true);
    let b = g.value(&a.ty);
    let add = format!("%y = {} %x, {b} : {}", addition(&a.ty), a.ty);
    (a, b, add)
}

fn loops(g: &Generator) {
    let (a, _, add) = operands(g);
    let (ty, step) = (&a.ty, g.int(1..=3));
    let [lower, upper, stride] = [g.int(-3..=2), g.int(-2..=6), step].map(|bound| g.index(bound));
    g.show(&g.op(ty, match g.size(0..=2) {
        0 => format!(
            "scf.for %i = {lower} to {upper} step {stride} iter_args(%x = {a}) -> {ty} {{
    {add}
    scf.yield %y : {ty}
  }}"
        ),
        1 => format!(
            "affine.for %i = max affine_map<()[s] -> (s, -2)>()[{lower}]
      to min affine_map<()[s] -> (s, s floordiv 2 + 3)>()[{upper}] step {step} iter_args(%x = {a}) -> {ty} {{
    %at = affine.apply affine_map<(i) -> (i mod 3 + i ceildiv 2)>(%i)
    %least = affine.min affine_map<(i, j) -> (i, j)>(%i, %at)
    %most = affine.max affine_map<(i) -> (i, -1)>(%least)
    vector.print %most : index
    {add}
    affine.yield %y : {ty}
  }}"
        ),
        _ => format!(
            "scf.execute_region -> {ty} {{
    %last:2 = scf.while (%i = {lower}, %x = {a}) : (index, {ty}) -> (index, {ty}) {{
      %more = arith.cmpi slt, %i, {upper} : index
      scf.condition(%more) %i, %x : index, {ty}
    }} do {{
    ^body(%i: index, %x: {ty}):
      {add}
      %next = index.add %i, {stride}
      scf.yield %next, %y : index, {ty}
    }}
    scf.yield %last#1 : {ty}
  }}"
        ),
    }));
}

fn branches(g: &Generator) {
    let (a, b, add) = operands(g);
    let (ty, flag) = (&a.ty, g.int(-1..=3));
    let (index, condition) = (g.index(flag), g.value(&Type::scalar(BOOL)));
    let arms =
        |dialect| format!("{{ {dialect}.yield {a} : {ty} }} else {{ {dialect}.yield {b} : {ty} }}");
    g.show(&g.op(
        ty,
        match g.size(0..=3) {
            0 => format!("scf.if {condition} -> {ty} {}", arms("scf")),
            1 => {
                let set = g.pick(&["s - 1 >= 0", "s mod 2 == 0", "s >= 0, 1 - s >= 0"]);
                format!(
                    "affine.if affine_set<()[s] : ({set})>()[{index}] -> {ty} {}",
                    arms("affine")
                )
            }
            2 => format!(
                "scf.index_switch {index} -> {ty}
  case 2 {{ scf.yield {a} : {ty} }}
  case 0 {{ scf.yield {a} : {ty} }}
  default {{ scf.yield {b} : {ty} }}"
            ),
            _ => format!(
                "scf.execute_region -> {ty} {{
    cf.switch {} : i32, [default: ^add({a} : {ty}), -1: ^end({b} : {ty}), 2: ^choose]
  ^choose:
    cf.cond_br {condition}, ^add({b} : {ty}), ^add({a} : {ty})
  ^add(%x: {ty}):
    {add}
    cf.br ^end(%y : {ty})
  ^end(%z: {ty}):
    scf.yield %z : {ty}
  }}",
                g.holding(&Type::scalar(Int(32)), &[flag as u64])
            ),
        },
    ));
}

fn parallel(g: &Generator) {
    let ty = &Type::scalar(Int(64));
    let [lower, upper, step] =
        [g.int(-2..=1), g.int(0..=4), g.int(1..=2)].map(|bound| g.index(bound));
    let term = "%sum = index.sub %i, %j\n    %term = index.casts %sum : index to i64";
    g.show(&g.op(ty, match g.one_in(2) {
        true => format!(
            "scf.parallel (%i, %j) = ({lower}, {lower}) to ({upper}, {step}) step ({step}, {step}) init ({}) -> i64 {{
    {term}
    scf.reduce(%term : i64) {{
    ^combine(%x: i64, %y: i64):
      %z = arith.{} %x, %y : i64
      scf.reduce.return %z : i64
    }}
  }}",
            g.value(ty),
            g.word("addi xori minsi")
        ),
        false => format!(
            "affine.parallel (%i, %j) = (symbol({lower}), 0) to (min(3, symbol({upper})), 3) step (1, 2)
      reduce (\"{}\") -> i64 {{
    {term}
    affine.yield %term : i64
  }}",
            g.word("addi muli ori andi")
        ),
    }));
}

fn recursion(g: &Generator) {
    let a = g.source(0..=3, true);
    let (ty, add) = (&a.ty, addition(&a.ty));
    g.exclude(
        ty.element == BOOL && ty.shape.last().is_none_or(|&last| last == 1),
        "aborts in LLVM on passing a mask of one lane",
    );
    let signature = format!("({ty}, index) -> {ty}");
    let function = g.symbol(|name| {
        format!(
            "func.func private {name}(%x: {ty}, %n: index) -> {ty} {{
  %one = arith.constant 1 : index
  %done = arith.cmpi slt, %n, %one : index
  cf.cond_br %done, ^stop, ^again
^stop:
  return %x : {ty}
^again:
  %m = arith.subi %n, %one : index
  %y = call {name}(%x, %m) : {signature}
  %z = {add} %x, %y : {ty}
  return %z : {ty}
}}"
        )
    });
    let depth = g.holding(&Type::scalar(Index), &[g.size(0..=3) as u64]);
    g.show(&g.op(ty, format!("func.call {function}({a}, {depth}) : {signature}")));
}
