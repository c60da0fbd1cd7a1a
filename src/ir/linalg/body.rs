//! The bodies that named ops imply.

use itertools::Itertools;

use super::{Body, Elementwise};
use crate::Result;
use crate::ir::{Attribute, Block, Builder, Cast, ElementType, Op, Scalar, ScalarOp, Type, Value};

/// What the body of an op without a region computes.
#[derive(Clone, Copy)]
pub(super) enum Payload {
    /// Its input.
    Forward,
    /// Its input, converted to the type of the result.
    Convert,
    Apply(Elementwise),
    Accumulate(Body),
    /// The pseudo-random numbers of `linalg.fill_rng_2d`.
    Random,
}

impl Payload {
    fn inputs(self) -> usize {
        match self {
            Self::Forward | Self::Convert => 1,
            Self::Apply(function) => function.arity(),
            Self::Accumulate(Body::MultiplyAdd | Body::Pool(_)) => 2,
            Self::Accumulate(Body::Quantized) => 4,
            Self::Random => 3,
        }
    }

    /// The body of `op`, whose last operand is its only init.
    pub(super) fn build(self, op: &Op) -> Result<Block> {
        let elements = op.operands.iter().filter_map(|operand| operand.ty().element());
        let arguments: Vec<_> = elements.map(|element| Value::new(element.into())).collect();
        let expected = self.inputs();
        let (inputs, [init]) = arguments.split_at(expected.min(arguments.len())) else {
            let found = arguments.len() - 1;
            return Err(op.invalid(format!("has {found} inputs, expected {expected}")));
        };
        let unsigned = match self {
            Self::Accumulate(Body::Pool(function)) => {
                matches!(function, Elementwise::MaxUnsigned | Elementwise::MinUnsigned)
            }
            _ => op.property("cast").and_then(Attribute::as_str) == Some("cast_unsigned"),
        };
        let mut body = BodyBuilder { op, unsigned, ops: Builder::default() };
        body.ops.position = op.position;
        let result = match self {
            Self::Forward => inputs[0].clone(),
            Self::Convert => body.convert(&inputs[0], element(init))?,
            Self::Apply(function) => body.apply(function, inputs)?,
            Self::Accumulate(kind) => body.accumulate(kind, inputs, init)?,
            Self::Random => body.random(inputs, element(init))?,
        };
        body.ops.push(Op::new("linalg.yield", [result], []));
        Ok(body.ops.finish(arguments))
    }
}

fn element(value: &Value) -> ElementType {
    value.ty().as_scalar().expect("an implied body computes on scalars")
}

struct BodyBuilder<'a> {
    op: &'a Op,
    /// Whether conversions read and give integers as unsigned.
    unsigned: bool,
    ops: Builder,
}

impl BodyBuilder<'_> {
    fn convert(&mut self, value: &Value, to: ElementType) -> Result<Value> {
        let from = element(value);
        if from == to {
            return Ok(value.clone());
        }
        let by_sign = match self.unsigned {
            true => [Cast::ExtUI, Cast::UIToFP, Cast::FPToUI],
            false => [Cast::ExtSI, Cast::SIToFP, Cast::FPToSI],
        };
        let casts = by_sign.into_iter().chain([Cast::ExtF, Cast::TruncF, Cast::TruncI]);
        let cast = (casts.chain([Cast::IndexCast]).map(|cast| ScalarOp::Cast(cast, to)))
            .find(|cast| cast.result(&[from]).is_some())
            .ok_or_else(|| self.op.invalid(format!("cannot convert {from} to {to}")))?;
        Ok(self.ops.apply(cast, std::slice::from_ref(value)))
    }

    fn apply(&mut self, function: Elementwise, inputs: &[Value]) -> Result<Value> {
        let last = &inputs[inputs.len() - 1];
        let operands = match function {
            Elementwise::Square => vec![last.clone(), last.clone()],
            Elementwise::Reciprocal => {
                vec![self.ops.constant(Scalar::int(element(last), 1)), last.clone()]
            }
            _ => inputs.to_vec(),
        };
        let elements: Vec<_> = operands.iter().map(element).collect();
        match function.scalar_op(element(last)).map(ScalarOp::from) {
            Some(op) if op.result(&elements).is_some() => Ok(self.ops.apply(op, &operands)),
            _ => {
                let (name, types) = (function.name(), inputs.iter().map(element).format(", "));
                Err(self.op.invalid(format!("cannot apply `{name}` to ({types})")))
            }
        }
    }

    fn accumulate(&mut self, kind: Body, inputs: &[Value], init: &Value) -> Result<Value> {
        let to = element(init);
        let mut factor = |at: usize| {
            let value = self.convert(&inputs[at], to)?;
            if kind != Body::Quantized {
                return Ok(value);
            }
            let zero_point = self.convert(&inputs[at + 2], to)?;
            self.apply(Elementwise::Sub, &[value, zero_point])
        };
        let (combiner, term) = match kind {
            Body::Pool(combiner) => (combiner, factor(0)?),
            Body::MultiplyAdd | Body::Quantized => {
                let factors = [factor(0)?, factor(1)?];
                (Elementwise::Add, self.apply(Elementwise::Mul, &factors)?)
            }
        };
        self.apply(combiner, &[init.clone(), term])
    }

    /// One step of a linear congruential generator for each index, scaled from `min` to `max`.
    fn random(&mut self, inputs: &[Value], to: ElementType) -> Result<Value> {
        use ElementType::F64;
        use Elementwise::{Add, Mul, Sub};
        // Upstream's constants: C's `rand`, and 2^-32 to eight digits.
        const MULTIPLIER: i64 = 1_103_515_245;
        const INCREMENT: i64 = 12_345;
        const INVERSE_RANGE: f64 = 2.328_306_4e-10;

        let (min, max, mut state) = (&inputs[0], &inputs[1], inputs[2].clone());
        let multiplier = self.ops.constant(Scalar::int(ElementType::I32, MULTIPLIER));
        let increment = self.ops.constant(Scalar::int(ElementType::I32, INCREMENT));
        for dim in 0..2 {
            let index = Op::new("linalg.index", [], [Type::INDEX]).with("dim", Attribute::int(dim));
            let index = self.ops.value(index);
            let index = self.convert(&index, ElementType::I32)?;
            state = self.apply(Add, &[index, state])?;
            state = self.apply(Mul, &[state, multiplier.clone()])?;
            state = self.apply(Add, &[state, increment.clone()])?;
        }
        let offset = self.ops.constant(Scalar::int(F64, i32::MAX.into()));
        let state = self.convert(&state, F64)?;
        let positive = self.apply(Add, &[state, offset])?;
        let range = self.apply(Sub, &[max.clone(), min.clone()])?;
        let inverse = self.ops.constant(Scalar::float(F64, INVERSE_RANGE));
        let scale = self.apply(Mul, &[range, inverse])?;
        let scaled = self.apply(Mul, &[positive, scale])?;
        let number = self.apply(Add, &[scaled, min.clone()])?;
        self.convert(&number, to)
    }
}
