//! Reaching PostgreSQL: a URL as libpq reads it, TLS, and errors that never hold the password.

mod connection;
mod tls;
mod url;

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub use connection::Connection;
pub use tls::tls_provider;
use tokio_postgres::config::TargetSessionAttrs;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Config, Notification};
use tokio_postgres_rustls::MakeRustlsConnect;
pub use url::is_url;

use self::tls::Security;
use self::url::{Address, Url};

/// For each host, from looking up its name to being logged in.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the PostgreSQL URL cannot be used: {0}")]
    Url(String),
    /// With the cause for each host.
    #[error("cannot connect to PostgreSQL at {causes}")]
    Connect {
        causes: String,
        /// A server has turned down the user, the password or the database, so trying again will not help.
        is_denied: bool,
    },
}

/// Where a database is, and how to log in. It is shown without its password.
pub struct Database {
    /// All but the host.
    config: Config,
    servers: Vec<Server>,
    /// The position of the server that is tried first.
    favourite: AtomicUsize,
}

struct Server {
    address: Address,
    security: Security,
    tls: MakeRustlsConnect,
}

impl Database {
    /// Reads the certificates that the URL names, relative to `folder`. If it has no password, `PGPASSWORD`
    /// gives one.
    pub fn from_url(url: &str, folder: &Path) -> Result<Self, Error> {
        let Url { mut config, addresses, tls } = url.parse().map_err(Error::Url)?;
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let server = |address: Address| {
            let security = tls.security_for(&address);
            let tls = MakeRustlsConnect::new(tls.client_config(security, folder)?);
            Ok(Server { address, security, tls })
        };
        let servers = addresses.into_iter().map(server).collect::<Result<_, _>>().map_err(Error::Url)?;
        Ok(Self { config, servers, favourite: AtomicUsize::new(0) })
    }

    /// For what does not come from the URL, such as a user and a password that are given apart.
    pub fn config_mut(&mut self) -> &mut Config {
        &mut self.config
    }

    /// Takes the first host that suits `target_session_attrs`.
    pub async fn connect(&self) -> Result<Connection, Error> {
        self.connect_and_listen(drop).await
    }

    /// `hear` gets what comes of `LISTEN`, and is dropped when the connection ends.
    pub async fn connect_and_listen(
        &self,
        hear: impl FnMut(Notification) + Send + 'static,
    ) -> Result<Connection, Error> {
        let patience = self.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT);
        let (mut causes, mut is_denied) = (Vec::new(), false);
        let first = self.favourite.load(Ordering::Relaxed);
        for position in (first..self.servers.len()).chain(0..first) {
            let Server { address, security, tls } = &self.servers[position];
            let mut config = self.config.clone();
            config.host(&address.host).port(address.port).ssl_mode(security.ssl_mode());
            let cause = match tokio::time::timeout(patience, config.connect(tls.clone())).await {
                Ok(Ok((client, socket))) => {
                    // There is one primary, so after a failover the dead host need not be waited for again.
                    if config.get_target_session_attrs() == TargetSessionAttrs::ReadWrite {
                        self.favourite.store(position, Ordering::Relaxed);
                    }
                    return Ok(Connection::drive(client, socket, tls.clone(), hear));
                }
                Ok(Err(error)) => {
                    is_denied |= error.code().is_some_and(|code| DENIALS.contains(code));
                    describe(&error)
                }
                Err(_) => format!("no answer within {} s", patience.as_secs()),
            };
            causes.push(format!("{address}: {cause}"));
        }
        Err(Error::Connect { causes: causes.join("; nor at "), is_denied })
    }
}

const DENIALS: &[SqlState] = &[
    SqlState::INVALID_PASSWORD,
    SqlState::INVALID_AUTHORIZATION_SPECIFICATION,
    SqlState::INVALID_CATALOG_NAME,
    SqlState::INSUFFICIENT_PRIVILEGE,
];

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let user = self.config.get_user().map(|user| format!("{user}@")).unwrap_or_default();
        let hosts: Vec<_> = self.servers.iter().map(|server| server.address.to_string()).collect();
        write!(f, "postgres://{user}{}/{}", hosts.join(","), self.config.get_dbname().unwrap_or_default())
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One line with the cause, which the error's own text leaves out.
pub fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(told), _) => told.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}
