//! Calling a function that has been compiled.

use std::sync::{Mutex, PoisonError};
use std::{fmt, iter};

use super::{Report, Signature, ValueType};
use crate::codegen::{carrier, lowered};
use crate::mlir::Source;
use crate::runtime::Executable;
use crate::{ElementType, Result, Tensor, TensorView};

/// A function as native code, with its weights and its threads.
pub struct Compiled {
    pub(super) executable: Executable,
    signature: Signature,
    /// The type in which generated code takes the elements of each argument.
    stored: Vec<ElementType>,
    /// Held during a call, if calls share a global that they may write to.
    turn: Option<Mutex<()>>,
    source: Source,
    pub(super) report: Report,
}

impl Compiled {
    pub(super) fn new(
        executable: Executable,
        signature: Signature,
        has_state: bool,
        source: Source,
        report: Report,
    ) -> Self {
        let stored = |it: &ValueType| lowered(&carrier(&it.ty)).element().unwrap_or(it.element);
        let stored = signature.arguments().iter().map(stored).collect();
        Self { executable, signature, stored, turn: has_state.then(Mutex::default), source, report }
    }

    /// Runs the function. Any number of threads may do so at once. They take turns if the program
    /// has a `memref.global` that is not constant.
    ///
    /// # Errors
    /// If the arguments do not fit, or a check fails as the program runs.
    pub fn call(&self, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        self.run(arguments.iter().map(Tensor::view))
    }

    /// The same on memory that the caller keeps, and which is only read.
    ///
    /// Arguments are read where they lie. One is copied only if it is not aligned to the size of
    /// its elements, holds a boolean other than 0 and 1, or needs
    /// [another type](Signature::conform). Each result has memory of its own, which it shares with no
    /// argument, constant or other result, so [`Tensor::make_mut`] does not copy it.
    ///
    /// ```
    /// use linsat::{Options, Program, TensorView};
    ///
    /// let program: Program = "
    ///     func.func @square(%x: tensor<?xf32>) -> tensor<?xf32> {
    ///       %y = arith.mulf %x, %x : tensor<?xf32>
    ///       return %y : tensor<?xf32>
    ///     }"
    /// .parse()?;
    /// let square = program.compile(&Options::new())?;
    /// let x = [1.0_f32, 2.0, 3.0];
    /// let results = square.call_borrowed(&[TensorView::from_slice(&[3], &x)?])?;
    /// assert_eq!(results[0].as_slice::<f32>()?, [1.0, 4.0, 9.0]);
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`call`](Self::call).
    pub fn call_borrowed(&self, arguments: &[TensorView<'_>]) -> Result<Vec<Tensor>> {
        self.run(arguments.iter().copied())
    }

    fn run<'a>(
        &self,
        arguments: impl ExactSizeIterator<Item = TensorView<'a>> + Clone,
    ) -> Result<Vec<Tensor>> {
        self.signature.check_count(arguments.len())?;
        let mut copies = Vec::new();
        for (at, (view, ty)) in iter::zip(arguments.clone(), self.signature.arguments()).enumerate()
        {
            if !ty.admits(view) {
                copies.resize(arguments.len(), None);
                copies[at] = Some(self.signature.conform(at, view.to_tensor()?)?);
            }
        }
        let stored = |(at, view): (usize, TensorView<'a>)| {
            let copy = copies.get(at).and_then(Option::as_ref);
            copy.map_or(view, Tensor::view).retyped(self.stored[at])
        };
        let _turn = self.turn.as_ref().map(|it| it.lock().unwrap_or_else(PoisonError::into_inner));
        let results =
            self.executable.call_borrowed(self.signature.name(), arguments.enumerate().map(stored));
        let mut results = results.map_err(|error| self.source.explain(error))?;
        iter::zip(&mut results, self.signature.results())
            .for_each(|(it, ty)| it.retype(ty.element));
        Ok(results)
    }

    /// What the function takes and returns.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// What optimizing and compiling it did.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiled").field("signature", &self.signature).finish_non_exhaustive()
    }
}
