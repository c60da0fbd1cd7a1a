//! Equalities among the sizes that a block starts with, as a substitution.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::checks::Check;
use crate::term::{Atom, Dim};

/// Pairs of sizes that are checked to be equal, and the substitution that they justify.
#[derive(Clone, Default)]
pub(super) struct Equalities {
    /// Each relies on those before it.
    checks: Vec<(Dim, Dim, Check)>,
    /// No replacement holds an atom that is itself replaced.
    replacements: BTreeMap<Atom, Dim>,
    /// For each atom, the replaced atoms that hold it or whose replacement does.
    users: BTreeMap<Atom, BTreeSet<Atom>>,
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
        dim.substitute(&mut |atom| self.replacements.get(atom).cloned())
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
            .filter(|(atom, to)| to.is_nonnegative() && !atoms(to).contains(atom))
            .min_by_key(|(atom, _)| Reverse(*atom))
        else {
            return;
        };
        let replace = |dim: &Dim| dim.substitute(&mut |x| (x == atom).then(|| replacement.clone()));
        for from in self.users.remove(atom).unwrap_or_default() {
            if let Some(to) = self.replacements.remove(&from)
                && let Some(from) = replace(&from.into()).as_atom()
            {
                self.insert(from, replace(&to));
            }
        }
        self.insert(atom, replacement.clone());
        self.checks.push((a, b, check.clone()));
    }

    fn insert(&mut self, from: &Atom, to: Dim) {
        let inner = atoms(&from.clone().into()).into_iter().filter(|atom| atom != from);
        for atom in inner.chain(atoms(&to)) {
            self.users.entry(atom).or_default().insert(from.clone());
        }
        self.replacements.entry(from.clone()).or_insert(to);
    }
}

/// The atoms in `dim`, at any depth.
fn atoms(dim: &Dim) -> BTreeSet<Atom> {
    let mut found = BTreeSet::new();
    dim.substitute(&mut |atom| {
        found.insert(atom.clone());
        None
    });
    found
}
