//! The rewrites that lead from a block as it was written to one of its programs.
//!
//! egg's proofs rewrite each use of a shared value apart and detour through the leader of each
//! e-class, so their middles are no programs that anyone would price. Here the equalities that
//! saturation added are replayed on a real program instead. From the results back to the inputs, a
//! term is moved along the equalities of its class to the node that the target has there. Before
//! each move, the operands that the rule looks into are moved to what it expects, in the same way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use egg::Id;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atlas::{Atlas, Selection, Tree};
use super::grounds::grounds;
use super::reextract::Base;
use super::terms::{Term, Terms};
use crate::extract::{ClassId, NodeId};

/// Moves inside moves. Each is one level deeper in a pattern or one step earlier in saturation.
const MAX_DEPTH: usize = 48;
/// The moves that may be tried for one term of the target.
const FUEL: usize = 300;
/// Each move walks the program. This many terms in all take about a second.
const WORK: usize = 4_000_000;

/// An equality by its place in the atlas, and the side of it that is replaced.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    pub(super) equality: usize,
    pub(super) from: usize,
}

/// One step of a derivation.
pub(super) struct Rewrite {
    /// `None` for a leap, where no sequence of moves was found within the budget.
    pub(super) by: Option<Move>,
    /// The equality of the move, or all those on which the leap rests.
    pub(super) grounds: Vec<usize>,
    pub(super) old: Term,
    pub(super) new: Term,
    /// The program after it.
    pub(super) root: Term,
}

pub(super) struct Derivation {
    pub(super) terms: Terms,
    pub(super) rewrites: Vec<Rewrite>,
}

struct Replay<'a> {
    atlas: &'a Atlas<'a>,
    /// The target's node for each class that it has, and some node for any other.
    target: Vec<Option<NodeId>>,
    terms: Terms,
    rewrites: Vec<Rewrite>,
    /// The program, and then each term that is being moved.
    held: Vec<Term>,
    /// The equalities that are being prepared for, which no inner move may use.
    pending: Vec<usize>,
    fuel: usize,
    work: usize,
}

pub(super) fn derive(atlas: &Atlas<'_>, selection: &Selection) -> Derivation {
    let (mut terms, mut ids) = (Terms::default(), Vec::<Term>::new());
    for ((_, term), &node) in atlas.space.source.iter().zip(&atlas.source) {
        ids.push(terms.add(node, term.operands.iter().map(|it| ids[it.index()]).collect()));
    }
    let Some(&root) = ids.last().filter(|_| !selection.is_written) else {
        return Derivation { terms, rewrites: Vec::new() };
    };
    let (target, (rewrites, pending)) =
        (Base::new(atlas, selection).completion, Default::default());
    let mut replay =
        Replay { atlas, target, terms, rewrites, held: vec![root], pending, fuel: 0, work: WORK };
    let mut ranks = atlas.per_class(0);
    selection.nodes.iter().enumerate().for_each(|(at, &node)| ranks[atlas.graph.class(node)] = at);
    let mut turns = atlas.per_class(0);
    while let Some((term, goal)) =
        replay.strays().max_by_key(|&(it, _)| (ranks[replay.class(it)], it))
    {
        let class = replay.class(term);
        turns[class] += 1;
        // Two patterns that keep undoing each other's work would never end.
        if replay.work == 0 || turns[class] > MAX_DEPTH {
            let (root, class) = (replay.held[0], replay.class(replay.held[0]));
            let new = replay.build(class, &mut FxHashMap::default());
            replay.rewrite(None, root, new);
            break;
        }
        replay.fuel = FUEL;
        if !replay.attempt(|replay| replay.bring(term, goal)) {
            let mut live = replay.live();
            let operands =
                atlas.operands[goal].iter().map(|&it| replay.build(it, &mut live)).collect();
            let new = replay.terms.add(goal, operands);
            replay.rewrite(None, term, new);
        }
    }
    Derivation { terms: replay.terms, rewrites: replay.rewrites }
}

impl Replay<'_> {
    fn class(&self, term: Term) -> ClassId {
        self.atlas.graph.class(self.terms.node(term))
    }

    /// The terms at which the program first leaves the target, each with the target's node.
    fn strays(&self) -> impl Iterator<Item = (Term, NodeId)> + use<> {
        let (mut strays, mut pending) = (Vec::new(), vec![self.held[0]]);
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            match self.target[self.class(term)].filter(|&goal| goal != self.terms.node(term)) {
                Some(goal) => strays.push((term, goal)),
                None => {
                    pending.extend(self.terms.operands(term).iter().filter(|&&it| seen.insert(it)))
                }
            }
        }
        strays.into_iter()
    }

    /// Runs `task`, and undoes it if it fails.
    fn attempt(&mut self, task: impl FnOnce(&mut Self) -> bool) -> bool {
        let (held, steps, pending) = (self.held.clone(), self.rewrites.len(), self.pending.len());
        let succeeded = task(self);
        self.pending.truncate(pending);
        if !succeeded {
            self.held = held;
            self.rewrites.truncate(steps);
        }
        succeeded
    }

    /// Rewrites the program until `term` has become a term of `goal`.
    fn bring(&mut self, term: Term, goal: NodeId) -> bool {
        let (slot, mut failed) = (self.held.len(), Vec::new());
        let mut seen = vec![self.terms.node(term)];
        self.held.push(term);
        while self.terms.node(self.held[slot]) != goal {
            let next = self.route(self.terms.node(self.held[slot]), goal, &failed);
            let Some(next) = next.filter(|_| slot < MAX_DEPTH && self.fuel > 0) else {
                return false;
            };
            self.fuel -= 1;
            // A rule that leaves a bare variable ends wherever that is, which may be back at the start.
            let gets_on = |it: &mut Self| {
                it.take(slot, next) && !seen.contains(&it.terms.node(it.held[slot]))
            };
            match self.attempt(gets_on) {
                true => seen.push(self.terms.node(self.held[slot])),
                false => failed.push(next),
            }
        }
        self.held.truncate(slot);
        true
    }

    /// The first move of the shortest way between two nodes of a class. Forwards is shorter.
    fn route(&self, start: NodeId, goal: NodeId, failed: &[Move]) -> Option<Move> {
        let equalities = &self.atlas.equalities_in[self.atlas.graph.class(start)];
        let open = equalities.iter().filter(|it| !self.pending.contains(it));
        let moves = open.flat_map(|&equality| [0, 1].map(|from| Move { equality, from }));
        let end = |by: Move, side: usize| self.atlas.equalities[by.equality].sides[side].root();
        let mut moves =
            moves.filter(|it| !failed.contains(it)).into_group_map_by(|&it| end(it, it.from));
        let mut queue = BinaryHeap::from([Reverse((0, start, None))]);
        while let Some(Reverse((length, node, first))) = queue.pop() {
            if node == goal {
                return first;
            }
            for by in moves.remove(&node).unwrap_or_default() {
                queue.push(Reverse((
                    length + 2 + by.from,
                    end(by, 1 - by.from),
                    first.or(Some(by)),
                )));
            }
        }
        None
    }

    /// Makes the term in `slot` fit one side of an equality, and replaces it with the other.
    fn take(&mut self, slot: usize, by: Move) -> bool {
        let sides = &self.atlas.equalities[by.equality].sides;
        self.pending.push(by.equality);
        loop {
            let (old, mut bindings) = (self.held[slot], FxHashMap::default());
            let Some((misfit, wanted)) = self.misfit(&sides[by.from], old, &mut bindings) else {
                let new = self.instantiate(&sides[1 - by.from], &bindings);
                self.rewrite(Some(by), old, new);
                return true;
            };
            if misfit == old || !self.bring(misfit, wanted) {
                return false;
            }
        }
    }

    /// The first part of `term` that keeps it from fitting `tree`, and the node that would fit.
    fn misfit(
        &self,
        tree: &Tree,
        term: Term,
        bindings: &mut FxHashMap<Id, Term>,
    ) -> Option<(Term, NodeId)> {
        let terms = &self.terms;
        match tree {
            Tree::Term(node, _) if *node != terms.node(term) => Some((term, *node)),
            Tree::Term(_, trees) => {
                let mut pairs = trees.iter().zip(terms.operands(term));
                pairs.find_map(|(tree, &operand)| self.misfit(tree, operand, bindings))
            }
            // A variable that comes twice must be one term.
            Tree::Variable(id, _) => {
                let (mut first, mut second) = (*bindings.entry(*id).or_insert(term), term);
                while terms.node(first) == terms.node(second) {
                    let mut pairs = terms.operands(first).iter().zip(terms.operands(second));
                    (first, second) = pairs.find(|(a, b)| a != b).map(|(&a, &b)| (a, b))?;
                }
                Some((second, terms.node(first)))
            }
        }
    }

    fn instantiate(&mut self, tree: &Tree, bindings: &FxHashMap<Id, Term>) -> Term {
        match tree {
            Tree::Term(node, trees) => {
                let operands = trees.iter().map(|tree| self.instantiate(tree, bindings)).collect();
                self.terms.add(*node, operands)
            }
            // Run backwards, a rule needs what it would have dropped.
            Tree::Variable(id, node) => bindings.get(id).copied().unwrap_or_else(|| {
                let mut live = self.live();
                self.build(self.atlas.graph.class(*node), &mut live)
            }),
        }
    }

    /// A term of the program for each class that it computes.
    fn live(&self) -> FxHashMap<ClassId, Term> {
        self.terms.program(self.held[0]).into_iter().map(|term| (self.class(term), term)).collect()
    }

    /// The target's term for `class`, over the terms that are `known`.
    fn build(&mut self, class: ClassId, known: &mut FxHashMap<ClassId, Term>) -> Term {
        let mut pending = vec![class];
        while let Some(&class) = pending.last() {
            let node = self.target[class].unwrap_or(self.atlas.graph.nodes_of(class)[0]);
            let operands = &self.atlas.operands[node];
            if known.contains_key(&class) {
                pending.pop();
            } else if let Some(&missing) = operands.iter().find(|it| !known.contains_key(it)) {
                pending.push(missing);
            } else {
                known.insert(
                    class,
                    self.terms.add(node, operands.iter().map(|it| known[it]).collect()),
                );
            }
        }
        known[&class]
    }

    fn rewrite(&mut self, by: Option<Move>, old: Term, new: Term) {
        let program = self.terms.program(self.held[0]);
        self.work = self.work.saturating_sub(program.len());
        let renamed = self.terms.replace(&program, old, new);
        self.held.iter_mut().for_each(|term| *term = *renamed.get(term).unwrap_or(term));
        let grounds = match by {
            Some(by) => vec![by.equality],
            None => {
                let terms = [new, old].into_iter().flat_map(|it| self.terms.program(it));
                grounds(self.atlas, terms.map(|it| self.terms.node(it)).collect())
            }
        };
        self.rewrites.push(Rewrite { by, grounds, old, new, root: self.held[0] });
    }
}
