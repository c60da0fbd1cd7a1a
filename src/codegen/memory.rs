//! Buffers as memrefs: how elements are stored, and where the memory comes from.

use itertools::Itertools;

use super::emitter::{Emitter, dim};
use crate::ir::{Attribute, Cast, ElementType, Mixed, Op, ScalarOp, Type, Value};
use crate::llvm::abi::ALIGNMENT;
use crate::term::{Dim, volume};

/// Scratch up to this size goes on the stack, of which a worker thread has plenty more.
const MAX_STACK_BYTES: i64 = 32 << 10;

/// The type that memory holds for an element: a float, an `index`, or a whole signless integer.
pub(super) fn storage(element: ElementType) -> ElementType {
    match signless(element) {
        ElementType::Int(_) => ElementType::Int(8 * element.bytes() as u8),
        other => other,
    }
}

/// The type that `arith` computes an element in.
pub(super) fn signless(element: ElementType) -> ElementType {
    match element {
        ElementType::Signed(bits) | ElementType::Unsigned(bits) => ElementType::Int(bits),
        other => other,
    }
}

/// The type through which kernels reach a buffer.
pub(super) fn flat(element: ElementType) -> Type {
    Type::memref([None], storage(element))
}

fn aligned(op: Op) -> Op {
    op.with("alignment", Attribute::int(ALIGNMENT as i64))
}

/// The name and the type of a `memref.global`.
pub(super) type Global = (String, Type);

/// The op that defines a constant with this `value`, or for a unit a variable that starts as zeros.
pub(super) fn global((name, ty): &Global, value: Attribute) -> Op {
    let is_constant = value != Attribute::Unit;
    let op = aligned(Op::new("memref.global", [], []))
        .with("sym_name", Attribute::String(name.as_str().into()))
        .with("sym_visibility", Attribute::String("private".into()))
        .with("type", Attribute::Type(ty.clone()))
        .with("initial_value", value);
    if is_constant { op.with("constant", Attribute::Unit) } else { op }
}

/// The memory of a buffer that lives for part of a kernel.
pub(super) struct Scratch {
    pub(super) memref: Value,
    /// What to free, unless it is on the stack.
    allocation: Option<Value>,
}

impl Emitter {
    /// Converts between an element's [`storage`] and [`signless`] types.
    pub(super) fn resize(&mut self, value: Value, to: ElementType) -> Value {
        match value.ty().element() {
            Some(from) if from.bits() < to.bits() => {
                self.apply(ScalarOp::Cast(Cast::ExtUI, to), &[value])
            }
            Some(from) if from != to => self.apply(ScalarOp::Cast(Cast::TruncI, to), &[value]),
            _ => value,
        }
    }

    pub(super) fn load_scalar(&mut self, memref: &Value, at: Value, element: ElementType) -> Value {
        let stored =
            self.value(Op::new("memref.load", [memref.clone(), at], [storage(element).into()]));
        self.resize(stored, signless(element))
    }

    pub(super) fn store_scalar(&mut self, value: Value, memref: &Value, at: Value) {
        let stored = self.resize(value, storage_of(memref));
        self.push(Op::new("memref.store", [stored, memref.clone(), at], []));
    }

    /// The memory of `memref` seen as `ty`, a row-major memref type whose sizes are `shape`.
    pub(super) fn reshape(&mut self, memref: &Value, shape: &[Dim], ty: Type) -> Value {
        let known = ty.as_memref().map_or(&[][..], |memref| &memref.shape);
        let mut mixed = |known: Option<u64>, size: &Dim| match known {
            Some(number) => Mixed::Static(number as i64),
            None => Mixed::Dynamic(self.index(size)),
        };
        let sizes = known.iter().zip(shape).map(|(&known, size)| mixed(known, size)).collect_vec();
        let stride = |axis: usize| {
            let known = known[axis + 1..]
                .iter()
                .try_fold(1u64, |product, &size| Some(product.wrapping_mul(size?)));
            mixed(known, &volume(&shape[axis + 1..]))
        };
        let (static_strides, strides) = Mixed::split(&(0..shape.len()).map(stride).collect_vec());
        let (static_sizes, sizes) = Mixed::split(&sizes);
        let operands = [std::slice::from_ref(memref), &[], &sizes, &strides];
        let op = Op::segmented("memref.reinterpret_cast", &operands, [ty])
            .with("static_offsets", Attribute::ints([0]))
            .with("static_sizes", static_sizes)
            .with("static_strides", static_strides);
        self.value(op)
    }

    pub(super) fn flatten(&mut self, memref: &Value, shape: &[Dim]) -> Value {
        self.reshape(memref, &[volume(shape)], flat(storage_of(memref)))
    }

    /// Fresh memory, in its own shape so that the allocator can check the product of the sizes.
    pub(super) fn allocate(&mut self, element: ElementType, shape: &[Dim]) -> Value {
        let known = |size: &Dim| u64::try_from(size.as_static()?).ok();
        let sizes = shape.iter().filter(|size| known(size).is_none()).map(|size| self.index(size));
        let ty = Type::memref(shape.iter().map(known).collect_vec(), storage(element));
        let op = Op::segmented("memref.alloc", &[&sizes.collect_vec(), &[]], [ty]);
        self.value(aligned(op))
    }

    pub(super) fn get_global(&mut self, (name, ty): &Global) -> Value {
        let op = Op::new("memref.get_global", [], [ty.clone()]);
        self.value(op.with("name", Attribute::Symbol(name.as_str().into())))
    }

    pub(super) fn free(&mut self, memref: Value) {
        self.push(Op::new("memref.dealloc", [memref], []));
    }

    /// A flat buffer on the stack.
    pub(super) fn on_stack(&mut self, element: ElementType, length: u64) -> Value {
        let ty = Type::memref([Some(length)], storage(element));
        let memref = self.value(aligned(Op::segmented("memref.alloca", &[&[], &[]], [ty])));
        self.value(Op::new("memref.cast", [memref], [flat(element)]))
    }

    /// A flat buffer at a byte offset in an arena.
    pub(super) fn carve(
        &mut self,
        arena: &Value,
        offset: usize,
        element: ElementType,
        length: &Dim,
    ) -> Value {
        let operands = [arena.clone(), self.index(&dim(offset)), self.index(length)];
        self.value(Op::new("memref.view", operands, [flat(element)]))
    }

    pub(super) fn scratch(&mut self, element: ElementType, length: &Dim) -> Scratch {
        match length.as_static() {
            Some(length @ 0..) if length <= MAX_STACK_BYTES / element.bytes() as i64 => {
                Scratch { memref: self.on_stack(element, length as u64), allocation: None }
            }
            _ => {
                let shape = std::slice::from_ref(length);
                let allocation = self.allocate(element, shape);
                Scratch { memref: self.flatten(&allocation, shape), allocation: Some(allocation) }
            }
        }
    }

    pub(super) fn release(&mut self, scratch: Scratch) {
        scratch.allocation.into_iter().for_each(|allocation| self.free(allocation));
    }
}

/// The element type of a memref that was emitted here.
pub(super) fn storage_of(memref: &Value) -> ElementType {
    memref.ty().element().expect("generated memrefs hold scalars")
}

/// One allocation, shared over time by the buffers of a block whose sizes are static.
#[derive(Default)]
pub(super) struct Arena {
    /// The start and end of each live buffer, in order.
    live: Vec<(usize, usize)>,
    pub(super) bytes: usize,
}

impl Arena {
    /// The lowest free offset with room, so that recently used memory, still in cache, is reused.
    pub(super) fn claim(&mut self, bytes: usize) -> usize {
        let bytes = bytes.next_multiple_of(ALIGNMENT);
        let gap = |at: usize| at.checked_sub(1).map_or(0, |before| self.live[before].1);
        let fits = |at: usize| gap(at).saturating_add(bytes) <= self.live[at].0;
        let at = (0..self.live.len()).find(|&at| fits(at)).unwrap_or(self.live.len());
        let (start, end) = (gap(at), gap(at).saturating_add(bytes));
        self.live.insert(at, (start, end));
        self.bytes = self.bytes.max(end);
        start
    }

    pub(super) fn give_back(&mut self, offset: usize) {
        self.live.retain(|&(start, _)| start != offset);
    }
}

#[cfg(test)]
mod tests {
    use super::Arena;

    #[test]
    fn the_arena_reuses_a_gap_only_if_it_has_room() {
        let mut arena = Arena::default();
        let offsets = [100, 64, 64].map(|bytes| arena.claim(bytes));
        assert_eq!(offsets, [0, 128, 192]);
        arena.give_back(0);
        assert_eq!([arena.claim(129), arena.claim(128)], [256, 0]);
        assert_eq!(arena.bytes, 448);
    }
}
