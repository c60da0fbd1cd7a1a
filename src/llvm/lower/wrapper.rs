//! The two ways into a function from outside: the JIT's and C's.

use std::iter;

use super::descriptor::Descriptor;
use super::function::{call, passed};
use super::types::{Types, unranked_element};
use crate::ir::{ElementType, Function, MemRefType, Type};
use crate::llvm::symbols::entry_symbol;
use crate::llvm::text::{Builder, Lane, Operand, Ty, Unit, struct_type};
use crate::{Error, Result};

/// Defines `function`'s [`Entry`](crate::llvm::abi::Entry).
pub(in crate::llvm) fn slot_interface(types: Types, function: Function<'_>) -> Result<Unit> {
    let b = Builder::new();
    let parameters @ [context, inputs, outputs] = [Ty::PTR; 3].map(|ty| b.register(ty));
    let slot = |slots, at| b.offset(slots, Lane::Int(64), Ty::I64.int(at));
    let load = |(at, ty): (i64, Ty)| match ty.lane {
        Lane::Int(_) if ty.lanes.is_none() => {
            b.cast("trunc", b.load(Ty::I64, slot(inputs, at)), ty.lane)
        }
        _ => b.load(ty, slot(inputs, at)),
    };
    let arguments: Vec<_> = (0..).zip(types.pieces(function.inputs)?).map(load).collect();
    let (succeeded, results) = call(&b, types, function, context, &arguments)?;
    (0..).zip(results).for_each(|(at, piece)| b.store(piece, slot(outputs, at)));
    b.effect(format_args!("ret {succeeded}"));
    Ok(b.finish("zeroext i1", &entry_symbol(function.name), &parameters))
}

/// The type in which C passes a scalar, or each row of a vector.
fn c_type(types: Types, ty: &Type) -> Result<Ty> {
    if unranked_element(ty).is_some() {
        return Err(Error::unsupported(format!("C cannot pass or receive a `{ty}`")));
    }
    Ok(match (types.shape(ty)?.row, ty.element()) {
        (bits, Some(ElementType::F16)) => bits.with(Lane::Half),
        (bits, Some(ElementType::BF16)) => bits.with(Lane::BFloat),
        (other, _) => passed(other),
    })
}

/// Between a piece and its [`c_type`].
fn convert(b: &Builder, value: Operand, to: Lane) -> Operand {
    if value.ty.lane.bits() == to.bits() {
        b.cast("bitcast", value, to)
    } else {
        b.resize("zext", value, to)
    }
}

/// The fields of MLIR's descriptor: the address to free, the address of the data, the offset, the
/// sizes and the strides.
fn descriptor_fields(rank: usize) -> Vec<Ty> {
    [Ty::PTR; 2].into_iter().chain(iter::repeat_n(Ty::I64, 1 + 2 * rank)).collect()
}

/// Defines `_mlir_ciface_<name>`, which gets its context by calling the function `enter`.
///
/// A memref is passed as the address of its descriptor. A vector is passed row by row. A lone scalar
/// or row is returned; any other results go into a struct whose address is the first parameter.
pub(in crate::llvm) fn c_interface(
    types: Types,
    function: Function<'_>,
    enter: &str,
) -> Result<Unit> {
    let b = Builder::new();
    let returned = types.pieces(function.results)?;
    let direct = returned.len() < 2 && returned.iter().all(|&piece| piece != Ty::PTR);
    if !direct && returned.iter().any(|piece| piece.scalable) {
        return Err(Error::unsupported("a C struct cannot hold a scalable vector"));
    }
    let output = (!direct).then(|| b.register(Ty::PTR));
    let (mut parameters, mut arguments) = (Vec::from_iter(output), Vec::new());
    for ty in function.inputs {
        if let Some(memref) = ty.as_memref() {
            parameters.push(b.register(Ty::PTR));
            arguments.extend(from_c(&b, memref, parameters[parameters.len() - 1]).to_pieces(ty)?);
            continue;
        }
        let received = c_type(types, ty)?;
        for piece in types.pieces([ty])? {
            parameters.push(b.register(received));
            arguments.push(convert(&b, parameters[parameters.len() - 1], piece.lane));
        }
    }

    // The context of a standalone program aborts on a failure, so there is no status to look at.
    let (_, pieces) = call(&b, types, function, b.call(Ty::PTR, enter, &[]), &arguments)?;
    let results = types.deal(function.results, &pieces).map(|(ty, own)| to_c(&b, types, ty, own));
    let results = results.collect::<Result<Vec<_>>>()?;

    let head = match (output, results.first()) {
        (None, Some(fields)) => {
            b.effect(format_args!("ret {}", fields[0]));
            let extension = if fields[0].ty == Ty::BOOL { "zeroext " } else { "" };
            format!("{extension}{}", fields[0].ty)
        }
        _ => {
            output.inspect(|&output| store_structs(&b, &results, output));
            b.effect("ret void");
            "void".to_owned()
        }
    };
    Ok(b.finish(&head, &format!("_mlir_ciface_{}", function.name), &parameters))
}

/// The memref whose descriptor C passed at `address`.
fn from_c(b: &Builder, memref: &MemRefType, address: Operand) -> Descriptor {
    let types = descriptor_fields(memref.shape.len());
    let layout = struct_type(&types);
    let load = |(at, &ty)| b.load(ty, b.field(address, &layout, at));
    let fields: Vec<_> = types.iter().enumerate().map(load).collect();
    let (sizes, strides) = fields[3..].split_at(memref.shape.len());
    let (element, sizes, strides) = (memref.element.clone(), sizes.into(), strides.into());
    Descriptor { element, base: fields[1], offset: fields[2], sizes, strides, bounds: None }
}

/// The fields in which C receives the value of type `ty` that has these `pieces`.
fn to_c(b: &Builder, types: Types, ty: &Type, pieces: &[Operand]) -> Result<Vec<Operand>> {
    if ty.as_memref().is_none() {
        let lane = c_type(types, ty)?.lane;
        return Ok(pieces.iter().map(|&piece| convert(b, piece, lane)).collect());
    }
    let Descriptor { base, offset, sizes, strides, .. } = Descriptor::from_pieces(b, ty, pieces)?;
    Ok([vec![base, base, offset], sizes, strides].concat())
}

/// Stores a struct of structs.
fn store_structs(b: &Builder, structs: &[Vec<Operand>], address: Operand) {
    let layout = |fields: &Vec<Operand>| struct_type(fields.iter().map(|field| field.ty));
    let outer = struct_type(structs.iter().map(layout));
    for (at, fields) in structs.iter().enumerate() {
        let (address, inner) = (b.field(address, &outer, at), layout(fields));
        for (at, &field) in fields.iter().enumerate() {
            b.store(field, b.field(address, &inner, at));
        }
    }
}
