//! The `vector` dialect. An op that rearranges lanes is a rule for where each one comes from.

use std::iter::{once, zip};

use super::array::{element_at, expect_within, lanes, position, tabulate};
use super::buffer::{Address, Buffer, Lifetime};
use super::machine::{Datum, Machine, expect_known_types, unsupported};
use super::view::{Element, View, row_major};
use super::{access, arith, print, reduce, scalar};
use crate::ir::{Access, Attribute, ElementType, Mixed, Op, Plain, Scalar, Tensor, Value};
use crate::{Error, Result};

/// Runs `op`, which a `vector.mask` may have given a `mask`.
pub(super) fn run(machine: &Machine<'_>, op: &Op, mask: Option<&Tensor>) -> Result<Vec<Datum>> {
    if let Some(access) = Access::of(op)? {
        return access::run(machine, op, &access, mask);
    }
    let typed = |(result, tensor): (&Value, _)| Datum::of_type(result.ty(), tensor);
    let tensors = match &op.name["vector.".len()..] {
        "mask" => return masked(machine, op),
        "print" => return print::run(machine, op).map(|()| Vec::new()),
        "vscale" => return Ok(vec![Scalar::index(1).into()]),
        "type_cast" => {
            let ty = op.memref_type(&op.results[0])?;
            let mut view = machine.view(&op.operands[0])?.clone();
            view.sizes.truncate(ty.shape.len());
            let (strides, element) = (row_major(&view.sizes), Element::of(&ty.element));
            return Ok(vec![View { strides, element, ..view }.into()]);
        }
        "fma" => {
            let fma = |operands| scalar::compute(Plain::Fma.into(), operands);
            return Ok(vec![arith::map(machine, op, &op.results[0], fma)?]);
        }
        "to_elements" => {
            let source = machine.tensor(&op.operands[0])?;
            return Ok((0..source.len()).map(|at| source.get(at).into()).collect());
        }
        "scan" => reduce::scan(machine, op)?.into(),
        "reduction" | "multi_reduction" | "outerproduct" | "contract" => {
            vec![reduce::run(machine, op, mask)?]
        }
        _ => (0..op.results.len().max(1))
            .map(|at| rearrange(machine, op, at))
            .collect::<Result<_>>()?,
    };
    zip(&op.results, tensors).map(typed).collect()
}

fn masked(machine: &Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let mask = machine.tensor(&op.operands[0])?;
    let results = match &op.body(0)?.ops[..] {
        [inner, _] => expect_known_types(inner)
            .and_then(|()| run(machine, inner, Some(&mask)))
            .map_err(|error| error.at(inner.position))?,
        ops => machine.data(&ops[0].operands)?,
    };
    let Some(passthru) = op.operands.get(1) else { return Ok(results) };
    let (off, on) = (machine.tensor(passthru)?, results[0].clone().into_tensor()?);
    let lane = |at| if mask.get(at).bits() == 1 { on.get(at) } else { off.get(at) };
    Ok(vec![Tensor::generate(on.element_type(), on.shape(), lane)?.into()])
}

/// Result number `which` of an op that computes nothing.
fn rearrange(machine: &Machine<'_>, op: &Op, which: usize) -> Result<Tensor> {
    let ty = op.results.get(which).ok_or_else(|| unsupported(op))?.ty();
    let element = ty.element().ok_or_else(|| unsupported(op))?;
    let shape = ty.as_vector().map_or(Vec::new(), lanes);
    let build = |lane: &dyn Fn(&[usize]) -> Scalar| tabulate(element, &shape, |at| Ok(lane(at)));
    let operands = machine.tensors(&op.operands)?;
    let get = |operand: usize, at: &[usize]| element_at(&operands[operand], at.iter().copied());
    let ints = |name| op.require(name, Attribute::as_ints);
    let zero = Scalar::zero(element);
    match &op.name["vector.".len()..] {
        "step" => build(&|at| Scalar::index(at[0] as i64)),
        name @ ("create_mask" | "constant_mask") => {
            let bounds = if name == "create_mask" {
                machine.ints(&op.operands)?
            } else {
                ints("mask_dim_sizes")?
            };
            let is_below = |(&at, &bound): (&usize, &i64)| (at as i64) < bound;
            build(&|at| Scalar::bool(zip(at.iter().chain(&[0]), &bounds).all(is_below)))
        }
        "from_elements" => build(&|at| operands[position(&shape, at.iter().copied())].get(0)),
        "shape_cast" => operands[0].reinterpret(element, &shape),
        "bitcast" => bitcast(&operands[0], element, &shape),
        "broadcast" => build(&|at| {
            let from = operands[0].shape();
            let at = zip(&at[at.len() - from.len()..], from).map(|(&at, &size)| at.min(size - 1));
            element_at(&operands[0], at)
        }),
        "transpose" => {
            let order = op.permutation("permutation", shape.len())?;
            build(&|at| {
                let mut from = vec![0; at.len()];
                zip(&order, at).for_each(|(&axis, &at)| from[axis] = at);
                get(0, &from)
            })
        }
        "shuffle" => {
            let (rows, first) = (ints("mask")?, operands[0].shape().first().copied().unwrap_or(1));
            build(&|at| match usize::try_from(rows[at[0]]) {
                Ok(row) => {
                    let (source, row) = if row < first { (0, row) } else { (1, row - first) };
                    element_at(&operands[source], once(row).chain(at[1..].iter().copied()))
                }
                Err(_) => zero,
            })
        }
        // Lanes that alternate along the last axis also alternate in row-major order.
        "interleave" => Tensor::generate(element, &shape, |at| operands[at % 2].get(at / 2)),
        "deinterleave" => Tensor::generate(element, &shape, |at| operands[0].get(2 * at + which)),
        "extract" | "scalable.extract" | "extract_strided_slice" => {
            let Some(window) = Window::of(machine, op, operands[0].shape(), &shape)? else {
                return build(&|_| zero);
            };
            build(&|at| get(0, &window.in_whole(at)))
        }
        "insert" | "scalable.insert" | "insert_strided_slice" => {
            let Some(window) = Window::of(machine, op, &shape, operands[0].shape())? else {
                return build(&|_| zero);
            };
            build(&|at| window.in_part(at).map_or_else(|| get(1, at), |at| operands[0].get(at)))
        }
        _ => Err(unsupported(op)),
    }
}

/// The lanes of `source`, packed end to end and cut anew.
fn bitcast(source: &Tensor, to: ElementType, shape: &[usize]) -> Result<Tensor> {
    let bits = Buffer::zeroed(source.as_bytes().len(), Lifetime::Global)?;
    let place = |lane: usize, element: ElementType| lane as Address * Address::from(element.bits());
    for lane in 0..source.len() {
        bits.write(place(lane, source.element_type()), source.get(lane))?;
    }
    tabulate(to, shape, |at| bits.read(to, place(position(shape, at.iter().copied()), to)))
}

/// The block of a vector that an op extracts or inserts, with an entry for each axis of the vector.
struct Window {
    offsets: Vec<usize>,
    sizes: Vec<usize>,
}

impl Window {
    /// `None` at a position that is poison.
    fn of(machine: &Machine<'_>, op: &Op, whole: &[usize], part: &[usize]) -> Result<Option<Self>> {
        let mut offsets = match &op.name["vector.".len()..] {
            name @ ("extract" | "insert") => {
                let dynamic = &op.operands[if name == "insert" { 2 } else { 1 }..];
                let position = op.mixed("static_position", dynamic)?;
                if position.contains(&Mixed::Static(-1)) {
                    return Ok(None);
                }
                machine.resolve(&position)?
            }
            "scalable.extract" | "scalable.insert" => vec![op.require("pos", Attribute::as_int)?],
            _ => op.require("offsets", Attribute::as_ints)?,
        };
        offsets.resize(whole.len(), 0);
        expect_within(whole, &offsets)?;
        let offsets: Vec<_> = offsets.into_iter().map(|offset| offset as usize).collect();
        let mut sizes = vec![1; whole.len()];
        zip(sizes.iter_mut().rev(), part.iter().rev()).for_each(|(size, &part)| *size = part);
        if (0..whole.len()).any(|axis| offsets[axis] + sizes[axis] > whole[axis]) {
            return Err(Error::runtime(format!(
                "{part:?} lanes at {offsets:?} are out of bounds for shape {whole:?}"
            )));
        }
        Ok(Some(Self { offsets, sizes }))
    }

    /// Where a lane of the part lies in the whole.
    fn in_whole(&self, lane: &[usize]) -> Vec<usize> {
        let mut index = self.offsets.clone();
        zip(index.iter_mut().rev(), lane.iter().rev()).for_each(|(at, step)| *at += step);
        index
    }

    /// The row-major position in the part of a lane of the whole, if the part covers it.
    fn in_part(&self, lane: &[usize]) -> Option<usize> {
        let index = zip(lane, &self.offsets).map(|(at, &offset)| at.wrapping_sub(offset));
        zip(index.clone(), &self.sizes)
            .all(|(at, &size)| at < size)
            .then(|| position(&self.sizes, index))
    }
}
