//! `linsat run`.

use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use linsat::{Cache, Compiled, Profile, Report, Signature, Tensor};
use serde::Serialize;

use crate::cli::args::Run;
use crate::cli::compare::{self, Comparison};
use crate::cli::console::Console;
use crate::cli::files::{self, Outputs};

/// How long `--profile` measures, unless `--repeat` says how often.
const PROFILE_TIME: Duration = Duration::from_millis(300);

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

/// The results of the last call, and the time of each.
#[derive(Default)]
pub(crate) struct Timing {
    pub(crate) results: Vec<Tensor>,
    pub(crate) seconds: Vec<f64>,
}

impl Timing {
    /// Times one more call.
    pub(crate) fn call(
        &mut self,
        function: impl FnOnce() -> linsat::Result<Vec<Tensor>>,
    ) -> Result<()> {
        // Freed first, as by a caller that is done with them, so that the call reuses their memory.
        self.results.clear();
        let start = Instant::now();
        self.results = function()?;
        self.seconds.push(start.elapsed().max(Duration::from_nanos(1)).as_secs_f64());
        Ok(())
    }

    pub(crate) fn median(&self) -> Duration {
        let mut sorted = self.seconds.clone();
        sorted.sort_by(f64::total_cmp);
        Duration::from_secs_f64(sorted.get(sorted.len() / 2).copied().unwrap_or_default())
    }
}

/// Returns whether the results agree with the unoptimized program's, if that was asked.
pub(crate) fn run(args: &Run, console: &Console) -> Result<bool> {
    let start = Instant::now();
    let program = files::read_program(&args.common.file, console)?;
    let reading = start.elapsed();
    let mut options = args.backend.apply(args.common.options(console)?).verify(args.verify);
    if !args.no_cache {
        options = options.cache(Cache::user());
    }
    if args.compare {
        options = options.explain(true);
    }
    let signature = program.signature(&options)?;
    if !args.outputs.is_empty() && args.outputs.len() != signature.result_count() {
        let (name, count) = (signature.name(), signature.result_count());
        bail!(
            "`@{name}` returns {count} result(s), but there are {} --output flags",
            args.outputs.len()
        );
    }
    let arguments = arguments(args, &signature)?;

    let start = Instant::now();
    let compiled = (!args.interpret).then(|| program.compile(&options)).transpose()?;
    let compile_time = reading + start.elapsed();
    compiled.iter().for_each(|compiled| console.notes(compiled.report()));
    let (timing, comparison) = match &compiled {
        Some(compiled) if args.compare => {
            let baseline = program.compile(&options.clone().saturate(false).verify(false))?;
            console.busy("running");
            let (timing, comparison) = compare::race(&baseline, compiled, &arguments, args.repeat)?;
            (timing, Some(comparison))
        }
        _ => {
            console.busy("running");
            let mut timing = Timing::default();
            for _ in 0..args.repeat.map_or(1, u32::from) {
                timing.call(|| match &compiled {
                    Some(compiled) => compiled.call(&arguments),
                    None => program.interpret(&arguments, &options),
                })?;
            }
            (timing, None)
        }
    };
    let profile = args.profile.then(|| {
        let calls = PROFILE_TIME.div_duration_f64(timing.median()).clamp(1.0, 1000.0) as u32;
        let calls = args.repeat.or(NonZero::new(calls)).unwrap_or(NonZero::<u32>::MIN);
        program.profile(&arguments, calls, &options.clone().verify(false))
    });
    let profile = profile.transpose()?;
    console.idle();

    let mut outputs = Outputs::default();
    for (path, result) in args.outputs.iter().zip(&timing.results) {
        outputs.write(Some(path), |out| Ok(result.write_npy(out)?))?;
    }
    let report = RunReport {
        compile_seconds: compile_time.as_secs_f64(),
        run_seconds: &timing.seconds,
        optimization: compiled.as_ref().map(Compiled::report),
        comparison: comparison.as_ref(),
        profile: profile.as_ref(),
    };
    outputs.report(args.common.report.as_deref(), &report)?;
    outputs.commit()?;
    if let Some(comparison) = &comparison {
        console.say(comparison);
    } else if args.outputs.is_empty() {
        Outputs::default().write(None, |out| {
            Ok(timing.results.iter().try_for_each(|result| writeln!(out, "{result:.4?}"))?)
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
    let (name, count) = (signature.name(), signature.argument_count());
    match args.inputs.len() {
        0 => return Ok(signature.sample(args.seed, args.size)?),
        given if given != count => {
            bail!("`@{name}` takes {count} argument(s), but there are {given} --input flags")
        }
        _ => {}
    }
    let read = |(at, path): (usize, &std::path::PathBuf)| {
        signature.conform(at, Tensor::read_npy(path)?).with_context(|| path.display().to_string())
    };
    args.inputs.iter().enumerate().map(read).collect()
}
