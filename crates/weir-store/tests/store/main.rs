//! What every store must do, and what is particular to each.

mod postgres;
mod sqlite;
mod suite;
