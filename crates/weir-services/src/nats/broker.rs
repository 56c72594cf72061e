//! A NATS server: logging in, and the line to it that all calls share.

use std::fmt::Display;
use std::future::ready;
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_nats::jetstream::context::ContextBuilder;
use async_nats::jetstream::stream::Stream;
use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr, ServerError, jetstream};
use futures_util::TryStreamExt;
use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls_platform_verifier::Verifier;
use tokio::sync::watch;
use weir_model::connection::{Given, Nats};
use weir_value::{Fault, Result, Text, code, text};

use crate::connection::{Connector, Opening, is_loopback, unusable};

pub(crate) struct Broker {
    servers: Vec<ServerAddr>,
    /// For messages.
    place: Text,
    options: ConnectOptions,
    timeout: Duration,
    line: Arc<Kept>,
}

type Kept = tokio::sync::Mutex<Option<Arc<Line>>>;

/// One connection. It is replaced and never mended, since a client that reconnects by itself keeps what it
/// could not send, and would send it long after its step has failed.
pub(super) struct Line {
    pub client: Client,
    pub jetstream: jetstream::Context,
    place: Text,
    timeout: Duration,
    health: watch::Sender<Health>,
    kept: Weak<Kept>,
}

#[derive(Default)]
struct Health {
    is_lost: bool,
    is_slow: bool,
    /// The server tells of a missing permission apart from the request, which then gets no answer.
    complaint: Option<Text>,
}

impl Connector for Broker {
    type Declared = Nats;

    fn open(declared: &Nats, opening: &mut Opening<'_>) -> Result<Self> {
        let url = opening.plain(&declared.url)?;
        // The cause might quote a password.
        let servers: Result<Vec<ServerAddr>, _> = url.split(',').map(|url| url.trim().parse()).collect();
        let servers =
            servers.map_err(|_| unusable("`url` is not an address such as `nats://broker:4222`"))?;
        let place: Vec<_> =
            servers.iter().map(|server| format!("{}:{}", server.host(), server.port())).collect();
        let mut options = log_in(declared, &servers[0], opening)?;
        let is_far = |server: &ServerAddr| !is_loopback(server.host());
        let asks_for_tls = declared.ca.is_some() || servers.iter().any(ServerAddr::tls_required);
        if declared.tls.unwrap_or_else(|| asks_for_tls || servers.iter().any(is_far)) {
            let ca = declared.ca.as_ref().map(|ca| opening.plain(ca)).transpose()?;
            let tls =
                tls(&ca.unwrap_or_default()).map_err(|error| unusable(text!("cannot set up TLS: {error}")));
            options = options.require_tls(true).tls_client_config(tls?);
        }
        let timeout = declared.timeout.map_or(Duration::from_secs(10), |period| period.0);
        // Credentials go only to the servers that `url` names.
        let options = options.name("weir").ignore_discovered_servers().max_reconnects(servers.len());
        let options = options.connection_timeout(timeout).request_timeout(None);
        Ok(Self { servers, place: place.join(", ").into(), options, timeout, line: Default::default() })
    }

    async fn test(&self) -> Result<Text> {
        let line = self.line().await?;
        let streams: Vec<_> = line.ask("use JetStream", line.jetstream.stream_names().try_collect()).await?;
        Ok(text!("NATS {}, with {} streams", line.client.server_info().version, streams.len()))
    }
}

impl Broker {
    pub(super) async fn line(&self) -> Result<Arc<Line>> {
        let found = tokio::time::timeout(self.timeout, async {
            let mut kept = self.line.lock().await;
            if let Some(line) = kept.take().filter(|line| line.is_sound()) {
                return Ok(Arc::clone(kept.insert(line)));
            }
            Ok(Arc::clone(kept.insert(Arc::new(self.connect().await?))))
        });
        found.await.unwrap_or_else(|_| Err(late(&self.place, self.timeout)))
    }

    async fn connect(&self) -> Result<Line> {
        let (Self { place, timeout, .. }, health) = (self, watch::Sender::<Health>::default());
        let told = health.clone();
        let options = self.options.clone().event_callback(move |event| {
            told.send_modify(|health| match event {
                Event::Disconnected | Event::Closed => health.is_lost = true,
                Event::ServerError(ServerError::Other(words)) => health.complaint = Some(words.into()),
                _ => {}
            });
            ready(())
        });
        let client = options.connect(&self.servers[..]).await.map_err(|error| match error.kind() {
            ConnectErrorKind::TimedOut => late(place, *timeout),
            ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                unusable(text!("cannot log in to {place}: {}", error.kind()))
            }
            _ => unusable(text!("cannot connect to {place}: {error}")),
        })?;
        // The line's own limit comes first, and names the cause.
        let patience = timeout.saturating_mul(2);
        let jetstream = ContextBuilder::new().timeout(patience).ack_timeout(patience).build(client.clone());
        Ok(Line {
            client,
            jetstream,
            place: place.clone(),
            timeout: *timeout,
            health,
            kept: Arc::downgrade(&self.line),
        })
    }
}

impl Line {
    pub(super) fn is_sound(&self) -> bool {
        let health = self.health.borrow();
        !health.is_lost && !health.is_slow
    }

    /// Every wait for the server goes through this. `leeway` is how long it may rightly say nothing.
    pub(super) async fn wait<T>(&self, leeway: Duration, work: impl Future<Output = T>) -> Result<T> {
        let mut health = self.health.subscribe();
        let done = tokio::select! {
            biased;
            _ = health.wait_for(|health| health.is_lost) => return Err(self.broken()),
            done = tokio::time::timeout(self.timeout + leeway, work) => done,
        };
        done.map_err(|_| {
            self.retire();
            match &self.health.borrow().complaint {
                Some(complaint) => refused(text!("the server says: {complaint}")),
                None => late(&self.place, self.timeout),
            }
        })
    }

    /// It closes when the calls that are using it have ended.
    fn retire(&self) {
        self.health.send_modify(|health| health.is_slow = true);
        if let Some(kept) = self.kept.upgrade()
            && let Ok(mut kept) = kept.try_lock()
        {
            kept.take_if(|line| !line.is_sound());
        }
    }

    /// `aim` completes "cannot".
    pub(super) async fn ask<T, E: Display>(
        &self,
        aim: impl Display,
        request: impl Future<Output = Result<T, E>>,
    ) -> Result<T> {
        self.wait(Duration::ZERO, request).await?.map_err(|error| self.failed(aim, error))
    }

    pub(super) fn failed(&self, aim: impl Display, cause: impl Display) -> Fault {
        match self.client.connection_state() {
            async_nats::connection::State::Connected => refused(text!("cannot {aim}: {cause}")),
            _ => self.broken(),
        }
    }

    pub(super) fn broken(&self) -> Fault {
        unusable(text!("the connection to {} broke", self.place))
    }

    pub(super) async fn stream(&self, name: &str) -> Result<Stream<()>> {
        Nats::check_name(name).map_err(Fault::input)?;
        self.ask(text!("use the stream `{name}`"), self.jetstream.get_stream_no_info(name)).await
    }
}

/// What the connection declares comes before a login in its address.
fn log_in(declared: &Nats, server: &ServerAddr, opening: &mut Opening<'_>) -> Result<ConnectOptions> {
    let decode = |part| Text::from(percent_decode_str(part).decode_utf8_lossy());
    let in_address = (server.username().map(decode), server.password().map(decode));
    in_address.1.iter().chain(&in_address.0).take(1).for_each(|secret| opening.secrets.add(secret));
    let username = declared.username.as_ref().map(|name| opening.plain(name)).transpose()?;
    let credentials = declared.credentials.as_ref().map(|file| opening.plain(file)).transpose()?;
    let mut secret = |given: &Option<Given>| given.as_ref().map(|given| opening.secret(given)).transpose();
    Ok(match ((username, secret(&declared.password)?, secret(&declared.token)?, credentials), in_address) {
        ((None, None, None, None), (None, _)) => ConnectOptions::new(),
        ((Some(user), Some(password), None, None), _)
        | ((None, Some(password), None, None), (Some(user), _))
        | ((None, None, None, None), (Some(user), Some(password))) => {
            ConnectOptions::with_user_and_password(user.into(), password.into())
        }
        ((None, None, Some(token), None), _) | ((None, None, None, None), (Some(token), None)) => {
            ConnectOptions::with_token(token.into())
        }
        ((None, None, None, Some(file)), _) => {
            // The token and the seed are the lines that are one word.
            let words = file.lines().map(str::trim).filter(|line| !line.contains([' ', '*']));
            words.for_each(|secret| opening.secrets.add(secret));
            let options = ConnectOptions::with_credentials(&file);
            options.map_err(|error| unusable(text!("cannot read `credentials`: {error}")))?
        }
        _ => return Err(unusable("give either `username` with `password`, or `token`, or `credentials`")),
    })
}

fn tls(ca: &str) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    let roots = CertificateDer::pem_slice_iter(ca.as_bytes()).collect::<Result<Vec<_>, _>>()?;
    let provider = Arc::new(crate::tls_provider());
    let verifier = Arc::new(Verifier::new_with_extra_roots(roots, Arc::clone(&provider))?);
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth())
}

fn late(place: &str, timeout: Duration) -> Fault {
    Fault::new(code::TIMEOUT, text!("{place} did not answer within {timeout:?}"))
}

pub(super) fn refused(message: impl Into<Text>) -> Fault {
    Fault::new("nats.refused", message)
}
