//! What exploring found, in each of its forms.

use std::fmt;
use std::io::{self, Write};

use rayon::prelude::*;
use serde::{Serialize, Serializer, ser};

use super::printing::Printer;
use crate::explore::facts::{Candidate, Facts};
use crate::explore::{Listing, Shown, Text, write_dot, write_page};
use crate::term::Body;
use crate::{Error, Program, Report, Result};

/// The answers of [`Program::explore`].
///
/// It displays as `linsat explore` prints it, and serializes to the JSON object of `--report`.
pub struct Exploration {
    pub(super) facts: Facts,
    pub(super) shown: Shown,
    pub(super) report: Report,
    pub(super) printer: Printer,
    pub(super) input: Listing,
    /// For each candidate its terms, and its listing if the page has room.
    pub(super) programs: Vec<(Body, Option<Listing>)>,
}

/// The facts as JSON, with something more for each candidate.
#[derive(Serialize)]
struct Document<'a, Whole, Each> {
    #[serde(flatten)]
    report: &'a Report,
    candidates: Vec<Extended<'a, Each>>,
    #[serde(flatten)]
    facts: &'a Facts,
    #[serde(flatten)]
    more: Whole,
}

#[derive(Serialize)]
struct Extended<'a, Each> {
    #[serde(flatten)]
    candidate: &'a Candidate,
    #[serde(flatten)]
    more: Each,
}

impl Exploration {
    /// The cheapest distinct programs, cheapest first. There is always one.
    pub fn candidates(&self) -> &[Candidate] {
        &self.facts.candidates
    }

    /// A candidate as [`Program::optimize`] would give it, by its number from 1.
    ///
    /// # Errors
    /// If there is no such candidate.
    pub fn program(&self, candidate: usize) -> Result<Program> {
        let found = self.programs.get(candidate.wrapping_sub(1));
        self.printer.folded(&found.ok_or_else(|| no_candidate(candidate, self.programs.len()))?.0)
    }

    /// What [`Program::optimize`] reports of the function, with the time that exploring took.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Writes one HTML file that needs no network. `command` is how the user ran the explorer on this
    /// input, word by word: the page adds to it the flags that reproduce a choice.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_page(&self, command: &[String], out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Whole<'a> {
            command: &'a [String],
            input: &'a Listing,
        }
        #[derive(Serialize)]
        struct Each<'a> {
            listing: &'a Option<Listing>,
        }
        let each = self.programs.iter().map(|(_, listing)| Each { listing });
        write_page(&self.document(Whole { command, input: &self.input }, each), out)
    }

    /// Writes the graphs of the input and of the candidate in view, for Graphviz.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        let Facts { function, input_cost, in_view, candidates, .. } = &self.facts;
        let mut graphs = vec![("input".to_owned(), *input_cost, &self.input)];
        let (title, cost) = (format!("candidate {in_view}"), candidates[in_view - 1].cost);
        graphs.extend(self.programs[in_view - 1].1.as_ref().map(|listing| (title, cost, listing)));
        write_dot(function, &graphs, out)
    }

    fn document<Whole, Each>(
        &self,
        more: Whole,
        each: impl IntoIterator<Item = Each>,
    ) -> Document<'_, Whole, Each> {
        let candidates = self.facts.candidates.iter().zip(each);
        let candidates = candidates.map(|(candidate, more)| Extended { candidate, more }).collect();
        Document { report: &self.report, candidates, facts: &self.facts, more }
    }
}

pub(super) fn no_candidate(number: usize, count: usize) -> Error {
    Error::invalid(format!("there is no candidate {number} among the {count} that were found"))
}

impl Serialize for Exploration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole {
            weights_elided: bool,
        }
        #[derive(Serialize)]
        struct Each {
            mlir: String,
        }
        let each = self
            .programs
            .par_iter()
            .map(|(body, _)| Ok(Each { mlir: self.printer.reported(body)? }));
        let each = each.collect::<Result<Vec<_>>>().map_err(ser::Error::custom)?;
        self.document(Whole { weights_elided: self.printer.elides() }, each).serialize(serializer)
    }
}

impl fmt::Display for Exploration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Text(&self.facts, &self.shown).fmt(f)
    }
}

impl fmt::Debug for Exploration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exploration")
            .field("function", &self.facts.function)
            .finish_non_exhaustive()
    }
}
