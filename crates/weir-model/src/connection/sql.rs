//! `type: sql`

use super::Given;
use crate::record::record;

record! {
    /// A database.
    pub struct Sql {
        /// Its address.
        required "url" => url: Given,
    }
}
