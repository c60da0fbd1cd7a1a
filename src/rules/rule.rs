//! One rule: finding where it applies, and applying it there.

use std::sync::Arc;

use egg::{ENodeOrVar, Id, Language, Pattern, Searcher, Subst, Var};
use itertools::Itertools;

use super::contain::contain;
use super::literal::Number;
use super::primitives::{Outcome, Primitive, Sort};
use crate::ir::{ElementType, FpMode};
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
    /// An attribute, and the operands that it is applied to.
    Term(Box<Expr>, Vec<Expr>),
}

/// What a rule's file says about it, beyond what it does.
#[derive(Clone, Default)]
pub(crate) struct Written {
    /// The file's name, without its folder and extension.
    pub(crate) group: String,
    pub(crate) comment: String,
    /// What the `:for` variables stand for in this member of the family.
    pub(crate) member: String,
    /// MLIR programs in which the checker can find the pattern.
    pub(super) examples: Vec<Arc<str>>,
}

/// An equality, directed from a pattern to its replacement.
#[derive(Clone)]
pub(crate) struct Rule {
    /// Shared by the members of a `:for` family.
    pub(crate) name: Arc<str>,
    /// The strictest mode in which the rule holds for floats. For integers it always does.
    pub(crate) fp: FpMode,
    pub(crate) written: Written,
    /// How many levels of terms the pattern spans.
    pub(crate) depth: usize,
    pub(super) pattern: Pattern<Node>,
    pub(super) variables: Vec<Var>,
    /// The slots that stand for numbers in the pattern, which match splats of just that value.
    pub(super) numbers: Vec<(usize, Number)>,
    pub(super) guards: Vec<Expr>,
    pub(super) replacement: Expr,
}

/// A term that is not yet in the e-graph, over e-classes that are.
pub(super) enum Draft {
    Class(Id),
    Term(Arc<Operator>, Vec<Draft>),
}

/// A place where a rule's guards hold and its replacement is news to the e-graph.
pub(crate) struct Match {
    class: Id,
    pub(super) subst: Subst,
    replacement: Draft,
}

/// What searching one e-class found.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) matches: Vec<Match>,
    /// How many times the pattern fitted, guards aside: the measure of work.
    pub(crate) candidates: usize,
    /// Whether the rule would have made an ill-typed term, or changed a term's type.
    pub(crate) ill_typed: bool,
}

pub(super) enum Refusal {
    /// A guard is false, or a primitive has no value here.
    Declined,
    IllTyped,
}

impl Rule {
    /// Looks for matches rooted at `class`, among the first `limit` fits of the pattern.
    pub(crate) fn search(&self, egraph: &EGraph, class: Id, fp: FpMode, limit: usize) -> Findings {
        let mut findings = Findings::default();
        // Most rules miss most e-classes, and this is much cheaper than starting egg's matcher.
        if !self.may_fit(egraph, self.pattern.ast.root(), class) {
            return findings;
        }
        let fits = self.pattern.search_eclass_with_limit(egraph, class, limit);
        for subst in fits.map(|fits| fits.substs).unwrap_or_default() {
            findings.candidates += 1;
            let bindings = self.variables.iter().map(|&variable| subst[variable]).collect();
            match self.instantiate(&Site { egraph, class, bindings }, fp) {
                Ok(replacement) if replacement.lookup(egraph) != Some(class) => {
                    findings.matches.push(Match { class, subst, replacement });
                }
                Ok(_) | Err(Refusal::Declined) => {}
                Err(Refusal::IllTyped) => findings.ill_typed = true,
            }
        }
        findings
    }

    /// Whether `class` has the operators of the pattern from `at` down, whatever the variables are.
    fn may_fit(&self, egraph: &EGraph, at: Id, class: Id) -> bool {
        let ENodeOrVar::ENode(wanted) = &self.pattern.ast[at] else { return true };
        egraph[class].iter().filter(|node| wanted.matches(node)).any(|node| {
            let mut children = wanted.children().iter().zip(node.children());
            children.all(|(&at, &class)| self.may_fit(egraph, at, class))
        })
    }

    /// The strictest mode in which the rule may rewrite tensors of `element`.
    fn mode_for(&self, element: ElementType) -> FpMode {
        match element {
            // Its range ends at 65,504, so ordinary data overflows when it is regrouped or rescaled.
            ElementType::F16 if self.fp > FpMode::Strict => FpMode::Fast,
            _ if element.is_float() => self.fp,
            _ => FpMode::Strict,
        }
    }

    pub(super) fn instantiate(&self, site: &Site<'_>, fp: FpMode) -> Result<Draft, Refusal> {
        let mut tensors =
            site.bindings.iter().chain([&site.class]).filter_map(|&id| site.facts(id).ok());
        if tensors.any(|facts| self.mode_for(facts.ty.element) > fp)
            || !self.numbers.iter().all(|&(slot, number)| site.is_number(slot, number))
        {
            return Err(Refusal::Declined);
        }
        let evaluate = || {
            self.guards.iter().try_for_each(|guard| site.meaning(guard).map(drop))?;
            site.term(&self.replacement)
        };
        let (draft, new) = contain(evaluate).ok_or(Refusal::IllTyped)??;
        if site.facts(site.class)?.ty == new.ty { Ok(draft) } else { Err(Refusal::IllTyped) }
    }

    /// Adds the replacement and merges it with the match. Returns how many e-nodes are new, and
    /// whether the equality is.
    pub(crate) fn apply(&self, egraph: &mut EGraph, found: &Match) -> (usize, bool) {
        let matched = match egraph.are_explanations_enabled() {
            true => self.add_matched_term(egraph, &found.subst),
            false => found.class,
        };
        // Each new e-node starts as an e-class of its own.
        let before = egraph.number_of_classes();
        let replacement = found.replacement.add(egraph);
        let added = egraph.number_of_classes() - before;
        (added, egraph.union_trusted(matched, replacement, &*self.name))
    }

    /// The very term that the pattern matched, which an explanation starts from.
    fn add_matched_term(&self, egraph: &mut EGraph, subst: &Subst) -> Id {
        let mut ids = Vec::<Id>::new();
        for node in self.pattern.ast.iter() {
            ids.push(match node {
                ENodeOrVar::Var(variable) => subst[*variable],
                ENodeOrVar::ENode(node) => {
                    egraph.add_uncanonical(node.clone().map_children(|at| ids[usize::from(at)]))
                }
            });
        }
        ids[ids.len() - 1]
    }
}

/// One fit of a pattern.
pub(super) struct Site<'a> {
    pub(super) egraph: &'a EGraph,
    pub(super) class: Id,
    /// The e-class of each variable.
    pub(super) bindings: Vec<Id>,
}

impl Site<'_> {
    fn facts(&self, class: Id) -> Result<&Facts, Refusal> {
        self.egraph[class].data.facts().ok_or(Refusal::IllTyped)
    }

    fn is_number(&self, slot: usize, number: Number) -> bool {
        let splat = self.facts(self.bindings[slot]).ok().and_then(|facts| facts.splat);
        splat.is_some_and(|value| number.of_type(value.element()) == Some(value))
    }

    /// What `expr` stands for, or `None` for a guard that holds.
    pub(super) fn meaning(&self, expr: &Expr) -> Result<Option<Meaning>, Refusal> {
        Ok(Some(match expr {
            Expr::Variable(slot) => self.egraph[self.bindings[*slot]].data.clone(),
            Expr::Literal(operator) => Meaning::Operator(operator.clone()),
            Expr::Term(..) | Expr::Number(_) => Meaning::Tensor(self.term(expr)?.1),
            Expr::Call(primitive, arguments) => {
                match (primitive.call)(&self.arguments(arguments)?).ok_or(Refusal::Declined)? {
                    Outcome::Holds => return Ok(None),
                    Outcome::Attribute(operator) => Meaning::Operator(Arc::new(operator)),
                    Outcome::Term(_) => Meaning::Tensor(self.term(expr)?.1),
                }
            }
        }))
    }

    /// A number among them has the type of the first other tensor, or else that of the match.
    fn arguments(&self, exprs: &[Expr]) -> Result<Vec<Meaning>, Refusal> {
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

    fn term(&self, expr: &Expr) -> Result<(Draft, Facts), Refusal> {
        let (attribute, operands) = match expr {
            Expr::Term(attribute, operands) => (attribute, operands),
            Expr::Variable(slot) => {
                let class = self.bindings[*slot];
                return Ok((Draft::Class(class), self.facts(class)?.clone()));
            }
            Expr::Number(number) => return splat(*number, &self.facts(self.class)?.ty),
            Expr::Call(primitive, arguments) => return self.built_term(primitive, arguments),
            Expr::Literal(_) => return Err(Refusal::IllTyped),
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
    fn lookup(&self, egraph: &EGraph) -> Option<Id> {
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

    fn add(&self, egraph: &mut EGraph) -> Id {
        match self {
            Self::Class(class) => *class,
            Self::Term(operator, operands) => {
                let operands = operands.iter().map(|operand| operand.add(egraph)).collect_vec();
                add_term(egraph, operator.clone(), &operands)
            }
        }
    }
}
