//! XML, and the standards around it.
//!
//! An [`Xml`] clones in constant time and never changes: an [`edit`] makes a new one. Nothing here
//! touches a file or the network. What a document imports comes through the caller's [`Load`].

pub mod edit;
mod encoding;
mod error;
mod files;
pub mod limits;
mod name;
pub mod soap;
mod tree;
pub mod wsdl;
pub mod xpath;
pub mod xsd;
pub mod xslt;

use ecow::{EcoString as Text, eco_format as text};
pub use encoding::decode;
pub use error::{Error, ErrorKind, Result};
pub use files::{Load, no_files, resolve};
pub use name::{Name, is_local_name, namespace};
pub use tree::{Builder, Fragment, Kind, Node, Style, Xml};

/// Accounts for work, in units of about one node visited. An error stops the job.
pub type Spend<'a> = &'a dyn Fn(u64) -> Result<()>;

/// The [`Spend`] of a caller with no deadline.
pub const UNMETERED: Spend<'static> = &|_| Ok(());

/// Without the four characters that XML counts as white space at its ends.
pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_space).filter(|word| !word.is_empty())
}

fn collapse(text: &str) -> String {
    words(text).collect::<Vec<_>>().join(" ")
}

/// Runs one level of a recursion whose depth the input decides, on more stack if little is left.
fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 2 << 20, level)
}
