//! The text of `runtime.c`, and the symbols that it leaves to each object.

use crate::llvm::abi::RESERVED_STACK_BYTES;
use crate::llvm::symbols::{function_symbol, global_symbol};
use crate::llvm::text::{Builder, Lane, Ty, Unit, index};
use crate::llvm::{Global, Symbols, Target};

const TEXT: &str = include_str!("runtime.ll");

/// A runtime that initializes the globals among `symbols`, and runs on so many `threads`.
/// `is_defined` tells the globals that the file itself holds.
pub(super) fn runtime(
    symbols: &Symbols<'_>,
    is_defined: impl Fn(Global<'_>) -> bool,
    target: &Target,
    threads: usize,
) -> Unit {
    let mut unit = Unit::default();
    // By name, since generated code declares some of the same functions.
    for line in TEXT.lines() {
        let name = line.split(['@', '(']).nth(1).unwrap_or_default();
        match line.split(' ').next() {
            Some("declare") => unit.declare(name, || line.to_owned()),
            Some("define") => unit.define(name, line),
            _ => unit.define("", line),
        }
    }
    let count = format!("@linsat.threads = internal constant i64 {}", threads.max(1));
    unit.define("linsat.threads", &count);
    unit.append(initialize(symbols, is_defined));
    unit.append(pause(target));
    unit.append(stack_floor(symbols, target));
    unit
}

/// Runs each initializer until one fails, and returns whether none did. Then the constants that
/// only they read, such as weights before packing, leave memory.
fn initialize(symbols: &Symbols<'_>, is_defined: impl Fn(Global<'_>) -> bool) -> Unit {
    let b = Builder::new();
    let context = b.register(Ty::PTR);
    let extent = |it: Global<'_>| [b.address_of(&global_symbol(it.name)), index(it.bytes)];
    for global in symbols.globals().filter(|global| !global.is_initialized()) {
        b.call_void("linsat.prefer_huge_pages", &extent(global));
    }
    let is_ok = || b.call(Ty::BOOL, "linsat.is_ok", &[context]);
    for initializer in symbols.initializers() {
        b.when(is_ok(), || {
            b.call(Ty::BOOL, &function_symbol(initializer.name), &[context]);
        });
    }
    let needed = symbols.globals_of_entries();
    let is_spent = |it: &Global<'_>| it.is_constant() && !needed.contains(it.name);
    b.when(is_ok(), || {
        for global in symbols.globals().filter(|it| is_spent(it) && is_defined(*it)) {
            b.call_void("linsat.discard", &extent(global));
        }
    });
    b.effect(format_args!("ret {}", is_ok()));
    b.finish("internal zeroext i1", "linsat.initialize", &[context])
}

/// Finds [`Context::stack_floor`](crate::llvm::abi::Context), as `runtime/stack.rs` does. It is zero
/// unless some function is recursive, since asking the system takes microseconds.
fn stack_floor(symbols: &Symbols<'_>, target: &Target) -> Unit {
    /// Room for the attributes of a thread, as in `runtime.c`.
    const ATTRIBUTES: &str = "[16 x i64]";
    let b = Builder::new();
    let recurses = symbols.functions.values().any(|&it| symbols.is_recursive(it));
    if recurses && target.triple.contains("linux") {
        let [attributes, start, bytes] =
            [ATTRIBUTES, "i64", "i64"].map(|ty| b.alloca(ty, align_of::<u64>()));
        let thread = b.call(Ty::I64, "pthread_self", &[]);
        let status = b.call(Ty::I32, "pthread_getattr_np", &[thread, attributes]);
        let (known, unknown) = (b.block([]), b.block([]));
        b.branch(b.icmp("eq", status, Ty::I32.zero()), (known, &[]), (unknown, &[]));
        b.enter(known);
        b.call(Ty::I32, "pthread_attr_getstack", &[attributes, start, bytes]);
        b.call(Ty::I32, "pthread_attr_destroy", &[attributes]);
        let [start, bytes] = [start, bytes].map(|it| b.load(Ty::I64, it));
        let depth = b.sub(b.cast("ptrtoint", attributes, Lane::Int(64)), start);
        let reserved = b.intrinsic("umin", &[index(RESERVED_STACK_BYTES), b.lshr(bytes, index(2))]);
        let floor = b.select(b.icmp("ult", depth, bytes), b.add(start, reserved), index(0));
        b.effect(format_args!("ret {floor}"));
        b.enter(unknown);
    }
    b.effect(format_args!("ret {}", index(0)));
    b.finish("internal i64", "linsat.stack_floor", &[])
}

/// The instruction that a spinning thread waits with.
fn pause(target: &Target) -> Unit {
    /// The option of `isb` that AArch64 defines.
    const FULL_SYSTEM: i64 = 15;
    let b = Builder::new();
    match target.has_feature("neon") {
        true => b.call_void("llvm.aarch64.isb", &[Ty::I32.int(FULL_SYSTEM)]),
        false => b.call_void("llvm.x86.sse2.pause", &[]),
    }
    b.effect("ret void");
    b.finish("internal void", "linsat.pause", &[])
}
