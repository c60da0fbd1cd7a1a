//! Arithmetic on positions, done now where they are constants, and loops over them.

use super::{Builder, Operand, Ty};

pub(crate) fn index(number: usize) -> Operand {
    Ty::I64.int(number as i64)
}

impl Builder {
    pub(crate) fn plus(&self, left: Operand, right: Operand) -> Operand {
        match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) => Ty::I64.int(left.wrapping_add(right)),
            (_, Some(0)) => left,
            (Some(0), _) => right,
            _ => self.add(left, right),
        }
    }

    pub(crate) fn times(&self, left: Operand, right: Operand) -> Operand {
        match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) => Ty::I64.int(left.wrapping_mul(right)),
            (Some(0), _) | (_, Some(1)) => left,
            (Some(1), _) => right,
            _ => self.mul(left, right),
        }
    }

    /// The number of a position in row-major order. Each axis comes as its coordinate and its size.
    pub(crate) fn flatten(&self, axes: impl IntoIterator<Item = (Operand, usize)>) -> Operand {
        let step = |flat, (at, size)| self.plus(self.times(flat, index(size)), at);
        axes.into_iter().fold(index(0), step)
    }

    /// A loop over the numbers below `count` that carries one value.
    pub(crate) fn fold(
        &self,
        count: Operand,
        initial: Operand,
        body: impl FnOnce(Operand, Operand) -> Operand,
    ) -> Operand {
        let head = self.block([Ty::I64, initial.ty]);
        let (run, exit) = (self.block([]), self.block([]));
        self.jump(head, &[index(0), initial]);
        let state = self.enter(head);
        self.branch(self.icmp("slt", state[0], count), (run, &[]), (exit, &[]));
        self.enter(run);
        let carried = body(state[0], state[1]);
        self.jump(head, &[self.add(state[0], index(1)), carried]);
        self.enter(exit);
        state[1]
    }

    /// A loop over the numbers below `count`.
    pub(crate) fn each(&self, count: Operand, body: impl FnOnce(Operand)) {
        self.fold(count, index(0), |at, unused| {
            body(at);
            unused
        });
    }

    /// Nested loops over the positions in a box of these `sizes`.
    pub(crate) fn nest(&self, sizes: &[Operand], body: &mut dyn FnMut(&[Operand])) {
        let Some((&size, outer)) = sizes.split_last() else { return body(&[]) };
        self.nest(outer, &mut |outer| self.each(size, |at| body(&[outer, &[at]].concat())));
    }

    /// Runs what `then` appends only if `condition` holds.
    pub(crate) fn when(&self, condition: Operand, then: impl FnOnce()) {
        let (run, join) = (self.block([]), self.block([]));
        self.branch(condition, (run, &[]), (join, &[]));
        self.enter(run);
        then();
        self.jump(join, &[]);
        self.enter(join);
    }
}
