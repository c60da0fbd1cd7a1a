//! The kernels of a program, each with the ops that are fused into it and its modelled time.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::facts::Kernel;
use super::words::type_name;
use super::{Explorer, Variant, blocks};
use crate::Result;
use crate::cost::Pricing;
use crate::fuse::{Entry, Item, Plan, Setting, fuse};
use crate::term::{Body, Dag, Operator, TermId};

impl Explorer<'_> {
    /// The kernels of `variant`, whose terms are in `body`, in the order in which they run.
    pub(crate) fn kernels(
        &self,
        variant: &Variant,
        body: &Body,
        time: &Pricing,
        setting: Setting,
    ) -> Result<Vec<Kernel>> {
        let mut kernels = Vec::new();
        for ((body, atlas), selection) in
            blocks(body).iter().zip(&self.atlases).zip(&variant.selections)
        {
            let plan = fuse(body, Entry { always_runs: true, owned: &[] }, setting)?;
            let costs = time.terms(&body.dag)?;
            for terms in members(&body.dag, &plan) {
                let is_view = |id: &_| {
                    matches!(body.dag[*id].operator, Operator::View(_) | Operator::Reshape(_))
                };
                let only_views = terms.iter().all(is_view);
                let shown =
                    terms.iter().copied().filter(|id| only_views || !is_view(id)).collect_vec();
                let Some(&last) = shown.last() else { continue };
                let class = atlas.graph.class(selection.nodes[last.index()]);
                kernels.push(Kernel {
                    value: atlas.names[class].label.clone(),
                    line: self.line(atlas, class),
                    ty: type_name(&body.dag[last].ty),
                    ops: shown
                        .iter()
                        .map(|id| atlas.op_name(selection.nodes[id.index()]))
                        .collect(),
                    share: terms.iter().map(|id| time.value(costs[id.index()])).sum(),
                });
            }
        }
        let total = kernels.iter().map(|it| it.share).sum::<f64>().max(f64::MIN_POSITIVE);
        kernels.iter_mut().for_each(|kernel| kernel.share /= total);
        Ok(kernels)
    }
}

/// The terms that each kernel of `plan` computes. One that is not stored, or only in scratch, runs
/// in the first kernel that reads it.
fn members(dag: &Dag, plan: &Plan) -> Vec<Vec<TermId>> {
    let mut writers = FxHashMap::default();
    for (at, item) in plan.items.iter().enumerate() {
        if let Item::Work(call) = item {
            let written = call.kernel.stages.iter().map(|stage| stage.store.buffer.0);
            writers.extend(written.filter_map(|it| call.arguments.get(it)).map(|it| (it, at)));
        }
    }
    let (is_static, mut readers, mut members) =
        (dag.static_terms(), vec![None; dag.len()], Vec::new());
    for (id, term) in dag.iter().rev().filter(|(id, _)| !is_static[id.index()]) {
        let writer = plan.homes[id.index()].and_then(|it| writers.get(&it).copied());
        let is_work = !term.operands.is_empty() && !matches!(term.operator, Operator::Result(..));
        if let Some(kernel) = writer.or(readers[id.index()]).filter(|_| is_work) {
            term.operands.iter().for_each(|it| readers[it.index()] = Some(kernel));
            members.push((kernel, id));
        }
    }
    members.sort_unstable();
    members.chunk_by(|a, b| a.0 == b.0).map(|terms| terms.iter().map(|it| it.1).collect()).collect()
}
