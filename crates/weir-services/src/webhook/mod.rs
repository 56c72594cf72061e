//! Telling the requests of a known caller from a stranger's.

mod credential;
mod signature;

use std::sync::Arc;

use weir_model::connection::{Webhook, WebhookScheme};
use weir_value::{Fault, Result, Text};

pub use self::credential::{Carrier, Credential};
pub use self::signature::Signature;
use crate::connection::{Connections, Connector, Opening, Secrets};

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
            WebhookScheme::ApiKey => match (&declared.query, &declared.header) {
                (Some(parameter), _) => Carrier::Query(parameter.value.clone()),
                (None, header) => Carrier::Header(header.as_ref().map_or("X-API-Key", |name| name).into()),
            },
            _ => return Ok(Self(Arc::new(Proof::Signature(Signature::new(declared, &secrets)?)))),
        };
        Ok(Self(Arc::new(Proof::Credential(Credential::new(carrier, &secrets)))))
    }

    async fn test(&self) -> Result<Text> {
        Ok("nothing, since it is for callers; its secrets can be read".into())
    }
}

impl Connections {
    /// What the callers of a trigger that names this connection have to show, and the secrets in that.
    pub fn proof_for(&self, name: &str) -> Result<(Arc<Proof>, Arc<Secrets>)> {
        let caller = self.get::<Caller>(name)?;
        Ok((Arc::clone(&caller.0), Arc::clone(&caller.secrets)))
    }
}
