//! A secret that the caller sends as it is.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{AUTHORIZATION, HeaderMap};
use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};
use weir_model::Name;
use weir_value::{Text, text};

use super::Verdict;

/// Where it stands in a request.
pub enum Carrier {
    Bearer,
    /// With the user's name.
    Basic(Text),
    Header(Text),
    Query(Text),
}

impl Carrier {
    pub(super) fn of_key(header: &Option<Name>, query: &Option<Name>) -> Self {
        match query {
            Some(parameter) => Self::Query(parameter.value.clone()),
            None => Self::Header(header.as_ref().map_or("X-API-Key", |name| name).into()),
        }
    }
}

pub struct Credential {
    pub carrier: Carrier,
    /// Digests, so that the time of a comparison does not even tell a length.
    accepted: Vec<[u8; 32]>,
}

impl Credential {
    pub(super) fn new(carrier: Carrier, secrets: &[Text]) -> Self {
        let digest = |secret: &Text| match &carrier {
            Carrier::Basic(user) => Sha256::digest(format!("{user}:{secret}")).into(),
            _ => Sha256::digest(secret.as_bytes()).into(),
        };
        Self { accepted: secrets.iter().map(digest).collect(), carrier }
    }

    /// `parameter` gives the value that a name has in the query.
    pub fn check(&self, headers: &HeaderMap, parameter: impl FnOnce(&str) -> Option<Text>) -> Verdict {
        let authorization = |scheme: &str| {
            let (given, rest) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
            given.eq_ignore_ascii_case(scheme).then_some(rest.trim_start().as_bytes())
        };
        let offered: Option<Cow<'_, [u8]>> = match &self.carrier {
            Carrier::Bearer => authorization("Bearer").map(Cow::from),
            Carrier::Basic(_) => {
                authorization("Basic").and_then(|pair| BASE64_STANDARD.decode(pair).ok()).map(Cow::from)
            }
            Carrier::Header(name) => headers.get(name.as_str()).map(|key| key.as_bytes().into()),
            Carrier::Query(name) => parameter(name).map(|key| key.as_bytes().to_vec().into()),
        };
        let is_accepted =
            offered.filter(|offered| !offered.is_empty()).map(Sha256::digest).is_some_and(|offered| {
                self.accepted
                    .iter()
                    .fold(Choice::from(0), |found, own| found | own[..].ct_eq(&offered[..]))
                    .into()
            });
        is_accepted.ok_or_else(|| match &self.carrier {
            Carrier::Bearer => "send this route's token as `Authorization: Bearer TOKEN`".into(),
            Carrier::Basic(_) => "send this route's user name and password by basic authentication".into(),
            Carrier::Header(name) => text!("send this route's key in the header `{name}`"),
            Carrier::Query(name) => text!("send this route's key in the query, as `{name}`"),
        })
    }
}
