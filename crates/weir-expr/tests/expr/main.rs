//! The expression language, tested through its public API.

mod reference;
mod support;
