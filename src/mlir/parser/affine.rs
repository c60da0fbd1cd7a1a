//! Affine maps and expressions.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Parser;
use super::token::ascii;
use crate::ir::{AffineExpr, AffineMap, AffineOp, AffineSet, Type, Value};
use crate::{Error, Result};

/// How tall the tree of an expression may be. A sum is as tall as it has terms, and everything
/// that walks an expression recurses.
const MAX_HEIGHT: usize = 256;

/// An expression, with what is needed to check the next operator without walking it.
struct Operand {
    expr: AffineExpr,
    height: usize,
    has_dims: bool,
}

impl From<AffineExpr> for Operand {
    fn from(leaf: AffineExpr) -> Self {
        Self { has_dims: leaf.as_dim().is_some(), expr: leaf, height: 1 }
    }
}

/// Reads a variable of an expression.
type Variable<'v, 'a> = dyn FnMut(&mut Parser<'a>) -> Result<AffineExpr> + 'v;

/// The values in expressions such as `%i + symbol(%n)`, which become the inputs of a map.
#[derive(Default)]
pub(crate) struct SsaInputs {
    dims: IndexSet<Value>,
    symbols: IndexSet<Value>,
}

impl SsaInputs {
    /// The map with these `results`, and its operands.
    pub(crate) fn into_map(self, results: Vec<AffineExpr>) -> (AffineMap, Vec<Value>) {
        let map = AffineMap { dims: self.dims.len(), symbols: self.symbols.len(), results };
        (map, self.dims.into_iter().chain(self.symbols).collect())
    }
}

impl<'a> Parser<'a> {
    /// `(d0)[s0] -> (d0 + s0)`.
    pub(crate) fn affine_map(&mut self) -> Result<AffineMap> {
        self.affine_list("->", |p, variable| p.sum(variable))
    }

    /// `(d0)[s0] : (d0 >= s0, d0 mod 2 == 0)`.
    pub(super) fn affine_set(&mut self) -> Result<AffineSet> {
        let mut equalities = Vec::new();
        let constraints = self.affine_list(":", |p, variable| {
            let lhs = p.sum(variable)?;
            let start = p.position();
            let relation = ["==", ">=", "<="][p.keyword(&["==", ">=", "<="])?];
            let rhs = p.sum(variable)?;
            equalities.push(relation == "==");
            let (more, less) = if relation == "<=" { (rhs, lhs) } else { (lhs, rhs) };
            negate(less).and_then(|less| apply(AffineOp::Add, more, less)).map_err(|e| e.at(start))
        })?;
        Ok(AffineSet { constraints, equalities })
    }

    /// Dimensions and symbols, a `separator`, and a list of `item`s over them.
    fn affine_list(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self, &mut Variable<'_, 'a>) -> Result<Operand>,
    ) -> Result<AffineMap> {
        let mut variables = FxHashMap::default();
        let mut declare = |p: &mut Self, open, close, variable: fn(usize) -> AffineExpr| {
            let mut count = 0;
            p.list(open, close, |p| {
                let start = p.position();
                let name = p.word().ok_or_else(|| p.expected("a name such as `d0`"))?;
                count += 1;
                match variables.insert(name, variable(count - 1)) {
                    Some(_) => Err(Error::invalid(format!("`{name}` is declared twice")).at(start)),
                    None => Ok(()),
                }
            })
            .map(|names| names.len())
        };
        let dims = declare(self, "(", ")", AffineExpr::Dim)?;
        let symbols = if self.sees("[") { declare(self, "[", "]", AffineExpr::Symbol)? } else { 0 };
        self.expect(separator)?;
        let mut variable = |p: &mut Self| {
            let found = variables.get(ascii(p.peek_token())).cloned();
            let found = found.ok_or_else(|| p.expected("a dimension or symbol of this map"))?;
            p.word();
            Ok(found)
        };
        let results = self.list("(", ")", |p| Ok(item(p, &mut variable)?.expr))?;
        Ok(AffineMap { dims, symbols, results })
    }

    /// An expression over values, which it adds to `inputs`.
    pub(crate) fn affine_expr_of_values(&mut self, inputs: &mut SsaInputs) -> Result<AffineExpr> {
        let mut variable = |p: &mut Self| {
            if !p.eat("symbol") {
                let dim = p.operand()?.of_type(&Type::INDEX)?;
                return Ok(AffineExpr::Dim(inputs.dims.insert_full(dim).0));
            }
            p.expect("(")?;
            let symbol = p.operand()?.of_type(&Type::INDEX)?;
            p.expect(")")?;
            Ok(AffineExpr::Symbol(inputs.symbols.insert_full(symbol).0))
        };
        Ok(self.sum(&mut variable)?.expr)
    }

    fn sum(&mut self, variable: &mut Variable<'_, 'a>) -> Result<Operand> {
        let mut sum = self.product(variable)?;
        loop {
            let start = self.position();
            let term = match self.peek() {
                b'+' => self.expect("+").and_then(|()| self.product(variable)),
                b'-' => self.expect("-").and_then(|()| self.product(variable)).and_then(negate),
                _ => return Ok(sum),
            };
            sum = term.and_then(|term| apply(AffineOp::Add, sum, term)).map_err(|e| e.at(start))?;
        }
    }

    fn product(&mut self, variable: &mut Variable<'_, 'a>) -> Result<Operand> {
        const OPERATORS: [(&str, AffineOp); 4] = [
            ("*", AffineOp::Mul),
            ("mod", AffineOp::Mod),
            ("floordiv", AffineOp::FloorDiv),
            ("ceildiv", AffineOp::CeilDiv),
        ];
        let mut product = self.factor(variable)?;
        loop {
            let start = self.position();
            let Some(&(_, op)) = OPERATORS.iter().find(|(token, _)| self.eat(token)) else {
                return Ok(product);
            };
            product = apply(op, product, self.factor(variable)?).map_err(|e| e.at(start))?;
        }
    }

    fn factor(&mut self, variable: &mut Variable<'_, 'a>) -> Result<Operand> {
        let start = self.position();
        if self.eat("(") {
            let inner = self.nested(|p| p.sum(variable))?;
            self.expect(")").map(|()| inner)
        } else if self.eat("-") {
            self.nested(|p| p.factor(variable)).and_then(negate).map_err(|error| error.at(start))
        } else if self.peek().is_ascii_digit() {
            Ok(AffineExpr::Constant(self.integer()?).into())
        } else {
            Ok(variable(self)?.into())
        }
    }
}

fn negate(operand: Operand) -> Result<Operand> {
    apply(AffineOp::Mul, operand, AffineExpr::Constant(-1).into())
}

fn apply(op: AffineOp, lhs: Operand, rhs: Operand) -> Result<Operand> {
    match op {
        AffineOp::Add => {}
        AffineOp::Mul if !(lhs.has_dims && rhs.has_dims) => {}
        AffineOp::Mul => return Err(Error::invalid("a product of dimensions is not affine")),
        _ if rhs.has_dims => return Err(Error::invalid("a division by a dimension is not affine")),
        _ => {}
    }
    let height = lhs.height.max(rhs.height) + 1;
    if height > MAX_HEIGHT {
        let message = format!("this expression is deeper than the limit of {MAX_HEIGHT} operators");
        return Err(Error::unsupported(message));
    }
    let has_dims = lhs.has_dims || rhs.has_dims;
    Ok(Operand { expr: fold(op, lhs.expr, rhs.expr), height, has_dims })
}

/// Applies `op` with constants folded and moved to the right, where MLIR puts them. They wrap, as an
/// `index` does.
fn fold(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
    use AffineExpr::{Binary, Constant};
    use AffineOp::*;
    let evaluate = |a: i64, b: i64| match op {
        Add => Some(a.wrapping_add(b)),
        Mul => Some(a.wrapping_mul(b)),
        _ if b < 1 => None,
        Mod => Some(a.rem_euclid(b)),
        FloorDiv => Some(a.div_euclid(b)),
        CeilDiv => Some(a.div_euclid(b) + i64::from(a.rem_euclid(b) != 0)),
    };
    let folded = match (op, &lhs, &rhs) {
        (_, &Constant(a), &Constant(b)) => evaluate(a, b).map(Constant),
        (Add | Mul, Constant(_), _) => return fold(op, rhs, lhs),
        (Add, _, Constant(0)) | (Mul | FloorDiv | CeilDiv, _, Constant(1)) => return lhs,
        (Mul, _, Constant(0)) | (Mod, _, Constant(1)) => Some(Constant(0)),
        (Add | Mul, Binary(inner, x, a), &Constant(b)) if *inner == op => match **a {
            Constant(a) => evaluate(a, b).map(|c| fold(op, AffineExpr::clone(x), Constant(c))),
            _ => None,
        },
        _ => None,
    };
    folded.unwrap_or_else(|| AffineExpr::binary(op, lhs, rhs))
}
