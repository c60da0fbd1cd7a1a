//! Ops that MLIR 22 no longer has. Each is read as the ops that took its place, and so are the
//! matrix intrinsics that two of them became.

use super::linalg::{named, projections, rank};
use super::vector::MAX_UNROLLED_LANES;
use crate::Result;
use crate::ir::{
    AffineMap, Attribute, Builder, Cast, ElementType, Elements, ElementsData, Mixed, Op, Scalar,
    ScalarOp, Type, Value,
};
use crate::mlir::syntax::{Spelling, Syntax};

/// Ops that changed nothing but their name.
pub(super) const RENAMED: [(&str, &str); 8] = [
    ("bufferization.to_memref", "bufferization.to_buffer"),
    ("arith.maxf", "arith.maximumf"),
    ("arith.minf", "arith.minimumf"),
    ("math.abs", "math.absf"),
    ("tensor.pack", "linalg.pack"),
    ("tensor.unpack", "linalg.unpack"),
    ("linalg.tensor_collapse_shape", "tensor.collapse_shape"),
    ("linalg.tensor_expand_shape", "tensor.expand_shape"),
];

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        named(
            "linalg.matmul_transpose_a linalg.matmul_transpose_b
             linalg.batch_matmul_transpose_a linalg.batch_matmul_transpose_b",
        )
        .normalize(transposed_matmul),
        named("linalg.matmul_unsigned").normalize(unsigned_matmul),
        named("linalg.elemwise_unary linalg.elemwise_binary").plain("fun cast").normalize(elemwise),
        Syntax::new("linalg.init_tensor", "sizes* -> result", " #static_sizes&attrs : !result")
            .property("static_sizes", Spelling::Mixed("sizes"))
            .normalize(init_tensor),
        Syntax::new("vector.splat", "value: element(result) -> result", " %value&attrs : !result")
            .normalize(splat),
        Syntax::new(
            "vector.extractelement",
            "source, position? -> result: element(source)",
            " %source[{%position : !position}]&attrs : !source",
        )
        .normalize(element_access),
        Syntax::new(
            "vector.insertelement",
            "value: element(dest), dest, position? -> result: dest",
            " %value, %dest[{%position : !position}]&attrs : !dest",
        )
        .normalize(element_access),
        Syntax::new(
            "vector.flat_transpose",
            "source -> result",
            " %source&attrs : !source -> !result",
        )
        .plain("rows columns")
        .normalize(flat_transpose),
        Syntax::new(
            "llvm.intr.matrix.transpose",
            "source -> result",
            " %source&attrs : !source into !result",
        )
        .plain("rows columns")
        .normalize(flat_transpose),
        Syntax::new(
            "vector.matrix_multiply llvm.intr.matrix.multiply",
            "lhs, rhs -> result",
            " %lhs, %rhs&attrs : &signature",
        )
        .plain("lhs_rows lhs_columns rhs_columns")
        .normalize(matrix_multiply),
    ]
}

fn transposed_matmul(op: &mut Op, _: &mut Builder) -> Result<()> {
    let (name, maps) = match &*op.name {
        "linalg.matmul_transpose_a" => {
            ("linalg.matmul", projections(3, &[&[2, 0], &[2, 1], &[0, 1]]))
        }
        "linalg.matmul_transpose_b" => {
            ("linalg.matmul", projections(3, &[&[0, 2], &[1, 2], &[0, 1]]))
        }
        "linalg.batch_matmul_transpose_a" => {
            ("linalg.batch_matmul", projections(4, &[&[0, 3, 1], &[0, 3, 2], &[0, 1, 2]]))
        }
        _ => ("linalg.batch_matmul", projections(4, &[&[0, 1, 3], &[0, 2, 3], &[0, 1, 2]])),
    };
    op.name = name.into();
    op.properties.insert("indexing_maps".into(), maps);
    Ok(())
}

fn unsigned_matmul(op: &mut Op, _: &mut Builder) -> Result<()> {
    op.name = "linalg.matmul".into();
    op.properties.insert("cast".into(), Attribute::dialect("linalg.type_fn", "cast_unsigned"));
    Ok(())
}

/// The old ops also broadcast a scalar operand, and converted each to the type of the result.
fn elemwise(op: &mut Op, _: &mut Builder) -> Result<()> {
    let init = op.operands.last().ok_or_else(|| op.invalid("needs an init"))?.ty();
    if op.operands.iter().any(|operand| operand.ty().element() != init.element()) {
        return Err(op.invalid("converts its operands, which only a `linalg.generic` now does"));
    }
    let loops = rank(init).ok_or_else(|| op.invalid("needs a ranked init"))?;
    let map = |operand: &Value| {
        let axes = if rank(operand.ty()) == Some(0) { 0 } else { loops };
        Attribute::Map(AffineMap::projection(loops, 0..axes))
    };
    let maps = Attribute::Array(op.operands.iter().map(map).collect());
    let default = if op.name == "linalg.elemwise_unary" { "exp" } else { "add" };
    let function = op.properties.remove("fun");
    let kind = function.as_ref().and_then(Attribute::as_str).unwrap_or(default);
    op.name = "linalg.elementwise".into();
    op.properties.remove("cast");
    op.properties.insert("kind".into(), Attribute::dialect("linalg.elementwise_kind", kind));
    op.properties.insert("indexing_maps".into(), maps);
    Ok(())
}

fn init_tensor(op: &mut Op, _: &mut Builder) -> Result<()> {
    op.name = "tensor.empty".into();
    op.properties.remove("static_sizes");
    Ok(())
}

fn splat(op: &mut Op, _: &mut Builder) -> Result<()> {
    op.name = "vector.broadcast".into();
    Ok(())
}

/// The position of the old ops could be of any integer type, and was absent for a 0-D vector.
fn element_access(op: &mut Op, before: &mut Builder) -> Result<()> {
    let (name, fixed) = match &*op.name {
        "vector.extractelement" => ("vector.extract", 1),
        _ => ("vector.insert", 2),
    };
    let mut position = Vec::new();
    for operand in op.operands.split_off(fixed.min(op.operands.len())) {
        let to_index = ScalarOp::Cast(Cast::IndexCastUI, ElementType::Index);
        position.push(Mixed::Dynamic(match operand.ty() {
            Type::Scalar(ElementType::Index) => operand,
            Type::Scalar(ElementType::Int(_)) => before.apply(to_index, &[operand]),
            _ => return Err(op.invalid("needs an integer position")),
        }));
    }
    let (numbers, operands) = Mixed::split(&position);
    op.name = name.into();
    op.operands.extend(operands);
    op.properties.insert("static_position".into(), numbers);
    Ok(())
}

/// Takes a property that counts the rows or columns of a flat matrix.
fn take_extent(op: &mut Op, name: &str) -> Result<u64> {
    let extent = op.require(name, |n| u64::try_from(n.as_int()?).ok().filter(|&n| n > 0))?;
    op.properties.remove(name);
    Ok(extent)
}

/// The element type of a `matrix` that is a flat vector of this size.
fn flat_element(op: &Op, matrix: Option<&Value>, rows: u64, columns: u64) -> Result<ElementType> {
    let lanes = rows.checked_mul(columns).filter(|&lanes| lanes <= MAX_UNROLLED_LANES);
    let vector = matrix.and_then(|matrix| matrix.ty().as_vector());
    match (vector, lanes) {
        (Some(vector), Some(lanes)) if vector.shape == [lanes] => Ok(vector.element),
        _ => Err(op.invalid(format!(
            "needs a vector of {rows} * {columns} lanes, and at most {MAX_UNROLLED_LANES}"
        ))),
    }
}

/// Flat matrices are column-major.
fn flat_transpose(op: &mut Op, _: &mut Builder) -> Result<()> {
    let (rows, columns) = (take_extent(op, "rows")?, take_extent(op, "columns")?);
    flat_element(op, op.operands.first(), rows, columns)?;
    let mask = (0..rows * columns).map(|lane| (lane / columns + lane % columns * rows) as i64);
    op.name = "vector.shuffle".into();
    op.operands.extend_from_within(..);
    op.properties.insert("mask".into(), Attribute::ints(mask));
    Ok(())
}

/// A column-major matrix is the row-major form of its transpose, which the contraction's maps undo.
fn matrix_multiply(op: &mut Op, before: &mut Builder) -> Result<()> {
    let m = take_extent(op, "lhs_rows")?;
    let k = take_extent(op, "lhs_columns")?;
    let n = take_extent(op, "rhs_columns")?;
    let mut operands = Vec::new();
    for (index, rows, columns) in [(0, m, k), (1, k, n)] {
        let element = flat_element(op, op.operands.get(index), rows, columns)?;
        let ty = Type::vector([columns, rows], element);
        operands.push(before.value(Op::new(
            "vector.shape_cast",
            [op.operands[index].clone()],
            [ty],
        )));
    }
    let element = flat_element(op, op.results.first(), m, n)?;
    let ty = Type::vector([n, m], element);
    // Only a negative zero leaves every sum as it is.
    let zero = Elements { ty: ty.clone(), data: ElementsData::Splat(Scalar::float(element, -0.0)) };
    let zero = Op::new("arith.constant", [], [ty.clone()]).with("value", Attribute::Elements(zero));
    operands.push(before.value(zero));
    let iterators = ["parallel", "parallel", "reduction"];
    let iterators = iterators.map(|kind| Attribute::dialect("vector.iterator_type", kind));
    let product = Op::new("vector.contract", operands, [ty])
        .with("indexing_maps", projections(3, &[&[2, 0], &[1, 2], &[1, 0]]))
        .with("iterator_types", Attribute::Array(iterators.into()))
        .with("kind", Attribute::dialect("vector.kind", "add"));
    op.name = "vector.shape_cast".into();
    op.operands = vec![before.value(product)];
    Ok(())
}
