//! Tensor and vector constants: `dense<...>`, `dense_resource<...>` and `sparse<...>`.

use rustc_hash::FxHashMap;

use super::Parser;
use super::alias::past_limit;
use crate::ir::{Attribute, ElementType, Elements, ElementsData, Scalar, Tensor, Type};
use crate::{Error, Result};

impl Parser<'_> {
    /// A constant and its type, which follows it unless it is `implied`.
    pub(crate) fn elements(&mut self, implied: Option<Type>) -> Result<(Attribute, Type)> {
        let start = self.position();
        let keywords = ["dense", "dense_resource", "sparse"];
        let keyword = keywords[self.keyword(&keywords)?];
        let literal = self.position();
        self.bracketed("<")?;
        let end = self.end;
        let is_initializer = implied.is_some();
        let ty = match implied {
            Some(ty) => ty,
            None => self.expect(":").and_then(|()| self.ty())?,
        };
        let layout = layout(&ty);
        if layout.is_none() && !matches!(ty, Type::Opaque(_)) {
            let message = format!("expected a tensor or vector of static shape, found `{ty}`");
            return Err(Error::invalid(message).at(start));
        }
        let data = match (keyword, layout) {
            ("dense_resource", _) => self.reread(literal, Self::resource_literal),
            ("dense", Some((element, shape))) => {
                self.reread(literal, |p| p.dense_literal(element, &shape))
            }
            ("sparse", Some((element, shape))) if self.can_densify(element, &shape) => {
                self.reread(literal, |p| p.sparse_literal(element, &shape))
            }
            // A global stays readable, so that the functions that name it do.
            ("sparse", Some(_)) if !is_initializer => {
                let reason =
                    format!("a sparse {ty} is too large: spelled out, it would {}", past_limit());
                return Err(self.unreadable(start, reason));
            }
            _ => {
                let text = String::from_utf8_lossy(&self.text[start.0..end]);
                return Ok((Attribute::Opaque(format!("{text} : {ty}").into()), ty));
            }
        };
        let data = data.map_err(|error| error.at(start))?;
        let scalable = ty.as_vector().is_some_and(|vector| vector.scalable.contains(&true));
        if scalable && !matches!(data, ElementsData::Splat(_)) {
            return Err(Error::invalid("a scalable constant must repeat one value").at(start));
        }
        Ok((Attribute::Elements(Elements { ty: ty.clone(), data }), ty))
    }

    fn resource_literal(&mut self) -> Result<ElementsData> {
        self.expect("<")?;
        let name = self.key()?;
        self.expect(">")?;
        Ok(ElementsData::Resource(self.resources.get(&name)))
    }

    fn dense_literal(&mut self, element: ElementType, shape: &[usize]) -> Result<ElementsData> {
        self.expect("<")?;
        let data = self.numbers(element, shape)?;
        self.expect(">").map(|()| data)
    }

    fn numbers(&mut self, element: ElementType, shape: &[usize]) -> Result<ElementsData> {
        if matches!(self.peek(), b'"' | b'>' | b'[') {
            Tensor::stated_bytes(element, shape)?;
        }
        Ok(match self.peek() {
            b'"' => from_hex(self.raw_string()?, element, shape)?,
            b'>' if shape.contains(&0) => Tensor::from_bytes(element, shape, &[])?.into(),
            b'[' => {
                // The type may promise any size. Memory grows only with the numbers found.
                let mut bytes = Vec::new();
                self.rows(element, shape, &mut bytes)?;
                Tensor::from_bytes(element, shape, &bytes)?.into()
            }
            _ => ElementsData::Splat(self.scalar(element)?),
        })
    }

    /// Whether a sparse constant is small enough to be spelled out.
    fn can_densify(&mut self, element: ElementType, shape: &[usize]) -> bool {
        Tensor::byte_count(element, shape).is_ok_and(|bytes| self.aliases.spend(bytes).is_ok())
    }

    /// `<[[index, ...], ...], [value, ...]>`, with zeros everywhere else.
    fn sparse_literal(&mut self, element: ElementType, shape: &[usize]) -> Result<ElementsData> {
        self.expect("<")?;
        let mut entries = FxHashMap::default();
        if !self.sees(">") {
            let offsets = match self.peek() {
                b'[' => self.list("[", "]", |p| p.sparse_offset(shape))?,
                _ => vec![self.sparse_offset(shape)?],
            };
            self.expect(",")?;
            let values = self.numbers(element, &[offsets.len()])?;
            let ty = Type::tensor([Some(offsets.len() as u64)], element);
            let values = Elements { ty, data: values }.to_tensor()?;
            // Of two values for one place, MLIR takes the first.
            entries.extend(offsets.iter().enumerate().rev().map(|(n, &at)| (at, values.get(n))));
        }
        self.expect(">")?;
        let value = |at| entries.get(&at).copied().unwrap_or(Scalar::zero(element));
        Tensor::generate(element, shape, value).map(Into::into)
    }

    /// The row-major offset of a list of indices, or of one number that stands for all of them.
    fn sparse_offset(&mut self, shape: &[usize]) -> Result<usize> {
        let start = self.position();
        let indices = match self.peek() {
            b'[' => self.list("[", "]", Self::integer)?,
            _ => vec![self.integer()?; shape.len()],
        };
        let offset = indices.iter().zip(shape).try_fold(0_usize, |offset, (&index, &size)| {
            let index = usize::try_from(index).ok().filter(|&index| index < size)?;
            offset.checked_mul(size)?.checked_add(index)
        });
        offset
            .filter(|_| indices.len() == shape.len())
            .ok_or_else(|| Error::invalid("this position is outside the constant").at(start))
    }

    /// Nested lists of `shape`. The limit on rank bounds the recursion.
    fn rows(&mut self, element: ElementType, shape: &[usize], bytes: &mut Vec<u8>) -> Result<()> {
        let Some((&expected, inner)) = shape.split_first() else {
            bytes.extend(&self.scalar(element)?.bits().to_le_bytes()[..element.bytes()]);
            return Ok(());
        };
        let start = self.position();
        let found = self.list("[", "]", |p| p.rows(element, inner, bytes))?.len();
        if found != expected {
            let message = format!("this list has {found} elements, but its type needs {expected}");
            return Err(Error::invalid(message).at(start));
        }
        Ok(())
    }
}

/// The element type and shape of a type that a constant can have.
fn layout(ty: &Type) -> Option<(ElementType, Vec<usize>)> {
    let shape = match ty {
        Type::Tensor(tensor) => tensor.static_shape()?,
        _ => ty.as_vector()?.shape.clone(),
    };
    Some((ty.element()?, shape.into_iter().map(|size| size as usize).collect()))
}

/// Decodes `"0x..."`: little-endian elements, or one for all, or a bit for each `i1`.
fn from_hex(text: &[u8], element: ElementType, shape: &[usize]) -> Result<ElementsData> {
    let bytes = text.starts_with(b"0x").then(|| const_hex::decode(text).ok()).flatten();
    let bytes = bytes.ok_or_else(|| Error::invalid("expected pairs of hex digits after `0x`"))?;
    let count = Tensor::byte_count(element, shape)? / element.bytes();
    let width = element.bits().div_ceil(8) as usize;
    let whole = |position: usize| {
        let mut bits = [0; 8];
        bits[..width].copy_from_slice(&bytes[position * width..][..width]);
        Scalar::from_bits(element, u64::from_le_bytes(bits))
    };
    let bit = |at: usize| Scalar::from_bits(element, (bytes[at / 8] >> (at % 8)).into());
    let tensor = match bytes.len() {
        found if element.bits() == 1 && found == count.div_ceil(8) => {
            Tensor::generate(element, shape, bit)?
        }
        found if found == width => return Ok(ElementsData::Splat(whole(0))),
        found if found != count * width => {
            let needed = count * width;
            let message = format!("this constant has {found} bytes, but its type needs {needed}");
            return Err(Error::invalid(message));
        }
        _ if element.bits() as usize == 8 * element.bytes() => {
            Tensor::from_bytes(element, shape, &bytes)?
        }
        _ => Tensor::generate(element, shape, whole)?,
    };
    Ok(tensor.into())
}
