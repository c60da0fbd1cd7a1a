//! `tm_tensor.sort`, as a merge sort from the bottom up.

use itertools::{Itertools, izip};

use super::{extract, inline, insert, nest};
use crate::Result;
use crate::ir::{
    Block, Builder, Cast, ElementType, IntPredicate, Mixed, Op, Plain, Scalar, ScalarOp, Value,
};

/// The loop whose pass `p` merges each two neighbouring runs of length 2^p, in every line.
pub(super) fn expand(op: &Op, builder: &mut Builder) -> Result<Op> {
    let mut lines = builder.sizes(&op.operands[0]);
    let (axis, comes_first) = (op.axis("dimension", lines.len())?, op.body(0)?);
    let count = std::mem::replace(&mut lines[axis], Mixed::Static(1));
    let count = builder.index(&count);
    let one = builder.constant(Scalar::index(1));
    let passes = [Mixed::Dynamic(ceil_log2(builder, &count))];
    Ok(nest(builder, &passes, &[], &op.operands, &mut |b, pass, sources| {
        let length = b.apply(Plain::ShLI, &[one.clone(), pass[0].clone()]);
        let step = b.apply(Plain::AddI, &[length.clone(), length.clone()]);
        let all_lines = nest(b, &lines, &[], sources, &mut |b, line, merged| {
            let merge = Merge { sources, line, axis, comes_first };
            let pairs = Op::for_loop([&line[axis], &count, &step], merged, |b, start, merged| {
                let [middle, end] = [&length, &step].map(|distance| {
                    let reach = b.apply(Plain::AddI, &[start.clone(), distance.clone()]);
                    b.apply(Plain::MinSI, &[reach, count.clone()])
                });
                merge.runs(b, [start, &middle, &end], merged)
            });
            b.push(pairs).to_vec()
        });
        b.push(all_lines).to_vec()
    }))
}

/// How many doublings take one to at least `count`.
fn ceil_log2(b: &mut Builder, count: &Value) -> Value {
    let [one, bits] = [1, 64].map(|number| b.constant(Scalar::int(ElementType::I64, number)));
    let count =
        b.apply(ScalarOp::Cast(Cast::IndexCast, ElementType::I64), std::slice::from_ref(count));
    let count = b.apply(Plain::MaxSI, &[count, one.clone()]);
    let last = b.apply(Plain::SubI, &[count, one]);
    let zeros = b.apply(Plain::Ctlz, &[last]);
    let doublings = b.apply(Plain::SubI, &[bits, zeros]);
    b.apply(ScalarOp::Cast(Cast::IndexCast, ElementType::Index), &[doublings])
}

/// One line of elements along `axis`, in each of the tensors that are sorted together.
struct Merge<'a> {
    sources: &'a [Value],
    line: &'a [Value],
    axis: usize,
    comes_first: &'a Block,
}

impl Merge<'_> {
    fn place(&self, at: &Value) -> Vec<Value> {
        let mut place = self.line.to_vec();
        place[self.axis] = at.clone();
        place
    }

    /// Writes the run from `start` to `middle` and the one from there to `end` into `merged`.
    fn runs(&self, b: &mut Builder, bounds: [&Value; 3], merged: &[Value]) -> Vec<Value> {
        let ([start, middle, end], one) = (bounds, b.constant(Scalar::index(1)));
        let inits = [std::slice::from_ref(start), merged].concat();
        let merge = Op::for_loop([start, end, &one], &inits, |b, at, carried| {
            let (left, merged) = (&carried[0], &carried[1..]);
            let taken_from_right = b.apply(Plain::SubI, &[at.clone(), left.clone()]);
            let right = b.apply(Plain::AddI, &[middle.clone(), taken_from_right]);
            // A run that is used up offers its last element again, which then loses.
            let [firsts, seconds] = [(left, middle), (&right, end)].map(|(head, bound)| {
                let last = b.apply(Plain::SubI, &[bound.clone(), one.clone()]);
                let place = self.place(&b.apply(Plain::MinSI, &[head.clone(), last]));
                self.sources.iter().map(|source| extract(b, source, &place)).collect_vec()
            });
            let pairs = firsts.iter().interleave(&seconds).cloned().collect_vec();
            let in_order = inline(b, self.comes_first, &pairs);
            let has_left =
                b.apply(ScalarOp::CmpI(IntPredicate::Slt), &[left.clone(), middle.clone()]);
            let lacks_right = b.apply(ScalarOp::CmpI(IntPredicate::Sge), &[right, end.clone()]);
            let prefers_left = b.apply(Plain::OrI, &[lacks_right, in_order]);
            let takes_left = b.apply(Plain::AndI, &[has_left, prefers_left]);
            let after = b.apply(Plain::AddI, &[left.clone(), one.clone()]);
            let mut next = vec![b.apply(Plain::Select, &[takes_left.clone(), after, left.clone()])];
            for (first, second, tensor) in izip!(firsts, seconds, merged) {
                let value = b.apply(Plain::Select, &[takes_left.clone(), first, second]);
                next.push(insert(b, value, tensor, &self.place(at)));
            }
            next
        });
        b.push(merge)[1..].to_vec()
    }
}
