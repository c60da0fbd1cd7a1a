//! Negative costs, as prizes that a plan forgoes for the classes that it does not need.
//!
//! The prize of a class is minus the cost of its cheapest node, and its nodes cost that much more.
//! Sums then stay positive, but a plan may now gain by needing *more*, which breaks nearly every
//! rule of [`super::simplify`]. So this search branches until each prize is either certain or out
//! of reach, and hands what remains to the ordinary search.

use super::anneal::Annealer;
use super::bound::Bound;
use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::greedy::Greedy;
use super::plan::Plan;
use super::search::{Outcome, Problem, Tactics};

/// The first turn of each method takes this many passes' worth of work. Each turn doubles it.
const FIRST_TURN: u64 = 64;

/// A prize for each class, or for none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prizes {
    of: Vec<Cost>,
    total: Cost,
}

impl Prizes {
    pub(crate) const NONE: Self = Self { of: Vec::new(), total: Cost::ZERO };

    pub(super) fn new(of: Vec<Cost>) -> Self {
        Self { total: of.iter().copied().sum(), of }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.total == Cost::ZERO
    }

    pub(super) fn total(&self) -> Cost {
        self.total
    }

    pub(super) fn of(&self, class: ClassId) -> Cost {
        self.of.get(class.index()).copied().unwrap_or_default()
    }

    /// As [`Plan::new`], with the prizes that the plan forgoes added to its cost.
    pub(super) fn plan(
        &self,
        graph: &Graph,
        choices: impl IntoIterator<Item = NodeId>,
    ) -> Option<Plan> {
        let mut plan = Plan::new(graph, choices)?;
        plan.cost += self.total - plan.nodes.iter().map(|&node| self.of(graph.class(node))).sum();
        Some(plan)
    }
}

/// The nodes that the roots reach through nodes whose children can all be computed.
pub(super) fn usable(graph: &Graph) -> Vec<NodeId> {
    let computable = super::computable(graph);
    let (mut nodes, mut seen) = (Vec::new(), graph.per_class(false));
    let mut stack = graph.roots().to_vec();
    while let Some(class) = stack.pop() {
        if !std::mem::replace(&mut seen[class], true) {
            for &node in graph.nodes_of(class) {
                if graph.children(node).iter().all(|&child| computable[child] && child != class) {
                    nodes.push(node);
                    stack.extend(graph.children(node));
                }
            }
        }
    }
    nodes.sort_unstable();
    nodes
}

/// Branch and bound, which takes turns with annealing if the tactics allow local search.
pub(super) fn search(
    graph: &Graph,
    prizes: &Prizes,
    tactics: Tactics,
    budget: &mut Budget,
) -> Option<Outcome> {
    let mut turn = FIRST_TURN * graph.size() as u64;
    let nodes = usable(graph);
    let (roots, limit) = (graph.roots(), Cost::MAX);
    let thrifty = Problem { graph, nodes: &nodes, roots, hints: &[], limit, tactics };
    let first = budget.share(1, 4, |budget| budget.cap(turn, |budget| thrifty.solve(budget)))?;
    let best = prizes.plan(graph, first.plan.nodes)?;
    let open = vec![Branch { depth: 0, node: None, floor: first.lower_bound }];
    let mut tree = Tree { graph, prizes, tactics, best, open, path: Vec::new(), abandoned: limit };
    let mut annealer = tactics.searches_locally().then(|| Annealer::new(graph, prizes, &nodes));
    while tree.lower_bound() < tree.best.cost && !budget.is_spent() {
        if let Some(annealer) = &mut annealer {
            let plan = budget.share(1, 2, |budget| annealer.run(&tree.best, turn, budget));
            tree.offer(plan);
        } else if tree.open.is_empty() {
            break;
        }
        let end = budget.spent().saturating_add(turn);
        while budget.spent() < end
            && !budget.is_spent()
            && let Some(branch) = tree.open.pop()
        {
            tree.expand(branch, budget);
        }
        turn = turn.saturating_mul(2);
    }
    Some(Outcome { lower_bound: tree.lower_bound(), plan: tree.best })
}

/// The plans that hold `node` and the first `depth` nodes of [`Tree::path`].
struct Branch {
    depth: usize,
    node: Option<NodeId>,
    /// None of them costs less.
    floor: Cost,
}

/// A depth-first search that can be paused.
struct Tree<'a> {
    graph: &'a Graph,
    prizes: &'a Prizes,
    tactics: Tactics,
    best: Plan,
    open: Vec<Branch>,
    path: Vec<NodeId>,
    /// The least floor of the branches that the ordinary search did not finish.
    abandoned: Cost,
}

impl Tree<'_> {
    fn lower_bound(&self) -> Cost {
        let floors = self.open.iter().map(|branch| branch.floor);
        floors.fold(self.abandoned.min(self.best.cost), Cost::min)
    }

    fn offer(&mut self, choices: Vec<NodeId>) {
        if let Some(plan) = self.prizes.plan(self.graph, choices)
            && plan.cost < self.best.cost
        {
            self.best = plan;
        }
    }

    fn expand(&mut self, Branch { depth, node, floor }: Branch, budget: &mut Budget) {
        self.path.truncate(depth);
        self.path.extend(node);
        if floor >= self.best.cost {
            return;
        }
        budget.spend(8 * self.graph.size());
        let mut fixed = self.graph.per_class(None);
        self.path.iter().for_each(|&node| fixed[self.graph.class(node)] = Some(node));
        let mut origins: Vec<_> = self.graph.nodes().collect();
        origins.retain(|&node| fixed[self.graph.class(node)].is_none_or(|it| it == node));
        let allowed = self.graph.with_nodes(&origins);
        let nodes = usable(&allowed);
        let origins: Vec<_> = nodes.iter().map(|&node| origins[node]).collect();
        let graph = &allowed.with_nodes(&nodes);
        let greedy = Greedy::trees(graph, |node| graph.cost(node), budget);
        let Some(plan) = Plan::new(graph, greedy.nodes) else { return };
        self.offer(plan.nodes.iter().map(|&node| origins[node]).collect());

        let unreached = graph.classes().filter(|&class| graph.nodes_of(class).is_empty());
        let forgone: Cost = unreached.map(|class| self.prizes.of(class)).sum();
        let floor = floor.max(forgone + Bound::new(graph, budget).cost);
        if floor >= self.best.cost {
            return;
        }
        if let Some(class) = self.pivot(graph) {
            // The best plan's node goes last, to be tried first.
            let mut nodes: Vec<_> = graph.nodes_of(class).iter().map(|&it| origins[it]).collect();
            nodes.sort_by_cached_key(|node| self.best.nodes.contains(node));
            let depth = self.path.len();
            self.open.extend(nodes.into_iter().map(|it| Branch { depth, node: Some(it), floor }));
            return;
        }
        let (nodes, roots) = (&graph.nodes().collect::<Vec<_>>(), graph.roots());
        let (limit, tactics) = (self.best.cost - forgone, self.tactics);
        let problem = Problem { graph, nodes, roots, hints: &[], limit, tactics };
        let shares = 1 + usize::from(!self.open.is_empty());
        if let Some(outcome) = budget.share(1, shares, |budget| problem.solve(budget)) {
            self.offer(outcome.plan.nodes.iter().map(|&node| origins[node]).collect());
            self.abandoned = self.abandoned.min(floor.max(forgone + outcome.lower_bound));
        }
    }

    /// A class that every plan needs, and whose choice bears on a prize that is still in doubt.
    fn pivot(&self, graph: &Graph) -> Option<ClassId> {
        let (mut certain, mut open) = (graph.per_class(false), Vec::new());
        let mut stack = graph.roots().to_vec();
        while let Some(class) = stack.pop() {
            if !std::mem::replace(&mut certain[class], true) {
                match graph.nodes_of(class) {
                    [node] => stack.extend(graph.children(*node)),
                    _ => open.push(class),
                }
            }
        }
        let in_doubt = |class: ClassId| !certain[class] && self.prizes.of(class) > Cost::ZERO;
        let mut leads_there = graph.per_class(false);
        stack.extend(graph.classes().filter(|&class| in_doubt(class)));
        while let Some(class) = stack.pop() {
            if !std::mem::replace(&mut leads_there[class], true) {
                stack.extend(graph.users(class).iter().map(|&user| graph.class(user)));
            }
        }
        let stakes = |&class: &ClassId| {
            graph.successors(class).filter(|&child| !certain[child] && leads_there[child]).count()
        };
        open.into_iter().filter(|class| stakes(class) > 0).max_by_key(stakes)
    }
}
