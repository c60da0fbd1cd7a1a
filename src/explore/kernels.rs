//! The kernels of a program, each with the ops that are fused into it and its modelled time.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::facts::Kernel;
use super::words::type_name;
use super::{Explorer, Variant, blocks};
use crate::Result;
use crate::cost::Pricing;
use crate::fuse::{Entry, Item, Setting, fuse};
use crate::term::{Body, Operator};

/// The kernels of `variant`, whose terms are in `body`, in the order in which they run.
pub(crate) fn kernels(
    explorer: &Explorer<'_>,
    (variant, body): (&Variant, &Body),
    time: &Pricing,
    setting: Setting,
) -> Result<Vec<Kernel>> {
    let mut kernels = Vec::new();
    for ((body, atlas), selection) in
        blocks(body).iter().zip(&explorer.atlases).zip(&variant.selections)
    {
        let plan = fuse(body, Entry { always_runs: true, owned: &[] }, setting)?;
        let mut writers = FxHashMap::default();
        for (at, item) in plan.items.iter().enumerate() {
            if let Item::Work(call) = item {
                let written = call.kernel.stages.iter().map(|stage| stage.store.buffer.0);
                writers.extend(written.filter_map(|it| call.arguments.get(it)).map(|it| (it, at)));
            }
        }
        // A term that is not stored, or only in scratch, runs in the first kernel that reads it.
        let (costs, is_static) = (time.terms(&body.dag)?, body.dag.static_terms());
        let (mut readers, mut members) = (vec![None; body.dag.len()], Vec::new());
        for (id, term) in body.dag.iter().rev().filter(|(id, _)| !is_static[id.index()]) {
            let writer = plan.homes[id.index()].and_then(|it| writers.get(&it).copied());
            let is_work =
                !term.operands.is_empty() && !matches!(term.operator, Operator::Result(..));
            if let Some(kernel) = writer.or(readers[id.index()]).filter(|_| is_work) {
                term.operands.iter().for_each(|it| readers[it.index()] = Some(kernel));
                members.push((kernel, id));
            }
        }
        for (_, terms) in &members.into_iter().sorted().chunk_by(|&(kernel, _)| kernel) {
            let terms = terms.map(|(_, id)| id).collect_vec();
            let is_view =
                |id: &_| matches!(body.dag[*id].operator, Operator::View(_) | Operator::Reshape(_));
            let only_views = terms.iter().all(is_view);
            let shown = terms.iter().copied().filter(|id| only_views || !is_view(id)).collect_vec();
            let Some(&last) = shown.last() else { continue };
            let class = atlas.graph.class(selection.nodes[last.index()]);
            kernels.push(Kernel {
                value: atlas.names[class].label.clone(),
                line: explorer.line(atlas, class),
                ty: type_name(&body.dag[last].ty),
                ops: shown.iter().map(|id| atlas.op_name(selection.nodes[id.index()])).collect(),
                share: terms.iter().map(|id| time.value(costs[id.index()])).sum(),
            });
        }
    }
    let total = kernels.iter().map(|it| it.share).sum::<f64>().max(f64::MIN_POSITIVE);
    kernels.iter_mut().for_each(|kernel| kernel.share /= total);
    Ok(kernels)
}
