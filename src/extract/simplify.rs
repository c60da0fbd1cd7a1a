//! Reductions that keep an optimal plan, and the split into independent parts.

use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::graph::{ClassId, Classes, Cost, Graph, NodeId};
use super::greedy::Greedy;
use super::layers::Layers;
use super::needs::Needs;

/// Tests between all pairs of a class's nodes, or of a node's children, would be quadratic. They
/// are cut off at this many, which nearly every class and node of a tensor program stays within.
const FEW: usize = 8;

/// The same for tests between the children of two nodes.
const MANY: usize = 64;

/// A graph reduced to its open choices. `settled` and a plan for each part make a plan for the
/// graph, which costs `cost` more than those of the parts, and is optimal if they are.
pub(super) struct Simplified {
    pub(super) settled: Vec<NodeId>,
    pub(super) cost: Cost,
    /// Every class of a part can be reached and computed.
    pub(super) parts: Vec<Part>,
}

/// A graph derived from the original one.
#[derive(Default)]
pub(super) struct Part {
    pub(super) graph: Graph,
    /// For each node, the node of the original graph that it stands for.
    pub(super) origins: Vec<NodeId>,
}

/// Simplifies the problem of computing `roots` from `nodes`, or returns `None` if it has no
/// solution. The parts keep their nodes in the order given, which decides ties.
pub(super) fn simplify(
    graph: &Graph,
    nodes: &[NodeId],
    roots: &[ClassId],
    budget: &mut Budget,
) -> Option<Simplified> {
    let whole = renumber(graph, nodes, roots);
    budget.spend(2 * graph.size());
    let mut reducer = Reducer { whole, settled: Vec::new(), cost: Cost::ZERO };
    loop {
        let size = reducer.whole.graph.size();
        reducer.prune(budget)?;
        reducer.inline(budget);
        // Each round must shrink the graph by a fraction, so that all rounds take linear time.
        if reducer.whole.graph.size() + size / 8 >= size || budget.is_late() {
            let Reducer { whole, settled, cost } = reducer;
            budget.spend(2 * whole.graph.size());
            return Some(Simplified { settled, cost, parts: split(&whole) });
        }
    }
}

/// Copies the reachable `nodes`, numbering the classes by layer. That keeps related classes close
/// together in a set, and records a narrow order while the edges that reveal it are still there.
fn renumber(graph: &Graph, nodes: &[NodeId], roots: &[ClassId]) -> Part {
    let mut copy = Part::default();
    let mut renamed = graph.per_class(None);
    for &class in Layers::narrow(graph).members.iter().flatten() {
        renamed[class] = Some(copy.graph.add_class());
    }
    let rename = |&class: &ClassId| renamed[class].expect("a root reaches the class");
    for &node in nodes {
        if let Some(class) = renamed[graph.class(node)] {
            copy.graph.add_node(class, graph.cost(node), graph.children(node).iter().map(rename));
            copy.origins.push(node);
        }
    }
    roots.iter().for_each(|root| copy.graph.add_root(rename(root)));
    copy
}

/// The connected components of what the roots reach.
fn split(Part { graph, origins }: &Part) -> Vec<Part> {
    let layer_of = Layers::new(graph).of;
    let mut parts = Vec::new();
    let mut part_of = graph.per_class(None);
    for &root in graph.roots() {
        if part_of[root].is_some() {
            continue;
        }
        let mut stack = vec![root];
        while let Some(class) = stack.pop() {
            if layer_of[class].is_some() && part_of[class].is_none() {
                part_of[class] = Some(parts.len());
                stack.extend(graph.successors(class));
                stack.extend(graph.users(class).iter().map(|&user| graph.class(user)));
            }
        }
        parts.push(Part::default());
    }

    let place = |part: Option<usize>| part.map(|part| (part, parts[part].graph.add_class()));
    let places: Vec<_> = part_of.into_iter().map(place).collect();
    let place_of = |&class: &ClassId| places[class].expect("a root reaches the class");
    for node in graph.nodes() {
        if let Some((part, class)) = places[graph.class(node)] {
            let children = graph.children(node).iter().map(|child| place_of(child).1);
            parts[part].graph.add_node(class, graph.cost(node), children);
            parts[part].origins.push(origins[node]);
        }
    }
    for (part, root) in graph.roots().iter().map(place_of) {
        parts[part].graph.add_root(root);
    }
    parts
}

/// The cost and the children of a node.
type Body = (Cost, Classes);

/// A simplification in progress.
struct Reducer {
    whole: Part,
    settled: Vec<NodeId>,
    cost: Cost,
}

impl Reducer {
    /// Drops the nodes that an optimal plan can do without, and the edges that constrain nothing.
    fn prune(&mut self, budget: &mut Budget) -> Option<()> {
        let Part { graph, origins } = &self.whole;
        let layers = Layers::new(graph);
        let trees = Greedy::trees(graph, |node| graph.cost(node), budget);
        let mut needs =
            budget.linear(graph.size(), |it| Needs::new(graph, &layers, &trees.nodes, it));
        if !needs.can_compute(graph.roots()) {
            return None;
        }
        let forced = needs.forced(graph);
        let is_free = |class: ClassId| trees.prices[class] == Cost::ZERO;
        let free = trees.nodes.iter().filter(|&&node| is_free(graph.class(node)));
        self.settled.extend(free.map(|&node| origins[node]));

        let mut bodies = graph.per_node(|_| None);
        for &class in layers.members.iter().flatten().filter(|&&class| !is_free(class)) {
            // An edge to a forced class only orders the two, which matters only on a cycle.
            let is_given =
                |child| is_free(child) || forced[child] && layers.of[child] != layers.of[class];
            for node in undominated(graph, class, &needs, &trees) {
                let all = graph.children(node);
                let is_implied = |child| {
                    all.iter().take(FEW).any(|&other| other != child && needs.implies(other, child))
                };
                let children = all.iter().copied().filter(|&it| !is_given(it) && !is_implied(it));
                bodies[node] = Some((graph.cost(node), children.collect()));
            }
        }
        let roots: Vec<_> = graph.classes().filter(|&it| forced[it] && !is_free(it)).collect();
        budget.spend(4 * graph.size());
        self.rebuild(bodies, &roots, budget);
        Some(())
    }

    /// Settles classes that have a single node, by moving its cost and children into its users.
    fn inline(&mut self, budget: &mut Budget) {
        let Part { graph, origins } = &self.whole;
        let mut is_root = graph.per_class(false);
        graph.roots().iter().for_each(|&root| is_root[root] = true);
        let mut inlined: Vec<Option<Body>> = graph.per_class(None);
        let expand = |node, inlined: &Vec<Option<Body>>| {
            let (mut cost, mut children) = (graph.cost(node), Classes::new());
            for &child in graph.children(node) {
                if let Some((extra, grandchildren)) = &inlined[child] {
                    cost += *extra;
                    children.extend_from_slice(grandchildren);
                } else {
                    children.push(child);
                }
            }
            children.sort_unstable();
            children.dedup();
            (cost, children)
        };
        for node in Greedy::paths(graph, |_| Cost::ZERO, budget).nodes {
            let class = graph.class(node);
            if graph.nodes_of(class).len() > 1 {
                continue;
            }
            let (cost, children) = expand(node, &inlined);
            let users = graph.users(class);
            // Only one node of a class is chosen, so a cost that moves into them is paid once.
            let paid_once = users.iter().all(|&user| graph.class(user) == graph.class(users[0]));
            if is_root[class] && children.is_empty() {
                self.cost += cost;
                inlined[class] = Some((Cost::ZERO, children));
            } else if !is_root[class] && children.len() <= FEW && (paid_once || cost == Cost::ZERO)
            {
                inlined[class] = Some((cost, children));
            } else {
                continue;
            }
            self.settled.push(origins[node]);
        }
        if inlined.iter().all(Option::is_none) {
            return;
        }
        let is_open = |class: ClassId| inlined[class].is_none();
        let bodies =
            graph.per_node(|node| is_open(graph.class(node)).then(|| expand(node, &inlined)));
        let roots: Vec<_> = graph.roots().iter().copied().filter(|&root| is_open(root)).collect();
        self.rebuild(bodies, &roots, budget);
    }

    /// Gives each node a new body, or drops it.
    fn rebuild(&mut self, bodies: Vec<Option<Body>>, roots: &[ClassId], budget: &mut Budget) {
        let old = std::mem::take(&mut self.whole);
        let Part { graph, origins } = &mut self.whole;
        budget.spend(old.graph.size());
        for _ in old.graph.classes() {
            graph.add_class();
        }
        for (node, body) in old.graph.nodes().zip(bodies) {
            if let Some((cost, children)) = body {
                graph.add_node(old.graph.class(node), cost, children);
                origins.push(old.origins[node]);
            }
        }
        roots.iter().for_each(|&root| graph.add_root(root));
    }
}

/// The nodes of `class` that fit in an acyclic plan, and that no other node can always replace.
fn undominated(graph: &Graph, class: ClassId, needs: &Needs, trees: &Greedy) -> Vec<NodeId> {
    let mut nodes = graph.nodes_of(class).to_vec();
    nodes.sort_by_key(|&node| (graph.cost(node), graph.children(node).len()));
    let mut seen = FxHashSet::default();
    let mut kept: Vec<NodeId> = Vec::new();
    for node in nodes {
        let (cost, children) = (graph.cost(node), graph.children(node));
        let computes = |other| {
            children.binary_search(&other).is_ok()
                || children.iter().take(MANY).any(|&child| needs.implies(child, other))
        };
        // A rival that needs more must be strictly cheaper even with a tree for each extra class.
        // At a tie, those trees could contain the very node that they are to replace.
        let replaces = |&rival: &NodeId| {
            let mut price = graph.cost(rival);
            graph.children(rival).iter().filter(|&&child| !computes(child)).all(|&extra| {
                price += trees.prices[extra];
                price < cost
            })
        };
        if cost <= trees.prices[class]
            && needs.can_compute(children)
            && seen.insert(children)
            && !computes(class)
            && !kept.iter().take(FEW).any(replaces)
        {
            kept.push(node);
        }
    }
    kept
}
