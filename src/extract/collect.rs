//! The search for graphs with [`Prizes`].
//!
//! A plan may gain by needing *more*, which breaks nearly every rule of [`super::simplify`]. So this
//! search branches until each prize is either certain or out of reach, and hands what remains to
//! the ordinary one.

use super::anneal::Annealer;
use super::bound::Bound;
use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::greedy::Greedy;
use super::plan::Plan;
use super::prizes::Prizes;
use super::reach::usable;
use super::search::{Outcome, Problem, Tactics};

/// The passes' worth of work for the first plan, which is chosen without regard to prizes.
const FIRST_PLAN: u64 = 4000;

/// The first turn of each method takes this many passes' worth of work. Each turn doubles it.
const FIRST_TURN: u64 = 64;

/// Branch and bound, which takes turns with annealing if the tactics allow that.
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
    let work = FIRST_PLAN * graph.size() as u64;
    let first = budget.share(1, 4, |budget| budget.cap(work, |budget| thrifty.solve(budget)))?;
    let best = prizes.plan(graph, first.plan.nodes)?;
    let open = vec![Branch { depth: 0, node: None, floor: first.lower_bound }];
    let mut tree = Tree { graph, prizes, tactics, best, open, path: Vec::new(), abandoned: limit };
    let mut annealer = tactics.anneals().then(|| Annealer::new(graph, prizes, &nodes));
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
