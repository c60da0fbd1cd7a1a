//! Ops on single numbers, which mean the same in a block as at each point of a loop nest.
//!
//! The `domain` holds the extent of each loop around an op. Outside any nest it has none.

use itertools::Itertools;

use super::{Encoder, Shaped, has_term};
use crate::Result;
use crate::ir::{AffineExpr, AffineOp, Attribute, Block, Op, Plain, Scalar, ScalarOp};
use crate::term::{Affine, Dim, Operator, View};

/// Whether [`Encoder::scalar_op`] takes the op.
pub(super) fn is_scalar_op(op: &Op) -> bool {
    let known = match &*op.name {
        "arith.constant" => {
            matches!(op.property("value"), Some(Attribute::Scalar(_) | Attribute::Elements(_)))
        }
        "tensor.extract" | "tensor.dim" | "tensor.rank" => true,
        "affine.apply" | "affine.min" | "affine.max" => true,
        _ => ScalarOp::of(op).is_some(),
    };
    known && op.operands.iter().chain(&op.results).all(has_term)
}

/// Whether [`Encoder::run`] takes each op of `body` before its terminator.
pub(super) fn is_scalar_body(body: &Block) -> bool {
    body.ops.iter().dropping_back(1).all(|op| {
        matches!(&*op.name, "linalg.index" | "cf.assert")
            || is_scalar_op(op) && op.results.iter().all(|x| x.ty().as_scalar().is_some())
    })
}

impl Encoder<'_> {
    /// Encodes ops that run at each point of `domain`.
    pub(super) fn run<'o>(
        &mut self,
        ops: impl IntoIterator<Item = &'o Op>,
        domain: &[Dim],
    ) -> Result<()> {
        for op in ops {
            let result = match &*op.name {
                "cf.assert" => {
                    self.assertion(op, domain)?;
                    continue;
                }
                "linalg.index" => self.iota(domain, op.axis("dim", domain.len())?)?,
                _ => self.scalar_op(op, &self.get_all(&op.operands)?, domain)?,
            };
            self.values.insert(op.only_result()?.clone(), result);
        }
        Ok(())
    }

    /// A scalar op outside any loop nest. On tensors, it is a nest of its own.
    pub(super) fn lanewise(&mut self, op: &Op) -> Result<Shaped> {
        let mut operands = self.get_all(&op.operands)?;
        let Some(last) = operands.last().filter(|_| ScalarOp::of(op).is_some()) else {
            return self.scalar_op(op, &operands, &[]);
        };
        let mut domain = last.shape.clone();
        for operand in &operands {
            for (size, own) in domain.iter_mut().zip(&operand.shape) {
                *size = self.agree(size, own)?;
            }
        }
        // The condition of a select may be a scalar beside tensors.
        for operand in operands.iter_mut().filter(|operand| !operand.shape.is_empty()) {
            *operand = self.resize(operand, &domain)?;
        }
        let result = self.scalar_op(op, &operands, &domain)?;
        self.broadcast(&result, &domain)
    }

    fn scalar_op(&mut self, op: &Op, operands: &[Shaped], domain: &[Dim]) -> Result<Shaped> {
        match (ScalarOp::of(op), &*op.name, operands) {
            (Some(scalar), ..) => self.apply(scalar, operands, domain),
            (_, "arith.constant", _) => match op.require("value", Some)? {
                Attribute::Elements(elements) => self.constant(elements),
                Attribute::Scalar(value) => self.scalar(*value),
                _ => Err(op.invalid("needs a number or a tensor as its value")),
            },
            (_, "tensor.extract", [source, indices @ ..]) => self.extract(source, indices, domain),
            (_, "tensor.rank", [source]) => self.scalar(Scalar::index(source.shape.len() as i64)),
            (_, "tensor.dim", [source, axis]) => {
                let known = self.uniform(axis.term).and_then(|axis| axis.as_static());
                if let Some(size) = known.and_then(|axis| source.shape.get(axis as usize)) {
                    return self.size(size);
                }
                let sizes: Vec<_> =
                    source.shape.iter().map(|size| self.size(size)).try_collect()?;
                let sizes = self.list(&sizes)?;
                self.extract(&sizes, std::slice::from_ref(axis), domain)
            }
            _ => {
                let map = op.require("map", Attribute::as_map)?;
                op.expect_count("operands", operands.len(), map.dims + map.symbols)?;
                let (dims, symbols) = operands.split_at(map.dims);
                let pick = if op.name == "affine.max" { Plain::MaxSI } else { Plain::MinSI };
                let mut best = None;
                for expr in &map.results {
                    let next = self.affine(expr, dims, symbols, domain)?;
                    best = Some(match best {
                        Some(best) => self.apply(pick, &[best, next], domain)?,
                        None => next,
                    });
                }
                best.ok_or_else(|| op.invalid("needs a map with a result"))
            }
        }
    }

    pub(super) fn affine(
        &mut self,
        expr: &AffineExpr,
        dims: &[Shaped],
        symbols: &[Shaped],
        domain: &[Dim],
    ) -> Result<Shaped> {
        let (op, lhs, rhs) = match expr {
            AffineExpr::Dim(at) => return Ok(dims[*at].clone()),
            AffineExpr::Symbol(at) => return Ok(symbols[*at].clone()),
            AffineExpr::Constant(number) => return self.scalar(Scalar::index(*number)),
            AffineExpr::Binary(op, lhs, rhs) => (op, lhs, rhs),
        };
        let a = self.affine(lhs, dims, symbols, domain)?;
        let b = self.affine(rhs, dims, symbols, domain)?;
        let op = match op {
            AffineOp::Add => Plain::AddI,
            AffineOp::Mul => Plain::MulI,
            AffineOp::FloorDiv => Plain::FloorDivSI,
            AffineOp::CeilDiv => Plain::CeilDivSI,
            AffineOp::Mod => {
                let quotient = self.apply(Plain::FloorDivSI, &[a.clone(), b.clone()], domain)?;
                let multiple = self.apply(Plain::MulI, &[quotient, b], domain)?;
                return self.apply(Plain::SubI, &[a, multiple], domain);
            }
        };
        self.apply(op, &[a, b], domain)
    }

    /// The element of `source` at `indices`, at each point of `domain`.
    pub(super) fn extract(
        &mut self,
        source: &Shaped,
        indices: &[Shaped],
        domain: &[Dim],
    ) -> Result<Shaped> {
        let indices: Vec<_> = indices.iter().map(|index| self.narrow(index)).try_collect()?;
        if let Some(view) = self.as_view(&indices)? {
            let mut positions = view.source.iter().zip(&source.shape);
            if positions.all(|(position, size)| self.is_within(position, &view.shape, size)) {
                return self.view(source, &view);
            }
            if domain.is_empty() {
                return self.checked_view(source, &view);
            }
        }
        let narrow = self.narrow(source)?;
        let is_fill = narrow.axes().next().is_none();
        let mut varying = Vec::new();
        for (index, size) in indices.into_iter().zip(&source.shape) {
            if is_fill || *size == 1 {
                self.check_index(&index, size, domain)?
            } else {
                varying.push(index)
            }
        }
        let indices = self.align(&varying, Some(domain))?;
        let Some(first) = indices.first() else { return Ok(Shaped::new(narrow.term, [])) };
        let operands = [source].into_iter().chain(&indices).map(|x| x.term).collect_vec();
        Ok(Shaped::new(self.add(Operator::Gather, &operands)?, &first.shape[..]))
    }

    /// The view that reads at `indices`, if they are all linear in the loops.
    fn as_view(&mut self, indices: &[Shaped]) -> Result<Option<View>> {
        let indices = self.align(indices, None)?;
        let shape = indices.first().map(|index| index.shape.clone()).unwrap_or_default();
        let position = |index: &Shaped| {
            let own = index.axes().map(|axis| Affine::axis(shape.len(), axis)).collect_vec();
            let form = self.linear(index.term)?;
            let mut parts = form.coefficients.iter().chain([&form.offset]);
            parts
                .all(|it| self.magnitudes.is_comparable(it))
                .then(|| form.compose(&own, shape.len()))
        };
        let source: Option<_> = indices.iter().map(position).collect();
        Ok(source.map(|source| View::new(shape, source)))
    }
}
