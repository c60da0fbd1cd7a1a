//! Growing a random instance of a pattern, from one seed for each of its nodes.

use egg::{ENodeOrVar, Id};
use fastrand::Rng;
use itertools::Itertools;

use super::attributes::{Chooser, ELEMENTS};
use super::instance::{Binding, Instance, Progress, result_type, slot};
use super::trial::{LARGEST_SYMBOL, draw};
use crate::interp::Sample;
use crate::ir::{ElementType, FpMode, Scalar};
use crate::rules::rule::Rule;
use crate::term::{Dag, Dim, Kind, Node, Operator, Symbol, TermId, TermType, volume};

/// Bounds the time that a trial takes.
const MAX_ELEMENTS: i64 = 400;
/// How often a node asks for attributes that agree with what the nodes before it have bound.
const PROPOSALS: usize = 24;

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
        let named = self.rule.parts().filter_map(|expr| expr.number()?.of_type(element));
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
