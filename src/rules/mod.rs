//! Rewrite rules: read from text, matched against an e-graph, and instantiated.
//!
//! A rule's pattern shows the shape of a term; small named [`primitives`] decide its guards and
//! compute its new attributes. Matching only reads the e-graph, and nothing is built until every
//! guard has passed and the new term has the old one's type. `rules/README.md` has the notation.

mod check;
mod diagnose;
mod forms;
mod guard;
mod literal;
mod load;
mod primitives;
mod rule;
mod sides;
mod site;

use std::sync::{Arc, LazyLock};

pub(crate) use check::check;
pub(crate) use diagnose::{Argument, Fate, Side};
pub(crate) use guard::Guard;
pub use guard::Matched;
pub(crate) use load::load;
pub(crate) use primitives::{is_primitive, signatures};
pub(crate) use rule::{Match, Rule};

/// The files of `rules/`, in the order in which their rules are applied.
const BUILT_IN: &[(&str, &str)] = &[
    ("rules/scalars.rules", include_str!("../../rules/scalars.rules")),
    ("rules/views.rules", include_str!("../../rules/views.rules")),
    ("rules/reshapes.rules", include_str!("../../rules/reshapes.rules")),
    ("rules/repeats.rules", include_str!("../../rules/repeats.rules")),
    ("rules/padding.rules", include_str!("../../rules/padding.rules")),
    ("rules/contractions.rules", include_str!("../../rules/contractions.rules")),
    ("rules/weights.rules", include_str!("../../rules/weights.rules")),
    ("rules/convolutions.rules", include_str!("../../rules/convolutions.rules")),
    ("rules/sums.rules", include_str!("../../rules/sums.rules")),
    ("rules/inserts.rules", include_str!("../../rules/inserts.rules")),
    ("rules/concats.rules", include_str!("../../rules/concats.rules")),
    ("rules/identities.rules", include_str!("../../rules/identities.rules")),
];

/// The rules that ship with linsat.
pub(crate) fn built_in() -> Arc<[Rule]> {
    static RULES: LazyLock<Arc<[Rule]>> = LazyLock::new(|| {
        let mut rules = Vec::new();
        // No input reaches this, so a mistake in a file fails every test rather than a user's call.
        for (file, text) in BUILT_IN {
            load(&mut rules, &[], file, text).unwrap_or_else(|error| panic!("{error}"));
        }
        rules.into()
    });
    RULES.clone()
}
