//! MLIR's C convention, as `llvm.emit_c_interface` has it.

use std::iter;

use super::descriptor::{Descriptor, element_bytes};
use super::function::{call, passed};
use super::session::Session;
use super::types::{Types, unranked_element};
use crate::ir::{ElementType, Function, MemRefType, Type};
use crate::llvm::text::{Builder, Lane, Operand, Ty, Unit, index, quoted, struct_type};
use crate::{Error, Result};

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

/// Defines `_mlir_ciface_<name>` for `function`, which was generated from `source`.
///
/// A memref is passed as the address of its descriptor. A vector is passed row by row. A lone scalar
/// or row is returned; any other results go into a struct whose address is the first parameter.
pub(in crate::llvm) fn c_interface(
    types: Types,
    function: Function<'_>,
    source: Function<'_>,
    name: &str,
) -> Result<Unit> {
    let b = Builder::new();
    let returned = types.pieces(function.results)?;
    let direct = returned.len() < 2 && returned.iter().all(|&piece| piece != Ty::PTR);
    if !direct && returned.iter().any(|piece| piece.scalable) {
        return Err(Error::unsupported("a C struct cannot hold a scalable vector"));
    }
    let output = (!direct).then(|| b.register(Ty::PTR));
    let session = Session::open(&b);
    let abort = || {
        session.close_or_abort();
        b.effect("unreachable");
    };
    let (mut parameters, mut arguments) = (Vec::from_iter(output), Vec::new());
    for (at, (ty, written)) in iter::zip(function.inputs, source.inputs).enumerate() {
        if let Some(memref) = ty.as_memref() {
            let address = b.register(Ty::PTR);
            let (allocated, mut descriptor) = from_c(&b, memref, address);
            if matches!(written, Type::Tensor(_)) {
                let message = format!("argument {at} does not have the shape of `{written}`");
                session.require(has_shape(&b, memref, &descriptor.sizes), &message);
                session.proceed_or(abort);
                let layout = [memref.shape.len(), element_bytes(&memref.element)].map(index);
                descriptor.base = session.address("gather", &[address, layout[0], layout[1]]);
            } else {
                session.adopt(allocated, descriptor.base);
            }
            parameters.push(address);
            arguments.extend(descriptor.to_pieces(ty)?);
            continue;
        }
        let received = c_type(types, ty)?;
        for piece in types.pieces([ty])? {
            parameters.push(b.register(received));
            arguments.push(convert(&b, parameters[parameters.len() - 1], piece.lane));
        }
    }

    session.proceed_or(abort);
    let (_, pieces) = call(&b, types, function, session.context, &arguments)?;
    session.proceed_or(abort);
    let allocation_of = |base| session.address("surrender", &[base]);
    let results = types.deal(function.results, &pieces);
    let results = results.map(|(ty, own)| to_c(&b, types, ty, own, allocation_of));
    let results = results.collect::<Result<Vec<_>>>()?;
    session.close_or_abort();

    let head = match (output, results.first()) {
        (None, Some(fields)) => {
            b.effect(format_args!("ret {}", fields[0]));
            let extension = if fields[0].ty == Ty::BOOL { "zeroext " } else { "" };
            format!("{extension}{}", fields[0].ty)
        }
        _ => {
            output.inspect(|&output| store_structs(&b, &results, output, name));
            b.effect("ret void");
            "void".to_owned()
        }
    };
    Ok(b.finish(&head, &format!("_mlir_ciface_{name}"), &parameters))
}

/// Whether `sizes` are those of a `memref`.
fn has_shape(b: &Builder, memref: &MemRefType, sizes: &[Operand]) -> Operand {
    let fits = |(&size, known): (&Operand, &Option<u64>)| match *known {
        Some(known) => b.icmp("eq", size, Ty::I64.splat(known)),
        None => b.icmp("sge", size, index(0)),
    };
    iter::zip(sizes, &memref.shape).map(fits).fold(Ty::BOOL.int(1), |all, it| b.and(all, it))
}

/// The memref whose descriptor C passed at `address`, after the address that frees it.
fn from_c(b: &Builder, memref: &MemRefType, address: Operand) -> (Operand, Descriptor) {
    let types = descriptor_fields(memref.shape.len());
    let layout = struct_type(&types);
    let load = |(at, &ty)| b.load(ty, b.field(address, &layout, at));
    let fields: Vec<_> = types.iter().enumerate().map(load).collect();
    let (sizes, strides) = fields[3..].split_at(memref.shape.len());
    let (element, sizes, strides) = (memref.element.clone(), sizes.into(), strides.into());
    let (base, offset) = (fields[1], fields[2]);
    (fields[0], Descriptor { element, base, offset, sizes, strides, bounds: None })
}

/// The fields in which C receives the value of type `ty` that has these `pieces`.
fn to_c(
    b: &Builder,
    types: Types,
    ty: &Type,
    pieces: &[Operand],
    allocation_of: impl Fn(Operand) -> Operand,
) -> Result<Vec<Operand>> {
    if ty.as_memref().is_none() {
        let lane = c_type(types, ty)?.lane;
        return Ok(pieces.iter().map(|&piece| convert(b, piece, lane)).collect());
    }
    let Descriptor { base, offset, sizes, strides, .. } = Descriptor::from_pieces(b, ty, pieces)?;
    Ok([vec![allocation_of(base), base, offset], sizes, strides].concat())
}

/// Stores the results of `function` as a struct of structs.
fn store_structs(b: &Builder, structs: &[Vec<Operand>], address: Operand, function: &str) {
    let layout = |fields: &Vec<Operand>| struct_type(fields.iter().map(|field| field.ty));
    // Named, since it is as long as the list of those who use it.
    let outer = format!("%{}", quoted(format!("results.{function}").as_bytes()));
    b.unit().define("", &format!("{outer} = type {}", struct_type(structs.iter().map(layout))));
    for (at, fields) in structs.iter().enumerate() {
        let (address, inner) = (b.field(address, &outer, at), layout(fields));
        for (at, &field) in fields.iter().enumerate() {
            b.store(field, b.field(address, &inner, at));
        }
    }
}
