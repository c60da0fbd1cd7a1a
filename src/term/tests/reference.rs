//! What terms on `f32` mean, element by element, straight from their definitions.

use itertools::{Itertools, izip};

use crate::interp::apply;
use crate::ir::{Plain, Scalar, ScalarOp, Tensor};
use crate::term::{Dag, Dim, Operator, Reduction, View};

/// The value of every symbol.
pub(super) const SYMBOL: i64 = 3;

pub(super) fn number(dim: &Dim) -> i64 {
    dim.substitute(&mut |_| Some(SYMBOL.into())).as_static().unwrap()
}

pub(super) fn sizes(shape: &[Dim]) -> Vec<usize> {
    shape.iter().map(|size| number(size) as usize).collect()
}

/// Every position in `shape`, in row-major order.
fn positions(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().map(|&size| 0..size).multi_cartesian_product().collect()
}

fn get(tensor: &Tensor, position: &[usize]) -> Scalar {
    assert!(position.iter().zip_eq(tensor.shape()).all(|(at, size)| at < size));
    tensor.get(position.iter().zip(tensor.shape()).fold(0, |flat, (at, size)| flat * size + at))
}

fn through(view: &View, position: &[usize]) -> Vec<usize> {
    let reach = |(step, &at): (&Dim, &usize)| number(step) * at as i64;
    let sum = |steps: &[Dim]| steps.iter().zip(position).map(reach).sum::<i64>();
    view.source.iter().map(|a| (number(&a.offset) + sum(&a.coefficients)) as usize).collect()
}

fn combine(op: Plain, a: Scalar, b: Scalar) -> Scalar {
    apply(ScalarOp::from(op), &[a, b]).unwrap()
}

/// The value of each term before the first step.
pub(super) fn evaluate(dag: &Dag, inputs: &[Tensor]) -> Vec<Tensor> {
    let mut values = Vec::<Tensor>::new();
    for (_, term) in dag.iter().take_while(|(_, term)| term.operator != Operator::Step(0)) {
        let operands = term.operands.iter().map(|id| &values[id.index()]).collect_vec();
        let shape = sizes(&term.ty.shape);
        let positions = positions(&shape);
        let element = |flat: usize| match &term.operator {
            Operator::Input(at, _) => inputs[*at].get(flat),
            Operator::Reshape(_) => operands[0].get(flat),
            operator => element(operator, &operands, &positions[flat]),
        };
        values.push(Tensor::generate(term.ty.element, &shape, element).unwrap());
    }
    values
}

fn element(operator: &Operator, operands: &[&Tensor], at: &[usize]) -> Scalar {
    let here = |tensors: &[&Tensor]| tensors.iter().map(|tensor| get(tensor, at)).collect_vec();
    let start = |op, inits| {
        here(inits).pop().or_else(|| Reduction::start(op, operands[0].element_type())).unwrap()
    };
    match (operator, operands) {
        (Operator::Splat(value, _), []) => *value,
        (Operator::Iota(_), []) => Scalar::index(at[0] as i64),
        (Operator::Map(op), _) => apply(*op, &here(operands)).unwrap(),
        (Operator::View(view), [source]) => get(source, &through(view, at)),
        (Operator::Pad(padding), [source, value]) => {
            let inside = |(at, low, size): (&usize, usize, &usize)| {
                at.checked_sub(low).filter(|at| at < size)
            };
            let inner: Option<Vec<_>> =
                izip!(at, sizes(&padding.low), source.shape()).map(inside).collect();
            inner.map_or(value.get(0), |inner| get(source, &inner))
        }
        (&Operator::Concat(axis), [first, second]) => {
            let mut rest = at.to_vec();
            rest[axis] = at[axis].saturating_sub(first.shape()[axis]);
            if at[axis] < first.shape()[axis] { get(first, at) } else { get(second, &rest) }
        }
        (Operator::Insert(view), [source, dest]) => {
            let from = positions(source.shape()).into_iter().find(|from| through(view, from) == at);
            from.map_or(get(dest, at), |from| get(source, &from))
        }
        (Operator::Gather, [source, indices @ ..]) => {
            get(source, &here(indices).iter().map(|index| index.bits() as usize).collect_vec())
        }
        (Operator::Reduce(reduction), [source, init @ ..]) => {
            let all = positions(source.shape());
            let own = all.iter().filter(|p| reduction.kept(p.len()).map(|axis| &p[axis]).eq(at));
            own.fold(start(reduction.op, init), |sum, p| combine(reduction.op, sum, get(source, p)))
        }
        (Operator::Contract(contraction), [a, b, init @ ..]) => {
            let mut extents = vec![0; contraction.loops()];
            for (loops, operand) in [(&contraction.lhs, a), (&contraction.rhs, b)] {
                loops.iter().zip(operand.shape()).for_each(|(&at, &size)| extents[at] = size);
            }
            positions(&extents[at.len()..]).iter().fold(start(Plain::AddF, init), |sum, inner| {
                let point = [at, inner].concat();
                let pick = |loops: &[usize]| loops.iter().map(|&at| point[at]).collect_vec();
                let (a, b) = (get(a, &pick(&contraction.lhs)), get(b, &pick(&contraction.rhs)));
                combine(Plain::AddF, sum, combine(Plain::MulF, a, b))
            })
        }
        _ => panic!("{operator:?} is never generated"),
    }
}
