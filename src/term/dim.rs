//! Sizes, offsets and strides as canonical polynomials, so that dynamic shapes take the same path
//! as static ones.
//!
//! Arithmetic wraps at 64 bits, like `index`. Facts about order and division assume that nothing
//! wraps. The encoder sees to that for the sizes of terms and for the positions in them.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use itertools::Itertools;

use crate::ir::{Builder, ElementType, Plain, Scalar, Type, Value};

/// An integer that is known only at run time. Numbered within one [`Body`](super::Body).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol {
    pub(crate) id: u32,
    /// Whether it is the size of some tensor's axis, and so not negative.
    pub(crate) is_size: bool,
}

/// A factor that a polynomial cannot break down further.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Atom {
    Symbol(Symbol),
    /// By a positive constant.
    FloorDiv(Dim, i64),
    Min(Dim, Dim),
    Max(Dim, Dim),
}

/// A product of atoms, in order.
type Monomial = Vec<Atom>;

/// An integer, as a polynomial over [`Symbol`]s. Equal values of this type are equal at run time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Dim(Form);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Form {
    Static(i64),
    /// No coefficient is zero, and some monomial has an atom.
    Polynomial(Arc<BTreeMap<Monomial, i64>>),
}

/// The size of each axis of a tensor.
pub(crate) type Shape = Vec<Dim>;

/// The number of elements in a tensor of this shape.
pub(crate) fn volume(shape: &[Dim]) -> Dim {
    shape.iter().cloned().product()
}

/// The type in `ir` of a tensor of this shape, which is dynamic wherever a size is not a number.
pub(crate) fn tensor_type(shape: &[Dim], element: ElementType) -> Type {
    let sizes = shape.iter().map(|size| size.as_static().map(|size| size as u64));
    Type::tensor(sizes.collect_vec(), element)
}

/// What cost models take a symbol to be: a typical sequence length or batch of rows.
pub(crate) const TYPICAL_SIZE: usize = 128;

/// More atoms than any real size has. Repeated squaring would double them at each step.
const MAX_ATOMS: usize = 24;

impl Dim {
    pub(crate) const ZERO: Self = Self(Form::Static(0));
    pub(crate) const ONE: Self = Self(Form::Static(1));

    fn from_terms(terms: impl IntoIterator<Item = (Monomial, i64)>) -> Self {
        let mut sum = BTreeMap::<Monomial, i64>::new();
        for (monomial, coefficient) in terms {
            let total = sum.entry(monomial).or_default();
            *total = total.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        if sum.keys().all(Vec::is_empty) {
            return sum.into_values().sum::<i64>().into();
        }
        Self(Form::Polynomial(Arc::new(sum)))
    }

    /// Each product of atoms with its coefficient, the constant first.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&[Atom], i64)> {
        let (constant, polynomial) = match &self.0 {
            Form::Static(number) => ((*number != 0).then_some((&[][..], *number)), None),
            Form::Polynomial(terms) => (None, Some(terms.iter().map(|(m, &c)| (&m[..], c)))),
        };
        constant.into_iter().chain(polynomial.into_iter().flatten())
    }

    pub(crate) fn as_static(&self) -> Option<i64> {
        if let Form::Static(number) = self.0 { Some(number) } else { None }
    }

    pub(crate) fn as_atom(&self) -> Option<&Atom> {
        match self.terms().exactly_one() {
            Ok(([atom], 1)) => Some(atom),
            _ => None,
        }
    }

    pub(crate) fn as_symbol(&self) -> Option<Symbol> {
        if let Atom::Symbol(symbol) = self.as_atom()? { Some(*symbol) } else { None }
    }

    /// Whether `self <= other` whatever the symbols are. `false` means unknown.
    pub(crate) fn is_at_most(&self, other: &Self) -> bool {
        if let (Some(a), Some(b)) = (self.as_static(), other.as_static()) {
            return a <= b;
        }
        (other - self).is_nonnegative()
            || matches!(self.as_atom(), Some(Atom::Min(a, b)) if a.is_at_most(other) || b.is_at_most(other))
            || matches!(other.as_atom(), Some(Atom::Max(a, b)) if self.is_at_most(a) || self.is_at_most(b))
    }

    /// Whether `self >= 0` whatever the symbols are. `false` means unknown.
    pub(crate) fn is_nonnegative(&self) -> bool {
        self.terms().all(|(atoms, c)| c >= 0 && atoms.iter().all(Atom::is_nonnegative))
    }

    /// Whether it has few atoms, and coefficients that can be multiplied without wrapping.
    pub(crate) fn is_short(&self) -> bool {
        self.length() <= MAX_ATOMS
    }

    fn length(&self) -> usize {
        let atom = |atom: &Atom| match atom {
            Atom::Symbol(_) => 1,
            Atom::FloorDiv(a, _) => 1 + a.length(),
            Atom::Min(a, b) | Atom::Max(a, b) => 1 + a.length() + b.length(),
        };
        let term = |(atoms, coefficient): (&[Atom], i64)| match i32::try_from(coefficient) {
            Ok(_) => atoms.iter().map(atom).sum(),
            Err(_) => MAX_ATOMS + 1,
        };
        self.terms().map(term).sum()
    }

    /// The polynomial that gives `self` when multiplied by `divisor`, a single product.
    pub(crate) fn exact_div(&self, divisor: &Self) -> Option<Self> {
        if self == divisor && *divisor != 0 {
            return Some(Self::ONE);
        }
        let (factors, by) = divisor.terms().exactly_one().ok()?;
        let divide = |(atoms, coefficient): (&[Atom], i64)| {
            let mut rest = atoms.to_vec();
            for factor in factors {
                rest.remove(rest.iter().position(|atom| atom == factor)?);
            }
            (coefficient.checked_rem(by)? == 0).then(|| (rest, coefficient / by))
        };
        self.terms().map(divide).collect::<Option<Vec<_>>>().map(Self::from_terms)
    }

    /// The quotient by a positive constant, rounded down.
    pub(crate) fn floor_div(&self, divisor: i64) -> Self {
        match self.as_static() {
            Some(number) => number.div_euclid(divisor).into(),
            None if divisor == 1 => self.clone(),
            None => (self.exact_div(&divisor.into()).filter(Self::is_nonnegative))
                .unwrap_or_else(|| Atom::FloorDiv(self.clone(), divisor).into()),
        }
    }

    /// The quotient by a positive constant, rounded up.
    pub(crate) fn ceil_div(&self, divisor: i64) -> Self {
        (self.exact_div(&divisor.into()).filter(Self::is_nonnegative))
            .unwrap_or_else(|| (self + &Self::from(divisor - 1)).floor_div(divisor))
    }

    pub(crate) fn minimum(&self, other: &Self) -> Self {
        self.ordered(other).map_or_else(
            || Atom::Min(self.min(other).clone(), self.max(other).clone()).into(),
            |(least, _)| least.clone(),
        )
    }

    pub(crate) fn maximum(&self, other: &Self) -> Self {
        self.ordered(other).map_or_else(
            || Atom::Max(self.min(other).clone(), self.max(other).clone()).into(),
            |(_, greatest)| greatest.clone(),
        )
    }

    fn ordered<'a>(&'a self, other: &'a Self) -> Option<(&'a Self, &'a Self)> {
        [(self, other), (other, self)].into_iter().find(|(a, b)| a.is_at_most(b))
    }

    /// Replaces each atom for which `replace` has a value, inner atoms first.
    pub(crate) fn substitute(&self, replace: &mut dyn FnMut(&Atom) -> Option<Self>) -> Self {
        let mut rebuild = |atom: &Atom| {
            let dim = match atom {
                Atom::Symbol(_) => atom.clone().into(),
                Atom::FloorDiv(a, divisor) => a.substitute(replace).floor_div(*divisor),
                Atom::Min(a, b) => a.substitute(replace).minimum(&b.substitute(replace)),
                Atom::Max(a, b) => a.substitute(replace).maximum(&b.substitute(replace)),
            };
            dim.as_atom().and_then(&mut *replace).unwrap_or(dim)
        };
        self.terms()
            .map(|(atoms, c)| atoms.iter().map(&mut rebuild).product::<Self>() * Self::from(c))
            .sum()
    }

    /// The number that this is, given those that the symbols are.
    pub(crate) fn value(&self, symbols: &dyn Fn(Symbol) -> i64) -> i64 {
        let mut value = |atom: &Atom| match atom {
            Atom::Symbol(symbol) => Some(symbols(*symbol).into()),
            _ => None,
        };
        self.substitute(&mut value).as_static().unwrap_or_default()
    }

    /// Calls `visit` on each occurrence of a symbol.
    pub(crate) fn for_each_symbol(&self, visit: &mut dyn FnMut(Symbol)) {
        for atom in self.terms().flat_map(|(atoms, _)| atoms) {
            match atom {
                Atom::Symbol(symbol) => visit(*symbol),
                Atom::FloorDiv(a, _) => a.for_each_symbol(visit),
                Atom::Min(a, b) | Atom::Max(a, b) => {
                    a.for_each_symbol(visit);
                    b.for_each_symbol(visit);
                }
            }
        }
    }

    /// A plausible value, for heuristics alone. Exact for a static size.
    pub(crate) fn estimate(&self) -> f64 {
        let atom = |atom: &Atom| match atom {
            Atom::Symbol(_) => TYPICAL_SIZE as f64,
            Atom::FloorDiv(a, divisor) => a.estimate() / *divisor as f64,
            Atom::Min(a, b) => a.estimate().min(b.estimate()),
            Atom::Max(a, b) => a.estimate().max(b.estimate()),
        };
        // What is taken from a size says nothing of how large the rest is: `n - 200` is no more
        // likely to be negative than `n`.
        let grows = self.terms().any(|(atoms, c)| c > 0 && !atoms.is_empty());
        let counted = self.terms().filter(|&(_, c)| c > 0 || !grows);
        counted.map(|(atoms, c)| c as f64 * atoms.iter().map(atom).product::<f64>()).sum()
    }

    /// Emits the ops that compute this as an `index`, given the value of each symbol.
    pub(crate) fn build(&self, builder: &mut Builder, symbols: &dyn Fn(Symbol) -> Value) -> Value {
        let mut sum: Option<Value> = None;
        // Backwards, so that the constant comes last.
        for (atoms, coefficient) in self.terms().collect_vec().into_iter().rev() {
            let subtract = sum.is_some() && coefficient < 0;
            let scale = if subtract { coefficient.wrapping_neg() } else { coefficient };
            let mut factors = atoms.iter().map(|atom| atom.build(builder, symbols)).collect_vec();
            if scale != 1 || factors.is_empty() {
                factors.push(builder.constant(Scalar::index(scale)));
            }
            let product = factors.into_iter().reduce(|a, b| builder.apply(Plain::MulI, &[a, b]));
            let op = if subtract { Plain::SubI } else { Plain::AddI };
            sum = sum.into_iter().chain(product).reduce(|a, b| builder.apply(op, &[a, b]));
        }
        sum.unwrap_or_else(|| builder.constant(Scalar::index(0)))
    }
}

impl Atom {
    pub(crate) fn is_nonnegative(&self) -> bool {
        match self {
            Self::Symbol(symbol) => symbol.is_size,
            Self::FloorDiv(a, _) => a.is_nonnegative(),
            Self::Min(a, b) => a.is_nonnegative() && b.is_nonnegative(),
            Self::Max(a, b) => a.is_nonnegative() || b.is_nonnegative(),
        }
    }

    fn build(&self, builder: &mut Builder, symbols: &dyn Fn(Symbol) -> Value) -> Value {
        let (op, a, b) = match self {
            Self::Symbol(symbol) => return symbols(*symbol),
            Self::FloorDiv(a, divisor) => (Plain::FloorDivSI, a, &Dim::from(*divisor)),
            Self::Min(a, b) => (Plain::MinSI, a, b),
            Self::Max(a, b) => (Plain::MaxSI, a, b),
        };
        let operands = [a.build(builder, symbols), b.build(builder, symbols)];
        builder.apply(op, &operands)
    }
}

impl From<i64> for Dim {
    fn from(number: i64) -> Self {
        Self(Form::Static(number))
    }
}

impl From<Atom> for Dim {
    fn from(atom: Atom) -> Self {
        Self::from_terms([(vec![atom], 1)])
    }
}

impl From<Symbol> for Dim {
    fn from(symbol: Symbol) -> Self {
        Atom::Symbol(symbol).into()
    }
}

impl PartialEq<i64> for Dim {
    fn eq(&self, other: &i64) -> bool {
        self.as_static() == Some(*other)
    }
}

impl Add for &Dim {
    type Output = Dim;

    fn add(self, other: Self) -> Dim {
        match (self.as_static(), other.as_static()) {
            (Some(a), Some(b)) => a.wrapping_add(b).into(),
            (Some(0), _) => other.clone(),
            (_, Some(0)) => self.clone(),
            _ => Dim::from_terms(self.terms().chain(other.terms()).map(|(m, c)| (m.to_vec(), c))),
        }
    }
}

impl Mul for &Dim {
    type Output = Dim;

    fn mul(self, other: Self) -> Dim {
        match (self.as_static(), other.as_static()) {
            (Some(a), Some(b)) => a.wrapping_mul(b).into(),
            (Some(1), _) => other.clone(),
            (_, Some(1)) => self.clone(),
            _ => Dim::from_terms(self.terms().flat_map(|(a, c)| {
                let times = move |(b, d)| (a.iter().merge(b).cloned().collect(), c.wrapping_mul(d));
                other.terms().map(times)
            })),
        }
    }
}

impl Neg for &Dim {
    type Output = Dim;

    fn neg(self) -> Dim {
        self * &Dim::from(-1)
    }
}

impl Sub for &Dim {
    type Output = Dim;

    fn sub(self, other: Self) -> Dim {
        self + &-other
    }
}

/// Derives an operator on owned values from the one on references.
macro_rules! by_value {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Dim {
            type Output = Dim;

            fn $method(self, other: Dim) -> Dim {
                (&self).$method(&other)
            }
        }
    )*};
}

by_value!(Add add, Sub sub, Mul mul);

impl Sum for Dim {
    fn sum<I: Iterator<Item = Self>>(dims: I) -> Self {
        dims.fold(Self::ZERO, Add::add)
    }
}

impl Product for Dim {
    fn product<I: Iterator<Item = Self>>(dims: I) -> Self {
        dims.fold(Self::ONE, Mul::mul)
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symbol(symbol) => write!(f, "s{}", symbol.id),
            Self::FloorDiv(a, divisor) => write!(f, "floordiv({a}, {divisor})"),
            Self::Min(a, b) => write!(f, "min({a}, {b})"),
            Self::Max(a, b) => write!(f, "max({a}, {b})"),
        }
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(number) = self.as_static() {
            return number.fmt(f);
        }
        let term = |(atoms, coefficient): (&[Atom], i64)| {
            let scale = (coefficient != 1 || atoms.is_empty()).then(|| coefficient.to_string());
            scale.into_iter().chain(atoms.iter().map(Atom::to_string)).join("*")
        };
        f.write_str(&self.terms().map(term).join("+").replace("+-", "-"))
    }
}

impl fmt::Debug for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(id: u32) -> Dim {
        Symbol { id, is_size: true }.into()
    }

    #[test]
    fn equal_polynomials_have_one_form() {
        let (a, b) = (size(0), size(1));
        assert_eq!((&a + &b) * (&a - &b), &a * &a - &b * &b);
        assert_eq!(&a - &a, Dim::ZERO);
        assert_eq!(a.minimum(&b), b.minimum(&a));
    }

    #[test]
    fn only_sizes_are_known_to_be_nonnegative() {
        let index = Dim::from(Symbol { id: 1, is_size: false });
        assert_eq!(size(0).maximum(&Dim::ZERO), size(0));
        assert_ne!(index.maximum(&Dim::ZERO), index);
        assert!(size(0).minimum(&8.into()).is_at_most(&8.into()));
        assert!(!size(0).is_at_most(&size(1)));
    }

    #[test]
    fn a_shortened_size_is_still_estimated_as_a_size() {
        assert_eq!((size(0) - 200.into()).estimate(), size(0).estimate());
    }

    #[test]
    fn division_is_exact_or_refused() {
        let rows = size(0) * 384.into();
        assert_eq!(rows.exact_div(&(size(0) * 32.into())), Some(12.into()));
        assert_eq!(rows.exact_div(&size(1)), None);
        assert_eq!(rows.exact_div(&Dim::ZERO), None);
        assert_eq!(Dim::from(-7).floor_div(2), -4);
        assert_eq!(Dim::from(7).ceil_div(2), 4);
    }
}
