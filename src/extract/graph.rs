//! The AND/OR graph: a class needs one of its nodes, and a node needs all of its children.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Index, IndexMut, Sub};

use smallvec::SmallVec;

/// A cost in the caller's unit. Arithmetic saturates at both ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cost(u64);

impl Cost {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const MAX: Self = Self(u64::MAX);

    pub(crate) const fn new(cost: u64) -> Self {
        Self(cost)
    }

    pub(crate) const fn get(self) -> u64 {
        self.0
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::ZERO, Add::add)
    }
}

/// Defines an id that counts up from zero and indexes a `Vec`.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            pub(super) fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("a graph has fewer than 2^32 nodes and classes"))
            }

            /// The place in the order of addition, counted from 0.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl<T> Index<$name> for Vec<T> {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

id! {
    /// An e-class: a value. Classes are numbered in order of addition.
    ClassId
}

id! {
    /// An e-node: one way to compute a value. Nodes are numbered in order of addition.
    NodeId
}

/// A short list of classes, sorted and without repeats.
pub(super) type Classes = SmallVec<[ClassId; 4]>;

#[derive(Clone, Debug, Default)]
struct Class {
    nodes: SmallVec<[NodeId; 4]>,
    users: SmallVec<[NodeId; 4]>,
}

#[derive(Clone, Debug)]
struct Node {
    class: ClassId,
    cost: Cost,
    children: Classes,
}

/// An extraction problem. It may have cycles, and classes that nothing can compute.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    classes: Vec<Class>,
    nodes: Vec<Node>,
    roots: Vec<ClassId>,
    edges: usize,
}

impl Graph {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn add_class(&mut self) -> ClassId {
        self.classes.push(Class::default());
        ClassId::new(self.classes.len() - 1)
    }

    /// Adds a way to compute `class`. `cost` is the node's own, without that of its children.
    pub(crate) fn add_node(
        &mut self,
        class: ClassId,
        cost: Cost,
        children: impl IntoIterator<Item = ClassId>,
    ) -> NodeId {
        let node = NodeId::new(self.nodes.len());
        let mut children: Classes = children.into_iter().collect();
        children.sort_unstable();
        children.dedup();
        for &child in &children {
            self.classes[child].users.push(node);
        }
        self.edges += children.len();
        self.classes[class].nodes.push(node);
        self.nodes.push(Node { class, cost, children });
        node
    }

    /// Requires every extraction to compute `class`.
    pub(crate) fn add_root(&mut self, class: ClassId) {
        self.roots.push(class);
    }

    /// Changes the cost of `node`, to extract from the same graph again.
    pub(crate) fn set_cost(&mut self, node: NodeId, cost: Cost) {
        self.nodes[node].cost = cost;
    }

    /// A graph with the same classes and roots, and with only `nodes`, numbered in that order.
    pub(super) fn with_nodes(&self, nodes: &[NodeId]) -> Self {
        let classes = self.per_class(Class::default());
        let mut graph = Self { classes, roots: self.roots.clone(), ..Self::default() };
        for &node in nodes {
            graph.add_node(self.class(node), self.cost(node), self.children(node).iter().copied());
        }
        graph
    }

    /// The greatest number that divides every cost, and so the cost of every plan. At least 1.
    pub(super) fn grain(&self) -> u64 {
        let gcd = |mut a: u64, mut b: u64| {
            while a != 0 {
                (a, b) = (b % a, a);
            }
            b
        };
        self.nodes.iter().map(|node| node.cost.0).fold(0, gcd).max(1)
    }

    /// The number of nodes and edges: the work of one pass over the graph.
    pub(super) fn size(&self) -> usize {
        self.nodes.len() + self.edges
    }

    pub(crate) fn roots(&self) -> &[ClassId] {
        &self.roots
    }

    pub(crate) fn classes(&self) -> impl ExactSizeIterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(ClassId::new)
    }

    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    pub(crate) fn nodes_of(&self, class: ClassId) -> &[NodeId] {
        &self.classes[class].nodes
    }

    /// The nodes that have `class` as a child.
    pub(crate) fn users(&self, class: ClassId) -> &[NodeId] {
        &self.classes[class].users
    }

    pub(crate) fn class(&self, node: NodeId) -> ClassId {
        self.nodes[node].class
    }

    pub(crate) fn cost(&self, node: NodeId) -> Cost {
        self.nodes[node].cost
    }

    /// The children of `node`, sorted and without repeats.
    pub(crate) fn children(&self, node: NodeId) -> &[ClassId] {
        &self.nodes[node].children
    }

    /// The children of all the nodes of `class`, with repeats.
    pub(super) fn successors(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.nodes_of(class).iter().flat_map(|&node| self.children(node)).copied()
    }

    /// A table that holds `value` for each class.
    pub(super) fn per_class<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.classes.len()]
    }

    /// A table that holds `value(node)` for each node.
    pub(super) fn per_node<T>(&self, value: impl FnMut(NodeId) -> T) -> Vec<T> {
        self.nodes().map(value).collect()
    }
}
