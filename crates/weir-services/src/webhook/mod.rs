//! Telling the requests of a known caller from a stranger's.

mod credential;
mod signature;

use std::sync::Arc;

use weir_model::connection::http::Auth;
use weir_model::connection::{Http, Webhook, WebhookScheme};
use weir_value::{Fault, Result, Text};

pub use self::credential::{Carrier, Credential};
pub use self::signature::Signature;
use crate::connection::{Connections, Connector, Opening, Secrets};

const NOTHING_TO_REACH: &str = "no server, since it is for callers; its secret can be read";

/// Why a request is not the caller's. A stranger may read it.
pub type Verdict = std::result::Result<(), Text>;

/// What a request has to show.
pub enum Proof {
    Credential(Credential),
    Signature(Signature),
}

/// The live side of a `webhook` connection.
pub(crate) struct Caller(Arc<Proof>);

impl Connector for Caller {
    type Declared = Webhook;

    fn open(declared: &Webhook, opening: &mut Opening<'_>) -> Result<Self> {
        let secrets = declared.secret.0.iter().map(|secret| opening.secret(secret));
        let secrets = secrets.collect::<Result<Vec<_>>>()?;
        if secrets.is_empty() || secrets.iter().any(|secret| secret.trim().is_empty()) {
            return Err(Fault::input("its `secret` is empty, so it would let anybody in"));
        }
        let carrier = match declared.scheme.value {
            WebhookScheme::Bearer => Carrier::Bearer,
            WebhookScheme::Basic => {
                Carrier::Basic(opening.plain(&declared.username.clone().unwrap_or_default())?)
            }
            WebhookScheme::ApiKey => Carrier::of_key(&declared.header, &declared.query),
            _ => return Ok(Self(Arc::new(Proof::Signature(Signature::new(declared, &secrets)?)))),
        };
        Ok(Self(Arc::new(Proof::Credential(Credential::new(carrier, &secrets)))))
    }

    async fn test(&self) -> Result<Text> {
        Ok(NOTHING_TO_REACH.into())
    }
}

/// An `http` connection, for the partner who calls with the credential that it is called with.
struct Partner(Arc<Proof>);

impl Connector for Partner {
    type Declared = Http;

    fn open(declared: &Http, opening: &mut Opening<'_>) -> Result<Self> {
        let (carrier, secret) = match &declared.auth {
            Some(Auth::Bearer(bearer)) => (Carrier::Bearer, opening.secret(&bearer.token)?),
            Some(Auth::ApiKey(own)) => (Carrier::of_key(&own.header, &own.query), opening.secret(&own.key)?),
            Some(Auth::Basic(basic)) => match &basic.password {
                Some(password) => {
                    (Carrier::Basic(opening.plain(&basic.username)?), opening.secret(password)?)
                }
                None => (Carrier::Basic(opening.secret(&basic.username)?), Text::new()),
            },
            _ => return Err(Fault::input("only a basic, bearer or apiKey `auth` can check a caller")),
        };
        Ok(Self(Arc::new(Proof::Credential(Credential::new(carrier, &[secret])))))
    }

    async fn test(&self) -> Result<Text> {
        Ok(NOTHING_TO_REACH.into())
    }
}

impl Connections {
    /// What the callers of a trigger that names this connection have to show, and the secrets in that.
    pub fn proof_for(&self, name: &str) -> Result<(Arc<Proof>, Arc<Secrets>)> {
        if self.is_declared_as::<Http>(name) {
            return self.get::<Partner>(name).map(|open| (Arc::clone(&open.0), Arc::clone(&open.secrets)));
        }
        self.get::<Caller>(name).map(|open| (Arc::clone(&open.0), Arc::clone(&open.secrets)))
    }
}
