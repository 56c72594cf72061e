//! Who may call a trigger: all, those with the server's token, or those who prove to be one of its connections.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use hyper::StatusCode;
use hyper::header::HeaderName;
use hyper::http::request::Parts;
use weir_model::Access;
use weir_services::connection::Secrets;
use weir_services::webhook::{Carrier, Proof};
use weir_value::{Text, Value, object};

use crate::app::App;
use crate::problem::{Problem, Result};
use crate::request;
use crate::telemetry::Level;

/// A request whose head is in order. Its body has yet to be [checked](Self::check).
pub(crate) struct Pass(Option<Caller>);

struct Caller {
    connection: Text,
    proof: Arc<Proof>,
    secrets: Arc<Secrets>,
}

impl Pass {
    pub(crate) fn for_head(app: &App, access: &Access, head: &Parts) -> Result<Self> {
        let connection = match access {
            Access::Public => return Ok(Self(None)),
            Access::Token => return app.token.check(&head.headers).map(|()| Self(None)),
            Access::Connection(name) => name.value.clone(),
        };
        let (proof, secrets) = app.connections.proof_for(&connection).map_err(|fault| {
            app.telemetry.log.write(
                Level::Error,
                "cannot check a caller",
                || object! {"error" => fault.message()},
            );
            Problem::for_now(StatusCode::SERVICE_UNAVAILABLE, "the server cannot check who is calling")
        })?;
        let caller = Caller { connection, proof, secrets };
        if let Proof::Credential(credential) = &*caller.proof {
            let parameter = |wanted: &str| request::query(head).flatten().find(|(name, _)| name == wanted);
            let verdict = credential.check(&head.headers, |name| parameter(name).map(|(_, value)| value));
            verdict.map_err(|reason| caller.refuse(app, head, reason))?;
        }
        Ok(Self(Some(caller)))
    }

    /// Gives the body, without any secret that the caller has repeated in it.
    pub(crate) fn check(&self, app: &App, head: &Parts, body: Bytes) -> Result<Bytes> {
        let Some(caller) = &self.0 else { return Ok(body) };
        if let Proof::Signature(signature) = &*caller.proof {
            let verdict = signature.check(&head.headers, &body, app.host.now());
            verdict.map_err(|reason| caller.refuse(app, head, reason))?;
        }
        Ok(match caller.secrets.hide_in_data(&body) {
            Cow::Owned(hidden) => hidden.into(),
            Cow::Borrowed(_) => body.clone(),
        })
    }

    /// No signature covers the query, so whoever has seen one signed request could add to it.
    pub(crate) fn lets_in_parameter(&self, name: &str) -> bool {
        match self.0.as_ref().map(|caller| &*caller.proof) {
            Some(Proof::Signature(_)) => false,
            Some(Proof::Credential(credential)) => {
                !matches!(&credential.carrier, Carrier::Query(own) if own == name)
            }
            None => true,
        }
    }

    /// Whether a run may see the header, and so store it.
    pub(crate) fn lets_in_header(&self, name: &HeaderName) -> bool {
        const ENDINGS: [&str; 7] =
            ["authorization", "cookie", "token", "secret", "password", "api-key", "apikey"];
        let name = name.as_str();
        let is_proof = |caller: &Caller| match &*caller.proof {
            // A sender may sign in older ways too.
            Proof::Signature(own) => own.header().eq_ignore_ascii_case(name) || name.contains("signature"),
            Proof::Credential(own) => {
                matches!(&own.carrier, Carrier::Header(own) if own.eq_ignore_ascii_case(name))
            }
        };
        !ENDINGS.iter().any(|ending| name.ends_with(ending)) && !self.0.as_ref().is_some_and(is_proof)
    }

    /// A proxy may repeat a secret in a header of its own.
    pub(crate) fn without_secrets(&self, value: Value) -> Value {
        match &self.0 {
            Some(caller) => caller.secrets.hide_in_value(&value),
            None => value,
        }
    }
}

impl Caller {
    fn refuse(&self, app: &App, head: &Parts, reason: Text) -> Problem {
        app.telemetry.log.write(Level::Debug, "refused a caller", || {
            object! {"connection" => &self.connection, "path" => self.secrets.hide(head.uri.path()), "reason" => &reason}
        });
        let challenge = match &*self.proof {
            Proof::Signature(_) => "Signature",
            Proof::Credential(credential) => match credential.carrier {
                Carrier::Bearer => "Bearer",
                Carrier::Basic(_) => r#"Basic realm="route", charset="UTF-8""#,
                Carrier::Header(_) | Carrier::Query(_) => "ApiKey",
            },
        };
        Problem::challenging(challenge, reason)
    }
}

/// The proof as OpenAPI describes a security scheme.
pub(crate) fn security_scheme(proof: &Proof) -> Value {
    let key = |place: &str, name: &str| object! {"type" => "apiKey", "in" => place, "name" => name};
    match proof {
        Proof::Signature(signature) => key("header", signature.header()),
        Proof::Credential(credential) => match &credential.carrier {
            Carrier::Bearer => object! {"type" => "http", "scheme" => "bearer"},
            Carrier::Basic(_) => object! {"type" => "http", "scheme" => "basic"},
            Carrier::Header(name) => key("header", name),
            Carrier::Query(name) => key("query", name),
        },
    }
}
