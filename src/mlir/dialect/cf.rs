//! The `cf` dialect.

use crate::Result;
use crate::ir::{Attribute, ElementType, Elements, Op, Tensor, Type, Value};
use crate::mlir::parser::Parser;
use crate::mlir::printer::Printer;
use crate::mlir::syntax::{Spelling, Syntax};

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        Syntax::new("cf.assert", "condition: i1", " %condition, #msg&attrs").plain("msg"),
        Syntax::new("cf.br", "values*", " ^{(%values : !values)}&attrs"),
        Syntax::new(
            "cf.cond_br",
            "condition: i1, on_true*, on_false*",
            " %condition{ weights(#branch_weights)}, ^{(%on_true : !on_true)}, \
             ^{(%on_false : !on_false)}&attrs",
        )
        .property("branch_weights", Spelling::IntsOf(ElementType::I32))
        .segmented(),
        Syntax::custom("cf.switch", read_switch, write_switch)
            .plain("case_values case_operand_segments")
            .segmented(),
    ]
}

/// `: ^block(%values : types)`. Returns the values.
fn read_destination(p: &mut Parser<'_>, op: &mut Op) -> Result<Vec<Value>> {
    p.expect(":")?;
    op.successors.push(p.successor()?);
    if !p.eat("(") {
        return Ok(Vec::new());
    }
    let values = p.typed_operands()?;
    p.expect(")").map(|()| values)
}

fn read_switch(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let flag = p.operand()?;
    let ty = p.expect(":").and_then(|()| p.ty())?;
    let Type::Scalar(element @ ElementType::Int(_)) = ty else {
        return Err(op.invalid(format!("expected an integer, found {ty}")));
    };
    op.operands.push(flag.of_type(&ty)?);
    [",", "[", "default"].into_iter().try_for_each(|token| p.expect(token))?;
    let default = read_destination(p, op)?;
    let (mut cases, mut passed) = (Vec::new(), Vec::new());
    while p.eat(",") {
        cases.push(p.scalar(element)?);
        passed.push(read_destination(p, op)?);
    }
    p.expect("]")?;
    if !cases.is_empty() {
        let values = Tensor::generate(element, &[cases.len()], |at| cases[at])?;
        let values = Elements::of_type(Type::vector([cases.len() as u64], element), values);
        op.properties.insert("case_values".into(), Attribute::Elements(values));
    }
    let sizes = passed.iter().map(|values| values.len() as i64).collect();
    op.properties.insert("case_operand_segments".into(), Attribute::Ints(ElementType::I32, sizes));
    let passed = passed.concat();
    op.set_segments([1, default.len(), passed.len()]);
    op.operands.extend(default.into_iter().chain(passed));
    p.attributes(op)
}

fn write_switch(p: &mut Printer, op: &Op) -> Option<()> {
    let passed = op.successor_operands().ok()?;
    let cases = op.property("case_values").map_or(Some(Vec::new()), Attribute::as_ints)?;
    (passed.len() == cases.len() + 1 && passed.len() == op.successors.len()).then_some(())?;
    let labels = ["default".to_owned()].into_iter().chain(cases.iter().map(i64::to_string));
    p.put(" ").value(&op.operands[0]).put(" : ").put(op.operands[0].ty()).put(", [");
    p.separated(labels.zip(&op.successors).zip(passed), |p, ((label, block), values)| {
        p.put(label).put(": ^bb").put(block);
        if values.is_empty() {
            p
        } else {
            p.put("(").values(values).put(" : ").types(values).put(")")
        }
    });
    p.put("]").attributes(" ", op, &["case_values", "case_operand_segments"]);
    Some(())
}
