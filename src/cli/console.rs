//! Standard error: progress while a terminal is watching, and messages always.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::ProgressBar;
use linsat::{Progress, Report};

pub(crate) struct Console(ProgressBar);

impl Console {
    /// A console that draws nothing but messages unless standard error is a terminal.
    pub(crate) fn new() -> Self {
        let spinner = ProgressBar::new_spinner();
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(120));
        }
        Self(spinner)
    }

    pub(crate) fn busy(&self, activity: impl Display) {
        self.0.set_message(activity.to_string());
    }

    pub(crate) fn listener(&self) -> impl Fn(Progress) + Send + Sync + 'static {
        let console = Self(self.0.clone());
        move |progress| console.busy(progress)
    }

    /// Ends the progress display, before output that may go to the same terminal.
    pub(crate) fn idle(&self) {
        self.0.finish_and_clear();
    }

    pub(crate) fn say(&self, message: impl Display) {
        // With standard error closed there is nowhere left to complain to.
        self.0.suspend(|| drop(writeln!(io::stderr(), "{message}")));
    }

    /// Tells what the user should know of `report` without asking for it.
    pub(crate) fn notes(&self, report: &Report) {
        report.warnings.iter().for_each(|warning| self.say(format_args!("warning: {warning}")));
        report.fallbacks.iter().for_each(|fallback| self.say(format_args!("note: {fallback}")));
        if report.stop_reason.is_limit() {
            self.say(
                "note: saturation reached a limit; the result is right, but a better one may exist",
            );
        }
        if !report.rules_used.is_empty() {
            self.say("rules used:");
        }
        for (rule, count) in &report.rules_used {
            self.say(format_args!("{count:6} × {rule}"));
        }
    }
}
