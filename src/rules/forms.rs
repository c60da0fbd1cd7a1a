//! Splitting a rule file into its top-level forms.
//!
//! `symbolic_expressions` knows neither comments nor positions, and reads one form alone.

use symbolic_expressions::Sexp;
use symbolic_expressions::parser::parse_str;

use crate::error::Position;
use crate::{Error, Result};

/// Far above any rule, and far below what overflows the stack of the recursive parser.
const MAX_NESTING: usize = 64;

/// Each top-level list of `text`, with the place where it opens.
pub(super) fn split(text: &str) -> Result<Vec<(Position, Sexp)>> {
    let mut forms = Vec::new();
    let (mut form, mut start, mut depth, mut in_comment) = (String::new(), Position(0), 0, false);
    for (offset, character) in text.char_indices() {
        let fail = |problem: &str| Err(Error::invalid(problem).at(Position(offset)));
        in_comment = character == ';' || (in_comment && character != '\n');
        if in_comment || character.is_whitespace() {
            form.push(' ');
            continue;
        }
        match (character, depth) {
            ('(', 0) => (form, start) = (String::new(), Position(offset)),
            ('(', MAX_NESTING) => return fail("the rule is nested too deeply"),
            (_, 0) => return fail("expected `(rule ...)`"),
            _ => {}
        }
        form.push(character);
        depth = depth + usize::from(character == '(') - usize::from(character == ')');
        if depth == 0 {
            let parsed = parse_str(&form).map_err(|error| Error::invalid(error.to_string()));
            forms.push((start, parsed.map_err(|error| error.at(start))?));
        }
    }
    if depth > 0 {
        return Err(Error::invalid("this parenthesis is never closed").at(start));
    }
    Ok(forms)
}
