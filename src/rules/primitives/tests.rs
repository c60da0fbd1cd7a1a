//! A user's rule may hand a primitive any attributes of the right sorts. None may make it panic.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use super::{Outcome, Sort, all};
use crate::ir::{ElementType, Plain, Scalar};
use crate::term::{
    Affine, Contraction, Dim, Facts, Kind, Meaning, Operator, Padding, Reduction, Shape, Symbol,
    TermType, View,
};

const DRAWS: usize = 300;
/// What the primitives of one round return, those of the next are given.
const ROUNDS: usize = 2;

fn shapes() -> Vec<Shape> {
    let fixed: [&[i64]; 9] =
        [&[], &[0], &[4], &[6], &[1, 4], &[2, 3], &[4, 4], &[2, 2, 3], &[2, 4, 4, 3]];
    let dynamic = vec![Symbol { id: 0, is_size: true }.into(), 3.into()];
    fixed.iter().map(|sizes| sizes.iter().map(|&n| n.into()).collect()).chain([dynamic]).collect()
}

fn tensors() -> Vec<Facts> {
    let both = |(shape, element): (Shape, _)| {
        let splat = Operator::Splat(Scalar::int(element, 1), shape.clone());
        [splat, Operator::Input(0, TermType::new(element, shape))]
    };
    let types = shapes().into_iter().cartesian_product([ElementType::F32, ElementType::I32]);
    types.flat_map(both).filter_map(|operator| Facts::of(&operator, &[])).collect()
}

fn attributes(rng: &mut Rng) -> BTreeSet<Operator> {
    let mut all = BTreeSet::new();
    for (shape, rank) in shapes().into_iter().cartesian_product(0..4) {
        let mut small = |count| (0..count).map(|_| Dim::from(rng.i64(0..3) / 2)).collect_vec();
        let mut position =
            |_| Affine { offset: small(1).remove(0), coefficients: small(shape.len()) };
        let drawn = View::new(shape.clone(), (0..rank).map(&mut position).collect());
        for view in [drawn, View::projection(shape.clone(), 0..rank.min(shape.len()))] {
            all.extend([Operator::View(view.clone()), Operator::Insert(view)]);
        }
        let padding = Padding { low: small(rank), high: small(rank) };
        let sum = Reduction { op: Plain::AddF, axes: (rank / 2..=rank).collect() };
        all.extend([Operator::Reshape(shape), Operator::Pad(padding), Operator::Concat(rank)]);
        all.insert(Operator::Reduce(sum));
    }
    for einsum in ",, a,a, ab,b,a ac,cb,ab a,b,ab abd,adc,abc ab,ab,a cade,bcde,ab".split(' ') {
        let labels = einsum.split(',').map(|word| word.bytes().map(usize::from).collect_vec());
        let (lhs, rhs, result) = labels.collect_tuple().unwrap();
        all.extend(Contraction::from_labels(&lhs, &rhs, &result).map(Operator::Contract));
    }
    let ops = [Plain::AddF, Plain::MaximumF, Plain::MaxSI, Plain::DivSI, Plain::Exp, Plain::Select];
    all.extend(ops.map(|op| Operator::Map(op.into())));
    all
}

#[test]
fn no_primitive_panics_on_attributes_that_do_not_belong_together() {
    let rng = &mut Rng::with_seed(0);
    let (tensors, mut attributes, mut panics) = (tensors(), attributes(rng), BTreeSet::new());
    for _ in 0..ROUNDS {
        let known = attributes.iter().cloned().map(Arc::new).into_group_map_by(|it| Kind::of(it));
        for (primitive, _) in all().cartesian_product(0..DRAWS) {
            let draw = |sort: &Sort| match sort {
                Sort::Attribute(kind) => {
                    Meaning::Operator(rng.choice(&known[kind]).unwrap().clone())
                }
                _ => Meaning::Tensor(rng.choice(&tensors).unwrap().clone()),
            };
            let arguments = primitive.parameters.iter().map(draw).collect_vec();
            let operands = (0..rng.usize(..4)).flat_map(|_| rng.choice(&tensors)).collect_vec();
            let call = || {
                if let Some(Outcome::Attribute(operator)) = (primitive.call)(&arguments) {
                    Facts::of(&operator, &operands);
                    attributes.insert(operator);
                }
            };
            if catch_unwind(AssertUnwindSafe(call)).is_err() {
                panics.insert(primitive.name);
            }
        }
    }
    assert!(panics.is_empty(), "these need a `where` in their table: {panics:?}");
}
