//! One op as a cost model sees it.

use std::fmt;

use itertools::Itertools;

use super::Cpu;
use crate::ir::ElementType;
use crate::term::{Dim, Operator, TermType, View};

/// One op on whole tensors, for a [`CostModel`](super::CostModel) to price.
///
/// Shapes have no axes of size one, and a dynamic size counts as 128.
pub struct Operation<'a> {
    pub(crate) operator: &'a Operator,
    pub(crate) operands: &'a [Operand<'a>],
    pub(crate) result: &'a TermType,
    pub(crate) cpu: Cpu,
}

/// What is known of an operand, whichever term computes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand<'a> {
    pub(crate) ty: &'a TermType,
    pub(crate) is_constant: bool,
    pub(crate) producer: Producer,
    /// A view that repeats or overlaps a smaller tensor and gives this one, with that tensor's type.
    pub(crate) window: Option<(&'a View, &'a TermType)>,
}

/// What computes an operand, as far as that keeps it from fusing with its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Producer {
    Product,
    /// Nothing: it is another tensor, read through strides.
    View,
    Other,
}

impl<'a> Operand<'a> {
    /// An operand that lies in memory.
    pub(crate) fn stored(ty: &'a TermType, is_constant: bool) -> Self {
        Self { ty, is_constant, producer: Producer::Other, window: None }
    }

    /// The value that each of `terms` computes: an operator, and the type of its first operand.
    pub(super) fn computed_by(
        terms: &[(&'a Operator, Option<&'a TermType>)],
        ty: &'a TermType,
        is_constant: bool,
    ) -> Self {
        let views = terms.iter().filter_map(|term| match *term {
            (Operator::View(view), Some(x)) => Some((view, x)),
            _ => None,
        });
        // A term can be computed straight into its transpose or its slice, but what a window or a
        // stride reads is mostly there for other readers too.
        let samples = |(view, x): (&View, &TermType)| {
            let mut steps = view.source.iter().flat_map(|position| &position.coefficients);
            let skips = steps.any(|step| *step != 0 && *step != 1) && !view.is_bijective(&x.shape);
            skips || !view.is_injective()
        };
        let producer = if terms.iter().any(|term| matches!(term.0, Operator::Contract(_))) {
            Producer::Product
        } else if views.clone().any(samples) || views.clone().count() == terms.len() {
            Producer::View
        } else {
            Producer::Other
        };
        let windows = views.filter(|(_, x)| elements(x) < elements(ty));
        let window = windows.min_by(|a, b| elements(a.1).total_cmp(&elements(b.1)));
        Self { ty, is_constant, producer, window }
    }
}

pub(crate) fn size(dim: &Dim) -> f64 {
    dim.estimate().max(0.0)
}

pub(crate) fn count(dims: &[Dim]) -> f64 {
    dims.iter().map(size).product()
}

pub(crate) fn elements(ty: &TermType) -> f64 {
    count(&ty.shape)
}

pub(crate) fn bytes(ty: &TermType) -> f64 {
    elements(ty) * ty.element.bytes() as f64
}

fn shape(ty: &TermType) -> Vec<usize> {
    ty.shape.iter().map(|dim| size(dim) as usize).collect()
}

impl Operation<'_> {
    /// Every [`kind`](Self::kind).
    pub(super) const KINDS: [&'static str; 9] =
        ["contract", "reduce", "map", "view", "reshape", "pad", "concat", "insert", "gather"];

    /// The kind of `operator`, or `None` if it computes nothing: an input, a constant, a step.
    pub(super) fn kind_of(operator: &Operator) -> Option<&'static str> {
        Some(match operator {
            Operator::Contract(_) => "contract",
            Operator::Reduce(_) => "reduce",
            Operator::Map(_) => "map",
            Operator::View(_) => "view",
            Operator::Reshape(_) => "reshape",
            Operator::Pad(_) => "pad",
            Operator::Concat(_) => "concat",
            Operator::Insert(_) => "insert",
            Operator::Gather => "gather",
            _ => return None,
        })
    }

    /// `contract` for a matmul or a convolution, `map` for one scalar op at each position, `view`
    /// for a transpose, a broadcast, a slice or a window, or else `reduce`, `reshape`, `pad`,
    /// `concat`, `insert` or `gather`. Later versions may add kinds.
    pub fn kind(&self) -> &str {
        Self::kind_of(self.operator).unwrap_or_default()
    }

    /// The scalar op of a `map`, such as `math.exp`, and otherwise the [`kind`](Self::kind).
    pub fn name(&self) -> &str {
        if let Operator::Map(op) = self.operator { op.name() } else { self.kind() }
    }

    /// The element type of the result.
    pub fn element_type(&self) -> ElementType {
        self.result.element
    }

    /// The shape of the result.
    pub fn shape(&self) -> Vec<usize> {
        shape(self.result)
    }

    /// The shape of each operand. A convolution's image is seen through its windows.
    pub fn operand_shapes(&self) -> Vec<Vec<usize>> {
        self.operands.iter().map(|operand| shape(operand.ty)).collect()
    }

    /// `[batch, m, n, k]` of a `contract`, taken as `batch` products of m×k by k×n.
    pub fn matmul_sizes(&self) -> Option<[f64; 4]> {
        let (Operator::Contract(contraction), [lhs, rhs, ..]) = (self.operator, self.operands)
        else {
            return None;
        };
        let mut sizes = [1.0; 4];
        for (at, dim) in contraction.lhs.iter().zip(&lhs.ty.shape) {
            let shared = if *at < contraction.results { 0 } else { 3 };
            sizes[if contraction.rhs.contains(at) { shared } else { 1 }] *= size(dim);
        }
        let columns = contraction.rhs.iter().zip(&rhs.ty.shape);
        let columns = columns.filter(|(at, _)| !contraction.lhs.contains(at));
        sizes[2] = columns.map(|(_, dim)| size(dim)).product();
        Some(sizes)
    }

    /// Its scalar ops, on floats or integers: two for each product of a `contract`, one for each
    /// element that a `reduce` reads or a `map` writes, and none for what only moves data.
    pub fn flops(&self) -> f64 {
        match (self.operator, self.operands) {
            (Operator::Map(_), _) => elements(self.result),
            (Operator::Reduce(_), [source, ..]) => elements(source.ty),
            _ => self.matmul_sizes().map_or(0.0, |sizes| 2.0 * sizes.iter().product::<f64>()),
        }
    }

    /// The size of the result in bytes.
    pub fn result_bytes(&self) -> f64 {
        bytes(self.result)
    }

    /// The bytes of its operands and of its result. None for a `view` or a `reshape`, which only
    /// changes how its reader finds the elements.
    pub fn bytes(&self) -> f64 {
        let operands = self.operands.iter().map(|operand| bytes(operand.ty));
        if self.is_view() { 0.0 } else { operands.sum::<f64>() + self.result_bytes() }
    }

    /// Whether it depends on constants alone, and so runs once, at compile time.
    pub fn is_constant(&self) -> bool {
        self.operands.iter().all(|operand| operand.is_constant) && self.operator.is_static()
    }

    /// Whether there is an operand at `index`, and it is known at compile time, as weights are.
    pub fn operand_is_constant(&self, index: usize) -> bool {
        self.operands.get(index).is_some_and(|operand| operand.is_constant)
    }

    pub(crate) fn is_view(&self) -> bool {
        matches!(self.operator, Operator::View(_) | Operator::Reshape(_))
    }
}

/// As `contract(f32[8, 4], f32[4, 2]) -> f32[8, 2]`.
impl fmt::Debug for Operation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operands = self.operands.iter().map(|operand| operand.ty).format(", ");
        write!(f, "{}({operands:?}) -> {:?}", self.name(), self.result)
    }
}
