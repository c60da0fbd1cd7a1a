//! Well-typed terms that fit a rule's pattern, and what the rule makes of them.

use std::sync::Arc;

use egg::{ENodeOrVar, Id, Var};
use itertools::Itertools;

use super::trial::Trial;
use crate::ir::FpMode;
use crate::rules::rule::Rule;
use crate::rules::site::{Draft, Expr, Refusal, Site};
use crate::term::{Dag, EGraph, Node, Operator, TermId, TermType, View, add_dag};

/// How close an instance came to firing a rule, from far to near.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    #[default]
    None,
    /// No well-typed term completes the pattern after this many of its nodes.
    Nodes(usize),
    /// This many of the rule's calls to primitives hold, or have a value.
    Conditions(usize),
    Fired,
}

/// What a variable stands for.
#[derive(Clone)]
pub(super) enum Binding {
    Attribute(Operator),
    Tensor(TermId),
}

/// A rule's pattern with something in the place of each variable.
pub(super) struct Instance {
    pub(super) dag: Dag,
    /// By the slot of the variable.
    pub(super) bindings: Vec<Option<Binding>>,
}

impl Instance {
    /// Applies `rule` as saturation would.
    pub(super) fn rewrite(&self, rule: &Rule) -> Result<Trial, Progress> {
        let mut instance = Self { dag: self.dag.clone(), bindings: self.bindings.clone() };
        let before = instance.term(rule, rule.pattern.ast.root()).ok_or(Progress::None)?;
        let Self { mut dag, bindings } = instance;
        let mut egraph = EGraph::default();
        let classes = add_dag(&mut egraph, &dag);
        let class_of = |binding| match binding {
            Binding::Attribute(operator) => egraph.add(Node::Operator(Arc::new(operator))),
            Binding::Tensor(term) => classes[term.index()],
        };
        let bindings = bindings.into_iter().flatten().map(class_of).collect();
        egraph.rebuild();
        let site = Site { egraph: &egraph, class: classes[before.index()], bindings };
        let after = match rule.instantiate(&site, FpMode::Fast) {
            Ok(draft) => add_draft(&mut dag, &classes, &draft),
            Err(Refusal::IllTyped) => None,
            Err(Refusal::Declined) => return Err(conditions_met(rule, &site)),
        };
        if after == Some(before) {
            return Err(conditions_met(rule, &site));
        }
        let modes = dag.iter().map(|(_, term)| rule.mode_for(term.ty.element));
        let fp = modes.max().unwrap_or(rule.fp);
        Ok(Trial { dag, before, after, fp })
    }

    pub(super) fn operator(&self, rule: &Rule, node: Id) -> Option<Operator> {
        match &rule.pattern.ast[node] {
            ENodeOrVar::ENode(Node::Operator(operator)) => Some(Operator::clone(operator)),
            ENodeOrVar::ENode(Node::Term(..)) => None,
            ENodeOrVar::Var(variable) => match &self.bindings[slot(*variable)] {
                Some(Binding::Attribute(operator)) => Some(operator.clone()),
                _ => None,
            },
        }
    }

    /// The term for a node of the pattern, if every variable below it is bound and they fit.
    pub(super) fn term(&mut self, rule: &Rule, node: Id) -> Option<TermId> {
        match &rule.pattern.ast[node] {
            ENodeOrVar::ENode(Node::Operator(_)) => None,
            ENodeOrVar::ENode(Node::Term(_, children)) => {
                let operator = self.operator(rule, children[0])?;
                let operands = children[1..].iter().map(|&child| self.term(rule, child));
                let operands: Vec<_> = operands.collect::<Option<_>>()?;
                let types = operands.iter().map(|&id| &self.dag[id].ty).collect_vec();
                result_type(&operator, &types)?;
                self.dag.add(operator, &operands).ok()
            }
            ENodeOrVar::Var(variable) => match self.bindings[slot(*variable)] {
                Some(Binding::Tensor(term)) => Some(term),
                _ => None,
            },
        }
    }

    /// The term that `make` gives for `ty` without its unit axes, which a view then adds.
    pub(super) fn leaf(
        &mut self,
        ty: &TermType,
        make: impl FnOnce(usize, TermType) -> Operator,
    ) -> Option<TermId> {
        let axes = ty.shape.iter().positions(|size| *size != 1).collect_vec();
        let shape = axes.iter().map(|&axis| ty.shape[axis].clone()).collect_vec();
        let leaf =
            self.dag.add(make(self.dag.len(), TermType::new(ty.element, shape)), &[]).ok()?;
        self.dag.add(Operator::View(View::projection(ty.shape.clone(), axes)), &[leaf]).ok()
    }
}

pub(super) fn slot(variable: Var) -> usize {
    variable.as_u32().unwrap_or_default() as usize
}

/// As [`Operator::infer`], for a term that an e-graph can hold and that stays within its operands.
pub(super) fn result_type(operator: &Operator, operands: &[&TermType]) -> Option<TermType> {
    let ty = operator.infer(operands)?;
    let within = |view: &View, source: &TermType| {
        view.source.iter().zip(&source.shape).all(|(at, size)| at.stays_within(&view.shape, size))
    };
    let is_valid = match (operator, operands) {
        (_, [first, ..]) if operator.is_identity(first) => false,
        (Operator::View(view), [source]) | (Operator::Insert(view), [_, source]) => {
            within(view, source)
        }
        _ => true,
    };
    is_valid.then_some(ty)
}

fn conditions_met(rule: &Rule, site: &Site<'_>) -> Progress {
    let calls = rule.parts().filter(|expr| matches!(expr, Expr::Call(..) | Expr::Guard(..)));
    Progress::Conditions(calls.filter(|call| site.meaning(call).is_ok()).count())
}

/// Adds a replacement to `dag`, whose first terms have the e-classes `classes`.
fn add_draft(dag: &mut Dag, classes: &[Id], draft: &Draft) -> Option<TermId> {
    match draft {
        Draft::Class(class) => {
            dag.iter().zip(classes).find(|(_, own)| *own == class).map(|((id, _), _)| id)
        }
        Draft::Term(operator, operands) => {
            let operands = operands.iter().map(|operand| add_draft(dag, classes, operand));
            let operands: Vec<_> = operands.collect::<Option<_>>()?;
            dag.add(Operator::clone(operator), &operands).ok()
        }
    }
}
