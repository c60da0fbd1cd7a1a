//! Arithmetic on named numbers, one expression to a line.

use crate::error::Position;
use crate::{Error, Result};

/// Bounds the recursion of the parser.
const MAX_DEPTH: usize = 64;

/// A name, the number of its arguments, and what it makes of them.
type Function = (&'static str, usize, fn(&[f64]) -> f64);

const FUNCTIONS: [Function; 8] = [
    ("min", 2, |x| if x[0] < x[1] || x[0].is_nan() { x[0] } else { x[1] }),
    ("max", 2, |x| if x[0] > x[1] || x[0].is_nan() { x[0] } else { x[1] }),
    ("ceil", 1, |x| x[0].ceil()),
    ("floor", 1, |x| x[0].floor()),
    ("sqrt", 1, |x| x[0].sqrt()),
    ("log2", 1, |x| libm::log2(x[0])),
    ("pow", 2, |x| libm::pow(x[0], x[1])),
    ("if", 3, |x| if x[0] != 0.0 { x[1] } else { x[2] }),
];

/// From the loosest to the tightest.
const OPERATORS: [&[Function]; 3] = [
    &[
        ("<", 2, |x| (x[0] < x[1]).into()),
        ("<=", 2, |x| (x[0] <= x[1]).into()),
        (">", 2, |x| (x[0] > x[1]).into()),
        (">=", 2, |x| (x[0] >= x[1]).into()),
        ("==", 2, |x| (x[0] == x[1]).into()),
        ("!=", 2, |x| (x[0] != x[1]).into()),
    ],
    &[("+", 2, |x| x[0] + x[1]), ("-", 2, |x| x[0] - x[1])],
    &[("*", 2, |x| x[0] * x[1]), ("/", 2, |x| x[0] / x[1]), ("%", 2, |x| x[0] % x[1])],
];
const NEGATION: Function = ("-", 1, |x| -x[0]);

/// What is left to read of a line, without its comment.
pub(super) struct Line<'a> {
    rest: &'a str,
    /// Where the line ends in its file.
    end: usize,
}

impl<'a> Line<'a> {
    /// The lines of `text` that hold more than a comment.
    pub(super) fn all(text: &'a str) -> impl Iterator<Item = Self> {
        let lines = text.split('\n').scan(0, |start, line| {
            let code = line.split('#').next().unwrap_or_default().trim_end();
            let end = *start + code.len();
            *start += line.len() + 1;
            Some(Self { rest: code.trim_start(), end })
        });
        lines.filter(|line| !line.rest.is_empty())
    }

    /// The next word, number or sign. Empty at the end of the line.
    pub(super) fn peek(&self) -> &'a str {
        let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
        let Some(first) = self.rest.chars().next() else { return "" };
        let continues = |&(at, c): &(usize, char)| match first {
            '0'..='9' | '.' if matches!(c, '+' | '-') => self.rest[..at].ends_with(['e', 'E']),
            '<' | '>' | '=' | '!' => at == 1 && c == '=',
            _ => is_word(first) && is_word(c),
        };
        let stop = self.rest.char_indices().skip(1).find(|next| !continues(next));
        &self.rest[..stop.map_or(self.rest.len(), |(at, _)| at)]
    }

    pub(super) fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.rest = self.rest[token.len()..].trim_start();
        }
        is_next
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(self.error(format!("expected `{token}`"))) }
    }

    pub(super) fn end(&self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.error("expected the end of the line")) }
    }

    /// An error at the next token.
    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).at(Position(self.end - self.rest.len()))
    }
}

enum Step {
    Number(f64),
    Variable(usize),
    Apply(Function),
}

/// An expression, in postfix order.
pub(super) struct Expression(Vec<Step>);

struct Parser<'a, 'b> {
    line: &'b mut Line<'a>,
    names: &'b [&'b str],
    steps: Vec<Step>,
}

impl Parser<'_, '_> {
    /// Operands that are joined by the operators of `level` or tighter ones.
    fn joined(&mut self, level: usize, depth: usize) -> Result<()> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(depth + 1) };
        self.joined(level + 1, depth)?;
        while let Some(&operator) = operators.iter().find(|(sign, ..)| self.line.take(sign)) {
            self.joined(level + 1, depth)?;
            self.steps.push(Step::Apply(operator));
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<()> {
        let token = self.line.peek();
        let number = token.starts_with(|c: char| c.is_ascii_digit() || c == '.') || token == "inf";
        let step = if depth > MAX_DEPTH {
            return Err(self.line.error(format!(
                "the formula is nested too deeply: the limit is {MAX_DEPTH} levels"
            )));
        } else if self.line.take("(") {
            self.joined(0, depth)?;
            return self.line.expect(")");
        } else if self.line.take("-") {
            self.operand(depth + 1)?;
            self.steps.push(Step::Apply(NEGATION));
            return Ok(());
        } else if let Some(at) = self.names.iter().position(|name| *name == token) {
            Step::Variable(at)
        } else if let Some(&function) = FUNCTIONS.iter().find(|(name, ..)| self.line.take(name)) {
            return self.call(function, depth);
        } else if number {
            Step::Number(
                token.parse().map_err(|_| self.line.error(format!("`{token}` is no number")))?,
            )
        } else if token.starts_with(char::is_alphabetic) {
            let functions = FUNCTIONS.map(|(name, ..)| name).join(", ");
            return Err(self.line.error(format!(
                "`{token}` is neither a variable ({}) nor a function ({functions})",
                self.names.join(", ")
            )));
        } else {
            return Err(self.line.error("expected a number, a name or `(`"));
        };
        self.steps.push(step);
        self.line.expect(token)
    }

    fn call(&mut self, function @ (name, arity, _): Function, depth: usize) -> Result<()> {
        self.line.expect("(")?;
        for left in (0..arity).rev() {
            self.joined(0, depth)?;
            let next = if left > 0 { "," } else { ")" };
            if !self.line.take(next) {
                return Err(self
                    .line
                    .error(format!("expected `{next}`: `{name}` takes {arity} argument(s)")));
            }
        }
        self.steps.push(Step::Apply(function));
        Ok(())
    }
}

impl Expression {
    /// Reads an expression over the variables `names`.
    pub(super) fn parse(line: &mut Line<'_>, names: &[&str]) -> Result<Self> {
        let mut parser = Parser { line, names, steps: Vec::new() };
        parser.joined(0, 0)?;
        Ok(Self(parser.steps))
    }

    /// Its value, given one for each of the names that it was parsed with.
    pub(super) fn evaluate(&self, variables: &[f64]) -> f64 {
        let mut stack = Vec::new();
        for step in &self.0 {
            let (taken, value) = match *step {
                Step::Number(number) => (0, number),
                Step::Variable(at) => (0, variables[at]),
                Step::Apply((_, arity, apply)) => (arity, apply(&stack[stack.len() - arity..])),
            };
            stack.truncate(stack.len() - taken);
            stack.push(value);
        }
        stack[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_and_group_as_in_arithmetic() {
        for (text, value) in [
            ("1 + 2 * x", 7.0),
            ("10 - x - 2", 5.0),
            ("24/x/2", 4.0),
            ("-(1 - x) * 2.5e-1+1", 1.5),
            ("if(x % 2 == 1, max(x, 4), inf)", 4.0),
            ("(x<=3) + (x<3) + ceil(log2(x)) + pow(x, 2)  # twelve", 12.0),
        ] {
            let mut line = Line::all(text).next().unwrap();
            assert_eq!(
                Expression::parse(&mut line, &["x"]).unwrap().evaluate(&[3.0]),
                value,
                "{text}"
            );
            line.end().unwrap();
        }
    }
}
