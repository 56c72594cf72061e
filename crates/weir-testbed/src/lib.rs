//! The servers that `.ci/servers` has started, as tests see them.

#[cfg(unix)]
mod far_folder;
mod mysql;
mod nats;
mod own_postgres;
mod relay;
mod sql;

use std::io::Write;
use std::net::SocketAddr;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

#[cfg(unix)]
pub use far_folder::FarFolder;
pub use mysql::Mysql;
pub use nats::JetStream;
pub use own_postgres::OwnPostgres;
pub use relay::Relay;
pub use sql::Database;

/// What `.ci/servers` has put into `WEIR_TEST_{name}`.
pub fn setting(name: &str) -> String {
    env::var(format!("WEIR_TEST_{name}")).unwrap_or_else(|_| panic!("there is no {name}: run .ci/servers"))
}

/// `server` is `POSTGRES`, `MYSQL`, `SFTP`, `S3`, `NATS` or `SMTP`.
pub fn address(server: &str) -> SocketAddr {
    ([127, 0, 0, 1], setting(&format!("{server}_PORT")).parse().unwrap()).into()
}

/// For a database, bucket, folder or stream that no other test uses.
pub fn fresh_name() -> String {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    format!("t{now:x}p{}n{}", std::process::id(), MADE.fetch_add(1, Ordering::Relaxed))
}

/// An empty database, which is dropped with this.
pub struct Postgres {
    pub name: String,
}

impl Postgres {
    pub fn create() -> Self {
        let name = fresh_name();
        Self::psql("postgres", &format!("create database {name}"));
        Self { name }
    }

    pub fn url(&self) -> String {
        Self::url_of(address("POSTGRES"), &self.name)
    }

    pub fn url_through(&self, relay: &Relay) -> String {
        Self::url_of(relay.address(), &self.name)
    }

    /// Runs it with `psql`: a line a row, with `|` between the columns.
    pub fn sql(&self, sql: &str) -> String {
        Self::psql(&self.name, sql)
    }

    fn url_of(address: SocketAddr, name: &str) -> String {
        format!("postgres://weir:{}@{address}/{name}", setting("PASSWORD"))
    }

    fn psql(name: &str, sql: &str) -> String {
        let mut psql = Command::new(format!("{}/psql", setting("POSTGRES_BIN")));
        psql.args(["-XAtq", "-vON_ERROR_STOP=1", &Self::url_of(address("POSTGRES"), name)]);
        output_of(psql.env("PGSSLMODE", "disable"), sql)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if !thread::panicking() {
            Self::psql("postgres", &format!("drop database {} with (force)", self.name));
        }
    }
}

/// What `command` prints when it reads `input`. It must succeed.
pub fn output_of(command: &mut Command, input: &str) -> String {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{input}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

/// Waits for what another process is about to do. The limit only keeps a failing test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(90), "it never came true that {what}");
        thread::sleep(Duration::from_millis(20).max(began.elapsed() / 20));
    }
}
