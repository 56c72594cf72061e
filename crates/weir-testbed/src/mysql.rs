//! A database on the MariaDB server.

use std::process::Command;
use std::thread;

use crate::{address, fresh_name, output_of, setting};

/// An empty database, which is dropped with this.
pub struct Mysql {
    pub name: String,
}

impl Mysql {
    pub fn create() -> Self {
        let name = fresh_name();
        run(&format!("create database {name}"));
        Self { name }
    }

    pub fn url(&self) -> String {
        format!("mysql://weir:{}@{}/{}", setting("PASSWORD"), address("MYSQL"), self.name)
    }

    /// Runs it with `mariadb`: a line a row, with a tab between the columns.
    pub fn sql(&self, sql: &str) -> String {
        run(&format!("use {}; {sql}", self.name))
    }
}

impl Drop for Mysql {
    fn drop(&mut self) {
        if !thread::panicking() {
            run(&format!("drop database {}", self.name));
        }
    }
}

fn run(sql: &str) -> String {
    let mut client = Command::new("mariadb");
    client.args(["--no-defaults", "-BN", "-uweir", "-h127.0.0.1", "-P", &setting("MYSQL_PORT")]);
    output_of(client.env("MYSQL_PWD", setting("PASSWORD")), sql)
}
