//! Values that no computation gives: arguments, constants, and those that were grown before.

use linsat::ElementType;

use super::Generator;
use super::emit::ins_outs;
use crate::data::{Domain, Flavor, dense, encode, literal};
use crate::program::Value;
use crate::types::{BOOL, Format, Type};

/// The constants that rules look for, and some that they must tell from those.
const NOTABLE: [f64; 18] = [
    0.0,
    0.0,
    -0.0,
    1.0,
    1.0,
    -1.0,
    2.0,
    2.0,
    3.0,
    -4.0,
    7.0,
    41.0,
    0.5,
    0.125,
    0.1,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

impl Generator {
    /// The leaf that `word` asks for, if it names one.
    pub(super) fn named_leaf(&self, word: &str, ty: &Type) -> Option<Value> {
        Some(match word {
            "input" => self.argument(ty, Domain::Any),
            "splat" => self.splat(ty, self.notable(ty.element)),
            "weight" => self.weight(ty),
            _ => self.splat(ty, encode(ty.element, word.parse().ok()?)),
        })
    }

    pub(super) fn leaf(&self, ty: &Type) -> Value {
        match (self.earlier(|value| value.ty == *ty), self.number(0..12)) {
            (Some(value), 0..5) => value,
            (_, 5 | 6) => self.weight(ty),
            (_, 8) if ty.is_tensor && self.chance(0.02) && ty.static_shape().is_some() => {
                // Its elements are unspecified, so they are all overwritten.
                let poison = self.op(ty, format!("ub.poison : {ty}"));
                let operands = ins_outs(&[self.leaf(&ty.item())], &poison);
                self.needs_linsat();
                self.op(ty, format!("linalg.fill {operands} -> {ty}"))
            }
            (_, 7) => self.splat(ty, self.notable(ty.element)),
            _ => self.argument(ty, Domain::Any),
        }
    }

    pub(super) fn earlier(&self, suits: impl Fn(&Value) -> bool) -> Option<Value> {
        self.choose(self.visible.borrow().iter().filter(|value| suits(value)).cloned())
    }

    pub(super) fn notable(&self, element: ElementType) -> u64 {
        match self.pick(NOTABLE) {
            number if element.is_floating() || number.fract() == 0.0 => encode(element, number),
            _ => Flavor::Hostile.draw(&mut self.rng.borrow_mut(), element, 1)[0],
        }
    }

    /// A constant with these bits in each element.
    pub(super) fn splat(&self, ty: &Type, bits: u64) -> Value {
        let number = literal(ty.element, bits);
        match ty.element {
            BOOL if !ty.is_tensor => self.op(ty, format!("arith.constant {number}")),
            _ if !ty.is_tensor => self.op(ty, format!("arith.constant {number} : {ty}")),
            _ if ty.static_shape().is_some() && self.chance(0.5) => {
                self.op(ty, format!("arith.constant dense<{number}> : {ty}"))
            }
            _ => self.fill(ty, self.splat(&ty.item(), bits)),
        }
    }

    pub(super) fn fill(&self, ty: &Type, scalar: Value) -> Value {
        if self.chance(0.7) {
            return self
                .op(ty, format!("linalg.fill {} -> {ty}", ins_outs(&[scalar], &self.empty(ty))));
        }
        let sizes = Some(self.dynamic_sizes(ty)).filter(|sizes| !sizes.is_empty());
        let sizes = sizes.map(|sizes| format!("[{sizes}]")).unwrap_or_default();
        self.op(ty, format!("tensor.splat {scalar}{sizes} : {ty}"))
    }

    /// A constant, which is a splat if its shape is dynamic.
    fn weight(&self, ty: &Type) -> Value {
        let flavor = match self.number(0..12) {
            0 => Flavor::Hostile,
            1..5 => Flavor::Rough,
            _ => Flavor::Whole,
        };
        let draw = |count| flavor.draw(&mut self.rng.borrow_mut(), ty.element, count);
        let Some(shape) = ty.static_shape().filter(|_| ty.is_tensor) else {
            let bits = draw(1)[0];
            return self.splat(ty, bits);
        };
        let elements = dense(ty.element, &shape, &draw(shape.iter().product()));
        self.op(ty, format!("arith.constant {elements} : {ty}"))
    }
}
