//! Where the time of a call goes.

use std::fmt;
use std::num::NonZero;
use std::time::Instant;

use itertools::{Itertools, izip};
use serde::Serialize;

use super::{Options, Program};
use crate::codegen::{METERS, READ_METERS};
use crate::cost::Cpu;
use crate::ir::ElementType;
use crate::{Result, Tensor};

/// The kernels of a function, measured. It prints as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// The mean time of a call, which includes what happens between kernels.
    pub seconds: f64,
    /// The `f32` multiplications and additions that the threads can do each second, in billions:
    /// the rate of one on data in its registers, times their number.
    pub peak_gflops: f64,
    /// The slowest first.
    pub kernels: Vec<KernelProfile>,
}

/// What one kernel does in one call of its function. Equal layers of a model share their kernels.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KernelProfile {
    /// Its function in [`Emit::Vector`](crate::Emit::Vector), which ends in the sizes of its loops.
    pub name: String,
    /// How often it runs.
    pub calls: f64,
    /// The time of all those runs.
    pub seconds: f64,
    /// Their arithmetic, of any type. A multiply-add counts twice, and a function like `exp` once.
    pub operations: f64,
    /// The data that they read or write, with each element counted once in each run.
    pub bytes: f64,
}

impl Program {
    /// Compiles the entry function with a clock around each kernel, calls it once to warm the
    /// caches, and then measures so many `calls`.
    ///
    /// ```
    /// use linsat::{Options, Program};
    /// use std::num::NonZero;
    ///
    /// let program: Program = "
    ///     func.func @double(%x: tensor<?xf32>) -> tensor<?xf32> {
    ///       %y = arith.addf %x, %x : tensor<?xf32>
    ///       return %y : tensor<?xf32>
    ///     }"
    /// .parse()?;
    /// let options = Options::new();
    /// let arguments = program.signature(&options)?.sample(0, 1000)?;
    /// let profile = program.profile(&arguments, NonZero::new(3).unwrap(), &options)?;
    /// let kernel = &profile.kernels[0];
    /// assert_eq!((kernel.calls, kernel.operations, kernel.bytes), (1.0, 1000.0, 8000.0));
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`compile`](Self::compile) and [`Compiled::call`](crate::Compiled::call).
    pub fn profile(
        &self,
        arguments: &[Tensor],
        calls: NonZero<u32>,
        options: &Options,
    ) -> Result<Profile> {
        let mut lowered = self.lower(options)?;
        lowered.generated.add_meters();
        let (names, cpu) = (lowered.generated.kernels.keys().cloned().collect_vec(), lowered.cpu);
        let compiled = self.load(lowered, options)?;
        let read = || -> Result<Vec<f64>> {
            Ok(compiled
                .executable
                .call(READ_METERS, &[])?
                .iter()
                .flat_map(Tensor::to_f64)
                .collect())
        };
        compiled.call(arguments)?;
        let (before, start) = (read()?, Instant::now());
        (0..calls.get()).try_for_each(|_| compiled.call(arguments).map(drop))?;
        let (elapsed, calls) = (start.elapsed().as_secs_f64(), f64::from(calls.get()));
        let means =
            izip!(read()?, before).map(|(after, before)| (after - before) / calls).collect_vec();
        let kernels = izip!(names, means.as_chunks::<METERS>().0).map(
            |(name, &[calls, nanoseconds, operations, bytes])| KernelProfile {
                name,
                calls,
                seconds: nanoseconds / 1e9,
                operations,
                bytes,
            },
        );
        let kernels = kernels.filter(|kernel| kernel.calls > 0.0);
        Ok(Profile {
            seconds: elapsed / calls,
            peak_gflops: peak_gflops(cpu, options)? * options.threads as f64,
            kernels: kernels.sorted_by(|a, b| b.seconds.total_cmp(&a.seconds)).collect(),
        })
    }
}

/// The best rate of one thread in a few short runs of independent multiply-adds.
fn peak_gflops(cpu: Cpu, options: &Options) -> Result<f64> {
    /// Enough for two ports and a latency of five cycles, and few enough for sixteen registers.
    const CHAINS: usize = 12;
    const STEPS: usize = 200_000;
    const RUNS: usize = 20;
    let (lanes, sums) = (cpu.lanes(ElementType::F32), (0..CHAINS).map(|at| format!("%s{at}")));
    let (ty, next) = (format!("vector<{lanes}xf32>"), (0..CHAINS).map(|at| format!("%n{at}")));
    let types = [ty.as_str(); CHAINS].join(", ");
    let each = |line: &dyn Fn(usize) -> String| (0..CHAINS).map(line).join("\n");
    let text = format!(
        "func.func @peak(%x: {ty}) -> ({types}) {{
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %steps = arith.constant {STEPS} : index
           {starts}
           %r:{CHAINS} = scf.for %i = %zero to %steps step %one iter_args({carried}) -> ({types}) {{
             {steps}
             scf.yield {next} : {types}
           }}
           return {results} : {types}
         }}",
        starts = each(&|at| format!("%c{at} = arith.constant dense<{at}.0> : {ty}")),
        carried = sums.enumerate().map(|(at, sum)| format!("{sum} = %c{at}")).join(", "),
        steps = each(&|at| format!("%n{at} = vector.fma %s{at}, %x, %x : {ty}")),
        next = next.format(", "),
        results = (0..CHAINS).map(|at| format!("%r#{at}")).join(", "),
    );
    let options = Options { cpu: options.cpu.clone(), threads: 1, ..Options::new() };
    let function = text.parse::<Program>()?.compile(&options)?;
    let halves = [Tensor::from_f32(&[lanes], &vec![0.5; lanes])?];
    let mut least = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        function.call(&halves)?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok((2 * lanes * CHAINS * STEPS) as f64 / least / 1e9)
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |f: &mut fmt::Formatter<'_>, calls: &str, seconds: f64, work: [f64; 2], name| {
            let [gflops, gigabytes] = work.map(|amount| amount / seconds.max(1e-9) / 1e9);
            let (share, of_peak) =
                (100.0 * seconds / self.seconds, 100.0 * gflops / self.peak_gflops);
            let milliseconds = 1e3 * seconds;
            writeln!(
                f,
                "{milliseconds:9.3} {share:5.1}% {calls:>6} {gflops:8.1} {of_peak:6.0}% {gigabytes:7.1}  {name}"
            )
        };
        writeln!(f, "       ms  share  calls  GFLOP/s of peak    GB/s  kernel")?;
        let mut total = [0.0; 2];
        for KernelProfile { name, calls, seconds, operations, bytes } in &self.kernels {
            row(f, &format!("{calls:.0}"), *seconds, [*operations, *bytes], name.as_str())?;
            total = [total[0] + operations, total[1] + bytes];
        }
        row(f, "", self.seconds, total, "(the whole call)")?;
        write!(f, "The peak is {:.0} GFLOP/s in f32.", self.peak_gflops)
    }
}
