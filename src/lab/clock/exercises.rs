//! The micro-programs that a calibration times: a few kinds, each at random sizes.

use fastrand::Rng;
use itertools::Itertools;

use super::probe::Probe;
use crate::Result;
use crate::ir::{ElementType, Plain, Scalar};
use crate::term::{Affine, Contraction, Dim, Operator, Padding, Reduction, TermId, TermType, View};

/// Builds one exercise, and gives its result.
pub(super) type Exercise = fn(&mut Maker) -> Result<TermId>;

/// Between them they use every [`Resource`](crate::cost::Resource), in different proportions.
pub(super) const EXERCISES: [Exercise; 14] = [
    Maker::product,
    Maker::pointwise,
    Maker::convolution,
    Maker::reduction,
    Maker::thin_product,
    Maker::transposition,
    Maker::product,
    Maker::sampling,
    Maker::stencil,
    Maker::padding,
    Maker::relay,
    Maker::residual,
    Maker::biased_product,
    Maker::aligned_product,
];

pub(super) struct Maker {
    pub(super) probe: Probe,
    pub(super) rng: Rng,
}

fn dims(sizes: &[i64]) -> Vec<Dim> {
    sizes.iter().map(|&size| size.into()).collect()
}

/// The view of `shape` in which each axis of the source moves by one row of `steps`.
fn view(shape: &[i64], steps: &[&[i64]]) -> Operator {
    let position = |steps: &&[i64]| Affine { offset: Dim::ZERO, coefficients: dims(steps) };
    Operator::View(View::new(dims(shape), steps.iter().map(position).collect()))
}

fn contract(lhs: &[usize], rhs: &[usize], results: usize) -> Operator {
    Operator::Contract(Contraction { lhs: lhs.to_vec(), rhs: rhs.to_vec(), results })
}

impl Maker {
    /// A size that is as likely in each octave, and mostly a multiple of 16 as real ones are.
    fn size(&mut self, least: i64, most: i64) -> i64 {
        let size = (least as f64 * libm::pow(most as f64 / least as f64, self.rng.f64())) as i64;
        if size > 16 && self.rng.u8(..4) > 0 { size / 16 * 16 } else { size }
    }

    fn tensor(&mut self, shape: &[i64], is_constant: bool) -> Result<TermId> {
        self.probe.operand(&TermType::new(ElementType::F32, dims(shape)), is_constant)
    }

    /// An argument from a few kilobytes up to more than a cache holds, with its shape.
    fn matrix(&mut self, most_elements: i64) -> Result<(TermId, [i64; 2])> {
        let (elements, columns) = (self.size(8_000, most_elements), self.size(6, 1500));
        let shape = [(elements / columns).max(4), columns];
        Ok((self.tensor(&shape, false)?, shape))
    }

    fn add(&mut self, operator: Operator, operands: &[TermId]) -> Result<TermId> {
        self.probe.dag.add(operator, operands)
    }

    fn map(&mut self, op: Plain, operands: &[TermId]) -> Result<TermId> {
        self.add(Operator::Map(op.into()), operands)
    }

    fn matmul(&mut self, [m, n, k]: [i64; 3]) -> Result<TermId> {
        let (is_weight, is_transposed) = (self.rng.bool(), self.rng.u8(..4) == 0);
        let (shape, loops) = if is_transposed { ([n, k], [1, 2]) } else { ([k, n], [2, 1]) };
        let operands = [self.tensor(&[m, k], false)?, self.tensor(&shape, is_weight)?];
        self.add(contract(&[0, 2], &loops, 2), &operands)
    }

    /// A program that does next to nothing, and so takes the time of a call itself.
    pub(super) fn nothing(&mut self) -> Result<TermId> {
        let x = self.tensor(&[2], false)?;
        self.map(Plain::NegF, &[x])
    }

    /// Many small kernels, each of which waits for the one before.
    fn relay(&mut self) -> Result<TermId> {
        let side = self.size(8, 64);
        let mut x = self.tensor(&[side, side], false)?;
        let weights = self.tensor(&[side, side], true)?;
        for _ in 0..self.size(4, 12) {
            let y = self.add(contract(&[0, 2], &[2, 1], 2), &[x, weights])?;
            x = self.map(Plain::Tanh, &[y])?;
        }
        Ok(x)
    }

    fn product(&mut self) -> Result<TermId> {
        let sizes = [self.size(24, 700), self.size(24, 1100), self.size(24, 1100)];
        self.matmul(sizes)
    }

    fn thin_product(&mut self) -> Result<TermId> {
        let mut sizes = [self.size(2, 24), self.size(100, 1500), self.size(100, 1500)];
        self.rng.shuffle(&mut sizes);
        self.matmul(sizes)
    }

    /// A short sum, to which a bias is added first or last.
    fn biased_product(&mut self) -> Result<TermId> {
        let [m, n, k] = [self.size(200, 900), self.size(48, 200), self.size(4, 32)];
        let (x, weights) = (self.tensor(&[m, k], false)?, self.tensor(&[k, n], true)?);
        let row = self.tensor(&[n], true)?;
        let (bias, matmul) =
            (self.add(view(&[m, n], &[&[0, 1]]), &[row])?, contract(&[0, 2], &[2, 1], 2));
        if self.rng.u8(..3) > 0 {
            return self.add(matmul, &[x, weights, bias]);
        }
        let product = self.add(matmul, &[x, weights])?;
        self.map(Plain::AddF, &[product, bias])
    }

    /// A layer as wide as those of real networks, with a residual added.
    fn residual(&mut self) -> Result<TermId> {
        let [m, n, k] = [self.size(100, 400), 256 * self.rng.i64(2..=12), self.size(32, 200)];
        let operands = [self.matmul([m, n, k])?, self.tensor(&[m, n], false)?];
        self.map(Plain::AddF, &operands)
    }

    /// A product whose sum runs down the columns of a matrix with a round width.
    fn aligned_product(&mut self) -> Result<TermId> {
        let [m, n, k] = [256 * self.rng.i64(1..=6), self.size(17, 60), self.size(300, 1000)];
        let operands = [self.tensor(&[k, m], false)?, self.tensor(&[k, n], true)?];
        self.add(contract(&[2, 0], &[2, 1], 2), &operands)
    }

    fn convolution(&mut self) -> Result<TermId> {
        let [side, inputs, filters] = [self.size(9, 50), self.size(4, 100), self.size(16, 120)];
        let taps = self.rng.i64(2..=4);
        let image = self.tensor(&[inputs, side + taps - 1, side + taps - 1], false)?;
        let steps: [&[i64]; 3] = [&[0, 0, 1, 0, 0], &[1, 0, 0, 1, 0], &[0, 1, 0, 0, 1]];
        let windows = self.add(view(&[side, side, inputs, taps, taps], &steps), &[image])?;
        let weights = self.tensor(&[filters, inputs, taps, taps], true)?;
        self.add(contract(&[1, 2, 3, 4, 5], &[0, 3, 4, 5], 3), &[windows, weights])
    }

    fn stencil(&mut self) -> Result<TermId> {
        let [planes, side, taps] = [self.size(4, 100), self.size(10, 120), self.rng.i64(2..=5)];
        let image = self.tensor(&[planes, side + taps - 1, side + taps - 1], false)?;
        let steps: [&[i64]; 3] = [&[1, 0, 0, 0, 0], &[0, 1, 0, 1, 0], &[0, 0, 1, 0, 1]];
        let windows = self.add(view(&[planes, side, side, taps, taps], &steps), &[image])?;
        let weights = self.tensor(&[planes, taps, taps], true)?;
        self.add(contract(&[0, 1, 2, 3, 4], &[0, 3, 4], 3), &[windows, weights])
    }

    fn pointwise(&mut self) -> Result<TermId> {
        let (x, shape) = self.matrix(6_000_000)?;
        let mut y = match self.rng.usize(..4) {
            0 => x,
            1 => self.tensor(&shape, false)?,
            2 => self.map(Plain::Tanh, &[x])?,
            _ => self.map(Plain::Exp, &[x])?,
        };
        let ops = [Plain::AddF, Plain::MaximumF, Plain::SubF].into_iter().cycle();
        for op in ops.take(self.size(1, 16) as usize).collect_vec() {
            y = self.map(op, &[y, x])?;
        }
        Ok(y)
    }

    fn reduction(&mut self) -> Result<TermId> {
        let ((x, _), axis) = (self.matrix(6_000_000)?, usize::from(self.rng.u8(..3) > 0));
        self.add(Operator::Reduce(Reduction::sum(ElementType::F32, [axis])), &[x])
    }

    fn transposition(&mut self) -> Result<TermId> {
        let (x, [rows, columns]) = self.matrix(2_000_000)?;
        self.add(view(&[columns, rows], &[&[0, 1], &[1, 0]]), &[x])
    }

    fn sampling(&mut self) -> Result<TermId> {
        let ((x, [rows, columns]), step) = (self.matrix(2_000_000)?, self.rng.i64(1..=3));
        self.add(view(&[rows, columns / 3], &[&[1, 0], &[0, step]]), &[x])
    }

    fn padding(&mut self) -> Result<TermId> {
        let ((x, _), margin) = (self.matrix(2_000_000)?, self.size(1, 12));
        let zero = self.add(Operator::Splat(Scalar::zero(ElementType::F32), Vec::new()), &[])?;
        let padding = Padding { low: dims(&[margin; 2]), high: dims(&[margin; 2]) };
        self.add(Operator::Pad(padding), &[x, zero])
    }
}
