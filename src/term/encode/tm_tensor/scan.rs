//! `tm_tensor.scan`.

use crate::Result;
use crate::ir::{
    AffineMap, Attribute, Builder, IteratorType, Mixed, Op, Plain, Scalar, Type, Value, Window,
};

/// Emits the first slice of the output, and returns the loop that computes each of the others
/// from the one before it. The accumulator becomes the last slice that the loop computes.
pub(super) fn expand(op: &Op, builder: &mut Builder) -> Result<Op> {
    let [input, output, accumulator] = op.fixed_operands()?;
    let rank = op.tensor_type(input)?.shape.len();
    let axis = op.axis("dimension", rank)?;
    let inclusive = op.require("inclusive", Attribute::as_int)? != 0;
    let mut sizes = builder.sizes(input);
    let count = std::mem::replace(&mut sizes[axis], Mixed::Static(1));
    let dropped = |at| at == axis;
    let slice_at = |index: &Value| {
        let mut window = Window::whole(sizes.clone());
        window.offsets[axis] = Mixed::Dynamic(index.clone());
        window
    };
    let seed = |builder: &mut Builder, index: &Value, output: &Value| {
        let first = match inclusive {
            true => builder.value(slice_at(index).extract(input, dropped)),
            false => accumulator.clone(),
        };
        builder.value(slice_at(index).insert(&first, output))
    };

    let [zero, one] = [0, 1].map(|number| builder.constant(Scalar::index(number)));
    let end = builder.index(&count);
    let seeded = if count.as_static().is_some_and(|count| count > 0) {
        seed(builder, &zero, output)
    } else {
        let end = builder.apply(Plain::MinSI, &[end.clone(), one.clone()]);
        let inits = std::slice::from_ref(output);
        builder.value(Op::for_loop([&zero, &end, &one], inits, |builder, index, carried| {
            vec![seed(builder, index, &carried[0])]
        }))
    };

    let mut body = op.body(0)?.clone();
    body.arguments.push(Value::new(Type::from(op.tensor_type(accumulator)?.element)));
    body.ops.last_mut().ok_or_else(|| op.invalid("needs a terminator"))?.name =
        "linalg.yield".into();
    let inits = [seeded, accumulator.clone()];
    Ok(Op::for_loop([&one, &end, &one], &inits, |builder, index, carried| {
        let before = builder.apply(Plain::SubI, &[index.clone(), one.clone()]);
        let operands = [(&carried[0], &before), (input, if inclusive { index } else { &before })]
            .map(|(tensor, index)| builder.value(slice_at(index).extract(tensor, dropped)));
        let maps = vec![AffineMap::identity(rank - 1); 3];
        let loops = vec![IteratorType::Parallel; rank - 1];
        let next = builder.value(Op::generic(&operands, &carried[1..], maps, &loops, body));
        vec![builder.value(slice_at(index).insert(&next, &carried[0])), next]
    }))
}
