//! Appending ops to the block at hand.

use std::fmt::Display;

use itertools::Itertools;

use super::Generator;
use crate::data::Domain;
use crate::program::{Argument, Region, Rounding, Statement, Value, declared, typed};
use crate::types::{Size, Type};

/// `[a, b]`.
pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", items.into_iter().format(", "))
}

/// The map from `loops` loops to these expressions.
pub(super) fn affine_map(loops: usize, results: impl IntoIterator<Item = String>) -> String {
    let dims = (0..loops).map(|at| format!("d{at}")).format(", ");
    format!("affine_map<({dims}) -> ({})>", results.into_iter().format(", "))
}

pub(super) fn projection(loops: usize, axes: &[usize]) -> String {
    affine_map(loops, axes.iter().map(|at| format!("d{at}")))
}

pub(super) fn ins_outs(inputs: &[Value], init: &Value) -> String {
    format!("ins({}) outs({})", typed(inputs), typed([init]))
}

/// The text that opens a region with these arguments.
pub(super) fn entry(arguments: &[Value]) -> String {
    format!("{{ ^bb0({}):", declared(arguments))
}

impl Generator {
    pub(super) fn fresh(&self, ty: &Type) -> Value {
        self.source.borrow_mut().fresh(ty)
    }

    pub(super) fn argument(&self, ty: &Type, domain: Domain) -> Value {
        let value = self.fresh(ty);
        self.source.borrow_mut().arguments.push(Argument { value: value.clone(), domain });
        value
    }

    /// Notes that upstream cannot be asked what the program means.
    pub(super) fn needs_linsat(&self) {
        self.source.borrow_mut().needs_linsat = true;
    }

    pub(super) fn emit(&self, types: &[Type], statement: Statement) -> Vec<Value> {
        let results = types.iter().map(|ty| self.fresh(ty)).collect_vec();
        self.block.borrow_mut().push(Statement { results: results.clone(), ..statement });
        results
    }

    /// An op without results.
    pub(super) fn say(&self, text: String) {
        self.emit(&[], Statement::plain(text));
    }

    pub(super) fn op(&self, ty: &Type, text: String) -> Value {
        self.rounded(ty, text, Rounding::Exact)
    }

    pub(super) fn rounded(&self, ty: &Type, text: String, rounding: Rounding) -> Value {
        self.emit(std::slice::from_ref(ty), Statement { text, rounding, ..Statement::default() })
            .remove(0)
    }

    /// An op on two values of the type of its result.
    pub(super) fn binary(&self, name: &str, a: &Value, b: &Value) -> Value {
        self.op(&a.ty, format!("arith.{name} {a}, {b} : {}", a.ty))
    }

    /// An op whose text ends in `: FROM to TO`.
    pub(super) fn convert(&self, name: &str, x: &Value, to: &Type) -> Value {
        self.op(to, format!("{name} {x} : {} to {to}", x.ty))
    }

    pub(super) fn nested(&self, types: &[Type], text: String, regions: Vec<Region>) -> Vec<Value> {
        self.emit(types, Statement { text, regions, ..Statement::default() })
    }

    /// The ops that `fill` emits, as a region that `end` closes.
    pub(super) fn region(&self, end: &str, fill: impl FnOnce()) -> Region {
        let (outer, visible) = (self.block.take(), self.visible.borrow().len());
        fill();
        self.visible.borrow_mut().truncate(visible);
        Region { body: self.block.replace(outer), end: end.to_owned() }
    }

    pub(super) fn index(&self, number: usize) -> Value {
        self.op(&Type::INDEX, format!("arith.constant {number} : index"))
    }

    /// `size` as an `index`: measured on a tensor, computed, or passed in.
    pub(super) fn measure(&self, size: Size) -> Value {
        if let Some(number) = size.as_static() {
            return self.index(number);
        }
        let axis_of = |value: &Value| {
            Some((value.clone(), value.ty.shape.iter().position(|it| *it == size)?))
        };
        let witness = self.visible.borrow().iter().rev().find_map(axis_of);
        let way = self.seeds.borrow_mut().u8(..6);
        let (tensor, axis) = match witness {
            Some(witness) if way > 0 => witness,
            _ if way.is_multiple_of(2) => return self.argument(&Type::INDEX, Domain::Size(size)),
            _ if size.fixed > 0 && size.per != [0, 0] => {
                let (rest, fixed) = (self.measure(size.with_fixed(0)), size.fixed);
                return match way {
                    1 => self.op(
                        &rest.ty,
                        format!("affine.apply affine_map<(d) -> (d + {fixed})>({rest})"),
                    ),
                    _ => self.binary("addi", &rest, &self.index(fixed)),
                };
            }
            _ => (self.argument(&Type::tensor(crate::types::BOOL, [size]), Domain::Any), 0),
        };
        self.op(&Type::INDEX, format!("tensor.dim {tensor}, {} : {}", self.index(axis), tensor.ty))
    }

    /// `size` as a number if it is static, and else as a value.
    pub(super) fn mixed(&self, size: Size) -> String {
        size.as_static().map_or_else(|| self.measure(size).to_string(), |size| size.to_string())
    }

    pub(super) fn sizes(&self, shape: &[Size]) -> String {
        list(shape.iter().map(|&size| self.mixed(size)))
    }

    /// An offset, a stride or an amount of padding, which is sometimes known only at run time.
    pub(super) fn amount(&self, number: usize) -> String {
        self.mixed(Size { hidden: self.chance(self.dynamic_share / 3.0), ..number.into() })
    }

    /// The operands that give `ty` its dynamic sizes.
    pub(super) fn dynamic_sizes(&self, ty: &Type) -> String {
        let dynamic = ty.shape.iter().filter(|size| size.as_static().is_none());
        dynamic.map(|&size| self.measure(size)).join(", ")
    }

    /// An init that is overwritten whole.
    pub(super) fn empty(&self, ty: &Type) -> Value {
        let earlier = self.visible.borrow().iter().rev().find(|value| value.ty == *ty).cloned();
        let reuses = self.seeds.borrow_mut().u8(..8) == 0;
        earlier.filter(|_| reuses).unwrap_or_else(|| {
            self.op(ty, format!("tensor.empty({}) : {ty}", self.dynamic_sizes(ty)))
        })
    }
}
