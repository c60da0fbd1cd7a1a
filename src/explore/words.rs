//! Terms in MLIR's words, as in `matmul(%x, transpose(%w))`.

use itertools::Itertools;
use smallvec::SmallVec;

use super::atlas::{Atlas, Tree};
use crate::extract::{ClassId, NodeId};
use crate::term::{Contraction, Dim, Kind, Meaning, Node, Operator, TermType, View};

/// How many ops an expression spells out before it falls back on the labels of values.
const MAX_OPS: usize = 7;

/// What a term of some program applies, and to which terms.
pub(super) type Look<'a, T> = &'a dyn Fn(T) -> (NodeId, SmallVec<[T; 3]>);

impl Atlas<'_> {
    /// `term` down to the values that the source names, and at least as far as `tree` goes.
    pub(super) fn spell<T: Copy>(&self, term: T, look: Look<'_, T>, tree: Option<&Tree>) -> String {
        let whole = Tree::Term(look(term).0, Vec::new());
        self.spell_within(term, look, Some(tree.unwrap_or(&whole)), &mut MAX_OPS.clone())
    }

    /// How the program with the nodes `chosen` computes `node`.
    pub(super) fn spell_node(&self, node: NodeId, chosen: &[Option<NodeId>]) -> String {
        let of = |&class: &ClassId| chosen[class.index()].unwrap_or(self.graph.nodes_of(class)[0]);
        self.spell(node, &|node| (node, self.operands[node].iter().map(of).collect()), None)
    }

    fn spell_within<T: Copy>(
        &self,
        term: T,
        look: Look<'_, T>,
        tree: Option<&Tree>,
        left: &mut usize,
    ) -> String {
        let (node, operands) = look(term);
        let (class, operator) = (self.graph.class(node), self.operators[node]);
        let trees = if let Some(Tree::Term(_, trees)) = tree { Some(trees) } else { None };
        let name = &self.names[class];
        match (operator, self.facts[class].splat) {
            (Operator::Splat(value, _), _) => return value.to_string(),
            (_, Some(value)) if trees.is_none() => return value.to_string(),
            (Operator::Size(size), _) => return size.to_string(),
            (Operator::Input(..) | Operator::Constant(..) | Operator::Result(..), _) => {
                return name.label.clone();
            }
            _ if trees.is_none() && (name.is_own || *left == 0) => return name.label.clone(),
            _ => *left = left.saturating_sub(1),
        }
        let tree = |at: usize| trees.and_then(|trees| trees.get(at));
        let operands = operands.iter().enumerate();
        let mut words =
            operands.map(|(at, &it)| self.spell_within(it, look, tree(at), left)).collect_vec();
        let head = match operator {
            Operator::Contract(contraction) => product(contraction, &mut words),
            _ => self.op_name(node),
        };
        format!("{head}({})", words.join(", "))
    }

    /// What MLIR would call `node`, without the dialect.
    pub(super) fn op_name(&self, node: NodeId) -> String {
        let source = self.operands[node].first().map(|&it| &self.facts[it].ty.shape[..]);
        let source = source.unwrap_or_default();
        match self.operators[node] {
            Operator::Map(op) => short(op.name()),
            Operator::Reduce(reduction) => {
                return format!("reduce<{}>", short(reduction.op.name()));
            }
            Operator::Contract(contraction) => {
                let is_window = |&it: &NodeId| {
                    self.operands[it].len() == 1
                        && matches!(self.operators[it], Operator::View(view) if slides(view))
                };
                let windowed = |&class: &ClassId| self.graph.nodes_of(class).iter().any(is_window);
                let word = |class| if windowed(class) { "window(" } else { "" }.to_owned();
                return product(
                    contraction,
                    &mut self.operands[node].iter().map(word).collect_vec(),
                );
            }
            Operator::View(view) => view_name(view, source),
            Operator::Reshape(shape) if shape.len() > source.len() => "expand_shape",
            Operator::Reshape(shape) if shape.len() < source.len() => "collapse_shape",
            Operator::Reshape(_) => "reshape",
            Operator::Pad(_) => "pad",
            Operator::Concat(_) => "concat",
            Operator::Insert(_) => "insert_slice",
            Operator::Gather => "extract",
            Operator::Iota(_) => "index",
            Operator::Size(_) => "dim",
            Operator::Empty(_) => "empty",
            Operator::Splat(..) | Operator::Constant(..) | Operator::Literal(_) => "constant",
            Operator::Input(..) => "argument",
            Operator::Step(_) | Operator::Result(..) => "result",
        }
        .to_owned()
    }
}

fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn slides(view: &View) -> bool {
    !view.along(&(0..view.rank()).filter(|&axis| view.uses(axis)).collect_vec()).is_injective()
}

fn view_name(view: &View, source: &[Dim]) -> &'static str {
    match () {
        () if slides(view) => "window",
        () if !view.is_injective() => "broadcast",
        () if !view.is_bijective(source) => "extract_slice",
        () if View::splitting(source, &view.shape).as_ref() == Some(view) => "expand_shape",
        () => "transpose",
    }
}

/// The name of a contraction of `operands`, which it puts in the usual order and marks if transposed.
fn product(contraction: &Contraction, operands: &mut [String]) -> String {
    let Contraction { lhs, rhs, results } = contraction;
    if let Some(at) = operands.iter().take(2).position(|it| it.starts_with("window(")) {
        operands.swap(0, at);
        let inner = operands[0].strip_prefix("window(").and_then(|it| it.strip_suffix(')'));
        operands[0] = inner.unwrap_or_default().to_owned();
        return "conv".to_owned();
    }
    let batch = results.saturating_sub(2);
    let is_batched =
        |loops: &[usize]| loops.len() == batch + 2 && (0..batch).all(|it| loops.contains(&it));
    if *results >= 2 && is_batched(lhs) && is_batched(rhs) && contraction.loops() == results + 1 {
        let [rows, columns] = if lhs.contains(&batch) { [lhs, rhs] } else { [rhs, lhs] };
        operands.swap(0, usize::from(!lhs.contains(&batch)));
        for (operand, is_plain) in
            operands.iter_mut().zip([rows[batch + 1] == *results, columns[batch + 1] != *results])
        {
            operand.push_str(if is_plain { "" } else { "ᵀ" });
        }
        return if batch == 0 { "matmul" } else { "batch_matmul" }.to_owned();
    }
    match (lhs.len().min(rhs.len()), lhs.len().max(rhs.len()), results) {
        (1, 1, 0) => "dot",
        (1, 2, 1) => "matvec",
        _ => "contract",
    }
    .to_owned()
}

/// As MLIR writes it, though without unit axes.
pub(super) fn type_name(ty: &TermType) -> String {
    let size = |size: &Dim| size.as_static().map_or_else(|| "?x".to_owned(), |n| format!("{n}x"));
    match ty.rank() {
        0 => ty.element.to_string(),
        _ => format!("tensor<{}{}>", ty.shape.iter().map(size).join(""), ty.element),
    }
}

/// What a rule's variable stands for.
pub(super) fn meaning(meaning: &Meaning) -> String {
    let operator = match meaning {
        Meaning::Tensor(facts) => {
            let value = facts.splat.map(|value| format!("dense<{value}> : ")).unwrap_or_default();
            return format!("{value}{}", type_name(&facts.ty));
        }
        Meaning::Operator(operator) => &**operator,
    };
    match operator {
        Operator::Map(op) => op.name().to_owned(),
        Operator::View(View { shape, source }) | Operator::Insert(View { shape, source }) => {
            let axes = (0..shape.len()).map(|axis| format!("d{axis}")).join(", ");
            let reads = source.iter().map(|it| format!("{it:?}").replace('+', " + ")).join(", ");
            format!("({axes}) -> ({reads}) over {}", shape.iter().join("x"))
        }
        Operator::Reshape(shape) => format!("the shape {}", shape.iter().join("x")),
        Operator::Pad(padding) => format!("low{:?} high{:?}", padding.low, padding.high),
        Operator::Concat(axis) => format!("dim({axis})"),
        Operator::Reduce(it) => format!("{} over dimensions {:?}", it.op.name(), it.axes),
        Operator::Contract(contraction) => format!("the einsum {contraction:?}"),
        Operator::Splat(value, _) => format!("dense<{value}>"),
        _ => "a value".to_owned(),
    }
}

/// What a node of a pattern matches.
pub(super) fn wanted(node: &Node) -> &'static str {
    match node {
        Node::Operator(operator) => match &**operator {
            Operator::Map(op) => op.name(),
            _ => "another op",
        },
        Node::Term(kind, children) => match (kind, children.len() - 1) {
            (Kind::Splat, _) => "a splat constant",
            (Kind::Map, 1) => "an elementwise op of one operand",
            (Kind::Map, 2) => "an elementwise op of two operands",
            (Kind::Map, _) => "an elementwise op of three operands",
            (Kind::View, _) => "a transpose, a broadcast or a slice",
            (Kind::Reshape, _) => "a reshape",
            (Kind::Pad, _) => "tensor.pad",
            (Kind::Concat, _) => "tensor.concat",
            (Kind::Insert, _) => "tensor.insert_slice",
            (Kind::Reduce, 1) => "a reduction",
            (Kind::Reduce, _) => "a reduction into an init",
            (Kind::Contract, 2) => "a matmul or a convolution",
            (Kind::Contract, _) => "a matmul or a convolution into an init",
            (Kind::Other, _) => "another op",
        },
    }
}
