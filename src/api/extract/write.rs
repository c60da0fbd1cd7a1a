//! Writing `egraph-serialize` JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::{EGraph, FORMAT};
use crate::extract::{ClassId, NodeId};

#[derive(Serialize)]
struct Node<'a> {
    op: &'a str,
    children: Vec<&'a str>,
    eclass: &'a str,
    cost: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    subsumed: bool,
}

#[derive(Serialize)]
struct ClassData<'a> {
    #[serde(rename = "type")]
    ty: &'a str,
}

impl EGraph {
    /// Writes the e-graph as `egraph-serialize` JSON, with a line for each node. A node of infinite
    /// cost is `subsumed`, and has the greatest finite cost for readers that ignore that.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        // The format cannot name a class that has no node, and nothing can use such a class.
        let child = |&class: &ClassId| self.nodes_of(class).first().map(|&it| self.node_name(it));
        let node = |node: NodeId| {
            let children: Vec<_> = self.children(node).iter().filter_map(child).collect();
            let subsumed =
                self.cost(node).is_infinite() || children.len() < self.children(node).len();
            let (op, eclass) = (self.op(node), self.class_name(self.class(node)));
            let cost = if subsumed { f64::MAX } else { self.cost(node) };
            (self.node_name(node), Node { op, children, eclass, cost, subsumed })
        };
        let data =
            |class| Some((self.class_name(class), ClassData { ty: self.class_type(class)? }));
        let roots: Vec<_> = self.roots().iter().map(|&root| self.class_name(root)).collect();

        write!(out, "{{\n  \"linsat_format\": {FORMAT},\n  \"nodes\": ")?;
        write_object(out, self.nodes().map(node))?;
        write!(
            out,
            ",\n  \"root_eclasses\": {},\n  \"class_data\": ",
            serde_json::to_string(&roots)?
        )?;
        write_object(out, self.classes().filter_map(data))?;
        out.write_all(b"\n}\n")
    }
}

fn write_object<'a>(
    out: &mut dyn Write,
    entries: impl Iterator<Item = (&'a str, impl Serialize)>,
) -> io::Result<()> {
    out.write_all(b"{")?;
    for (index, (key, value)) in entries.enumerate() {
        out.write_all(if index == 0 { b"\n    " } else { b",\n    " })?;
        serde_json::to_writer(&mut *out, key)?;
        out.write_all(b": ")?;
        serde_json::to_writer(&mut *out, &value)?;
    }
    out.write_all(b"\n  }")
}
