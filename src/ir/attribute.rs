//! The constant data that ops carry.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{AffineMap, AffineSet, ElementType, Elements, Scalar, Type};

/// Stands for an operand in a list of static sizes, offsets or strides, as in MLIR.
pub(crate) const DYNAMIC: i64 = i64::MIN;

/// Attributes by name, in the order that MLIR prints them.
pub(crate) type Attributes = BTreeMap<String, Attribute>;

/// A constant attached to an op.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Attribute {
    Unit,
    /// An integer, a float or (as `i1`) a boolean.
    Scalar(Scalar),
    String(Arc<str>),
    /// A reference such as `@main`, without its `@`.
    Symbol(Arc<str>),
    Type(Type),
    /// A function type: its inputs and its results.
    Signature(Vec<Type>, Vec<Type>),
    Array(Vec<Attribute>),
    /// `array<i64: 1, 2>`, with its element type.
    Ints(ElementType, Vec<i64>),
    Dictionary(Attributes),
    Map(AffineMap),
    Set(AffineSet),
    /// `dense<...>` or `dense_resource<...>`.
    Elements(Elements),
    /// `#name<body>`: `#linalg.iterator_type<parallel>` has the name `linalg.iterator_type`.
    Dialect {
        name: Arc<str>,
        body: Arc<str>,
    },
    /// Any other attribute, as its MLIR text with aliases expanded.
    Opaque(Arc<str>),
}

impl Attribute {
    /// An `i64`.
    pub(crate) fn int(value: i64) -> Self {
        Self::Scalar(Scalar::int(ElementType::I64, value))
    }

    /// An `array<i64: ...>`.
    pub(crate) fn ints(values: impl IntoIterator<Item = i64>) -> Self {
        Self::Ints(ElementType::I64, values.into_iter().collect())
    }

    pub(crate) fn dialect(name: &str, body: &str) -> Self {
        Self::Dialect { name: name.into(), body: body.into() }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        match self {
            Self::Scalar(scalar) if !scalar.element().is_float() => Some(scalar.signed()),
            _ => None,
        }
    }

    /// The integers of an `array<...>`, a `[...]` or a short `dense<...>`.
    pub(crate) fn as_ints(&self) -> Option<Vec<i64>> {
        match self {
            Self::Ints(_, values) => Some(values.clone()),
            Self::Array(items) => items.iter().map(Self::as_int).collect(),
            Self::Elements(elements) => elements.as_ints(),
            _ => None,
        }
    }

    /// The text of a string, the name of a symbol or the body of a dialect attribute.
    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Symbol(text) | Self::Dialect { body: text, .. } => {
                Some(text)
            }
            _ => None,
        }
    }

    pub(crate) fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub(crate) fn as_map(&self) -> Option<&AffineMap> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    pub(crate) fn as_set(&self) -> Option<&AffineSet> {
        if let Self::Set(set) = self { Some(set) } else { None }
    }
}
