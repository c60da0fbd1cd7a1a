//! How reductions, contractions and atomic updates say which numbers they combine, and by what op.

use itertools::Itertools;

use super::keywords::keywords;
use super::{AffineExpr, Attribute, ElementType, Op, Plain};
use crate::Result;

keywords! {
    /// The `kind` of a reduction, a scan or a product of vectors.
    CombiningKind {
        Add = "add", Mul = "mul", MinUI = "minui", MinSI = "minsi", MinNumF = "minnumf",
        MaxUI = "maxui", MaxSI = "maxsi", MaxNumF = "maxnumf", And = "and", Or = "or", Xor = "xor",
        MinimumF = "minimumf", MaximumF = "maximumf",
    }
}

impl CombiningKind {
    pub(crate) fn of(op: &Op) -> Result<Self> {
        op.require("kind", |kind| Self::from_name(kind.as_str()?))
    }

    /// The op that combines two numbers of this type, if the kind applies to it.
    pub(crate) fn op(self, element: ElementType) -> Option<Plain> {
        Some(match (self, element.is_float()) {
            (Self::Add, _) => Plain::addition(element),
            (Self::Mul, _) => Plain::multiplication(element),
            (Self::MinNumF, true) => Plain::MinNumF,
            (Self::MaxNumF, true) => Plain::MaxNumF,
            (Self::MinimumF, true) => Plain::MinimumF,
            (Self::MaximumF, true) => Plain::MaximumF,
            (Self::MinUI, false) => Plain::MinUI,
            (Self::MinSI, false) => Plain::MinSI,
            (Self::MaxUI, false) => Plain::MaxUI,
            (Self::MaxSI, false) => Plain::MaxSI,
            (Self::And, false) => Plain::AndI,
            (Self::Or, false) => Plain::OrI,
            (Self::Xor, false) => Plain::XOrI,
            _ => return None,
        })
    }
}

keywords! {
    /// The `kind` of a `memref.atomic_rmw`, or one of the `reductions` of an `affine.parallel`, in
    /// the order of MLIR's numbering.
    AtomicKind {
        AddF = "addf", AddI = "addi", AndI = "andi", Assign = "assign", MaximumF = "maximumf",
        MaxNumF = "maxnumf", MaxS = "maxs", MaxU = "maxu", MinimumF = "minimumf",
        MinNumF = "minnumf", MinS = "mins", MinU = "minu", MulF = "mulf", MulI = "muli",
        OrI = "ori", XOrI = "xori",
    }
}

impl AtomicKind {
    pub(crate) fn of(number: &Attribute) -> Option<Self> {
        Self::ALL.get(usize::try_from(number.as_int()?).ok()?).copied()
    }

    /// The op that combines the old number with the new. `None` if the new one replaces it.
    pub(crate) fn op(self) -> Option<Plain> {
        Some(match self {
            Self::Assign => return None,
            Self::AddF => Plain::AddF,
            Self::AddI => Plain::AddI,
            Self::AndI => Plain::AndI,
            Self::MaximumF => Plain::MaximumF,
            Self::MaxNumF => Plain::MaxNumF,
            Self::MaxS => Plain::MaxSI,
            Self::MaxU => Plain::MaxUI,
            Self::MinimumF => Plain::MinimumF,
            Self::MinNumF => Plain::MinNumF,
            Self::MinS => Plain::MinSI,
            Self::MinU => Plain::MinUI,
            Self::MulF => Plain::MulF,
            Self::MulI => Plain::MulI,
            Self::OrI => Plain::OrI,
            Self::XOrI => Plain::XOrI,
        })
    }
}

impl Op {
    /// For each operand of a `vector.contract`, the loop that each of its axes follows, and then
    /// the number of loops.
    pub(crate) fn contraction_loops(&self) -> Result<([Vec<usize>; 3], usize)> {
        let count = self.require("iterator_types", Attribute::as_array)?.len();
        let loops = |map: &Attribute| -> Option<Vec<_>> {
            let map = map.as_map().filter(|map| (map.dims, map.symbols) == (count, 0))?;
            let loops: Vec<_> =
                map.results.iter().map(AffineExpr::as_dim).collect::<Option<_>>()?;
            loops.iter().all_unique().then_some(loops)
        };
        let maps = self.require("indexing_maps", |maps| {
            maps.as_array()?.iter().map(loops).collect::<Option<Vec<_>>>()?.try_into().ok()
        })?;
        Ok((maps, count))
    }
}
