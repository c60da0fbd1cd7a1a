//! What a caller wants to know.

use std::num::NonZero;

/// What to ask of [`Program::explore`](crate::Program::explore). Start from [`Questions::new`].
///
/// A place is a line of the source, as in `12`, or the name of a value, as in `%3`. A choice is a
/// value and the number of one of its alternatives, as in `%3=2`.
///
/// ```
/// use linsat::Questions;
///
/// let questions = Questions::new().why_not("regroup-products").at("%3").what_if(true);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Questions {
    pub(super) candidates: usize,
    pub(super) in_view: usize,
    /// Each choice, and whether it is pinned.
    pub(super) demands: Vec<(String, bool)>,
    pub(super) why_not: Option<String>,
    pub(super) at: Option<String>,
    pub(super) what_if: bool,
    pub(super) profile: bool,
    pub(super) measure: bool,
    pub(super) brief: bool,
}

impl Default for Questions {
    fn default() -> Self {
        Self::new()
    }
}

impl Questions {
    /// Ten candidates, and all that the page and the report hold, though no measured times.
    pub fn new() -> Self {
        Self {
            candidates: 10,
            in_view: 1,
            demands: Vec::new(),
            why_not: None,
            at: None,
            what_if: false,
            profile: false,
            measure: false,
            brief: false,
        }
    }

    /// How many candidates to list at most.
    pub fn candidates(self, count: NonZero<usize>) -> Self {
        Self { candidates: count.get(), ..self }
    }

    /// The candidate in view: the one to explain, to draw and to list the kernels of, counted from 1.
    pub fn candidate(self, number: NonZero<usize>) -> Self {
        Self { in_view: number.get(), ..self }
    }

    /// Keeps to the programs that make this choice. Each call adds one.
    pub fn pin(mut self, choice: impl Into<String>) -> Self {
        self.demands.push((choice.into(), true));
        self
    }

    /// Keeps to the programs that do without this choice, in any layout. Each call adds one.
    pub fn forbid(mut self, choice: impl Into<String>) -> Self {
        self.demands.push((choice.into(), false));
        self
    }

    /// Asks what became of this rule, at every op or [`at`](Self::at) one.
    pub fn why_not(self, rule: impl Into<String>) -> Self {
        Self { why_not: Some(rule.into()), ..self }
    }

    /// Narrows [`why_not`](Self::why_not) and the steps to one place. Without those, it asks for
    /// the alternatives there and for what became of every rule.
    pub fn at(self, place: impl Into<String>) -> Self {
        Self { at: Some(place.into()), ..self }
    }

    /// Whether to ask for the best cost under each other mode and cost model and without each rule
    /// that matters, however long that takes, and for time against memory.
    pub fn what_if(self, what_if: bool) -> Self {
        Self { what_if, ..self }
    }

    /// Whether to ask for the kernels, the growth of the e-graph and the time of each rule.
    pub fn profile(self, profile: bool) -> Self {
        Self { profile, ..self }
    }

    /// Whether to compile the input and the candidates, and time them. This alone needs libLLVM.
    pub fn measure(self, measure: bool) -> Self {
        Self { measure, ..self }
    }

    /// Whether to find just what was asked, which is quicker and leaves the page and the report sparse.
    pub fn brief(self, brief: bool) -> Self {
        Self { brief, ..self }
    }
}
