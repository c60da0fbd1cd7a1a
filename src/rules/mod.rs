//! Rewrite rules: read from text, matched against an e-graph, and instantiated.
//!
//! A rule's pattern shows the shape of a term; small named [`primitives`] decide its guards and
//! compute its new attributes. Matching only reads the e-graph, and nothing is built until every
//! guard has passed and the new term has the old one's type. `rules/README.md` has the notation.

mod forms;
mod load;
mod primitives;
mod rule;

use std::sync::LazyLock;

pub(crate) use rule::{Match, Rule};

use crate::Result;

/// The files of `rules/`, in the order in which their rules are applied.
const BUILT_IN: &[(&str, &str)] = &[
    ("rules/scalars.rules", include_str!("../../rules/scalars.rules")),
    ("rules/views.rules", include_str!("../../rules/views.rules")),
    ("rules/padding.rules", include_str!("../../rules/padding.rules")),
    ("rules/contractions.rules", include_str!("../../rules/contractions.rules")),
    ("rules/weights.rules", include_str!("../../rules/weights.rules")),
];

/// The rules that ship with linsat.
pub(crate) fn built_in() -> Result<&'static [Rule]> {
    static RULES: LazyLock<Result<Vec<Rule>>> = LazyLock::new(|| load::load(BUILT_IN));
    RULES.as_deref().map_err(Clone::clone)
}
