//! How far floating-point results may stray from those of the program as written.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// What an optimization may change in floating-point results. Integers are exact in every mode.
///
/// Modes are ordered: each allows all that the ones before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FpMode {
    /// Nothing: results equal those of the loops run in order, bit for bit, apart from NaN
    /// payloads and the last bits of `math` functions.
    Strict,
    /// Rounding and the sign of zero. A NaN or an infinity in the data is never assumed away.
    #[default]
    Relaxed,
    /// Also what assumes finite data or visibly costs accuracy.
    Fast,
}

impl fmt::Display for FpMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Strict => "strict",
            Self::Relaxed => "relaxed",
            Self::Fast => "fast",
        })
    }
}

impl FromStr for FpMode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let modes = [Self::Strict, Self::Relaxed, Self::Fast];
        modes.into_iter().find(|mode| mode.to_string() == name).ok_or_else(|| {
            Error::invalid(format!("expected strict, relaxed or fast, found `{name}`"))
        })
    }
}
