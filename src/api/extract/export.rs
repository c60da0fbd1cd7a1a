//! A program's own e-graph, with labels that people can read.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{EGraph, EGraphBuilder};
use crate::api::optimize::Pass;
use crate::api::study::Study;
use crate::cost::Pricing;
use crate::extract::Method;
use crate::saturate::Space;
use crate::term::Operator;
use crate::{Options, Program, Result};

impl Program {
    /// The saturated e-graph of the entry function, with the costs that `options` give its nodes.
    /// Each block, such as the body of a loop, is a part of its own with one root.
    ///
    /// ```
    /// use linsat::{BuiltInExtractor, ExtractionLimits, Options, Program};
    ///
    /// let program: Program = "
    ///     func.func @f(%x: tensor<8xi32>) -> tensor<8xi32> {
    ///       %one = arith.constant dense<1> : tensor<8xi32>
    ///       %y = arith.muli %x, %one : tensor<8xi32>
    ///       return %y : tensor<8xi32>
    ///     }"
    /// .parse()?;
    /// let graph = program.egraph(&Options::new())?;
    /// let best = graph.extract(BuiltInExtractor::Exact, &ExtractionLimits::new())?;
    /// assert!(graph.nodes().any(|node| graph.op(node) == "arith.muli"));
    /// assert!(best.nodes.iter().all(|&node| graph.op(node) != "arith.muli"));
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no entry function, or it cannot be optimized.
    pub fn egraph(&self, options: &Options) -> Result<EGraph> {
        let mut options = options.clone().saturate(true);
        options.extractor = Method::default().with_work(0);
        let study = Study::new(self, &options)?;
        let mut builder = EGraphBuilder::new();
        Pass::new(self, &options)?.with_optimizer(|_, optimizer| {
            study.spaces.iter().try_for_each(|space| add(&mut builder, space, optimizer.pricing))
        })?;
        builder.build()
    }
}

fn add(builder: &mut EGraphBuilder, space: &Space, pricing: &Pricing) -> Result<()> {
    let (graph, source) = space.priced(pricing)?;
    let classes = graph.classes().map(|_| builder.add_class()).collect_vec();
    let by_id: FxHashMap<_, _> = space.classes.iter().zip(classes.iter().copied()).collect();
    for (&id, &class) in space.classes.iter().zip(&classes) {
        if let Some(facts) = space.egraph[id].data.facts() {
            builder.set_type(class, format!("{:?}", facts.ty).into());
        }
    }
    let mut nodes = Vec::new();
    for (node, term) in graph.nodes().zip(&space.terms) {
        // The operands in their order, and then the steps that define the sizes that it mentions.
        let operands = egg::Language::children(&term.node)[1..].iter();
        let operands = operands.map(|&id| by_id[&space.egraph.find(id)]).collect_vec();
        let needs = graph.children(node).iter().map(|&child| classes[child]);
        let children = operands.iter().copied().chain(needs.filter(|it| !operands.contains(it)));
        let (op, cost) = (label(space.operator(node)?), pricing.value(graph.cost(node)));
        nodes.push(builder.add_node(classes[graph.class(node)], &op, cost, children));
    }
    graph.roots().iter().for_each(|&root| builder.add_root(classes[root]));
    builder.extend_incumbent(source.iter().map(|&node| nodes[node]));
    Ok(())
}

/// The shape of the result is left to the class.
fn label(operator: &Operator) -> String {
    match operator {
        Operator::Input(index, _) => format!("input {index}"),
        Operator::Constant(index, _) => format!("constant {index}"),
        Operator::Literal(_) => "literal".to_owned(),
        Operator::Splat(value, _) => format!("splat {value}"),
        Operator::Empty(_) => "empty".to_owned(),
        Operator::Size(size) => format!("size {size}"),
        Operator::Iota(_) => "iota".to_owned(),
        Operator::Map(op) => op.name().to_owned(),
        Operator::View(view) => format!("view {view:?}"),
        Operator::Reshape(_) => "reshape".to_owned(),
        Operator::Pad(pad) => format!("pad low {:?} high {:?}", pad.low, pad.high),
        Operator::Concat(axis) => format!("concat {axis}"),
        Operator::Insert(view) => format!("insert {view:?}"),
        Operator::Gather => "gather".to_owned(),
        Operator::Reduce(reduce) => format!("reduce {} {:?}", reduce.op.name(), reduce.axes),
        Operator::Contract(contraction) => format!("contract {contraction:?}"),
        Operator::Step(index) => format!("step {index}"),
        Operator::Result(index, _) => format!("result {index}"),
    }
}
