//! From the text of a rule to a [`Rule`], with its arities, variables and sorts checked.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egg::{ENodeOrVar, Id, Pattern, PatternAst, Var};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use symbolic_expressions::Sexp;

use super::forms;
use super::primitives::{self, Sort};
use super::rule::{Expr, Rule};
use crate::ir::{FpMode, Plain};
use crate::term::{Kind, Node, Operator};
use crate::{Error, Result};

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

/// Reads rule files, each given as its name and its text.
pub(super) fn load(files: &[(&str, &str)]) -> Result<Vec<Rule>> {
    let (mut rules, mut names) = (Vec::new(), FxHashSet::default());
    for &(file, text) in files {
        let explain = |error: Error| error.in_source(&file.into(), text.as_bytes());
        for (position, form) in forms::split(text).map_err(explain)? {
            let family = family(&form).and_then(|family| match &family[0].name {
                name if names.insert(name.clone()) => Ok(family),
                name => Err(Error::invalid(format!("there is already a rule named `{name}`"))),
            });
            rules.extend(family.map_err(|error| explain(error.at(position)))?);
        }
    }
    Ok(rules)
}

fn word(sexp: &Sexp) -> Option<&str> {
    if let Sexp::String(word) = sexp { Some(word) } else { None }
}

/// The first word of a list, and the rest.
fn call(sexp: &Sexp) -> Option<(&str, &[Sexp])> {
    let Sexp::List(items) = sexp else { return None };
    let (head, rest) = items.split_first()?;
    Some((word(head)?, rest))
}

fn expected(what: impl std::fmt::Display, found: &Sexp) -> Error {
    Error::invalid(format!("expected {what}, found `{found}`"))
}

/// The rule that `form` states, once for each op of its `:for` list.
fn family(form: &Sexp) -> Result<Vec<Rule>> {
    let Some(("rule", [Sexp::String(name), rest @ ..])) = call(form) else {
        return Err(Error::invalid("expected `(rule NAME ...)`"));
    };
    let (mut fp, mut members, mut sides, mut guards) = (None, None, Vec::new(), Vec::new());
    let mut items = rest.iter();
    while let Some(item) = items.next() {
        let mut value =
            || items.next().ok_or_else(|| Error::invalid(format!("{item} needs a value")));
        match word(item) {
            Some(":fp") => fp = Some(value()?.to_string().parse::<FpMode>()?),
            Some(":if") => guards.push(value()?),
            Some(":for") => {
                let list = value()?;
                let found =
                    call(list).filter(|(name, ops)| name.starts_with('?') && !ops.is_empty());
                members = Some(found.ok_or_else(|| expected("`(?VARIABLE OP...)`", list))?);
            }
            Some(key) if key.starts_with(':') => return Err(expected(":fp, :for or :if", item)),
            _ => sides.push(item),
        }
    }
    let fp =
        fp.ok_or_else(|| Error::invalid("a rule needs `:fp`, the strictest mode it holds in"))?;
    let [pattern, replacement] = sides[..] else {
        return Err(Error::invalid("a rule needs one pattern and one replacement"));
    };
    let member = |binding| {
        Reader { binding, ..Reader::default() }.rule(name, fp, pattern, replacement, &guards)
    };
    match members {
        Some((variable, ops)) => ops.iter().map(|op| member(Some((variable, op)))).collect(),
        None => Ok(vec![member(None)?]),
    }
}

/// The parts of a term as written: `(addf a b)` is short for `(map addf a b)`.
struct Application<'a> {
    kind: Kind,
    attribute: &'a Sexp,
    operands: &'a [Sexp],
}

#[derive(Default)]
struct Reader<'a> {
    /// The variable of a `:for` list, and the op that it stands for in this member.
    binding: Option<(&'a str, &'a Sexp)>,
    variables: IndexMap<&'a str, Sort>,
    pattern: PatternAst<Node>,
}

impl<'a> Reader<'a> {
    fn rule(
        mut self,
        name: &str,
        fp: FpMode,
        pattern: &'a Sexp,
        replacement: &'a Sexp,
        guards: &[&'a Sexp],
    ) -> Result<Rule> {
        if word(pattern).is_some() {
            return Err(expected("a term as the pattern", pattern));
        }
        let (_, depth) = self.pattern(pattern, Sort::Tensor)?;
        Ok(Rule {
            name: name.into(),
            fp,
            depth,
            guards: guards
                .iter()
                .map(|guard| self.expr(guard, Sort::Truth))
                .collect::<Result<_>>()?,
            replacement: self.expr(replacement, Sort::Tensor)?,
            variables: (0..self.variables.len() as u32).map(Var::from_u32).collect(),
            pattern: Pattern::new(self.pattern),
        })
    }

    /// The scalar op that `sexp` names, as `addf` or `exp` do.
    fn scalar_op(&self, sexp: &Sexp) -> Option<Plain> {
        let name = match self.binding {
            Some((variable, op)) if word(sexp) == Some(variable) => word(op)?,
            _ => word(sexp)?,
        };
        ["arith", "math"].iter().find_map(|dialect| Plain::from_name(&format!("{dialect}.{name}")))
    }

    fn literal(&self, sexp: &Sexp, sort: Sort) -> Option<Arc<Operator>> {
        let op = self.scalar_op(sexp).filter(|_| sort == Sort::Attribute(Kind::Map))?;
        Some(Arc::new(Operator::Map(op.into())))
    }

    fn application(&self, sexp: &'a Sexp) -> Result<Application<'a>> {
        let Sexp::List(items) = sexp else { return Err(expected("a term or a variable", sexp)) };
        let head = items.first().ok_or_else(|| expected("a term", sexp))?;
        let (kind, arity, rest) = match self.scalar_op(head) {
            Some(op) => (Kind::Map, op.arity()..=op.arity(), &items[..]),
            None => {
                let known = TERMS.iter().find(|(name, ..)| word(head) == Some(name));
                let (_, kind, arity) = known.ok_or_else(|| expected("the name of a term", head))?;
                (*kind, arity.clone(), &items[1..])
            }
        };
        match rest.split_first() {
            Some((attribute, operands)) if arity.contains(&operands.len()) => {
                Ok(Application { kind, attribute, operands })
            }
            _ => Err(Error::invalid(format!("`{sexp}` has the wrong number of operands"))),
        }
    }

    /// Adds `sexp` to the pattern. Returns its place there and its depth.
    fn pattern(&mut self, sexp: &'a Sexp, sort: Sort) -> Result<(Id, usize)> {
        let (node, depth) = if let Some(operator) = self.literal(sexp, sort) {
            (ENodeOrVar::ENode(Node::Operator(operator)), 0)
        } else if let Some(name) = word(sexp).filter(|name| name.starts_with('?')) {
            self.variables.entry(name).or_insert(sort);
            (ENodeOrVar::Var(Var::from_u32(self.variable(name, sort)? as u32)), 0)
        } else if sort == Sort::Tensor {
            let Application { kind, attribute, operands } = self.application(sexp)?;
            let mut children = vec![self.pattern(attribute, Sort::Attribute(kind))?];
            for operand in operands {
                children.push(self.pattern(operand, Sort::Tensor)?);
            }
            let depth = children.iter().map(|(_, depth)| depth + 1).max().unwrap_or(1);
            let children = children.into_iter().map(|(id, _)| id).collect();
            (ENodeOrVar::ENode(Node::Term(kind, children)), depth)
        } else {
            return Err(expected(format!("a variable for {sort}"), sexp));
        };
        Ok((self.pattern.add(node), depth))
    }

    fn variable(&self, name: &str, sort: Sort) -> Result<usize> {
        match self.variables.get_full(name) {
            Some((slot, _, bound)) if *bound == sort => Ok(slot),
            Some((.., bound)) => Err(Error::invalid(format!("`{name}` is {bound}, not {sort}"))),
            None => Err(Error::invalid(format!("the pattern does not bind `{name}`"))),
        }
    }

    fn expr(&self, sexp: &'a Sexp, sort: Sort) -> Result<Expr> {
        if let Some(operator) = self.literal(sexp, sort) {
            return Ok(Expr::Literal(operator));
        }
        if let Some(name) = word(sexp).filter(|name| name.starts_with('?')) {
            return self.variable(name, sort).map(Expr::Variable);
        }
        if sort == Sort::Tensor {
            let Application { kind, attribute, operands } = self.application(sexp)?;
            let operands = operands.iter().map(|operand| self.expr(operand, Sort::Tensor));
            let attribute = self.expr(attribute, Sort::Attribute(kind))?;
            return Ok(Expr::Term(Box::new(attribute), operands.collect::<Result<_>>()?));
        }
        let (name, arguments) = call(sexp).ok_or_else(|| expected(sort, sexp))?;
        let primitive = primitives::find(name)
            .ok_or_else(|| Error::invalid(format!("there is no primitive named `{name}`")))?;
        if primitive.result != sort {
            return Err(Error::invalid(format!("`{name}` gives {}, not {sort}", primitive.result)));
        }
        if primitive.parameters.len() != arguments.len() {
            let count = primitive.parameters.len();
            return Err(Error::invalid(format!("`{name}` takes {count} argument(s)")));
        }
        let arguments =
            arguments.iter().zip(primitive.parameters).map(|(a, &sort)| self.expr(a, sort));
        Ok(Expr::Call(primitive, arguments.collect::<Result<_>>()?))
    }
}

#[cfg(test)]
mod tests {
    use super::load;

    #[test]
    fn each_mistake_gets_its_line_and_cause() {
        let deep = "(".repeat(100);
        let cases = [
            ("(rule a :fp strict (negf ?x) ?x", "never closed"),
            ("rule", "expected `(rule ...)`"),
            (&deep, "nested too deeply"),
            ("(rules a)", "expected `(rule NAME ...)`"),
            ("(rule a (negf ?x) ?x)", "needs `:fp`"),
            ("(rule a :fp loose (negf ?x) ?x)", "found `loose`"),
            ("(rule a :fp strict (negf ?x) ?x :when ?x)", "expected :fp, :for or :if"),
            ("(rule a :fp strict (negf ?x) ?x :if)", ":if needs a value"),
            ("(rule a :fp strict :for (addf) (negf ?x) ?x)", "(?VARIABLE OP...)"),
            ("(rule a :fp strict (negf ?x))", "one pattern and one replacement"),
            ("(rule a :fp strict ?x (negf ?x))", "a term as the pattern"),
            ("(rule a :fp strict (negate ?x) ?x)", "found `negate`"),
            ("(rule a :fp strict (addf ?x) ?x)", "wrong number of operands"),
            ("(rule a :fp strict (negf ?x) ?y)", "does not bind `?y`"),
            ("(rule a :fp strict (view ?v ?x) ?v)", "`?v` is a view attribute, not a tensor"),
            ("(rule a :fp strict (view (f ?v) ?x) ?x)", "a variable for a view attribute"),
            ("(rule a :fp strict (negf ?x) ?x :if (is-odd ?x))", "no primitive named `is-odd`"),
            ("(rule a :fp strict (negf ?x) ?x :if (is-constant))", "takes 1 argument(s)"),
            ("(rule a :fp strict (view ?v ?x) ?x :if (compose ?v ?v))", "not a guard"),
            ("(rule b :fp strict (negf ?x) ?x)", "already a rule named `b`"),
        ];
        for (rule, cause) in cases {
            let text = format!("(rule b :fp strict (absf (absf ?x)) (absf ?x)) ; (fine\n{rule}");
            let error = load(&[("my.rules", &text)]).err().expect(rule).to_string();
            assert!(error.starts_with("my.rules:2:") && error.contains(cause), "{rule}: {error}");
        }
    }
}
