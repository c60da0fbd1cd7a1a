//! Arithmetic on sizes and positions, done symbolically.
//!
//! Front ends compute shapes with ordinary integer ops. Evaluating those as [`Dim`]s, or as linear
//! functions of the position, lets most of them and of their assertions fold away.

use itertools::Itertools;

use super::{Encoder, Shaped};
use crate::Result;
use crate::ir::{Cast, ElementType, IntPredicate, Mixed, Plain, Scalar, ScalarOp, Value};
use crate::term::{Affine, Dim, Operator, Step, Symbol, TermId, View, volume};

const TO_INDEX: ScalarOp = ScalarOp::Cast(Cast::IndexCast, ElementType::Index);

impl Encoder<'_> {
    pub(super) fn new_symbol(&mut self, is_size: bool) -> Symbol {
        self.symbols += 1;
        Symbol { id: self.symbols - 1, is_size }
    }

    /// `dim` as a scalar `index`.
    pub(super) fn size(&mut self, dim: &Dim) -> Result<Shaped> {
        match dim.as_static() {
            Some(number) => self.scalar(Scalar::index(number)),
            None => Ok(Shaped::new(self.add(Operator::Size(dim.clone()), &[])?, [])),
        }
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, a: &Dim, b: &Dim) -> Result<Shaped> {
        let operands = [self.size(a)?, self.size(b)?];
        self.apply(ScalarOp::CmpI(predicate), &operands, &[])
    }

    pub(super) fn dims(&mut self, list: &[Mixed]) -> Result<Vec<Dim>> {
        let dim = |item: &Mixed| match item {
            Mixed::Static(number) => Ok(Dim::from(*number)),
            Mixed::Dynamic(value) => self.dim_of(value),
        };
        list.iter().map(dim).collect()
    }

    /// As [`dims`](Self::dims), checked not to be negative.
    pub(super) fn sizes(&mut self, list: &[Mixed]) -> Result<Vec<Dim>> {
        self.dims(list)?.into_iter().map(|dim| self.nonnegative(dim)).collect()
    }

    pub(super) fn dim_of(&mut self, value: &Value) -> Result<Dim> {
        self.dim(self.get(value)?.term)
    }

    /// An integer scalar as a size. The data that it is computed from is bound to symbols.
    pub(super) fn dim(&mut self, root: TermId) -> Result<Dim> {
        let known =
            |this: &Self, term| this.uniform(term).or_else(|| this.bound.get(&term).cloned());
        let mut pending = Vec::new();
        loop {
            if let Some(dim) = known(self, root) {
                return if self.magnitudes.is_comparable(&dim) {
                    Ok(dim)
                } else {
                    self.stand_in(&dim)
                };
            }
            let term = pending.pop().unwrap_or(root);
            if known(self, term).is_some() {
                continue;
            }
            let operands = self.dag[term].operands.clone();
            let mut dim = None;
            if let Operator::Map(op) = self.dag[term].operator
                && operands.iter().chain([&term]).all(|&term| self.is_wide(term))
            {
                if let Some(&next) = operands.iter().find(|&&x| known(self, x).is_none()) {
                    pending.extend([term, next]);
                    continue;
                }
                let mut dims = operands.iter().flat_map(|&x| known(self, x)).collect_vec();
                if let ScalarOp::Plain(Plain::MinSI | Plain::MaxSI) = op {
                    // As a symbol, what may wrap can still be clamped: `min(16, n - i) <= 16`.
                    for dim in &mut dims {
                        if !self.magnitudes.is_exact(dim) {
                            *dim = self.stand_in(dim)?;
                        }
                    }
                }
                dim = self.evaluate(op, &dims);
            }
            let dim = dim.map_or_else(|| self.bind(term), Ok)?;
            self.bound.insert(term, dim);
        }
    }

    /// A symbol for the value of `dim`, which says nothing of how that is made.
    fn stand_in(&mut self, dim: &Dim) -> Result<Dim> {
        if !self.stand_ins.contains_key(dim) {
            let size = self.size(dim)?;
            let symbol = self.bind(size.term)?;
            self.stand_ins.insert(dim.clone(), symbol);
        }
        Ok(self.stand_ins[dim].clone())
    }

    fn bind(&mut self, mut term: TermId) -> Result<Dim> {
        if let Operator::Splat(value, _) = self.dag[term].operator {
            return Ok(value.signed().into());
        }
        if self.dag[term].ty.element != ElementType::Index {
            term = self.add(Operator::Map(TO_INDEX), &[term])?;
        }
        let symbol = self.new_symbol(false);
        self.step(Step::Bind(symbol), &[term])?;
        Ok(symbol.into())
    }

    /// Whether the term's integers wrap where a [`Dim`] does.
    fn is_wide(&self, term: TermId) -> bool {
        matches!(self.dag[term].ty.element, ElementType::Index | ElementType::I64)
    }

    /// The term's value as a function of the position, if that is linear.
    pub(super) fn linear(&self, id: TermId) -> Option<Affine> {
        let term = &self.dag[id];
        match &term.operator {
            Operator::Splat(value, shape) if self.is_wide(id) => {
                Some(Affine::constant(shape.len(), value.signed().into()))
            }
            Operator::Size(dim) => Some(Affine::constant(0, dim.clone())),
            Operator::Iota(_) => Some(Affine::axis(1, 0)),
            Operator::View(view) => {
                Some(self.linear(term.operands[0])?.compose(&view.source, view.rank()))
            }
            _ => self.linear.get(&id).cloned(),
        }
    }

    /// The size that every element of the term is.
    pub(super) fn uniform(&self, term: TermId) -> Option<Dim> {
        self.linear(term).filter(|form| form.axes().next().is_none()).map(|form| form.offset)
    }

    /// The boolean that every element of the term is.
    pub(super) fn truth(&self, term: TermId) -> Option<bool> {
        match self.dag[term].operator {
            Operator::Splat(value, _) if value.element() == ElementType::BOOL => {
                Some(value.bits() == 1)
            }
            _ => None,
        }
    }

    /// The two sizes whose equality the term is.
    pub(super) fn as_equality(&self, term: TermId) -> Option<[Dim; 2]> {
        match (&self.dag[term].operator, &self.dag[term].operands[..]) {
            (Operator::Map(ScalarOp::CmpI(IntPredicate::Eq)), &[a, b]) => {
                Some([self.uniform(a)?, self.uniform(b)?])
            }
            _ => None,
        }
    }

    /// The result of a scalar op, if what is known about sizes and booleans gives it.
    pub(super) fn fold(&mut self, op: ScalarOp, operands: &[Shaped]) -> Result<Option<Shaped>> {
        use Plain::{AndI, OrI, Select};
        let truths = operands.iter().map(|operand| self.truth(operand.term)).collect_vec();
        let chosen = match (op, &truths[..]) {
            (ScalarOp::Plain(Select), &[Some(truth), ..]) => Some(if truth { 1 } else { 2 }),
            (ScalarOp::Plain(Select), _) => self.selects_position(operands).then_some(2),
            (ScalarOp::Plain(AndI | OrI), &[Some(truth), _]) => {
                Some(usize::from(truth == (op == AndI.into())))
            }
            (ScalarOp::Plain(AndI | OrI), &[_, Some(truth)]) => {
                Some(usize::from(truth != (op == AndI.into())))
            }
            _ => None,
        };
        if let Some(at) = chosen {
            return Ok(Some(operands[at].clone()));
        }
        let known = match (op, &self.dag[operands[0].term].operator) {
            (ScalarOp::CmpI(predicate), _) => self.decide(predicate, operands).map(Scalar::bool),
            (ScalarOp::Cast(Cast::ExtUI, to), Operator::Splat(value, _)) => {
                Some(Scalar::from_bits(to, value.bits()))
            }
            (ScalarOp::Cast(Cast::ExtSI | Cast::IndexCast, to), Operator::Splat(value, _)) => {
                Some(Scalar::int(to, value.signed()))
            }
            _ => None,
        };
        known.map(|value| self.scalar(value)).transpose()
    }

    /// Applies a scalar op to terms of one shape, and keeps track of linear results.
    pub(super) fn map(&mut self, op: ScalarOp, operands: &[Shaped]) -> Result<Shaped> {
        let terms = operands.iter().map(|operand| operand.term).collect_vec();
        let term = self.add(Operator::Map(op), &terms)?;
        let forms: Option<Vec<_>> = terms.iter().map(|&term| self.linear(term)).collect();
        let form = forms.filter(|_| self.is_wide(term)).and_then(|forms| self.combine(op, &forms));
        if let Some(form) = form {
            let element = self.dag[term].ty.element;
            if form.axes().next().is_none() {
                return self.size_of_type(&form.offset, element);
            }
            // A position that is rebuilt from its digits is one position along the merged loops.
            let digits = View::new(self.dag[term].ty.shape.clone(), vec![form.clone()]);
            let count = [volume(&digits.shape)];
            if element == ElementType::Index
                && form.offset == 0
                && digits.is_bijective(&count)
                && form.range(&digits.shape) == Some((Dim::ZERO, &count[0] - &Dim::ONE))
            {
                let positions = self.iota(&count, 0)?.term;
                return Ok(Shaped::new(self.view_term(positions, digits)?, &operands[0].shape[..]));
            }
            self.linear.insert(term, form);
        }
        Ok(Shaped::new(term, &operands[0].shape[..]))
    }

    fn size_of_type(&mut self, dim: &Dim, element: ElementType) -> Result<Shaped> {
        if let Some(number) = dim.as_static() {
            return self.scalar(Scalar::int(element, number));
        }
        let mut size = self.size(dim)?;
        if element != ElementType::Index {
            let cast = ScalarOp::Cast(Cast::IndexCast, element);
            size.term = self.add(Operator::Map(cast), &[size.term])?;
            self.linear.insert(size.term, Affine::constant(0, dim.clone()));
        }
        Ok(size)
    }

    /// Whether the operands spell `size == 1 ? 0 : position` for a position below `size`, which is
    /// how torch-mlir broadcasts along a dynamic axis.
    fn selects_position(&self, operands: &[Shaped]) -> bool {
        let [condition, zero, position] = operands else { return false };
        let axis = self.linear(position.term).and_then(|form| form.as_axis());
        let extent = axis.map(|axis| self.dag[position.term].ty.shape[axis].clone());
        self.uniform(zero.term) == Some(Dim::ZERO)
            && extent.is_some_and(|size| self.as_equality(condition.term) == Some([size, Dim::ONE]))
    }

    fn combine(&self, op: ScalarOp, forms: &[Affine]) -> Option<Affine> {
        let parts =
            |form: &Affine| form.coefficients.iter().chain([&form.offset]).all(Dim::is_short);
        let is_uniform = |form: &Affine| form.axes().next().is_none();
        let rank = forms[0].coefficients.len();
        if forms.iter().all(is_uniform) {
            let dims = forms.iter().map(|form| form.offset.clone()).collect_vec();
            return Some(Affine::constant(rank, self.evaluate(op, &dims)?));
        }
        let coefficients = match (op, forms) {
            _ if !forms.iter().all(parts) => return None,
            (ScalarOp::Cast(Cast::IndexCast | Cast::IndexCastUI, _), _) => vec![Dim::ONE],
            (ScalarOp::Plain(op) | ScalarOp::NoWrap(op, _), [a, b]) => match op {
                Plain::AddI => vec![Dim::ONE, Dim::ONE],
                Plain::SubI => vec![Dim::ONE, Dim::from(-1)],
                Plain::MulI if is_uniform(a) => vec![Dim::ZERO, a.offset.clone()],
                Plain::MulI if is_uniform(b) => vec![b.offset.clone(), Dim::ZERO],
                _ => return None,
            },
            _ => return None,
        };
        Some(Affine { offset: Dim::ZERO, coefficients }.compose(forms, rank))
    }

    /// A scalar op on 64-bit integers, as a size.
    fn evaluate(&self, op: ScalarOp, operands: &[Dim]) -> Option<Dim> {
        use Plain::*;
        let (op, a, b) = match (op, operands) {
            (ScalarOp::Cast(Cast::IndexCast | Cast::IndexCastUI, _), [a]) => {
                return Some(a.clone());
            }
            (ScalarOp::Plain(op) | ScalarOp::NoWrap(op, _), [a, b]) => (op, a, b),
            _ => return None,
        };
        let is_exact = |dim: &Dim| self.magnitudes.is_exact(dim);
        let unsigned = self.is_nonnegative(a) && self.is_nonnegative(b);
        let divisor = b.as_static().filter(|&divisor| divisor > 0);
        let rounds_up = || divisor.filter(|_| is_exact(&(a + b)));
        let result = match op {
            MinSI if self.is_at_most(a, b) => a.clone(),
            _ if !a.is_short() || !b.is_short() => return None,
            AddI => a + b,
            SubI => a - b,
            MulI => a * b,
            // A divisor that is zero at run time makes the division undefined, so it may cancel. One
            // that wraps leaves a quotient of zero either way, since the dividend does not wrap.
            DivSI | DivUI
                if self.is_nonnegative(a)
                    && b.is_nonnegative()
                    && let Some(quotient) = a.exact_div(b) =>
            {
                quotient
            }
            _ if !is_exact(a) || !is_exact(b) => return None,
            MinSI | MinUI if op == MinSI || unsigned => a.minimum(b),
            MaxSI | MaxUI if op == MaxSI || unsigned => a.maximum(b),
            FloorDivSI => a.floor_div(divisor?),
            CeilDivSI => a.ceil_div(rounds_up()?),
            DivSI | DivUI if unsigned => a.floor_div(divisor?),
            CeilDivUI if unsigned => a.ceil_div(rounds_up()?),
            RemSI | RemUI if unsigned => a - &(&a.floor_div(divisor?) * b),
            _ => return None,
        };
        Some(self.assumed.resolve(&result))
    }
}
