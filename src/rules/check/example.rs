//! Instances of a pattern that chance would not find, taken from a program that its author gives.

use egg::Id;
use itertools::Itertools;

use super::instance::{Binding, Instance};
use super::trial::most_elements;
use crate::ir::{self, FpMode};
use crate::mlir::{self, Source};
use crate::rules::{Match, Rule, built_in};
use crate::term::{self, Dag, EGraph, Known, Meaning, Operator, add_dag};
use crate::{Error, Result};

/// Enough to recognize a contraction and to move the views around it.
const ITERATIONS: usize = 8;
const MAX_NODES: usize = 2000;
const MAX_INSTANCES: usize = 8;
/// Each instance is interpreted about a hundred times.
const MAX_ELEMENTS: f64 = 4096.0;

/// Where `rule` first fires in the functions of `text`, once the built-in rules have worked on them.
pub(super) fn instances(rule: &Rule, text: &str) -> Result<Vec<Instance>> {
    let source = Source::new("example", text.into())?;
    let module = mlir::parse(&source)?;
    ir::verify(&module).map_err(|error| source.explain(error))?;
    let (library, mut instances) = (built_in(), Vec::new());
    for block in module.functions().filter_map(|function| function.blocks().first()) {
        let dag = term::encode(block).map_err(|error| source.explain(error))?.body.dag;
        check_size(&dag)?;
        let mut egraph = EGraph::default();
        add_dag(&mut egraph, &dag);
        egraph.rebuild();
        for _ in 0..ITERATIONS {
            let sites = matches(rule, &egraph);
            let first = sites.iter().take(MAX_INSTANCES);
            instances.extend(first.filter_map(|found| instance(rule, &egraph, found)));
            if !sites.is_empty() || egraph.total_size() > MAX_NODES {
                break;
            }
            let found = library.iter().map(|other| (other, matches(other, &egraph))).collect_vec();
            for (other, found) in &found {
                found.iter().for_each(|found| _ = other.apply(&mut egraph, found));
            }
            egraph.rebuild();
        }
    }
    Ok(instances)
}

fn check_size(dag: &Dag) -> Result<()> {
    match dag.iter().map(|(_, term)| most_elements(&term.ty)).fold(0.0, f64::max) {
        most if most > MAX_ELEMENTS => Err(Error::invalid(format!(
            "it has a tensor of {most} elements, and the limit is {MAX_ELEMENTS}"
        ))),
        _ => Ok(()),
    }
}

fn matches(rule: &Rule, egraph: &EGraph) -> Vec<Match> {
    let classes = egraph.classes().map(|class| class.id).sorted();
    classes.flat_map(|id: Id| rule.search(egraph, id, FpMode::Fast, MAX_NODES).matches).collect()
}

/// The match with its attributes, and with leaves that have the facts of its tensors.
fn instance(rule: &Rule, egraph: &EGraph, found: &Match) -> Option<Instance> {
    let mut instance = Instance { dag: Dag::default(), bindings: Vec::new() };
    for &variable in &rule.variables {
        let class = found.subst[variable];
        let binding = match &egraph[class].data {
            Meaning::Operator(operator) => Binding::Attribute(Operator::clone(operator)),
            Meaning::Tensor(facts) => {
                Binding::Tensor(instance.leaf(&facts.ty, |_, ty| match facts.splat {
                    Some(value) => Operator::Splat(value, ty.shape),
                    None if facts.known == Known::AtRunTime => Operator::Input(class.into(), ty),
                    None => Operator::Constant(class.into(), ty),
                })?)
            }
        };
        instance.bindings.push(Some(binding));
    }
    Some(instance)
}
