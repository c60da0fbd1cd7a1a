//! Ops with a body that runs for each element: `linalg.generic` above all.

use itertools::Itertools;
use linsat::ElementType::{Index, Int};

use super::emit::{affine_map, entry, ins_outs, list, projection};
use super::pattern::{Pattern, operand};
use super::{Generator, Row, scalar};
use crate::data::Domain;
use crate::program::{Region, Rounding, Statement, Value, typed, types};
use crate::types::{Format, Size, Type};

pub(super) const PRODUCERS: &[Row] = &[
    ("gather", 3, gather),
    ("generate", 2, generate),
    ("view window", 3, window),
    ("view reverse", 1, reverse),
    ("reciprocal", 1, reciprocal),
    ("random", 1, random),
];

/// Where the leaves of a body come from.
pub(super) enum Body {
    /// From inputs of a `linalg.generic`, which are added as they are asked for.
    Generic { loops: usize, inputs: Vec<(Value, Pattern)> },
    /// From these positions.
    Indexed(Vec<Value>),
}

/// The loops of a `linalg.generic`, and those that index its inits. The others are reductions.
pub(super) struct Nest<'a> {
    pub(super) loops: &'a [Size],
    pub(super) kept: &'a [usize],
    pub(super) rounding: Rounding,
}

impl Generator {
    /// A scalar inside a body. What is no scalar op in `pattern` becomes an input.
    pub(super) fn in_body(&self, pattern: &Pattern, ty: &Type) -> Value {
        let (word, operands) = (&*pattern.head, pattern.split_attribute().1);
        let is_free = word == "_";
        let is_constant = word == "splat" || word.parse::<f64>().is_ok();
        let computed = match word {
            _ if is_constant => self.named_leaf(word, ty),
            "map" => scalar::any(self, ty, operands),
            _ if scalar::is_op(pattern, ty.element) => scalar::named(self, word, ty, operands),
            _ if !is_free => None,
            _ if self.spend() => scalar::any(self, ty, &[]),
            _ => match self.number(0..16) {
                0..3 => self.earlier(|value| value.ty == *ty),
                3 => self.named_leaf("splat", ty),
                4 => self.named_leaf("input", ty),
                5 => self.position(ty),
                _ => None,
            },
        };
        computed.unwrap_or_else(|| self.input(pattern, ty))
    }

    /// An element of a new input like `pattern`, if the body can have inputs.
    fn input(&self, pattern: &Pattern, ty: &Type) -> Value {
        if let Some(Body::Generic { inputs, .. }) = &mut *self.body.borrow_mut() {
            inputs.push((self.fresh(ty), pattern.clone()));
            return inputs[inputs.len() - 1].0.clone();
        }
        self.position(ty).unwrap_or_else(|| self.argument(ty, Domain::Any))
    }

    /// The index of one of the loops, as a number of type `ty`.
    pub(super) fn position(&self, ty: &Type) -> Option<Value> {
        let index = match self.body.borrow().as_ref()? {
            Body::Generic { loops, .. } => {
                self.op(&Type::INDEX, format!("linalg.index {} : index", self.choose(0..*loops)?))
            }
            Body::Indexed(indices) => self.choose(indices)?.clone(),
        };
        Some(match ty.element {
            Index => index,
            element if element.is_floating() => {
                let int = self.convert("arith.index_cast", &index, &Type::scalar(Int(32)));
                self.convert("arith.sitofp", &int, ty)
            }
            _ => self.convert("arith.index_cast", &index, ty),
        })
    }

    /// A `linalg.generic` whose `body` makes its yields of the elements of the `inits`.
    pub(super) fn generic(
        &self,
        Nest { loops, kept, rounding }: Nest<'_>,
        inits: &[Value],
        body: impl FnOnce(&[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let count = loops.len();
        let outs = inits.iter().map(|init| self.fresh(&init.ty.item())).collect_vec();
        self.body.replace(Some(Body::Generic { loops: count, inputs: Vec::new() }));
        let region = self.region(&format!("}} -> ({})", types(inits)), || {
            self.say(format!("linalg.yield {}", typed(&body(&outs))));
        });
        let Some(Body::Generic { mut inputs, .. }) = self.body.take() else { unreachable!() };
        if inputs.is_empty() && kept.len() < count {
            inputs.push((self.fresh(&inits[0].ty.item()), Pattern::of("input")));
        }

        let (mut maps, mut tensors) = (Vec::new(), Vec::new());
        for (at, (item, pattern)) in inputs.iter().enumerate() {
            // The first input gives the reductions their extents.
            let is_needed = |axis: &usize| at == 0 && !kept.contains(axis);
            let is_view = ["view", "broadcast"].contains(&&*pattern.head) && self.chance(0.5);
            let mut axes = (0..count).collect_vec();
            if is_view || pattern.head == "_" && self.chance(0.3) {
                axes.retain(|axis| is_needed(axis) || self.chance(0.6));
                axes = if self.chance(0.4) { self.shuffled(axes) } else { axes };
            }
            let pattern = if is_view { &operand(pattern.split_attribute().1, 0) } else { pattern };
            tensors.push(self.grow(pattern, &item.ty.with_shape(axes.iter().map(|&it| loops[it]))));
            maps.push(projection(count, &axes));
        }
        maps.extend(inits.iter().map(|_| projection(count, kept)));
        let ins =
            if tensors.is_empty() { String::new() } else { format!("ins({})", typed(&tensors)) };
        let arguments = inputs.into_iter().map(|(item, _)| item).chain(outs).collect_vec();
        let traits = traits(&maps, (0..count).map(|at| kept.contains(&at)));
        let text =
            format!("linalg.generic {traits} {ins} outs({}) {}", typed(inits), entry(&arguments));
        let statement = Statement { text, regions: vec![region], rounding, results: Vec::new() };
        self.emit(&inits.iter().map(|init| init.ty.clone()).collect_vec(), statement)
    }

    /// A `linalg.generic` of type `ty` without reductions.
    pub(super) fn elementwise(&self, ty: &Type, body: impl FnOnce() -> Value) -> Value {
        let kept = (0..ty.rank()).collect_vec();
        let nest = Nest { loops: &ty.shape, kept: &kept, rounding: Rounding::Exact };
        self.generic(nest, &[self.empty(ty)], |_| vec![body()]).remove(0)
    }

    /// The opening and the region of a `tensor.generate` or a `tensor.pad` of type `ty`.
    pub(super) fn indexed(
        &self,
        ty: &Type,
        end: &str,
        element: impl FnOnce() -> Value,
    ) -> (String, Region) {
        let indices = ty.shape.iter().map(|_| self.fresh(&Type::INDEX)).collect_vec();
        self.body.replace(Some(Body::Indexed(indices.clone())));
        let region = self.region(end, || self.say(format!("tensor.yield {}", typed([&element()]))));
        self.body.take();
        (entry(&indices), region)
    }

    /// The element of `source` at `indices`.
    pub(super) fn extract(&self, source: &Value, indices: &[Value]) -> Value {
        self.op(
            &source.ty.item(),
            format!("tensor.extract {source}{} : {}", list(indices), source.ty),
        )
    }

    /// An `index` below `size`, which is not zero. No float decides it, lest rounding move it.
    pub(super) fn below(&self, size: usize) -> Value {
        let raw = self.like("input", &Type::scalar(Int(32)));
        let index = self.convert("arith.index_cast", &raw, &Type::INDEX);
        self.binary("remui", &index, &self.index(size))
    }
}

fn traits(maps: &[String], parallel: impl Iterator<Item = bool>) -> String {
    let kinds = parallel.map(|parallel| if parallel { "\"parallel\"" } else { "\"reduction\"" });
    format!("{{indexing_maps = {}, iterator_types = {}}}", list(maps), list(kinds))
}

/// The scalar ops at the top of `pattern`, in one body.
pub(super) fn pointwise(g: &Generator, ty: &Type, pattern: &Pattern) -> Value {
    g.elementwise(ty, || g.in_body(pattern, &ty.item()))
}

/// A copy of `source` through the map to these `positions`.
fn copy(g: &Generator, ty: &Type, source: Value, positions: Vec<String>) -> Value {
    let all = (0..ty.rank()).collect_vec();
    let maps = [affine_map(ty.rank(), positions), projection(ty.rank(), &all)];
    let items = [(); 2].map(|()| g.fresh(&ty.item()));
    let region =
        g.region(&format!("}} -> {ty}"), || g.say(format!("linalg.yield {}", typed(&items[..1]))));
    let (traits, operands) =
        (traits(&maps, all.iter().map(|_| true)), ins_outs(&[source], &g.empty(ty)));
    let text = format!("linalg.generic {traits} {operands} {}", entry(&items));
    g.nested(std::slice::from_ref(ty), text, vec![region]).remove(0)
}

/// Two axes that slide along one of the source.
fn window(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let (slow, fast) = g.shuffled((0..ty.rank()).collect()).into_iter().next_tuple()?;
    (!ty.shape.contains(&0.into())).then_some(())?;
    let (taps, stride) = (ty.shape[fast].as_static()?, g.number(1..3));
    let mut source = ty.with_size(slow, super::products::reach(ty.shape[slow], stride, taps));
    let mut positions = (0..ty.rank()).map(|axis| format!("d{axis}")).collect_vec();
    positions[slow] = format!("d{slow} * {stride} + d{fast}");
    source.shape.remove(fast);
    positions.remove(fast);
    Some(copy(g, ty, g.grow(&operand(operands, 0), &source), positions))
}

/// One axis backward, or each of its elements twice.
fn reverse(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let axis = g.choose(0..ty.rank())?;
    let last = ty.shape[axis].as_static()?.checked_sub(1)?;
    let mut positions = (0..ty.rank()).map(|axis| format!("d{axis}")).collect_vec();
    let size;
    (positions[axis], size) = match g.chance(0.7) {
        true => (format!("{last} - d{axis}"), last + 1),
        false => (format!("d{axis} floordiv 2"), last / 2 + 1),
    };
    Some(copy(g, ty, g.grow(&operand(operands, 0), &ty.with_size(axis, size.into())), positions))
}

/// Elements of a table, at positions that data or loops give.
fn gather(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    let sizes = (0..g.number(1..3)).map(|_| g.pick([1, 2, 3, 8, 17])).collect_vec();
    let table = g.grow(&operand(operands, 0), &ty.with_shape(sizes.iter().map(|&it| it.into())));
    if !ty.is_tensor {
        let index = |&size: &usize| if g.chance(0.5) { g.below(size) } else { g.index(size - 1) };
        return Some(g.extract(&table, &sizes.iter().map(index).collect_vec()));
    }
    let index = |&size: &usize| {
        let position = g.position(&Type::INDEX).filter(|_| g.chance(0.4));
        let raw = position.unwrap_or_else(|| g.like("(view _ input)", &Type::INDEX));
        g.binary("remui", &raw, &g.index(size))
    };
    Some(g.elementwise(ty, || g.extract(&table, &sizes.iter().map(index).collect_vec())))
}

fn generate(g: &Generator, ty: &Type, _: &[Pattern]) -> Option<Value> {
    ty.is_tensor.then_some(())?;
    let sizes = g.dynamic_sizes(ty);
    let (entry, region) = g.indexed(ty, &format!("}} : {ty}"), || g.like("map", &ty.item()));
    let text = format!("tensor.generate {sizes} {entry}");
    g.nested(std::slice::from_ref(ty), text, vec![region]).pop()
}

fn reciprocal(g: &Generator, ty: &Type, operands: &[Pattern]) -> Option<Value> {
    (ty.is_tensor && ty.element.is_floating()).then_some(())?;
    let operands = ins_outs(&[g.grow(&operand(operands, 0), ty)], &g.empty(ty));
    Some(g.rounded(ty, format!("linalg.reciprocal {operands} -> {ty}"), Rounding::Product(1)))
}

fn random(g: &Generator, ty: &Type, _: &[Pattern]) -> Option<Value> {
    (ty.rank() == 2 && ty.element.is_floating()).then_some(())?;
    let bound = |text| g.like(text, &Type::scalar(linsat::ElementType::F64));
    let inputs = [bound("1"), bound("3"), g.like("input", &Type::scalar(Int(32)))];
    let text = format!("linalg.fill_rng_2d {} -> {ty}", ins_outs(&inputs, &g.empty(ty)));
    Some(g.rounded(ty, text, Rounding::Product(2)))
}
