//! Products of narrow integers, restated for the instructions that multiply two or four of them in
//! each 32-bit lane.
//!
//! Neighbours along the sum are joined in words, by shifts that LLVM turns into one load where they
//! lie side by side. What results is a product of words like any other, but for its [`Dot`].

use itertools::Itertools;

use super::{Access, Buffers, Expr, ExprId, Fold, Product, Stage, layout};
use crate::cost::Cpu;
use crate::ir::{Cast, ElementType, Plain, Scalar, ScalarOp};
use crate::term::{Dim, volume};

const WORD: ElementType = ElementType::I32;
/// How many times its buffer a copy of an operand may take, as that of a 4×4 window does.
const MAX_SWELLING: f64 = 16.0;

/// The sum of the products of the narrow integers in two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dot {
    /// How many integers a word holds, the first in its low bits.
    pub(crate) terms: usize,
    /// How those of each operand are widened.
    pub(crate) extensions: [Cast; 2],
}

impl Dot {
    pub(crate) fn narrow(self) -> ElementType {
        ElementType::Int(32 / self.terms as u8)
    }
}

/// An operand of a product that is a widened load.
#[derive(Clone)]
struct Narrow {
    load: Access,
    extension: Cast,
    bits: u32,
}

impl Narrow {
    fn of(stage: &Stage, expr: ExprId, buffers: &Buffers) -> Option<Self> {
        let Expr::Apply(ScalarOp::Cast(extension, WORD), operands, _) = &stage.exprs[expr] else {
            return None;
        };
        let Expr::Load(load) = &stage.exprs[operands[0]] else { return None };
        let bits = buffers[load.buffer].element.bits();
        (matches!((extension, bits), (Cast::ExtSI, 8 | 16) | (Cast::ExtUI, 8))
            && load.index.uses(stage.rank() - 1))
        .then(|| Self { load: load.clone(), extension: *extension, bits })
    }

    /// Adds the widened load to `stage`, moved along its last loop by `shift` of the source's steps.
    fn widened(&self, stage: &mut Stage, mut load: Access, shift: i64) -> ExprId {
        let step = self.load.index.coefficients.last().unwrap_or(&Dim::ZERO);
        load.index.offset = &load.index.offset + &(step * &shift.into());
        let load = stage.push(Expr::Load(load));
        stage.apply(ScalarOp::Cast(self.extension, WORD), &[load])
    }

    /// Adds the word of `terms` neighbours to `stage`, whose last loop counts words.
    fn word(&self, stage: &mut Stage, terms: i64) -> ExprId {
        let (mut load, bits) = (self.load.clone(), 32 / terms);
        load.index.coefficients.last_mut().into_iter().for_each(|it| *it = &*it * &terms.into());
        let mask = constant(stage, (1 << bits) - 1);
        (0..terms).fold(constant(stage, 0), |word, nth| {
            let wide = self.widened(stage, load.clone(), nth);
            let operands = [stage.apply(Plain::AndI, &[wide, mask]), constant(stage, nth * bits)];
            let placed = stage.apply(Plain::ShLI, &operands);
            stage.apply(Plain::OrI, &[word, placed])
        })
    }
}

fn constant(stage: &mut Stage, value: i64) -> ExprId {
    stage.push(Expr::Constant(Scalar::int(WORD, value)))
}

/// Makes the stages that run before a product of words.
struct Preparer<'a> {
    product: &'a Stage,
    buffers: &'a mut Buffers,
    prepared: bool,
    stages: Vec<Stage>,
}

impl Preparer<'_> {
    /// A new buffer along some `loops` of the product, for what is computed from `operand`.
    fn allocate(
        &mut self,
        operand: &Narrow,
        element: ElementType,
        loops: &[usize],
        extents: &[Dim],
    ) -> Access {
        let source = self.product.source_after(&operand.load, self.buffers, self.prepared);
        self.buffers.along(loops, extents, element, source)
    }

    /// A copy of `operand` in `bits`, along `loops`, with zeros up to a whole word.
    fn copy(&mut self, operand: &Narrow, loops: &[usize], bits: u32, padded: &Dim) -> Narrow {
        let (last, element) = (self.product.rank() - 1, ElementType::Int(bits as u8));
        let mut extents = self.product.extents.clone();
        let mut copy = Stage::copy(extents.clone(), operand.load.clone(), operand.load.clone());
        let length = std::mem::replace(&mut extents[last], padded.clone());
        copy.store = self.allocate(operand, element, loops, &extents);
        let load = copy.store.clone();
        let mut zeros =
            Stage::storing(extents, Expr::Constant(Scalar::zero(element)), load.clone());
        zeros.extents[last] = padded - &length;
        zeros.store.index.offset = load.stride(last) * &length;
        if bits > operand.bits {
            copy.value = copy.apply(ScalarOp::Cast(operand.extension, element), &[copy.value]);
        }
        for mut stage in [copy, zeros] {
            stage.keep_loops(loops);
            self.stages.push(stage);
        }
        Narrow { load, bits, ..*operand }
    }

    /// The sum of `rows` over the product's reduced loops, times `factor`.
    fn row_sums(&mut self, rows: &Narrow, factor: i64) -> Access {
        let Stage { extents, parallel, .. } = self.product;
        let kept = (0..*parallel).filter(|&axis| rows.load.index.uses(axis)).collect_vec();
        let store = self.allocate(rows, WORD, &kept, extents);
        let mut sums = Stage::storing(extents.clone(), Expr::Folded, store.clone());
        let (term, init) = (rows.widened(&mut sums, rows.load.clone(), 0), constant(&mut sums, 0));
        let operands = [sums.value, constant(&mut sums, factor)];
        sums.value = sums.apply(Plain::MulI, &operands);
        (sums.fold, sums.parallel) =
            (Some(Fold { op: Plain::AddI, element: WORD, init, term }), *parallel);
        sums.keep_loops(&[kept, (*parallel..extents.len()).collect()].concat());
        self.stages.push(sums);
        store
    }
}

/// Stages that end in a product of words and do the work of `stage`, if `cpu` gains by that.
pub(super) fn stages(
    stage: &Stage,
    product: &Product,
    buffers: &mut Buffers,
    prepared: bool,
    cpu: Cpu,
) -> Option<Vec<Stage>> {
    let (fold, last) = (stage.fold?, stage.rank() - 1);
    let mut rows = Narrow::of(stage, product.broadcast, buffers)?;
    let mut columns = Narrow::of(stage, product.vector, buffers)?;
    let terms = cpu.dot_terms.min(32 / rows.bits.max(columns.bits) as usize);
    let (words, bits) = (stage.extents[last].ceil_div(terms as i64), 32 / terms as u32);
    let padded = &words * &(terms as i64).into();
    let is_ragged = padded != stage.extents[last];
    let moves_rows = is_ragged || rows.bits != bits || *rows.load.stride(last) != 1;
    let swells = |it: &Narrow| {
        let read: f64 = it.load.index.axes().map(|axis| stage.extents[axis].estimate()).product();
        read > MAX_SWELLING * volume(&buffers[it.load.buffer].shape).estimate()
    };
    if terms == 1 || (moves_rows && swells(&rows)) || (is_ragged && swells(&columns)) {
        return None;
    }
    let mut preparer = Preparer { product: stage, buffers, prepared, stages: Vec::new() };
    // The instruction for bytes takes one signed operand and one unsigned. If the two are alike, the
    // columns move by 128 into the other kind, and the sums start from what undoes that.
    let flips = terms == 4 && rows.extension == columns.extension;
    let shift = if rows.extension == Cast::ExtSI { -128 } else { 128 };
    let correction = flips.then(|| preparer.row_sums(&rows, shift));
    if moves_rows {
        rows = preparer.copy(&rows, &rows.load.index.axes().collect_vec(), bits, &padded);
    }
    if is_ragged {
        let loops = layout::by_stride(Some(&columns.load), columns.load.index.axes());
        columns = preparer.copy(&columns, &loops, columns.bits, &padded);
    }

    let mut dotted = stage.clone();
    dotted.extents[last] = words;
    let mut operands = [&rows, &columns].map(|it| it.word(&mut dotted, terms as i64));
    let mut init = fold.init;
    if let Some(correction) = correction {
        let sign_bits = constant(&mut dotted, 0x8080_8080);
        operands[1] = dotted.apply(Plain::XOrI, &[operands[1], sign_bits]);
        let correction = dotted.push(Expr::Load(correction));
        init = dotted.apply(Plain::AddI, &[init, correction]);
    }
    let extensions = match (terms, rows.extension) {
        (4, Cast::ExtSI) => [Cast::ExtSI, Cast::ExtUI],
        (4, _) => [Cast::ExtUI, Cast::ExtSI],
        _ => [Cast::ExtSI; 2],
    };
    let term = dotted.push(Expr::Dot(Dot { terms, extensions }, operands));
    dotted.fold = Some(Fold { init, term, ..fold });
    dotted.prune();
    preparer.stages.push(dotted);
    Some(preparer.stages)
}
