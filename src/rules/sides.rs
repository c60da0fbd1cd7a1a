//! From the pattern, replacement and guards of a rule as written to a [`Rule`], with arities,
//! variables and sorts checked.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egg::{ENodeOrVar, Id, Pattern, PatternAst, Var};

use super::forms::Form;
use super::guard::Guard;
use super::literal::{self, Number};
use super::primitives::{self, Sort};
use super::rule::{Rule, Written};
use super::site::Expr;
use crate::Result;
use crate::ir::{FpMode, ScalarOp};
use crate::term::{Kind, Node, Operator};

/// The word for each kind of term, and how many operands may follow its attribute.
const TERMS: &[(&str, Kind, RangeInclusive<usize>)] = &[
    ("splat", Kind::Splat, 0..=0),
    ("map", Kind::Map, 1..=3),
    ("view", Kind::View, 1..=1),
    ("reshape", Kind::Reshape, 1..=1),
    ("pad", Kind::Pad, 2..=2),
    ("concat", Kind::Concat, 2..=2),
    ("insert", Kind::Insert, 2..=2),
    ("reduce", Kind::Reduce, 1..=2),
    ("contract", Kind::Contract, 2..=3),
];

pub(super) fn rule(
    name: Arc<str>,
    fp: FpMode,
    written: Written,
    [pattern, replacement]: [&Form<'_>; 2],
    guards: &[Form<'_>],
    custom: &[Guard],
) -> Result<Rule> {
    if pattern.list().is_none() {
        return Err(pattern.expected("a term as the pattern"));
    }
    let mut reader = Reader::default();
    let (_, depth) = reader.pattern(pattern, Sort::Tensor)?;
    Ok(Rule {
        name,
        fp,
        written,
        depth,
        guards: guards.iter().map(|guard| reader.guard(guard, custom)).collect::<Result<_>>()?,
        replacement: reader.expr(replacement, Sort::Tensor)?,
        variables: (0..reader.variables.len() as u32).map(Var::from_u32).collect(),
        names: reader.variables.iter().map(|(name, _)| name.unwrap_or_default().into()).collect(),
        numbers: reader.numbers,
        pattern: Pattern::new(reader.pattern),
    })
}

/// The parts of a term as written.
struct Application<'f, 'a> {
    kind: Kind,
    attribute: Attribute<'f, 'a>,
    operands: &'f [Form<'a>],
}

enum Attribute<'f, 'a> {
    Op(ScalarOp),
    Other(&'f Form<'a>),
}

impl<'f, 'a> Application<'f, 'a> {
    fn read(form: &'f Form<'a>) -> Result<Self> {
        let items = form.list().filter(|items| !items.is_empty());
        let items = items.ok_or_else(|| form.expected("a term, a variable or a number"))?;
        let miscounted = || form.error(format!("`{form}` has the wrong number of operands"));
        // `(addf a b)` is short for `(map addf a b)`.
        let op = literal::scalar_op(&items[usize::from(items[0].word() == Some("map"))..])?;
        let (kind, arity, attribute, operands) = if let Some((op, operands)) = op {
            (Kind::Map, literal::arity(op)..=literal::arity(op), Attribute::Op(op), operands)
        } else {
            let known = TERMS.iter().find(|(name, ..)| items[0].word() == Some(name));
            let (_, kind, arity) = known.ok_or_else(|| items[0].expected("the name of a term"))?;
            let (attribute, operands) = items[1..].split_first().ok_or_else(miscounted)?;
            (*kind, arity.clone(), Attribute::Other(attribute), operands)
        };
        if !arity.contains(&operands.len()) {
            return Err(miscounted());
        }
        Ok(Self { kind, attribute, operands })
    }
}

#[derive(Default)]
struct Reader<'a> {
    /// By slot. A number in the pattern takes one too, with no name.
    variables: Vec<(Option<&'a str>, Sort)>,
    numbers: Vec<(usize, Number)>,
    pattern: PatternAst<Node>,
}

impl<'a> Reader<'a> {
    /// Adds `form` to the pattern. Returns its place there and its depth.
    fn pattern(&mut self, form: &Form<'a>, sort: Sort) -> Result<(Id, usize)> {
        let variable = |slot: usize| ENodeOrVar::Var(Var::from_u32(slot as u32));
        let (node, depth) = if let Some(name) = form.variable() {
            if self.variables.iter().all(|(known, _)| *known != Some(name)) {
                self.variables.push((Some(name), sort));
            }
            (variable(self.slot(form, sort)?), 0)
        } else if sort != Sort::Tensor {
            return Err(form.expected(format!("a variable for {sort}")));
        } else if let Some(number) = Number::read(form) {
            let slot = self.variables.len();
            self.variables.push((None, sort));
            self.numbers.push((slot, number));
            (variable(slot), 0)
        } else {
            let Application { kind, attribute, operands } = Application::read(form)?;
            let mut children = vec![match attribute {
                Attribute::Op(op) => {
                    let operator = Node::Operator(Arc::new(Operator::Map(op)));
                    (self.pattern.add(ENodeOrVar::ENode(operator)), 0)
                }
                Attribute::Other(form) => self.pattern(form, Sort::Attribute(kind))?,
            }];
            for operand in operands {
                children.push(self.pattern(operand, Sort::Tensor)?);
            }
            let depth = children.iter().map(|(_, depth)| depth + 1).max().unwrap_or(1);
            let children = children.into_iter().map(|(id, _)| id).collect();
            (ENodeOrVar::ENode(Node::Term(kind, children)), depth)
        };
        Ok((self.pattern.add(node), depth))
    }

    fn slot(&self, variable: &Form<'_>, sort: Sort) -> Result<usize> {
        let slot = self.variables.iter().position(|(name, _)| *name == variable.word());
        match slot.map(|slot| (slot, self.variables[slot].1)) {
            Some((slot, bound)) if bound == sort => Ok(slot),
            Some((_, bound)) => Err(variable.error(format!("`{variable}` is {bound}, not {sort}"))),
            None => Err(variable.error(format!("the pattern does not bind `{variable}`"))),
        }
    }

    fn guard(&self, form: &Form<'_>, custom: &[Guard]) -> Result<Expr> {
        let find =
            |(name, arguments)| Some((custom.iter().find(|it| &*it.name == name)?, arguments));
        let Some((guard, arguments)) = form.call().and_then(find) else {
            return self.expr(form, Sort::Truth);
        };
        if arguments.len() != guard.arity {
            return Err(form.error(format!("`{}` takes {} argument(s)", guard.name, guard.arity)));
        }
        let arguments =
            arguments.iter().map(|argument| self.expr(argument, self.sort_of(argument)));
        Ok(Expr::Guard(guard.clone(), arguments.collect::<Result<_>>()?))
    }

    /// What `form` stands for where a tensor and any attribute would both do.
    fn sort_of(&self, form: &Form<'_>) -> Sort {
        let bound = self.variables.iter().find(|(name, _)| name.is_some() && *name == form.word());
        let computed = || Some(primitives::find(form.call()?.0)?.result);
        let sort = bound.map(|(_, sort)| *sort).or_else(computed);
        sort.filter(|sort| *sort != Sort::Truth).unwrap_or(Sort::Tensor)
    }

    fn expr(&self, form: &Form<'_>, sort: Sort) -> Result<Expr> {
        let literal = |op| Expr::Literal(Arc::new(Operator::Map(op)));
        if form.variable().is_some() {
            return self.slot(form, sort).map(Expr::Variable);
        }
        let is_primitive = form.call().is_some_and(|(name, _)| primitives::find(name).is_some());
        if sort == Sort::Tensor && !is_primitive {
            if let Some(number) = Number::read(form) {
                return Ok(Expr::Number(number));
            }
            let Application { kind, attribute, operands } = Application::read(form)?;
            let operands = operands.iter().map(|operand| self.expr(operand, Sort::Tensor));
            let attribute = match attribute {
                Attribute::Op(op) => literal(op),
                Attribute::Other(form) => self.expr(form, Sort::Attribute(kind))?,
            };
            return Ok(Expr::Term(Box::new(attribute), operands.collect::<Result<_>>()?));
        }
        if sort == Sort::Attribute(Kind::Map)
            && let Some((op, [])) =
                literal::scalar_op(form.list().unwrap_or(std::slice::from_ref(form)))?
        {
            return Ok(literal(op));
        }
        let (name, arguments) = form.call().ok_or_else(|| form.expected(sort))?;
        let primitive = primitives::find(name)
            .ok_or_else(|| form.error(format!("there is no primitive named `{name}`")))?;
        if primitive.result != sort {
            return Err(form.error(format!("`{name}` gives {}, not {sort}", primitive.result)));
        }
        if primitive.parameters.len() != arguments.len() {
            let count = primitive.parameters.len();
            return Err(form.error(format!("`{name}` takes {count} argument(s)")));
        }
        let arguments =
            arguments.iter().zip(primitive.parameters).map(|(a, &sort)| self.expr(a, sort));
        Ok(Expr::Call(primitive, arguments.collect::<Result<_>>()?))
    }
}
