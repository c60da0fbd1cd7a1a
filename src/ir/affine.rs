//! Affine expressions and maps, as MLIR writes them.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

/// An operator of an affine expression. A subtraction is the sum with a product by -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AffineOp {
    Add,
    Mul,
    /// The remainder of [`FloorDiv`](Self::FloorDiv): never negative for a positive divisor.
    Mod,
    FloorDiv,
    CeilDiv,
}

/// An integer expression over the dimensions and symbols of a map.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AffineExpr {
    Dim(usize),
    Symbol(usize),
    Constant(i64),
    Binary(AffineOp, Arc<AffineExpr>, Arc<AffineExpr>),
}

impl AffineExpr {
    pub(crate) fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        Self::Binary(op, Arc::new(lhs), Arc::new(rhs))
    }

    /// The sum of `coefficients[i] * d_i` and `offset`, without its zero terms.
    pub(crate) fn from_linear(coefficients: &[i64], offset: i64) -> Self {
        let terms = coefficients.iter().enumerate().filter(|(_, c)| **c != 0).map(|(dim, &c)| {
            let dim = Self::Dim(dim);
            if c == 1 { dim } else { Self::binary(AffineOp::Mul, dim, Self::Constant(c)) }
        });
        terms
            .chain((offset != 0).then_some(Self::Constant(offset)))
            .reduce(|sum, term| Self::binary(AffineOp::Add, sum, term))
            .unwrap_or(Self::Constant(0))
    }

    /// The coefficient of each of `dims` dimensions and the offset, if the expression is linear.
    pub(crate) fn as_linear(&self, dims: usize) -> Option<(Vec<i64>, i64)> {
        let mut coefficients = vec![0; dims];
        match self {
            Self::Dim(dim) => *coefficients.get_mut(*dim)? = 1,
            Self::Constant(constant) => return Some((coefficients, *constant)),
            Self::Binary(AffineOp::Add, lhs, rhs) => {
                let ((a, a0), (b, b0)) = (lhs.as_linear(dims)?, rhs.as_linear(dims)?);
                let sum = a.iter().zip(b).map(|(a, b)| a.checked_add(b)).collect::<Option<_>>()?;
                return Some((sum, a0.checked_add(b0)?));
            }
            Self::Binary(AffineOp::Mul, lhs, rhs) => {
                let (a, b) = (lhs.as_linear(dims)?, rhs.as_linear(dims)?);
                let ((terms, offset), scale) = if b.0 == coefficients { (a, b) } else { (b, a) };
                let product =
                    terms.iter().map(|c| c.checked_mul(scale.1)).collect::<Option<_>>()?;
                return (scale.0 == coefficients)
                    .then_some((product, offset.checked_mul(scale.1)?));
            }
            Self::Symbol(_) | Self::Binary(..) => return None,
        }
        Some((coefficients, 0))
    }

    /// The value at a point, in wrapping arithmetic. `None` if a divisor is zero.
    pub(crate) fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        let (op, a, b) = match self {
            Self::Dim(dim) => return dims.get(*dim).copied(),
            Self::Symbol(symbol) => return symbols.get(*symbol).copied(),
            Self::Constant(constant) => return Some(*constant),
            Self::Binary(op, a, b) => (op, a.evaluate(dims, symbols)?, b.evaluate(dims, symbols)?),
        };
        let (a, b) = (i128::from(a), i128::from(b));
        let floor = |a: i128| (a * b.signum()).checked_div_euclid(b.abs());
        let exact = match op {
            AffineOp::Add => a + b,
            AffineOp::Mul => a * b,
            AffineOp::Mod => a - floor(a)? * b,
            AffineOp::FloorDiv => floor(a)?,
            AffineOp::CeilDiv => -floor(-a)?,
        };
        Some(exact as i64)
    }

    pub(crate) fn as_dim(&self) -> Option<usize> {
        if let Self::Dim(dim) = self { Some(*dim) } else { None }
    }
}

/// A function from dimensions and symbols to a list of integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AffineMap {
    pub(crate) dims: usize,
    pub(crate) symbols: usize,
    pub(crate) results: Vec<AffineExpr>,
}

impl AffineMap {
    /// The map that picks the listed dimensions out of `dims`.
    pub(crate) fn projection(dims: usize, picked: impl IntoIterator<Item = usize>) -> Self {
        Self { dims, symbols: 0, results: picked.into_iter().map(AffineExpr::Dim).collect() }
    }

    pub(crate) fn identity(dims: usize) -> Self {
        Self::projection(dims, 0..dims)
    }

    fn write_inputs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", (0..self.dims).map(AffineExpr::Dim).format(", "))?;
        if self.symbols > 0 {
            write!(f, "[{}]", (0..self.symbols).map(AffineExpr::Symbol).format(", "))?;
        }
        Ok(())
    }
}

/// The points at which each of some expressions is zero, or at least zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AffineSet {
    pub(crate) constraints: AffineMap,
    /// For each constraint, whether it is `== 0` rather than `>= 0`.
    pub(crate) equalities: Vec<bool>,
}

/// An operand of a multiplicative operator, in parentheses if it has operators of its own.
struct Factor<'a>(&'a AffineExpr);

impl fmt::Display for Factor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            AffineExpr::Binary(..) => write!(f, "({})", self.0),
            simple => simple.fmt(f),
        }
    }
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (op, lhs, rhs) = match self {
            Self::Dim(dim) => return write!(f, "d{dim}"),
            Self::Symbol(symbol) => return write!(f, "s{symbol}"),
            Self::Constant(constant) => return write!(f, "{constant}"),
            Self::Binary(op, lhs, rhs) => (op, &**lhs, &**rhs),
        };
        let keyword = match (op, rhs) {
            (AffineOp::Add, Self::Constant(c)) if *c < 0 => {
                return write!(f, "{lhs} - {}", c.unsigned_abs());
            }
            (AffineOp::Add, Self::Binary(AffineOp::Mul, x, c)) if **c == Self::Constant(-1) => {
                return write!(f, "{lhs} - {}", Factor(x));
            }
            (AffineOp::Add, Self::Binary(AffineOp::Add, ..)) => {
                return write!(f, "{lhs} + ({rhs})");
            }
            (AffineOp::Add, _) => return write!(f, "{lhs} + {rhs}"),
            (AffineOp::Mul, _) => "*",
            (AffineOp::Mod, _) => "mod",
            (AffineOp::FloorDiv, _) => "floordiv",
            (AffineOp::CeilDiv, _) => "ceildiv",
        };
        write!(f, "{} {keyword} {}", Factor(lhs), Factor(rhs))
    }
}

/// The text between the brackets of `affine_map<...>`.
impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_inputs(f)?;
        write!(f, " -> ({})", self.results.iter().format(", "))
    }
}

/// The text between the brackets of `affine_set<...>`.
impl fmt::Display for AffineSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.constraints.write_inputs(f)?;
        let constraints = self.constraints.results.iter().zip(&self.equalities);
        let constraints = constraints.format_with(", ", |(expr, &is_equality), f| {
            f(&format_args!("{expr} {} 0", if is_equality { "==" } else { ">=" }))
        });
        write!(f, " : ({constraints})")
    }
}
