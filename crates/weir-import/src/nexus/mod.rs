//! The files of a Joynare Nexus project other than its flows, which are Weir's as they stand.
//!
//! Each becomes the tree that its like has in Weir, with the vendor's spans. Weir's own readers check that.

mod adapter;
mod config;
mod dsn;
mod entrance;
mod keys;
mod statement;

pub(crate) use adapter::import;
pub use config::{Folders, connections, has_acl, logging, server, system};
pub use entrance::{Entrance, detached, routes, schedules};
use weir_model::{Content, Name, Node, Span};

/// Of an adapter.
pub const EXTENSION: &str = "adapter";

fn word(text: &str, span: Span) -> Node {
    Node { content: Content::Text(text.into()), span }
}

fn list(items: Vec<Node>, span: Span) -> Node {
    Node { content: Content::List(items), span }
}

/// Members that are null are left out.
fn mapping<'k>(members: impl IntoIterator<Item = (&'k str, Node)>, span: Span) -> Node {
    let members = members.into_iter().filter(|(_, node)| !node.is_null());
    let members = members.map(|(key, node)| (Name::new(key, node.span), node));
    Node { content: Content::Mapping(members.collect()), span }
}
