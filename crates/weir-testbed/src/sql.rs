//! One test on each of the three databases.

use std::path::PathBuf;

use crate::{Mysql, Postgres, fresh_name};

/// An empty database, which is dropped with this.
pub enum Database {
    Sqlite(PathBuf),
    Postgres(Postgres),
    Mysql(Mysql),
}

impl Database {
    pub fn sqlite() -> Self {
        Self::Sqlite(std::env::temp_dir().join(fresh_name() + ".db"))
    }

    pub fn url(&self) -> String {
        match self {
            Self::Sqlite(path) => format!("sqlite:{}", path.display()),
            Self::Postgres(database) => database.url(),
            Self::Mysql(database) => database.url(),
        }
    }

    /// Of SQLite's, PostgreSQL's and MySQL's.
    pub fn choose<T>(&self, [sqlite, postgres, mysql]: [T; 3]) -> T {
        match self {
            Self::Sqlite(_) => sqlite,
            Self::Postgres(_) => postgres,
            Self::Mysql(_) => mysql,
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Self::Sqlite(path) = self {
            _ = std::fs::remove_file(path);
        }
    }
}

/// Makes tests of functions that take a [`Database`]: `all` for the three, and `servers` for the two that have one.
#[macro_export]
macro_rules! test_on {
    (all: $($test:ident),+ $(,)?) => {
        $crate::test_on!(@on_sqlite, cfg(test), Database::sqlite(), $($test),+);
        $crate::test_on!(servers: $($test),+);
    };
    (servers: $($test:ident),+ $(,)?) => {
        $crate::test_on!(@on_postgres, ignore = "needs PostgreSQL: run .ci/servers",
            Database::Postgres($crate::Postgres::create()), $($test),+);
        $crate::test_on!(@on_mysql, ignore = "needs MariaDB: run .ci/servers",
            Database::Mysql($crate::Mysql::create()), $($test),+);
    };
    (@$module:ident, $attribute:meta, $database:expr, $($test:ident),+) => {
        mod $module {
            use $crate::Database;
            $(
                #[test]
                #[$attribute]
                fn $test() {
                    super::$test(&$database);
                }
            )+
        }
    };
}
