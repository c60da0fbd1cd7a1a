//! LLVM's types and values, as small copyable descriptions.

use std::fmt;

use itertools::Itertools;

/// The type of a scalar, or of each lane of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
    Ptr,
}

impl Lane {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double | Self::Ptr => 64,
        }
    }

    /// The bytes from one element of an array to the next.
    pub(crate) fn bytes(self) -> u32 {
        self.bits().div_ceil(8).next_power_of_two()
    }
}

/// A scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty {
    pub(crate) lane: Lane,
    /// `None` for a scalar.
    pub(crate) lanes: Option<u32>,
    /// Whether there are `vscale` times that many.
    pub(crate) scalable: bool,
}

impl Ty {
    pub(crate) const BOOL: Self = Self::scalar(Lane::Int(1));
    pub(crate) const I32: Self = Self::scalar(Lane::Int(32));
    pub(crate) const I64: Self = Self::scalar(Lane::Int(64));
    pub(crate) const PTR: Self = Self::scalar(Lane::Ptr);

    pub(crate) const fn scalar(lane: Lane) -> Self {
        Self { lane, lanes: None, scalable: false }
    }

    pub(crate) fn vector(lanes: u32, lane: Lane) -> Self {
        Self { lane, lanes: Some(lanes), scalable: false }
    }

    /// The same shape with other lanes.
    pub(crate) fn with(self, lane: Lane) -> Self {
        Self { lane, ..self }
    }

    /// The type that memory holds for it. LLVM would pack lanes that are not whole bytes.
    pub(crate) fn stored(self) -> Self {
        match self.lane {
            Lane::Int(_) => self.with(Lane::Int(8 * self.lane.bytes())),
            _ => self,
        }
    }

    /// The lanes of a vector, and 1 for a scalar.
    pub(crate) fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    /// The type as it is spelled in the name of an overloaded intrinsic.
    pub(crate) fn mangled(self) -> String {
        let lane = match self.lane {
            Lane::Int(bits) => format!("i{bits}"),
            Lane::BFloat => "bf16".to_owned(),
            Lane::Ptr => "p0".to_owned(),
            float => format!("f{}", float.bits()),
        };
        let prefix = if self.scalable { "nxv" } else { "v" };
        self.lanes.map_or_else(String::new, |lanes| format!("{prefix}{lanes}")) + &lane
    }

    /// The constant with these bits in each lane.
    pub(crate) fn splat(self, bits: u64) -> Operand {
        let unused = u64::BITS.saturating_sub(self.lane.bits());
        Operand { ty: self, value: Value::Splat(bits & (u64::MAX >> unused)) }
    }

    /// The constant with `value`, wrapped, in each integer lane.
    pub(crate) fn int(self, value: i64) -> Operand {
        self.splat(value as u64)
    }

    /// The constant with `value`, rounded, in each `float` or `double` lane.
    pub(crate) fn float(self, value: impl Into<f64>) -> Operand {
        match (self.lane, value.into()) {
            (Lane::Double, value) => self.splat(value.to_bits()),
            (_, value) => self.splat((value as f32).to_bits().into()),
        }
    }

    pub(crate) fn zero(self) -> Operand {
        self.splat(0)
    }

    pub(crate) fn poison(self) -> Operand {
        Operand { ty: self, value: Value::Poison }
    }
}

/// A value without its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Register(u32),
    Splat(u64),
    Poison,
}

/// A typed value. It displays as `i64 %v3`; the alternate form, `{:#}`, leaves the type out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand {
    pub(crate) ty: Ty,
    pub(super) value: Value,
}

impl Operand {
    /// The bits of each lane, if it is a constant whose lanes are all alike.
    pub(crate) fn as_splat(self) -> Option<u64> {
        if let Value::Splat(bits) = self.value { Some(bits) } else { None }
    }

    /// As [`as_splat`](Self::as_splat), read as a signed integer.
    pub(crate) fn as_int(self) -> Option<i64> {
        let unused = u64::BITS.saturating_sub(self.ty.lane.bits());
        self.as_splat().map(|bits| (bits << unused) as i64 >> unused)
    }

    /// Whether it means something only in the function that computes it.
    pub(crate) fn is_register(self) -> bool {
        matches!(self.value, Value::Register(_))
    }
}

/// Items with commas between them.
pub(crate) fn list(items: impl IntoIterator<Item: fmt::Display>) -> String {
    items.into_iter().join(", ")
}

pub(crate) fn struct_type(fields: impl IntoIterator<Item: fmt::Display>) -> String {
    format!("{{ {} }}", list(fields))
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int(bits) => return write!(f, "i{bits}"),
            Self::Half => "half",
            Self::BFloat => "bfloat",
            Self::Float => "float",
            Self::Double => "double",
            Self::Ptr => "ptr",
        })
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            Some(lanes) if self.scalable => write!(f, "<vscale x {lanes} x {}>", self.lane),
            Some(lanes) => write!(f, "<{lanes} x {}>", self.lane),
            None => self.lane.fmt(f),
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            write!(f, "{} ", self.ty)?;
        }
        let Ty { lane, lanes, .. } = self.ty;
        match (self.value, lane) {
            (Value::Register(number), _) => write!(f, "%v{number}"),
            (Value::Poison, _) => f.write_str("poison"),
            (Value::Splat(0), _) if lanes.is_some() => f.write_str("zeroinitializer"),
            (Value::Splat(bits), _) if lanes.is_some() => {
                write!(f, "splat ({})", Ty::scalar(lane).splat(bits))
            }
            (Value::Splat(_), Lane::Ptr) => f.write_str("null"),
            (Value::Splat(bits), Lane::Int(1)) => write!(f, "{}", bits != 0),
            (Value::Splat(_), Lane::Int(_)) => write!(f, "{}", self.as_int().unwrap_or_default()),
            (Value::Splat(bits), Lane::Half) => write!(f, "0xH{bits:04X}"),
            (Value::Splat(bits), Lane::BFloat) => write!(f, "0xR{bits:04X}"),
            (Value::Splat(bits), Lane::Float) => write!(f, "0x{:016X}", as_double(bits)),
            (Value::Splat(bits), Lane::Double) => write!(f, "0x{bits:016X}"),
        }
    }
}

/// LLVM spells a `float` as the `double` of equal value. A cast would not keep a NaN's payload.
fn as_double(bits: u64) -> u64 {
    match f32::from_bits(bits as u32) {
        value if value.is_nan() => (bits >> 31 << 63) | (0x7ff << 52) | ((bits & 0x7f_ffff) << 29),
        value => f64::from(value).to_bits(),
    }
}
