//! Options as the names and values that flags and configuration files write.

use serde_json::Value;

use super::ValueKind::{Choice, Count, Flag, Real, Text};
use super::{Options, Spec};
use crate::error::{Error, Result};

/// "; did you mean …?" with the candidate nearest to `word`, or nothing if none is near.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let scored = candidates.into_iter().map(|candidate| (strsim::jaro(word, candidate), candidate));
    let best = scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or_else(String::new, |(_, candidate)| format!("; did you mean '{candidate}'?"))
}

impl Spec {
    /// The option called `name`, with `-` or `_`.
    pub fn named(name: &str) -> Option<&'static Self> {
        Options::SPECS.iter().find(|spec| spec.name == name.replace('-', "_"))
    }

    /// The name as a flag writes it.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    fn parse(&self, text: &str) -> Result<Value> {
        let word = text.to_lowercase().replace('_', "-").replace("color", "colour");
        let word = word.replace("centered", "centred");
        let real = text.parse::<f64>().ok().filter(|real| real.is_finite());
        let (value, expected) = match self.kind {
            Real => (real.map(Value::from), "a finite number"),
            Count => (text.parse::<u64>().ok().map(Value::from), "a whole number, 0 or more"),
            Flag => (word.parse::<bool>().ok().map(Value::from), "true or false"),
            Choice(words) => (words.contains(&&*word).then(|| word.into()), "one of "),
            Text => ((!text.is_empty()).then(|| text.into()), "a name"),
        };
        let words = if let Choice(words) = self.kind { words } else { &[] };
        let expected = expected.to_owned() + &words.join(", ");
        let hint = suggestion(text, words.iter().copied());
        value.ok_or_else(|| {
            Error::Options(format!("{} must be {expected}, not '{text}'{hint}", self.flag()))
        })
    }
}

impl Options {
    /// Sets an option by its name and its value as a flag would take it.
    pub fn with(mut self, name: &str, text: &str) -> Result<Self> {
        let unknown = || {
            let hint = suggestion(name, Self::SPECS.iter().map(|spec| spec.name));
            Error::Options(format!("there is no option '{name}'{hint}"))
        };
        let spec = Spec::named(name).ok_or_else(unknown)?;
        self.assign(spec.name, spec.parse(text.trim())?).map_err(Error::options)?;
        Ok(self)
    }

    /// The options that are set, as names and values. A part's are named `part1.kernel` and so on.
    pub fn entries(&self) -> Vec<(String, String)> {
        let fields = serde_json::to_value(self).unwrap_or_default();
        let text = |value: &Value| match value {
            Value::String(word) => word.clone(),
            Value::Number(number) if number.is_f64() => {
                let real = number.as_f64().unwrap_or_default();
                Some(real.to_string()).filter(|text| text.len() < 25).unwrap_or(format!("{real:e}"))
            }
            other => other.to_string(),
        };
        let own = Self::SPECS
            .iter()
            .filter_map(|spec| Some((spec.name.to_owned(), text(fields.get(spec.name)?))));
        let of_part = |(index, part): (usize, &Self)| {
            part.entries()
                .into_iter()
                .map(move |(name, value)| (format!("part{}.{name}", index + 1), value))
        };
        own.chain(self.parts.iter().enumerate().flat_map(of_part)).collect()
    }

    /// The value of one option as text, if it is set.
    pub fn get(&self, name: &str) -> Option<String> {
        self.entries().into_iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The first option that is not the same `here`, in words.
    pub(crate) fn difference(&self, here: &Self) -> Option<String> {
        let mut names = self.entries().into_iter().chain(here.entries()).map(|entry| entry.0);
        let name = names.find(|name| self.get(name) != here.get(name))?;
        let show = |options: &Self| options.get(&name).unwrap_or_else(|| "not set".into());
        Some(format!("{} is {} there and {} here", name.replace('_', "-"), show(self), show(here)))
    }
}
