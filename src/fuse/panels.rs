//! Packing the vector operand of a product into panels as wide as its tile.

use itertools::Itertools;

use super::{Access, Buffer, Buffers, Expr, Fold, Product, Source, Stage, Tile, layout};
use crate::ir::{ElementType, FpMode, Scalar};
use crate::term::{Affine, Dim};

/// A stage that computes the vector operand over its own loops: the batch, the sum, the columns.
pub(super) fn panel_stage(stage: &Stage, product: &Product) -> Stage {
    let mut panels =
        Stage { value: product.vector, fold: None, parallel: stage.rank(), ..stage.clone() };
    panels.store.index = Affine::constant(stage.rank(), Dim::ZERO);
    panels.prune();
    let loops = product.batch.iter().copied().chain(stage.parallel..stage.rank());
    panels.keep_loops(&loops.chain([stage.parallel - 1]).collect_vec());
    panels
}

/// The stages that pack the vector operand of a product, and then the product with its tile and its
/// batch loops outermost.
pub(super) fn tiled(
    mut stage: Stage,
    mut tile: Tile,
    buffers: &mut Buffers,
    prepared: bool,
) -> Vec<Stage> {
    let Some(Product { batch, rows, .. }) = Product::of(&stage) else { return vec![stage] };
    stage.keep_loops(&[batch, rows, (stage.parallel - 1..stage.rank()).collect()].concat());
    let mut stages = Vec::new();
    if let (true, Some(product), Some(Fold { element, .. })) =
        (tile.packed, Product::of(&stage), stage.fold)
    {
        let width = tile.columns() as i64;
        let source = panel_stage(&stage, &product);
        let (batch, columns) = (product.batch.len(), source.rank() - 1);
        // The panels are indexed by the batch, the panel, the sum and the column within the panel.
        let mut shape = source.extents.clone();
        shape.insert(batch, source.extents[columns].ceil_div(width));
        shape[columns + 1] = width.into();
        let origin = if prepared || tile.cold { Source::Prepared } else { Source::Temporary };
        let buffer = buffers.add(Buffer { element, shape: shape.clone(), source: origin });
        let panels = layout::row_major(buffer, &shape);
        stages = pack(&source, &panels, batch, width, element);

        tile.panel_stride = panels.stride(batch).clone();
        let axis = |axis| Affine::axis(stage.rank(), axis);
        let position = (product.batch.iter().copied().map(axis))
            .chain([Affine::constant(stage.rank(), Dim::ZERO)])
            .chain((stage.parallel..stage.rank()).chain([stage.parallel - 1]).map(axis));
        let load = Expr::Load(panels.compose(&position.collect_vec(), stage.rank()));
        replace_vector_operand(&mut stage, &product, load);
        stage.coalesce(stage.parallel);
    }
    stages.push(Stage { tile: Some(tile), ..stage });
    stages
}

/// Makes the product read `load`, and leaves the old operand to whatever else reads it.
fn replace_vector_operand(stage: &mut Stage, product: &Product, load: Expr) {
    let Some(fold) = stage.fold else { return };
    let (mut term, load) = (stage.exprs[fold.term].clone(), stage.push(load));
    term.operands_mut().into_iter().filter(|it| **it == product.vector).for_each(|it| *it = load);
    stage.fold = Some(Fold { term: stage.push(term), ..fold });
    stage.prune();
}

/// The stages that copy `source` into `panels`: the whole panels, the rest, and zeros after that.
fn pack(
    source: &Stage,
    panels: &Access,
    batch: usize,
    width: i64,
    element: ElementType,
) -> Vec<Stage> {
    let columns = source.rank() - 1;
    let whole = source.extents[columns].floor_div(width);
    let rest = &source.extents[columns] - &(&whole * &width.into());
    let partial = &source.extents[columns].ceil_div(width) - &whole;
    let run = |first_panel: &Dim, count: &Dim, first_column: &Dim, length: Dim| {
        let mut extents = source.extents.clone();
        extents[columns] = length;
        extents.insert(batch, count.clone());
        let mut axes =
            (0..extents.len()).map(|axis| Affine::axis(extents.len(), axis)).collect_vec();
        axes[batch].offset = first_panel.clone();
        axes[columns + 1].offset = first_column.clone();
        let store = panels.compose(&axes, extents.len());
        axes.remove(batch);
        axes[columns].offset = first_panel * &width.into();
        axes[columns].coefficients[batch] = width.into();
        let mut stage = source.clone();
        stage.remap(extents.clone(), extents.len(), &axes);
        Stage { store, ..stage }
    };
    let spare = run(&whole, &partial, &rest, &Dim::from(width) - &rest);
    let zeros = Stage::storing(spare.extents, Expr::Constant(Scalar::zero(element)), spare.store);
    let mut stages = vec![
        run(&Dim::ZERO, &whole, &Dim::ZERO, width.into()),
        run(&whole, &partial, &Dim::ZERO, rest),
        zeros,
    ];
    stages.iter_mut().for_each(|stage| layout::order_loops(stage, FpMode::Strict));
    stages
}
