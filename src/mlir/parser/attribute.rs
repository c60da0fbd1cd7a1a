//! Attributes, and the numbers in them. One that the IR has no structure for is kept as its text.

use super::Parser;
use super::token::{ascii, quote};
use crate::error::Position;
use crate::ir::{Attribute, Attributes, ElementType, Op, Scalar, Type};
use crate::mlir::printer::Quoted;
use crate::{Error, Result};

/// The number that `digits` spell, with or without a minus sign, if `element` can hold it.
fn number(negative: bool, digits: &str, element: ElementType) -> Option<Scalar> {
    let hex = digits.strip_prefix("0x");
    if element.is_float() && hex.is_none() {
        // MLIR rounds to `f64` first, and then to the type.
        let value: f64 = digits.parse().ok().filter(|_| digits.contains('.'))?;
        return Some(Scalar::float(element, if negative { -value } else { value }));
    }
    let magnitude = hex.map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok()?;
    let value = if negative { -i128::from(magnitude) } else { magnitude.into() };
    let half = 1 << (element.bits() - 1);
    let range = match element {
        ElementType::Int(_) => -half..2 * half,
        ElementType::Signed(_) | ElementType::Index => -half..half,
        _ => 0..2 * half,
    };
    range.contains(&value).then(|| Scalar::from_bits(element, value as u64))
}

impl Parser<'_> {
    /// A number of a known type, written without it.
    pub(crate) fn scalar(&mut self, element: ElementType) -> Result<Scalar> {
        if element.bits() == 1 && (self.sees("true") || self.sees("false")) {
            return Ok(Scalar::from_bits(element, (self.word() == Some("true")).into()));
        }
        let start = self.position();
        let negative = self.eat("-");
        let digits = self.unsigned_number()?;
        number(negative, digits, element).ok_or_else(|| {
            let lacks_point = element.is_float() && !digits.starts_with("0x");
            let hint = if lacks_point { ": a float needs a decimal point" } else { "" };
            let found = quote(self.since(start));
            Error::invalid(format!("{found} is not a valid `{element}`{hint}")).at(start)
        })
    }

    pub(crate) fn integer(&mut self) -> Result<i64> {
        Ok(self.scalar(ElementType::I64)?.signed())
    }

    pub(crate) fn attribute(&mut self) -> Result<Attribute> {
        Ok(self.typed_attribute()?.0)
    }

    /// An attribute, and its type if it has one.
    pub(crate) fn typed_attribute(&mut self) -> Result<(Attribute, Option<Type>)> {
        let (attribute, written) = self.nested(|p| match p.peek() {
            b'-' | b'0'..=b'9' => p.number_attribute(),
            b'"' | b'#' => p.string_or_dialect_attribute(),
            _ if p.sees("dense") || p.sees("dense_resource") || p.sees("sparse") => {
                p.elements(None).map(|(elements, ty)| (elements, Some(ty)))
            }
            _ => Ok((p.untyped_attribute()?, None)),
        })?;
        let ty = match &attribute {
            Attribute::Scalar(scalar) => Some(scalar.element().into()),
            Attribute::Elements(elements) => Some(elements.ty.clone()),
            _ => written,
        };
        Ok((attribute, ty))
    }

    pub(super) fn opaque_since(&mut self, start: Position) -> Result<Attribute> {
        Ok(Attribute::Opaque(self.expanded_since(start)?.into()))
    }

    fn optional_colon_type(&mut self) -> Result<Option<Type>> {
        self.eat(":").then(|| self.ty()).transpose()
    }

    fn number_attribute(&mut self) -> Result<(Attribute, Option<Type>)> {
        let start = self.position();
        self.eat("-");
        let is_float = self.unsigned_number()?.contains('.');
        let implied = if is_float { ElementType::F64 } else { ElementType::I64 };
        let attribute = match self.optional_colon_type()?.unwrap_or(implied.into()) {
            Type::Scalar(element) => self.reread(start, |p| p.scalar(element))?,
            ty @ Type::Opaque(_) => return Ok((self.opaque_since(start)?, Some(ty))),
            ty => {
                let message = format!("a constant of type `{ty}` is written `dense<...>`");
                return Err(Error::invalid(message).at(start));
            }
        };
        Ok((Attribute::Scalar(attribute), None))
    }

    /// Goes back to read a literal whose type came after it.
    pub(super) fn reread<T>(
        &mut self,
        literal: Position,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let resume = self.end;
        self.seek(literal.0);
        let value = read(self)?;
        self.seek(resume);
        Ok(value)
    }

    fn string_or_dialect_attribute(&mut self) -> Result<(Attribute, Option<Type>)> {
        if let Some(aliased) = self.alias()? {
            return Ok((aliased, None));
        }
        let start = self.position();
        let structured = if self.peek() == b'"' {
            Some(match String::from_utf8(self.string_bytes()?) {
                Ok(text) => Attribute::String(text.into()),
                Err(raw) => Attribute::Opaque(Quoted(raw.as_bytes()).to_string().into()),
            })
        } else {
            let name = self.sigil_name(b'#', "an attribute")?;
            if self.sees("<") {
                let body = self.bracketed("<")?;
                let body = self.aliases.expand(body).map_err(|error| error.at(start))?;
                Some(Attribute::dialect(&name[1..], &body))
            } else {
                None
            }
        };
        match (structured, self.optional_colon_type()?) {
            (Some(attribute), None) => Ok((attribute, None)),
            (_, ty) => Ok((self.opaque_since(start)?, ty)),
        }
    }

    fn untyped_attribute(&mut self) -> Result<Attribute> {
        let start = self.position();
        Ok(match ascii(self.peek_token()) {
            "[" => Attribute::Array(self.list("[", "]", Self::attribute)?),
            "{" => Attribute::Dictionary(self.dictionary()?),
            "(" => {
                self.signature().map(|(inputs, results)| Attribute::Signature(inputs, results))?
            }
            "true" | "false" => Attribute::Scalar(self.scalar(ElementType::BOOL)?),
            "unit" => self.expect("unit").map(|()| Attribute::Unit)?,
            "array" => self.dense_array()?,
            "affine_map" => {
                self.expect("affine_map")?;
                self.expect("<")?;
                let map = self.affine_map()?;
                self.expect(">")?;
                Attribute::Map(map)
            }
            "affine_set" => {
                self.expect("affine_set")?;
                self.expect("<")?;
                let set = self.affine_set()?;
                self.expect(">")?;
                Attribute::Set(set)
            }
            "strided" => Attribute::Opaque(self.strided()?.to_string().into()),
            keyword @ ("loc" | "distinct") => {
                self.expect(keyword)?;
                if keyword == "distinct" {
                    self.bracketed("[")?;
                }
                self.bracketed(if keyword == "loc" { "(" } else { "<" })?;
                self.opaque_since(start)?
            }
            _ if self.peek() == b'@' => {
                let root = self.symbol()?;
                if !self.sees("::") {
                    return Ok(Attribute::Symbol(root.into()));
                }
                while self.eat("::") {
                    self.symbol()?;
                }
                self.opaque_since(start)?
            }
            _ => {
                Attribute::Type(self.optional_type()?.ok_or_else(|| self.expected("an attribute"))?)
            }
        })
    }

    /// `array<i64: 1, 2>`.
    fn dense_array(&mut self) -> Result<Attribute> {
        let start = self.position();
        self.expect("array")?;
        let open = self.at;
        self.expect("<")?;
        let Some(element) = self.ty()?.as_scalar().filter(|element| !element.is_float()) else {
            self.seek(open);
            self.bracketed("<")?;
            return self.opaque_since(start);
        };
        let item = |p: &mut Self| p.scalar(element).map(Scalar::signed);
        let values = if self.eat(":") { self.separated(item)? } else { Vec::new() };
        self.expect(">")?;
        Ok(Attribute::Ints(element, values))
    }

    /// `{name = value, flag}`, or nothing.
    pub(crate) fn dictionary(&mut self) -> Result<Attributes> {
        let mut entries = Attributes::new();
        if self.sees("{") {
            self.list("{", "}", |p| {
                let start = p.position();
                let name = p.key()?;
                if entries.contains_key(&name) {
                    let message = format!("attribute {} is given twice", quote(name.as_bytes()));
                    return Err(Error::invalid(message).at(start));
                }
                entries.insert(name, if p.eat("=") { p.attribute()? } else { Attribute::Unit });
                Ok(())
            })?;
        }
        Ok(entries)
    }

    /// Adds a dictionary, if one is next, to the attributes of `op`. Those that are its properties
    /// move there once the whole op is read.
    pub(crate) fn attributes(&mut self, op: &mut Op) -> Result<()> {
        op.discardable.append(&mut self.dictionary()?);
        Ok(())
    }

    /// As [`Self::attributes`], after the keyword that tells the dictionary from a region.
    pub(crate) fn keyword_attributes(&mut self, op: &mut Op) -> Result<()> {
        match self.eat("attributes") {
            true if self.sees("{") => self.attributes(op),
            true => Err(self.expected("`{`")),
            false => Ok(()),
        }
    }
}
