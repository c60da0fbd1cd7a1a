//! The `memref` and `bufferization` dialects.

use std::iter::zip;
use std::sync::Arc;

use super::Symbols;
use super::control::check_arm;
use super::shape::{
    compatible, expect_combinable, expect_dynamic_sizes, expect_indices, expect_tensor,
    expect_trailing_indices, expect_type, volume,
};
use super::tensor::check_slice_bounds;
use crate::Result;
use crate::ir::{
    AffineExpr, AtomicKind, Attribute, ElementType, MemRefType, Mixed, Op, Reassociation, Slice,
    Strided, Type, Value,
};

pub(super) fn check(op: &Op, symbols: &Symbols<'_>) -> Result<()> {
    let source = || op.memref_type(&op.operands[0]);
    let result = || op.memref_type(&op.results[0]);
    match &*op.name {
        "memref.alloc" | "memref.alloca" => {
            let [sizes, _symbols] = op.segments()?;
            expect_dynamic_sizes(op, sizes, &result()?.shape)?;
            expect_trailing_indices(op, 0)?;
            check_alignment(op)
        }
        "memref.realloc" => {
            let line = MemRefType { shape: vec![None], layout: None, ..source()?.clone() };
            expect_view(op, "a source", &op.operands[0], line.clone())?;
            expect_view(op, "a result", &op.results[0], line)?;
            expect_dynamic_sizes(op, &op.operands[1..], &result()?.shape)
        }
        "memref.dealloc" => source().map(drop),
        "memref.alloca_scope" => check_arm(op, 0, "memref.alloca_scope.return"),
        "memref.global" => check_global(op),
        "memref.get_global" => {
            let name = op.require("name", Attribute::as_str)?;
            let global = symbols.get(name).filter(|global| global.name == "memref.global");
            match global.and_then(|global| global.property("type")) {
                Some(Attribute::Type(ty)) => expect_type(op, "a result", &op.results[0], ty),
                _ => Err(op.invalid(format!("reads `@{name}`, which is not a global"))),
            }
        }
        "memref.load" | "memref.prefetch" => check_element(op, op.results.first(), &op.operands),
        "memref.store" => check_element(op, op.operands.first(), &op.operands[1..]),
        "memref.atomic_rmw" => {
            check_element(op, op.operands.first(), &op.operands[1..])?;
            expect_type(op, "a result", &op.results[0], op.operands[0].ty())?;
            expect_combinable(op, op.require("kind", AtomicKind::of)?, op.results[0].ty())
        }
        "memref.copy" => expect_view(op, "a target", &op.operands[1], any_layout(source()?)),
        "memref.dim" | "memref.rank" | "memref.extract_aligned_pointer_as_index" => {
            if source()?.shape.is_empty() && op.name == "memref.dim" {
                return Err(op.invalid("needs a memref that has axes"));
            }
            expect_trailing_indices(op, 1)?;
            expect_indices(op, "results", &op.results, 1)
        }
        "memref.extract_strided_metadata" => {
            let base = MemRefType { shape: Vec::new(), layout: None, ..source()?.clone() };
            expect_view(op, "a base", &op.results[0], base)?;
            expect_indices(op, "results", &op.results[1..], 1 + 2 * source()?.shape.len())
        }
        "memref.alloca_scope.return" => Ok(()),
        name if name.starts_with("memref.") => {
            let expected = view_type(op, source()?, result()?)?;
            expect_view(op, "a result", &op.results[0], expected)
        }
        _ => check_bufferization(op),
    }
}

pub(super) fn check_alignment(op: &Op) -> Result<()> {
    if op.property("alignment").is_some() {
        op.require("alignment", |bytes| bytes.as_int().filter(|&n| n >= 0 && n.count_ones() < 2))?;
    }
    Ok(())
}

/// `memref` with nothing known of its strides and its offset.
fn any_layout(memref: &MemRefType) -> MemRefType {
    let layout = Strided { strides: vec![None; memref.shape.len()], offset: None };
    MemRefType { layout: Some(layout), ..memref.clone() }
}

/// Checks that the type of `value` differs from `expected` only where one of them is dynamic.
fn expect_view(op: &Op, what: &str, value: &Value, expected: MemRefType) -> Result<()> {
    let found = op.memref_type(value)?;
    let (a, b) = (found.strided(), expected.strided());
    let agree = |a: Option<i64>, b: Option<i64>| a.zip(b).is_none_or(|(a, b)| a == b);
    // The stride of an axis with one position means nothing.
    let mut strides = zip(a.strides, b.strides).zip(&found.shape);
    if found.element == expected.element
        && compatible(&found.shape, &expected.shape)
        && agree(a.offset, b.offset)
        && strides.all(|((a, b), size)| agree(a, b) || *size == Some(1))
    {
        return Ok(());
    }
    expect_type(op, what, value, &Type::MemRef(Arc::new(expected)))
}

/// Checks an access to `value` at `place`, which is a memref and its indices.
fn check_element(op: &Op, value: Option<&Value>, place: &[Value]) -> Result<()> {
    let memref = op.memref_type(&place[0])?;
    expect_indices(op, "indices", &place[1..], memref.shape.len())?;
    value.map_or(Ok(()), |value| expect_type(op, "an element", value, &memref.element))?;
    check_alignment(op)
}

fn check_global(op: &Op) -> Result<()> {
    op.require("sym_name", Attribute::as_str)?;
    let ty = op.require("type", |ty| match ty {
        Attribute::Type(ty @ Type::Opaque(_)) => Some(ty),
        Attribute::Type(ty) => volume(&ty.as_memref()?.shape).and(Some(ty)),
        _ => None,
    })?;
    super::check_size(op, ty)?;
    if let (Some(Attribute::Elements(value)), Some(array)) =
        (op.property("initial_value"), ty.as_array())
        && value.ty.as_tensor() != Some(&array)
    {
        return Err(op.invalid(format!("has a value of type {}, expected {array}", value.ty)));
    }
    check_alignment(op)
}

/// What is known of the result of an op that gives another view of the memory of `source`.
fn view_type(op: &Op, source: &MemRefType, result: &MemRefType) -> Result<MemRefType> {
    let Strided { strides, offset } = source.strided();
    let view = |shape, strides, offset| {
        let layout = Some(Strided { strides, offset });
        MemRefType { shape, layout, element: source.element.clone() }
    };
    let numbers = |list: &[Mixed]| list.iter().map(Mixed::as_static).collect::<Vec<_>>();
    let sizes = |list: &[Mixed]| list.iter().map(|size| Some(size.as_static()? as u64)).collect();
    let rank = result.shape.len();
    Ok(match &*op.name {
        "memref.subview" => {
            let slice = Slice::of(op)?;
            expect_trailing_indices(op, 1)?;
            check_slice_bounds(op, &slice)?;
            let product = |(a, b): (Option<i64>, &Option<i64>)| a?.checked_mul((*b)?);
            let mut skipped = zip(numbers(&slice.offsets), &strides).map(product);
            let offset = offset.and_then(|at| skipped.try_fold(at, |at, n| at.checked_add(n?)));
            let steps = zip(numbers(&slice.strides), &strides).map(product);
            let kept = steps.zip(&slice.dropped).filter(|(_, dropped)| !**dropped);
            view(result.shape.clone(), kept.map(|(step, _)| step).collect(), offset)
        }
        "memref.reinterpret_cast" => {
            let [memref, offsets, dynamic_sizes, steps] = op.segments()?;
            op.expect_count("sources", memref.len(), 1)?;
            expect_trailing_indices(op, 1)?;
            let offsets = numbers(&op.mixed("static_offsets", offsets)?);
            let shape = op.mixed("static_sizes", dynamic_sizes)?;
            let steps = numbers(&op.mixed("static_strides", steps)?);
            op.expect_count("offsets", offsets.len(), 1)?;
            op.expect_count("strides", steps.len(), shape.len())?;
            view(sizes(&shape), steps, offsets[0])
        }
        "memref.transpose" => {
            let order = op.require("permutation", |map| {
                let order = map.as_map()?.results.iter().map(AffineExpr::as_dim);
                let order: Vec<_> = order.collect::<Option<_>>()?;
                let all = (0..strides.len()).all(|axis| order.contains(&axis));
                (all && order.len() == strides.len()).then_some(order)
            })?;
            let (shape, steps) = order.iter().map(|&at| (source.shape[at], strides[at])).unzip();
            view(shape, steps, offset)
        }
        "memref.collapse_shape" | "memref.expand_shape" => {
            let Reassociation { groups, output_shape, .. } = Reassociation::of(op)?;
            expect_trailing_indices(op, 1)?;
            let expanded = if output_shape.is_some() { result } else { source };
            let shape = groups.into_iter().map(|group| volume(&expanded.shape[group])).collect();
            let Some(output_shape) = output_shape else {
                return Ok(view(shape, vec![None; rank], offset));
            };
            expect_view(op, "a source", &op.operands[0], view(shape, strides, offset))?;
            view(sizes(&output_shape), vec![None; rank], offset)
        }
        "memref.view" => {
            let bytes = Type::memref([None], ElementType::Int(8));
            let bytes = bytes.as_memref().expect("this is a memref").clone();
            expect_view(op, "a source", &op.operands[0], bytes)?;
            expect_trailing_indices(op, 1)?;
            expect_dynamic_sizes(op, &op.operands[2..], &result.shape)?;
            MemRefType { layout: None, ..result.clone() }
        }
        "memref.reshape" => {
            let shape = op.memref_type(&op.operands[1])?;
            let is_integer = shape.element.as_scalar().is_some_and(|element| !element.is_float());
            if !is_integer || shape.shape != [Some(rank as u64)] {
                let ty = op.operands[1].ty();
                return Err(op.invalid(format!("has sizes of type {ty}, expected {rank} integers")));
            }
            MemRefType { shape: result.shape.clone(), layout: None, ..source.clone() }
        }
        // A cast, or an assumption about alignment.
        _ => check_alignment(op).map(|()| source.clone())?,
    })
}

fn check_bufferization(op: &Op) -> Result<()> {
    // Checks that `tensor` has the shape and the elements of `other`, a tensor or a memref.
    let expect_like = |tensor, other: &Value| {
        let element =
            other.ty().as_memref().map_or(other.ty().element(), |it| it.element.as_scalar());
        let shape = op.sizes_of(other)?;
        let element = element.map_or_else(|| op.tensor_type(other).map(|ty| ty.element), Ok)?;
        expect_tensor(op, "a tensor", tensor, shape, element)
    };
    match &op.name["bufferization.".len()..] {
        "to_buffer" => {
            op.memref_type(&op.results[0]).and(expect_like(&op.operands[0], &op.results[0]))
        }
        "to_tensor" => {
            op.memref_type(&op.operands[0]).and(expect_like(&op.results[0], &op.operands[0]))
        }
        "clone" => expect_view(
            op,
            "a result",
            &op.results[0],
            any_layout(op.memref_type(&op.operands[0])?),
        ),
        "alloc_tensor" => match op.segments()? {
            [[], [copy], _] => expect_like(&op.results[0], copy),
            [sizes, copy, _] => {
                op.expect_count("tensors to copy", copy.len(), 0)?;
                expect_dynamic_sizes(op, sizes, &op.tensor_type(&op.results[0])?.shape)
            }
        },
        "materialize_in_destination" => {
            let dest = op.operands[1].ty();
            expect_like(&op.operands[0], &op.operands[1])?;
            op.expect_types("results", &op.results, dest.as_tensor().and(Some(dest)))
        }
        _ => op.tensor_type(&op.operands[0]).map(drop),
    }
}
