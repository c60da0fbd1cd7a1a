//! What stands in for compiling in a build without the feature `backend`.

use super::verify::Callable;
use crate::{AnyCostModel, Cache, Error, Options, Program, Result};

fn absent<T>() -> Result<T> {
    Err(Error::unsupported("that needs native code, and this linsat lacks the feature `backend`"))
}

impl Program {
    pub(super) fn callable(&self, _: &Options) -> Result<Callable<'static>> {
        absent()
    }
}

impl AnyCostModel {
    /// The model that times each op.
    ///
    /// # Errors
    /// Always, since the feature `backend` is off.
    pub fn measured(_: &Cache) -> Result<Self> {
        absent()
    }
}
