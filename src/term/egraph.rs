//! Terms as an `egg` language, with the analysis that gives each e-class its type.

use std::fmt;
use std::sync::Arc;

use egg::{DidMerge, Id, Justification, Language};
use itertools::Itertools;
use smallvec::SmallVec;

use super::{Dag, Operator, TermType};
use crate::ir::Scalar;

/// An e-graph of terms.
pub(crate) type EGraph = egg::EGraph<Node, Analysis>;

/// An [`Operator`] without its attributes: the word that a rule matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Splat,
    Map,
    View,
    Reshape,
    Pad,
    Concat,
    Insert,
    Reduce,
    Contract,
    /// Whatever rules see only as a variable: inputs, constants, steps and the like.
    Other,
}

impl Kind {
    pub(crate) fn of(operator: &Operator) -> Self {
        match operator {
            Operator::Splat(..) => Self::Splat,
            Operator::Map(_) => Self::Map,
            Operator::View(_) => Self::View,
            Operator::Reshape(_) => Self::Reshape,
            Operator::Pad(_) => Self::Pad,
            Operator::Concat(_) => Self::Concat,
            Operator::Insert(_) => Self::Insert,
            Operator::Reduce(_) => Self::Reduce,
            Operator::Contract(_) => Self::Contract,
            _ => Self::Other,
        }
    }
}

/// An e-node. An operator is a child of the terms that apply it, so that a pattern can bind it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Node {
    /// Alone in its e-class.
    Operator(Arc<Operator>),
    /// The operator's e-class, and then those of the operands.
    Term(Kind, SmallVec<[Id; 4]>),
}

impl Language for Node {
    type Discriminant = Option<Kind>;

    fn discriminant(&self) -> Option<Kind> {
        if let Self::Term(kind, _) = self { Some(*kind) } else { None }
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Term(a, these), Self::Term(b, those)) => a == b && these.len() == those.len(),
            _ => self == other,
        }
    }

    fn children(&self) -> &[Id] {
        if let Self::Term(_, children) = self { children } else { &[] }
    }

    fn children_mut(&mut self) -> &mut [Id] {
        if let Self::Term(_, children) = self { children } else { &mut [] }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Operator(operator) => write!(f, "{operator:?}"),
            Self::Term(kind, _) => write!(f, "{kind:?}"),
        }
    }
}

/// How early a value is known, from latest to earliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Known {
    AtRunTime,
    /// It depends on sizes alone, like a bias repeated over a dynamic number of rows.
    UpToSizes,
    AtCompileTime,
}

/// What holds of every term in an e-class.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub(crate) ty: Arc<TermType>,
    pub(crate) known: Known,
    /// The value of every element, if they are all one constant.
    pub(crate) splat: Option<Scalar>,
}

impl Facts {
    /// Whether both are splats, of different values.
    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        self.splat.zip(other.splat).is_some_and(|(a, b)| a != b)
    }

    /// The facts about one term, or `None` if it is ill-typed.
    pub(crate) fn of(operator: &Operator, operands: &[&Self]) -> Option<Self> {
        let types: SmallVec<[_; 3]> = operands.iter().map(|facts| &*facts.ty).collect();
        let own = match operator {
            _ if operator.is_static() => Known::AtCompileTime,
            Operator::Input(..) | Operator::Empty(_) => Known::AtRunTime,
            Operator::Step(_) | Operator::Result(..) => Known::AtRunTime,
            _ => Known::UpToSizes,
        };
        Some(Self {
            ty: Arc::new(operator.infer(&types)?),
            known: operands.iter().map(|facts| facts.known).fold(own, Ord::min),
            splat: if let Operator::Splat(value, _) = operator { Some(*value) } else { None },
        })
    }
}

/// What an e-class stands for.
#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Operator(Arc<Operator>),
    Tensor(Facts),
}

impl Meaning {
    pub(crate) fn operator(&self) -> Option<&Operator> {
        if let Self::Operator(operator) = self { Some(operator) } else { None }
    }

    pub(crate) fn facts(&self) -> Option<&Facts> {
        if let Self::Tensor(facts) = self { Some(facts) } else { None }
    }
}

/// The operator of a term's e-node and the facts about its operands. `None` for an operator's.
pub(crate) fn parts<'a>(egraph: &'a EGraph, node: &Node) -> Option<(&'a Operator, Vec<&'a Facts>)> {
    let (&operator, operands) = node.children().split_first()?;
    let operands = operands.iter().map(|&id| egraph[id].data.facts()).collect::<Option<_>>()?;
    Some((egraph[operator].data.operator()?, operands))
}

/// Adds one well-typed term. The id names that very term, as explanations need.
pub(crate) fn add_term(egraph: &mut EGraph, operator: Arc<Operator>, operands: &[Id]) -> Id {
    let kind = Kind::of(&operator);
    let operator = egraph.add_uncanonical(Node::Operator(operator));
    egraph.add_uncanonical(Node::Term(kind, [operator].iter().chain(operands).copied().collect()))
}

/// Adds every term of `dag`, and returns their ids in its order.
pub(crate) fn add_dag(egraph: &mut EGraph, dag: &Dag) -> Vec<Id> {
    let mut ids = Vec::<Id>::with_capacity(dag.len());
    for (_, term) in dag.iter() {
        let operands = term.operands.iter().map(|operand| ids[operand.index()]).collect_vec();
        ids.push(add_term(egraph, Arc::new(term.operator.clone()), &operands));
    }
    ids
}

/// Keeps each e-class's [`Meaning`], and a log of the e-classes that changed.
#[derive(Debug, Default)]
pub(crate) struct Analysis {
    /// Every e-class that was made, merged or learnt more about since this was last emptied.
    pub(crate) changed: Vec<Id>,
    /// Whether two different constants have met. Rules that round differently can lead there, and
    /// would then change every use of either constant: the e-graph must not be trusted.
    pub(crate) is_contradictory: bool,
}

impl egg::Analysis<Node> for Analysis {
    type Data = Meaning;

    fn make(egraph: &mut EGraph, node: &Node, _: Id) -> Meaning {
        if let Node::Operator(operator) = node {
            return Meaning::Operator(operator.clone());
        }
        let facts = parts(egraph, node).and_then(|(op, operands)| Facts::of(op, &operands));
        Meaning::Tensor(facts.expect("terms are type-checked before they are added"))
    }

    fn pre_union(egraph: &EGraph, a: Id, b: Id, why: &Option<Justification>) {
        let ty = |id| egraph[id].data.facts().map(|facts| &facts.ty);
        assert_eq!(ty(a), ty(b), "{why:?} merges e-classes of different types");
    }

    fn merge(&mut self, into: &mut Meaning, from: Meaning) -> DidMerge {
        let (Meaning::Tensor(into), Meaning::Tensor(from)) = (into, from) else {
            return DidMerge(false, false);
        };
        self.is_contradictory |= into.contradicts(&from);
        egg::merge_max(&mut into.known, from.known) | egg::merge_max(&mut into.splat, from.splat)
    }

    fn modify(egraph: &mut EGraph, id: Id) {
        egraph.analysis.changed.push(id);
    }
}
