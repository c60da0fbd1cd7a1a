//! Finding a cost model by its name or in a file.

use crate::cost::Model;
use crate::{Error, Options, Result};

impl Model {
    /// One of the [`built_in`](Self::built_in) models.
    ///
    /// # Errors
    /// If there is no such model.
    pub fn named(name: &str) -> Result<Self> {
        let found = Self::built_in().into_iter().find(|model| model.name() == name);
        found.ok_or_else(|| Error::invalid(format!("there is no cost model `{name}`")))
    }
}

impl Options {
    /// What extraction minimizes: a [`Model`], or any [`CostModel`](crate::CostModel).
    pub fn cost_model(self, model: impl Into<Model>) -> Self {
        Self { model: model.into(), ..self }
    }
}
