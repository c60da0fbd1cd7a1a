//! Reading `egraph-serialize` JSON.
//!
//! The crate of that name rejects the `null` that it writes for an infinite cost, and cannot say
//! where a bad id is. So ids and costs are read as slices of the text, which know their place.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::egraph::NodeText;
use super::{EGraph, EGraphBuilder, FORMAT};
use crate::error::Position;
use crate::{Error, Result, input};

#[derive(Deserialize)]
#[serde(expecting = "an e-graph: an object with `nodes`")]
struct File<'a> {
    /// Other tools write none.
    linsat_format: Option<u32>,
    #[serde(borrow, deserialize_with = "entries")]
    nodes: Vec<(&'a RawValue, Node<'a>)>,
    #[serde(borrow, default)]
    root_eclasses: Vec<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "entries")]
    class_data: Vec<(&'a RawValue, ClassData)>,
}

/// All that can be read of a file in a later format.
#[derive(Deserialize)]
struct Versioned {
    linsat_format: u32,
}

#[derive(Deserialize)]
#[serde(expecting = "a node: an object with `eclass`")]
struct Node<'a> {
    #[serde(borrow, default)]
    op: Cow<'a, str>,
    #[serde(borrow, default)]
    children: Vec<&'a RawValue>,
    eclass: &'a RawValue,
    /// `None` only if it is missing: `null` is a value.
    #[serde(borrow, default, deserialize_with = "present")]
    cost: Option<&'a RawValue>,
    #[serde(default)]
    subsumed: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "an object that describes an e-class")]
struct ClassData {
    #[serde(rename = "type")]
    ty: Option<Box<str>>,
}

fn present<'a, D: Deserializer<'a>>(input: D) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(input).map(Some)
}

/// The entries of an object, in order and with any repeats.
fn entries<'a, D: Deserializer<'a>, T: Deserialize<'a>>(
    input: D,
) -> Result<Vec<(&'a RawValue, T)>, D::Error> {
    struct Entries<'a, T>(Vec<(&'a RawValue, T)>);

    impl<'a, T: Deserialize<'a>> Visitor<'a> for Entries<'a, T> {
        type Value = Vec<(&'a RawValue, T)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object whose keys are ids")
        }

        fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
            while let Some(entry) = map.next_entry()? {
                self.0.push(entry);
            }
            Ok(self.0)
        }
    }

    input.deserialize_map(Entries(Vec::new()))
}

impl EGraph {
    /// Reads a file of `egraph-serialize` JSON, as extraction-gym and egglog write it.
    ///
    /// # Errors
    /// If it cannot be read, or as for [`EGraph::from_json`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_json(&path.display().to_string(), &input::read(path)?, &[])
    }

    /// Reads the contents of such a file, which messages call `name`. Unless `roots` is empty, it
    /// names the root classes in the place of the file's own.
    ///
    /// A missing cost is 1. A node that is `subsumed`, or costs `null` or `Infinity`, is never chosen.
    ///
    /// ```
    /// let text = br#"{"nodes": {
    ///     "a": {"op": "x", "eclass": "X"},
    ///     "b": {"op": "neg", "eclass": "Y", "children": ["a"], "cost": 0.5}}}"#;
    /// let graph = linsat::EGraph::from_json("neg.json", text, &["Y"])?;
    /// assert_eq!(graph.nodes().map(|node| graph.cost(node)).sum::<f64>(), 1.5);
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is malformed, there is no root, or a root cannot be computed.
    pub fn from_json(name: &str, text: &[u8], roots: &[&str]) -> Result<Self> {
        let text = input::decode(name, text, "an e-graph in JSON")?;
        let json = without_infinity(&text);
        let builder = Reader(&json).read(roots).map_err(|it| it.in_source(&name.into(), &json));
        builder.and_then(EGraphBuilder::build).map_err(|error| match error.line_and_column() {
            Some(_) => error,
            None => Error::invalid(format!("{name}: {error}")),
        })
    }
}

/// `text` with a number as long and as large for each `Infinity`, which Python writes in JSON.
fn without_infinity(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut json, mut scanned, mut in_string) = (Cow::Borrowed(text), 0, false);
    for at in memchr::memmem::find_iter(text, "Infinity") {
        while scanned < at {
            in_string ^= text[scanned] == b'"';
            scanned += if text[scanned] == b'\\' { 2 } else { 1 };
        }
        if !in_string {
            json.to_mut()[at..][..8].copy_from_slice(b"1e999999");
        }
    }
    json
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn file(&self) -> Result<File<'a>> {
        let file = serde_json::from_slice::<File<'a>>(self.0);
        let format = match &file {
            Ok(file) => file.linsat_format,
            Err(_) => serde_json::from_slice(self.0).ok().map(|it: Versioned| it.linsat_format),
        };
        match format {
            Some(format) if format > FORMAT => Err(Error::invalid(format!(
                "its linsat_format is {format}, and this linsat reads up to {FORMAT}"
            ))),
            _ => file.map_err(|error| self.malformed(&error)),
        }
    }

    fn read(&self, roots: &[&str]) -> Result<EGraphBuilder> {
        let file = self.file()?;
        let mut builder = EGraphBuilder::new();
        let (mut classes, mut class_of) = (FxHashMap::default(), FxHashMap::default());
        for (key, node) in &file.nodes {
            let class = *(classes.entry(self.id(node.eclass)?))
                .or_insert_with_key(|name| builder.add_named_class(name.as_ref().into()));
            if class_of.insert(self.id(key)?, class).is_some() {
                return Err(self.error(key, format!("two nodes have the id {key}")));
            }
        }
        for (key, node) in &file.nodes {
            // The format names a child by any one of its nodes. Some writers name the class.
            let child = |&raw: &&'a RawValue| {
                let id = self.id(raw)?;
                let class = class_of.get(&id).or_else(|| classes.get(&id)).copied();
                class.ok_or_else(|| self.error(raw, format!("no node has the id {raw}")))
            };
            let children = node.children.iter().map(child).collect::<Result<_>>()?;
            let cost = node.cost.map_or(Ok(1.0), |raw| self.cost(raw))?;
            let (name, cost) = (self.id(key)?, if node.subsumed { f64::INFINITY } else { cost });
            let class = class_of[&name];
            let text = NodeText { name: name.into(), op: node.op.as_ref().into(), children };
            builder.add_named_node(class, cost, text);
        }
        for (key, data) in file.class_data {
            if let Some((&class, ty)) = classes.get(&self.id(key)?).zip(data.ty) {
                builder.set_type(class, ty);
            }
        }

        let root = |id: &str| {
            let unknown = || Error::invalid(format!("no node is in the root e-class `{id}`"));
            classes.get(id).copied().ok_or_else(unknown)
        };
        for id in roots {
            builder.add_root(root(id)?);
        }
        for &raw in file.root_eclasses.iter().filter(|_| roots.is_empty()) {
            builder.add_root(root(&self.id(raw)?).map_err(|error| error.at(self.position(raw)))?);
        }
        if roots.is_empty() && file.root_eclasses.is_empty() {
            return Err(Error::invalid(
                "the e-graph has no `root_eclasses`; name the e-classes to extract with `--root`",
            ));
        }
        Ok(builder)
    }

    fn id(&self, raw: &'a RawValue) -> Result<Cow<'a, str>> {
        let text = raw.get();
        match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => Ok(plain.into()),
            None if text.bytes().all(|byte| byte.is_ascii_digit()) => Ok(text.into()),
            _ => serde_json::from_str::<String>(text)
                .map(Cow::Owned)
                .map_err(|_| self.error(raw, "expected an id: a string or a whole number")),
        }
    }

    fn cost(&self, raw: &RawValue) -> Result<f64> {
        let cost = if raw.get() == "null" { Ok(f64::INFINITY) } else { raw.get().parse() };
        match cost {
            Ok(f64::NEG_INFINITY) => Err(self.error(raw, "a cost cannot be minus infinity")),
            Ok(cost) => Ok(cost),
            Err(_) => Err(self.error(raw, "expected a cost: a number, or null for infinity")),
        }
    }

    fn position(&self, raw: &RawValue) -> Position {
        Position(raw.get().as_ptr().addr() - self.0.as_ptr().addr())
    }

    fn error(&self, raw: &RawValue, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.position(raw))
    }

    fn malformed(&self, error: &serde_json::Error) -> Error {
        let lines = self.0.split_inclusive(|&byte| byte == b'\n');
        let line_start: usize = lines.take(error.line().saturating_sub(1)).map(<[_]>::len).sum();
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&message[..], |(cause, _)| cause);
        let preface = if error.is_data() { "" } else { "not JSON: " };
        Error::invalid(format!("{preface}{cause}"))
            .at(Position(line_start + error.column().saturating_sub(1)))
    }
}
