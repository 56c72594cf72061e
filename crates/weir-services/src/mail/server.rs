//! An SMTP server: logging in, handing a mail over, and what its refusals are called.

use std::error::Error as _;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use lettre::address::Envelope;
use lettre::message::Mailbox;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, Certificate, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use tokio::sync::Semaphore;
use weir_model::connection::{Given, MailSecurity, Smtp};
use weir_value::{Fault, Result, Text, code, object, text};

use super::headers::mailbox;
use crate::connection::{Connector, Opening, is_loopback, unusable};
use crate::session::lock;

const DEFERRED: &str = "mail.deferred";
const REFUSED: &str = "mail.refused";
const LOGIN_REQUIRED: u16 = 530;
/// A firewall may forget a quiet connection, which then hangs instead of failing.
const LONGEST_IDLE: Duration = Duration::from_secs(30);

pub(crate) struct MailServer {
    pub(super) sender: Option<Mailbox>,
    host: Text,
    port: u16,
    security: MailSecurity,
    tls: Option<TlsParameters>,
    credentials: Option<Credentials>,
    timeout: Duration,
    room: Semaphore,
    /// Lettre's own pool would take back a connection that was dropped in the middle of a mail.
    idle: Mutex<Vec<(AsyncSmtpConnection, Instant)>>,
}

impl Connector for MailServer {
    type Declared = Smtp;

    fn open(declared: &Smtp, opening: &mut Opening<'_>) -> Result<Self> {
        let host = opening.plain(&declared.host)?;
        let mut plain = |given: &Option<Given>| given.as_ref().map(|given| opening.plain(given)).transpose();
        let (port, ca, sender) = (plain(&declared.port)?, plain(&declared.ca)?, plain(&declared.from)?);
        let port = port.map(|port| port.parse().map_err(|_| unusable(text!("`{port}` is not a port"))));
        let (security, port) = settle(&host, declared.tls, port.transpose()?);
        let credentials = match (plain(&declared.username)?, &declared.password) {
            (Some(user), Some(password)) => {
                Some(Credentials::new(user.into(), opening.secret(password)?.into()))
            }
            (None, None) => None,
            _ => return Err(unusable("`username` and `password` go together")),
        };
        let tls = (security != MailSecurity::None).then(|| tls_for(&host, ca.as_deref())).transpose();
        Ok(Self {
            sender: sender.map(|sender| mailbox("from", &sender.into())).transpose()?,
            tls: tls.map_err(|error| unusable(text!("cannot set up TLS: {}", cause(&error))))?,
            host,
            port,
            security,
            credentials,
            timeout: declared.timeout.map_or(Duration::from_mins(2), |period| period.0),
            room: Semaphore::new(declared.pool.map_or(3, |amount| amount.0.min(Semaphore::MAX_PERMITS))),
            idle: Mutex::default(),
        })
    }

    async fn test(&self) -> Result<Text> {
        self.in_time(async {
            let mut line = self.log_in().await?;
            let secured = if line.is_encrypted() { "with" } else { "without" };
            let reached = text!("SMTP server {}, {secured} TLS", line.server_info().name());
            line.abort().await;
            Ok(reached)
        })
        .await
    }
}

impl MailServer {
    /// Dropping it closes the connection, which makes the server forget a mail that it has only in part.
    pub(super) async fn deliver(&self, envelope: &Envelope, content: &[u8]) -> Result<()> {
        let _turn = self.room.acquire().await;
        self.in_time(async {
            let mut line = self.take_line().await?;
            hand_over(&mut line, envelope, content).await?;
            lock(&self.idle).push((line, Instant::now()));
            Ok(())
        })
        .await
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Self { host, port, timeout, .. } = self;
        let late = |_| Fault::new(code::TIMEOUT, text!("{host}:{port} did not answer within {timeout:?}"));
        tokio::time::timeout(*timeout, work).await.map_err(late)?
    }

    async fn take_line(&self) -> Result<AsyncSmtpConnection> {
        let take_idle = || lock(&self.idle).pop();
        while let Some((mut line, since)) = take_idle() {
            if since.elapsed() < LONGEST_IDLE && line.test_connected().await {
                return Ok(line);
            }
        }
        self.log_in().await
    }

    async fn log_in(&self) -> Result<AsyncSmtpConnection> {
        let (Self { host, port, .. }, own_name) = (self, ClientId::default());
        let failed = |what: &str, error| unusable(text!("cannot {what} {host}:{port}: {}", cause(&error)));
        let tls_if = |security| self.tls.clone().filter(|_| self.security == security);
        let implicit = tls_if(MailSecurity::Implicit);
        let line =
            AsyncSmtpConnection::connect_tokio1((host.as_str(), *port), None, &own_name, implicit, None);
        let mut line = line.await.map_err(|error| failed("connect to", error))?;
        if let Some(tls) = tls_if(MailSecurity::StartTls) {
            line.starttls(tls, &own_name).await.map_err(|error| failed("start TLS with", error))?;
        }
        if let Some(credentials) = &self.credentials {
            line.auth(DEFAULT_MECHANISMS, credentials).await.map_err(|error| failed("log in to", error))?;
        }
        Ok(line)
    }
}

fn settle(host: &str, security: Option<MailSecurity>, port: Option<u16>) -> (MailSecurity, u16) {
    let security = security.unwrap_or(match port {
        Some(465) => MailSecurity::Implicit,
        _ if is_loopback(host) => MailSecurity::None,
        _ => MailSecurity::StartTls,
    });
    let usual_port = match security {
        MailSecurity::StartTls => 587,
        MailSecurity::Implicit => 465,
        MailSecurity::None => 25,
    };
    (security, port.unwrap_or(usual_port))
}

fn tls_for(host: &str, ca: Option<&str>) -> Result<TlsParameters, Error> {
    let ca = ca.map(|pem| Certificate::from_pem(pem.as_bytes())).transpose()?;
    let tls = TlsParameters::builder(host.into());
    ca.into_iter().fold(tls, |tls, ca| tls.add_root_certificate(ca)).build_rustls()
}

/// One refused recipient keeps the mail from all, so that a retry reaches nobody twice.
async fn hand_over(line: &mut AsyncSmtpConnection, envelope: &Envelope, content: &[u8]) -> Result<()> {
    let mut addresses = envelope.from().into_iter().chain(envelope.to());
    let mut parameters = Vec::new();
    if !content.is_ascii() || addresses.any(|address| !address.to_string().is_ascii()) {
        if !line.server_info().supports_feature(Extension::SmtpUtfEight) {
            return Err(Fault::new(REFUSED, "the server takes only addresses in ASCII: it has no SMTPUTF8"));
        }
        parameters = vec![MailParameter::SmtpUtfEight, MailParameter::Body(MailBodyParameter::EightBitMime)];
    }
    let sender = Mail::new(envelope.from().cloned(), parameters);
    line.command(sender).await.map_err(|error| refusal("the sender", &error))?;
    for recipient in envelope.to() {
        let answer = line.command(Rcpt::new(recipient.clone(), Vec::new())).await;
        answer.map_err(|error| refusal(&format!("the recipient {recipient}"), &error))?;
    }
    line.command(Data).await.map_err(|error| refusal("the mail", &error))?;
    line.message(content).await.map(drop).map_err(|error| refusal("the mail", &error))
}

fn refusal(what: &str, error: &Error) -> Fault {
    let Some(status) = error.status().map(u16::from) else {
        return unusable(text!("the connection broke while sending {what}: {}", cause(error)));
    };
    let (code, verb) = match status {
        LOGIN_REQUIRED => (code::CONNECTION, "refused"),
        _ if error.is_transient() => (DEFERRED, "put off"),
        _ => (REFUSED, "refused"),
    };
    Fault::new(code, text!("the server {verb} {what}: {}", cause(error)))
        .with_data(object! {"status" => status})
}

fn cause(error: &Error) -> Text {
    match (error.status(), error.source()) {
        (Some(status), Some(words)) => text!("{status} {words}"),
        (None, Some(cause)) => text!("{cause}"),
        (_, None) => text!("{error}"),
    }
}

#[cfg(test)]
mod tests {
    use MailSecurity::{Implicit, StartTls};

    use super::*;

    #[test]
    fn only_loopback_goes_without_tls_unasked() {
        let plain = MailSecurity::None;
        for (host, security, port, expected) in [
            ("smtp.example.com", None, None, (StartTls, 587)),
            ("smtp.example.com", None, Some(25), (StartTls, 25)),
            ("smtp.example.com", None, Some(465), (Implicit, 465)),
            ("smtp.example.com", Some(Implicit), None, (Implicit, 465)),
            ("smtp.example.com", Some(plain), None, (plain, 25)),
            ("localhost.example.com", None, None, (StartTls, 587)),
            ("localhost", None, Some(1025), (plain, 1025)),
            ("::1", None, None, (plain, 25)),
        ] {
            assert_eq!(settle(host, security, port), expected, "{host}");
        }
    }
}
