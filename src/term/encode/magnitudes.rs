//! How large sizes can be, and so whether arithmetic on them can wrap.
//!
//! A [`Dim`] is exact modulo 2⁶⁴, but what it says about order and division holds only where it
//! does not wrap. All that bounds a product of sizes is that some tensor has them as its axes.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::ir::MAX_VOLUME;
use crate::term::{Affine, Atom, Dim, volume};

/// The least and the greatest value of an integer.
pub(super) type Range = (i64, i64);

const ANY: Range = (i64::MIN, i64::MAX);

/// Numbers below this can be added in pairs.
const FAR: i64 = 1 << 62;

/// A volume with more terms than this is not multiplied out.
const MAX_TERMS: usize = 64;

/// Products are noted of only so many of the dynamic sizes of one tensor.
const MAX_FACTORS: usize = 6;

/// What the tensors met so far say about their sizes.
#[derive(Default)]
pub(super) struct Magnitudes {
    /// Products of atoms that are not negative, each with the most that it can be.
    greatest: FxHashMap<Vec<Atom>, i64>,
}

impl Magnitudes {
    /// Notes a tensor whose sizes, less any that are zero, multiply to at most [`MAX_VOLUME`].
    pub(super) fn note(&mut self, shape: &[Dim]) {
        let known = shape.iter().filter_map(Dim::as_static);
        let room = known.fold(MAX_VOLUME, |room, size| room / size.max(1));
        // No term of such a size is more than the whole.
        let is_telling = |size: &&Dim| {
            size.as_atom().is_some()
                || size.as_static().is_none() && size.is_nonnegative() && self.is_exact(size)
        };
        let sizes = shape.iter().filter(is_telling).take(MAX_FACTORS).cloned().collect_vec();
        for product in sizes.into_iter().powerset().filter_map(|sizes| multiplied(&sizes)) {
            for (atoms, coefficient) in product.terms().filter(|(atoms, _)| !atoms.is_empty()) {
                let greatest = self.greatest.entry(atoms.to_vec()).or_insert(MAX_VOLUME);
                *greatest = (room / coefficient).min(*greatest);
            }
        }
    }

    /// Whether `dim` has the value that it would have with unbounded integers.
    pub(super) fn is_exact(&self, dim: &Dim) -> bool {
        self.range(dim).is_some()
    }

    /// Whether `a * b` does not wrap.
    pub(super) fn is_exact_product(&self, a: &Dim, b: &Dim) -> bool {
        coefficient_sum(a) * coefficient_sum(b) < FAR as f64 && self.is_exact(&(a * b))
    }

    /// Whether `dim` may stand in a term, where rules compare it with others without a care for
    /// wrapping. They find an order only if all cancels but terms that are visibly not negative,
    /// so it is enough that those are far from wrapping, as in `n - i` or `k + 1`.
    pub(super) fn is_comparable(&self, dim: &Dim) -> bool {
        let visible = dim.terms().filter(|(atoms, _)| atoms.iter().all(Atom::is_nonnegative));
        self.is_exact(dim) || self.sum(visible).is_some_and(is_far)
    }

    /// Whether the sizes of `shape`, and the product of any of them, are far from wrapping.
    pub(super) fn has_exact_volume(&self, shape: &[Dim]) -> bool {
        let sizes = shape.iter().filter(|size| **size != 0).cloned().collect_vec();
        multiplied(&sizes).and_then(|volume| self.range(&volume)).is_some_and(is_far)
    }

    /// The least and the greatest value of `form` over a non-empty `shape`, if it does not wrap
    /// between them.
    pub(super) fn ends(&self, form: &Affine, shape: &[Dim]) -> Option<(Dim, Dim)> {
        let (least, greatest) = form.range(shape)?;
        let reach = |axis: usize| {
            coefficient_sum(&form.coefficients[axis]) * (coefficient_sum(&shape[axis]) + 1.0)
        };
        let is_exact = || {
            coefficient_sum(&form.offset) + form.axes().map(reach).sum::<f64>() < FAR as f64
                && form.coefficients.iter().chain([&least, &greatest]).all(|it| self.is_exact(it))
        };
        let is_plain = form.axes().next().is_none() || form.as_axis().is_some();
        (is_plain || is_exact()).then_some((least, greatest))
    }

    /// The values that `dim` lies between. `None` if it may wrap.
    pub(super) fn range(&self, dim: &Dim) -> Option<Range> {
        self.sum(dim.terms())
    }

    fn sum<'a>(&self, mut terms: impl Iterator<Item = (&'a [Atom], i64)>) -> Option<Range> {
        terms.try_fold((0_i64, 0_i64), |(least, greatest), (atoms, coefficient)| {
            let term = times(self.product(atoms)?, (coefficient, coefficient))?;
            Some((least.checked_add(term.0)?, greatest.checked_add(term.1)?))
        })
    }

    fn product(&self, atoms: &[Atom]) -> Option<Range> {
        let apart = atoms.iter().try_fold((1, 1), |range, atom| times(range, self.atom(atom)));
        apart.into_iter().chain(self.noted(atoms)).reduce(both)
    }

    fn atom(&self, atom: &Atom) -> Range {
        let range = |dim| self.range(dim).unwrap_or(ANY);
        let pairwise =
            |a: Range, b: Range, pick: fn(i64, i64) -> i64| (pick(a.0, b.0), pick(a.1, b.1));
        let own = match atom {
            Atom::Symbol(symbol) if symbol.is_size => (0, MAX_VOLUME),
            Atom::Symbol(_) => ANY,
            Atom::FloorDiv(a, by) => pairwise(range(a), (*by, *by), i64::div_euclid),
            Atom::Min(a, b) => pairwise(range(a), range(b), i64::min),
            Atom::Max(a, b) => pairwise(range(a), range(b), i64::max),
        };
        self.noted(std::slice::from_ref(atom)).map_or(own, |noted| both(own, noted))
    }

    fn noted(&self, atoms: &[Atom]) -> Option<Range> {
        self.greatest.get(atoms).map(|&greatest| (0, greatest))
    }
}

/// The product of `sizes`, unless it has many terms or one of their coefficients may wrap.
fn multiplied(sizes: &[Dim]) -> Option<Dim> {
    let terms = sizes.iter().map(|size| size.terms().count()).fold(1, usize::saturating_mul);
    let coefficients = sizes.iter().map(coefficient_sum).product::<f64>();
    (terms <= MAX_TERMS && coefficients < FAR as f64).then(|| volume(sizes))
}

fn is_far((least, greatest): Range) -> bool {
    -FAR < least && greatest < FAR
}

/// A bound on the coefficients of a product with `dim`, which wrap too.
fn coefficient_sum(dim: &Dim) -> f64 {
    dim.terms().map(|(_, coefficient)| (coefficient as f64).abs()).sum()
}

fn both(a: Range, b: Range) -> Range {
    (a.0.max(b.0), a.1.min(b.1))
}

fn times(a: Range, b: Range) -> Option<Range> {
    let corner = |x: i64, y| x.checked_mul(y);
    let corners = [corner(a.0, b.0)?, corner(a.0, b.1)?, corner(a.1, b.0)?, corner(a.1, b.1)?];
    corners.into_iter().minmax().into_option()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Symbol;

    fn symbol(id: u32, is_size: bool) -> Dim {
        Symbol { id, is_size }.into()
    }

    #[test]
    fn a_product_is_bounded_only_by_a_tensor_that_has_all_its_factors() {
        let (n, m) = (symbol(0, true), symbol(1, true));
        let mut magnitudes = Magnitudes::default();
        assert!(!magnitudes.is_exact(&(&n * &m)));
        magnitudes.note(&[m.clone(), 4.into(), n.clone()]);
        assert_eq!(magnitudes.range(&(&n * &m)), Some((0, MAX_VOLUME / 4)));
        assert!(!magnitudes.is_exact(&(&n * &n)));
        assert!(magnitudes.has_exact_volume(&[&n + &2.into(), &m + &2.into(), 64.into()]));
        assert!(!magnitudes.has_exact_volume(&[n, m, (1 << 20).into()]));
    }

    #[test]
    fn a_size_that_is_a_sum_or_a_product_bounds_its_terms() {
        let [n, m, past] = [0, 1, 2].map(|id| symbol(id, true));
        let mut magnitudes = Magnitudes::default();
        magnitudes.note(&[n.clone(), m.clone()]);
        magnitudes.note(&[&n * &m, 50_257.into()]);
        assert!(magnitudes.is_exact(&(&n * &m * 50_257.into())));
        magnitudes.note(&[n.clone(), &n + &past]);
        assert!(magnitudes.is_exact(&(&n * &(&n + &past))));
    }

    #[test]
    fn any_other_integer_may_wrap_until_it_is_clamped() {
        let (n, k) = (symbol(0, true), symbol(1, false));
        let magnitudes = Magnitudes::default();
        assert!(magnitudes.is_exact(&k));
        assert!(!magnitudes.is_exact(&(&k + &Dim::ONE)));
        assert!(!magnitudes.is_exact(&(k.maximum(&Dim::ZERO) + Dim::ONE)));
        assert!(magnitudes.is_exact(&(k.maximum(&Dim::ZERO).minimum(&n) + Dim::ONE)));
    }
}
