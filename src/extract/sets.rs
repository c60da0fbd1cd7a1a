//! Persistent sets of weighted classes.
//!
//! A set of descendants for every class would take quadratic space on a long chain. But the set of
//! a class differs little from those of its children, so sets are binary tries that share their
//! subtrees, and an operation visits only the subtrees in which its operands differ.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::graph::{ClassId, Cost, Graph};

/// A set in a [`Sets`] arena. Equal handles mean equal sets, but not the reverse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Set(u32);

impl Set {
    pub(super) const EMPTY: Self = Self(0);
}

/// A leaf is a bitmap of this many consecutive classes.
const LEAF: usize = u64::BITS as usize;

#[derive(Clone, Copy, Default)]
struct Trie {
    /// The bitmap of a leaf, or the two halves of a branch.
    bits: u64,
    weight: Cost,
}

/// The classes `start..start + (LEAF << height)`, which a subtree covers.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    height: u32,
}

impl Span {
    fn half(self, side: usize) -> Self {
        let height = self.height - 1;
        Self { start: self.start + side * (LEAF << height), height }
    }

    fn side_of(self, class: ClassId) -> usize {
        usize::from(class.index() >= self.half(1).start)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Op {
    #[default]
    Union,
    Intersection,
}

/// An arena of sets over the classes of one graph.
pub(super) struct Sets {
    tries: Vec<Trie>,
    weights: Vec<Cost>,
    all: Span,
    /// Recent results, direct-mapped. Two chains that run side by side differ everywhere, yet
    /// combining them at one step repeats nearly all of the work of the step before.
    merges: Vec<((Op, Set, Set), Set)>,
    /// The same for [`Self::weight_of_union`], keyed by a hash of the operands.
    weighings: Vec<(u64, Cost)>,
    steps: usize,
}

impl Sets {
    pub(super) fn new(graph: &Graph) -> Self {
        let classes = graph.classes().len().next_power_of_two();
        let cache_size = classes.min(1 << 14);
        Self {
            tries: vec![Trie::default()],
            weights: graph.per_class(Cost::ZERO),
            all: Span { start: 0, height: classes.div_ceil(LEAF).ilog2() },
            merges: vec![Default::default(); cache_size],
            weighings: vec![Default::default(); cache_size],
            steps: 0,
        }
    }

    /// The number of subtrees visited since the last call.
    pub(super) fn take_steps(&mut self) -> usize {
        std::mem::take(&mut self.steps)
    }

    pub(super) fn weight(&self, set: Set) -> Cost {
        self.tries[set.0 as usize].weight
    }

    pub(super) fn contains(&self, mut set: Set, class: ClassId) -> bool {
        let mut span = self.all;
        while span.height > 0 && set != Set::EMPTY {
            let side = span.side_of(class);
            (set, span) = (self.halves(set)[side], span.half(side));
        }
        self.bits(set) >> (class.index() % LEAF) & 1 == 1
    }

    /// `set` with `class`, which must have the same weight in every set.
    pub(super) fn insert(&mut self, set: Set, class: ClassId, weight: Cost) -> Set {
        self.weights[class] = weight;
        self.insert_in(self.all, set, class)
    }

    pub(super) fn union(&mut self, sets: impl IntoIterator<Item = Set>) -> Set {
        sets.into_iter().fold(Set::EMPTY, |a, b| self.merge(self.all, Op::Union, a, b))
    }

    /// Returns the handle `a` itself if `b` includes it.
    pub(super) fn intersection(&mut self, a: Set, b: Set) -> Set {
        self.merge(self.all, Op::Intersection, a, b)
    }

    /// Weighs a union without building it. A hash collision can make the answer wrong, so it may
    /// guide a search but never prove anything.
    pub(super) fn weight_of_union(&mut self, sets: impl IntoIterator<Item = Set>) -> Cost {
        self.weigh(self.all, sets.into_iter().collect())
    }

    fn insert_in(&mut self, span: Span, set: Set, class: ClassId) -> Set {
        self.steps += 1;
        let bits = if span.height == 0 {
            self.bits(set) | 1 << (class.index() % LEAF)
        } else {
            let (mut halves, side) = (self.halves(set), span.side_of(class));
            halves[side] = self.insert_in(span.half(side), halves[side], class);
            pack(halves)
        };
        self.build(span, bits, [set, Set::EMPTY])
    }

    fn merge(&mut self, span: Span, op: Op, a: Set, b: Set) -> Set {
        if a == b || a == Set::EMPTY || b == Set::EMPTY {
            return if op == Op::Union { a.max(b) } else { a.min(b) };
        }
        self.steps += 1;
        let key = (op, a, b);
        let slot = FxBuildHasher.hash_one(key) as usize & (self.merges.len() - 1);
        if self.merges[slot].0 == key {
            return self.merges[slot].1;
        }
        let bits = match (span.height, op) {
            (0, Op::Union) => self.bits(a) | self.bits(b),
            (0, Op::Intersection) => self.bits(a) & self.bits(b),
            _ => {
                let (a, b) = (self.halves(a), self.halves(b));
                pack([0, 1].map(|side| self.merge(span.half(side), op, a[side], b[side])))
            }
        };
        let merged = self.build(span, bits, [a, b]);
        self.merges[slot] = (key, merged);
        merged
    }

    fn weigh(&mut self, span: Span, mut sets: SmallVec<[Set; 16]>) -> Cost {
        self.steps += sets.len();
        sets.sort_unstable();
        sets.dedup();
        let sets = match sets.strip_prefix(&[Set::EMPTY]).unwrap_or(&sets) {
            [] => return Cost::ZERO,
            [set] => return self.weight(*set),
            sets => sets,
        };
        let key = FxBuildHasher.hash_one(sets);
        let slot = key as usize & (self.weighings.len() - 1);
        if self.weighings[slot].0 == key {
            return self.weighings[slot].1;
        }
        let weight = if span.height == 0 {
            let bits = sets.iter().fold(0, |bits, &set| bits | self.bits(set));
            self.weigh_leaf(span, bits, sets[sets.len() - 1])
        } else {
            let weigh_half = |side| {
                let halves = sets.iter().map(|&set| self.halves(set)[side]).collect();
                self.weigh(span.half(side), halves)
            };
            (0..2).map(weigh_half).sum()
        };
        self.weighings[slot] = (key, weight);
        weight
    }

    /// The weight of the leaf `bits`, given a leaf that is likely to be most of it.
    fn weigh_leaf(&self, span: Span, bits: u64, similar: Set) -> Cost {
        let subset = if self.bits(similar) & !bits == 0 { similar } else { Set::EMPTY };
        let (mut weight, mut rest) = (self.weight(subset), bits & !self.bits(subset));
        while rest != 0 {
            weight += self.weights[span.start + rest.trailing_zeros() as usize];
            rest &= rest - 1;
        }
        weight
    }

    /// The subtree with these `bits`: one of the `operands` where possible, to keep it shared.
    fn build(&mut self, span: Span, bits: u64, operands: [Set; 2]) -> Set {
        let mut known = operands.into_iter().chain([Set::EMPTY]);
        if let Some(set) = known.find(|&set| self.bits(set) == bits) {
            return set;
        }
        let weight = match span.height {
            0 => self.weigh_leaf(span, bits, operands[0]),
            _ => unpack(bits).into_iter().map(|half| self.weight(half)).sum(),
        };
        let set = Set(u32::try_from(self.tries.len()).expect("2^32 subtrees would take 64 GiB"));
        self.tries.push(Trie { bits, weight });
        set
    }

    fn bits(&self, set: Set) -> u64 {
        self.tries[set.0 as usize].bits
    }

    fn halves(&self, set: Set) -> [Set; 2] {
        unpack(self.bits(set))
    }
}

fn pack([low, high]: [Set; 2]) -> u64 {
    u64::from(low.0) | u64::from(high.0) << 32
}

fn unpack(bits: u64) -> [Set; 2] {
    [Set(bits as u32), Set((bits >> 32) as u32)]
}
