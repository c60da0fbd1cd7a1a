//! Finding a cost model by its name or in a file.

use std::path::Path;

use itertools::Itertools;

use crate::cost::Formulas;
use crate::lab::Calibration;
use crate::{AnyCostModel, Cache, Error, Result, input};

impl AnyCostModel {
    /// One of the [`built_in`](Self::built_in) models, or `measured` or `calibrated`, which use
    /// [the user's cache](Cache::user).
    ///
    /// # Errors
    /// If there is no such model, or no calibration, or `measured` can compile nothing.
    pub fn named(name: &str) -> Result<Self> {
        let built_in = Self::built_in();
        match name {
            "measured" => Self::measured(&Cache::user()),
            "calibrated" => Calibration::load(&Cache::user())?.map(|it| it.model()).ok_or_else(|| {
                Error::invalid("this machine has no calibration yet; run `linsat calibrate`")
            }),
            _ => built_in.iter().find(|model| model.name() == name).cloned().ok_or_else(|| {
                Error::invalid(format!(
                    "there is no cost model `{name}`; choose a file, or from: {}, measured, calibrated",
                    built_in.iter().map(Self::name).join(", ")
                ))
            }),
        }
    }

    /// The model `name` that a text of formulas defines. `docs/costs.md` gives the notation.
    ///
    /// ```
    /// use linsat::AnyCostModel;
    ///
    /// let model = AnyCostModel::from_formulas("mine", "version 1\ncontract = flops\ndefault = bytes")?;
    /// let error = AnyCostModel::from_formulas("mine", "version 1\ndefault = flop").unwrap_err();
    /// assert_eq!(error.line_and_column(), Some((2, 11)));
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is malformed, or leaves some kind of op without a cost.
    pub fn from_formulas(name: &str, text: &str) -> Result<Self> {
        Ok(Formulas::parse(name, name, text)?.into())
    }

    /// Reads a file of formulas, or a [`Calibration`]. The model is named after the file's stem.
    ///
    /// # Errors
    /// If the file cannot be read, or is malformed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = input::read_text(path, "a cost model")?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        match text.trim_start().starts_with('{') {
            true => Ok(Calibration::parse(path, &text)?.model_named(&name)),
            false => Ok(Formulas::parse(&name, &path.to_string_lossy(), &text)?.into()),
        }
    }
}
