//! The choices that a caller can make.

use std::fmt;
use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use super::Rules;
#[cfg(feature = "backend")]
use crate::Cache;
use crate::extract::Method;
use crate::saturate::Budget;
use crate::term::Forbidden;
use crate::words::plural;
use crate::{AnyCostModel, Cancel, FpMode};

/// Each thread has a stack and a share of the allocator, so their number needs a bound.
const MAX_THREADS: usize = 1024;

/// What linsat is doing, as told to [`Options::on_progress`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress {
    /// Applying rules to one block.
    #[non_exhaustive]
    Saturating {
        /// Counted from 1.
        iteration: usize,
        /// The size of the e-graph so far.
        enodes: usize,
    },
    /// Computing the constants that the chosen program needs.
    Folding,
    /// Turning kernels into machine code, and packing weights for them.
    #[non_exhaustive]
    Compiling {
        /// How many distinct kernels there are.
        kernels: usize,
    },
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Saturating { iteration, enodes } => {
                write!(f, "saturating: iteration {iteration}, {enodes} e-nodes")
            }
            Self::Folding => f.write_str("folding weights"),
            Self::Compiling { kernels } => write!(f, "compiling {}", plural(*kernels, "kernel")),
        }
    }
}

/// How to optimize and compile. Start from [`Options::new`] and chain the setters.
///
/// ```
/// use linsat::{FpMode, Options};
///
/// let options = Options::new().fp(FpMode::Strict).entry("forward");
/// ```
#[derive(Clone)]
#[must_use]
pub struct Options {
    pub(super) fp: FpMode,
    pub(super) entry: Option<String>,
    pub(super) threads: usize,
    pub(super) saturate: bool,
    pub(super) rules: Rules,
    pub(super) budget: Budget,
    pub(super) model: AnyCostModel,
    pub(super) extractor: Method,
    pub(super) explain: bool,
    pub(super) verify: bool,
    pub(super) forbidden: Forbidden,
    pub(super) target: Option<String>,
    pub(super) cpu: Option<String>,
    #[cfg(feature = "backend")]
    pub(super) cache: Cache,
    pub(super) cancel: Cancel,
    pub(super) progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("fp", &self.fp)
            .field("entry", &self.entry)
            .finish_non_exhaustive()
    }
}

impl Options {
    /// Saturation in [`FpMode::Relaxed`], and code for this machine and all of its cores.
    pub fn new() -> Self {
        Self {
            fp: FpMode::default(),
            entry: None,
            threads: thread::available_parallelism().map_or(1, NonZero::get),
            saturate: true,
            rules: Rules::built_in(),
            budget: Budget::default(),
            model: AnyCostModel::default(),
            extractor: Method::default(),
            explain: false,
            verify: false,
            forbidden: Forbidden::default(),
            target: None,
            cpu: None,
            #[cfg(feature = "backend")]
            cache: Cache::none(),
            cancel: Cancel::new(),
            progress: Arc::new(|_| {}),
        }
    }

    /// What may change in floating-point results.
    pub fn fp(self, fp: FpMode) -> Self {
        Self { fp, ..self }
    }

    /// The function to compile or interpret. By default it is the only public one, or else `main`.
    pub fn entry(self, name: impl Into<String>) -> Self {
        Self { entry: Some(name.into()), ..self }
    }

    /// How many threads compiled code runs on, up to 1,024. Its results do not depend on that.
    pub fn threads(self, threads: NonZero<usize>) -> Self {
        Self { threads: threads.get().min(MAX_THREADS), ..self }
    }

    /// Whether to apply rules at all. Kernels are fused and tiled either way.
    pub fn saturate(self, saturate: bool) -> Self {
        Self { saturate, ..self }
    }

    /// The rules to apply, in the place of [`Rules::built_in`].
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// What extraction minimizes: an [`AnyCostModel`], or a [`CostModel`](crate::CostModel) of your own.
    pub fn cost_model(self, model: impl Into<AnyCostModel>) -> Self {
        Self { model: model.into(), ..self }
    }

    /// Stops saturating a block at about this many e-nodes. The default grows with the block.
    pub fn node_limit(mut self, nodes: usize) -> Self {
        self.budget.nodes = Some(nodes);
        self
    }

    /// Stops saturating a block after this many iterations.
    pub fn iteration_limit(mut self, iterations: usize) -> Self {
        self.budget.iterations = iterations;
        self
    }

    /// Whether to fill in [`Report::rules_used`](crate::Report::rules_used), which slows saturation.
    pub fn explain(self, explain: bool) -> Self {
        Self { explain, ..self }
    }

    /// Whether [`optimize`](crate::Program::optimize) and [`compile`](crate::Program::compile)
    /// compare their result with the input on seeded random data.
    ///
    /// If the two differ, the call fails with [`ErrorKind::Mismatch`](crate::ErrorKind::Mismatch)
    /// and names the rule at fault. A function that cannot be run gets a warning in the report.
    ///
    /// ```
    /// use linsat::{ErrorKind, Options, Program, Rules};
    ///
    /// let program: Program =
    ///     "func.func @f(%x: f32) -> f32 { %y = math.absf %x : f32 return %y : f32 }".parse()?;
    /// let rules = Rules::none().with_text("my.rules", "(rule no-abs :fp strict (absf ?x) 0)")?;
    /// let error = program.optimize(&Options::new().rules(rules).verify(true)).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Mismatch);
    /// assert!(error.message().contains("`no-abs`"));
    /// # Ok::<(), linsat::Error>(())
    /// ```
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Asks [`Program::optimize`](crate::Program::optimize) for the cheapest program without this
    /// op, even if the input is cheaper. Each call adds one.
    ///
    /// ```
    /// use linsat::{ErrorKind, Options, Program};
    ///
    /// let program: Program = "
    ///     func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
    ///       %y = linalg.exp ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
    ///       return %y : tensor<8xf32>
    ///     }"
    /// .parse()?;
    /// let (unnamed, _) = program.optimize(&Options::new().forbid("linalg.exp"))?;
    /// assert!(unnamed.to_string().contains("math.exp"));
    ///
    /// let error = program.optimize(&Options::new().forbid("math.exp")).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Forbidden);
    /// # Ok::<(), linsat::Error>(())
    /// ```
    pub fn forbid(mut self, op: impl Into<String>) -> Self {
        self.forbidden.insert(op.into());
        self
    }

    /// The LLVM target triple to compile for, such as `aarch64-unknown-linux-gnu`.
    pub fn target(self, triple: impl Into<String>) -> Self {
        Self { target: Some(triple.into()), ..self }
    }

    /// The CPU to optimize and compile for, by its LLVM name, such as `x86-64-v3`.
    pub fn cpu(self, name: impl Into<String>) -> Self {
        Self { cpu: Some(name.into()), ..self }
    }

    /// Where [`compile`](crate::Program::compile) keeps machine code for the next time. By default
    /// it keeps none.
    #[cfg(feature = "backend")]
    pub fn cache(self, cache: Cache) -> Self {
        Self { cache, ..self }
    }

    /// Makes the work stop soon after `token` is cancelled.
    pub fn cancel(mut self, token: Cancel) -> Self {
        self.extractor.cancel = Some(token.clone());
        Self { cancel: token, ..self }
    }

    /// Calls `listener` as the work goes on, from any thread.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(listener), ..self }
    }
}
