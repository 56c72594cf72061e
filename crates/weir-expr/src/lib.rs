//! Expressions, templates and JSONPath queries, and the functions that they call.
//!
//! An [`Expr`] is parsed once and evaluated many times. It sees nothing but its [`Env`].

mod call;
mod env;
mod eval;
mod function;
pub mod functions;
mod parse;
mod pattern;
mod query;
mod syntax;
mod update;

pub use env::{Bindings, Context, Env};
pub use function::{Category, Function};
pub use parse::{SyntaxError, SyntaxErrorKind, parse_path};
pub use syntax::Expr;
pub use update::Update;
