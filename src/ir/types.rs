//! MLIR's builtin types.

use std::fmt;
use std::sync::Arc;

/// The most axes of a type, and the most loops of a structured op. A 3-D depthwise convolution
/// has 9 loops, and packing every axis doubles a rank.
pub(crate) const MAX_RANK: usize = 32;

/// The type of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// A signless integer of 1 to 64 bits, such as `i32`. `i1` is the boolean.
    Int(u8),
    /// A signed integer, such as `si32`.
    Signed(u8),
    /// An unsigned integer, such as `ui8`.
    Unsigned(u8),
    /// The type of sizes and positions: 64 bits.
    Index,
    /// IEEE half precision.
    F16,
    /// The upper half of an `f32`.
    BF16,
    /// IEEE single precision.
    F32,
    /// IEEE double precision.
    F64,
}

impl ElementType {
    pub(crate) const BOOL: Self = Self::Int(1);
    pub(crate) const I32: Self = Self::Int(32);
    pub(crate) const I64: Self = Self::Int(64);

    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Signed(bits) | Self::Unsigned(bits) => bits.into(),
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::Index | Self::F64 => 64,
        }
    }

    /// The bytes that one element takes in a [`Tensor`](crate::Tensor): 1, 2, 4 or 8.
    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8).next_power_of_two() as usize
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }
}

/// A ranked tensor type. A size of `None` is dynamic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TensorType {
    pub(crate) shape: Vec<Option<u64>>,
    pub(crate) element: ElementType,
}

impl TensorType {
    pub(crate) fn static_shape(&self) -> Option<Vec<u64>> {
        self.shape.iter().copied().collect()
    }
}

/// A vector type. The size of a scalable axis is multiplied by `vscale`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VectorType {
    pub(crate) shape: Vec<u64>,
    /// One flag for each axis.
    pub(crate) scalable: Vec<bool>,
    pub(crate) element: ElementType,
}

/// The size of an axis of a vector, and whether it is scalable.
pub(crate) type Axis = (u64, bool);

impl VectorType {
    pub(crate) fn axis(&self, axis: usize) -> Axis {
        (self.shape[axis], self.scalable[axis])
    }

    pub(crate) fn axes(&self) -> Vec<Axis> {
        (0..self.shape.len()).map(|axis| self.axis(axis)).collect()
    }

    /// The type of what fixing the first `axes` axes leaves: a scalar if those are all.
    pub(crate) fn inner(&self, axes: usize) -> Type {
        if axes >= self.shape.len() {
            return self.element.into();
        }
        Type::of_axes(self.axes().split_off(axes), self.element)
    }
}

/// A `strided<[...], offset: ...>` layout, in elements. `None` is dynamic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Strided {
    pub(crate) strides: Vec<Option<i64>>,
    pub(crate) offset: Option<i64>,
}

/// A ranked memref type. Without a layout it is contiguous and row-major.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MemRefType {
    pub(crate) shape: Vec<Option<u64>>,
    /// A scalar or a vector type.
    pub(crate) element: Type,
    pub(crate) layout: Option<Strided>,
}

impl MemRefType {
    /// The layout, spelled out where it is implied.
    pub(crate) fn strided(&self) -> Strided {
        self.layout.clone().unwrap_or_else(|| {
            let product = |sizes: &[Option<u64>]| {
                sizes.iter().try_fold(1_i64, |product, &size| product.checked_mul(size? as i64))
            };
            let strides = (1..=self.shape.len()).map(|next| product(&self.shape[next..]));
            Strided { strides: strides.collect(), offset: Some(0) }
        })
    }
}

/// The type of an SSA value. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Scalar(ElementType),
    Tensor(Arc<TensorType>),
    Vector(Arc<VectorType>),
    MemRef(Arc<MemRefType>),
    /// Any other type, as its MLIR text with aliases expanded.
    Opaque(Arc<str>),
}

impl Type {
    pub(crate) const INDEX: Self = Self::Scalar(ElementType::Index);
    pub(crate) const BOOL: Self = Self::Scalar(ElementType::BOOL);

    pub(crate) fn tensor(shape: impl Into<Vec<Option<u64>>>, element: ElementType) -> Self {
        Self::Tensor(Arc::new(TensorType { shape: shape.into(), element }))
    }

    /// A vector of fixed size.
    pub(crate) fn vector(shape: impl Into<Vec<u64>>, element: ElementType) -> Self {
        let shape = shape.into();
        Self::Vector(Arc::new(VectorType { scalable: vec![false; shape.len()], shape, element }))
    }

    /// The vector with these axes.
    pub(crate) fn of_axes(axes: impl IntoIterator<Item = Axis>, element: ElementType) -> Self {
        let (shape, scalable) = axes.into_iter().unzip();
        Self::Vector(Arc::new(VectorType { shape, scalable, element }))
    }

    /// A contiguous, row-major memref.
    pub(crate) fn memref(shape: impl Into<Vec<Option<u64>>>, element: ElementType) -> Self {
        let element = element.into();
        Self::MemRef(Arc::new(MemRefType { shape: shape.into(), element, layout: None }))
    }

    pub(crate) fn as_scalar(&self) -> Option<ElementType> {
        if let Self::Scalar(element) = self { Some(*element) } else { None }
    }

    pub(crate) fn as_tensor(&self) -> Option<&TensorType> {
        if let Self::Tensor(tensor) = self { Some(tensor) } else { None }
    }

    pub(crate) fn as_vector(&self) -> Option<&VectorType> {
        if let Self::Vector(vector) = self { Some(vector) } else { None }
    }

    pub(crate) fn as_memref(&self) -> Option<&MemRefType> {
        if let Self::MemRef(memref) = self { Some(memref) } else { None }
    }

    /// The sizes of a ranked tensor or memref.
    pub(crate) fn sizes(&self) -> Option<&[Option<u64>]> {
        match self {
            Self::Tensor(tensor) => Some(&tensor.shape),
            Self::MemRef(memref) => Some(&memref.shape),
            _ => None,
        }
    }

    /// Whether this is a `tensor<*x...>` or a `memref<*x...>`.
    pub(crate) fn is_unranked(&self) -> bool {
        matches!(self, Self::Opaque(text) if text.starts_with("tensor<*") || text.starts_with("memref<*"))
    }

    /// The array that carries a value of this type into or out of a program. The axes of a memref's
    /// vectors follow its own, and `vscale` is 1.
    pub(crate) fn as_array(&self) -> Option<TensorType> {
        let shape = match self {
            Self::Vector(vector) => vector.shape.iter().copied().map(Some).collect(),
            Self::MemRef(memref) => [&memref.shape[..], &memref.element.as_array()?.shape].concat(),
            _ => self.sizes().unwrap_or_default().to_vec(),
        };
        Some(TensorType { shape, element: self.element()? })
    }

    /// The type of the numbers that a value of this type holds.
    pub(crate) fn element(&self) -> Option<ElementType> {
        match self {
            Self::Scalar(element) => Some(*element),
            Self::Tensor(tensor) => Some(tensor.element),
            Self::Vector(vector) => Some(vector.element),
            Self::MemRef(memref) => memref.element.element(),
            Self::Opaque(_) => None,
        }
    }

    /// A scalar, tensor or vector type of the same shape with another element type.
    pub(crate) fn with_element(&self, element: ElementType) -> Self {
        match self {
            Self::Tensor(tensor) => Self::tensor(tensor.shape.clone(), element),
            Self::Vector(vector) => {
                Self::Vector(Arc::new(VectorType { element, ..VectorType::clone(vector) }))
            }
            _ => element.into(),
        }
    }
}

impl From<ElementType> for Type {
    fn from(element: ElementType) -> Self {
        Self::Scalar(element)
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Signed(bits) => write!(f, "si{bits}"),
            Self::Unsigned(bits) => write!(f, "ui{bits}"),
            Self::Index => f.write_str("index"),
            Self::F16 => f.write_str("f16"),
            Self::BF16 => f.write_str("bf16"),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
        }
    }
}

/// A number, or `?` for a dynamic one.
fn or_dynamic(number: Option<impl ToString>) -> String {
    number.map_or_else(|| "?".to_owned(), |number| number.to_string())
}

fn sizes(shape: &[Option<u64>]) -> String {
    shape.iter().map(|&size| or_dynamic(size) + "x").collect()
}

impl fmt::Display for Strided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let strides: Vec<_> = self.strides.iter().map(|&stride| or_dynamic(stride)).collect();
        write!(f, "strided<[{}]", strides.join(", "))?;
        if self.offset != Some(0) {
            write!(f, ", offset: {}", or_dynamic(self.offset))?;
        }
        f.write_str(">")
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tensor<{}{}>", sizes(&self.shape), self.element)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(element) => element.fmt(f),
            Self::Tensor(tensor) => tensor.fmt(f),
            Self::Vector(vector) => {
                f.write_str("vector<")?;
                for (size, &scalable) in vector.shape.iter().zip(&vector.scalable) {
                    if scalable { write!(f, "[{size}]x")? } else { write!(f, "{size}x")? }
                }
                write!(f, "{}>", vector.element)
            }
            Self::MemRef(memref) => {
                write!(f, "memref<{}{}", sizes(&memref.shape), memref.element)?;
                if let Some(layout) = &memref.layout {
                    write!(f, ", {layout}")?;
                }
                f.write_str(">")
            }
            Self::Opaque(text) => f.write_str(text),
        }
    }
}
