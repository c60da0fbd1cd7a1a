//! A name and a place in the source for every value of the e-graphs.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Explorer;
use super::atlas::{Atlas, Tree};
use crate::extract::{ClassId, NodeId};
use crate::term::{Body, Operator};
use crate::{Error, Result};

/// What the user calls one class.
#[derive(Clone, Default)]
pub(super) struct Name {
    /// Unique in the function: `%3`, or `%3+2` for the second value that came up on the way to it.
    pub(super) label: String,
    /// Whether the label is the name of this very value in the source.
    pub(super) is_own: bool,
    /// The op of the input that it came from.
    pub(super) place: Option<usize>,
    /// The ways in which the source computes it, each with its op.
    pub(super) written: IndexMap<NodeId, Option<usize>>,
}

impl Name {
    /// The op that it came from, and any others that rules have shown to compute it too.
    pub(super) fn places(&self) -> impl Iterator<Item = usize> {
        [&self.place].into_iter().chain(self.written.values()).flatten().copied().unique()
    }

    /// The op that `node`, one of the ways to compute it, came from.
    pub(super) fn place_of(&self, node: NodeId) -> Option<usize> {
        self.written.get(&node).copied().flatten().or(self.place)
    }
}

impl Explorer<'_> {
    /// Names the classes, and gives each op of the input its value and its cost.
    pub(super) fn name_values(&mut self, blocks: &[&Body]) -> Result<()> {
        let ops = self.input.ops.iter().enumerate();
        let places: FxHashMap<_, _> = ops.filter_map(|(at, op)| Some((op.position?, at))).collect();
        let (mut taken, mut counts) = (FxHashSet::default(), FxHashMap::<_, usize>::default());
        for (atlas, body) in self.atlases.iter_mut().zip(blocks) {
            let source = &atlas.space.source;
            let mut names = atlas.per_class(Name::default());
            let (mut results, mut owners) = (Vec::new(), Vec::new());
            for ((_, term), &node) in source.iter().zip(&atlas.source) {
                let class = atlas.graph.class(node);
                let place = match term.operator {
                    Operator::Input(at, _) => self.input.definition(&body.inputs[at].value),
                    _ => term.origin.position.and_then(|at| places.get(&at).copied()),
                };
                names[class].written.entry(node).or_insert(place);
                names[class].place = names[class].place.or(place);
                owners.push(place);
                if !matches!(term.operator, Operator::Step(_)) {
                    results.extend(place.map(|place| (place, class)));
                }
            }
            // Of the terms that an op is split into, the last is its result.
            let results = results.into_iter().rev().unique_by(|(place, _)| *place).sorted();
            let results = results.collect_vec();
            for &(place, class) in &results {
                let (op, name) = (&self.input.ops[place], &mut names[class]);
                if !name.is_own && !op.name.is_empty() {
                    // A name may be used again in another region.
                    let suffixes = [String::new(), format!("@{}", op.line)].into_iter();
                    let suffixes = suffixes.chain((2..).map(|n| format!("@{}.{n}", op.line)));
                    let mut labels = suffixes.map(|suffix| format!("{}{suffix}", op.name));
                    name.label = labels.find(|it| taken.insert(it.clone())).unwrap_or_default();
                    (name.is_own, name.place) = (true, Some(place));
                }
            }
            inherit_places(atlas, &mut names);
            for name in names.iter_mut().filter(|name| !name.is_own) {
                let stem =
                    name.place.map(|at| &*self.input.ops[at].name).filter(|it| !it.is_empty());
                let stem = stem.unwrap_or("%");
                let count = counts.entry(stem.to_owned()).or_default();
                *count += 1;
                name.label = format!("{stem}+{count}");
            }
            for (place, class) in results {
                self.input.ops[place].value.get_or_insert_with(|| names[class].label.clone());
            }
            self.input.charge(source, owners, self.pricing)?;
            atlas.names = names;
        }
        self.input.link_reshapes();
        Ok(())
    }

    /// The block and the class that have this label.
    pub(super) fn value_named(&self, label: &str) -> Option<(usize, ClassId)> {
        self.classes().find(|&(block, class)| self.atlases[block].names[class].label == label)
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = (usize, ClassId)> {
        let atlases = self.atlases.iter().enumerate();
        atlases.flat_map(|(block, atlas)| atlas.graph.classes().map(move |class| (block, class)))
    }

    /// The op of the input at `place`: a line, or the name of a value.
    pub(crate) fn place(&self, place: &str) -> Result<usize> {
        let ops = &self.input.ops;
        let of_value = |label: &str| {
            let (block, class) = self.value_named(label)?;
            self.atlases[block].names[class].place
        };
        let found = match place.parse() {
            Ok(line) => (0..ops.len())
                .filter(|&at| (ops[at].line..=ops[at].last_line).contains(&line))
                .min_by_key(|&at| ops[at].last_line - ops[at].line),
            Err(_) => {
                let name = format!("%{}", place.trim_start_matches('%'));
                ops.iter().position(|op| op.name == name).or_else(|| of_value(&name))
            }
        };
        let found = found.ok_or_else(|| {
            Error::invalid(format!(
                "`{place}` is neither a value nor the line of an op in the function"
            ))
        })?;
        // An op that changes nothing stands for the value that it passes on.
        let has_terms =
            self.atlases.iter().flat_map(|it| &it.names).any(|it| it.places().contains(&found));
        let passed = ops[found].value.as_deref().filter(|_| !has_terms).and_then(of_value);
        Ok(passed.unwrap_or(found))
    }

    /// The line of the op that `class` came from.
    pub(super) fn line(&self, atlas: &Atlas<'_>, class: ClassId) -> Option<usize> {
        atlas.names[class].place.map(|at| self.input.ops[at].line)
    }
}

/// Gives what a rule made the place of what it rewrote.
fn inherit_places(atlas: &Atlas<'_>, names: &mut [Name]) {
    // Backwards too, since a proposal gets its place only once rules have proven it.
    for equality in atlas.equalities.iter().chain(atlas.equalities.iter().rev()) {
        let place = names[atlas.graph.class(equality.sides[0].root()).index()].place;
        for node in equality.sides.iter().flat_map(Tree::nodes) {
            let name = &mut names[atlas.graph.class(node).index()];
            name.place = name.place.or(place);
        }
    }
}
