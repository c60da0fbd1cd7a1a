//! Stopping long work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorKind, Result};

/// A flag that stops every call whose [`Options`](crate::Options::cancel) hold a clone of it.
///
/// Such a call fails with [`ErrorKind::Cancelled`] once the step that it is taking ends. It never
/// returns a result that was cut short. Compiled code and the interpreter run to their end.
///
/// ```
/// use linsat::{Cancel, ErrorKind, Options, Program};
///
/// let program: Program = "func.func @f(%x: f32) -> f32 { return %x : f32 }".parse()?;
/// let token = Cancel::new();
/// let options = Options::new().cancel(token.clone());
/// assert!(program.optimize(&options).is_ok());
/// token.cancel();
/// assert_eq!(program.optimize(&options).unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), linsat::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the flag for good. A signal handler may call this.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is set.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::new(ErrorKind::Cancelled, "cancelled"))
        } else {
            Ok(())
        }
    }
}
