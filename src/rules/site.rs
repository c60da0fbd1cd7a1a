//! Evaluating a rule's guards and replacement at one fit of its pattern, without changing the
//! e-graph.

use std::sync::Arc;

use egg::Id;
use itertools::Itertools;

use super::guard::Guard;
use super::literal::Number;
use super::primitives::{Outcome, Primitive, Sort};
use crate::term::{EGraph, Facts, Kind, Meaning, Node, Operator, TermType, add_term};

/// A guard or a replacement, or a part of one.
#[derive(Clone)]
pub(super) enum Expr {
    /// A place in [`Rule::variables`].
    Variable(usize),
    Literal(Arc<Operator>),
    /// A splat, whose type follows from what is beside it.
    Number(Number),
    Call(&'static Primitive, Vec<Expr>),
    Guard(Guard, Vec<Expr>),
    /// An attribute, and the operands that it is applied to.
    Term(Box<Expr>, Vec<Expr>),
}

/// A term that is not yet in the e-graph, over e-classes that are.
pub(super) enum Draft {
    Class(Id),
    Term(Arc<Operator>, Vec<Draft>),
}

pub(super) enum Refusal {
    /// A guard is false, or a primitive has no value here.
    Declined,
    IllTyped,
}

/// One fit of a pattern.
pub(super) struct Site<'a> {
    pub(super) egraph: &'a EGraph,
    pub(super) class: Id,
    /// The e-class of each variable.
    pub(super) bindings: Vec<Id>,
}

impl Site<'_> {
    pub(super) fn facts(&self, class: Id) -> Result<&Facts, Refusal> {
        self.egraph[class].data.facts().ok_or(Refusal::IllTyped)
    }

    pub(super) fn is_number(&self, slot: usize, number: Number) -> bool {
        let splat = self.facts(self.bindings[slot]).ok().and_then(|facts| facts.splat);
        splat.is_some_and(|value| number.of_type(value.element()) == Some(value))
    }

    /// What `expr` stands for, or `None` for a guard that holds.
    pub(super) fn meaning(&self, expr: &Expr) -> Result<Option<Meaning>, Refusal> {
        Ok(Some(match expr {
            Expr::Variable(slot) => self.egraph[self.bindings[*slot]].data.clone(),
            Expr::Literal(operator) => Meaning::Operator(operator.clone()),
            Expr::Term(..) | Expr::Number(_) => Meaning::Tensor(self.term(expr)?.1),
            Expr::Guard(guard, arguments) => {
                return (guard.holds)(&self.arguments(arguments)?)
                    .then_some(None)
                    .ok_or(Refusal::Declined);
            }
            Expr::Call(primitive, arguments) => {
                match (primitive.call)(&self.arguments(arguments)?).ok_or(Refusal::Declined)? {
                    Outcome::Holds => return Ok(None),
                    Outcome::Misfit => return Err(Refusal::IllTyped),
                    Outcome::Attribute(operator) => Meaning::Operator(Arc::new(operator)),
                    Outcome::Term(_) => Meaning::Tensor(self.term(expr)?.1),
                }
            }
        }))
    }

    /// A number among them has the type of the first other tensor, or else that of the match.
    pub(super) fn arguments(&self, exprs: &[Expr]) -> Result<Vec<Meaning>, Refusal> {
        let typed = exprs.iter().filter(|expr| expr.number().is_none());
        let mut arguments: Vec<_> =
            typed.map(|expr| self.meaning(expr)).flatten_ok().try_collect()?;
        for (at, number) in numbers(exprs) {
            let beside = arguments.iter().find_map(Meaning::facts);
            let (_, facts) = splat(number, &beside.unwrap_or(self.facts(self.class)?).ty)?;
            arguments.insert(at, Meaning::Tensor(facts));
        }
        Ok(arguments)
    }

    /// The numbers among them have the first type that `operator` takes: that of the match, of
    /// another operand, of a scalar as a pad needs, or of the result as an init does.
    fn operands(
        &self,
        operator: &Operator,
        exprs: &[Expr],
    ) -> Result<Vec<(Draft, Facts)>, Refusal> {
        let typed = exprs.iter().filter(|expr| expr.number().is_none());
        let mut operands: Vec<_> = typed.map(|expr| self.term(expr)).try_collect()?;
        if operands.len() == exprs.len() {
            return Ok(operands);
        }
        let others = operands.iter().map(|(_, facts)| &*facts.ty).collect_vec();
        let fits = |ty: &TermType| {
            let mut types = others.clone();
            numbers(exprs).for_each(|(at, _)| types.insert(at, ty));
            operator.infer(&types).is_some()
        };
        let ty = ([&*self.facts(self.class)?.ty].into_iter().chain(others.iter().rev().copied()))
            .cloned()
            .chain(others.first().map(|ty| TermType::new(ty.element, [])))
            .chain(operator.infer(&others))
            .find(fits)
            .ok_or(Refusal::IllTyped)?;
        for (at, number) in numbers(exprs) {
            operands.insert(at, splat(number, &ty)?);
        }
        Ok(operands)
    }

    pub(super) fn term(&self, expr: &Expr) -> Result<(Draft, Facts), Refusal> {
        let (attribute, operands) = match expr {
            Expr::Term(attribute, operands) => (attribute, operands),
            Expr::Variable(slot) => {
                let class = self.bindings[*slot];
                return Ok((Draft::Class(class), self.facts(class)?.clone()));
            }
            Expr::Number(number) => return splat(*number, &self.facts(self.class)?.ty),
            Expr::Call(primitive, arguments) => return self.built_term(primitive, arguments),
            Expr::Literal(_) | Expr::Guard(..) => return Err(Refusal::IllTyped),
        };
        let Some(Meaning::Operator(operator)) = self.meaning(attribute)? else {
            return Err(Refusal::IllTyped);
        };
        let mut operands = self.operands(&operator, operands)?;
        let facts = operands.iter().map(|(_, facts)| facts).collect_vec();
        let result = Facts::of(&operator, &facts).ok_or(Refusal::IllTyped)?;
        // Two forms are never stored, since each would chain without end: an op that changes
        // nothing, and a rearrangement of a splat.
        if facts.first().is_some_and(|first| operator.is_identity(&first.ty)) {
            return Ok(operands.swap_remove(0));
        }
        if let (Operator::View(_) | Operator::Reshape(_), [Facts { splat: Some(value), .. }]) =
            (&*operator, &facts[..])
        {
            let splat = Operator::Splat(*value, result.ty.shape.clone());
            let result = Facts { splat: Some(*value), ..result };
            return Ok((Draft::Term(Arc::new(splat), Vec::new()), result));
        }
        Ok((Draft::Term(operator, operands.into_iter().map(|(draft, _)| draft).collect()), result))
    }

    /// The term that a primitive builds, for a replacement too intricate to spell out.
    fn built_term(
        &self,
        primitive: &Primitive,
        arguments: &[Expr],
    ) -> Result<(Draft, Facts), Refusal> {
        let outcome = (primitive.call)(&self.arguments(arguments)?).ok_or(Refusal::Declined)?;
        let Outcome::Term(dag) = outcome else { return Err(Refusal::IllTyped) };
        let sorts = arguments.iter().zip(primitive.parameters);
        let tensors = sorts.filter(|(_, sort)| **sort == Sort::Tensor).collect_vec();
        let mut exprs = Vec::<Expr>::new();
        for (_, term) in dag.iter() {
            let operands = term.operands.iter().map(|id| exprs[id.index()].clone()).collect();
            exprs.push(match &term.operator {
                Operator::Input(at, _) => tensors[*at].0.clone(),
                other => Expr::Term(Box::new(Expr::Literal(Arc::new(other.clone()))), operands),
            });
        }
        self.term(exprs.last().ok_or(Refusal::IllTyped)?)
    }
}

impl Expr {
    pub(super) fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The expressions just below this one.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        let (attribute, rest) = match self {
            Self::Call(_, arguments) | Self::Guard(_, arguments) => (None, &arguments[..]),
            Self::Term(attribute, operands) => (Some(&**attribute), &operands[..]),
            Self::Variable(_) | Self::Literal(_) | Self::Number(_) => (None, &[][..]),
        };
        attribute.into_iter().chain(rest)
    }
}

/// The numbers among `exprs`, each with its place.
fn numbers(exprs: &[Expr]) -> impl Iterator<Item = (usize, Number)> {
    exprs.iter().enumerate().filter_map(|(at, expr)| Some((at, expr.number()?)))
}

/// Declines if the type has no such number.
fn splat(number: Number, ty: &TermType) -> Result<(Draft, Facts), Refusal> {
    let value = number.of_type(ty.element).ok_or(Refusal::Declined)?;
    let operator = Operator::Splat(value, ty.shape.clone());
    let facts = Facts::of(&operator, &[]).ok_or(Refusal::IllTyped)?;
    Ok((Draft::Term(Arc::new(operator), Vec::new()), facts))
}

impl Draft {
    pub(super) fn lookup(&self, egraph: &EGraph) -> Option<Id> {
        match self {
            Self::Class(class) => Some(*class),
            Self::Term(operator, operands) => {
                let attribute = egraph.lookup(Node::Operator(operator.clone()));
                let operands = operands.iter().map(|operand| operand.lookup(egraph));
                let children = [attribute].into_iter().chain(operands).collect::<Option<_>>()?;
                egraph.lookup(Node::Term(Kind::of(operator), children))
            }
        }
    }

    pub(super) fn add(&self, egraph: &mut EGraph) -> Id {
        match self {
            Self::Class(class) => *class,
            Self::Term(operator, operands) => {
                let operands = operands.iter().map(|operand| operand.add(egraph)).collect_vec();
                add_term(egraph, operator.clone(), &operands)
            }
        }
    }
}
