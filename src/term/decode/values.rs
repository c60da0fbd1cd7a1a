//! A term in the form that its user needs: a scalar, or a tensor with given unit axes.

use itertools::Itertools;

use super::Decoder;
use crate::ir::{
    Attribute, ElementType, Elements, ElementsData, Mixed, Op, Scalar, Type, Value, compatible,
};
use crate::term::{Dim, Operator, Shape, TermId, tensor_type, volume};
use crate::{Error, Result};

/// A value with the elements of a term. Its type is static wherever `shape` is.
#[derive(Clone)]
pub(super) struct Held {
    pub(super) value: Value,
    /// The term's shape, but for unit axes.
    pub(super) shape: Shape,
}

impl Held {
    pub(super) fn new(value: Value, shape: impl Into<Shape>) -> Self {
        Self { value, shape: shape.into() }
    }

    pub(super) fn scalar(value: Value) -> Self {
        Self::new(value, [])
    }

    pub(super) fn is_scalar(&self) -> bool {
        self.value.ty().as_scalar().is_some()
    }

    pub(super) fn element(&self) -> ElementType {
        self.value.ty().element().expect("terms are held as scalars and tensors")
    }
}

/// For each axis of `full`, the axis of `own` that it is, or `None` if it is an added unit axis.
pub(super) fn layout(full: &[Dim], own: &[Dim]) -> Vec<Option<usize>> {
    // With as many axes they are the same ones, which is how an operand's unit axis can grow.
    if full.len() == own.len() && full.iter().zip(own).all(|(a, b)| (*a == 1) == (*b == 1)) {
        return (0..own.len()).map(Some).collect();
    }
    let mut axes = own.iter().positions(|size| *size != 1);
    full.iter().map(|size| if *size == 1 { None } else { axes.next() }).collect()
}

/// `items`, one for each axis of `own`, laid out over the axes of `full`.
pub(super) fn spread<T: Clone>(full: &[Dim], own: &[Dim], items: &[T], unit: T) -> Vec<T> {
    layout(full, own).into_iter().map(|axis| axis.map_or(&unit, |at| &items[at]).clone()).collect()
}

impl Decoder<'_> {
    /// The term as it was emitted.
    pub(super) fn held(&self, term: TermId) -> Result<Held> {
        let held = self.held[term.index()].clone();
        held.ok_or_else(|| {
            Error::internal(format!("{:?} was not planned", self.dag[term].operator))
        })
    }

    /// The term in whichever form costs least.
    pub(super) fn any(&mut self, term: TermId) -> Result<Held> {
        let shape = &self.dag[term].ty.shape;
        match self.held(term) {
            Ok(held) => Ok(held),
            Err(_) if shape.is_empty() => self.scalar(term).map(Held::scalar),
            Err(_) => Ok(Held::new(self.tensor(term, shape)?, &shape[..])),
        }
    }

    /// A term of one element, as a scalar.
    pub(super) fn scalar(&mut self, term: TermId) -> Result<Value> {
        match &self.dag[term].operator {
            Operator::Splat(value, _) => Ok(self.builder.constant(*value)),
            Operator::Empty(ty) => Ok(self.builder.constant(Scalar::zero(ty.element))),
            Operator::Size(size) => self.index(size),
            _ => Ok(self.only_element(self.held(term)?)),
        }
    }

    pub(super) fn only_element(&mut self, held: Held) -> Value {
        if held.is_scalar() {
            return held.value;
        }
        let indices = vec![self.builder.constant(Scalar::index(0)); held.shape.len()];
        self.builder.value(extract(&held, indices))
    }

    /// The op that reads one element of a term, given an index for each of the term's axes.
    pub(super) fn extraction(&mut self, term: TermId, indices: &[Value]) -> Result<Op> {
        let mut held = self.any(term)?;
        if held.is_scalar() {
            held.value = self.reshape(&held, &[])?;
        }
        let zero = self.builder.constant(Scalar::index(0));
        Ok(extract(&held, spread(&held.shape, &self.dag[term].ty.shape, indices, zero)))
    }

    /// The elements of a term as a tensor of `shape`.
    pub(super) fn tensor(&mut self, term: TermId, shape: &[Dim]) -> Result<Value> {
        let element = self.dag[term].ty.element;
        match self.dag[term].operator {
            Operator::Empty(_) => self.empty(shape, element),
            _ if volume(shape) == 0 => self.empty(shape, element),
            Operator::Splat(..) | Operator::Size(_) => {
                let value = self.scalar(term)?;
                self.fill(&Held::scalar(value), shape)
            }
            _ => self.reshape(&self.held(term)?, shape),
        }
    }

    pub(super) fn empty(&mut self, shape: &[Dim], element: ElementType) -> Result<Value> {
        let (_, sizes) = Mixed::split(&self.mixed(shape)?);
        Ok(self.builder.value(Op::new("tensor.empty", sizes, [tensor_type(shape, element)])))
    }

    pub(super) fn fill(&mut self, scalar: &Held, shape: &[Dim]) -> Result<Value> {
        let init = self.empty(shape, scalar.element())?;
        let inputs = std::slice::from_ref(&scalar.value);
        Ok(self.builder.value(Op::structured("linalg.fill", inputs, &[init])))
    }

    pub(super) fn constant(&mut self, elements: &Elements, shape: &[Dim]) -> Result<Held> {
        let element = elements.ty.element().ok_or_else(|| Error::internal("an opaque constant"))?;
        let ty = tensor_type(shape, element);
        let data = match &elements.data {
            ElementsData::Dense(tensor) => {
                let sizes = shape.iter().filter_map(Dim::as_static).map(|size| size as usize);
                ElementsData::Dense(tensor.reinterpret(element, &sizes.collect_vec())?)
            }
            data => data.clone(),
        };
        let value = Attribute::Elements(Elements { ty: ty.clone(), data });
        let op = Op::new("arith.constant", [], [ty]).with("value", value);
        Ok(Held::new(self.builder.value(op), shape))
    }

    pub(super) fn cast(&mut self, mut value: Value, ty: &Type) -> Value {
        if value.ty() == ty {
            return value;
        }
        // After a check that always fails, sizes may contradict each other. No single cast may.
        if let (Some(from), Some(to)) = (value.ty().as_tensor(), ty.as_tensor())
            && !compatible(&from.shape, &to.shape)
        {
            let dynamic = Type::tensor(vec![None; to.shape.len()], to.element);
            value = self.builder.value(Op::new("tensor.cast", [value], [dynamic]));
        }
        self.builder.value(Op::new("tensor.cast", [value], [ty.clone()]))
    }

    /// The same elements in `shape`: a collapse of the axes that differ, and then an expansion.
    pub(super) fn reshape(&mut self, held: &Held, shape: &[Dim]) -> Result<Value> {
        let (mut value, element) = (held.value.clone(), held.element());
        if held.is_scalar() {
            let op = Op::new("tensor.from_elements", [value], [tensor_type(shape, element)]);
            return Ok(self.builder.value(op));
        }
        let [from, to] = common_cuts(&held.shape, shape);
        let reassociation = |cuts: &[usize]| {
            let group = |(&start, &end): (&usize, &usize)| {
                Attribute::Array((start..end).map(|axis| Attribute::int(axis as i64)).collect())
            };
            Attribute::Array(cuts.iter().tuple_windows().map(group).collect())
        };
        let middle = from.windows(2).map(|cut| volume(&held.shape[cut[0]..cut[1]])).collect_vec();
        if middle.len() < held.shape.len() {
            let op = Op::new("tensor.collapse_shape", [value], [tensor_type(&middle, element)]);
            value = self.builder.value(op.with("reassociation", reassociation(&from)));
        }
        if middle.len() < shape.len() {
            let (sizes, dynamic) = Mixed::split(&self.mixed(shape)?);
            let operands = [value].into_iter().chain(dynamic);
            let op = Op::new("tensor.expand_shape", operands, [tensor_type(shape, element)]);
            let op =
                op.with("reassociation", reassociation(&to)).with("static_output_shape", sizes);
            value = self.builder.value(op);
        }
        Ok(value)
    }

    pub(super) fn index(&mut self, dim: &Dim) -> Result<Value> {
        let mut known = true;
        dim.for_each_symbol(&mut |symbol| known &= self.symbols.contains_key(&symbol));
        if !known {
            return Err(Error::internal(format!("the size {dim} is needed before it is known")));
        }
        Ok(dim.build(&mut self.builder, &|symbol| self.symbols[&symbol].clone()))
    }

    pub(super) fn mixed(&mut self, dims: &[Dim]) -> Result<Vec<Mixed>> {
        let item = |dim: &Dim| match dim.as_static() {
            Some(number) => Ok(Mixed::Static(number)),
            None => self.index(dim).map(Mixed::Dynamic),
        };
        dims.iter().map(item).collect()
    }
}

fn extract(held: &Held, indices: Vec<Value>) -> Op {
    let operands = [held.value.clone()].into_iter().chain(indices);
    Op::new("tensor.extract", operands, [held.element().into()])
}

/// The places at which two shapes of one volume can both be cut, with their ends.
fn common_cuts(a: &[Dim], b: &[Dim]) -> [Vec<usize>; 2] {
    let (mut in_a, mut in_b) = (vec![0], vec![0]);
    if a.is_empty() || b.is_empty() {
        return [in_a, in_b];
    }
    let mut last = 0;
    for cut in 1..a.len() {
        let before = volume(&a[..cut]);
        if let Some(other) = (last + 1..b.len()).find(|&other| volume(&b[..other]) == before) {
            in_a.push(cut);
            in_b.push(other);
            last = other;
        }
    }
    in_a.push(a.len());
    in_b.push(b.len());
    [in_a, in_b]
}
