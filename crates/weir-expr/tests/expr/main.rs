//! The expression language, tested through its public API.

mod dates;
mod functions;
mod jsonpath;
mod language;
mod limits;
mod reference;
mod support;
mod syntax_errors;
mod updates;
mod xml;
