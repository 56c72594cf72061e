//! The tree: every node in one list, in document order, so that a subtree is a range of it.

mod build;
mod node;
mod parse;
mod print;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use self::build::Builder;
pub use self::node::Node;
pub use self::print::Style;
use crate::{Error, Name, Result, Text, trim};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Document,
    Element,
    Namespace,
    Attribute,
    Text,
    Comment,
    Instruction,
}

/// An element is followed by its namespace declarations and attributes, and then by its children.
#[derive(Debug, Clone)]
struct Entry {
    kind: Kind,
    parent: u32,
    /// Just past the last entry inside this one.
    end: u32,
    /// The local part of a declaration's name is the prefix that it declares.
    name: Option<Arc<Name>>,
    text: Text,
    origin: Origin,
}

/// Where a node was parsed. Line 0 is nowhere.
#[derive(Debug, Clone, Copy, Default)]
struct Origin {
    start: u32,
    end: u32,
    line: u32,
}

#[derive(Debug)]
struct Tree {
    entries: Vec<Entry>,
    size: u64,
}

/// Any sequence of nodes, such as a template makes.
#[derive(Debug, Clone)]
pub struct Fragment(Arc<Tree>);

impl Fragment {
    pub fn document(&self) -> Node<'_> {
        Node::top_of(&self.0)
    }

    /// The bytes of all its names and texts, plus 48 for every node.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// Fails unless it is one element, with at most comments, instructions and white space around it.
    pub fn into_xml(self) -> Result<Xml> {
        let top = self.document();
        let mut texts = top.children().filter(|node| node.kind() == Kind::Text).peekable();
        let has_space = texts.peek().is_some();
        if top.elements().count() != 1 || texts.any(|node| !trim(node.value()).is_empty()) {
            return Err(Error::malformed("a document must be exactly one element, with no text around it"));
        }
        drop(texts);
        if !has_space {
            return Ok(Xml(self));
        }
        let mut builder = Builder::new();
        top.children().filter(|node| node.kind() != Kind::Text).try_for_each(|node| builder.copy(node))?;
        Ok(Xml(builder.fragment()))
    }
}

/// A document: one element. `==` ignores prefixes and the order of attributes.
#[derive(Clone)]
pub struct Xml(Fragment);

impl Xml {
    /// Refuses a DTD, and so every entity but the five of XML itself.
    pub fn parse(text: &str) -> Result<Self> {
        parse::parse(text)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(&crate::decode(bytes, None)?)
    }

    /// An element that holds only `text`, or nothing.
    pub fn element(name: Name, text: &str) -> Result<Self> {
        let mut builder = Builder::new();
        builder.leaf(name, text)?;
        builder.finish()
    }

    /// The node above the root element.
    pub fn document(&self) -> Node<'_> {
        self.0.document()
    }

    pub fn root(&self) -> Node<'_> {
        self.document().elements().next().expect("a document has an element")
    }

    /// See [`Fragment::size`].
    pub fn size(&self) -> u64 {
        self.0.size()
    }

    pub fn print(&self, style: Style) -> Result<String> {
        self.0.print(style)
    }

    /// Whether the two are clones of one another, which is a quick way to know that they are equal.
    pub fn is_same(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    /// Shared by its clones, and by no other document while one of them lasts.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0.0).addr()
    }
}

impl PartialEq for Xml {
    fn eq(&self, other: &Self) -> bool {
        self.is_same(other) || alike(self.document(), other.document())
    }
}

impl Eq for Xml {}

fn alike(a: Node<'_>, b: Node<'_>) -> bool {
    let has =
        |wanted: Node<'_>| b.attribute_in(&wanted.name().namespace, wanted.local()) == Some(wanted.value());
    (a.kind(), a.name(), a.value()) == (b.kind(), b.name(), b.value())
        && a.attributes().count() == b.attributes().count()
        && a.attributes().all(has)
        && a.children().count() == b.children().count()
        && a.children().zip(b.children()).all(|(a, b)| alike(a, b))
}

impl Hash for Xml {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for node in self.document().descendants() {
            let attributes = node.attributes().map(|attribute| {
                let mut hasher = std::hash::DefaultHasher::new();
                attribute.value().hash(&mut hasher);
                hasher.finish()
            });
            (node.local(), node.value(), attributes.fold(0, u64::wrapping_add)).hash(state);
        }
    }
}

/// Compact, with no declaration and no limit. Parsing it gives the same tree.
impl fmt::Display for Xml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::write(f, self.document(), false)
    }
}

impl fmt::Debug for Xml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
