//! A `linalg.generic` as text, with the tensor that it starts from.

use itertools::Itertools;

use super::SsaValue;
use crate::ir::{Scalar, Type};
use crate::{ElementType, Error, Result};

/// The loop along each axis of an operand. `None` stays at the start of an axis of size one.
pub(super) type Axes = Vec<Option<usize>>;

/// Loops over some operands. Each loop runs along an axis of at least one of them.
pub(super) struct Nest<'a> {
    pub(super) operands: Vec<(&'a SsaValue, Axes)>,
    /// The loop along each axis of the result. The others are reductions.
    pub(super) result: Vec<usize>,
    pub(super) element: ElementType,
    /// What the result holds before a reduction.
    pub(super) start: Option<Scalar>,
    /// Takes the elements `%x0`, `%x1` and so on, and `%acc`. Ends in a `linalg.yield`.
    pub(super) body: String,
}

/// The axes of each of `shapes` under NumPy's broadcasting, and how many loops there are.
pub(super) fn broadcast(shapes: &[&[Option<usize>]]) -> (Vec<Axes>, usize) {
    let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
    let size =
        |shape: &[Option<usize>], at: usize| Some(shape[(at + shape.len()).checked_sub(rank)?]);
    let is_long =
        |at| shapes.iter().filter_map(|shape| size(shape, at)).any(|size| size != Some(1));
    let axes = |shape: &&[Option<usize>]| {
        let repeats = |at| size(shape, at) == Some(Some(1)) && is_long(at);
        (rank - shape.len()..rank).map(|at| (!repeats(at)).then_some(at)).collect()
    };
    (shapes.iter().map(axes).collect(), rank)
}

impl Nest<'_> {
    /// The operand, the axis and the size at each place where a loop runs.
    fn places(&self, at: usize) -> impl Iterator<Item = (usize, usize, Option<usize>)> {
        self.operands.iter().enumerate().flat_map(move |(operand, (value, axes))| {
            let own = axes.iter().positions(move |axis| *axis == Some(at));
            own.map(move |axis| (operand, axis, value.ty.shape()[axis]))
        })
    }

    /// The static size of a loop, if it has one.
    fn extent(&self, at: usize) -> Result<Option<u64>> {
        match self.places(at).filter_map(|(.., size)| size).unique().collect_vec()[..] {
            [a, b, ..] => Err(Error::invalid(format!("the sizes {a} and {b} differ"))),
            ref sizes => Ok(sizes.first().map(|&size| size as u64)),
        }
    }

    pub(super) fn text(&self) -> Result<String> {
        let Self { operands, result, element, start, body } = self;
        let loops =
            operands.iter().flat_map(|(_, axes)| axes).flatten().max().map_or(0, |at| at + 1);
        let extents: Vec<_> = (0..loops).map(|at| self.extent(at)).try_collect()?;
        let ty = Type::tensor(result.iter().map(|&at| extents[at]).collect_vec(), *element);

        let dynamic = || result.iter().filter(|&&at| extents[at].is_none());
        let mut lines = Vec::new();
        for (at, (operand, axis, _)) in
            dynamic().filter_map(|&at| Some((at, self.places(at).next()?)))
        {
            lines.push(format!("%axis{at} = arith.constant {axis} : index"));
            lines.push(format!("%size{at} = tensor.dim %arg{operand}, %axis{at} : !arg{operand}"));
        }
        let sizes = dynamic().map(|at| format!("%size{at}")).join(", ");
        lines.push(format!("%empty = tensor.empty({sizes}) : {ty}"));
        if let Some(start) = start {
            lines.push(format!("%start = arith.constant {:#x} : {element}", start.bits()));
            lines.push(format!(
                "%init = linalg.fill ins(%start : {element}) outs(%empty : {ty}) -> {ty}"
            ));
        }
        let init = if start.is_some() { "%init" } else { "%empty" };

        let word = |axis: &Option<usize>| axis.map_or("0".to_owned(), |at| format!("d{at}"));
        let all = (0..loops).map(|at| word(&Some(at))).join(", ");
        let map =
            |axes: &Axes| format!("affine_map<({all}) -> ({})>", axes.iter().map(word).join(", "));
        let written = result.iter().copied().map(Some).collect();
        let maps = operands.iter().map(|(_, axes)| axes).chain([&written]).map(map).join(", ");
        let kind = |at| if result.contains(&at) { "\"parallel\"" } else { "\"reduction\"" };
        let kinds = (0..loops).map(kind).join(", ");
        let list = |sigil| (0..operands.len()).map(|at| format!("{sigil}arg{at}")).join(", ");
        let elements =
            operands.iter().enumerate().map(|(at, (it, _))| format!("%x{at}: {}", it.ty.element));
        lines.push(format!(
            "%y = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} \
             ins({} : {}) outs({init} : {ty}) {{ ^bb0({}, %acc: {element}): {body} }} -> {ty}",
            list('%'),
            list('!'),
            elements.format(", "),
        ));
        Ok(lines.join("\n"))
    }
}
