//! The pipeline's options as flags, and their combinations.

use std::marker::PhantomData;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};
use setkern_io::ItemKind;
use setkern_pipeline::{Corpus, Monitor, Options, Spec, Stage, ValueKind};

use crate::failure::{Failure, Result};
use crate::input::config::{self, Config, List};

const MOST_COMBINATIONS: usize = 10_000;

/// Which options a subcommand takes: those of the stages up to its last.
pub trait Scope {
    const LAST: Stage;
}

pub enum Points {}
pub enum PointKernels {}
pub enum SetKernels {}
pub enum Learning {}

impl Scope for Points {
    const LAST: Stage = Stage::Points;
}

impl Scope for PointKernels {
    const LAST: Stage = Stage::PointKernel;
}

impl Scope for SetKernels {
    const LAST: Stage = Stage::SetKernel;
}

impl Scope for Learning {
    const LAST: Stage = Stage::Learning;
}

/// The options given on the command line, in their order.
pub struct Flags<S: Scope> {
    lists: Vec<List>,
    scope: PhantomData<S>,
}

impl<S: Scope> Flags<S> {
    /// Only a configuration file can combine kernels.
    fn takes(spec: &Spec) -> bool {
        spec.stage <= S::LAST && spec.stage != Stage::Combination
    }

    /// The command line's lists, then the configuration's for other options.
    fn merged(&self, config: &Config) -> Vec<List> {
        let rivals =
            |a: &str, b: &str| a == b || a.starts_with("radius") && b.starts_with("radius");
        let applies = |name: &str| {
            Spec::named(name)
                .is_some_and(|spec| Self::takes(spec) || spec.stage == Stage::Combination)
        };
        let left = config.lists.iter().filter(|(name, _)| {
            applies(name) && !self.lists.iter().any(|given| rivals(given.0, name))
        });
        self.lists.iter().chain(left).cloned().collect()
    }

    /// The value of an option on the command line, as it was typed.
    pub fn given(&self, name: &str) -> Option<&String> {
        self.lists.iter().find(|list| list.0 == name)?.1.first()
    }

    /// These flags but one, which the subcommand deals with itself.
    pub fn without(&self, name: &str) -> Self {
        let lists = self.lists.iter().filter(|list| list.0 != name).cloned().collect();
        Self { lists, scope: PhantomData }
    }

    /// The names of the options that have several values.
    pub fn varied(&self, config: &Config) -> Vec<String> {
        self.merged(config)
            .into_iter()
            .filter(|list| list.1.len() > 1)
            .map(|list| list.0.to_owned())
            .collect()
    }

    /// Every combination of the lists, the first given changing slowest. All have been checked.
    pub fn combinations(&self, config: &Config) -> Result<Vec<Options>> {
        self.combinations_without(&[], config)
    }

    /// The [`combinations`](Self::combinations) of the options that are not `ignored`.
    pub fn combinations_without(&self, ignored: &[&str], config: &Config) -> Result<Vec<Options>> {
        let mut combinations = vec![Options::default()];
        combinations[0].parts.clone_from(&config.parts);
        for (name, values) in
            self.merged(config).into_iter().filter(|list| !ignored.contains(&list.0))
        {
            if name == "seed" && values.len() > 1 {
                return Err(Failure::usage(
                    "--seed takes one value, because all rows share their folds",
                ));
            }
            if combinations.len() * values.len() > MOST_COMBINATIONS {
                return Err(Failure::usage(format!(
                    "the lists make more than {MOST_COMBINATIONS} combinations"
                )));
            }
            let widened = combinations
                .iter()
                .flat_map(|options| values.iter().map(|value| options.clone().with(name, value)));
            combinations = widened.collect::<std::result::Result<_, _>>()?;
        }
        for options in &combinations {
            options.resolved(true)?;
        }
        let takes_network = |options: &Options| {
            let mut all = options.parts.iter().chain([options]);
            options.is_auto()
                || all.any(|one| one.get("features").is_some_and(|own| own == "network"))
        };
        if self.lists.iter().any(|list| list.0 == "network")
            && !combinations.iter().any(takes_network)
        {
            return Err(Failure::usage(
                "--network needs --features network, to use it alone, or in eval, train, gram and search --auto, to combine it with other kernels",
            ));
        }
        Ok(combinations)
    }

    /// The options, where lists make no sense.
    pub fn single(&self, config: &Config) -> Result<Options> {
        self.only(self.combinations(config)?, config)
    }

    /// The only one of `combinations`.
    pub fn only(&self, mut combinations: Vec<Options>, config: &Config) -> Result<Options> {
        match self.varied(config).iter().find(|name| combinations[0].get(name).is_some()) {
            Some(name) => Err(Failure::usage(format!(
                "--{} takes one value here; lists are for eval, and for train --tune",
                name.replace('_', "-")
            ))),
            None => Ok(combinations.swap_remove(0)),
        }
    }

    /// Warns of each flag that `matters` to none of the combinations.
    pub fn warn_of_idle(&self, monitor: &dyn Monitor, why: &str, matters: impl Fn(&str) -> bool) {
        for (name, _) in self.lists.iter().filter(|list| !matters(list.0)) {
            monitor.warn(&format!("--{} has no effect {why}", name.replace('_', "-")));
        }
    }

    /// Warns of flags that no combination reads, given the kind of items in `corpus`.
    pub fn warn_of_unread(&self, monitor: &dyn Monitor, combinations: &[Options], corpus: &Corpus) {
        // Options that cannot be planned get their error next.
        let planned = combinations.iter().map(|options| corpus.planned(options));
        let Ok(planned) = planned.collect::<std::result::Result<Vec<_>, _>>() else { return };
        let keypoints = corpus.items().kind() == ItemKind::Keypoints;
        self.warn_of_idle(monitor, "on this kernel", |name| {
            planned.iter().any(|options| corpus.with_features(options).reads(name))
        });
        let resolved = planned.first().and_then(|options| corpus.resolve(options).ok());
        self.warn_of_idle(monitor, "because every part of the configuration sets it", |name| {
            let parts = combinations.first().map_or(&[][..], |options| &options.parts);
            let reads = |at: usize| resolved.as_ref().is_none_or(|all| all.parts[at].reads(name));
            let sets = |at: usize| parts.get(at).is_some_and(|part| part.get(name).is_some());
            let count = resolved.as_ref().map_or(parts.len(), |all| all.parts.len());
            !(0..count).any(sets) || (0..count).any(|at| reads(at) && !sets(at))
        });
        self.warn_of_idle(monitor, "on keypoint files", |name| {
            !keypoints || name != "upright" && !name.starts_with("network")
        });
    }
}

/// The options as they were given, with the Gram norm that a similarity would get. In the planned
/// ones, every flag would seem to have been set by a part.
pub fn as_similarity(given: &Options, corpus: &Corpus) -> Result<Options> {
    let mut options = given.clone();
    options.gram_norm = corpus.planned_as_similarity(given)?.gram_norm.or(given.gram_norm);
    Ok(options)
}

impl<S: Scope> FromArgMatches for Flags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = |spec: &Spec| {
            Some((spec.name, matches.get_many::<String>(spec.name)?.cloned().collect()))
        };
        let mut lists: Vec<List> =
            Options::SPECS.iter().filter(|spec| Self::takes(spec)).filter_map(given).collect();
        lists.sort_by_key(|list| matches.index_of(list.0));
        Ok(Self { lists, scope: PhantomData })
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl<S: Scope> clap::Args for Flags<S> {
    fn augment_args(command: Command) -> Command {
        let flag = |spec: &Spec| {
            let arg =
                Arg::new(spec.name).long(spec.flag()).help(spec.help).help_heading(spec.group);
            let arg = arg.action(ArgAction::Set).value_delimiter(',');
            match spec.kind {
                ValueKind::Choice(words) => {
                    let word = |&word: &&'static str| {
                        PossibleValue::new(word).aliases((word == "colour").then_some("color"))
                    };
                    arg.value_name("NAME")
                        .value_parser(PossibleValuesParser::new(words.iter().map(word)))
                }
                ValueKind::Flag => arg
                    .value_name("BOOL")
                    .num_args(0..=1)
                    .require_equals(true)
                    .default_missing_value("true"),
                ValueKind::Text => arg.value_name("NAME").value_delimiter(None),
                ValueKind::Count => arg.value_name("N").allow_negative_numbers(true),
                _ => arg.value_name("X").allow_negative_numbers(true),
            }
        };
        command
            .args(Options::SPECS.iter().filter(|spec| Self::takes(spec)).map(flag))
            .arg(config::flag())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
