//! What cost models need of the back end and of the clock.
//!
//! In: terms, and the e-graphs that they come from. Out: scores of whole programs, from the kernels
//! that they become ([`planned`], [`score`]), and the rates of one machine ([`calibration`]). Those
//! are the same on every run, and need no native code. All that does is in [`clock`].

mod calibration;
#[cfg(feature = "backend")]
pub(crate) mod clock;
mod draw;
mod host;
mod planned;
mod score;
mod traffic;
mod walk;
mod work;

pub use calibration::Calibration;
pub(crate) use planned::Planned;
pub(crate) use score::{Judge, Review};
