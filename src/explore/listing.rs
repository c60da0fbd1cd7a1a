//! A function as its text and as a graph of its ops, each tied to the value that it computes.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Result;
use crate::cost::Pricing;
use crate::error::Position;
use crate::ir::{Block, Op, Type, Value};
use crate::term::Dag;

/// A line of weights can be megabytes long.
const MAX_LINE_BYTES: usize = 400;
/// The aliases above a function are shown with it, unless other functions lie between.
const MAX_PREAMBLE_LINES: usize = 60;

#[derive(Default, Serialize)]
pub(crate) struct Listing {
    pub(super) first_line: usize,
    pub(super) lines: Vec<String>,
    /// Block arguments too. Operands come before their users.
    pub(super) ops: Vec<Entry>,
    /// For a candidate: its ops that the input lacks, and the input's ops that it lacks.
    pub(super) added: BTreeSet<usize>,
    pub(super) removed: BTreeSet<usize>,
    #[serde(skip)]
    definitions: FxHashMap<Value, usize>,
}

/// An op, or an argument of a block.
#[derive(Default, Serialize)]
pub(super) struct Entry {
    /// With its `%`. Empty if there is no result.
    pub(super) name: String,
    pub(super) op: String,
    /// The scalar ops in its region.
    pub(super) body: String,
    #[serde(rename = "type")]
    pub(super) ty: String,
    pub(super) role: Role,
    pub(super) line: usize,
    pub(super) last_line: usize,
    pub(super) operands: Vec<usize>,
    /// The label of the value that it computes.
    pub(super) value: Option<String>,
    /// The labels of the input's values that are fused into it.
    pub(super) fused: Vec<String>,
    pub(super) cost: f64,
    #[serde(skip)]
    pub(super) position: Option<Position>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    Argument,
    /// A scalar constant, an empty tensor or a fill, which a graph is clearer without.
    Filler,
    /// A tensor that is known at compile time.
    Weight,
    #[default]
    Work,
}

impl Listing {
    /// `function` was read from `text`.
    pub(crate) fn new(text: &[u8], function: &Op) -> Self {
        let mut end = 0;
        function.walk(&mut |op| end = end.max(op.position.map_or(0, |Position(at)| at)));
        // One line more, for the closing brace.
        let mut starts = vec![0];
        for at in memchr::memchr_iter(b'\n', text) {
            starts.push(at + 1);
            if starts[starts.len() - 2] > end {
                break;
            }
        }
        let line = |op: &Op| starts.partition_point(|&at| Some(Position(at)) <= op.position).max(1);
        let mut listing = Self::default();
        for block in function.blocks() {
            listing.add_block(text, block, line(function), &line);
        }
        let above = || starts.iter().take(line(function) - 1).map(|&at| &text[at..]);
        let is_first = line(function) <= MAX_PREAMBLE_LINES
            && !above().any(|line| line.trim_ascii_start().starts_with(b"func.func"));
        listing.first_line = if is_first { 1 } else { line(function) };
        let shown = starts[listing.first_line - 1..].iter().copied();
        let spans = shown.chain(starts.last().filter(|&&at| at <= end).map(|_| text.len()));
        listing.lines = spans.tuple_windows().map(|(from, to)| clipped(&text[from..to])).collect();
        listing
    }

    /// Returns what the block yields.
    fn add_block(
        &mut self,
        text: &[u8],
        block: &Block,
        header: usize,
        line: &dyn Fn(&Op) -> usize,
    ) -> Vec<usize> {
        for (at, argument) in block.arguments.iter().enumerate() {
            self.definitions.insert(argument.clone(), self.ops.len());
            self.ops.push(Entry {
                name: format!("%{}", argument.name().map_or_else(|| at.to_string(), str::to_owned)),
                op: "argument".to_owned(),
                ty: argument.ty().to_string(),
                role: Role::Argument,
                line: header,
                last_line: header,
                ..Entry::default()
            });
        }
        for op in &block.ops {
            let (mut operands, mut body, mut last_line) = (Vec::new(), Vec::new(), line(op));
            if holds_blocks(op) {
                for block in op.blocks() {
                    operands.extend(self.add_block(text, block, line(op), line));
                }
                operands.extend(op.operands.iter().filter_map(|it| self.definition(it)));
            }
            op.walk(&mut |inner| {
                if !std::ptr::eq(inner, op) && line(inner) > line(op) {
                    last_line = last_line.max(line(inner) + 1);
                }
                if !holds_blocks(op) {
                    operands.extend(inner.operands.iter().filter_map(|it| self.definition(it)));
                    let is_scalar = !std::ptr::eq(inner, op) && !inner.is_terminator();
                    body.extend(inner.name.rsplit('.').next().filter(|_| is_scalar));
                }
            });
            if op.is_terminator() && op.name != "func.return" {
                return operands;
            }
            self.definitions.extend(op.results.iter().map(|it| (it.clone(), self.ops.len())));
            self.ops.push(Entry {
                name: result_name(text, op),
                op: op.name.to_string(),
                body: body.into_iter().unique().join(" "),
                ty: op.results.first().map(|it| it.ty().to_string()).unwrap_or_default(),
                role: self.role(op, &operands),
                line: line(op),
                last_line,
                operands: operands.into_iter().unique().collect(),
                position: op.position,
                ..Entry::default()
            });
        }
        Vec::new()
    }

    fn role(&self, op: &Op, operands: &[usize]) -> Role {
        let all = |roles: &[Role]| operands.iter().all(|&at| roles.contains(&self.ops[at].role));
        let is_tensor = op.results.iter().any(|it| matches!(it.ty(), Type::Tensor(_)));
        match &*op.name {
            "tensor.empty" | "tensor.dim" => Role::Filler,
            "linalg.fill" if all(&[Role::Filler]) => Role::Filler,
            _ if op.has_effects() || op.results.is_empty() || holds_blocks(op) => Role::Work,
            _ if !is_tensor && all(&[Role::Filler]) => Role::Filler,
            _ if all(&[Role::Filler, Role::Weight]) => Role::Weight,
            _ => Role::Work,
        }
    }

    pub(super) fn definition(&self, value: &Value) -> Option<usize> {
        self.definitions.get(value).copied()
    }

    /// Adds the cost of each term to the op that owns it, or else to the op of a user. Returns
    /// which op that is.
    pub(super) fn charge(
        &mut self,
        dag: &Dag,
        mut owners: Vec<Option<usize>>,
        pricing: &Pricing,
    ) -> Result<Vec<Option<usize>>> {
        let costs = pricing.terms(dag)?;
        for (id, term) in dag.iter().rev() {
            let owner = owners[id.index()];
            if let Some(owner) = owner {
                self.ops[owner].cost += pricing.value(costs[id.index()]);
            }
            for operand in &term.operands {
                owners[operand.index()] = owners[operand.index()].or(owner);
            }
        }
        Ok(owners)
    }

    /// Gives an op that only adds or drops unit axes, and so is no term, its operand's value.
    pub(super) fn link_reshapes(&mut self) {
        for at in 0..self.ops.len() {
            let Entry { op, value, operands, .. } = &self.ops[at];
            if value.is_none() && (op.ends_with("_shape") || op == "tensor.cast") {
                self.ops[at].value = operands.first().and_then(|&it| self.ops[it].value.clone());
            }
        }
    }

    pub(crate) fn line(&self, op: usize) -> usize {
        self.ops[op].line
    }

    /// About how many bytes it adds to the page.
    pub(crate) fn weight(&self) -> usize {
        self.lines.iter().map(String::len).sum::<usize>() + 200 * self.ops.len()
    }
}

fn holds_blocks(op: &Op) -> bool {
    !op.regions.is_empty() && (op.name.starts_with("scf.") || op.name.starts_with("affine."))
}

fn clipped(line: &[u8]) -> String {
    let line = line.trim_ascii_end();
    let text = String::from_utf8_lossy(&line[..line.len().min(MAX_LINE_BYTES)]);
    if line.len() > MAX_LINE_BYTES { format!("{text}…") } else { text.into_owned() }
}

/// The name of the first result as `text` has it. `ir` does not keep a number.
fn result_name(text: &[u8], op: &Op) -> String {
    let rest = op.position.and_then(|Position(at)| text.get(at..)).unwrap_or_default();
    let name = rest.split(|byte| b" =:,\t\r\n".contains(byte)).next().unwrap_or_default();
    if name.starts_with(b"%") { String::from_utf8_lossy(name).into_owned() } else { String::new() }
}
