//! Types. One that the IR has no structure for is kept as its text.

use std::sync::Arc;

use itertools::Itertools;

use super::Parser;
use super::token::ascii;
use crate::ir::{
    AffineMap, Attribute, ElementType, MAX_RANK, MemRefType, Strided, Type, VectorType,
};
use crate::mlir::lexer;
use crate::mlir::printer::Signature;
use crate::{Error, Result};

/// The sizes of a shaped type, as in `4x?x[8]x`.
#[derive(Default)]
struct Shape {
    unranked: bool,
    sizes: Vec<Option<u64>>,
    scalable: Vec<bool>,
}

/// The type of the elements of a tensor, vector or memref, even of one that is kept as text.
pub(crate) fn element_of(ty: &Type) -> Option<Type> {
    match ty {
        Type::Scalar(_) => None,
        Type::Tensor(_) | Type::Vector(_) => ty.element().map(Type::Scalar),
        Type::MemRef(memref) => Some(memref.element.clone()),
        Type::Opaque(text) => {
            let mut parser = Parser::new(text.as_bytes());
            parser.keyword(&["tensor", "vector", "memref"]).ok()?;
            parser.expect("<").and_then(|()| parser.shape()).and_then(|_| parser.ty()).ok()
        }
    }
}

/// The scalar type called `name`, if it is one.
fn scalar_type(name: &str) -> Option<Type> {
    let element = match name {
        "index" => ElementType::Index,
        "f16" => ElementType::F16,
        "bf16" => ElementType::BF16,
        "f32" => ElementType::F32,
        "f64" => ElementType::F64,
        "none" | "tf32" | "f80" | "f128" => return Some(Type::Opaque(name.into())),
        _ if matches!(name.get(..3), Some("f4E" | "f6E" | "f8E")) => {
            return Some(Type::Opaque(name.into()));
        }
        _ => {
            let (sign, width) = name.split_once('i')?;
            let kind = match sign {
                "" => ElementType::Int,
                "s" => ElementType::Signed,
                "u" => ElementType::Unsigned,
                _ => return None,
            };
            match width.parse::<u32>().ok()? {
                bits @ 1..=64 => kind(bits as u8),
                _ => return Some(Type::Opaque(name.into())),
            }
        }
    };
    Some(element.into())
}

impl Parser<'_> {
    pub(crate) fn ty(&mut self) -> Result<Type> {
        self.optional_type()?.ok_or_else(|| self.expected("a type"))
    }

    pub(super) fn optional_type(&mut self) -> Result<Option<Type>> {
        self.nested(|p| {
            let start = p.position();
            let token = ascii(p.peek_token());
            let text = match token {
                "tensor" | "vector" | "memref" => return p.shaped_type(token).map(Some),
                "complex" | "tuple" => {
                    p.expect(token)?;
                    format!("{token}<{}>", p.list("<", ">", Self::ty)?.iter().format(", "))
                }
                "(" => {
                    let (inputs, results) = p.signature()?;
                    Signature(&inputs, &results).to_string()
                }
                _ if p.peek() == b'!' => {
                    if let Some(Attribute::Type(ty)) = p.alias()? {
                        return Ok(Some(ty));
                    }
                    p.sigil_name(b'!', "a type")?;
                    if p.sees("<") {
                        p.bracketed("<")?;
                    }
                    p.expanded_since(start)?
                }
                _ => return Ok(scalar_type(token).inspect(|_| p.seek(p.at + token.len()))),
            };
            Ok(Some(Type::Opaque(text.into())))
        })
    }

    /// `(inputs) -> results`.
    pub(crate) fn signature(&mut self) -> Result<(Vec<Type>, Vec<Type>)> {
        let inputs = self.list("(", ")", Self::ty)?;
        if !self.sees("->") {
            return Err(self.expected("`->`"));
        }
        Ok((inputs, self.arrow_types()?))
    }

    /// `-> type`, `-> (types)` or nothing.
    pub(crate) fn arrow_types(&mut self) -> Result<Vec<Type>> {
        match self.eat("->") {
            false => Ok(Vec::new()),
            true if self.sees("(") => self.list("(", ")", Self::ty),
            true => Ok(vec![self.ty()?]),
        }
    }

    fn shaped_type(&mut self, kind: &str) -> Result<Type> {
        self.expect(kind)?;
        self.expect("<")?;
        let start = self.position();
        let Shape { unranked, sizes, scalable } = self.shape()?;
        let written_shape = self.since(start);
        let problem = match kind {
            "vector" if unranked || sizes.iter().any(|size| size.unwrap_or(0) == 0) => {
                Some("the sizes of a vector must be positive constants")
            }
            "tensor" | "memref" if scalable.contains(&true) => {
                Some("only a vector can have a scalable size")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(Error::invalid(problem).at(start));
        }
        let element = self.ty()?;
        let (layout, others) = self.type_parameters(sizes.len())?;
        self.expect(">")?;

        let plain = !unranked && others.is_empty();
        Ok(match (kind, &element) {
            ("memref", Type::Scalar(_) | Type::Vector(_)) if plain => {
                Type::MemRef(Arc::new(MemRefType { shape: sizes, element, layout }))
            }
            ("tensor", &Type::Scalar(element)) if plain && layout.is_none() => {
                Type::tensor(sizes, element)
            }
            ("vector", &Type::Scalar(element)) if plain && layout.is_none() => {
                let shape = sizes.into_iter().flatten().collect();
                Type::Vector(Arc::new(VectorType { shape, scalable, element }))
            }
            _ => {
                // Types compare by this text, so it must not depend on how they were spaced.
                let tokens = lexer::tokens(written_shape, 0);
                let shape: String = tokens.map(|token| ascii(&written_shape[token])).collect();
                let layout = layout.map_or(String::new(), |layout| format!(", {layout}"));
                Type::Opaque(format!("{kind}<{shape}{element}{layout}{others}>").into())
            }
        })
    }

    fn shape(&mut self) -> Result<Shape> {
        let start = self.position();
        let mut shape = Shape { unranked: self.eat("*"), ..Shape::default() };
        if shape.unranked {
            return self.times().map(|()| shape);
        }
        while matches!(self.peek(), b'0'..=b'9' | b'?' | b'[') {
            let scalable = self.eat("[");
            shape.sizes.push(if self.eat("?") { None } else { Some(self.size()?) });
            shape.scalable.push(scalable);
            if scalable {
                self.expect("]")?;
            }
            self.times()?;
        }
        let rank = shape.sizes.len();
        if rank > MAX_RANK {
            let message = format!("this type has {rank} axes, over the limit of {MAX_RANK}");
            return Err(Error::unsupported(message).at(start));
        }
        Ok(shape)
    }

    /// Decimal digits alone: in a shape, `0x4` is two sizes.
    fn size(&mut self) -> Result<u64> {
        let end = lexer::run_end(self.text, self.at, |byte| byte.is_ascii_digit());
        let size: i64 = ascii(&self.text[self.at..end])
            .parse()
            .map_err(|_| self.expected("a size below 2^63"))?;
        self.seek(end);
        Ok(size.unsigned_abs())
    }

    /// The `x` after a size, which is no token: it runs on into what follows.
    fn times(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("`x`"));
        }
        self.seek(self.at + 1);
        Ok(())
    }

    /// What follows the element type: a strided layout, and the text of any other parameters.
    fn type_parameters(&mut self, rank: usize) -> Result<(Option<Strided>, String)> {
        let (mut layout, mut others) = (None, String::new());
        while self.eat(",") {
            let start = self.position();
            match self.attribute()? {
                Attribute::Opaque(text) if text.starts_with("strided<") => {
                    layout = Some(Parser::new(text.as_bytes()).strided()?);
                }
                Attribute::Map(map) if map == AffineMap::identity(rank) => {}
                _ => others.extend([", ", &self.expanded_since(start)?]),
            }
            if layout.as_ref().is_some_and(|layout| layout.strides.len() != rank) {
                return Err(Error::invalid(format!("expected {rank} strides")).at(start));
            }
        }
        Ok((layout, others))
    }

    pub(super) fn strided(&mut self) -> Result<Strided> {
        let number = |p: &mut Self| if p.eat("?") { Ok(None) } else { p.integer().map(Some) };
        self.expect("strided")?;
        self.expect("<")?;
        let mut layout = Strided { strides: self.list("[", "]", number)?, offset: Some(0) };
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            layout.offset = number(self)?;
        }
        self.expect(">")?;
        Ok(layout)
    }
}
