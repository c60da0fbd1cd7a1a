//! The functions that `linalg.elementwise` and the named unary, binary and ternary ops apply.

use crate::ir::keywords::keywords;
use crate::ir::{ElementType, Plain, ScalarOp};

keywords! {
    /// A function that picks its scalar op by the type of its operands. Its name is the `kind` of
    /// a `linalg.elementwise`.
    Elementwise {
        Exp = "exp", Log = "log", Abs = "abs", Ceil = "ceil", Floor = "floor", NegF = "negf",
        Reciprocal = "reciprocal", Round = "round", Sqrt = "sqrt", Rsqrt = "rsqrt",
        Square = "square", Tanh = "tanh", Erf = "erf",
        Add = "add", Sub = "sub", Mul = "mul", Div = "div", DivUnsigned = "div_unsigned",
        MaxSigned = "max_signed", MinSigned = "min_signed",
        MaxUnsigned = "max_unsigned", MinUnsigned = "min_unsigned", PowF = "powf",
        Select = "select",
    }
}

use Elementwise::*;

/// The functions that have an op of their own.
const OPS: &[(&str, Elementwise)] = &[
    ("linalg.exp", Exp),
    ("linalg.log", Log),
    ("linalg.abs", Abs),
    ("linalg.ceil", Ceil),
    ("linalg.floor", Floor),
    ("linalg.negf", NegF),
    ("linalg.reciprocal", Reciprocal),
    ("linalg.round", Round),
    ("linalg.sqrt", Sqrt),
    ("linalg.rsqrt", Rsqrt),
    ("linalg.square", Square),
    ("linalg.tanh", Tanh),
    ("linalg.erf", Erf),
    ("linalg.add", Add),
    ("linalg.sub", Sub),
    ("linalg.mul", Mul),
    ("linalg.div", Div),
    ("linalg.div_unsigned", DivUnsigned),
    ("linalg.max", MaxSigned),
    ("linalg.min", MinSigned),
    ("linalg.powf", PowF),
    ("linalg.select", Select),
];

impl Elementwise {
    pub(crate) fn op_names() -> impl Iterator<Item = &'static str> {
        OPS.iter().map(|&(name, _)| name)
    }

    pub(super) fn from_op_name(name: &str) -> Option<Self> {
        OPS.iter().find(|(op, _)| *op == name).map(|&(_, function)| function)
    }

    /// The named op that applies just `op` to its inputs, in order, and gives elements of type
    /// `result`.
    pub(crate) fn op_applying(op: ScalarOp, result: ElementType) -> Option<&'static str> {
        let applies = |function: Self| {
            let plain = function.scalar_op(result);
            plain.is_some_and(|plain| op == plain.into() && plain.arity() == function.arity())
        };
        OPS.iter().find(|&&(_, function)| applies(function)).map(|&(name, _)| name)
    }

    pub(super) fn arity(self) -> usize {
        match self {
            Select => 3,
            _ if self >= Add => 2,
            _ => 1,
        }
    }

    /// The op that computes a result of type `element`, if the function has one of that type.
    ///
    /// A square and a reciprocal give the product and the quotient that they are made of.
    pub(crate) fn scalar_op(self, element: ElementType) -> Option<Plain> {
        let (float, int) = match (self, element) {
            (Select, _) => return Some(Plain::Select),
            (_, ElementType::Index) => return None,
            (Sub | Div | DivUnsigned | MaxUnsigned | MinUnsigned, ElementType::BOOL) => {
                return None;
            }
            (Add, ElementType::BOOL) => return Some(Plain::OrI),
            (Mul, ElementType::BOOL) => return Some(Plain::AndI),
            (Exp, _) => (Some(Plain::Exp), None),
            (Log, _) => (Some(Plain::Log), None),
            (Abs, _) => (Some(Plain::AbsF), None),
            (Ceil, _) => (Some(Plain::Ceil), None),
            (Floor, _) => (Some(Plain::Floor), None),
            (NegF, _) => (Some(Plain::NegF), None),
            (Reciprocal, _) => (Some(Plain::DivF), None),
            (Round, _) => (Some(Plain::Round), None),
            (Sqrt, _) => (Some(Plain::Sqrt), None),
            (Rsqrt, _) => (Some(Plain::Rsqrt), None),
            (Square, _) => (Some(Plain::MulF), None),
            (Tanh, _) => (Some(Plain::Tanh), None),
            (Erf, _) => (Some(Plain::Erf), None),
            (PowF, _) => (Some(Plain::PowF), None),
            (Add, _) => (Some(Plain::AddF), Some(Plain::AddI)),
            (Sub, _) => (Some(Plain::SubF), Some(Plain::SubI)),
            (Mul, _) => (Some(Plain::MulF), Some(Plain::MulI)),
            (Div, _) => (Some(Plain::DivF), Some(Plain::DivSI)),
            (DivUnsigned, _) => (None, Some(Plain::DivUI)),
            (MaxSigned, _) => (Some(Plain::MaximumF), Some(Plain::MaxSI)),
            (MinSigned, _) => (Some(Plain::MinimumF), Some(Plain::MinSI)),
            (MaxUnsigned, _) => (None, Some(Plain::MaxUI)),
            (MinUnsigned, _) => (None, Some(Plain::MinUI)),
        };
        if element.is_float() { float } else { int }
    }
}
