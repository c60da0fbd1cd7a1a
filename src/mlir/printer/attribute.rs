//! Attributes, and the numbers, strings and function types in them.

use std::fmt::{self, Display, Write};

use itertools::Itertools;

use super::{Printer, map_alias};
use crate::ir::{Attribute, ElementType, Elements, ElementsData, Scalar, Tensor, Type};
use crate::mlir::lexer;

/// A constant with more elements is written in hex, as upstream writes it.
const MAX_LISTED_ELEMENTS: usize = 100;

/// A string in quotes, with escapes.
pub(crate) struct Quoted<T>(pub(crate) T);

impl<T: AsRef<[u8]>> Display for Quoted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0.as_ref() {
            match byte {
                b'\\' => f.write_str("\\\\")?,
                b' '..=b'~' if byte != b'"' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}

/// A name, in quotes unless it is a bare identifier.
pub(super) struct Key<'a>(pub(super) &'a str);

impl Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = self.0.bytes();
        let bare = bytes.next().is_some_and(lexer::starts_word) && bytes.all(lexer::continues_word);
        if bare { f.write_str(self.0) } else { Quoted(self.0).fmt(f) }
    }
}

/// A name after its `@`.
pub(crate) struct Symbol<'a>(pub(crate) &'a str);

impl Display for Symbol<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", Key(self.0))
    }
}

/// The types after an arrow: in parentheses, unless there is one and it is no function type.
pub(crate) struct Results<'a>(pub(crate) &'a [Type]);

impl Display for Results<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [Type::Opaque(text)] if text.starts_with('(') => write!(f, "({text})"),
            [ty] => ty.fmt(f),
            types => write!(f, "({})", types.iter().format(", ")),
        }
    }
}

/// `(inputs) -> results`.
pub(crate) struct Signature<'a>(pub(crate) &'a [Type], pub(crate) &'a [Type]);

impl Display for Signature<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}) -> {}", self.0.iter().format(", "), Results(self.1))
    }
}

/// A number without its type, in a form that reads back as the same bits.
struct Literal(Scalar);

impl Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, value) = (self.0.element(), self.0.to_f64());
        if element == ElementType::BOOL {
            return (self.0.bits() == 1).fmt(f);
        } else if !element.is_float() {
            return self.0.fmt(f);
        } else if !value.is_finite() {
            return write!(f, "0x{:01$X}", self.0.bits(), 2 * element.bytes());
        }
        // Upstream's six decimals where they suffice, and otherwise the fewest that do.
        let exact = |text: &String| text.parse().is_ok_and(|v| Scalar::float(element, v) == self.0);
        let text = (6..16).map(|decimals| format!("{value:.decimals$e}")).find(exact);
        let text = text.unwrap_or_else(|| format!("{value:.16e}"));
        let (digits, exponent) = text.split_once('e').ok_or(fmt::Error)?;
        write!(f, "{digits}e{:+03}", exponent.parse::<i32>().map_err(|_| fmt::Error)?)
    }
}

impl Printer {
    pub(crate) fn attribute(&mut self, attribute: &Attribute) -> &mut Self {
        match attribute {
            Attribute::Unit => self.put("unit"),
            Attribute::Scalar(value) => match value.element() {
                ElementType::BOOL => self.put(Literal(*value)),
                element => self.put(Literal(*value)).put(" : ").put(element),
            },
            Attribute::String(text) => self.put(Quoted(&**text)),
            Attribute::Symbol(name) => self.put(Symbol(name)),
            Attribute::Type(ty) => self.put(ty),
            Attribute::Signature(inputs, results) => self.put(Signature(inputs, results)),
            Attribute::Array(items) => self.put("[").separated(items, Self::array_item).put("]"),
            Attribute::Ints(element, values) => {
                let literals = values.iter().map(|&value| Literal(Scalar::int(*element, value)));
                self.put("array<").put(element).put(if values.is_empty() { "" } else { ": " });
                self.put(literals.format(", ")).put(">")
            }
            Attribute::Dictionary(entries) => self.dictionary(entries),
            Attribute::Set(set) => self.put("affine_set<").put(set).put(">"),
            Attribute::Map(map) => {
                let known = self.maps.get_index_of(map);
                let index = known.unwrap_or_else(|| self.maps.insert_full(map.clone()).0);
                self.put(map_alias(index))
            }
            Attribute::Elements(elements) => self.elements(elements).put(" : ").put(&elements.ty),
            Attribute::Dialect { name, body } => self.put(format_args!("#{name}<{body}>")),
            Attribute::Opaque(text) => self.put(text),
        }
    }

    fn array_item(&mut self, item: &Attribute) -> &mut Self {
        match item {
            Attribute::Scalar(value) if value.element() == ElementType::I64 => self.put(value),
            _ => self.attribute(item),
        }
    }

    /// `{name = value, flag}`.
    pub(crate) fn dictionary<'a>(
        &mut self,
        entries: impl IntoIterator<Item = (&'a String, &'a Attribute)>,
    ) -> &mut Self {
        self.put("{").separated(entries, |p, (name, value)| match value {
            Attribute::Unit => p.put(Key(name)),
            _ => p.put(Key(name)).put(" = ").attribute(value),
        });
        self.put("}")
    }

    /// A constant without its type.
    pub(crate) fn elements(&mut self, elements: &Elements) -> &mut Self {
        match &elements.data {
            ElementsData::Splat(value) => self.put("dense<").put(Literal(*value)),
            ElementsData::Dense(tensor) => self.put("dense<").tensor(tensor, &elements.shape()),
            ElementsData::Resource(resource) => {
                let name = self.resources.name(resource);
                self.put("dense_resource<").put(Key(&name))
            }
        }
        .put(">")
    }

    fn tensor(&mut self, tensor: &Tensor, shape: &[usize]) -> &mut Self {
        let element = tensor.element_type();
        // MLIR packs other widths differently from a `Tensor`.
        let fills_its_bytes = element.bits() as usize == 8 * element.bytes();
        if let Some(value) = tensor.as_splat() {
            return self.put(Literal(value));
        }
        match tensor.len() {
            0 => self,
            count if count > MAX_LISTED_ELEMENTS && fills_its_bytes => {
                self.put("\"0x");
                self.blobs.push((self.text.len(), tensor.clone()));
                self.put("\"")
            }
            _ => self.rows(tensor, shape, 0),
        }
    }

    /// The part of `tensor` of this `shape` that is at `index` among such parts.
    fn rows(&mut self, tensor: &Tensor, shape: &[usize], index: usize) -> &mut Self {
        let Some((&size, inner)) = shape.split_first() else {
            return self.put(Literal(tensor.get(index)));
        };
        self.put("[").separated(0..size, |p, row| p.rows(tensor, inner, index * size + row));
        self.put("]")
    }
}
