//! Tying the ops that a candidate is printed with to the values of the e-graphs and to the input.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atlas::Atlas;
use super::listing::Role;
use super::{Explorer, Listing, Variant};
use crate::Result;
use crate::error::Position;
use crate::extract::NodeId;
use crate::ir::Op;
use crate::term::{Dag, Operator};

/// `dags` with a position for each term that no file has, by which its op can be found again.
pub(crate) fn tagged(mut dags: Vec<Dag>) -> Vec<Dag> {
    let mut tags = (0..).map(tag);
    for dag in &mut dags {
        for id in dag.iter().map(|(id, _)| id).collect_vec() {
            dag.origin_mut(id).position = tags.next();
        }
    }
    dags
}

fn tag(term: usize) -> Position {
    Position(usize::MAX - term)
}

impl Explorer<'_> {
    /// The listing of `variant`. Its [`tagged`] terms were decoded as `decoded`, which was printed
    /// as `text`, which was read as `function`.
    pub(crate) fn listing(
        &self,
        variant: &Variant,
        decoded: &Op,
        text: &str,
        function: &Op,
    ) -> Result<Listing> {
        let mut listing = Listing::new(text.as_bytes(), function);
        // The same ops in the same order, but with the tags for positions.
        let twins = Listing::new(&[], decoded).ops;
        let twins = twins.iter().zip(&listing.ops).enumerate();
        let twins = twins.filter(|(_, (twin, op))| twin.op == op.op && op.role != Role::Filler);
        let ops: FxHashMap<_, _> = twins.map(|(at, (twin, _))| (twin.position, at)).collect();
        let mut owners = (0..).map(|term| ops.get(&Some(tag(term))).copied());
        for (atlas, selection) in self.atlases.iter().zip(&variant.selections) {
            let dag = atlas.dag(selection)?;
            let owners = owners.by_ref().take(dag.len()).collect_vec();
            for (&node, owner) in selection.nodes.iter().zip(&owners) {
                if let Some(op) =
                    owner.filter(|_| !matches!(atlas.operators[node], Operator::Step(_)))
                {
                    listing.ops[op].value =
                        Some(atlas.names[atlas.graph.class(node)].label.clone());
                }
            }
            let owners = listing.charge(&dag, owners, self.pricing)?;
            compare(&mut listing, atlas, &selection.nodes, &owners);
        }
        let arguments = self.input.ops.iter().take_while(|op| op.role == Role::Argument);
        for (op, argument) in listing.ops.iter_mut().zip(arguments) {
            op.value = argument.value.clone();
        }
        listing.link_reshapes();
        Ok(listing)
    }
}

/// Notes which ops of `listing` compute what the input does not, and the reverse. That goes by forms,
/// since printing fuses ops and moves views even where no rule has changed anything.
fn compare(listing: &mut Listing, atlas: &Atlas<'_>, nodes: &[NodeId], owners: &[Option<usize>]) {
    let forms =
        |nodes: &[NodeId]| nodes.iter().map(|&it| atlas.forms.of(it)).collect::<FxHashSet<_>>();
    let (written, chosen) = (forms(&atlas.source), forms(nodes));
    let lacks = |forms: &FxHashSet<_>, node: NodeId| {
        !atlas.is_constant(atlas.graph.class(node))
            && !matches!(atlas.operators[node], Operator::Step(_) | Operator::Result(..))
            && !matches!(atlas.operators[node], Operator::View(_) | Operator::Reshape(_))
            && !forms.contains(&atlas.forms.of(node))
    };
    let name = |node| &atlas.names[atlas.graph.class(node)];
    let removed = atlas.source.iter().filter(|&&node| lacks(&chosen, node));
    listing.removed.extend(removed.filter_map(|&node| name(node).place_of(node)));
    for (&node, owner) in nodes.iter().zip(owners) {
        let Some(owner) = *owner else { continue };
        listing.added.extend(lacks(&written, node).then_some(owner));
        let (op, name) = (&mut listing.ops[owner], name(node));
        if name.is_own && op.value.as_ref() != Some(&name.label) && !atlas.operands[node].is_empty()
        {
            op.fused.push(name.label.clone());
        }
    }
}
