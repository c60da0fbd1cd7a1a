//! Cost models as text: one formula for each kind of op.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::expression::{Expression, Line};
use super::operation::elements;
use super::{CostModel, Operation};
use crate::error::Position;
use crate::ir::{Cast, Plain};
use crate::{Error, Result};

/// The version of the notation.
const VERSION: &str = "1";

/// Every name is evaluated for every op, and looked up by a search.
const MAX_DEFINITIONS: usize = 1 << 10;

type Variable = (&'static str, fn(&Operation<'_>) -> f64);

fn matmul_size(op: &Operation<'_>, at: usize) -> f64 {
    op.matmul_sizes().map_or(1.0, |sizes| sizes[at])
}

const VARIABLES: [Variable; 13] = [
    ("flops", |op| op.flops()),
    ("bytes", |op| op.bytes()),
    ("result_bytes", |op| op.result_bytes()),
    ("elements", |op| elements(op.result)),
    ("element_bytes", |op| op.element_type().bytes() as f64),
    ("rank", |op| op.result.rank() as f64),
    ("lanes", |op| op.cpu.lanes(op.element_type()) as f64),
    ("batch", |op| matmul_size(op, 0)),
    ("m", |op| matmul_size(op, 1)),
    ("n", |op| matmul_size(op, 2)),
    ("k", |op| matmul_size(op, 3)),
    ("lhs_is_constant", |op| op.operand_is_constant(0).into()),
    ("rhs_is_constant", |op| op.operand_is_constant(1).into()),
];

/// A parsed file of formulas.
pub(crate) struct Formulas {
    name: String,
    /// What each `let` defines, in order.
    definitions: Vec<Expression>,
    /// By the name or the kind of an op, or `constant`, or `default`.
    costs: FxHashMap<String, Expression>,
}

fn is_key(word: &str) -> bool {
    ["default", "constant", "arith.cmpi", "arith.cmpf"].contains(&word)
        || Operation::KINDS.contains(&word)
        || Plain::from_name(word).is_some()
        || Cast::from_name(word).is_some()
}

impl Formulas {
    /// The model `name` that `text` defines. Messages call the text `file`.
    pub(crate) fn parse(name: &str, file: &str, text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        Self::read(name, text).map_err(|error| error.in_source(&Arc::from(file), text.as_bytes()))
    }

    fn read(name: &str, text: &str) -> Result<Self> {
        let mut lines = Line::all(text);
        let expected = format!("a cost model starts with `version {VERSION}`");
        let mut first = lines.next().ok_or_else(|| Error::invalid(&expected).at(Position(0)))?;
        if !first.take("version") {
            return Err(first.error(expected));
        } else if !first.take(VERSION) {
            return Err(first.error(format!("this linsat reads version {VERSION} alone")));
        }
        first.end()?;

        let mut names = VARIABLES.map(|(name, _)| name).to_vec();
        let (mut definitions, mut costs) = (Vec::new(), FxHashMap::default());
        for mut line in lines {
            let (is_definition, key) = (line.take("let"), line.peek());
            let problem = match is_definition {
                true if !key.starts_with(char::is_alphabetic) => Some("expected a name".to_owned()),
                true if definitions.len() == MAX_DEFINITIONS => {
                    Some(format!("there are more definitions than the limit of {MAX_DEFINITIONS}"))
                }
                true => names.contains(&key).then(|| format!("`{key}` is defined already")),
                false if !is_key(key) => Some(format!(
                    "expected `let`, `default`, `constant`, a scalar op such as `math.exp`, or one of: {}",
                    Operation::KINDS.join(", ")
                )),
                false => costs.contains_key(key).then(|| format!("`{key}` has a formula already")),
            };
            problem.map_or(Ok(()), |problem| Err(line.error(problem)))?;
            line.expect(key)?;
            line.expect("=")?;
            let formula = Expression::parse(&mut line, &names)?;
            line.end()?;
            if is_definition {
                names.push(key);
                definitions.push(formula);
            } else {
                costs.insert(key.to_owned(), formula);
            }
        }
        let is_priced = |kind: &&str| costs.contains_key(*kind) || costs.contains_key("default");
        match Operation::KINDS.into_iter().find(|kind| !is_priced(kind)) {
            Some(kind) => {
                Err(Error::invalid(format!("there is no formula for `{kind}`, and no `default`"))
                    .at(Position(text.trim_end().len())))
            }
            None => Ok(Self { name: name.to_owned(), definitions, costs }),
        }
    }
}

impl CostModel for Formulas {
    fn name(&self) -> &str {
        &self.name
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        let mut keys = op.is_constant().then_some("constant").into_iter().chain([
            op.name(),
            op.kind(),
            "default",
        ]);
        let mut values = VARIABLES.map(|(_, value)| value(op)).to_vec();
        for definition in &self.definitions {
            values.push(definition.evaluate(&values));
        }
        keys.find_map(|key| self.costs.get(key)).map_or(0.0, |formula| formula.evaluate(&values))
    }
}
