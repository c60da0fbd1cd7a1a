//! Loop nests: a `linalg.generic` with maps and gathers fused in, or the named op that does as much.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Decoder;
use super::loops::{Loops, Read};
use super::plan::Task;
use super::values::{Held, layout};
use crate::Result;
use crate::ir::{
    AffineExpr, AffineMap, Attribute, Builder, ElementType, Elementwise, IteratorType, Op, Plain,
    Type, Value,
};
use crate::term::{Affine, Dag, Dim, Operator, Reduction, Shape, TermId};

/// The loops that compute a term, and the terms that are computed inside them.
pub(super) struct Nest {
    loops: Loops,
    /// Users first.
    pub(super) members: Vec<Read>,
    /// Whether some user needs the task's shape, rather than any.
    has_fixed_shape: bool,
}

impl Nest {
    pub(super) fn new(loops: Loops, has_fixed_shape: bool) -> Self {
        Self { loops, members: Vec::new(), has_fixed_shape }
    }

    /// What the body yields or accumulates.
    pub(super) fn reads(&self, dag: &Dag) -> Vec<Read> {
        self.loops.reads.iter().map(|read| read.clone().folded(dag)).collect()
    }
}

/// A `linalg.generic` under construction.
struct Generic {
    /// The extent of each of its loops: the axes of its result, and then those that it reduces.
    extents: Shape,
    results: usize,
    /// For each of its loops, the loop of the nest that it is, or `None` for a unit axis.
    loops: Vec<Option<usize>>,
    inputs: Vec<Value>,
    maps: Vec<AffineMap>,
    arguments: Vec<Value>,
    body: Builder,
    /// The `linalg.index` of each loop that has one.
    indices: FxHashMap<usize, Value>,
    elements: FxHashMap<Read, Value>,
}

impl Generic {
    /// Adds an input, and returns its element.
    fn input(&mut self, held: &Held, results: Vec<AffineExpr>) -> Value {
        self.inputs.push(held.value.clone());
        self.maps.push(AffineMap { dims: self.loops.len(), symbols: 0, results });
        self.arguments.push(Value::named(held.element().into(), "in"));
        self.arguments[self.arguments.len() - 1].clone()
    }

    /// The indexing map's result for one axis of an input, if a map can say it.
    fn expression(&self, position: &Affine) -> Option<AffineExpr> {
        let step =
            |at: &Option<usize>| at.map_or(Some(0), |at| position.coefficients[at].as_static());
        let steps: Vec<_> = self.loops.iter().map(step).collect::<Option<_>>()?;
        Some(AffineExpr::from_linear(&steps, position.offset.as_static()?))
    }
}

impl Decoder<'_> {
    pub(super) fn nest(&mut self, task: &Task, nest: &Nest) -> Result<Held> {
        if let Some(named) = self.elementwise(task, nest)? {
            return Ok(named);
        }
        if let Some(named) = self.reduce(task, nest)? {
            return Ok(named);
        }
        let Loops { extents, results, init, .. } = &nest.loops;
        let element = self.dag[task.term].ty.element;
        let mut loops = layout(&task.shape, &extents[..*results]);
        loops.extend((*results..extents.len()).map(Some));
        let mut generic = Generic {
            extents: [&task.shape, &extents[*results..]].concat(),
            results: task.shape.len(),
            loops,
            inputs: Vec::new(),
            maps: Vec::new(),
            arguments: Vec::new(),
            body: Builder::default(),
            indices: FxHashMap::default(),
            elements: FxHashMap::default(),
        };
        for member in nest.members.iter().rev() {
            let value = self.member(&mut generic, member)?;
            generic.elements.insert(member.clone(), value);
        }
        generic.body.position = self.builder.position;
        let reads = nest.reads(self.dag).into_iter();
        let mut values: Vec<_> =
            reads.map(|read| self.element(&mut generic, read)).try_collect()?;
        let accumulator = Value::named(element.into(), "out");
        let init = match self.combiner(task.term) {
            Some(combiner) => {
                if values.len() > 1 {
                    let multiply = Plain::multiplication(element);
                    values = vec![generic.body.apply(multiply, &values)];
                }
                values =
                    vec![generic.body.apply(combiner, &[accumulator.clone(), values.remove(0)])];
                self.init(task.term, *init, &task.shape)?
            }
            None => self.empty(&task.shape, element)?,
        };
        generic.body.push(Op::new("linalg.yield", values, []));
        Ok(Held::new(self.finish(generic, init, accumulator)?, &task.shape[..]))
    }

    fn finish(&mut self, mut generic: Generic, init: Value, accumulator: Value) -> Result<Value> {
        let (count, results) = (generic.loops.len(), generic.results);
        // A loop needs an axis to give its extent, as the window of a pooling does.
        let is_unbounded = |&at: &usize| {
            !generic.maps.iter().any(|map| map.results.contains(&AffineExpr::Dim(at)))
        };
        let unbounded = (results..count).filter(is_unbounded).collect_vec();
        if !unbounded.is_empty() {
            let shape = unbounded.iter().map(|&at| generic.extents[at].clone()).collect_vec();
            let window = Held::new(self.empty(&shape, ElementType::F32)?, shape);
            generic.input(&window, unbounded.into_iter().map(AffineExpr::Dim).collect());
        }
        let Generic { inputs, mut maps, mut arguments, body, .. } = generic;
        maps.push(AffineMap::projection(count, 0..results));
        arguments.push(accumulator);
        let mut iterators = vec![IteratorType::Parallel; results];
        iterators.resize(count, IteratorType::Reduction);
        let op = Op::generic(&inputs, &[init], maps, &iterators, body.finish(arguments));
        Ok(self.builder.value(op))
    }

    /// The op that a reduction or a contraction accumulates with.
    fn combiner(&self, term: TermId) -> Option<Plain> {
        match &self.dag[term].operator {
            Operator::Reduce(reduction) => Some(reduction.op),
            Operator::Contract(_) => Some(Reduction::sum(self.dag[term].ty.element, []).op),
            _ => None,
        }
    }

    /// What a reduction or a contraction starts from, in `shape`.
    pub(super) fn init(
        &mut self,
        term: TermId,
        init: Option<TermId>,
        shape: &[Dim],
    ) -> Result<Value> {
        let element = self.dag[term].ty.element;
        match (init, self.combiner(term).and_then(|op| Reduction::start(op, element))) {
            (Some(init), _) => self.tensor(init, shape),
            (None, Some(start)) => {
                let start = Held::scalar(self.builder.constant(start));
                self.fill(&start, shape)
            }
            (None, None) => self.empty(shape, element),
        }
    }

    fn member(&mut self, generic: &mut Generic, member: &Read) -> Result<Value> {
        let term = &self.dag[member.source];
        let reads = member.operands(self.dag);
        let operands: Vec<_> = reads.map(|read| self.element(generic, read)).try_collect()?;
        let op = match term.operator {
            Operator::Map(op) => op.build(&operands),
            _ => self.extraction(term.operands[0], &operands)?,
        };
        generic.body.position = term.origin.position.or(self.builder.position);
        Ok(generic.body.value(Op { location: term.origin.location.clone(), ..op }))
    }

    /// The element that `read` gives inside the body.
    fn element(&mut self, generic: &mut Generic, read: Read) -> Result<Value> {
        if let Some(known) = generic.elements.get(&read) {
            return Ok(known.clone());
        }
        let value = match self.dag[read.source].operator {
            Operator::Splat(..) | Operator::Empty(_) => self.scalar(read.source)?,
            Operator::Iota(_) => self.position(generic, &read.access.source[0])?,
            _ => match self.any(read.source)? {
                held if held.is_scalar() => held.value,
                held => self.load(generic, held, &read)?,
            },
        };
        generic.elements.insert(read, value.clone());
        Ok(value)
    }

    /// Reads a tensor through an indexing map, after a slice if need be, or else in the body.
    fn load(&mut self, generic: &mut Generic, held: Held, read: &Read) -> Result<Value> {
        let (held, positions) = self.expose(held, &self.dag[read.source].ty.shape, &read.access)?;
        let expression = |(axis, position): (usize, &Affine)| {
            // A unit axis follows the result's where it can, to keep the map an identity.
            let follows = held.shape.len() == generic.results && generic.extents[axis] == 1;
            match follows && held.shape[axis] == 1 {
                true => Some(AffineExpr::Dim(axis)),
                false => generic.expression(position),
            }
        };
        if let Some(results) = positions.iter().enumerate().map(expression).collect() {
            return Ok(generic.input(&held, results));
        }
        let mut operands = vec![held.value.clone()];
        for position in &positions {
            operands.push(self.position(generic, position)?);
        }
        Ok(generic.body.value(Op::new("tensor.extract", operands, [held.element().into()])))
    }

    /// A linear function of the loops, computed in the body.
    fn position(&mut self, generic: &mut Generic, position: &Affine) -> Result<Value> {
        let mut addends = Vec::new();
        for (own, at) in generic.loops.iter().enumerate() {
            let Some(step) = at.map(|at| &position.coefficients[at]).filter(|step| **step != 0)
            else {
                continue;
            };
            let index = generic.indices.entry(own).or_insert_with(|| {
                let op = Op::new("linalg.index", [], [Type::INDEX]);
                generic.body.value(op.with("dim", Attribute::int(own as i64)))
            });
            addends.push(match *step == 1 {
                true => index.clone(),
                false => generic.body.apply(Plain::MulI, &[index.clone(), self.index(step)?]),
            });
        }
        if position.offset != 0 {
            addends.push(self.index(&position.offset)?);
        }
        let sum = addends.into_iter().reduce(|a, b| generic.body.apply(Plain::AddI, &[a, b]));
        sum.map_or_else(|| self.index(&Dim::ZERO), Ok)
    }

    /// A map on its own as a named op, if its operands are tensors of one shape.
    fn elementwise(&mut self, task: &Task, nest: &Nest) -> Result<Option<Held>> {
        let term = &self.dag[task.term];
        let (&Operator::Map(op), [member]) = (&term.operator, &nest.members[..]) else {
            return Ok(None);
        };
        let whole = |read: Read| {
            let is_whole = read.access.is_identity(&self.dag[read.source].ty.shape);
            self.held[read.source.index()].clone().filter(|_| is_whole)
        };
        let operands: Option<Vec<_>> = member.operands(self.dag).map(whole).collect();
        let Some(operands) =
            operands.filter(|_| Elementwise::op_applying(op, term.ty.element).is_some())
        else {
            return Ok(None);
        };
        let shape = if nest.has_fixed_shape { &task.shape } else { &operands[0].shape };
        if operands.iter().any(|operand| operand.shape != *shape) {
            return Ok(None);
        }
        let inputs = operands.iter().map(|operand| operand.value.clone()).collect_vec();
        self.on_tensors(op, &inputs, shape, term.ty.element).map(Some)
    }

    /// A reduction of a whole tensor as a `linalg.reduce`, unless that would need a reshape.
    fn reduce(&mut self, task: &Task, nest: &Nest) -> Result<Option<Held>> {
        let term = &self.dag[task.term];
        let (Operator::Reduce(reduction), &[source, ..]) = (&term.operator, &term.operands[..])
        else {
            return Ok(None);
        };
        let is_read_through =
            matches!(self.dag[source].operator, Operator::View(_) | Operator::Iota(_));
        let is_whole = !is_read_through || self.forbidden.contains("linalg.generic");
        let Some(held) = self.held[source.index()].clone().filter(|_| is_whole) else {
            return Ok(None);
        };
        let axes = layout(&held.shape, &self.dag[source].ty.shape);
        let is_reduced = |axis: &Option<usize>| axis.is_some_and(|at| reduction.axes.contains(&at));
        let kept = held.shape.iter().zip(&axes).filter(|(_, axis)| !is_reduced(axis));
        let shape = kept.map(|(size, _)| size.clone()).collect_vec();
        let reshapes = shape != task.shape && (nest.has_fixed_shape || nest.loops.init.is_some());
        if reshapes && !self.forbidden.contains("linalg.generic") {
            return Ok(None);
        }
        let init = self.init(task.term, nest.loops.init, &shape)?;
        let [input, accumulator] =
            ["in", "init"].map(|name| Value::named(term.ty.element.into(), name));
        let mut body = Builder::default();
        let combined = body.apply(reduction.op, &[accumulator.clone(), input.clone()]);
        body.push(Op::new("linalg.yield", [combined], []));
        let op = Op::new("linalg.reduce", [held.value, init.clone()], [init.ty().clone()])
            .with(
                "dimensions",
                Attribute::ints(axes.iter().positions(is_reduced).map(|at| at as i64)),
            )
            .with_body(body.finish(vec![input, accumulator]));
        Ok(Some(Held::new(self.builder.value(op), shape)))
    }
}
