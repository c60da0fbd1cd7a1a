//! The `arith` and `math` ops that apply to numbers one at a time.

use super::keywords::keywords;
use super::{Attribute, ElementType, FpMode, Op, Value};

keywords! {
    /// A predicate of `arith.cmpi`, in the order of MLIR's numbering.
    IntPredicate {
        Eq = "eq", Ne = "ne", Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge",
        Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge",
    }
}

keywords! {
    /// A predicate of `arith.cmpf`, in the order of MLIR's numbering.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
        One = "one", Ord = "ord", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult",
        Ule = "ule", Une = "une", Uno = "uno", True = "true",
    }
}

keywords! {
    /// An op that converts its operand to another element type.
    #[expect(clippy::enum_variant_names, reason = "the variants are named after MLIR's ops")]
    Cast {
        ExtF = "arith.extf", TruncF = "arith.truncf",
        ExtSI = "arith.extsi", ExtUI = "arith.extui", TruncI = "arith.trunci",
        SIToFP = "arith.sitofp", UIToFP = "arith.uitofp",
        FPToSI = "arith.fptosi", FPToUI = "arith.fptoui",
        IndexCast = "arith.index_cast", IndexCastUI = "arith.index_castui",
        Bitcast = "arith.bitcast",
    }
}

keywords! {
    /// An op that its name describes whole.
    Plain {
        AddF = "arith.addf", SubF = "arith.subf", MulF = "arith.mulf", DivF = "arith.divf",
        RemF = "arith.remf", NegF = "arith.negf",
        MaximumF = "arith.maximumf", MinimumF = "arith.minimumf",
        MaxNumF = "arith.maxnumf", MinNumF = "arith.minnumf",
        AddI = "arith.addi", SubI = "arith.subi", MulI = "arith.muli",
        DivSI = "arith.divsi", DivUI = "arith.divui", RemSI = "arith.remsi", RemUI = "arith.remui",
        CeilDivSI = "arith.ceildivsi", CeilDivUI = "arith.ceildivui",
        FloorDivSI = "arith.floordivsi",
        MaxSI = "arith.maxsi", MaxUI = "arith.maxui", MinSI = "arith.minsi", MinUI = "arith.minui",
        AndI = "arith.andi", OrI = "arith.ori", XOrI = "arith.xori",
        ShLI = "arith.shli", ShRSI = "arith.shrsi", ShRUI = "arith.shrui",
        Select = "arith.select",
        AbsF = "math.absf", CopySign = "math.copysign", Fma = "math.fma", ClampF = "math.clampf",
        Ceil = "math.ceil", Floor = "math.floor", Round = "math.round",
        RoundEven = "math.roundeven", Trunc = "math.trunc",
        Sqrt = "math.sqrt", Rsqrt = "math.rsqrt", Cbrt = "math.cbrt",
        Exp = "math.exp", Exp2 = "math.exp2", ExpM1 = "math.expm1",
        Log = "math.log", Log2 = "math.log2", Log10 = "math.log10", Log1p = "math.log1p",
        PowF = "math.powf", FPowI = "math.fpowi", Erf = "math.erf", Erfc = "math.erfc",
        Sin = "math.sin", Cos = "math.cos", Tan = "math.tan",
        Asin = "math.asin", Acos = "math.acos", Atan = "math.atan", Atan2 = "math.atan2",
        Sinh = "math.sinh", Cosh = "math.cosh", Tanh = "math.tanh",
        Asinh = "math.asinh", Acosh = "math.acosh", Atanh = "math.atanh",
        IsNaN = "math.isnan", IsInf = "math.isinf",
        IsFinite = "math.isfinite", IsNormal = "math.isnormal",
        AbsI = "math.absi", IPowI = "math.ipowi",
        Ctlz = "math.ctlz", Cttz = "math.cttz", CtPop = "math.ctpop",
    }
}

keywords! {
    /// The overflow that an integer op promises not to have.
    Overflow { Signed = "nsw", Unsigned = "nuw", Both = "nsw, nuw", }
}

/// A pure `arith` or `math` op with one result, on scalars or lane by lane.
///
/// Fast-math flags are left out: they only grant freedoms, and [`FpMode`](super::FpMode) decides
/// which of those linsat takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ScalarOp {
    Plain(Plain),
    /// `addi`, `subi`, `muli` or `shli` with overflow flags.
    NoWrap(Plain, Overflow),
    CmpI(IntPredicate),
    CmpF(FloatPredicate),
    /// A conversion, and the type that it gives.
    Cast(Cast, ElementType),
}

impl From<Plain> for ScalarOp {
    fn from(op: Plain) -> Self {
        Self::Plain(op)
    }
}

impl ScalarOp {
    /// What `op` applies to each element, if it is such an op.
    pub(crate) fn of(op: &Op) -> Option<Self> {
        if let Some(plain) = Plain::from_name(&op.name) {
            let flags = op.property("overflowFlags").and_then(Attribute::as_str).unwrap_or("");
            return Some(match (flags.contains("nsw"), flags.contains("nuw")) {
                (false, false) => Self::Plain(plain),
                (true, false) => Self::NoWrap(plain, Overflow::Signed),
                (false, true) => Self::NoWrap(plain, Overflow::Unsigned),
                (true, true) => Self::NoWrap(plain, Overflow::Both),
            });
        }
        let predicate = || usize::try_from(op.property("predicate")?.as_int()?).ok();
        Some(match &*op.name {
            "arith.cmpi" => Self::CmpI(*IntPredicate::ALL.get(predicate()?)?),
            "arith.cmpf" => Self::CmpF(*FloatPredicate::ALL.get(predicate()?)?),
            // A directed rounding mode makes another function of `truncf`.
            _ if op.property("roundingmode").is_some_and(|mode| mode.as_int() != Some(0)) => {
                return None;
            }
            name => Self::Cast(Cast::from_name(name)?, op.results.first()?.ty().element()?),
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Plain(op) | Self::NoWrap(op, _) => op.name(),
            Self::CmpI(_) => "arith.cmpi",
            Self::CmpF(_) => "arith.cmpf",
            Self::Cast(cast, _) => cast.name(),
        }
    }

    /// Whether some operands make the op fail: an integer division by zero.
    pub(crate) fn can_trap(self) -> bool {
        use Plain::*;
        matches!(
            self,
            Self::Plain(DivSI | DivUI | RemSI | RemUI | CeilDivSI | CeilDivUI | FloorDivSI)
        )
    }

    /// The element type of the result, or `None` if the op does not take these operands.
    pub(crate) fn result(self, operands: &[ElementType]) -> Option<ElementType> {
        let int = |ty| matches!(ty, ElementType::Int(_) | ElementType::Index);
        match (self, operands) {
            (Self::Plain(op) | Self::NoWrap(op, _), _) => op.result(operands),
            (Self::CmpI(_), &[a, b]) if a == b && int(a) => Some(ElementType::BOOL),
            (Self::CmpF(_), &[a, b]) if a == b && a.is_float() => Some(ElementType::BOOL),
            (Self::Cast(cast, to), &[from]) => cast.converts(from, to).then_some(to),
            _ => None,
        }
    }

    /// The op on `operands`: scalars, or tensors or vectors of one shape.
    pub(crate) fn build(self, operands: &[Value]) -> Op {
        let elements: Vec<_> = operands.iter().filter_map(|value| value.ty().element()).collect();
        let element = self.result(&elements).unwrap_or_else(|| panic!("{self:?} on {elements:?}"));
        // The last operand, since the condition of a select may be a scalar beside vectors.
        let ty = operands[operands.len() - 1].ty().with_element(element);
        let op = Op::new(self.name(), operands.iter().cloned(), [ty]);
        match self {
            Self::NoWrap(_, flags) => {
                op.with("overflowFlags", Attribute::dialect("arith.overflow", flags.name()))
            }
            Self::CmpI(predicate) => op.with("predicate", Attribute::int(predicate as i64)),
            Self::CmpF(predicate) => op.with("predicate", Attribute::int(predicate as i64)),
            Self::Plain(_) | Self::Cast(..) => op,
        }
    }
}

impl Plain {
    /// The op that adds elements of this type.
    pub(crate) fn addition(element: ElementType) -> Self {
        if element.is_float() { Self::AddF } else { Self::AddI }
    }

    /// The op that multiplies elements of this type.
    pub(crate) fn multiplication(element: ElementType) -> Self {
        if element.is_float() { Self::MulF } else { Self::MulI }
    }

    /// The strictest mode in which a reduction by this op may take its terms in another order.
    pub(crate) fn mode_to_reorder(self) -> FpMode {
        match self {
            // A long product of ordinary data overflows, unless it meets its small factors in time.
            Self::MulF => FpMode::Fast,
            // Which of 0.0 and -0.0 a `maxnumf` keeps depends on the order.
            Self::AddF | Self::MaxNumF | Self::MinNumF => FpMode::Relaxed,
            _ => FpMode::Strict,
        }
    }

    pub(crate) fn arity(self) -> usize {
        use Plain::*;
        match self {
            Select | Fma | ClampF => 3,
            CopySign | PowF | FPowI | Atan2 | IPowI => 2,
            NegF => 1,
            _ if self.name().starts_with("arith.") => 2,
            _ => 1,
        }
    }

    fn takes_integers(self) -> bool {
        use Plain::*;
        (AddI..=ShRUI).contains(&self) || (AbsI..=CtPop).contains(&self)
    }

    fn result(self, operands: &[ElementType]) -> Option<ElementType> {
        use Plain::*;
        let &first = operands.first().filter(|_| operands.len() == self.arity())?;
        let alike = operands.iter().all(|&operand| operand == first);
        let int = |ty| matches!(ty, ElementType::Int(_) | ElementType::Index);
        let (valid, result) = match self {
            Select => (first == ElementType::BOOL && operands[1] == operands[2], operands[1]),
            FPowI => (first.is_float() && int(operands[1]), first),
            IsNaN | IsInf | IsFinite | IsNormal => (first.is_float(), ElementType::BOOL),
            _ if self.takes_integers() => (alike && int(first), first),
            _ => (alike && first.is_float(), first),
        };
        valid.then_some(result)
    }
}

impl Cast {
    fn converts(self, from: ElementType, to: ElementType) -> bool {
        let int = |ty| matches!(ty, ElementType::Int(_));
        let number = |ty: ElementType| int(ty) || ty.is_float();
        match self {
            Self::ExtF => from.is_float() && to.is_float() && from.bits() < to.bits(),
            Self::TruncF => from.is_float() && to.is_float() && from.bits() > to.bits(),
            Self::ExtSI | Self::ExtUI => int(from) && int(to) && from.bits() < to.bits(),
            Self::TruncI => int(from) && int(to) && from.bits() > to.bits(),
            Self::SIToFP | Self::UIToFP => int(from) && to.is_float(),
            Self::FPToSI | Self::FPToUI => from.is_float() && int(to),
            Self::IndexCast | Self::IndexCastUI => {
                (from == ElementType::Index && int(to)) || (int(from) && to == ElementType::Index)
            }
            Self::Bitcast => number(from) && number(to) && from.bits() == to.bits(),
        }
    }
}
