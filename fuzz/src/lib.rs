//! What the fuzz targets share: a [`check`] of each format, and a way to [`mutate`] text.

pub mod check;
pub mod mutate;

pub use libfuzzer_sys;

/// Keeps linsat's parallel loops on the fuzzer's thread, which is quicker for small inputs.
pub fn use_one_thread() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().expect("nothing has run yet");
}

/// Defines the target that feeds one function of [`check`].
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        use $crate::libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

        fuzz_target!(init: $crate::use_one_thread(), |input: &[u8]| $crate::check::$check(input));

        fuzz_mutator!(|buffer: &mut [u8], length: usize, limit: usize, seed: u32| {
            match $crate::mutate::tokens(&buffer[..length], seed) {
                Some(text) if text.len() <= limit => {
                    buffer[..text.len()].copy_from_slice(text.as_bytes());
                    text.len()
                }
                _ => fuzzer_mutate(buffer, length, limit),
            }
        });
    };
}
