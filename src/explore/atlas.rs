//! One block's e-graph, indexed for questions about it.

use std::sync::Arc;

use egg::{Id, Language};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::forms::Forms;
use super::names::Name;
use crate::cost::Pricing;
use crate::extract::{ClassId, Graph, NodeId};
use crate::rules::{Rule, Side};
use crate::saturate::Space;
use crate::term::{Dag, Facts, Kind, Known, Node, Operator};
use crate::{Error, Result};

/// A [`Space`] with tables by the classes and the nodes of its [`Graph`].
pub(super) struct Atlas<'a> {
    pub(super) space: &'a Space,
    pub(super) graph: Graph,
    /// The node of each term of the source.
    pub(super) source: Vec<NodeId>,
    pub(super) operators: Vec<&'a Operator>,
    /// In order and with repeats, unlike a node's children.
    pub(super) operands: Vec<SmallVec<[ClassId; 3]>>,
    pub(super) facts: Vec<&'a Facts>,
    pub(super) names: Vec<Name>,
    pub(super) forms: Forms,
    /// Every equality that a rule added, in order.
    pub(super) equalities: Vec<Equality>,
    /// For each class, the places in `equalities` of those between its terms.
    pub(super) equalities_in: Vec<Vec<usize>>,
    classes: FxHashMap<Id, ClassId>,
    nodes: FxHashMap<&'a Node, NodeId>,
}

/// A [`Side`] in the numbers of the graph.
pub(super) enum Tree {
    /// A variable, and the node that stood for its value when the rule matched.
    Variable(Id, NodeId),
    Term(NodeId, Vec<Tree>),
}

/// One use of a rule.
pub(super) struct Equality {
    /// Its place among the rules.
    pub(super) rule: usize,
    /// The pattern and the replacement.
    pub(super) sides: [Tree; 2],
}

/// One program for a block.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Selection {
    /// Operands first.
    pub(super) nodes: Vec<NodeId>,
    /// Whether it is the source, which alone may compute one class in two ways.
    pub(super) is_written: bool,
}

impl Tree {
    pub(super) fn root(&self) -> NodeId {
        let (Self::Variable(_, node) | Self::Term(node, _)) = self;
        *node
    }

    /// The nodes that it spells out.
    pub(super) fn nodes(&self) -> Vec<NodeId> {
        match self {
            Self::Variable(..) => Vec::new(),
            Self::Term(node, operands) => {
                [*node].into_iter().chain(operands.iter().flat_map(Self::nodes)).collect()
            }
        }
    }
}

impl<'a> Atlas<'a> {
    pub(super) fn new(space: &'a Space, rules: &[Rule], pricing: &Pricing) -> Result<Self> {
        let (graph, source) = space.priced(pricing)?;
        let egraph = &space.egraph;
        let classes: FxHashMap<_, _> = space.classes.iter().copied().zip(graph.classes()).collect();
        let operands = |node: &Node| node.children()[1..].iter().map(|id| classes[id]).collect();
        let mut atlas = Self {
            space,
            source,
            operators: graph.nodes().map(|node| space.operator(node)).try_collect()?,
            operands: space.terms.iter().map(|term| operands(&term.node)).collect(),
            facts: space.classes.iter().filter_map(|&id| egraph[id].data.facts()).collect(),
            names: Vec::new(),
            forms: Forms::default(),
            equalities: Vec::new(),
            equalities_in: vec![Vec::new(); space.classes.len()],
            nodes: space.terms.iter().map(|term| &term.node).zip(graph.nodes()).collect(),
            classes,
            graph,
        };
        atlas.forms = Forms::new(&atlas);
        for (rule, found) in &space.growth.trace.equalities {
            if let Some(sides) = rules[*rule].sides(egraph, found).and_then(|it| atlas.trees(&it)) {
                let class = atlas.graph.class(sides[0].root());
                atlas.equalities_in[class].push(atlas.equalities.len());
                atlas.equalities.push(Equality { rule: *rule, sides });
            }
        }
        Ok(atlas)
    }

    pub(super) fn trees(&self, [pattern, replacement]: &[Side; 2]) -> Option<[Tree; 2]> {
        Some([self.tree(pattern)?, self.tree(replacement)?])
    }

    fn tree(&self, side: &Side) -> Option<Tree> {
        let egraph = &self.space.egraph;
        Some(match side {
            Side::Variable(id) => {
                let node = egraph.id_to_node(*id).clone().map_children(|child| egraph.find(child));
                Tree::Variable(*id, *self.nodes.get(&node)?)
            }
            Side::Term(node, operands) => Tree::Term(
                *self.nodes.get(node)?,
                operands.iter().map(|operand| self.tree(operand)).collect::<Option<_>>()?,
            ),
        })
    }

    pub(super) fn class_of(&self, id: Id) -> Option<ClassId> {
        self.classes.get(&self.space.egraph.find(id)).copied()
    }

    pub(super) fn is_constant(&self, class: ClassId) -> bool {
        self.facts[class].known == Known::AtCompileTime
    }

    /// A table that holds `value` for each class.
    pub(super) fn per_class<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.facts.len()]
    }

    /// Whether `equality` only reorders the operands or the loops of one op.
    pub(super) fn is_minor(&self, equality: &Equality) -> bool {
        let [from, to] = equality.sides.each_ref().map(Tree::nodes);
        matches!((&from[..], &to[..]), (&[from], &[to]) if !self.operands[from].is_empty()
            && self.forms.of(from) == self.forms.of(to)
            && self.graph.children(from) == self.graph.children(to))
    }

    pub(super) fn written(&self) -> Selection {
        Selection { nodes: self.source.clone(), is_written: true }
    }

    /// The selection that is `dag`, a program from this e-graph.
    pub(super) fn selection(&self, dag: &Dag) -> Result<Selection> {
        let mut nodes = Vec::<NodeId>::new();
        for (_, term) in dag.iter() {
            let operator =
                self.space.egraph.lookup(Node::Operator(Arc::new(term.operator.clone())));
            let operands =
                term.operands.iter().map(|id| self.space.terms[nodes[id.index()].index()].class);
            let node = Node::Term(
                Kind::of(&term.operator),
                operator.into_iter().chain(operands).collect(),
            );
            let node = self.nodes.get(&node);
            nodes.push(*node.ok_or_else(|| Error::internal("the e-graph has lost a program"))?);
        }
        let is_written = !nodes.iter().map(|&node| self.graph.class(node)).all_unique();
        Ok(if is_written { self.written() } else { Selection { nodes, is_written } })
    }

    /// The terms of `selection`, one for each of its nodes.
    pub(super) fn dag(&self, selection: &Selection) -> Result<Dag> {
        match selection.is_written {
            true => Ok(self.space.source.clone()),
            false => self.space.dag(&selection.nodes),
        }
    }

    /// For each class, the first of its nodes in `selection`.
    pub(super) fn chosen(&self, selection: &Selection) -> Vec<Option<NodeId>> {
        let mut chosen = self.per_class(None);
        for &node in &selection.nodes {
            chosen[self.graph.class(node)].get_or_insert(node);
        }
        chosen
    }
}
