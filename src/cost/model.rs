//! The trait of cost models, and the turning of their answers into integer costs.

use std::fmt;
use std::sync::Arc;

use super::{Analytic, Cpu, Operand, Operation, Rates, counts};
use crate::extract::Cost;
use crate::ir::{ElementType, Plain};
use crate::term::{Contraction, Operator, TermType};
use crate::{Error, Result};

/// What each op costs. Extraction picks the program whose distinct ops cost least in sum.
///
/// ```
/// use linsat::{CostModel, Operation, Options};
///
/// struct Roofline;
///
/// impl CostModel for Roofline {
///     fn name(&self) -> &str {
///         "roofline"
///     }
///
///     fn cost(&self, op: &Operation) -> f64 {
///         if op.is_constant() { 0.0 } else { f64::max(op.flops() / 100e9, op.bytes() / 20e9) }
///     }
/// }
///
/// let options = Options::new().cost_model(Roofline);
/// ```
pub trait CostModel: Send + Sync {
    /// What reports call it.
    fn name(&self) -> &str;

    /// The cost of `op` in any unit, the same each time. Inputs and constants are free.
    ///
    /// A NaN or a negative answer fails the call that asked. Answers count from 2⁻²⁵ to 2²⁰ times
    /// that for a matmul of 256×256 matrices, which is asked for first, and are clamped beyond that.
    fn cost(&self, op: &Operation<'_>) -> f64;

    /// The ways in which the model has fallen back so far, for the report.
    fn fallbacks(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A cost model to optimize under: a built-in one, a file of formulas, or any [`CostModel`].
///
/// ```
/// use linsat::{AnyCostModel, Options};
///
/// let options = Options::new().cost_model(AnyCostModel::named("flops")?);
/// assert_eq!(AnyCostModel::default().name(), "machine");
/// # Ok::<(), linsat::Error>(())
/// ```
#[derive(Clone)]
pub struct AnyCostModel {
    ops: Arc<dyn CostModel>,
    scale: Scale,
    pub(crate) whole: Whole,
}

/// How a model scores a whole program.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Whole {
    /// By the sum over its terms.
    Sum,
    /// By the most bytes that its buffers hold at once.
    Peak,
    /// By the cycles of its kernels at these rates.
    Kernels(Arc<Rates>),
}

/// How a model's answers become a [`Cost`].
#[derive(Clone, Copy, Debug)]
struct Scale {
    /// Steps in one of the model's units. An answer is rounded up to whole steps.
    steps: f64,
    /// The cost of a step. Every term costs one more, so that of two programs that the model
    /// cannot tell apart the shorter wins, and yet thousands of terms outweigh no step.
    grain: u64,
    /// The steps of a term that computes nothing, unless it is constant.
    leaf: u64,
}

/// The side of the matrices whose product sets a model's [`Scale`].
const REFERENCE_SIDE: i64 = 256;
/// Its flops, so that for the model of those a step is exactly one.
const REFERENCE_STEPS: f64 = (1 << 25) as f64;
const GRAIN: u64 = 1 << 12;
/// The most that one term costs, which a product of 26,000×26,000 matrices reaches under `flops`.
const MAX_TERM_COST: u64 = 1 << 57;

impl Scale {
    /// Thousandths of a cycle. The analytic model breaks its own ties.
    const CYCLES: Self = Self { steps: 1000.0, grain: 1, leaf: 1000 };

    /// The scale that suits `model`, be its unit seconds or flops.
    fn fitting(model: &dyn CostModel) -> Self {
        let matrix = TermType::new(ElementType::F32, vec![REFERENCE_SIDE.into(); 2]);
        let (operands, cpu) = (&[Operand::stored(&matrix, false); 2], Cpu::host());
        let matmul = Contraction { lhs: vec![0, 2], rhs: vec![2, 1], results: 2 };
        let probes = [Operator::Contract(matmul), Operator::Map(Plain::AddF.into())];
        let mut answers = (probes.iter())
            .map(|operator| model.cost(&Operation { operator, operands, result: &matrix, cpu }));
        let reference = answers.find(|cost| (1e-200..1e200).contains(cost)).unwrap_or(1.0);
        // A power of two, so that scaling rounds nothing.
        let steps = (REFERENCE_STEPS / reference).log2().round().exp2();
        Self { steps, grain: GRAIN, leaf: 0 }
    }
}

impl AnyCostModel {
    /// The models that time nothing, the default first: `machine`, `ops`, `flops`, `bytes` and
    /// `memory`.
    pub fn built_in() -> Vec<Self> {
        let memory = Self { whole: Whole::Peak, ..counts::MEMORY.into() };
        vec![
            Self::default(),
            counts::OPS.into(),
            counts::FLOPS.into(),
            counts::BYTES.into(),
            memory,
        ]
    }

    /// The analytic model with these rates.
    pub(crate) fn analytic(name: &str, rates: Rates) -> Self {
        let ops = Arc::new(Analytic { name: name.to_owned(), rates });
        Self { ops, scale: Scale::CYCLES, whole: Whole::Kernels(Arc::new(rates)) }
    }

    /// What reports call it.
    pub fn name(&self) -> &str {
        self.ops.name()
    }

    pub(crate) fn fallbacks(&self) -> Vec<String> {
        self.ops.fallbacks()
    }

    /// The cost of any term, be it an op or a leaf.
    pub(super) fn price(&self, op: &Operation<'_>) -> Result<Cost> {
        let Scale { steps, grain, leaf } = self.scale;
        if Operation::kind_of(op.operator).is_none() {
            return Ok(Cost::new(if op.is_constant() { 1 } else { leaf.max(1) }));
        }
        let answer = self.ops.cost(op);
        if answer.is_nan() || answer < 0.0 {
            return Err(Error::invalid(format!(
                "the cost model `{}` gives {answer} for {op:?}; a cost is zero or more",
                self.name()
            )));
        }
        let steps = ((answer * steps).ceil() as u64).min(MAX_TERM_COST / grain);
        Ok(Cost::new(steps * grain + u64::from(grain > 1)))
    }

    /// A cost in the model's own unit.
    pub(super) fn value(&self, cost: Cost) -> f64 {
        (cost.get() / self.scale.grain) as f64 / self.scale.steps
    }
}

impl Default for AnyCostModel {
    /// `machine`, the analytic model, with its built-in rates.
    fn default() -> Self {
        Self::analytic("machine", Rates::BUILT_IN)
    }
}

impl<T: CostModel + 'static> From<T> for AnyCostModel {
    fn from(model: T) -> Self {
        Self { scale: Scale::fitting(&model), ops: Arc::new(model), whole: Whole::Sum }
    }
}

impl fmt::Debug for AnyCostModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnyCostModel").field(&self.name()).finish()
    }
}
