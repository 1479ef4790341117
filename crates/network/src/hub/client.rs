//! Requests to the hub.

use std::fmt::Display;
use std::sync::Arc;

use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::settings::Settings;
use crate::config;
use crate::error::Error;

/// Asks for the files of one model.
pub(super) struct Client<'a> {
    name: &'a str,
    settings: &'a Settings,
    agent: Agent,
}

impl<'a> Client<'a> {
    pub(super) fn new(name: &'a str, settings: &'a Settings) -> Self {
        #[allow(deprecated, reason = "aws-lc, which rustls prefers, takes far longer to build")]
        let cryptography = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(cryptography))
            .build();
        let agent = Agent::config_builder()
            .tls_config(tls)
            .user_agent(concat!("setkern/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(settings.timeout))
            .timeout_per_read(Some(settings.timeout))
            .build()
            .into();
        Self { name, settings, agent }
    }

    /// The commit at the head of the model's main branch.
    pub(super) fn latest_commit(&self) -> Result<String, Error> {
        let response = self.send(self.agent.head(self.url("main", config::FILE)), config::FILE)?;
        // It becomes the name of a folder.
        let is_hash = |text: &&str| text.len() == 40 && text.bytes().all(|b| b.is_ascii_hexdigit());
        let commit = header(&response, "x-repo-commit").filter(is_hash);
        commit.map(String::from).ok_or_else(|| self.failed("the answer is not a hub's"))
    }

    pub(super) fn get(&self, commit: &str, file: &'static str) -> Result<Body, Error> {
        Ok(self.send(self.agent.get(self.url(commit, file)), file)?.into_body())
    }

    pub(super) fn failed(&self, reason: impl Display) -> Error {
        let endpoint = self.settings.endpoint.clone();
        Error::Connection { name: self.name.into(), endpoint, reason: reason.to_string() }
    }

    fn url(&self, revision: &str, file: &str) -> String {
        format!("{}/{}/resolve/{revision}/{file}", self.settings.endpoint, self.name)
    }

    fn send(
        &self,
        mut request: RequestBuilder<WithoutBody>,
        file: &'static str,
    ) -> Result<Response<Body>, Error> {
        if let Some(token) = &self.settings.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = request.call().map_err(|error| self.failed(error))?;
        // The configuration is asked for first, so for any other file the model is known to exist.
        let model_exists =
            file != config::FILE || header(&response, "x-error-code") == Some("EntryNotFound");
        let name = self.name.into();
        match response.status().as_u16() {
            200 => Ok(response),
            404 if model_exists => Err(Error::MissingFile { name, file }),
            status @ (401 | 403 | 404) => Err(Error::UnknownName { name, status }),
            status => Err(self.failed(format_args!("status {status}"))),
        }
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
