//! The choices that a caller can make, with progress and cancellation.

use std::ffi::{c_char, c_void};
use std::num::NonZero;

use linsat::{AnyCostModel, Cache, FpMode, Rules};

use crate::boundary::{Result, c_string, free, guard, path, required, text};
use crate::error::Error;

/// Results equal those of the loops run in order.
pub const LINSAT_FP_STRICT: u32 = 0;
/// Rounding and the sign of zero may change. The default.
pub const LINSAT_FP_RELAXED: u32 = 1;
/// Also what assumes finite data or visibly costs accuracy.
pub const LINSAT_FP_FAST: u32 = 2;

/// More is a mistake, such as a negative number.
const MAX_THREADS: usize = 1024;

/// How to optimize and compile.
pub struct Options {
    chosen: linsat::Options,
    rules: Rules,
}

/// A flag that stops the work of all options that have it.
pub struct Cancel(linsat::Cancel);

/// Hears what linsat is doing, from any thread. `text` lasts until it returns.
pub type Listener = Option<unsafe extern "C" fn(user: *mut c_void, text: *const c_char)>;

/// What `options` holds, or the defaults if it is null.
pub(crate) fn chosen(options: Option<&Options>) -> linsat::Options {
    options.map_or_else(linsat::Options::new, |options| options.chosen.clone())
}

/// Replaces what `options` holds, unless `change` fails.
fn set(
    options: Option<&mut Options>,
    change: impl FnOnce(linsat::Options) -> Result<linsat::Options>,
) -> Option<Box<Error>> {
    guard(|| {
        let options = required(options, "options")?;
        options.chosen = change(options.chosen.clone())?;
        Ok(())
    })
}

/// The defaults: the built-in rules, relaxed floating point, all cores, and no cache.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_options_new() -> Option<Box<Options>> {
    let new = || Box::new(Options { chosen: linsat::Options::new(), rules: Rules::built_in() });
    std::panic::catch_unwind(new).ok()
}

#[unsafe(no_mangle)]
pub extern "C" fn linsat_options_free(options: Option<Box<Options>>) {
    free(options);
}

/// `mode` is one of the `LINSAT_FP_` values.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_options_set_fp(
    options: Option<&mut Options>,
    mode: u32,
) -> Option<Box<Error>> {
    set(options, |options| match mode {
        LINSAT_FP_STRICT => Ok(options.fp(FpMode::Strict)),
        LINSAT_FP_RELAXED => Ok(options.fp(FpMode::Relaxed)),
        LINSAT_FP_FAST => Ok(options.fp(FpMode::Fast)),
        _ => Err(Error::invalid(&format!("{mode} is not a floating-point mode"))),
    })
}

/// The function to compile. By default it is the only public one, or else `main`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_options_set_entry(
    options: Option<&mut Options>,
    name: *const c_char,
) -> Option<Box<Error>> {
    // SAFETY: promised by the caller.
    set(options, |options| Ok(options.entry(unsafe { text(name, "name") }?)))
}

/// How many threads compiled code runs on: 1 to 1,024.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_options_set_threads(
    options: Option<&mut Options>,
    threads: usize,
) -> Option<Box<Error>> {
    set(options, |options| match NonZero::new(threads) {
        Some(count) if threads <= MAX_THREADS => Ok(options.threads(count)),
        _ => Err(Error::invalid(&format!("`threads` must be 1 to {MAX_THREADS}, not {threads}"))),
    })
}

/// Adds the rules in `rules`. Errors call that text `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_options_add_rules(
    options: Option<&mut Options>,
    name: *const c_char,
    rules: *const c_char,
) -> Option<Box<Error>> {
    guard(|| {
        let options = required(options, "options")?;
        // SAFETY: promised by the caller.
        let (name, rules) = unsafe { (text(name, "name")?, text(rules, "rules")?) };
        options.rules = options.rules.with_text(name, rules)?;
        options.chosen = options.chosen.clone().rules(options.rules.clone());
        Ok(())
    })
}

/// Chooses a cost model by its name, such as "flops".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_options_set_cost_model(
    options: Option<&mut Options>,
    name: *const c_char,
) -> Option<Box<Error>> {
    set(options, |options| {
        // SAFETY: promised by the caller.
        Ok(options.cost_model(AnyCostModel::named(unsafe { text(name, "name") }?)?))
    })
}

/// Reads a cost model from a file of formulas, or from a calibration.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_options_set_cost_file(
    options: Option<&mut Options>,
    file: *const c_char,
) -> Option<Box<Error>> {
    set(options, |options| {
        // SAFETY: promised by the caller.
        Ok(options.cost_model(AnyCostModel::open(unsafe { path(file, "file") }?)?))
    })
}

/// Keeps machine code for the next time in `folder`, or if that is null in the user's cache.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_options_set_cache(
    options: Option<&mut Options>,
    folder: *const c_char,
) -> Option<Box<Error>> {
    // SAFETY: promised by the caller.
    let folder = unsafe { path(folder, "folder") }.ok();
    set(options, |options| Ok(options.cache(folder.map_or_else(Cache::user, Cache::at))))
}

/// Calls `listener` with `user`, which may be null, as the work goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_options_set_progress(
    options: Option<&mut Options>,
    listener: Listener,
    user: *mut c_void,
) -> Option<Box<Error>> {
    set(options, |options| {
        let (listener, user) = (required(listener, "listener")?, user.expose_provenance());
        Ok(options.on_progress(move |progress| {
            let text = c_string(&progress.to_string());
            // SAFETY: the caller promised a listener that any thread may call with `user`.
            unsafe { listener(std::ptr::with_exposed_provenance_mut(user), text.as_ptr()) }
        }))
    })
}

/// Makes the work stop soon after `cancel` is requested. The two may be freed in any order.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_options_set_cancel(
    options: Option<&mut Options>,
    cancel: Option<&Cancel>,
) -> Option<Box<Error>> {
    set(options, |options| Ok(options.cancel(required(cancel, "cancel")?.0.clone())))
}

#[unsafe(no_mangle)]
pub extern "C" fn linsat_cancel_new() -> Box<Cancel> {
    Box::new(Cancel(linsat::Cancel::new()))
}

/// Sets the flag for good. Any thread, a listener or a signal handler may call this.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_cancel_request(cancel: Option<&Cancel>) {
    if let Some(Cancel(token)) = cancel {
        token.cancel();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn linsat_cancel_free(cancel: Option<Box<Cancel>>) {
    free(cancel);
}
