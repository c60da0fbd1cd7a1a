//! Deciding which terms become values, by which op, with which unit axes, and when.
//!
//! The pass runs backwards, so every use of a term is known by the time that it is planned.

use itertools::Itertools;

use super::Forbidden;
use super::loops::{Loops, Read};
use super::named::Call;
use super::nest::Nest;
use super::values::spread;
use super::view::Chain;
use crate::ir::ElementType;
use crate::term::softmax::Softmax;
use crate::term::{Body, Dag, Dim, Operator, Shape, Step, TermId, volume};

/// A term that becomes a value, or a step.
pub(super) struct Task {
    pub(super) term: TermId,
    /// The shape, with unit axes, that the value should have if that costs nothing.
    pub(super) shape: Shape,
    pub(super) method: Method,
}

pub(super) enum Method {
    /// The one op that the operator stands for, on scalars if it has no axes.
    Direct,
    Nest(Nest),
    Named(Call),
    /// Along an axis of the input's term.
    Softmax {
        input: TermId,
        axis: usize,
    },
    /// One scalar op on whole tensors, without a `linalg.generic`.
    Lanewise,
    Chain(Chain),
    /// One concat of all these terms.
    Join(Vec<TermId>),
}

/// What the users of a term need of it.
#[derive(Clone, Default)]
struct Demand {
    /// The first step that depends on it. `None` if nothing does.
    due: Option<usize>,
    /// Whether it must be a value.
    whole: bool,
    /// The shape that some user takes it in.
    shape: Option<Shape>,
    /// The first nest that reads it, by the place of its task, and how.
    reader: Option<(usize, Read)>,
}

struct Planner<'a> {
    body: &'a Body,
    forbidden: &'a Forbidden,
    dag: &'a Dag,
    /// For each term, how many operands it is.
    uses: Vec<usize>,
    demands: Vec<Demand>,
    /// Last first, each with the step that it is due before.
    tasks: Vec<(usize, Task)>,
    /// When the term being planned is due.
    due: usize,
}

/// The tasks of a block, in the order of their ops.
pub(super) fn tasks(body: &Body, forbidden: &Forbidden) -> impl Iterator<Item = Task> {
    let dag = &body.dag;
    let mut uses = vec![0; dag.len()];
    dag.iter().flat_map(|(_, term)| &term.operands).for_each(|id| uses[id.index()] += 1);
    let demands = vec![Demand::default(); dag.len()];
    let mut planner = Planner { body, forbidden, dag, uses, demands, tasks: Vec::new(), due: 0 };
    dag.iter().rev().for_each(|(id, _)| planner.visit(id));
    planner.tasks.into_iter().sorted_by_key(|(due, task)| (*due, task.term)).map(|(_, task)| task)
}

/// The shape that the source gave a term, or else its own.
pub(super) fn natural_shape(dag: &Dag, id: TermId) -> &[Dim] {
    let term = &dag[id];
    let sized = |size: &&Dim| **size != 1;
    let fits = |shape: &&Shape| shape.iter().filter(sized).eq(term.ty.shape.iter().filter(sized));
    term.origin.shape.as_ref().filter(fits).unwrap_or(&term.ty.shape)
}

impl Planner<'_> {
    fn visit(&mut self, id: TermId) {
        let term = &self.dag[id];
        let mut demand = std::mem::take(&mut self.demands[id.index()]);
        self.due = match (&term.operator, demand.due) {
            (&Operator::Step(at), _) => at,
            // These are made where they are used, in the shape that is needed there.
            (Operator::Splat(..) | Operator::Empty(_) | Operator::Size(_), _) | (_, None) => return,
            (Operator::Iota(_), _) if !demand.whole => return,
            _ if volume(&term.ty.shape) == 0 => return,
            (_, Some(due)) => due,
        };
        if let Some((nest, read)) = demand.reader.take()
            && !demand.whole
            && self.fuses(&read)
        {
            return self.fuse(nest, read);
        }
        let is_wanted = demand.shape.is_some();
        let mut shape = demand.shape.unwrap_or_else(|| self.suggested_shape(id));
        if term.ty.shape.contains(&Dim::ONE) && !matches!(term.operator, Operator::View(_)) {
            shape = term.ty.shape.clone();
        }
        let method = self.method(id, &shape, is_wanted);
        let reads =
            if let Method::Nest(nest) = &method { nest.reads(self.dag) } else { Vec::new() };
        let nest = self.tasks.len();
        self.tasks.push((self.due, Task { term: id, shape, method }));
        for read in reads {
            if read.source == id && self.fuses(&read) {
                self.fuse(nest, read)
            } else {
                self.read(nest, read)
            }
        }
    }

    /// The unit axes that the source gave a term or, if a rule made it, one of its operands.
    fn suggested_shape(&self, id: TermId) -> Shape {
        let term = &self.dag[id];
        let alike = term.operands.iter().filter(|&&x| self.dag[x].ty.shape == term.ty.shape);
        let known = [&id].into_iter().chain(alike).find(|&&x| self.dag[x].origin.shape.is_some());
        natural_shape(self.dag, *known.unwrap_or(&id)).to_vec()
    }

    /// Chooses how to emit a term, and demands what that takes, but for the reads of a nest.
    fn method(&mut self, id: TermId, shape: &[Dim], is_wanted: bool) -> Method {
        let dag = self.dag;
        let term = &dag[id];
        let laid_out = |x: TermId| spread(shape, &term.ty.shape, &dag[x].ty.shape, Dim::ONE);
        let nest = || Method::Nest(Nest::new(Loops::of(dag, id), is_wanted));
        let is_scalar = term.ty.rank() == 0;
        if let Some(Softmax { input, axis, .. }) = self.softmax(id) {
            self.need(input, Some(shape.to_vec()));
            return Method::Softmax { input, axis };
        }
        match (&term.operator, &term.operands[..]) {
            (&Operator::Step(at), operands) => self.step(at, Step::own_operands(at, operands)),
            (Operator::Result(..), _) => {}
            (Operator::Map(_), operands) if !is_scalar && self.avoids_generics() => {
                operands.iter().for_each(|&operand| self.need(operand, Some(shape.to_vec())));
                return Method::Lanewise;
            }
            (Operator::Map(_) | Operator::Gather, _) if !is_scalar => return nest(),
            (Operator::Iota(_), _) => return nest(),
            (Operator::View(view), &[source]) if !is_scalar || is_wanted => {
                let is_held = !matches!(dag[source].operator, Operator::Iota(_));
                let Some(chain) = Chain::of(view, &dag[source].ty.shape).filter(|_| is_held) else {
                    return nest();
                };
                self.need(source, chain.changes_nothing().then(|| shape.to_vec()));
                return Method::Chain(chain);
            }
            (Operator::Reduce(_) | Operator::Contract(_), _) => {
                let loops = Loops::of(dag, id);
                // Extraction may find a sum of products cheaper than the contraction that it is.
                let is_private = self.uses[term.operands[0].index()] == 1;
                let factored = loops.factored(dag, id).filter(|_| is_private);
                let call =
                    factored.iter().chain([&loops]).find_map(|it| Call::of(dag, id, it, shape));
                if let Some(init) = loops.init {
                    self.need(init, Some(call.as_ref().map_or(shape, |call| &call.shape).to_vec()));
                }
                let Some(call) = call else {
                    if self.avoids_generics() {
                        self.need(term.operands[0], None);
                    }
                    return nest();
                };
                call.inputs
                    .iter()
                    .for_each(|(input, shape)| self.need(*input, Some(shape.clone())));
                call.zero_points.iter().flatten().for_each(|&zero| self.need(zero, None));
                return Method::Named(call);
            }
            (Operator::Concat(_), _) => {
                let parts = self.parts(id);
                let is_list = term.ty.rank() == 1 && term.ty.shape[0] == parts.len() as i64;
                parts.iter().for_each(|&part| self.need(part, (!is_list).then(|| laid_out(part))));
                return Method::Join(parts);
            }
            (Operator::Pad(_), &[source, value]) => {
                self.need(source, Some(laid_out(source)));
                self.need(value, None);
            }
            (Operator::Insert(_), &[source, dest]) => {
                self.need(source, None);
                self.need(dest, Some(shape.to_vec()));
            }
            (_, operands) => operands.iter().for_each(|&operand| self.need(operand, None)),
        }
        Method::Direct
    }

    fn avoids_generics(&self) -> bool {
        self.forbidden.contains("linalg.generic")
    }

    /// The softmax that a term is, unless something else needs a part of it.
    fn softmax(&self, id: TermId) -> Option<Softmax> {
        Softmax::of(self.dag, id).filter(|softmax| {
            let is_whole =
                softmax.parts.iter().all(|&(part, uses)| self.uses[part.index()] == uses);
            is_whole && !self.forbidden.contains("linalg.softmax")
        })
    }

    fn step(&mut self, at: usize, terms: &[TermId]) {
        match &self.body.steps[at] {
            step if step.is_unprinted(self.dag, terms) => {}
            Step::Assert { .. } | Step::Bind(_) => self.need(terms[0], None),
            Step::Op { operands, .. } => {
                for (port, &term) in operands.iter().zip(terms) {
                    self.need(term, port.value.ty().as_tensor().map(|_| port.shape.clone()));
                }
            }
        }
    }

    /// The leaves of the tree of concats along one axis that nothing else uses a part of.
    fn parts(&self, root: TermId) -> Vec<TermId> {
        let (mut parts, mut pending) = (Vec::new(), vec![root]);
        while let Some(id) = pending.pop() {
            let joins = self.dag[id].operator == self.dag[root].operator;
            if id == root || joins && self.uses[id.index()] == 1 {
                pending.extend(self.dag[id].operands.iter().rev());
            } else {
                parts.push(id);
            }
        }
        parts
    }

    /// Whether the source may be computed where it is read, if nothing else needs it.
    fn fuses(&self, read: &Read) -> bool {
        let term = &self.dag[read.source];
        // Computing an element once for each time that it is read is cheap only for addresses.
        let is_cheap = match term.operator {
            Operator::Map(_) if self.avoids_generics() || self.softmax(read.source).is_some() => {
                return false;
            }
            Operator::Map(_) => term.ty.element == ElementType::Index,
            Operator::Gather => false,
            _ => return false,
        };
        // The offsets of a chain of slices add up, and each member of the nest holds its own sum.
        let mut offsets = read.access.source.iter().map(|position| &position.offset);
        let is_short = offsets.all(|offset| offset.as_static().is_some() || offset.is_short());
        term.ty.rank() > 0 && is_short && (is_cheap || read.access.is_injective())
    }

    fn fuse(&mut self, nest: usize, member: Read) {
        let (dag, term) = (self.dag, &self.dag[member.source]);
        if term.operator == Operator::Gather {
            self.need(term.operands[0], None);
        }
        member.operands(dag).for_each(|read| self.read(nest, read));
        if let Method::Nest(nest) = &mut self.tasks[nest].1.method {
            nest.members.push(member);
        }
    }

    fn read(&mut self, nest: usize, read: Read) {
        let is_position = matches!(self.dag[read.source].operator, Operator::Iota(_));
        let demand = self.demand(read.source);
        let reader = (nest, read);
        demand.whole |=
            *demand.reader.get_or_insert_with(|| reader.clone()) != reader && !is_position;
    }

    fn need(&mut self, id: TermId, shape: Option<Shape>) {
        let demand = self.demand(id);
        demand.whole = true;
        demand.shape = demand.shape.take().or(shape);
    }

    fn demand(&mut self, id: TermId) -> &mut Demand {
        let demand = &mut self.demands[id.index()];
        demand.due = Some(demand.due.map_or(self.due, |due| due.min(self.due)));
        demand
    }
}
