//! Telling what `--auto` chose, and writing options as a configuration file.

use setkern_pipeline::{Corpus, Monitor, Options};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::Output;
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Automatic")]
pub struct PlanFlags {
    /// Write the options, with the parts that --auto chose, as a file for --config
    #[arg(long, value_name = "F.toml")]
    pub write_config: Option<Output>,
}

impl PlanFlags {
    /// Announces the parts of those `planned` options that have `auto`, and writes the file.
    pub fn tell(
        &self,
        planned: &[Options],
        tunes: bool,
        corpus: Option<&Corpus>,
        context: &Context,
    ) -> Result<()> {
        let mut notes = Vec::new();
        for (options, corpus) in
            planned.iter().filter(|options| options.is_auto()).zip(corpus.iter().cycle())
        {
            let note = summary(&corpus.resolve(options)?);
            notes.extend((!notes.contains(&note)).then_some(note));
        }
        notes.iter().for_each(|note| context.terminal.note(note));

        let Some(path) = &self.write_config else { return Ok(()) };
        let chosen =
            Vec::from_iter(planned.iter().filter(|options| options.is_auto() || notes.is_empty()));
        let [options] = chosen[..] else {
            let count = chosen.len();
            return Err(Failure::usage(format!(
                "--write-config needs a single kernel, but the lists make {count}"
            )));
        };
        let text = toml::to_string(options).map_err(Failure::usage)?;
        let text = if tunes { format!("tune = true\n{text}") } else { text };
        output::write_text(path, &text, &context.terminal)
    }
}

fn summary(resolved: &Options) -> String {
    let most = |of: fn(&Options) -> Option<usize>| {
        resolved.parts.iter().filter_map(of).max().filter(|&n| n > 0)
    };
    let how = match (most(|part| part.landmarks), most(|part| part.rank)) {
        (Some(count), _) if resolved.is_embedded() => format!("on {count} landmarks each"),
        (Some(count), _) => format!("in part on {count} landmarks"),
        (None, Some(rank)) => format!("with --rank {rank} where it applies"),
        (None, None) => "exactly".into(),
    };
    format!("auto combines {}, computed {how}", resolved.part_names().join(" + "))
}
