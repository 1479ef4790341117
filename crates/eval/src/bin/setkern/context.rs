//! What every command works with, besides its own arguments.

use crate::files::Files;
use crate::input::config::Config;
use crate::output::terminal::Terminal;

pub struct Context {
    pub config: Config,
    pub files: Files,
    pub terminal: Terminal,
}
