//! A [`Module`] in, MLIR text out.
//!
//! This folder knows the syntax that all dialects share. It offers each op to the op's
//! [`Syntax`](super::syntax::Syntax), and falls back on generic syntax, so any op prints.
//!
//! The text of the ops is built in memory, since the aliases above it are known only at its end.
//! Weights are not: they are streamed into their places as the text is written out.

mod attribute;
mod names;
mod op;
mod resources;

use std::fmt::{Display, Write as _};
use std::io;

use indexmap::IndexSet;

pub(super) use attribute::{Quoted, Results, Signature, Symbol};

use crate::ir::{AffineMap, Module, Tensor};

/// Bytes of a constant that are turned into hex digits at a time.
const HEX_CHUNK_BYTES: usize = 1 << 16;

/// The state of writing one module.
#[derive(Default)]
pub(super) struct Printer {
    text: String,
    indent: usize,
    names: names::Names,
    /// A prefix that the names of the ops being written may drop, as `func.` in a function.
    default_dialect: &'static str,
    maps: IndexSet<AffineMap>,
    /// Large constants, each with the offset in `text` where its hex digits belong.
    blobs: Vec<(usize, Tensor)>,
    resources: resources::Resources,
}

/// The alias of the map at an index.
fn map_alias(index: usize) -> String {
    if index == 0 { "#map".to_owned() } else { format!("#map{index}") }
}

impl Printer {
    pub(super) fn file(mut self, module: &Module, out: &mut dyn io::Write) -> io::Result<()> {
        module.ops.iter().for_each(|op| op.walk(&mut |op| self.resources.reserve(op)));
        self.put("module");
        if let Some(name) = &module.name {
            self.put(" ").put(Symbol(name));
        }
        if !module.attributes.is_empty() {
            self.put(" attributes ").dictionary(&module.attributes);
        }
        self.put(" {").default_dialect("builtin.").ops(&module.ops).put("\n}\n");

        for (index, map) in self.maps.iter().enumerate() {
            writeln!(out, "{} = affine_map<{map}>", map_alias(index))?;
        }
        let mut written = 0;
        for (offset, tensor) in &self.blobs {
            out.write_all(&self.text.as_bytes()[written..*offset])?;
            written = *offset;
            for chunk in tensor.as_bytes().chunks(HEX_CHUNK_BYTES) {
                out.write_all(const_hex::encode_upper(chunk).as_bytes())?;
            }
        }
        out.write_all(&self.text.as_bytes()[written..])?;
        self.resources.write(out)
    }

    pub(crate) fn put(&mut self, text: impl Display) -> &mut Self {
        write!(self.text, "{text}").expect("writing to a string does not fail");
        self
    }

    /// Writes each of `items`, with commas between them.
    pub(crate) fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.put(if index == 0 { "" } else { ", " }), item);
        }
        self
    }

    pub(crate) fn newline(&mut self) -> &mut Self {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.indent));
        self
    }
}
