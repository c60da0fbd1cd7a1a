//! What became of a rule at one e-class of a grown e-graph, and why.

use std::cmp::Reverse;

use egg::{ENodeOrVar, Id, Language, Searcher, Subst};
use itertools::Itertools;

use super::primitives::Sort;
use super::rule::{Match, Rule};
use super::site::{Draft, Expr, Refusal, Site};
use crate::ir::FpMode;
use crate::term::{EGraph, Kind, Meaning, Node};

/// More fits of one pattern at one e-class say nothing new.
const MAX_FITS: usize = 64;

/// One side of an equality that a rule added.
pub(crate) enum Side {
    /// What a variable matched, by the id that it had then.
    Variable(Id),
    /// A canonical e-node, and its operands.
    Term(Node, Vec<Side>),
}

/// What became of one fit of a pattern.
pub(crate) enum Fate {
    /// The e-graph holds the equality: the pattern, and then the replacement.
    Fired([Side; 2]),
    /// Nothing refuses it, but saturation ended first.
    Unreached,
    /// It would fire in this mode.
    Needs(FpMode),
    /// It would round constants differently, which no mode allows.
    OnConstants,
    Refused {
        /// The call that said no, as the rule spells it.
        call: String,
        /// If not, it is a part of the replacement that has no value here.
        is_guard: bool,
        arguments: Vec<Argument>,
    },
    IllTyped,
}

/// What a primitive was given.
pub(crate) struct Argument {
    /// As the rule spells it.
    pub(crate) text: String,
    pub(crate) meaning: Meaning,
    /// The e-class, if it is a variable.
    pub(crate) class: Option<Id>,
}

/// The deepest place at which a pattern wants an op that no e-node there has.
pub(crate) struct Miss<'a> {
    pub(crate) class: Id,
    /// A term, or the scalar op of one.
    pub(crate) wanted: &'a Node,
    /// How far below the pattern's root that is.
    pub(crate) depth: usize,
}

impl Rule {
    /// The fate of each fit of the pattern at `class`. `egraph` is rebuilt.
    pub(crate) fn diagnose(&self, egraph: &EGraph, class: Id, fp: FpMode) -> Vec<Fate> {
        if !self.may_match(egraph, class) {
            return Vec::new();
        }
        let fits = self.pattern.search_eclass_with_limit(egraph, class, MAX_FITS);
        let fate = |subst: &Subst| {
            let site = self.site(egraph, class, subst);
            self.has_its_numbers(&site).then(|| self.fate(&site, subst, fp))
        };
        fits.iter().flat_map(|fits| &fits.substs).filter_map(fate).collect()
    }

    fn fate(&self, site: &Site<'_>, subst: &Subst, fp: FpMode) -> Fate {
        match self.instantiate(site, fp) {
            Ok(draft) if draft.lookup(site.egraph) == Some(site.class) => {
                self.sides_of(site.egraph, subst, &draft).map_or(Fate::Unreached, Fate::Fired)
            }
            Ok(_) => Fate::Unreached,
            Err(Refusal::IllTyped) => Fate::IllTyped,
            Err(Refusal::Declined) => {
                let mut parts = self.guards.iter().chain([&self.replacement]);
                let refusal = parts.find_map(|part| self.refusal(site, part));
                let mut modes = [FpMode::Relaxed, FpMode::Fast].into_iter();
                refusal
                    .or_else(|| {
                        modes.find(|&it| self.instantiate(site, it).is_ok()).map(Fate::Needs)
                    })
                    .unwrap_or(Fate::OnConstants)
            }
        }
    }

    /// The innermost call in `expr` that declines.
    fn refusal(&self, site: &Site<'_>, expr: &Expr) -> Option<Fate> {
        if !matches!(site.meaning(expr), Err(Refusal::Declined)) {
            return None;
        }
        expr.parts().find_map(|inner| self.refusal(site, inner)).or_else(|| {
            let call = self.spell(expr);
            let (is_guard, exprs) = match expr {
                Expr::Call(primitive, exprs) => (primitive.result == Sort::Truth, &exprs[..]),
                Expr::Guard(_, exprs) => (true, &exprs[..]),
                _ => (false, &[][..]),
            };
            let argument = |(expr, meaning): (&Expr, _)| {
                let class =
                    if let Expr::Variable(at) = expr { Some(site.bindings[*at]) } else { None };
                Argument { text: self.spell(expr), meaning, class }
            };
            let arguments = exprs.iter().zip(site.arguments(exprs).ok()?).map(argument).collect();
            Some(Fate::Refused { call, is_guard, arguments })
        })
    }

    fn spell(&self, expr: &Expr) -> String {
        let list = |exprs: &[Expr]| exprs.iter().map(|it| format!(" {}", self.spell(it))).join("");
        match expr {
            Expr::Variable(slot) => self.names[*slot].clone(),
            Expr::Number(number) => number.to_string(),
            Expr::Call(primitive, arguments) => {
                format!("({}{})", primitive.word(), list(arguments))
            }
            Expr::Guard(guard, arguments) => format!("({}{})", guard.name, list(arguments)),
            Expr::Literal(_) | Expr::Term(..) => "(…)".to_owned(),
        }
    }

    /// Where the pattern stops fitting below `class`. `None` if all of its ops are there.
    pub(crate) fn miss(&self, egraph: &EGraph, class: Id) -> Option<Miss<'_>> {
        self.miss_below(egraph, self.pattern.ast.root(), class, 0)
    }

    fn miss_below(&self, egraph: &EGraph, at: Id, class: Id, depth: usize) -> Option<Miss<'_>> {
        let ENodeOrVar::ENode(term) = &self.pattern.ast[at] else { return None };
        let (&attribute, operands) = term.children().split_first()?;
        if self.may_fit(egraph, at, class) {
            return None;
        }
        let alike = egraph[class].iter().filter(|node| term.matches(node));
        let alike = alike.filter(|node| self.may_fit(egraph, attribute, node.children()[0]));
        let deeper = alike.filter_map(|node| {
            let mut pairs = operands.iter().zip(&node.children()[1..]);
            pairs.find_map(|(&at, &class)| self.miss_below(egraph, at, class, depth + 1))
        });
        let wanted =
            if let ENodeOrVar::ENode(op) = &self.pattern.ast[attribute] { op } else { term };
        deeper.min_by_key(|miss| Reverse(miss.depth)).or(Some(Miss { class, wanted, depth }))
    }

    /// What `found` matched and what replaced it, in `egraph` as it is now.
    pub(crate) fn sides(&self, egraph: &EGraph, found: &Match) -> Option<[Side; 2]> {
        self.sides_of(egraph, &found.subst, &found.replacement)
    }

    fn sides_of(&self, egraph: &EGraph, subst: &Subst, draft: &Draft) -> Option<[Side; 2]> {
        Some([self.matched(egraph, subst, self.pattern.ast.root())?.0, drafted(egraph, draft)?.0])
    }

    fn matched(&self, egraph: &EGraph, subst: &Subst, at: Id) -> Option<(Side, Id)> {
        match &self.pattern.ast[at] {
            ENodeOrVar::Var(variable) => Some(variable_side(egraph, subst[*variable])),
            ENodeOrVar::ENode(op @ Node::Operator(_)) => {
                Some(variable_side(egraph, egraph.lookup(op.clone())?))
            }
            ENodeOrVar::ENode(Node::Term(kind, children)) => {
                let mut parts = children.iter().map(|&child| self.matched(egraph, subst, child));
                term_side(egraph, *kind, parts.next()??.1, parts.collect::<Option<_>>()?)
            }
        }
    }
}

fn drafted(egraph: &EGraph, draft: &Draft) -> Option<(Side, Id)> {
    match draft {
        Draft::Class(class) => Some(variable_side(egraph, *class)),
        Draft::Term(operator, operands) => {
            let attribute = egraph.lookup(Node::Operator(operator.clone()))?;
            let operands = operands.iter().map(|operand| drafted(egraph, operand));
            term_side(egraph, Kind::of(operator), attribute, operands.collect::<Option<_>>()?)
        }
    }
}

fn variable_side(egraph: &EGraph, id: Id) -> (Side, Id) {
    (Side::Variable(id), egraph.find(id))
}

fn term_side(
    egraph: &EGraph,
    kind: Kind,
    attribute: Id,
    operands: Vec<(Side, Id)>,
) -> Option<(Side, Id)> {
    let (sides, classes): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
    let node = Node::Term(kind, [attribute].into_iter().chain(classes).collect());
    let class = egraph.lookup(node.clone())?;
    Some((Side::Term(node, sides), class))
}
