//! A PostgreSQL server that belongs to one test, which may crash it or replace it by its standby.

use std::net::{SocketAddr, TcpListener};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs};

use crate::{eventually, fresh_name, output_of, setting};

const NOBODY: u32 = 65534;

pub struct OwnPostgres {
    home: PathBuf,
    /// It refuses to run as root.
    user: Option<u32>,
    /// The primary's, and then the standby's.
    addresses: [SocketAddr; 2],
    has_standby: bool,
}

impl OwnPostgres {
    pub fn start() -> Self {
        let home = env::temp_dir().join(fresh_name());
        fs::create_dir(&home).unwrap();
        let user = (home.metadata().unwrap().uid() == 0).then_some(NOBODY);
        chown(&home, user, user).unwrap();
        let server = Self { home, user, addresses: spare_addresses(), has_standby: false };
        let [primary, _] = server.addresses;
        server.run("initdb", primary, &["-Uweir", "-Atrust", "-EUTF8", "--locale=C", "--no-sync"]);
        server.launch(primary);
        server
    }

    /// From now on a commit waits until the standby has it too.
    pub fn with_standby(mut self) -> Self {
        self.sql("alter system set synchronous_standby_names = '*'; select pg_reload_conf()");
        self.has_standby = true;
        self.copy_to_standby();
        self
    }

    pub fn addresses(&self) -> [SocketAddr; 2] {
        self.addresses
    }

    pub fn url(&self) -> String {
        Self::url_of(&self.addresses[..=usize::from(self.has_standby)])
    }

    /// For whichever of `hosts` takes writes.
    pub fn url_of(hosts: &[SocketAddr]) -> String {
        let hosts: Vec<_> = hosts.iter().map(SocketAddr::to_string).collect();
        format!("postgres://weir@{}/postgres?target_session_attrs=read-write", hosts.join(","))
    }

    /// Runs it with `psql`: a line a row, with `|` between the columns.
    pub fn sql(&self, sql: &str) -> String {
        output_of(self.command("psql").args(["-XAtq", "-vON_ERROR_STOP=1", &self.url()]), sql)
    }

    /// Ends its processes with no shutdown, and has it recover from its log.
    pub fn restart(&self) {
        self.crash(self.addresses[0]);
        self.launch(self.addresses[0]);
        self.await_standby();
    }

    /// Crashes the primary, promotes the standby, and makes a new standby in the primary's place.
    pub fn fail_over(&mut self) {
        let [old, new] = self.addresses;
        self.crash(old);
        self.run("pg_ctl", new, &["promote"]);
        self.addresses = [new, old];
        fs::remove_dir_all(self.data(old)).unwrap();
        self.copy_to_standby();
    }

    fn copy_to_standby(&self) {
        let [primary, standby] = self.addresses;
        let source = format!("-dpostgres://weir@{primary}");
        self.run(
            "pg_basebackup",
            standby,
            &[&source, "-R", "--checkpoint=fast", "--no-sync", "--no-manifest"],
        );
        self.launch(standby);
        self.await_standby();
    }

    fn await_standby(&self) {
        let is_in_step = || self.sql("select state, sync_state from pg_stat_replication") == "streaming|sync";
        eventually("the standby is in step", || !self.has_standby || is_in_step());
    }

    fn launch(&self, address: SocketAddr) {
        let options = format!(
            "-h 127.0.0.1 -p {} -k '' -c wal_keep_size=1GB -c wal_retrieve_retry_interval=100ms",
            address.port()
        );
        let log = format!("--log={}.log", address.port());
        self.run("pg_ctl", address, &["start", "--timeout=600", &log, "-o", &options]);
    }

    fn crash(&self, address: SocketAddr) {
        self.run("pg_ctl", address, &["stop", "--mode=immediate"]);
    }

    fn run(&self, program: &str, address: SocketAddr, arguments: &[&str]) {
        output_of(self.command(program).arg("-D").arg(self.data(address)).args(arguments), "");
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(format!("{}/{program}", setting("POSTGRES_BIN")));
        if let Some(user) = self.user {
            command.uid(user).gid(user).env("HOME", &self.home);
        }
        command.current_dir(&self.home);
        command
    }

    fn data(&self, address: SocketAddr) -> PathBuf {
        self.home.join(address.port().to_string())
    }
}

impl Drop for OwnPostgres {
    fn drop(&mut self) {
        for address in self.addresses {
            _ = self
                .command("pg_ctl")
                .args(["stop", "--mode=immediate", "-D"])
                .arg(self.data(address))
                .output();
        }
        _ = fs::remove_dir_all(&self.home);
    }
}

/// Below the ports that the system hands out, one of which a client could take while the server is down.
fn spare_addresses() -> [SocketAddr; 2] {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    let next = || {
        let number = std::process::id() * 16 + TRIED.fetch_add(1, Ordering::Relaxed);
        SocketAddr::from(([127, 0, 0, 1], 10_000 + (number % 20_000) as u16))
    };
    let mut spare = std::iter::repeat_with(next).filter(|address| TcpListener::bind(address).is_ok());
    [(); 2].map(|()| spare.next().unwrap())
}
