//! The environment variables of `huggingface_hub`.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use hf_hub::Cache;

const ENDPOINT: &str = "https://huggingface.co";
const TIMEOUT_SECONDS: u32 = 30;

pub(super) struct Settings {
    pub(super) cache: Cache,
    pub(super) endpoint: String,
    pub(super) offline: bool,
    pub(super) token: Option<String>,
    /// How long the hub may stay silent.
    pub(super) timeout: Duration,
}

impl Settings {
    /// `None` if there is nowhere to put the cache.
    pub(super) fn from_env() -> Option<Self> {
        let caches = path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = path("HF_HOME").or_else(|| Some(caches?.join("huggingface")));
        let usual_cache = home.map(|home| Cache::new(home.join("hub")));
        let token = text("HF_TOKEN").or_else(|| usual_cache.as_ref()?.token());
        let cache = path("HF_HUB_CACHE").map(Cache::new).or(usual_cache)?;
        let endpoint =
            text("HF_ENDPOINT").as_deref().unwrap_or(ENDPOINT).trim_end_matches('/').into();
        let offline = text("HF_HUB_OFFLINE")
            .is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "true" | "yes" | "on"));
        let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|value| value.parse().ok());
        let timeout = Duration::from_secs(seconds.unwrap_or(TIMEOUT_SECONDS).into());
        Some(Self { cache, endpoint, offline, token, timeout })
    }
}

fn text(variable: &str) -> Option<String> {
    Some(env::var(variable).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A variable's path, with a leading `~` expanded as `huggingface_hub` does.
fn path(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(variable).filter(|value| !value.is_empty())?);
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => Some(home.join(rest)),
        _ => Some(path),
    }
}
