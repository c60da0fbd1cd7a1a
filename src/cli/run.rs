//! `linsat run`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Args;
use linsat::{Cache, Compiled, Options, Profile, Program, Report, Signature, Tensor};
use serde::Serialize;

use crate::cli::args::{Backend, Common};
use crate::cli::console::Console;
use crate::cli::files::{self, Outputs};
use crate::cli::report::{self, Versioned};
use crate::cli::timing::{self, Comparison, Timing};

/// How long `--profile` measures, unless `--repeat` says how often.
const PROFILE_TIME: Duration = Duration::from_millis(300);

#[derive(Args)]
pub(crate) struct Run {
    /// One for each argument, in order [default: seeded random values]
    #[arg(long = "input", value_name = "X.npy")]
    inputs: Vec<PathBuf>,

    /// One for each result, in order [default: print a summary]
    #[arg(long = "output", value_name = "Y.npy")]
    outputs: Vec<PathBuf>,

    /// Call the function this many times [default: 1, or enough to time it with --compare]
    #[arg(long, value_name = "N")]
    repeat: Option<NonZero<u32>>,

    /// Also run the unoptimized program; check the results, and print both times and the rules used
    #[arg(long, conflicts_with_all = ["no_opt", "interpret"])]
    compare: bool,

    /// Compare the result with the input on random data; if they differ, name the rule and exit 1
    #[arg(long, conflicts_with = "interpret")]
    verify: bool,

    /// Also show each kernel's time, GFLOP/s, GB/s and share of the machine's peak
    #[arg(long, conflicts_with = "interpret")]
    profile: bool,

    /// Neither read nor write the cache of machine code in $LINSAT_CACHE or ~/.cache/linsat
    #[arg(long)]
    no_cache: bool,

    /// Evaluate the program as written with the slow reference interpreter, which needs no LLVM
    #[arg(long)]
    interpret: bool,

    /// The seed of random inputs
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "inputs")]
    seed: u64,

    /// Every dynamic size of random inputs
    #[arg(long, value_name = "N", default_value_t = 128, conflicts_with = "inputs")]
    size: usize,

    #[command(flatten)]
    backend: Backend,

    #[command(flatten)]
    common: Common,
}

#[derive(Serialize)]
struct RunReport<'a> {
    /// From reading the file to callable code.
    compile_seconds: f64,
    run_seconds: &'a [f64],
    #[serde(flatten)]
    optimization: Option<&'a Report>,
    #[serde(flatten)]
    comparison: Option<&'a Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<&'a Profile>,
}

impl Run {
    fn options(&self, console: &Console) -> Result<Options> {
        let options = self.backend.apply(self.common.options(console)?).verify(self.verify);
        let options = if self.compare { options.explain(true) } else { options };
        Ok(if self.no_cache { options } else { options.cache(Cache::user()) })
    }

    /// Calls `compiled`, or without it the interpreter, as often as the flags ask.
    fn time(
        &self,
        program: &Program,
        compiled: Option<&Compiled>,
        arguments: &[Tensor],
        options: &Options,
    ) -> Result<(Timing, Option<Comparison>)> {
        if let Some(compiled) = compiled.filter(|_| self.compare) {
            let baseline = program.compile(&quiet(options).saturate(false))?;
            let (fp, repeat) = (self.common.search.fp, self.repeat);
            let (timing, comparison) = timing::race(&baseline, compiled, arguments, fp, repeat)?;
            return Ok((timing, Some(comparison)));
        }
        let mut timing = Timing::default();
        for _ in 0..self.repeat.map_or(1, u32::from) {
            timing.call(|| match compiled {
                Some(compiled) => compiled.call(arguments),
                None => program.interpret(arguments, options),
            })?;
        }
        Ok((timing, None))
    }

    fn write(&self, results: &[Tensor], report: &RunReport<'_>) -> Result<()> {
        let mut outputs = Outputs::sparing(self.common.inputs().chain(&self.inputs));
        let path = self.common.report.as_deref();
        for (path, result) in self.outputs.iter().zip(results) {
            outputs.update(&self.inputs, Some(path), |out| Ok(result.write_npy(out)?))?;
        }
        match report.optimization {
            Some(_) => report::write(&mut outputs, path, report)?,
            None => report::write(&mut outputs, path, &Versioned::new(report))?,
        }
        outputs.commit()
    }
}

/// `options` for compiling the function a second time.
fn quiet(options: &Options) -> Options {
    options.clone().verify(false).on_progress(|_| {})
}

/// Returns whether the results agree with the unoptimized program's, if that was asked.
pub(crate) fn run(args: &Run, console: &Console) -> Result<bool> {
    let start = Instant::now();
    let program = files::read_program(&args.common.file, console)?;
    let reading = start.elapsed();
    let options = args.options(console)?;
    let signature = program.signature(&options)?;
    let (name, count, given) = (signature.name(), signature.results().len(), args.outputs.len());
    if given != 0 && given != count {
        bail!("`@{name}` returns {count} result(s), but there are {given} --output flags");
    }
    let arguments = arguments(args, &signature)?;

    let start = Instant::now();
    let compiled = (!args.interpret).then(|| program.compile(&options)).transpose()?;
    let compile_time = reading + start.elapsed();
    compiled.iter().for_each(|compiled| console.notes(compiled.report()));
    console.busy("running");
    let (timing, comparison) = args.time(&program, compiled.as_ref(), &arguments, &options)?;
    let profile = args.profile.then(|| {
        let calls = PROFILE_TIME.div_duration_f64(timing.median()).clamp(1.0, 1000.0) as u32;
        let calls = args.repeat.or(NonZero::new(calls)).unwrap_or(NonZero::<u32>::MIN);
        program.profile(&arguments, calls, &quiet(&options))
    });
    let profile = profile.transpose()?;
    console.idle();

    let report = RunReport {
        compile_seconds: compile_time.as_secs_f64(),
        run_seconds: &timing.seconds,
        optimization: compiled.as_ref().map(Compiled::report),
        comparison: comparison.as_ref(),
        profile: profile.as_ref(),
    };
    args.write(&timing.results, &report)?;
    if let Some(comparison) = &comparison {
        console.say(comparison);
    } else if args.outputs.is_empty() {
        Outputs::default().write(None, |out| {
            Ok(timing.results.iter().try_for_each(|result| writeln!(out, "{result:?}"))?)
        })?;
        let (calls, median) = (timing.seconds.len(), timing.median());
        console.say(format_args!(
            "ready in {compile_time:.2?}; {median:.2?} a call (median of {calls})"
        ));
    }
    profile.iter().for_each(|profile| console.say(profile));
    Ok(comparison.is_none_or(|comparison| comparison.results_agree))
}

fn arguments(args: &Run, signature: &Signature) -> Result<Vec<Tensor>> {
    let (name, count) = (signature.name(), signature.arguments().len());
    match args.inputs.len() {
        0 => return Ok(signature.sample(args.seed, args.size)?),
        given if given != count => {
            bail!("`@{name}` takes {count} argument(s), but there are {given} --input flags")
        }
        _ => {}
    }
    let read = |(at, path): (usize, &PathBuf)| {
        signature.conform(at, Tensor::read_npy(path)?).with_context(|| path.display().to_string())
    };
    args.inputs.iter().enumerate().map(read).collect()
}
