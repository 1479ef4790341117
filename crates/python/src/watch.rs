//! Long jobs: off the interpreter's thread, with progress, warnings and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use setkern::kernels::Observer;
use setkern::pipeline::{Monitor, Run};

use crate::failure::{Fallible, refusal};

const POLL: Duration = Duration::from_millis(100);

/// How the caller wants a job run.
#[derive(FromPyObject)]
pub struct Watch {
    threads: Option<usize>,
    memory: Option<u64>,
    /// Takes the stage, the units done and their total.
    progress: Option<Py<PyAny>>,
    /// Takes a message.
    warn: Py<PyAny>,
}

/// What a job has said since it was last asked.
#[derive(Default)]
struct News {
    /// Name, units done and total. The last is still running.
    stages: Vec<(String, u64, u64)>,
    changed: bool,
    warnings: Vec<String>,
}

#[derive(Default)]
struct Board {
    news: Mutex<News>,
    cancelled: AtomicBool,
}

impl Board {
    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self) -> News {
        let mut news = self.news();
        let stages = Vec::from_iter(news.stages.last().cloned());
        std::mem::replace(&mut *news, News { stages, ..News::default() })
    }
}

impl Observer for Board {
    fn start(&self, stage: &str, total: u64) {
        let mut news = self.news();
        if !news.changed {
            news.stages.clear();
        }
        news.stages.push((stage.to_owned(), 0, total));
        news.changed = true;
    }

    fn advance(&self, units: u64) {
        let mut news = self.news();
        if let Some((_, done, _)) = news.stages.last_mut() {
            *done += units;
        }
        news.changed = true;
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

impl Monitor for Board {
    fn warn(&self, message: &str) {
        self.news().warnings.push(message.to_owned());
    }
}

impl Watch {
    /// Runs `job` while this thread waits without the GIL, waking to pass on news and to let
    /// Python handle signals.
    ///
    /// An exception cancels the job and is raised at once. The job owns its data, so a step that
    /// cannot be cancelled may end unobserved. Each job has its own pool, because a global one
    /// would hang in a forked child.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(Run<'_>) -> Fallible<T> + Send + 'static,
    ) -> PyResult<T> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0))
            // Without a handler a panic aborts the process. With it, the channel just closes.
            .panic_handler(drop)
            .build()
            .map_err(|cause| PyRuntimeError::new_err(format!("cannot start threads: {cause}")))?;
        let board = Arc::new(Board::default());
        let (sender, mut receiver) = mpsc::channel();
        let monitor = Arc::clone(&board);
        let memory = self.memory;
        pool.spawn(move || drop(sender.send(job(Run::new(&*monitor).with_memory(memory)))));
        loop {
            let receiver = &mut receiver;
            let received = py.detach(move || receiver.recv_timeout(POLL));
            if let Err(error) = py.check_signals().and_then(|()| self.relay(py, board.take())) {
                board.cancelled.store(true, Ordering::Relaxed);
                return Err(error);
            }
            match received {
                Ok(result) => return result.map_err(refusal),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("a bug in setkern ended this job"));
                }
            }
        }
    }

    fn relay(&self, py: Python<'_>, news: News) -> PyResult<()> {
        if let Some(progress) = self.progress.as_ref().filter(|_| news.changed) {
            for stage in news.stages {
                progress.call1(py, stage)?;
            }
        }
        news.warnings.into_iter().try_for_each(|text| self.warn.call1(py, (text,)).map(drop))
    }
}
