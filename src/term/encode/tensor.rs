//! The ops of the `tensor` dialect that make or rearrange tensors.

use itertools::{Itertools, izip};

use super::scalar::is_scalar_body;
use super::{Encoder, Shaped};
use crate::Result;
use crate::ir::{
    Attribute, Block, Cast, Elements, ElementsData, Op, Pad, Reassociation, ScalarOp, Slice,
    Tensor, Value,
};
use crate::term::{Affine, Dim, Operator, Padding, Shape, TermId, View, volume};

impl Encoder<'_> {
    /// The result of `op`, or `None` if it has no term.
    pub(super) fn tensor_op(&mut self, op: &Op) -> Result<Option<Shaped>> {
        let operands = self.get_all(&op.operands)?;
        Ok(Some(match (&*op.name, &operands[..]) {
            ("tensor.cast", [source]) => source.clone(),
            ("tensor.bitcast", [source]) => return self.bitcast(op, source),
            ("tensor.empty", _) => {
                let shape = self.result_shape(op, &op.operands)?;
                self.empty(op.tensor_type(op.only_result()?)?.element, &shape)?
            }
            ("tensor.splat", [value, ..]) => {
                let shape = self.result_shape(op, &op.operands[1..])?;
                self.broadcast(value, &shape)?
            }
            ("tensor.generate", _) if is_scalar_body(op.body(0)?) => {
                let shape = self.result_shape(op, &op.operands)?;
                let value = self.generate(op.body(0)?, &shape)?;
                self.broadcast(&value, &shape)?
            }
            ("tensor.from_elements", _) => {
                let shape = self.result_shape(op, &[])?;
                let list = match operands.is_empty() {
                    true => self.empty(op.tensor_type(op.only_result()?)?.element, &shape)?,
                    false => self.list(&operands)?,
                };
                self.reshape(&list, &shape)?
            }
            ("tensor.extract_slice", [source, ..]) => {
                let (view, shape) = self.slice(&Slice::of(op)?)?;
                Shaped::new(self.checked_view(source, &view)?.term, shape)
            }
            ("tensor.insert_slice", [source, dest, ..]) => {
                let (view, shape) = self.slice(&Slice::of(op)?)?;
                let source = self.conform(source, &shape)?;
                self.check_strides(&view)?;
                self.insert(&source, dest, &view)?
            }
            ("tensor.insert", [value, dest, indices @ ..]) => {
                let position = |index: &Shaped| Ok(Affine::constant(0, self.dim(index.term)?));
                let source = indices.iter().map(position).collect::<Result<_>>()?;
                self.insert(value, dest, &View::new(Vec::new(), source))?
            }
            ("tensor.expand_shape" | "tensor.collapse_shape", [source, ..]) => {
                self.reassociate(op, source)?
            }
            ("tensor.reshape", [source, sizes]) => self.reshape_to(op, source, sizes.term)?,
            ("tensor.concat", [first, ..]) => {
                self.concat_all(&operands, op.axis("dim", first.shape.len())?)?
            }
            ("tensor.pad", _) => return self.pad_op(op),
            _ => return Ok(None),
        }))
    }

    /// `x` with `shape`, which is checked to equal its own.
    pub(super) fn conform(&mut self, x: &Shaped, shape: &[Dim]) -> Result<Shaped> {
        for (size, own) in shape.iter().zip(&x.shape) {
            self.agree(size, own)?;
        }
        self.resize(x, shape)
    }

    /// `None` unless both element types are signless, as those of `arith.bitcast` are.
    fn bitcast(&mut self, op: &Op, source: &Shaped) -> Result<Option<Shaped>> {
        let cast = ScalarOp::Cast(Cast::Bitcast, op.tensor_type(op.only_result()?)?.element);
        if cast.result(&[self.element(source)]).is_none() {
            return Ok(None);
        }
        let result = self.apply(cast, std::slice::from_ref(source), &source.shape)?;
        self.broadcast(&result, &source.shape).map(Some)
    }

    /// The shape of the op's result, whose dynamic sizes are `dynamic`.
    fn result_shape(&mut self, op: &Op, dynamic: &[Value]) -> Result<Shape> {
        let mut dynamic = dynamic.iter();
        let size = |size: &Option<u64>| match *size {
            Some(size) => Ok(Dim::from(size as i64)),
            None => {
                let size =
                    self.dim_of(dynamic.next().ok_or_else(|| op.invalid("lacks a size"))?)?;
                self.nonnegative(size)
            }
        };
        op.tensor_type(op.only_result()?)?.shape.iter().map(size).collect()
    }

    /// What `body` yields for each position in `shape`.
    fn generate(&mut self, body: &Block, shape: &[Dim]) -> Result<Shaped> {
        for (axis, argument) in body.arguments.iter().enumerate() {
            let position = self.iota(shape, axis)?;
            self.values.insert(argument.clone(), position);
        }
        self.run(body.ops.iter().dropping_back(1), shape)?;
        let [value] = self.op.terminator(body, "tensor.yield")?.fixed_operands()?;
        self.narrow(&self.get(value)?)
    }

    /// Scalars as a tensor of one axis.
    pub(super) fn list(&mut self, items: &[Shaped]) -> Result<Shaped> {
        let number = |item: &Shaped| match self.dag[item.term].operator {
            Operator::Splat(value, _) => Some(value),
            _ => None,
        };
        if let Some(numbers @ [first, ..]) =
            items.iter().map(number).collect::<Option<Vec<_>>>().as_deref()
        {
            let tensor = Tensor::generate(first.element(), &[items.len()], |at| numbers[at])?;
            return self.constant(&Elements::dense(tensor));
        }
        self.concat(&items.iter().map(|item| Shaped::new(item.term, [Dim::ONE])).collect_vec(), 0)
    }

    /// One element of a list, traced back to the scalar that it was made from if possible.
    fn item(&mut self, mut list: TermId, mut at: i64) -> Result<Shaped> {
        while self.dag[list].operator == Operator::Concat(0)
            && let [first, second] = self.dag[list].operands[..]
            && let Some(length) = self.dag[first].ty.shape[0].as_static()
        {
            (list, at) = if at < length { (first, at) } else { (second, at - length) };
        }
        if let Operator::Constant(index, _) = self.dag[list].operator
            && let ElementsData::Dense(tensor) = &self.constants[index].data
        {
            return self.scalar(tensor.get(at as usize));
        }
        let source = vec![Affine::constant(0, at.into()); self.dag[list].ty.rank()];
        let term = self.view_term(list, View::new(Vec::new(), source))?;
        Ok(Shaped::new(term, []))
    }

    /// The view that a slice is, and its shape without the axes that it drops.
    fn slice(&mut self, slice: &Slice) -> Result<(View, Shape)> {
        let (offsets, strides) = (self.dims(&slice.offsets)?, self.dims(&slice.strides)?);
        let sizes = self.sizes(&slice.sizes)?;
        let position = |(axis, (offset, stride))| {
            let mut position = Affine::constant(sizes.len(), offset);
            position.coefficients[axis] = stride;
            position
        };
        let source = offsets.into_iter().zip(strides).enumerate().map(position).collect();
        let kept = izip!(&sizes, &slice.dropped).filter(|(_, dropped)| !**dropped);
        let shape = kept.map(|(size, _)| size.clone()).collect();
        Ok((View::new(sizes, source), shape))
    }

    fn reassociate(&mut self, op: &Op, source: &Shaped) -> Result<Shaped> {
        let Reassociation { groups, output_shape, .. } = Reassociation::of(op)?;
        let Some(sizes) = output_shape else {
            let shape = groups.into_iter().map(|group| volume(&source.shape[group]));
            return self.reshape_checked(source, &shape.collect_vec());
        };
        let declared = &op.tensor_type(op.only_result()?)?.shape;
        let mut shape = vec![Dim::ONE; sizes.len()];
        for (group, total) in groups.iter().zip(&source.shape) {
            let known = declared[group.clone()].iter().flatten();
            let known = known.fold(1, |product: i64, &size| product.saturating_mul(size as i64));
            // Upstream derives the only dynamic size of a group, whatever the op says it is.
            let derived = group.clone().filter(|&axis| declared[axis].is_none()).exactly_one().ok();
            for axis in group.clone() {
                shape[axis] = match derived == Some(axis) && known > 0 {
                    true => {
                        total.exact_div(&known.into()).unwrap_or_else(|| total.floor_div(known))
                    }
                    false => self.sizes(&sizes[axis..=axis])?.remove(0),
                };
            }
        }
        let totals = groups.into_iter().map(|group| volume(&shape[group])).collect_vec();
        let source = self.conform(source, &totals)?;
        self.reshape(&source, &shape)
    }

    fn reshape_to(&mut self, op: &Op, source: &Shaped, sizes: TermId) -> Result<Shaped> {
        let mut shape = Vec::new();
        for (at, declared) in (0..).zip(&op.tensor_type(op.only_result()?)?.shape) {
            let size = self.item(sizes, at)?;
            let size = self.dim(size.term)?;
            shape.push(match *declared {
                Some(declared) => self.agree(&Dim::from(declared as i64), &size)?,
                None => self.nonnegative(size)?,
            });
        }
        self.reshape_checked(source, &shape)
    }

    /// A reshape that is checked to keep the number of elements.
    fn reshape_checked(&mut self, source: &Shaped, shape: &[Dim]) -> Result<Shaped> {
        let flat = self.reshape(source, &[volume(&source.shape)])?;
        let flat = self.conform(&flat, &[volume(shape)])?;
        self.reshape(&flat, shape)
    }

    fn concat_all(&mut self, parts: &[Shaped], axis: usize) -> Result<Shaped> {
        let mut shape = parts[0].shape.clone();
        for (part, at) in parts.iter().cartesian_product(0..shape.len()) {
            if at != axis {
                shape[at] = self.agree(&shape[at], &part.shape[at])?;
            }
        }
        let resize = |part: &Shaped| {
            shape[axis] = part.shape[axis].clone();
            self.resize(part, &shape)
        };
        let parts: Vec<_> = parts.iter().map(resize).try_collect()?;
        self.concat(&parts, axis)
    }

    fn pad_op(&mut self, op: &Op) -> Result<Option<Shaped>> {
        let pad = Pad::of(op)?;
        let source = self.get(pad.source)?;
        let (low, mut high) = (self.sizes(&pad.low)?, Vec::new());
        for (axis, declared) in op.tensor_type(op.only_result()?)?.shape.iter().enumerate() {
            // Upstream pads up to a static size, whatever the op says the amount is.
            let amount = match *declared {
                Some(size) => Dim::from(size as i64) - (&low[axis] + &source.shape[axis]),
                None => self.dims(&pad.high[axis..=axis])?.remove(0),
            };
            high.push(self.nonnegative(amount)?);
        }
        low.iter().chain(&high).try_for_each(|amount| self.check_amount(amount))?;
        let padding = Padding { low, high };
        let shape = padding.padded(&source.shape);
        // As terms, the body would also run where the source is, and it could fail there.
        let can_fail = |op: &Op| {
            ScalarOp::of(op).is_some_and(ScalarOp::can_trap)
                || op.name == "cf.assert"
                || op.name == "tensor.extract" && op.operands.len() > 1
        };
        let nofold = op.property("nofold") == Some(&Attribute::Unit);
        if nofold || !is_scalar_body(pad.body) || pad.body.ops.iter().any(can_fail) {
            self.keep(&[shape])?;
            return self.get(op.only_result()?).map(Some);
        }
        let value = self.generate(pad.body, &shape)?;
        if value.axes().next().is_none() {
            return self.pad(&source, &padding, &value).map(Some);
        }
        let border = self.broadcast(&value, &shape)?;
        self.insert(&source, &border, &padding.interior(&source.shape)).map(Some)
    }
}
