//! One rule: finding where it applies, and applying it there.

use std::sync::Arc;

use egg::{ENodeOrVar, Id, Language, Pattern, Searcher, Subst, Var};
use itertools::chain;

use super::literal::Number;
use super::site::{Draft, Expr, Refusal, Site};
use crate::ir::{ElementType, FpMode, ScalarOp};
use crate::term::{EGraph, Meaning, Node, Operator};

/// What a rule's file says about it, beyond what it does.
#[derive(Clone, Default)]
pub(crate) struct Written {
    /// The file's name, without its folder and extension.
    pub(crate) group: String,
    pub(crate) comment: String,
    /// The pattern, the replacement and then the guards, each on one line.
    pub(crate) parts: Arc<[String]>,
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
    /// What the file calls each variable. Empty for a number.
    pub(super) names: Vec<String>,
    /// The slots that stand for numbers in the pattern, which match splats of just that value.
    pub(super) numbers: Vec<(usize, Number)>,
    pub(super) guards: Vec<Expr>,
    pub(super) replacement: Expr,
}

/// A place where a rule's guards hold and its replacement is news to the e-graph.
pub(crate) struct Match {
    class: Id,
    pub(super) subst: Subst,
    pub(super) replacement: Draft,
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

impl Rule {
    /// Whether `class` is worth a [`search`](Self::search). Most rules miss most e-classes, and this
    /// is much cheaper than starting egg's matcher.
    pub(crate) fn may_match(&self, egraph: &EGraph, class: Id) -> bool {
        self.may_fit(egraph, self.pattern.ast.root(), class)
    }

    /// Looks for matches rooted at `class`, among the first `limit` fits of the pattern.
    pub(crate) fn search(&self, egraph: &EGraph, class: Id, fp: FpMode, limit: usize) -> Findings {
        let mut findings = Findings::default();
        let fits = self.pattern.search_eclass_with_limit(egraph, class, limit);
        for subst in fits.map(|fits| fits.substs).unwrap_or_default() {
            findings.candidates += 1;
            match self.instantiate(&self.site(egraph, class, &subst), fp) {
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
    pub(super) fn may_fit(&self, egraph: &EGraph, at: Id, class: Id) -> bool {
        let ENodeOrVar::ENode(wanted) = &self.pattern.ast[at] else { return true };
        egraph[class].iter().filter(|node| wanted.matches(node)).any(|node| {
            let mut children = wanted.children().iter().zip(node.children());
            children.all(|(&at, &class)| self.may_fit(egraph, at, class))
        })
    }

    /// The strictest mode in which the rule may rewrite tensors of `element`.
    pub(super) fn mode_for(&self, element: ElementType) -> FpMode {
        match element {
            // Its range ends at 65,504, so ordinary data overflows when it is regrouped or rescaled.
            ElementType::F16 if self.fp > FpMode::Strict => FpMode::Fast,
            _ if element.is_float() => self.fp,
            _ => FpMode::Strict,
        }
    }

    /// Every expression in the guards and the replacement.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut pending: Vec<_> = self.guards.iter().chain([&self.replacement]).collect();
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.parts())))
    }

    /// Whether `fp` allows the rule on every reduction and every type that it computes in at `site`.
    /// A type between two casts counts too, though no variable has it.
    fn is_allowed(&self, site: &Site<'_>, fp: FpMode) -> bool {
        if self.fp == FpMode::Strict {
            return true;
        }
        let bound = || site.bindings.iter().map(|&id| &site.egraph[id].data);
        let tensors = || bound().filter_map(Meaning::facts);
        // Constants are folded exactly, so that one expression never gets two values.
        let fp = if tensors().all(|x| x.splat.is_some()) { FpMode::Strict } else { fp };
        let matched = self.pattern.ast.iter().filter_map(|node| match node {
            ENodeOrVar::ENode(Node::Operator(operator)) => Some(&**operator),
            _ => None,
        });
        let built = self.parts().filter_map(|expr| match expr {
            Expr::Literal(operator) => Some(&**operator),
            _ => None,
        });
        let operators = chain!(matched, built, bound().filter_map(Meaning::operator));
        let of_operators = operators.filter_map(|operator| match operator {
            Operator::Map(ScalarOp::Cast(_, to)) => Some(self.mode_for(*to)),
            Operator::Reduce(reduction) => Some(reduction.op.mode_to_reorder()),
            _ => None,
        });
        let tensors = chain(tensors(), site.facts(site.class).ok());
        chain(tensors.map(|x| self.mode_for(x.ty.element)), of_operators).all(|mode| mode <= fp)
    }

    /// Whether each number of the pattern has met a splat of its value.
    pub(super) fn has_its_numbers(&self, site: &Site<'_>) -> bool {
        self.numbers.iter().all(|&(slot, number)| site.is_number(slot, number))
    }

    /// The fit of the pattern at `class` that `subst` describes.
    pub(super) fn site<'a>(&self, egraph: &'a EGraph, class: Id, subst: &Subst) -> Site<'a> {
        Site { egraph, class, bindings: self.variables.iter().map(|&it| subst[it]).collect() }
    }

    /// The replacement at `site`, if the mode and every guard allow it.
    pub(super) fn instantiate(&self, site: &Site<'_>, fp: FpMode) -> Result<Draft, Refusal> {
        if !self.has_its_numbers(site) || !self.is_allowed(site, fp) {
            return Err(Refusal::Declined);
        }
        self.guards.iter().try_for_each(|guard| site.meaning(guard).map(drop))?;
        let (draft, new) = site.term(&self.replacement)?;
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
        let facts = |id| egraph[id].data.facts();
        if facts(matched).zip(facts(replacement)).is_some_and(|(a, b)| a.contradicts(b)) {
            return (added, false);
        }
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
