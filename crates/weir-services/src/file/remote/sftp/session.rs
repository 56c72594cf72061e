//! Connecting and logging in, and the session that results.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use russh::client::{self, AuthResult, Handle, KeyboardInteractiveAuthResponse};
use russh::keys::{HashAlg, PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate};
use russh::{ChannelMsg, MethodKind, Preferred, cipher};
use russh_sftp::client::error::Error;
use russh_sftp::client::{Config, RawSftpSession};
use russh_sftp::extensions;
use russh_sftp::protocol::StatusCode;
use tokio::net::TcpStream;
use weir_value::Text;

use super::super::{missing, silent, unreachable};
use super::host_keys::HostKeys;

/// The bytes in one request: what every server must take, and the most that is used if one offers more.
const USUAL_REQUEST: u64 = 32 << 10;
const LARGEST_REQUEST: u64 = 255 << 10;
/// Processors do AES themselves, so it comes first.
const CIPHERS: &[cipher::Name] = &[
    cipher::AES_128_GCM,
    cipher::AES_256_GCM,
    cipher::CHACHA20_POLY1305,
    cipher::AES_256_CTR,
    cipher::AES_192_CTR,
    cipher::AES_128_CTR,
];
/// A server that asks for more than this is not asking for a password.
const ROUNDS_OF_QUESTIONS: usize = 3;

pub(super) struct Login {
    pub host: Text,
    pub port: u16,
    pub host_keys: HostKeys,
    pub username: Text,
    pub key: Option<Arc<PrivateKey>>,
    pub password: Option<Text>,
    pub timeout: Duration,
}

/// Any number of requests share it. Dropping it closes the connection.
pub(super) struct Session {
    pub sftp: RawSftpSession,
    pub read_bytes: u64,
    pub write_bytes: u64,
    pub can_replace: bool,
    pub can_flush: bool,
    timeout: Duration,
    is_distrusted: AtomicBool,
    ssh: Handle<Gate>,
    _socket: Socket,
}

/// The library's task would keep the connection for as long as a server is silent.
struct Socket(std::net::TcpStream);

impl Drop for Socket {
    fn drop(&mut self) {
        _ = self.0.shutdown(Shutdown::Both);
    }
}

struct Gate(HostKeys);

#[derive(Debug)]
enum Failure {
    Ssh(russh::Error),
    Refusal(String),
}

impl From<russh::Error> for Failure {
    fn from(error: russh::Error) -> Self {
        Self::Ssh(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Ssh(error.into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refusal(format!("SFTP did not start: {error}"))
    }
}

impl client::Handler for Gate {
    type Error = Failure;

    async fn check_server_key(&mut self, shown: &PublicKeyOrCertificate) -> Result<bool, Failure> {
        match shown {
            PublicKeyOrCertificate::PublicKey { key, .. } if !self.0.contain(key) => {
                Err(Failure::Refusal(format!(
                    "its host key is not the one in `hostKey`: it shows the {} key {}",
                    key.algorithm(),
                    key.fingerprint(HashAlg::Sha256)
                )))
            }
            PublicKeyOrCertificate::PublicKey { .. } => Ok(true),
            PublicKeyOrCertificate::Certificate(_) => Ok(false),
        }
    }
}

impl Login {
    pub(super) async fn open(&self) -> io::Result<Session> {
        let cause = match tokio::time::timeout(self.timeout, self.connect()).await {
            Ok(Ok(session)) => return Ok(session),
            Ok(Err(Failure::Ssh(russh::Error::IO(error)))) => error.to_string(),
            Ok(Err(Failure::Ssh(russh::Error::Disconnect | russh::Error::HUP))) => {
                "it closed the connection".into()
            }
            Ok(Err(Failure::Ssh(error))) => error.to_string(),
            Ok(Err(Failure::Refusal(cause))) => cause,
            Err(_) => return Err(silent(self.timeout)),
        };
        Err(unreachable(format_args!("no session with {}:{}: {cause}", self.host, self.port)))
    }

    async fn connect(&self) -> Result<Session, Failure> {
        let socket = TcpStream::connect((self.host.as_str(), self.port)).await?.into_std()?;
        socket.set_nodelay(true)?;
        let (stream, socket) = (TcpStream::from_std(socket.try_clone()?)?, Socket(socket));
        let mut preferred = Preferred { cipher: CIPHERS.into(), ..Preferred::DEFAULT };
        preferred.key.to_mut().sort_by_key(|algorithm| !self.host_keys.have(algorithm));
        let mut config = client::Config::default();
        (config.preferred, config.window_size) = (preferred, 16 << 20);
        config.keepalive_interval = Some(Duration::from_secs(20).max(self.timeout));
        let mut ssh = client::connect_stream(config.into(), stream, Gate(self.host_keys.clone())).await?;
        if !self.authenticate(&mut ssh).await? {
            return Err(Failure::Refusal(format!("it refused the login of `{}`", self.username)));
        }

        let mut channel = ssh.channel_open_session().await?;
        channel.request_subsystem(true, "sftp").await?;
        loop {
            match channel.wait().await {
                Some(ChannelMsg::Success) => break,
                Some(ChannelMsg::Failure) | None => return Err(Failure::Refusal("it offers no SFTP".into())),
                Some(_) => {}
            }
        }
        let request_timeout_secs = self.timeout.as_secs_f64().ceil() as u64;
        let sftp = RawSftpSession::new_with_config(
            channel.into_stream(),
            Config { request_timeout_secs, ..Config::default() },
        );
        let offered = sftp.init().await?.extensions;
        let limits = if offered.contains_key(extensions::LIMITS) { Some(sftp.limits().await?) } else { None };
        let size = |limit: Option<u64>| {
            limit.filter(|&bytes| bytes > 0).unwrap_or(USUAL_REQUEST).min(LARGEST_REQUEST)
        };
        Ok(Session {
            sftp,
            read_bytes: size(limits.as_ref().map(|limits| limits.max_read_len)),
            write_bytes: size(limits.as_ref().map(|limits| limits.max_write_len)),
            can_replace: offered.contains_key(extensions::POSIX_RENAME),
            can_flush: offered.contains_key(extensions::FSYNC),
            timeout: self.timeout,
            is_distrusted: false.into(),
            ssh,
            _socket: socket,
        })
    }

    /// A server may want both the key and the password.
    async fn authenticate(&self, ssh: &mut Handle<Gate>) -> Result<bool, russh::Error> {
        let username = self.username.as_str();
        let first = match &self.key {
            Some(key) => {
                let hash = match key.algorithm().is_rsa() {
                    true => ssh.best_supported_rsa_hash().await?.unwrap_or(Some(HashAlg::Sha256)),
                    false => None,
                };
                ssh.authenticate_publickey(username, PrivateKeyWithHashAlg::new(Arc::clone(key), hash))
                    .await?
            }
            None => ssh.authenticate_none(username).await?,
        };
        let AuthResult::Failure { remaining_methods: methods, .. } = first else { return Ok(true) };
        let Some(password) = &self.password else { return Ok(false) };
        if methods.contains(&MethodKind::Password) || !methods.contains(&MethodKind::KeyboardInteractive) {
            return Ok(ssh.authenticate_password(username, password.as_str()).await?.success());
        }
        let mut answer = ssh.authenticate_keyboard_interactive_start(username, None).await?;
        for _ in 0..ROUNDS_OF_QUESTIONS {
            let KeyboardInteractiveAuthResponse::InfoRequest { prompts, .. } = &answer else { break };
            answer = ssh
                .authenticate_keyboard_interactive_respond(vec![password.to_string(); prompts.len()])
                .await?;
        }
        Ok(matches!(answer, KeyboardInteractiveAuthResponse::Success))
    }
}

impl Session {
    pub(super) fn is_usable(&self) -> bool {
        !self.is_distrusted.load(Ordering::Relaxed) && !self.ssh.is_closed()
    }

    /// Only a status is the server's word on a file. Anything else ends the trust in this session.
    pub(super) fn judge<T>(&self, answer: Result<T, Error>) -> io::Result<T> {
        answer.map_err(|error| {
            let Error::Status(status) = error else {
                self.is_distrusted.store(true, Ordering::Relaxed);
                return match error {
                    Error::Timeout => silent(self.timeout),
                    _ => unreachable("the connection was lost"),
                };
            };
            let kind = match status.status_code {
                StatusCode::NoSuchFile => return missing(),
                StatusCode::Eof => ErrorKind::UnexpectedEof,
                StatusCode::PermissionDenied => ErrorKind::PermissionDenied,
                _ => ErrorKind::Other,
            };
            let words = if status.error_message.is_empty() {
                status.status_code.to_string()
            } else {
                status.error_message
            };
            io::Error::new(kind, format!("the server says `{words}`"))
        })
    }
}
