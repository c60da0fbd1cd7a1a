//! Definitions that are compiled together, and the modules made of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::llvm::Target;

/// Top-level text, with what it needs from elsewhere.
#[derive(Debug, Default)]
pub(crate) struct Unit {
    definitions: String,
    defined: BTreeSet<String>,
    /// By symbol: declarations, and the private definitions that each module needs once. One is
    /// dropped from a module that defines its symbol.
    declarations: BTreeMap<String, String>,
}

impl Unit {
    pub(crate) fn define(&mut self, name: &str, text: &str) {
        self.defined.insert(name.to_owned());
        self.definitions.extend([text, "\n"]);
    }

    pub(crate) fn declare(&mut self, name: &str, text: impl FnOnce() -> String) {
        if !self.declarations.contains_key(name) {
            self.declarations.insert(name.to_owned(), text());
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.definitions.push_str(&other.definitions);
        self.defined.extend(other.defined);
        self.declarations.extend(other.declarations);
    }

    /// The length of its text, which is a fair guide to how long it takes to compile.
    pub(crate) fn weight(&self) -> usize {
        self.definitions.len()
    }

    /// A whole module, in which the attribute group `#0` stands for `target`.
    pub(crate) fn into_module(self, target: &Target) -> String {
        let Target { triple, cpu, features } = target;
        let mut text = format!("target triple = \"{triple}\"\n\n{}", self.definitions);
        for (name, declaration) in &self.declarations {
            if !self.defined.contains(name) {
                text.extend([declaration, "\n"]);
            }
        }
        // Without the two widths, x86 splits 512-bit vectors in two for most CPUs.
        text + &format!(
            "\nattributes #0 = {{ noinline nounwind \"target-cpu\"=\"{cpu}\" \
             \"target-features\"=\"{features}\" \
             \"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\" }}\n"
        )
    }
}

/// `bytes` as a string literal.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => write!(text, "\\{byte:02X}").expect("writing to a string cannot fail"),
        }
    }
    text + "\""
}

/// A reference to the function or global called `name`.
pub(crate) fn symbol(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte)) {
        format!("@{name}")
    } else {
        format!("@{}", quoted(name.as_bytes()))
    }
}
