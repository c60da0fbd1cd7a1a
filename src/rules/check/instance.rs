//! Well-typed terms that fit a rule's pattern, and what the rule makes of them.

use std::sync::Arc;

use egg::{ENodeOrVar, Id, Var};
use fastrand::Rng;
use itertools::Itertools;

use super::attributes::{Chooser, ELEMENTS};
use super::trial::{LARGEST_SYMBOL, Trial, draw};
use crate::interp::Sample;
use crate::ir::{ElementType, FpMode, Scalar};
use crate::rules::rule::Rule;
use crate::rules::site::{Draft, Expr, Refusal, Site};
use crate::term::{
    Dag, Dim, EGraph, Kind, Node, Operator, Symbol, TermId, TermType, View, add_dag, volume,
};

/// Bounds the time that a trial takes.
const MAX_ELEMENTS: i64 = 400;
/// How often a node asks for attributes that agree with what the nodes before it have bound.
const PROPOSALS: usize = 24;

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
    /// One for each node of the pattern, and then for the sizes and the root's element and shape.
    pub(super) fn seeds_for(rule: &Rule) -> usize {
        rule.pattern.ast.len() + 3
    }

    /// Grows the pattern from the root down. Each part chooses by its own seed, so that a new seed
    /// changes little else.
    pub(super) fn grow(rule: &Rule, seeds: &[u64]) -> Result<Self, Progress> {
        let rng = |at: usize| Rng::with_seed(seeds[rule.pattern.ast.len() + at]);
        let sizes = sizes(&mut rng(0));
        let chooser = |at| Chooser { rng: rng(at), sizes: &sizes };
        let ty = TermType::new(chooser(1).pick(ELEMENTS), chooser(2).shape());
        let instance = Self { dag: Dag::default(), bindings: vec![None; rule.variables.len()] };
        let mut grower = Grower { rule, seeds, sizes: &sizes, instance, grown: 0 };
        match grower.grow(rule.pattern.ast.root(), &ty) {
            Some(_) => Ok(grower.instance),
            None => Err(Progress::Nodes(grower.grown)),
        }
    }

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

    fn operator(&self, rule: &Rule, node: Id) -> Option<Operator> {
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
    fn term(&mut self, rule: &Rule, node: Id) -> Option<TermId> {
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

fn slot(variable: Var) -> usize {
    variable.as_u32().unwrap_or_default() as usize
}

/// A few sizes for one instance. None is a static one, since terms have no such axes.
fn sizes(rng: &mut Rng) -> Vec<Dim> {
    let [n, m] = [0, 1].map(|id| Dim::from(Symbol { id, is_size: true }));
    let mut sizes = [2, 2, 2, 3, 3, 3, 4, 4, 5, 6].map(Dim::from).to_vec();
    match rng.u8(..8) {
        0 => sizes.extend([Dim::ZERO; 4]),
        1..4 => {
            let derived = [&n + &Dim::ONE, &n + &Dim::from(2), &n * &Dim::from(2), &n + &m];
            sizes.extend(derived.into_iter().chain([&n, &n, &n, &n, &m, &m].map(Dim::clone)));
        }
        _ => {}
    }
    (0..rng.usize(1..=4)).map(|_| sizes[rng.usize(..sizes.len())].clone()).collect()
}

/// As [`Operator::infer`], for a term that an e-graph can hold and that stays within its operands.
fn result_type(operator: &Operator, operands: &[&TermType]) -> Option<TermType> {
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

struct Grower<'a> {
    rule: &'a Rule,
    seeds: &'a [u64],
    sizes: &'a [Dim],
    instance: Instance,
    /// How many nodes have found their attributes.
    grown: usize,
}

impl Grower<'_> {
    fn grow(&mut self, node: Id, ty: &TermType) -> Option<TermId> {
        let rule = self.rule;
        if let Some(term) = self.instance.term(rule, node) {
            return (self.instance.dag[term].ty == *ty).then_some(term);
        }
        let rng = Rng::with_seed(self.seeds[usize::from(node)]);
        let (kind, children) = match &rule.pattern.ast[node] {
            ENodeOrVar::ENode(Node::Term(kind, children)) => (*kind, children),
            ENodeOrVar::ENode(Node::Operator(_)) => return None,
            ENodeOrVar::Var(variable) => {
                let leaf = self.leaf(slot(*variable), ty, Chooser { rng, sizes: self.sizes })?;
                self.instance.bindings[slot(*variable)] = Some(Binding::Tensor(leaf));
                return Some(leaf);
            }
        };
        let (operator, types) = self.propose(kind, children, ty, rng)?;
        if let ENodeOrVar::Var(variable) = rule.pattern.ast[children[0]] {
            self.instance.bindings[slot(variable)] = Some(Binding::Attribute(operator));
        }
        self.grown += 1;
        for (&child, ty) in children[1..].iter().zip(&types) {
            self.grow(child, ty)?;
        }
        self.instance.term(rule, node)
    }

    /// An operator and operand types that give `result`, and agree with what is bound already.
    fn propose(
        &mut self,
        kind: Kind,
        children: &[Id],
        result: &TermType,
        rng: Rng,
    ) -> Option<(Operator, Vec<TermType>)> {
        let (rule, count) = (self.rule, children.len() - 1);
        let bound = self.instance.operator(rule, children[0]);
        let known =
            children[1..].iter().map(|&child| self.instance.term(rule, child)).collect_vec();
        let known = known.iter().map(|term| term.map(|id| &self.instance.dag[id].ty)).collect_vec();
        let seen = known.iter().flatten().flat_map(|ty| &ty.shape).filter(|size| **size != 1);
        let sizes = self.sizes.iter().chain(seen).cloned().collect_vec();
        let mut chooser = Chooser { rng, sizes: &sizes };
        // Only a pad or a concat takes an operand with unit axes, and only a view makes one.
        let can_have = |child: Id, ty: &TermType| {
            let makes_units = matches!(
                rule.pattern.ast[child],
                ENodeOrVar::Var(_) | ENodeOrVar::ENode(Node::Term(Kind::View, _))
            );
            let takes_units = matches!(kind, Kind::Pad | Kind::Concat);
            (makes_units && takes_units || !ty.shape.contains(&Dim::ONE))
                && ty.shape.iter().all(Dim::is_nonnegative)
                && volume(&ty.shape).value(&|_| LARGEST_SYMBOL) <= MAX_ELEMENTS
        };
        (0..PROPOSALS).find_map(|_| {
            let operator = match &bound {
                Some(operator) => operator.clone(),
                None if kind == Kind::Splat => Operator::Splat(
                    self.number(result.element, &mut chooser)?,
                    result.shape.clone(),
                ),
                None => chooser.operator(kind, count, *known.first()?, result)?,
            };
            let proposed = chooser.operands(&operator, count, result)?;
            let types = known.iter().zip(&proposed).map(|(k, p)| k.unwrap_or(p)).collect_vec();
            let fits = types.len() == count
                && children[1..].iter().zip(&types).all(|(&child, ty)| can_have(child, ty))
                && result_type(&operator, &types).as_ref() == Some(result);
            fits.then(|| (operator, types.into_iter().cloned().collect()))
        })
    }

    /// An input, a constant, a splat, or a term that another variable stands for too.
    fn leaf(&mut self, slot: usize, ty: &TermType, mut chooser: Chooser<'_>) -> Option<TermId> {
        let splat = |value| move |_, ty: TermType| Operator::Splat(value, ty.shape);
        if let Some((_, number)) = self.rule.numbers.iter().find(|(at, _)| *at == slot) {
            return self.instance.leaf(ty, splat(number.of_type(ty.element)?));
        }
        let earlier = self.instance.dag.iter().find(|(_, term)| term.ty == *ty);
        match (chooser.rng.u8(..16), earlier) {
            (0, Some((earlier, _))) => Some(earlier),
            (..7, _) => self.instance.leaf(ty, Operator::Input),
            (7..12, _) => self.instance.leaf(ty, Operator::Constant),
            _ => {
                let value = self.number(ty.element, &mut chooser)?;
                self.instance.leaf(ty, splat(value))
            }
        }
    }

    /// A value for a splat: one that guards tend to ask for, or a hostile one.
    fn number(&self, element: ElementType, chooser: &mut Chooser<'_>) -> Option<Scalar> {
        let named = parts(self.rule).filter_map(|expr| expr.number()?.of_type(element));
        let extreme = (self.rule.fp < FpMode::Fast).then_some(f64::INFINITY);
        let usual = [0.0, -0.0, 1.0, -1.0, 2.0].into_iter().chain(extreme);
        let usual = usual.map(|value| Scalar::float(element, value));
        if chooser.rng.bool() {
            return Some(chooser.pick(&named.chain(usual).collect_vec()));
        }
        let fp = self.rule.fp;
        Some(draw(Sample::Hostile(fp), fp, &mut chooser.rng, element, &[]).ok()?.get(0))
    }
}

/// Every expression in the guards and the replacement.
fn parts(rule: &Rule) -> impl Iterator<Item = &Expr> {
    let mut pending = rule.guards.iter().chain([&rule.replacement]).collect_vec();
    std::iter::from_fn(move || {
        let expr = pending.pop()?;
        match expr {
            Expr::Call(_, arguments) | Expr::Guard(_, arguments) => pending.extend(arguments),
            Expr::Term(attribute, operands) => {
                pending.extend(operands.iter().chain([&**attribute]))
            }
            Expr::Variable(_) | Expr::Literal(_) | Expr::Number(_) => {}
        }
        Some(expr)
    })
}

fn conditions_met(rule: &Rule, site: &Site<'_>) -> Progress {
    let calls = parts(rule).filter(|expr| matches!(expr, Expr::Call(..) | Expr::Guard(..)));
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
