//! The cost model that asks the clock: each op is compiled and timed alone, once for each machine.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;

use super::probe::Probe;
use super::race::turn;
use super::{Stopwatch, Timings};
use crate::cache::{Cache, digest};
use crate::cost::{Analytic, CostModel, Cpu, Operand, Operation, Rates, bytes};
use crate::fuse::Setting;
use crate::ir::{ElementType, FpMode};
use crate::term::{Contraction, Dim, Operator, TermType, View};
use crate::{Error, Result};

/// A quicker op is lost in the time of the call around it.
const MIN_CYCLES: f64 = 2_000.0;
/// Timing a slower or larger op would take seconds.
const MAX_CYCLES: f64 = 2e8;
const MAX_BYTES: f64 = 256e6;
const TURNS: usize = 3;
/// The side of the matrices whose product turns the analytic model's cycles into seconds.
const REFERENCE_SIDE: i64 = 256;

/// Seconds on one core. The analytic model stands in for what cannot be timed alone: views, which
/// are no kernels, work at compile time, and ops that are tiny or huge.
pub(crate) struct Measured {
    timings: Timings,
    stopwatch: Arc<Stopwatch>,
    analytic: Analytic,
    seconds_per_cycle: f64,
    cpu: Cpu,
    fallbacks: Mutex<BTreeSet<String>>,
}

/// An op with every size static.
#[derive(Hash)]
struct Sample {
    operator: Operator,
    /// Each operand's type in memory, whether it is constant, and the window that it is seen through.
    operands: Vec<(TermType, bool, Option<Operator>)>,
}

impl Sample {
    fn of(op: &Operation<'_>) -> Self {
        let fixed = |size: &Dim| Dim::from(size.estimate() as i64);
        let ty =
            |ty: &TermType| TermType::new(ty.element, ty.shape.iter().map(fixed).collect_vec());
        let is_static = |view: &View, source: &TermType| {
            Operator::View(view.clone()).is_static() && ty(source) == *source
        };
        // With made-up sizes, a window might reach outside its source.
        let operand = |operand: &Operand<'_>| match operand.window {
            Some((view, source)) if is_static(view, source) => {
                (source.clone(), operand.is_constant, Some(Operator::View(view.clone())))
            }
            _ => (ty(operand.ty), operand.is_constant, None),
        };
        let operands = op.operands.iter().map(operand).collect();
        Self { operator: op.operator.map_dims(&fixed), operands }
    }
}

impl Measured {
    /// # Errors
    /// If nothing can be compiled here.
    pub(crate) fn new(cache: &Cache, stopwatch: Arc<Stopwatch>) -> Result<Self> {
        let (analytic, cpu) =
            (Analytic { name: String::new(), rates: Rates::BUILT_IN }, Cpu::host());
        let (timings, fallbacks) = (Timings::open(cache), Mutex::default());
        let model = Self { timings, stopwatch, analytic, seconds_per_cycle: 0.0, cpu, fallbacks };
        let result = &TermType::new(ElementType::F32, vec![REFERENCE_SIDE.into(); 2]);
        let operator =
            &Operator::Contract(Contraction { lhs: vec![0, 2], rhs: vec![2, 1], results: 2 });
        let op =
            Operation { operator, operands: &[Operand::stored(result, false); 2], result, cpu };
        let seconds_per_cycle = model.seconds(&Sample::of(&op))? / model.analytic.cost(&op);
        Ok(Self { seconds_per_cycle, ..model })
    }

    fn seconds(&self, sample: &Sample) -> Result<f64> {
        let key = digest(&("op", sample));
        if let Some(seconds) = self.timings.get(key) {
            return Ok(seconds);
        }
        let (mut probe, mut operands) = (Probe::default(), Vec::new());
        for (ty, is_constant, window) in &sample.operands {
            let stored = probe.operand(ty, *is_constant)?;
            operands
                .push(window.clone().map_or(Ok(stored), |view| probe.dag.add(view, &[stored]))?);
        }
        let result = probe.dag.add(sample.operator.clone(), &operands);
        let result = result.map_err(|_| Error::unsupported("its sizes do not fit each other"))?;
        let loaded =
            probe.load(result, Setting { cpu: self.cpu, fp: FpMode::Relaxed, threads: 1 })?;
        let turns =
            (0..TURNS).map(|_| turn(|| (self.stopwatch)(&loaded.native, &loaded.arguments)));
        let seconds = turns.process_results(|turns| turns.fold(f64::INFINITY, f64::min))?;
        self.timings.put(&[(key, seconds)]);
        Ok(seconds)
    }

    fn fall_back(&self, note: String) {
        self.fallbacks.lock().unwrap_or_else(PoisonError::into_inner).insert(note);
    }
}

impl CostModel for Measured {
    fn name(&self) -> &str {
        "measured"
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        let cycles = self.analytic.cost(&Operation { cpu: self.cpu, ..*op });
        let estimate = cycles * self.seconds_per_cycle;
        if op.cpu.vector_bytes != self.cpu.vector_bytes {
            self.fall_back("ops were timed on this CPU, which is unlike the target".to_owned());
        }
        // An insert is mostly done in place, and a gather's time depends on its indices.
        let is_kernel = matches!(op.kind(), "contract" | "reduce" | "map" | "pad" | "concat");
        if !is_kernel || op.is_constant() || cycles < MIN_CYCLES {
            return estimate;
        }
        let sample = Sample::of(op);
        let held =
            sample.operands.iter().map(|(ty, ..)| bytes(ty)).sum::<f64>() + op.result_bytes();
        let seconds = match cycles > MAX_CYCLES || held > MAX_BYTES {
            true => Err(Error::unsupported("it is too large")),
            false => self.seconds(&sample),
        };
        seconds.unwrap_or_else(|error| {
            self.fall_back(format!(
                "a `{}` is estimated, not timed: {}",
                op.name(),
                error.message()
            ));
            estimate
        })
    }

    fn fallbacks(&self) -> Vec<String> {
        let notes = self.fallbacks.lock().unwrap_or_else(PoisonError::into_inner);
        notes.iter().cloned().chain(self.timings.failure()).collect()
    }
}
