//! Tensors in memory that someone else owns, and the Rust types of their elements.

use std::fmt;

use zerocopy::{IntoBytes, TryFromBytes};

use super::{ElementType, Scalar, Tensor, Type};
use crate::{Error, Result};

/// A Rust type that stands for an [`ElementType`]: `bool`, `f32`, `f64`, and the integers of up to
/// 64 bits. `i32` stands for `i32` and `si32`, `u32` for `ui32`, and `i64` also for `index`.
pub trait Element: sealed::Plain {
    /// The type of a tensor that is made of these.
    const TYPE: ElementType;
}

mod sealed {
    #[allow(unreachable_pub, reason = "a public trait needs it, but nobody may implement it")]
    pub trait Plain: Copy + Send + Sync + 'static {
        fn bytes_of(values: &[Self]) -> &[u8];
        fn slice_of(bytes: &[u8]) -> Option<&[Self]>;
    }
}

macro_rules! elements {
    ($($rust:ty => $element:expr,)*) => {$(
        impl Element for $rust {
            const TYPE: ElementType = $element;
        }

        impl sealed::Plain for $rust {
            fn bytes_of(values: &[Self]) -> &[u8] {
                values.as_bytes()
            }

            fn slice_of(bytes: &[u8]) -> Option<&[Self]> {
                if bytes.is_empty() { Some(&[]) } else { <[Self]>::try_ref_from_bytes(bytes).ok() }
            }
        }
    )*};
}

elements! {
    bool => ElementType::Int(1),
    i8 => ElementType::Int(8),
    i16 => ElementType::Int(16),
    i32 => ElementType::Int(32),
    i64 => ElementType::Int(64),
    u8 => ElementType::Unsigned(8),
    u16 => ElementType::Unsigned(16),
    u32 => ElementType::Unsigned(32),
    u64 => ElementType::Unsigned(64),
    f32 => ElementType::F32,
    f64 => ElementType::F64,
}

impl ElementType {
    /// Whether the bytes of a tensor of `other` are, as they stand, the same numbers in this type.
    pub(crate) fn is_held_by(self, other: Self) -> bool {
        match self {
            Self::Index if other == Self::I64 => true,
            Self::Signed(bits @ (8 | 16 | 32 | 64)) if other == Self::Int(bits) => true,
            _ => self == other,
        }
    }
}

/// A [`Tensor`] that borrows its shape and its bytes. Making one neither copies nor allocates.
///
/// See [`Compiled::call_borrowed`](crate::Compiled::call_borrowed) for its use.
#[derive(Clone, Copy)]
pub struct TensorView<'a> {
    pub(super) element: ElementType,
    pub(super) shape: &'a [usize],
    pub(super) bytes: &'a [u8],
}

impl<'a> TensorView<'a> {
    /// Sees `bytes`, at any alignment, as elements in row-major order.
    ///
    /// # Errors
    /// If there are not exactly as many bytes as the shape needs, the sizes other than zero multiply
    /// to over 2⁴⁸, or an integer has a width other than 1 to 64 bits.
    pub fn new(element: ElementType, shape: &'a [usize], bytes: &'a [u8]) -> Result<Self> {
        if !(1..=64).contains(&element.bits()) {
            return Err(Error::invalid(format!("an integer has 1 to 64 bits, unlike {element}")));
        }
        match (Tensor::byte_count(element, shape)?, bytes.len()) {
            (needed, found) if needed == found => Ok(Self { element, shape, bytes }),
            (needed, found) => Err(Error::invalid(format!(
                "a tensor of {element} with shape {shape:?} needs {needed} bytes, not {found}"
            ))),
        }
    }

    /// Sees `values` as elements in row-major order.
    ///
    /// # Errors
    /// If there are not exactly as many values as the shape needs.
    pub fn from_slice<T: Element>(shape: &'a [usize], values: &'a [T]) -> Result<Self> {
        Self::new(T::TYPE, shape, T::bytes_of(values))
    }

    /// The type of each element.
    pub fn element_type(self) -> ElementType {
        self.element
    }

    /// The size of each axis.
    pub fn shape(self) -> &'a [usize] {
        self.shape
    }

    /// The elements' bytes, in row-major order.
    pub fn as_bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// A copy that owns its bytes.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn to_tensor(self) -> Result<Tensor> {
        Tensor::build(self.element, self.shape, |bytes| {
            bytes.copy_from_slice(self.bytes);
            if self.element == ElementType::BOOL {
                bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
            }
            Ok(())
        })
    }

    /// Whether generated code can read the bytes where they are. It takes an element to be aligned
    /// to its size, and reads only the lowest bit of a boolean.
    pub(crate) fn is_canonical(self) -> bool {
        match self.element {
            ElementType::BOOL => self.bytes.iter().fold(0, |bits, byte| bits | byte) <= 1,
            _ => self.is_aligned(),
        }
    }

    /// The element at a row-major position.
    pub(super) fn get(self, position: usize) -> Scalar {
        match self.element {
            ElementType::BOOL => Scalar::bool(self.bytes[position] != 0),
            element => Scalar::load(element, self.bytes, position),
        }
    }

    pub(crate) fn is_aligned(self) -> bool {
        self.bytes.is_empty() || self.bytes.as_ptr().addr() & (self.element.bytes() - 1) == 0
    }

    /// The same bytes as another type of the same size.
    pub(crate) fn retyped(self, element: ElementType) -> Self {
        assert_eq!(element.bytes(), self.element.bytes());
        Self { element, ..self }
    }

    pub(crate) fn ty(self) -> Type {
        let shape: Vec<_> = self.shape.iter().map(|&size| Some(size as u64)).collect();
        Type::tensor(shape, self.element)
    }
}

impl<'a> From<&'a Tensor> for TensorView<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        tensor.view()
    }
}

impl fmt::Debug for TensorView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 32;
        write!(f, "{} ", self.ty())?;
        let (mut list, count) = (f.debug_list(), self.bytes.len() / self.element.bytes());
        for position in 0..count.min(SHOWN) {
            list.entry(&format_args!("{}", self.get(position)));
        }
        if count > SHOWN { list.finish_non_exhaustive() } else { list.finish() }
    }
}
