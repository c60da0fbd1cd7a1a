//! The `scf` dialect.

use std::iter;

use super::{last_block, push_terminated, yield_like};
use crate::Result;
use crate::ir::{Attribute, Block, Builder, Mixed, Op, Region, Type, Value};
use crate::mlir::parser::{Argument, Name, Parser, Use};
use crate::mlir::printer::Printer;
use crate::mlir::syntax::{Spelling, Syntax};

const YIELD: &str = "scf.yield";
const FORALL_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        yield_like(YIELD),
        Syntax::custom("scf.for", read_for, write_for).plain("unsignedCmp"),
        Syntax::custom("scf.if", read_if, write_if),
        Syntax::custom("scf.while", read_while, write_while),
        Syntax::new(
            "scf.condition",
            "condition: i1, values*",
            "(%condition)&attrs{ %values : !values}",
        ),
        Syntax::custom("scf.forall", read_forall, write_forall)
            .plain("staticLowerBound staticUpperBound staticStep mapping")
            .segmented(),
        Syntax::new("scf.forall.in_parallel", "", "&region&attrs").normalize(ensure_block),
        Syntax::custom("scf.parallel", read_parallel, write_parallel).segmented(),
        Syntax::new("scf.reduce", "values*", "{(%values : !values)}&regions&attrs"),
        Syntax::new("scf.reduce.return", "value", " %value&attrs : !value"),
        Syntax::new("scf.execute_region", "-> results*", "&arrow{ #no_inline}&region&attrs")
            .property("no_inline", Spelling::Flag("no_inline")),
        Syntax::custom("scf.index_switch", read_switch, write_switch).plain("cases"),
    ]
}

fn ensure_block(op: &mut Op, _: &mut Builder) -> Result<()> {
    for region in &mut op.regions {
        last_block(region);
    }
    Ok(())
}

fn read_yielding<'a>(p: &mut Parser<'a>, op: &mut Op, arguments: Vec<Argument<'a>>) -> Result<()> {
    let region = p.region(arguments)?;
    push_terminated(op, region, Op::new(YIELD, [], []));
    Ok(())
}

fn declare<'a>(names: Vec<Name<'a>>, types: impl IntoIterator<Item = Type>) -> Vec<Argument<'a>> {
    names.into_iter().zip(types).map(|(name, ty)| name.with_type(ty)).collect()
}

/// Reads `keyword(%argument = %init, ...) -> types`, if it is there, and gives `op` a result of
/// each type. Returns the arguments and the inits.
pub(super) fn read_carried<'a>(
    p: &mut Parser<'a>,
    op: &mut Op,
    keyword: &str,
) -> Result<(Vec<Argument<'a>>, Vec<Value>)> {
    let (names, uses) = if p.eat(keyword) { p.assignments()? } else { Default::default() };
    let position = p.position();
    let types = p.arrow_types()?;
    let inits = Use::of_types(uses, &types, position)?;
    op.results = types.iter().cloned().map(Value::new).collect();
    Ok((declare(names, types), inits))
}

/// The inverse of [`read_carried`].
fn write_carried(
    p: &mut Printer,
    op: &Op,
    keyword: &str,
    arguments: &[Value],
    inits: &[Value],
) -> Option<()> {
    (same_types(arguments, inits) && same_types(inits, &op.results)).then_some(())?;
    if !inits.is_empty() {
        p.put(" ").put(keyword).assignments(arguments, inits).put(" -> (").types(inits).put(")");
    }
    Some(())
}

fn same_types(a: &[Value], b: &[Value]) -> bool {
    a.iter().map(Value::ty).eq(b.iter().map(Value::ty))
}

/// The block of a loop that has one region.
fn loop_body(op: &Op) -> Option<&Block> {
    op.body(0).ok().filter(|_| op.regions.len() == 1)
}

fn read_for(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    if p.eat("unsigned") {
        op.properties.insert("unsignedCmp".into(), Attribute::Unit);
    }
    let counter = p.value_name()?;
    let mut bounds = Vec::new();
    for lead in ["=", "to", "step"] {
        bounds.push(p.expect(lead).and_then(|()| p.operand())?);
    }
    let (mut arguments, inits) = read_carried(p, op, "iter_args")?;
    let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    op.operands = bounds.into_iter().map(|bound| bound.of_type(&ty)).collect::<Result<_>>()?;
    op.operands.extend(inits);
    arguments.insert(0, counter.with_type(ty));
    read_yielding(p, op, arguments)?;
    p.attributes(op)
}

fn write_for(p: &mut Printer, op: &Op) -> Option<()> {
    let body = loop_body(op)?;
    let (counter, carried) = body.arguments.split_first()?;
    let (bounds @ [lower, upper, step], inits) = op.operands.split_first_chunk()?;
    bounds.iter().all(|bound| bound.ty() == counter.ty()).then_some(())?;
    p.put(if op.property("unsignedCmp").is_some() { " unsigned " } else { " " }).define(counter);
    p.put(" = ").value(lower).put(" to ").value(upper).put(" step ").value(step);
    write_carried(p, op, "iter_args", carried, inits)?;
    if *counter.ty() != Type::INDEX {
        p.put(" : ").put(counter.ty());
    }
    p.body(body, YIELD).attributes(" ", op, &["unsignedCmp"]);
    Some(())
}

fn read_if(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    op.operands.push(p.operand()?.of_type(&Type::BOOL)?);
    op.results = p.arrow_types()?.into_iter().map(Value::new).collect();
    read_yielding(p, op, Vec::new())?;
    if p.eat("else") {
        read_yielding(p, op, Vec::new())?;
    } else {
        op.regions.push(Region::default());
    }
    p.attributes(op)
}

/// The block of a branch, which takes no arguments.
fn branch(op: &Op, region: usize) -> Option<&Block> {
    op.body(region).ok().filter(|block| block.arguments.is_empty())
}

fn write_if(p: &mut Printer, op: &Op) -> Option<()> {
    let ([condition], [_, otherwise]) = (&op.operands[..], &op.regions[..]) else { return None };
    let then = branch(op, 0)?;
    let otherwise = if otherwise.blocks.is_empty() { None } else { Some(branch(op, 1)?) };
    p.put(" ").value(condition);
    if !op.results.is_empty() {
        p.put(" -> (").types(&op.results).put(")");
    }
    p.body(then, YIELD);
    if let Some(otherwise) = otherwise {
        p.put(" else").body(otherwise, YIELD);
    }
    p.attributes(" ", op, &[]);
    Some(())
}

fn read_while(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let (names, uses) = if p.sees("(") { p.assignments()? } else { Default::default() };
    p.expect(":")?;
    let position = p.position();
    let (inputs, results) = p.signature()?;
    op.operands = Use::of_types(uses, &inputs, position)?;
    op.results = results.into_iter().map(Value::new).collect();
    op.regions.push(p.region(declare(names, inputs))?);
    p.expect("do")?;
    op.regions.push(p.region(Vec::new())?);
    p.keyword_attributes(op)
}

fn write_while(p: &mut Printer, op: &Op) -> Option<()> {
    let [before, after] = &op.regions[..] else { return None };
    let arguments = &before.blocks.first()?.arguments;
    same_types(arguments, &op.operands).then_some(())?;
    if !arguments.is_empty() {
        p.put(" ").assignments(arguments, &op.operands);
    }
    p.put(" : ").signature(&op.operands, &op.results).region_after_arguments(op, before);
    p.put(" do").region(op, after).attributes(" attributes ", op, &[]);
    Some(())
}

/// `(%i, %j)`: the counters of a parallel loop.
pub(super) fn read_counters<'a>(p: &mut Parser<'a>) -> Result<Vec<Argument<'a>>> {
    Ok(declare(p.list("(", ")", Parser::value_name)?, iter::repeat(Type::INDEX)))
}

pub(super) fn check_bounds(op: &Op, counters: usize, bounds: usize) -> Result<()> {
    if counters == bounds {
        return Ok(());
    }
    Err(op.invalid(format!("has {counters} counters, but a list of {bounds} bounds or steps")))
}

fn read_forall(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let mut arguments = read_counters(p)?;
    let all = |number| vec![Mixed::Static(number); arguments.len()];
    let is_normalized = p.sees("in");
    let mut list = |lead| p.expect(lead).and_then(|()| p.mixed("(", ")"));
    let bounds = if is_normalized {
        [all(0), list("in")?, all(1)]
    } else {
        [list("=")?, list("to")?, list("step")?]
    };
    let mut segments = Vec::new();
    for (name, list) in FORALL_BOUNDS.into_iter().zip(bounds) {
        check_bounds(op, arguments.len(), list.len())?;
        let (numbers, operands) = Mixed::split(&list);
        op.properties.insert(name.into(), numbers);
        segments.push(operands);
    }
    let (shared, inits) = read_carried(p, op, "shared_outs")?;
    arguments.extend(shared);
    segments.push(inits);
    op.set_segments(segments.iter().map(Vec::len));
    op.operands = segments.concat();
    let terminator = Op::new("scf.forall.in_parallel", [], []).with_body(Block::default());
    push_terminated(op, p.region(arguments)?, terminator);
    p.attributes(op)
}

fn write_forall(p: &mut Printer, op: &Op) -> Option<()> {
    let body = loop_body(op)?;
    let segments: [_; 4] = op.segments().ok()?;
    let list = |index: usize| op.mixed(FORALL_BOUNDS[index], segments[index]).ok();
    let (lower, upper, step) = (list(0)?, list(1)?, list(2)?);
    let (counters, shared) = body.arguments.split_at_checked(upper.len())?;
    let all = |list: &[Mixed], number| list.iter().all(|item| *item == Mixed::Static(number));
    p.put(" (").separated(counters, Printer::define);
    if all(&lower, 0) && all(&step, 1) {
        p.put(") in (").mixed(&upper).put(")");
    } else {
        p.put(") = (").mixed(&lower).put(") to (").mixed(&upper);
        p.put(") step (").mixed(&step).put(")");
    }
    write_carried(p, op, "shared_outs", shared, segments[3])?;
    p.region_after_arguments(op, &op.regions[0]).attributes(" ", op, &FORALL_BOUNDS);
    Some(())
}

fn read_parallel(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let counters = read_counters(p)?;
    let mut segments = Vec::new();
    for lead in ["=", "to", "step"] {
        let list = p.expect(lead).and_then(|()| p.indices("(", ")"))?;
        check_bounds(op, counters.len(), list.len())?;
        segments.push(list);
    }
    let inits = if p.eat("init") { p.list("(", ")", Parser::operand)? } else { Vec::new() };
    let position = p.position();
    let types = p.arrow_types()?;
    segments.push(Use::of_types(inits, &types, position)?);
    op.set_segments(segments.iter().map(Vec::len));
    op.operands = segments.concat();
    op.results = types.into_iter().map(Value::new).collect();
    push_terminated(op, p.region(counters)?, Op::new("scf.reduce", [], []));
    p.attributes(op)
}

fn write_parallel(p: &mut Printer, op: &Op) -> Option<()> {
    let body = loop_body(op)?;
    let [lower, upper, step, inits] = op.segments().ok()?;
    same_types(inits, &op.results).then_some(())?;
    p.put(" (").separated(&body.arguments, Printer::define).put(") = (").values(lower);
    p.put(") to (").values(upper).put(") step (").values(step).put(")");
    if !inits.is_empty() {
        p.put(" init (").values(inits).put(")");
    }
    p.arrow_types(&op.results).body(body, "scf.reduce").attributes(" ", op, &[]);
    Some(())
}

fn read_switch(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    op.operands.push(p.operand()?.of_type(&Type::INDEX)?);
    p.attributes(op)?;
    if p.eat("->") {
        op.results = p.separated(Parser::ty)?.into_iter().map(Value::new).collect();
    }
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        read_yielding(p, op, Vec::new())?;
    }
    op.properties.insert("cases".into(), Attribute::ints(cases));
    p.expect("default")?;
    read_yielding(p, op, Vec::new())?;
    // The default is written last, but is the first region.
    op.regions.rotate_right(1);
    Ok(())
}

fn write_switch(p: &mut Printer, op: &Op) -> Option<()> {
    let [selector] = &op.operands[..] else { return None };
    let cases = op.property("cases")?.as_ints()?;
    let blocks: Vec<_> = (0..op.regions.len()).map(|at| branch(op, at)).collect::<Option<_>>()?;
    let (default, blocks) = blocks.split_first().filter(|(_, rest)| rest.len() == cases.len())?;
    p.put(" ").value(selector).attributes(" ", op, &["cases"]);
    if !op.results.is_empty() {
        p.put(" -> ").types(&op.results);
    }
    for (case, block) in cases.iter().zip(blocks) {
        // MLIR implies the terminator of the default alone.
        p.newline().put("case ").put(case).body(block, "");
    }
    p.newline().put("default").body(default, YIELD);
    Some(())
}
