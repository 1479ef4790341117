//! What every command works with, besides its own arguments.

use setkern_pipeline::Run;

use crate::files::Files;
use crate::input::config::Config;
use crate::input::data_sets::DataSets;
use crate::output::terminal::Terminal;

pub struct Context {
    pub config: Config,
    pub files: Files,
    pub data_sets: DataSets,
    pub terminal: Terminal,
    pub memory: Option<u64>,
}

impl Context {
    pub fn run(&self) -> Run<'_> {
        Run::new(&self.terminal).with_memory(self.memory)
    }
}
