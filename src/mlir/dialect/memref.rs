//! The `memref` dialect. Ops that are written as their `tensor` twins are listed with those.

use super::tensor::with_slice;
use super::{cast_like, last_block, yield_like};
use crate::Result;
use crate::ir::{AtomicKind, Attribute, Builder, ElementType, Op, Type};
use crate::mlir::parser::Parser;
use crate::mlir::printer::{Printer, Quoted, Symbol};
use crate::mlir::syntax::{Spelling, Syntax};

const SCOPE_RETURN: &str = "memref.alloca_scope.return";

pub(super) fn ops() -> Vec<Syntax> {
    let atomic_kinds = AtomicKind::ALL.iter().map(|kind| kind.name()).collect();
    let either = |no, yes| Spelling::Numbered(ElementType::BOOL, vec![no, yes]);
    vec![
        Syntax::new(
            "memref.alloc memref.alloca",
            "sizes*: index, symbols*: index -> result",
            "(%sizes){[%symbols]}&attrs : !result",
        )
        .plain("alignment")
        .segmented(),
        Syntax::new(
            "memref.realloc",
            "source, size?: index -> result",
            " %source{(%size)}&attrs : !source to !result",
        )
        .plain("alignment"),
        Syntax::new("memref.alloca_scope", "-> results*", "&arrow&region&attrs")
            .normalize(terminate_scope),
        yield_like(SCOPE_RETURN),
        Syntax::new(
            "memref.atomic_rmw",
            "value, memref, indices*: index -> result",
            " #kind %value, %memref[%indices]&attrs : (!value, !memref) -> !result",
        )
        .property("kind", Spelling::Numbered(ElementType::I64, atomic_kinds)),
        Syntax::new(
            "memref.transpose",
            "source -> result",
            " %source #permutation&attrs : !source to !result",
        )
        .property("permutation", Spelling::Map),
        Syntax::new("memref.dealloc", "memref", " %memref&attrs : !memref"),
        Syntax::new(
            "memref.load",
            "memref, indices*: index -> result: element(memref)",
            " %memref[%indices]&attrs : !memref",
        )
        .plain("nontemporal alignment"),
        Syntax::new(
            "memref.store",
            "value: element(memref), memref, indices*: index",
            " %value, %memref[%indices]&attrs : !memref",
        )
        .plain("nontemporal alignment"),
        Syntax::new(
            "memref.copy",
            "source, target",
            " %source, %target&attrs : !source to !target",
        ),
        Syntax::new(
            "memref.prefetch",
            "memref, indices*: index",
            " %memref[%indices], #isWrite, locality<#localityHint>, #isDataCache&attrs : !memref",
        )
        .property("isWrite", either("read", "write"))
        .property("localityHint", Spelling::Int(ElementType::I32))
        .property("isDataCache", either("instr", "data")),
        Syntax::custom("memref.global", read_global, write_global)
            .plain("sym_name sym_visibility type initial_value constant alignment"),
        Syntax::new("memref.get_global", "-> result", " #name : !result&attrs")
            .property("name", Spelling::Symbol),
        cast_like("memref.cast memref.memory_space_cast"),
        Syntax::new(
            "memref.view",
            "source, shift: index, sizes*: index -> result",
            " %source[%shift][%sizes]&attrs : !source to !result",
        ),
        with_slice(Syntax::new(
            "memref.reinterpret_cast",
            "source, offsets*, sizes*, strides* -> result",
            " %source to offset: #static_offsets, sizes: #static_sizes, strides: #static_strides\
             &attrs : !source to !result",
        )),
        Syntax::new(
            "memref.assume_alignment",
            "memref -> result: memref",
            " %memref, #alignment&attrs : !memref",
        )
        .property("alignment", Spelling::Int(ElementType::I32)),
        Syntax::new(
            "memref.extract_aligned_pointer_as_index memref.extract_strided_metadata",
            "source -> results*",
            " %source : !source -> !results&attrs",
        ),
    ]
}

fn terminate_scope(op: &mut Op, _: &mut Builder) -> Result<()> {
    for block in op.regions.iter_mut().map(last_block) {
        if block.ops.last().is_none_or(|last| last.name != SCOPE_RETURN) {
            block.ops.push(Op { position: op.position, ..Op::new(SCOPE_RETURN, [], []) });
        }
    }
    Ok(())
}

/// The type of the constant that fills a global of type `ty`.
fn initializer_type(ty: &Type) -> Option<Type> {
    let memref = ty.as_memref()?;
    Some(Type::tensor(memref.shape.clone(), memref.element.as_scalar()?))
}

fn read_global(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let mut set = |name: &str, value| op.properties.insert(name.into(), value);
    if p.peek() == b'"' {
        set("sym_visibility", Attribute::String(p.string()?.into()));
    }
    if p.eat("constant") {
        set("constant", Attribute::Unit);
    }
    set("sym_name", Attribute::String(p.symbol()?.into()));
    let ty = p.expect(":").and_then(|()| p.ty())?;
    if p.eat("=") {
        let start = p.position();
        let value = match initializer_type(&ty) {
            _ if p.eat("uninitialized") => Attribute::Unit,
            Some(ty) => p.elements(Some(ty))?.0,
            None => return Err(p.unreadable(start, format!("unknown initializer for `{ty}`"))),
        };
        set("initial_value", value);
    }
    set("type", Attribute::Type(ty));
    p.attributes(op)
}

fn write_global(p: &mut Printer, op: &Op) -> Option<()> {
    let Attribute::Type(ty) = op.property("type")? else { return None };
    if let Some(visibility) = op.property("sym_visibility") {
        p.put(" ").put(Quoted(visibility.as_str()?));
    }
    if op.property("constant").is_some() {
        p.put(" constant");
    }
    p.put(" ").put(Symbol(op.property("sym_name")?.as_str()?)).put(" : ").put(ty);
    match op.property("initial_value") {
        None => &mut *p,
        Some(Attribute::Unit) => p.put(" = uninitialized"),
        Some(Attribute::Elements(value)) if Some(&value.ty) == initializer_type(ty).as_ref() => {
            p.put(" = ").elements(value)
        }
        Some(_) => return None,
    }
    .attributes(" ", op, &["sym_name", "sym_visibility", "type", "initial_value", "constant"]);
    Some(())
}
