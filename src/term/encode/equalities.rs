//! Equalities among the sizes that a block starts with, as a substitution.

use std::cmp::Reverse;

use super::checks::Check;
use crate::term::{Atom, Dim};

/// Pairs of sizes that are checked to be equal, and the substitution that they justify.
#[derive(Clone, Default)]
pub(super) struct Equalities {
    /// Each relies on those before it.
    checks: Vec<(Dim, Dim, Check)>,
    /// No replacement holds an atom that is itself replaced.
    replacements: Vec<(Atom, Dim)>,
}

impl Equalities {
    pub(super) fn len(&self) -> usize {
        self.checks.len()
    }

    pub(super) fn checks(&self) -> &[(Dim, Dim, Check)] {
        &self.checks
    }

    /// The simplest size that is known to equal `dim`.
    pub(super) fn resolve(&self, dim: &Dim) -> Dim {
        if self.replacements.is_empty() || dim.as_static().is_some() {
            return dim.clone();
        }
        dim.substitute(&mut |atom| {
            let found = self.replacements.iter().find(|(replaced, _)| replaced == atom);
            found.map(|(_, replacement)| replacement.clone())
        })
    }

    /// These equalities, and then those of `other`.
    pub(super) fn joined(&self, other: &Self) -> Self {
        let mut both = self.clone();
        other.checks.iter().for_each(|(a, b, check)| both.learn(a, b, check));
        both
    }

    /// Records that `check` makes `a` equal to `b`, if one of them can then replace the other.
    pub(super) fn learn(&mut self, a: &Dim, b: &Dim, check: &Check) {
        let (a, b) = (self.resolve(a), self.resolve(b));
        // A size must stay visibly non-negative. Atoms order symbols first, and those by age.
        let Some((atom, replacement)) = [(&a, &b), (&b, &a)]
            .into_iter()
            .filter_map(|(from, to)| Some((from.as_atom()?, to)))
            .filter(|(atom, to)| to.is_nonnegative() && !mentions(to, atom))
            .min_by_key(|(atom, _)| Reverse(*atom))
        else {
            return;
        };
        let replace = |dim: &Dim| dim.substitute(&mut |x| (x == atom).then(|| replacement.clone()));
        self.replacements = (self.replacements.iter())
            .filter_map(|(from, to)| {
                Some((replace(&from.clone().into()).as_atom()?.clone(), replace(to)))
            })
            .chain([(atom.clone(), replacement.clone())])
            .collect();
        self.checks.push((a, b, check.clone()));
    }
}

fn mentions(dim: &Dim, atom: &Atom) -> bool {
    let mut found = false;
    dim.substitute(&mut |other| {
        found |= other == atom;
        None
    });
    found
}
