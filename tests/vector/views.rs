//! Memrefs with every kind of layout, and steps that use one an element at a time.

use std::fmt;

use itertools::Itertools;

use crate::generator::{Generator, Step};
use crate::types::{BOOL, Element, Type, sizes};

pub(crate) const STEPS: &[Step] = &[(scalars, 2), (of_vectors, 2), (type_cast, 1), (bytes, 1)];

/// A view of some of the numbers of a flat buffer. Displays as its name.
pub(crate) struct Memory {
    name: String,
    pub(crate) ty: String,
    element: Element,
    /// The whole buffer, as a `memref<?x...>`.
    flat: String,
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn row_major(shape: &[usize]) -> Vec<usize> {
    (1..=shape.len()).map(|next| shape[next..].iter().product()).collect()
}

/// A global, a heap or a stack buffer of `count` numbers, and its type.
fn buffer(g: &Generator, element: Element, count: usize) -> (String, String) {
    let (global, ty) = g.global(element, &[count], &g.numbers(element, count));
    if g.one_in(2) {
        return (global, ty);
    }
    let copy =
        g.named(format!("{}() {{alignment = 64}} : {ty}", g.word("memref.alloc memref.alloca")));
    g.line(format!("memref.copy {global}, {copy} : {ty} to {ty}"));
    (copy, ty)
}

impl Memory {
    /// A memref of this `shape`. Its last stride may be other than 1 only if `may_skip`.
    pub(crate) fn new(g: &Generator, element: Element, shape: &[usize], may_skip: bool) -> Self {
        let rank = shape.len();
        let is_sliced = rank > 0 && g.one_in(2);
        let extra = |allowed: bool| usize::from(is_sliced && allowed && g.one_in(3));
        let offsets = shape.iter().map(|_| extra(true)).collect_vec();
        let steps = (0..rank).map(|axis| 1 + extra(may_skip || axis + 1 < rank)).collect_vec();
        let outer = (0..rank)
            .map(|at| offsets[at] + (shape[at] - 1) * steps[at] + 1 + extra(true))
            .collect_vec();
        let (whole, whole_ty) = buffer(g, element, outer.iter().product());
        let flat = g.named(format!("memref.cast {whole} : {whole_ty} to memref<?x{element}>"));
        let mut memory = Self { name: whole, ty: whole_ty, element, flat };

        let strides = row_major(&outer).iter().zip(&steps).map(|(a, b)| a * b).collect_vec();
        let offset: usize = row_major(&outer).iter().zip(&offsets).map(|(a, b)| a * b).sum();
        let layout = if is_sliced {
            format!(", strided<{strides:?}, offset: {offset}>")
        } else {
            String::new()
        };
        let ty = format!("memref<{}{element}{layout}>", sizes(shape));
        if rank == 0 || g.one_in(2) {
            let rest = format!(" to offset: [{offset}], sizes: {shape:?}, strides: {strides:?}");
            memory.derive(g, "reinterpret_cast", &rest, "to", ty);
        } else {
            if rank > 1 {
                let rest = format!(" [{:?}] output_shape {outer:?}", (0..rank).collect_vec());
                memory.derive(
                    g,
                    "expand_shape",
                    &rest,
                    "into",
                    format!("memref<{}{element}>", sizes(&outer)),
                );
            }
            if is_sliced {
                memory.derive(g, "subview", &format!("{offsets:?} {shape:?} {steps:?}"), "to", ty);
            }
        }
        if rank > 0 && g.one_in(3) {
            let last = if may_skip && g.one_in(2) {
                "?".to_owned()
            } else {
                strides[rank - 1].to_string()
            };
            let layout = format!("strided<[{}{last}], offset: ?>", "?, ".repeat(rank - 1));
            memory.derive(
                g,
                "cast",
                "",
                "to",
                format!("memref<{}{element}, {layout}>", "?x".repeat(rank)),
            );
        }
        memory
    }

    fn derive(&mut self, g: &Generator, op: &str, rest: &str, keyword: &str, ty: String) {
        self.name = g.named(format!("memref.{op} {self}{rest} : {} {keyword} {ty}", self.ty));
        self.ty = ty;
    }

    /// Prints the whole buffer, so that a write outside the view shows.
    pub(crate) fn show(&self, g: &Generator) {
        g.line(format!(
            "func.call @show_{0}({1}) : (memref<?x{0}>) -> ()",
            self.element, self.flat
        ));
    }
}

/// The function that prints the bits of a buffer, with one NaN for all.
pub(crate) fn show_function(element: Element) -> String {
    let integer = element.as_integer();
    let bits = match element.is_float() {
        false => format!("%bits = arith.ori %x, %x : {element}"),
        true => format!(
            "%is_nan = arith.cmpf uno, %x, %x : {element}
    %raw = arith.bitcast %x : {element} to {integer}
    %nan = arith.constant -1 : {integer}
    %bits = arith.select %is_nan, %nan, %raw : {integer}"
        ),
    };
    format!(
        "func.func @show_{element}(%m: memref<?x{element}>) attributes {{no_inline}} {{
  %first = arith.constant 0 : index
  %count = memref.dim %m, %first : memref<?x{element}>
  affine.for %i = 0 to %count {{
    %x = affine.load %m[%i] : memref<?x{element}>
    {bits}
    vector.print %bits : {integer} punctuation <comma>
  }}
  vector.print punctuation <newline>
  return
}}
"
    )
}

fn within(g: &Generator, shape: &[usize]) -> String {
    g.indices(&shape.iter().map(|&size| g.size(0..=size - 1)).collect_vec())
}

fn scalars(g: &Generator) {
    let (mut shape, ty) = (g.shape(0..=3), Type::scalar(g.element(|_| true)));
    let mut memory = Memory::new(g, ty.element, &shape, true);
    let rank = shape.len();
    let dynamic = format!(
        "memref<{}{ty}, strided<[{}], offset: ?>>",
        "?x".repeat(rank),
        vec!["?"; rank].join(", ")
    );
    if g.one_in(3) {
        memory.derive(g, "cast", "", "to", format!("memref<*x{ty}>"));
        g.line(format!(
            "vector.print {} : index",
            g.named(format!("memref.rank {memory} : {}", memory.ty))
        ));
    }
    memory.derive(g, "cast", "", "to", dynamic.clone());
    if rank > 0 && g.one_in(2) {
        let order = g.shuffled(0..rank);
        let [from, to] = [&(0..rank).collect_vec(), &order]
            .map(|axes| axes.iter().map(|at| format!("d{at}")).join(", "));
        memory.derive(g, "transpose", &format!(" ({from}) -> ({to})"), "to", dynamic.clone());
        shape = order.iter().map(|&axis| shape[axis]).collect();
    }
    g.line(format!("memref.store {}, {memory}[{}] : {dynamic}", g.value(&ty), within(g, &shape)));
    g.show(&g.op(&ty, format!("memref.load {memory}[{}] : {dynamic}", within(g, &shape))));
    memory.show(g);
}

fn of_vectors(g: &Generator) {
    let (ty, count) = (Type::vector(g.shape(1..=2), g.element(|_| true)), g.size(1..=3));
    let memref_ty = format!("memref<?x{ty}>");
    let memref = g.named(format!("memref.alloc({}) : {memref_ty}", g.index(count as i64)));
    let dialect = || if ty.rank() == 1 { g.word("memref vector") } else { "memref" };
    let types = |dialect| {
        if dialect == "vector" { format!("{memref_ty}, {ty}") } else { memref_ty.clone() }
    };
    for (at, dialect) in g.shuffled(0..count).into_iter().map(|at| (at, dialect())) {
        g.line(format!(
            "{dialect}.store {}, {memref}[{}] : {}",
            g.value(&ty),
            g.indices(&[at]),
            types(dialect)
        ));
    }
    let dialect = dialect();
    g.show(
        &g.op(
            &ty,
            format!("{dialect}.load {memref}[{}] : {}", within(g, &[count]), types(dialect)),
        ),
    );
    g.line(format!("memref.dealloc {memref} : {memref_ty}"));
}

fn type_cast(g: &Generator) {
    // A row of another length is padded in a vector, and so lies elsewhere.
    let shape =
        [g.shape(0..=1).iter().map(|size| size % 3 + 1).collect(), vec![g.pick(&[1, 2, 4, 8])]]
            .concat();
    let ty = Type::vector(shape, g.element(|it| it != BOOL));
    let (memref, from) = g.global(ty.element, &ty.shape, &g.numbers(ty.element, ty.lanes()));
    let cast = g.named(format!("vector.type_cast {memref} : {from} to memref<{ty}>"));
    g.show(&g.op(&ty, format!("memref.load {cast}[] : memref<{ty}>")));
    g.line(format!("memref.store {}, {cast}[] : memref<{ty}>", g.value(&ty)));
    let (axes, flat) = ((0..ty.rank()).collect_vec(), ty.reshaped([ty.lanes()]));
    let to = format!("memref<{}x{}>", ty.lanes(), ty.element);
    let line = if ty.rank() == 1 {
        memref
    } else {
        g.named(format!("memref.collapse_shape {memref} [{axes:?}] : {from} into {to}"))
    };
    g.show(&g.op(&flat, format!("affine.vector_load {line}[0] : {to}, {flat}")));
}

/// Bytes seen as another type, and the packed lanes of a mask seen again.
fn bytes(g: &Generator) {
    let ty = Type::vector([g.pick(&[8, 16])], g.element(|_| true));
    let (shift, size) = (8 * g.size(0..=2), ty.lanes() * ty.element.bits().div_ceil(8) as usize);
    let (whole, whole_ty) = buffer(g, Element::Int(8), shift + size);
    let view_ty = format!("memref<{}x{}>", ty.lanes(), ty.element);
    let view = g
        .named(format!("memref.view {whole}[{}][] : {whole_ty} to {view_ty}", g.indices(&[shift])));
    g.line(format!(
        "affine.vector_store {}, {view}[0] : {view_ty}, {ty}",
        g.settled(&g.value(&ty))
    ));
    let flat = g.named(format!("memref.cast {whole} : {whole_ty} to memref<?xi8>"));
    Memory { name: whole, ty: whole_ty, element: Element::Int(8), flat }.show(g);
}
