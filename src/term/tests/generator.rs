//! Random terms, for the shapes that rules can make and the encoder never does.

use fastrand::Rng;
use itertools::Itertools;

use super::reference::{SYMBOL, evaluate, number, sizes};
use super::{check_upstream, identical, print_checked, random_tensor};
use crate::interp;
use crate::ir::{Cast, ElementType, Function, Module, Op, Plain, Scalar, ScalarOp, Type, Value};
use crate::term::{
    Affine, Body, Contraction, Dag, Dim, Operator, Padding, Port, Reduction, Shape, Step, Symbol,
    TermId, TermType, View, decode, volume,
};

const F32: ElementType = ElementType::F32;
const DYNAMIC: Symbol = Symbol { id: 0, is_size: true };

/// Bounds the time that a case takes.
const MAX_ELEMENTS: i64 = 100;

struct Generator {
    rng: Rng,
    dag: Dag,
    /// With the shapes of their terms, unit axes added.
    inputs: Vec<Port>,
}

impl Generator {
    fn size(&mut self) -> Dim {
        if self.rng.u8(..5) == 0 { DYNAMIC.into() } else { self.rng.i64(2..4).into() }
    }

    fn sizes(&mut self, most: usize) -> Shape {
        (0..self.rng.usize(..=most)).map(|_| self.size()).collect()
    }

    /// Zero, one or a size.
    fn amount(&mut self) -> Dim {
        if self.rng.u8(..4) == 0 { self.size() } else { self.rng.i64(0..2).into() }
    }

    fn with_units(&mut self, shape: &[Dim]) -> Shape {
        let mut shape = shape.to_vec();
        while self.rng.u8(..3) == 0 {
            shape.insert(self.rng.usize(..=shape.len()), Dim::ONE);
        }
        shape
    }

    fn port(&mut self, shape: &[Dim]) -> Port {
        let shape = self.with_units(shape);
        let sizes = shape.iter().map(|size| size.as_static().map(|size| size as u64));
        Port { value: Value::new(Type::tensor(sizes.collect_vec(), F32)), shape }
    }

    fn add(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        let id = self.dag.add(operator, operands).unwrap();
        if self.rng.bool() {
            let shape = self.with_units(&self.dag[id].ty.shape.clone());
            self.dag.origin_mut(id).shape = Some(shape);
        }
        id
    }

    /// A view of `shape` that slices, splits, slides, reverses and repeats, and its source's shape.
    fn view(&mut self, shape: &[Dim]) -> (View, Shape) {
        let mut axes = (0..shape.len()).filter(|_| self.rng.u8(..8) > 0).collect_vec();
        if self.rng.bool() {
            self.rng.shuffle(&mut axes);
        }
        let (mut source, mut positions) = (Vec::new(), Vec::new());
        while let Some(axis) = axes.pop() {
            let mut position = Affine::axis(shape.len(), axis);
            match (self.rng.u8(..12), axes.last()) {
                (0, _) => {
                    (position.offset, position.coefficients[axis]) = (self.amount(), self.size())
                }
                (1, _) => {
                    position.offset = &shape[axis] - &Dim::ONE;
                    position.coefficients[axis] = Dim::from(-1);
                }
                (2, _) => position = Affine::constant(shape.len(), self.amount()),
                (3, Some(&outer)) => position.coefficients[outer] = self.rng.i64(1..3).into(),
                (4, Some(&outer)) => position.coefficients[outer] = shape[axis].clone(),
                _ => {}
            }
            axes.retain(|&axis| !position.uses(axis) || self.rng.u8(..20) == 0);
            let steps = position.coefficients.iter().zip(shape).filter(|(step, _)| **step != -1);
            let reach: Dim = steps.map(|(step, size)| step * &(size - &Dim::ONE)).sum();
            let end = &position.offset + &reach + Dim::ONE;
            source.insert(0, if end == 1 || self.rng.u8(..8) == 0 { end + Dim::ONE } else { end });
            positions.insert(0, position);
        }
        (View::new(shape.to_vec(), positions), source)
    }

    /// A term of `shape`, whose unit axes come from a view.
    fn padded_operand(&mut self, shape: &[Dim], depth: u8) -> TermId {
        let axes = shape.iter().positions(|size| *size != 1).collect_vec();
        let source = self.term(&axes.iter().map(|&axis| shape[axis].clone()).collect_vec(), depth);
        self.add(Operator::View(View::projection(shape.to_vec(), axes)), &[source])
    }

    fn leaf(&mut self, shape: &[Dim]) -> TermId {
        let ty = TermType::new(F32, shape);
        let earlier = self.dag.iter().filter(|(_, term)| term.ty == ty).map(|(id, _)| id);
        match (self.rng.choice(earlier.collect_vec()), self.rng.u8(..8)) {
            (Some(shared), ..5) => shared,
            (_, 5) => self.add(Operator::Splat(Scalar::float(F32, 0.75), ty.shape), &[]),
            _ => {
                let port = self.port(shape);
                self.inputs.push(port);
                self.add(Operator::Input(self.inputs.len() - 1, ty), &[])
            }
        }
    }

    /// Positions on an axis of the returned size.
    fn indices(&mut self, shape: &[Dim]) -> (TermId, Dim) {
        let Some(axis) = self.rng.choice(0..shape.len()) else {
            return (self.add(Operator::Splat(Scalar::index(1), Vec::new()), &[]), self.size());
        };
        let iota = self.add(Operator::Iota(shape[axis].clone()), &[]);
        let twice = self.add(Operator::Map(Plain::AddI.into()), &[iota, iota]);
        let source = if self.rng.bool() { iota } else { twice };
        let view = Operator::View(View::projection(shape.to_vec(), [axis]));
        (self.add(view, &[source]), &shape[axis] * &Dim::from(2))
    }

    fn term(&mut self, shape: &[Dim], depth: u8) -> TermId {
        if depth == 0 || number(&volume(shape)) > MAX_ELEMENTS {
            return self.leaf(shape);
        }
        let depth = depth - 1;
        let long_axes = shape.iter().positions(|size| number(size) > 1).collect_vec();
        let (operator, operands) = match (self.rng.u8(..14), self.rng.choice(long_axes)) {
            (0, _) => (Operator::Map(Plain::NegF.into()), vec![self.term(shape, depth)]),
            (1 | 2, _) => {
                let operands = vec![self.term(shape, depth), self.term(shape, depth)];
                (Operator::Map(Plain::SubF.into()), operands)
            }
            (3, _) => {
                let mut source = shape.iter().rev().cloned().collect_vec();
                if shape.len() > 1 && self.rng.bool() {
                    source = [&[volume(&shape[..2])], &shape[2..]].concat();
                }
                (Operator::Reshape(shape.to_vec()), vec![self.term(&source, depth)])
            }
            (4, Some(axis)) => {
                let mut source = shape.to_vec();
                source[axis] = &shape[axis] - &Dim::ONE;
                let mut amounts = [(); 2].map(|()| vec![Dim::ZERO; shape.len()]);
                amounts[self.rng.usize(..2)][axis] = Dim::ONE;
                let [low, high] = amounts;
                let operands = vec![self.padded_operand(&source, depth), self.term(&[], depth)];
                (Operator::Pad(Padding { low, high }), operands)
            }
            (5, Some(axis)) => {
                let parts = [&shape[axis] - &Dim::ONE, Dim::ONE].map(|size| {
                    let mut part = shape.to_vec();
                    part[axis] = size;
                    self.padded_operand(&part, depth)
                });
                (Operator::Concat(axis), parts.into())
            }
            (6, _) => {
                let indices = (0..self.rng.usize(1..3)).map(|_| self.indices(shape));
                let (mut operands, source): (Vec<_>, Vec<_>) = indices.unzip();
                operands.insert(0, self.term(&source, depth));
                (Operator::Gather, operands)
            }
            (7, _) => return self.reduce(shape, depth),
            (8 | 9, _) => return self.contract(shape, depth),
            (10, _) if self.rng.bool() => {
                let to_int = Operator::Map(ScalarOp::Cast(Cast::IndexCast, ElementType::I32));
                let (indices, _) = self.indices(shape);
                (
                    Operator::Map(ScalarOp::Cast(Cast::SIToFP, F32)),
                    vec![self.add(to_int, &[indices])],
                )
            }
            _ => {
                let (view, source) = self.view(shape);
                (Operator::View(view), vec![self.term(&source, depth)])
            }
        };
        self.add(operator, &operands)
    }

    fn reduce(&mut self, shape: &[Dim], depth: u8) -> TermId {
        let (mut source, mut reduced) = (shape.to_vec(), vec![false; shape.len()]);
        for _ in 0..self.rng.usize(1..3) {
            let axis = self.rng.usize(..=source.len());
            source.insert(axis, self.size());
            reduced.insert(axis, true);
        }
        let op = if self.rng.bool() { Plain::AddF } else { Plain::MaximumF };
        let axes = reduced.into_iter().positions(|reduced| reduced).collect();
        let mut operands = vec![self.term(&source, depth)];
        operands.extend(self.rng.bool().then(|| self.term(shape, depth)));
        self.add(Operator::Reduce(Reduction { op, axes }), &operands)
    }

    fn contract(&mut self, shape: &[Dim], depth: u8) -> TermId {
        let extents = [shape, &self.sizes(2)].concat();
        let sides =
            (0..extents.len()).map(|at| if at < shape.len() { self.rng.u8(..3) } else { 2 });
        let sides = sides.collect_vec();
        let [lhs, rhs] = [0, 1].map(|other| {
            let mut loops = sides.iter().positions(|&side| side != other).collect_vec();
            if self.rng.bool() {
                self.rng.shuffle(&mut loops);
            }
            loops
        });
        let shapes = [&lhs, &rhs].map(|loops| loops.iter().map(|&at| extents[at].clone()));
        let mut operands = shapes.map(|shape| self.term(&shape.collect_vec(), depth)).to_vec();
        operands.extend(self.rng.bool().then(|| self.term(shape, depth)));
        self.add(Operator::Contract(Contraction { lhs, rhs, results: shape.len() }), &operands)
    }

    /// A term of any shape.
    fn result(&mut self) -> TermId {
        let shape = self.sizes(3);
        let term = self.term(&shape, 3);
        let (view, dest) = self.view(&shape);
        if self.rng.bool() || !view.is_injective() {
            return term;
        }
        let dest = self.term(&dest, 1);
        self.add(Operator::Insert(view), &[term, dest])
    }
}

/// Decodes one random body, checks what it computes, and returns its text.
fn check(seed: u64) -> String {
    let mut generator =
        Generator { rng: Rng::with_seed(seed), dag: Dag::default(), inputs: vec![] };
    let defines_symbol = generator.port(&[DYNAMIC.into()]);
    generator.inputs.push(defines_symbol);
    let results = [generator.result(), generator.result()];
    let operands = results.map(|id| generator.port(&generator.dag[id].ty.shape.clone())).to_vec();
    let Generator { mut rng, mut dag, mut inputs } = generator;

    let arguments = inputs.iter().map(|port| random_tensor(&mut rng, F32, &sizes(&port.shape)));
    let arguments = arguments.collect_vec();
    let values = evaluate(&dag, &arguments);
    let dynamic = inputs.iter_mut().flat_map(|port| &mut port.shape);
    for (id, size) in (0..).zip(dynamic.filter(|size| size.as_static().is_none())) {
        *size = Symbol { id, is_size: true }.into();
    }
    let root = dag.add(Operator::Step(0), &results).unwrap();
    let op = Box::new(Op::new("func.return", operands.iter().map(|port| port.value.clone()), []));
    let body = Body {
        arguments: inputs.iter().map(|port| port.value.clone()).collect(),
        inputs,
        constants: Vec::new(),
        steps: vec![Step::Op { op, operands, results: Vec::new(), bodies: Vec::new() }],
        dag: dag.pruned(root),
    };

    let name = format!("seed {seed}, s0 = {SYMBOL}\n{:?}", body.dag);
    let block = decode(&body).unwrap_or_else(|error| panic!("{error} for {name}"));
    let module = Module { ops: vec![Function::build("main", true, block)], ..Module::default() };
    let printed = print_checked(&name, &module);
    let found = interp::call(&module, "main", &arguments)
        .unwrap_or_else(|error| panic!("{error} for {name}{printed}"));
    for (found, id) in found.iter().zip_eq(results) {
        let expected = values[id.index()].reinterpret(F32, found.shape()).unwrap();
        assert!(identical(found, &expected), "wrong result for {name}{printed}");
    }
    printed
}

#[test]
fn random_terms_decode_to_what_they_mean() {
    check_upstream(&(0..300).map(check).collect_vec());
}
