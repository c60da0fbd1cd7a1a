//! Extraction as an integer linear program, for the `microlp` solver.
//!
//! A binary variable tells whether a node is chosen, and their sum whether a class is. Cycles are
//! too many to forbid in advance, so each one that a solution has is forbidden, and the solver runs
//! again. Its proofs rest on floating point, unlike those of [`super::search`].

use std::collections::BTreeMap;
use std::time::Instant;

use microlp::ComparisonOp::{Eq, Le};
use microlp::{OptimizationDirection, SolutionStatus, SolveOptions, SolveOutcome, Variable};

use super::Extraction;
use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::greedy::Greedy;
use super::plan::Plan;
use super::prizes::Prizes;
use super::reach::usable;
use super::simplify::simplify;

/// The plan to beat costs this much in the objective, which keeps the solver's absolute tolerances
/// far below the differences that matter.
const OBJECTIVE: f64 = 1e6;

/// A proof counts only for a plan that costs at least this share of that, for the same reason.
const LEAST_SHARE: f64 = 1e-2;

/// The solver passes over plans that gain less than this share. Its own default is a thousand times
/// as much, which lets it miss a gain of 1 in 10⁹ and still claim a proof.
const LEAST_GAIN: f64 = 1e-12;

/// What is taken off the solver's bound when it has no proof, in case of rounding.
const MARGIN: f64 = 1e-3;

/// Solves each independent part in turn. Returns `None` if there is no plan.
pub(super) fn solve(graph: &Graph, prizes: &Prizes, budget: &mut Budget) -> Option<Extraction> {
    if !prizes.is_empty() {
        return solve_part(graph, prizes, budget);
    }
    let nodes: Vec<_> = graph.nodes().collect();
    let mut simplified = simplify(graph, &nodes, graph.roots(), budget)?;
    simplified.parts.sort_by_key(|part| part.graph.size());
    let (mut nodes, mut lower_bound, mut warning) = (simplified.settled, simplified.cost, None);
    for (done, part) in simplified.parts.iter().enumerate() {
        // Most parts take no time, so each may have more than an even share.
        let shares = (simplified.parts.len() - done).min(4);
        let found = budget.share(1, shares, |budget| solve_part(&part.graph, prizes, budget))?;
        nodes.extend(found.order.iter().map(|&node| part.origins[node]));
        lower_bound += found.lower_bound;
        warning = warning.or(found.warning);
    }
    Some(Extraction::new(Plan::new(graph, nodes)?, lower_bound).with_warning(warning))
}

fn solve_part(graph: &Graph, prizes: &Prizes, budget: &mut Budget) -> Option<Extraction> {
    let greedy = budget.linear(graph.size(), |budget| Greedy::dags(graph, budget));
    let mut best = prizes.plan(graph, greedy.nodes)?;
    let mut model = Model::new(graph, prizes, best.cost);
    let (mut lower_bound, mut warning) = (Cost::ZERO, None);
    while lower_bound < best.cost {
        let mut options = SolveOptions::default();
        options.tolerances.prune_epsilon = LEAST_GAIN;
        options.warm_start = Some(model.assignment(&best));
        // The solver reads the clock seldom, so it is told to stop a little early.
        let left = |deadline: Instant| deadline.duration_since(Instant::now()) / 10 * 9;
        options.time_limit = budget.deadline().map(left);
        if budget.is_late() || options.time_limit.is_some_and(|left| left.is_zero()) {
            break;
        }
        let solution = match model.problem.solve_with(options) {
            Ok(SolveOutcome::Solution(solution)) => solution,
            Ok(SolveOutcome::Interrupted(_)) => break,
            Err(error) => {
                warning = Some(format!("the ILP solver gave up: {error}"));
                break;
            }
        };
        let is_chosen = |&node: &NodeId| model.nodes[node].is_some_and(|it| solution[it] > 0.5);
        let chosen: Vec<_> = graph.nodes().filter(is_chosen).collect();
        let cycles = cycles(graph, &chosen);
        let plan = prizes.plan(graph, chosen);
        best = plan.filter(|plan| plan.cost < best.cost).unwrap_or(best);
        if (best.cost.get() as f64) < LEAST_SHARE * OBJECTIVE * model.unit {
            model = Model::new(graph, prizes, best.cost);
            continue;
        }
        let is_optimal = solution.status() == SolutionStatus::Optimal;
        if is_optimal && cycles.is_empty() {
            lower_bound = best.cost;
        } else if let Some(bound) = solution.stats().best_bound {
            let bound = (bound - MARGIN) * model.unit + model.offset;
            lower_bound = lower_bound.max(Cost::new(bound as u64));
        }
        if !is_optimal {
            break;
        }
        cycles.iter().for_each(|cycle| model.forbid(cycle));
    }
    Some(Extraction::new(best, lower_bound).with_warning(warning))
}

/// The linear program for the plans that cost no more than some limit.
struct Model<'a> {
    graph: &'a Graph,
    problem: microlp::Problem,
    nodes: Vec<Option<Variable>>,
    classes: Vec<Option<Variable>>,
    /// A plan costs its objective times `unit`, plus `offset`.
    unit: f64,
    offset: f64,
}

impl<'a> Model<'a> {
    fn new(graph: &'a Graph, prizes: &Prizes, limit: Cost) -> Self {
        let mut problem = microlp::Problem::new(OptimizationDirection::Minimize);
        let unit = limit.get() as f64 / OBJECTIVE;
        let weight = |cost: Cost| cost.get() as f64 / unit.max(f64::MIN_POSITIVE);
        let mut is_root = graph.per_class(false);
        graph.roots().iter().for_each(|&root| is_root[root] = true);
        let (mut nodes, mut classes) = (graph.per_node(|_| None), graph.per_class(None));
        let mut offset = prizes.total();
        for node in usable(graph) {
            let class = graph.class(node);
            if graph.cost(node) <= limit {
                nodes[node] = Some(problem.add_binary_var(weight(graph.cost(node))));
            }
            // A prize above the limit must be won, and stays out of the objective.
            let is_certain = is_root[class] || prizes.of(class) > limit;
            classes[class].get_or_insert_with(|| {
                if is_certain {
                    offset = offset - prizes.of(class);
                    problem.add_var(0.0, (1.0, 1.0))
                } else {
                    problem.add_var(-weight(prizes.of(class)), (0.0, 1.0))
                }
            });
        }
        let mut model = Self { graph, problem, nodes, classes, unit, offset: offset.get() as f64 };
        for class in graph.classes() {
            model.constrain(class, !prizes.is_empty() && !is_root[class]);
        }
        model
    }

    fn constrain(&mut self, class: ClassId, needs_user: bool) {
        let (graph, Some(chosen)) = (self.graph, self.classes[class]) else { return };
        let sum = |nodes: &[NodeId], sign: f64| -> Vec<_> {
            nodes.iter().filter_map(|&node| Some((self.nodes[node]?, sign))).collect()
        };
        let mut rows = vec![(sum(graph.nodes_of(class), 1.0), (chosen, -1.0), Eq)];
        if needs_user {
            rows.push((sum(graph.users(class), -1.0), (chosen, 1.0), Le));
        }
        // One row for all the nodes that share a child is much tighter than one for each.
        let mut users = BTreeMap::<_, Vec<_>>::new();
        for &node in graph.nodes_of(class).iter().filter(|&&node| self.nodes[node].is_some()) {
            graph.children(node).iter().for_each(|&it| users.entry(it).or_default().push(node));
        }
        for (&child, users) in &users {
            rows.extend(self.classes[child].map(|child| (sum(users, 1.0), (child, -1.0), Le)));
        }
        for (terms, last, comparison) in rows {
            self.problem.add_constraint(terms.into_iter().chain([last]), comparison, 0.0);
        }
        for &child in users.keys() {
            if graph.users(class).iter().any(|&user| graph.class(user) == child) {
                self.forbid(&[class, child]);
            }
        }
    }

    /// If the first class of `cycle` is chosen, some chosen class on it does not use the next.
    fn forbid(&mut self, cycle: &[ClassId]) {
        let mut terms = Vec::new();
        for (&class, next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            let nodes = self.graph.nodes_of(class).iter();
            let edges = nodes.filter(|&&node| self.graph.children(node).contains(next));
            terms.extend(edges.filter_map(|&node| Some((self.nodes[node]?, 1.0))));
        }
        terms.extend(cycle[1..].iter().filter_map(|&class| Some((self.classes[class]?, -1.0))));
        self.problem.add_constraint(terms, Le, 0.0);
    }

    fn assignment(&self, plan: &Plan) -> Vec<(Variable, f64)> {
        let mut values = self.graph.per_node(|_| 0.0);
        plan.nodes.iter().for_each(|&node| values[node] = 1.0);
        self.graph.nodes().filter_map(|node| Some((self.nodes[node]?, values[node]))).collect()
    }
}

/// Some cycles among `chosen`, which has at most one node of a class: at least one if it has any.
fn cycles(graph: &Graph, chosen: &[NodeId]) -> Vec<Vec<ClassId>> {
    let mut unvisited = graph.per_class(None);
    chosen.iter().for_each(|&node| unvisited[graph.class(node)] = Some(node));
    let (mut cycles, mut depths) = (Vec::new(), graph.per_class(None));
    let mut path: Vec<(ClassId, std::slice::Iter<'_, ClassId>)> = Vec::new();
    let mut starts = graph.classes();
    loop {
        let next = path.last_mut().map_or_else(|| starts.next(), |(_, it)| it.next().copied());
        let Some(class) = next else {
            let Some((done, _)) = path.pop() else { return cycles };
            depths[done] = None;
            continue;
        };
        if let Some(depth) = depths[class].take() {
            cycles.push(path[depth..].iter().map(|&(class, _)| class).collect());
        } else if let Some(node) = unvisited[class].take() {
            depths[class] = Some(path.len());
            path.push((class, graph.children(node).iter()));
        }
    }
}
