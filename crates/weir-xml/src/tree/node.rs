//! A place in a tree, and the ways to move from it.

use std::cmp::Ordering;
use std::iter::successors;
use std::ops::Range;
use std::{fmt, ptr};

use super::{Builder, Entry, Kind, Tree, Xml};
use crate::{Name, Result, Text, namespace, text, trim};

static NO_NAME: Name = Name { namespace: Text::new(), local: Text::new(), prefix: Text::new() };

/// `==` is identity, and `<` is document order.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: u32,
    document: u16,
    /// For a namespace node, which has no entry of its own: its number, from 1, in the element at `index`.
    binding: u16,
}

impl<'a> Node<'a> {
    pub(super) fn top_of(tree: &'a Tree) -> Self {
        Self { tree, index: 0, document: 0, binding: 0 }
    }

    /// This node in the document numbered `document`. A path that sees several documents orders them by
    /// their numbers, which also keep two clones of one tree apart. The default is 0.
    #[must_use]
    pub fn in_document(self, document: u16) -> Self {
        Self { document, ..self }
    }

    pub(super) fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, binding: 0, ..self }
    }

    /// The positions of the entries inside this node.
    fn inside(self) -> Range<u32> {
        self.index + 1..if self.binding == 0 { self.entry().end } else { self.index + 1 }
    }

    pub fn kind(self) -> Kind {
        if self.binding == 0 { self.entry().kind } else { Kind::Namespace }
    }

    pub fn is_element(self) -> bool {
        self.kind() == Kind::Element
    }

    /// Whether it belongs to its parent's tag, rather than to its children.
    pub(crate) fn is_in_tag(self) -> bool {
        matches!(self.kind(), Kind::Attribute | Kind::Namespace)
    }

    /// Empty for a document, a text, a comment and a namespace node.
    pub fn name(self) -> &'a Name {
        self.entry().name.as_deref().filter(|_| self.binding == 0).unwrap_or(&NO_NAME)
    }

    /// The local part of the name. For a namespace node, the prefix.
    pub fn local(self) -> &'a str {
        self.bound().map_or(&self.name().local, |(prefix, _)| prefix)
    }

    /// Whether it is an element of this name.
    pub fn is(self, namespace: &str, local: &str) -> bool {
        self.is_element() && self.name().is(namespace, local)
    }

    /// The node's own text, which a document and an element do not have.
    pub fn value(self) -> &'a str {
        self.bound().map_or(&self.entry().text, |(_, namespace)| namespace)
    }

    fn bound(self) -> Option<(&'a str, &'a str)> {
        let position = usize::from(self.binding.checked_sub(1)?);
        Some(self.at(self.index).namespaces().get(position).copied().unwrap_or(("xml", namespace::XML)))
    }

    /// The string value: all the text inside the node.
    pub fn text(self) -> Text {
        match self.kind() {
            Kind::Document | Kind::Element => {
                let mut texts = self.descendants().filter(|node| node.kind() == Kind::Text);
                let mut all = texts.next().map(|first| first.entry().text.clone()).unwrap_or_default();
                texts.for_each(|more| all.push_str(more.value()));
                all
            }
            Kind::Namespace => self.value().into(),
            _ => self.entry().text.clone(),
        }
    }

    /// How many nodes it is made of, itself included.
    pub fn extent(self) -> u64 {
        self.inside().len() as u64 + 1
    }

    pub fn parent(self) -> Option<Self> {
        match self.binding {
            0 => (self.index > 0).then(|| self.at(self.entry().parent)),
            _ => Some(self.at(self.index)),
        }
    }

    /// The document node of its tree.
    pub fn top(self) -> Self {
        self.at(0)
    }

    /// The node itself, its parent, and so on.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.parent())
    }

    /// Whether `other` is this node or lies inside it.
    pub fn contains(self, other: Self) -> bool {
        self == other || self.top() == other.top() && (self.index..self.inside().end).contains(&other.index)
    }

    /// The declarations and attributes, as they are stored.
    pub(super) fn tag(self) -> impl Iterator<Item = Self> {
        self.inside().map(move |index| self.at(index)).take_while(|node| node.is_in_tag())
    }

    pub fn attributes(self) -> impl Iterator<Item = Self> {
        self.tag().filter(|node| node.kind() == Kind::Attribute)
    }

    /// The value of an attribute that has no namespace.
    pub fn attribute(self, local: &str) -> Option<&'a str> {
        self.attribute_in("", local)
    }

    pub fn attribute_in(self, namespace: &str, local: &str) -> Option<&'a str> {
        self.attributes().find(|node| node.name().is(namespace, local)).map(Self::value)
    }

    /// Whether it has `xsi:nil="true"`.
    pub fn is_nil(self) -> bool {
        matches!(self.attribute_in(namespace::XSI, "nil").map(trim), Some("true" | "1"))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        successors(self.descendants().next(), |node| node.next_sibling())
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|node| node.is_element())
    }

    /// The child elements of one name.
    pub fn named(self, namespace: &str, local: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |node| node.is(namespace, local))
    }

    fn content_in(self, range: Range<u32>) -> impl DoubleEndedIterator<Item = Self> {
        range.map(move |index| self.at(index)).filter(|node| !node.is_in_tag())
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.content_in(self.inside())
    }

    pub fn next_sibling(self) -> Option<Self> {
        let parent = self.parent().filter(|_| !self.is_in_tag())?;
        (self.entry().end < parent.entry().end).then(|| self.at(self.entry().end))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        let parent = self.parent().filter(|_| !self.is_in_tag())?;
        let before = self.at(self.index - 1).lineage().take_while(|node| node.index != parent.index);
        before.last().filter(|node| !node.is_in_tag())
    }

    pub(crate) fn following(self) -> impl Iterator<Item = Self> {
        self.content_in(self.inside().end..self.top().inside().end)
    }

    /// Nearest first.
    pub(crate) fn preceding(self) -> impl Iterator<Item = Self> {
        self.content_in(0..self.index).rev().filter(move |node| node.entry().end <= self.index)
    }

    pub(crate) fn namespace_nodes(self) -> impl Iterator<Item = Self> {
        let count = if self.is_element() { self.namespaces().len() as u16 + 1 } else { 0 };
        (1..=count).map(move |binding| Self { binding, ..self })
    }

    /// The prefixes that this element itself declares, each with its namespace.
    pub fn declarations(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.tag().filter(|node| node.kind() == Kind::Namespace).map(|node| (node.local(), node.value()))
    }

    /// Every prefix in scope but `xml`, with its namespace. The default namespace has the empty prefix.
    pub fn namespaces(self) -> Vec<(&'a str, &'a str)> {
        let mut found: Vec<(&str, &str)> = Vec::new();
        for declared in self.lineage().flat_map(Self::declarations) {
            if found.iter().all(|nearer| nearer.0 != declared.0) {
                found.push(declared);
            }
        }
        found.retain(|&(prefix, namespace)| !namespace.is_empty() && prefix != "xml");
        found
    }

    /// The namespace that `prefix` stands for here.
    pub fn lookup(self, prefix: &str) -> Option<Text> {
        let mut declarations =
            self.lineage().flat_map(Self::tag).filter(|node| node.kind() == Kind::Namespace);
        let nearest = declarations.find(|node| node.local() == prefix)?;
        Some(nearest.entry().text.clone()).filter(|namespace| !namespace.is_empty())
    }

    /// Reads a name that is written in a value here. Without a prefix it takes the default namespace.
    pub fn resolve(self, written: &str) -> Result<Name> {
        Name::parse(trim(written), |prefix| self.lookup(prefix)).map_err(|error| error.at(self))
    }

    /// A copy of this element as a document, with the namespaces that are in scope here.
    pub fn to_xml(self) -> Result<Xml> {
        let mut builder = Builder::new();
        builder.copy(self)?;
        builder.finish()
    }

    /// Where it was in the parsed text: the start tag for an element and its attributes.
    pub fn span(self) -> Range<usize> {
        self.entry().origin.start as usize..self.entry().origin.end as usize
    }

    /// Where the value of the attribute written as `name` is, given the text that was parsed.
    pub fn attribute_span(self, source: &str, name: &str) -> Option<Range<usize>> {
        let Range { start: mut at, end } = self.span();
        loop {
            let rest = source.get(at..end)?;
            let open = rest.find(['"', '\''])?;
            let close = open + 1 + rest[open + 1..].find(&rest[open..=open])?;
            if crate::words(trim(&rest[..open]).trim_end_matches('=')).last() == Some(name) {
                return Some(at + open + 1..at + close);
            }
            at += close + 1;
        }
    }

    /// From 1. A node that was built, not parsed, has none.
    pub fn line(self) -> Option<u32> {
        Some(self.entry().origin.line).filter(|&line| line > 0)
    }

    /// A path to the node for people to read, such as `/order/item[2]/@sku`.
    pub fn path(self) -> Text {
        let Some(parent) = self.parent() else { return "/".into() };
        let above = if parent.index == 0 { Text::new() } else { parent.path() };
        let name = self.name().written();
        match self.kind() {
            Kind::Attribute => text!("{above}/@{name}"),
            Kind::Element => {
                let namesakes = || parent.named(&self.name().namespace, self.local());
                match namesakes().nth(1) {
                    Some(_) => text!("{above}/{name}[{}]", namesakes().take_while(|&n| n <= self).count()),
                    None => text!("{above}/{name}"),
                }
            }
            _ => text!("{above}/node()"),
        }
    }

    /// A name that no other node of the numbered documents has.
    pub(crate) fn id(self) -> Text {
        text!("d{}n{}b{}", self.document, self.index, self.binding)
    }

    fn place(self) -> (u16, *const Tree, u32, u16) {
        (self.document, ptr::from_ref(self.tree), self.index, self.binding)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.place() == other.place()
    }
}

impl Eq for Node<'_> {}

impl PartialOrd for Node<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Node<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.place().cmp(&other.place())
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path())
    }
}
