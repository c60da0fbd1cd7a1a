//! A block as terms: pure values, and the skeleton of steps that must stay in order.

use std::sync::Arc;

use super::{Dag, Operator, Shape, Symbol, TermId, TermType, tensor_type};
use crate::error::Position;
use crate::ir::{Elements, Op, Value};

/// A scalar or a tensor of `ir` where it enters or leaves the terms.
///
/// The term has the same elements in row-major order, without the unit axes.
#[derive(Clone, Debug)]
pub(crate) struct Port {
    pub(crate) value: Value,
    /// One size for each axis of the value's type. Where a value enters, each dynamic size is a
    /// [`Symbol`] of its own, which the port thereby defines.
    pub(crate) shape: Shape,
}

impl Port {
    /// A new tensor with just the axes of a term of type `ty`.
    pub(crate) fn fresh(ty: &TermType) -> Self {
        Self { value: Value::new(tensor_type(&ty.shape, ty.element)), shape: ty.shape.clone() }
    }
}

/// Something that a block does, which rules neither move nor change.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// Fails with `message` unless its one operand, a scalar `i1`, is true.
    Assert {
        message: Arc<str>,
        position: Option<Position>,
        /// Whether it guards a case that MLIR leaves undefined, such as a slice out of bounds.
        /// Compiled code checks these too, but printed programs leave them out.
        implied: bool,
    },
    /// Defines a symbol as its one operand, a scalar `index`.
    Bind(Symbol),
    /// An op that has effects, control flow or no term, or the block's terminator.
    Op {
        /// As in the source, but with no regions if `bodies` holds them.
        op: Box<Op>,
        /// One for each operand of the step: the distinct scalars and tensors that the op and its
        /// regions read from this block or from outside it. Other values pass as they are.
        operands: Vec<Port>,
        /// The op's results that are scalars or tensors.
        results: Vec<Port>,
        /// The block of each region, for an op whose regions are encoded too. An `scf.if` without
        /// an `else` has one.
        bodies: Vec<Body>,
    },
}

impl Step {
    /// The end of a function that returns one term of type `ty`, as a tensor.
    pub(crate) fn returning(ty: &TermType) -> Self {
        let port = Port::fresh(ty);
        let op = Box::new(Op::new("func.return", [port.value.clone()], []));
        Self::Op { op, operands: vec![port], results: Vec::new(), bodies: Vec::new() }
    }

    /// The `operands` of the term of step `at`, without the step before it, which only keeps order.
    pub(crate) fn own_operands<T>(at: usize, operands: &[T]) -> &[T] {
        &operands[usize::from(at > 0)..]
    }

    /// Whether the step may do more than compute its results, undefined cases aside.
    pub(crate) fn has_effects(&self) -> bool {
        match self {
            Self::Assert { implied, .. } => !implied,
            Self::Bind(_) => false,
            Self::Op { op, bodies, .. } => {
                op.has_effects()
                    || bodies.iter().flat_map(|body| &body.steps).any(Self::has_effects)
            }
        }
    }

    /// Whether it is an assertion that a printed program does without, given its operands.
    pub(super) fn is_unprinted(&self, dag: &Dag, operands: &[TermId]) -> bool {
        let holds = |&condition: &TermId| matches!(dag[condition].operator, Operator::Splat(value, _) if value.bits() != 0);
        matches!(self, Self::Assert { implied, .. } if *implied || operands.iter().all(holds))
    }

    pub(crate) fn results(&self) -> &[Port] {
        if let Self::Op { results, .. } = self { results } else { &[] }
    }
}

/// One block of a function.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    /// The block's arguments, of any type.
    pub(crate) arguments: Vec<Value>,
    /// The scalars and tensors that the block starts with: arguments, then values from outside.
    pub(crate) inputs: Vec<Port>,
    pub(crate) constants: Vec<Elements>,
    /// In order. The last is the terminator.
    pub(crate) steps: Vec<Step>,
    /// Its last term is the last step, which depends on all the others.
    pub(crate) dag: Dag,
}

impl Body {
    /// Each step in order, with its term and the terms of its own operands.
    pub(crate) fn schedule(&self) -> impl Iterator<Item = (&Step, TermId, &[TermId])> {
        self.dag.iter().filter_map(|(id, term)| match term.operator {
            Operator::Step(at) => {
                Some((&self.steps[at], id, Step::own_operands(at, &term.operands)))
            }
            _ => None,
        })
    }

    /// Each symbol that is not known on entry, with the term of the step that defines it.
    pub(crate) fn late_symbols(&self) -> impl Iterator<Item = (Symbol, TermId)> {
        self.schedule().flat_map(|(step, id, _)| {
            let bound = if let Step::Bind(symbol) = step { Some(*symbol) } else { None };
            let sizes = step.results().iter().flat_map(|port| &port.shape);
            sizes.filter_map(|size| size.as_symbol()).chain(bound).map(move |symbol| (symbol, id))
        })
    }

    /// The bodies of the regions directly inside this one.
    pub(crate) fn nested_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.steps.iter_mut().flat_map(|step| match step {
            Step::Op { bodies, .. } => &mut bodies[..],
            _ => &mut [],
        })
    }
}
