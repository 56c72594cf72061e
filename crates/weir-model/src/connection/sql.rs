//! `type: sql`

use super::Given;
use crate::record::record;
use crate::{Amount, Period};

record! {
    /// A PostgreSQL, MySQL, MariaDB or SQLite database. See [SQL databases](sql.md).
    pub struct Sql {
        /// `postgres://user:password@host/database`, the same with `mysql://`, or `sqlite:FILE`.
        required "url" => url: Given,
        /// Takes the place of the one in `url`, and needs no escaping.
        optional "password" => password: Option<Given>,
        /// The most connections that are open at once. Default: 10.
        optional "pool" => pool: Option<Amount>,
        /// How long one call may take before it is cancelled. Default: 10m.
        optional "timeout" => timeout: Option<Period>,
    }
}
