//! Pads, concats and insertions.

use itertools::Itertools;

use super::Decoder;
use super::plan::Task;
use super::values::{Held, layout, spread};
use super::view::{Run, surplus_units, without};
use crate::Result;
use crate::ir::{Attribute, Builder, Mixed, Op, Plain, Type, Value};
use crate::term::{Affine, Dim, Padding, TermId, View, tensor_type};

impl Decoder<'_> {
    /// An operand of the task's term, which has the same axes, with the task's unit axes.
    fn operand(&mut self, task: &Task, operand: TermId) -> Result<Value> {
        let (own, sizes) = (&self.dag[task.term].ty.shape, &self.dag[operand].ty.shape);
        self.tensor(operand, &spread(&task.shape, own, sizes, Dim::ONE))
    }

    pub(super) fn pad(
        &mut self,
        task: &Task,
        source: TermId,
        padding: &Padding,
        value: TermId,
    ) -> Result<Held> {
        let ty = &self.dag[task.term].ty;
        let source = self.operand(task, source)?;
        let [low, high] = [&padding.low, &padding.high].map(|amounts| {
            self.mixed(&spread(&task.shape, &ty.shape, amounts, Dim::ZERO))
                .map(|list| Mixed::split(&list))
        });
        let (low, high) = (low?, high?);
        let mut body = Builder::default();
        body.push(Op::new("tensor.yield", [self.scalar(value)?], []));
        let positions = task.shape.iter().map(|_| Value::new(Type::INDEX)).collect();
        let result = tensor_type(&task.shape, ty.element);
        let op = Op::segmented("tensor.pad", &[&[source], &low.1, &high.1], [result])
            .with("static_low", low.0)
            .with("static_high", high.0)
            .with_body(body.finish(positions));
        Ok(Held::new(self.builder.value(op), &task.shape[..]))
    }

    pub(super) fn concat(&mut self, task: &Task, parts: &[TermId], axis: usize) -> Result<Held> {
        let ty = &self.dag[task.term].ty;
        let result = [tensor_type(&task.shape, ty.element)];
        let op = if parts.iter().all(|&part| self.dag[part].ty.shape == [Dim::ONE]) {
            let elements: Vec<_> = parts.iter().map(|&part| self.scalar(part)).try_collect()?;
            Op::new("tensor.from_elements", elements, result)
        } else {
            let operands: Vec<_> =
                parts.iter().map(|&part| self.operand(task, part)).try_collect()?;
            let before =
                layout(&task.shape, &ty.shape).into_iter().take_while(|&at| at != Some(axis));
            Op::new("tensor.concat", operands, result)
                .with("dim", Attribute::int(before.count() as i64))
        };
        Ok(Held::new(self.builder.value(op), &task.shape[..]))
    }

    pub(super) fn insert(
        &mut self,
        task: &Task,
        source: TermId,
        dest: TermId,
        view: &View,
    ) -> Result<Held> {
        let own = &self.dag[dest].ty.shape;
        let dest = self.tensor(dest, &task.shape)?;
        let mut source = self.any(source)?;
        let runs = view.source.iter().map(|position| Run::of(position, &view.shape));
        let runs = runs.collect::<Option<Vec<_>>>().unwrap_or_default();
        let order = runs.iter().flat_map(|run| &run.axes).copied().collect_vec();
        let axes = view.shape.iter().positions(|size| *size != 1);
        let is_slice = runs.len() == own.len() && order.iter().copied().sorted().eq(axes);
        if source.is_scalar() || !is_slice {
            let start = Affine::constant(view.rank(), Dim::ZERO);
            let view = View::new(view.shape.clone(), spread(&task.shape, own, &view.source, start));
            return Ok(Held::new(self.scatter(&source, dest, &view)?, &task.shape[..]));
        }
        if !order.is_sorted() {
            source = Held::new(self.reshape(&source, &view.shape)?, &view.shape[..]);
            let units = view.shape.iter().positions(|size| *size == 1);
            source = self.transpose(source, &units.chain(order).collect_vec())?;
        }
        let runs = spread(&task.shape, own, &runs, Run::whole(Dim::ONE));
        let lengths = runs.iter().map(|run| run.length.clone()).collect_vec();
        let source =
            self.reshape(&source, &without(&lengths, &surplus_units(&lengths, &source.shape)))?;
        let op = self.window(&dest, &runs)?.insert(&source, &dest);
        Ok(Held::new(self.builder.value(op), &task.shape[..]))
    }

    /// Inserts element by element, with one loop for each axis of `view`.
    fn scatter(&mut self, source: &Held, dest: Value, view: &View) -> Result<Value> {
        let source = match source.is_scalar() {
            true => source.value.clone(),
            false => self.reshape(source, &view.shape)?,
        };
        let mut indices =
            |dims: &[Dim]| dims.iter().map(|dim| self.index(dim)).collect::<Result<Vec<_>>>();
        let mut positions = Vec::new();
        for position in &view.source {
            let steps = indices(&position.coefficients)?;
            let steps = position.axes().map(|axis| (axis, steps[axis].clone())).collect_vec();
            positions.push((indices(std::slice::from_ref(&position.offset))?.remove(0), steps));
        }
        let scatter = Scatter {
            source,
            positions,
            extents: indices(&view.shape)?,
            unit: indices(&[Dim::ZERO, Dim::ONE])?,
        };
        Ok(scatter.emit(&mut self.builder, dest, &[]))
    }
}

/// The values that the loops of [`Decoder::scatter`] use.
struct Scatter {
    source: Value,
    /// For each axis of the destination, an offset and the step along each loop that moves it.
    positions: Vec<(Value, Vec<(usize, Value)>)>,
    extents: Vec<Value>,
    /// Zero and one.
    unit: Vec<Value>,
}

impl Scatter {
    /// Emits the loops inside those whose indices are `outer`.
    fn emit(&self, builder: &mut Builder, dest: Value, outer: &[Value]) -> Value {
        if let Some(extent) = self.extents.get(outer.len()) {
            let bounds = [&self.unit[0], extent, &self.unit[1]];
            return builder.value(Op::for_loop(bounds, &[dest], |builder, index, carried| {
                let indices = [outer, std::slice::from_ref(index)].concat();
                vec![self.emit(builder, carried[0].clone(), &indices)]
            }));
        }
        let mut element = self.source.clone();
        if let Some(ty) = self.source.ty().as_tensor() {
            let operands = [element].into_iter().chain(outer.iter().cloned());
            element = builder.value(Op::new("tensor.extract", operands, [ty.element.into()]));
        }
        let mut operands = vec![element, dest.clone()];
        for (offset, steps) in &self.positions {
            operands.push(steps.iter().fold(offset.clone(), |sum, (at, step)| {
                let reach = builder.apply(Plain::MulI, &[outer[*at].clone(), step.clone()]);
                builder.apply(Plain::AddI, &[sum, reach])
            }));
        }
        builder.value(Op::new("tensor.insert", operands, [dest.ty().clone()]))
    }
}
