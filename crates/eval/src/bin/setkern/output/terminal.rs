//! Progress bars, notes and warnings on standard error.

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use indicatif::{ProgressBar, ProgressStyle};
use setkern_kernels::Observer;
use setkern_pipeline::Monitor;

/// Bars and confirmations appear only on a terminal. Each warning is printed once.
pub struct Terminal {
    quiet: bool,
    interactive: bool,
    bar: RwLock<Option<ProgressBar>>,
    warnings: Mutex<Vec<String>>,
    /// The same, for finding repeats among very many.
    said: Mutex<HashSet<String>>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self {
            quiet,
            interactive: !quiet && std::io::stderr().is_terminal(),
            bar: RwLock::default(),
            warnings: Mutex::default(),
            said: Mutex::default(),
        }
    }

    /// Says what was done, to a person who is watching.
    pub fn confirm(&self, message: &str) {
        self.clear();
        if self.interactive {
            self.say(message);
        }
    }

    /// Removes the bar, as before results are printed.
    pub fn clear(&self) {
        self.show(|| None);
    }

    pub fn warnings(&self) -> MutexGuard<'_, Vec<String>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn show(&self, next: impl FnOnce() -> Option<ProgressBar>) {
        let mut bar = self.bar.write().unwrap_or_else(PoisonError::into_inner);
        bar.take().inspect(|old| old.finish_and_clear());
        *bar = next();
    }

    fn say(&self, line: &str) {
        let write = || _ = writeln!(std::io::stderr(), "{line}");
        match &*self.bar.read().unwrap_or_else(PoisonError::into_inner) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Observer for Terminal {
    fn start(&self, stage: &str, total: u64) {
        self.show(|| {
            let style = ProgressStyle::with_template(
                "{msg:20} {wide_bar} {percent:>3}%  {elapsed} spent, ETA {eta}",
            )
            .ok()?;
            let bar = self.interactive.then(|| {
                ProgressBar::new(total).with_style(style).with_message(stage.to_owned())
            })?;
            bar.tick();
            Some(bar)
        });
    }

    fn advance(&self, units: u64) {
        if self.interactive
            && let Some(bar) = &*self.bar.read().unwrap_or_else(PoisonError::into_inner)
        {
            bar.inc(units);
        }
    }
}

impl Monitor for Terminal {
    fn note(&self, message: &str) {
        if !self.quiet {
            self.say(&format!("note: {message}"));
        }
    }

    fn warn(&self, message: &str) {
        let mut warnings = self.warnings();
        if self.said.lock().unwrap_or_else(PoisonError::into_inner).insert(message.to_owned()) {
            warnings.push(message.to_owned());
            self.say(&format!("warning: {message}"));
        }
    }
}
