//! The one way to make a tree. It declares whatever namespaces the names need and refuses what XML cannot
//! hold, so every tree prints as well-formed XML just as it stands.

use std::sync::Arc;

use super::{Entry, Fragment, Kind, Node, Origin, Tree, Xml};
use crate::{Error, Name, Result, Text, is_local_name, limits, namespace, text};

const NODE_OVERHEAD: usize = 48;

pub struct Builder {
    tree: Tree,
    /// The document, and the elements that have not ended.
    open: Vec<usize>,
    /// The declarations of the open elements.
    scope: Vec<usize>,
    pub(super) origin: Origin,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Builder {
    pub fn new() -> Self {
        let origin = Origin::default();
        let mut entries = Vec::with_capacity(8);
        entries.push(Entry {
            kind: Kind::Document,
            parent: 0,
            end: 1,
            name: None,
            text: Text::new(),
            origin,
        });
        Self { tree: Tree { entries, size: 0 }, open: vec![0], scope: Vec::new(), origin }
    }

    pub fn start(&mut self, mut name: Name) -> Result<()> {
        check_name(&name)?;
        if name.namespace == namespace::XML {
            name.prefix = "xml".into();
        } else if name.namespace.is_empty() || matches!(name.prefix.as_str(), "xml" | "xmlns") {
            name.prefix.clear();
        }
        self.start_shared(Arc::new(name))
    }

    /// Starts an element with the name of `element`.
    pub fn start_like(&mut self, element: Node<'_>) -> Result<()> {
        self.start_shared(element.entry().name.clone().unwrap_or_default())
    }

    fn start_shared(&mut self, name: Arc<Name>) -> Result<()> {
        self.open_element(Arc::clone(&name))?;
        self.bind(&name.prefix, &name.namespace)
    }

    pub(super) fn open_element(&mut self, name: Arc<Name>) -> Result<()> {
        if self.open.len() > limits::DEPTH {
            return Err(Error::too_large(text!("elements nest over the limit of {} levels", limits::DEPTH)));
        }
        self.push(Kind::Element, Some(name), Text::new())?;
        self.open.push(self.tree.entries.len() - 1);
        Ok(())
    }

    pub fn end(&mut self) {
        let element = self.current();
        self.tree.entries[element].end = self.tree.entries.len() as u32;
        self.open.truncate((self.open.len() - 1).max(1));
        self.scope.truncate(self.scope.partition_point(|&declaration| declaration < element));
    }

    /// A whole element that holds only text.
    pub fn leaf(&mut self, name: Name, text: &str) -> Result<()> {
        self.start(name)?;
        self.text(text)?;
        self.end();
        Ok(())
    }

    /// Declares a prefix on the element just started, unless its tag already uses that prefix.
    pub fn declare(&mut self, prefix: &str, namespace: &str) -> Result<()> {
        if self.lookup(prefix) == namespace {
            return Ok(());
        }
        self.check_in_tag("a namespace")?;
        check_characters(namespace)?;
        let is_prefix = is_local_name(prefix) && !matches!(prefix, "xml" | "xmlns") && !namespace.is_empty();
        if !(is_prefix || prefix.is_empty()) || matches!(namespace, namespace::XML | namespace::XMLNS) {
            return Err(Error::malformed(text!("`{prefix:.80}` cannot stand for `{namespace:.80}`")));
        }
        if self.tag_uses(prefix) { Ok(()) } else { self.bind(prefix, namespace) }
    }

    /// Declares all that is in scope at `element`, since its values may hold prefixed names.
    pub fn declare_like(&mut self, element: Node<'_>) -> Result<()> {
        element.namespaces().into_iter().try_for_each(|(prefix, namespace)| self.declare(prefix, namespace))
    }

    fn bind(&mut self, prefix: &str, namespace: &str) -> Result<()> {
        if self.lookup(prefix) == namespace { Ok(()) } else { self.push_declaration(prefix, namespace) }
    }

    pub(super) fn push_declaration(&mut self, prefix: &str, namespace: &str) -> Result<()> {
        check_count(self.scope.len(), "namespace declarations in scope")?;
        self.scope.push(self.tree.entries.len());
        self.push(Kind::Namespace, Some(Arc::new(Name::new("", prefix))), namespace.into())
    }

    /// The namespace of `prefix` at this point. Empty for none.
    pub fn lookup(&self, prefix: &str) -> &str {
        let nearest = self.declarations().find(|&(declared, _)| declared == prefix);
        nearest.map_or(if prefix == "xml" { namespace::XML } else { "" }, |(_, namespace)| namespace)
    }

    fn declarations(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.scope.iter().rev().map(|&index| &self.tree.entries[index]);
        entries.filter_map(|entry| Some((entry.name.as_ref()?.local.as_str(), entry.text.as_str())))
    }

    fn tag_uses(&self, prefix: &str) -> bool {
        self.tree.entries[self.current()..].iter().any(|entry| {
            entry.name.as_ref().is_some_and(|name| match entry.kind {
                Kind::Namespace => name.local == prefix,
                Kind::Attribute => !prefix.is_empty() && name.prefix == prefix,
                _ => name.prefix == prefix,
            })
        })
    }

    /// A prefix that stands for the namespace of `name` in the element just started, declared if need be.
    pub fn prefix_for(&mut self, name: &Name) -> Result<Text> {
        match name.namespace.as_str() {
            "" => return Ok(Text::new()),
            namespace::XML => return Ok("xml".into()),
            _ => {}
        }
        let fits = |prefix: &str| !prefix.is_empty() && self.lookup(prefix) == name.namespace;
        let declared =
            self.declarations().filter(|&(_, bound)| bound == name.namespace).map(|(prefix, _)| prefix);
        if let Some(prefix) = [name.prefix.as_str()].into_iter().chain(declared).find(|prefix| fits(prefix)) {
            return Ok(prefix.into());
        }
        let mut wishes = [name.prefix.clone()].into_iter().chain((1..).map(|number| text!("ns{number}")));
        let is_free =
            |prefix: &Text| !prefix.is_empty() && prefix != "xmlns" && self.lookup(prefix).is_empty();
        let prefix = wishes.find(is_free).unwrap_or_default();
        self.push_declaration(&prefix, &name.namespace).map(|()| prefix)
    }

    /// Adds an attribute to the element just started, or replaces the one of that name.
    pub fn attribute(&mut self, name: &Name, value: &str) -> Result<()> {
        self.check_in_tag("an attribute")?;
        check_name(name)?;
        check_characters(value)?;
        if name.is("", "xmlns") {
            return Err(Error::malformed("`xmlns` declares a namespace, and cannot be an attribute"));
        }
        let element = self.current();
        let is_namesake =
            |entry: &Entry| entry.kind == Kind::Attribute && entry.name.as_deref() == Some(name);
        if let Some(entry) = self.tree.entries[element..].iter_mut().find(|entry| is_namesake(entry)) {
            self.tree.size -= entry.text.len() as u64;
            entry.text = value.into();
            return self.grow(value.len());
        }
        let name = name.clone().with_prefix(self.prefix_for(name)?);
        self.push_attribute(Arc::new(name), value.into())
    }

    pub(super) fn push_attribute(&mut self, name: Arc<Name>, value: Text) -> Result<()> {
        let element = self.current();
        let declared = self.scope.len() - self.scope.partition_point(|&declaration| declaration < element);
        check_count(self.tree.entries.len() - element - 1 - declared, "attributes of one element")?;
        self.push(Kind::Attribute, Some(name), value)
    }

    pub fn text(&mut self, text: &str) -> Result<()> {
        check_characters(text)?;
        self.push_text(text.into())
    }

    pub(super) fn push_text(&mut self, text: Text) -> Result<()> {
        let parent = self.current() as u32;
        match self.tree.entries.last_mut() {
            _ if text.is_empty() => Ok(()),
            Some(last) if last.kind == Kind::Text && last.parent == parent => {
                last.text.push_str(&text);
                last.origin.end = last.origin.end.max(self.origin.end);
                self.grow(text.len())
            }
            _ => self.push(Kind::Text, None, text),
        }
    }

    pub fn comment(&mut self, text: &str) -> Result<()> {
        check_characters(text)?;
        if text.contains("--") || text.ends_with('-') {
            return Err(Error::malformed("a comment cannot hold `--` or end in `-`"));
        }
        self.push(Kind::Comment, None, with_line_feeds(text))
    }

    pub fn instruction(&mut self, target: &str, data: &str) -> Result<()> {
        check_characters(data)?;
        if !is_local_name(target) || target.eq_ignore_ascii_case("xml") || data.contains("?>") {
            return Err(Error::malformed(text!("`<?{target:.40} {data:.40}?>` is not an instruction")));
        }
        let data = with_line_feeds(data.trim_start_matches(crate::is_space));
        self.push(Kind::Instruction, Some(Arc::new(Name::new("", target))), data)
    }

    /// Adds a node with all that is inside it.
    pub fn copy(&mut self, node: Node<'_>) -> Result<()> {
        if !node.is_element() {
            return self.copy_inner(node);
        }
        self.start_like(node)?;
        self.copy_content(node)?;
        self.end();
        Ok(())
    }

    /// Gives the element just started the namespaces, attributes and children of `element`.
    pub fn copy_content(&mut self, element: Node<'_>) -> Result<()> {
        self.declare_like(element)?;
        element.attributes().chain(element.children()).try_for_each(|node| self.copy_inner(node))
    }

    /// As [`copy`](Self::copy), where what the node inherits has been declared.
    pub(crate) fn copy_inner(&mut self, node: Node<'_>) -> Result<()> {
        let entry = node.entry();
        match node.kind() {
            Kind::Document => node.children().try_for_each(|child| self.copy_inner(child)),
            Kind::Element => {
                self.start_inner(node)?;
                for attribute in node.attributes() {
                    let name = attribute.entry().name.clone().unwrap_or_default();
                    match name.prefix.is_empty() || self.lookup(&name.prefix) == name.namespace {
                        true => self.push(Kind::Attribute, Some(name), attribute.text())?,
                        false => self.attribute(&name, attribute.value())?,
                    }
                }
                node.children().try_for_each(|child| self.copy_inner(child))?;
                self.end();
                Ok(())
            }
            Kind::Namespace => self.declare(node.local(), node.value()),
            Kind::Attribute => self.attribute(node.name(), node.value()),
            Kind::Text => self.push_text(entry.text.clone()),
            Kind::Comment | Kind::Instruction => {
                self.push(entry.kind, entry.name.clone(), entry.text.clone())
            }
        }
    }

    /// Starts an element with the name and the own declarations of `element`.
    pub(crate) fn start_inner(&mut self, element: Node<'_>) -> Result<()> {
        self.start_like(element)?;
        element.declarations().try_for_each(|(prefix, namespace)| self.declare(prefix, namespace))
    }

    pub fn fragment(mut self) -> Fragment {
        for _ in 0..self.open.len() {
            self.end();
        }
        Fragment(Arc::new(self.tree))
    }

    /// Ends what is still open. Fails unless that makes one element.
    pub fn finish(self) -> Result<Xml> {
        self.fragment().into_xml()
    }

    pub(super) fn is_at_top(&self) -> bool {
        self.open.len() == 1
    }

    fn current(&self) -> usize {
        self.open[self.open.len() - 1]
    }

    fn check_in_tag(&self, what: &str) -> Result<()> {
        let (element, last) = (self.current(), self.tree.entries.len() - 1);
        let Entry { kind, parent, .. } = self.tree.entries[last];
        let follows_tag = matches!(kind, Kind::Attribute | Kind::Namespace) && parent as usize == element;
        match element > 0 && (last == element || follows_tag) {
            true => Ok(()),
            false => Err(Error::malformed(text!("{what} must be in an element, before its children"))),
        }
    }

    pub(super) fn push(&mut self, kind: Kind, name: Option<Arc<Name>>, text: Text) -> Result<()> {
        self.grow(NODE_OVERHEAD + name.as_ref().map_or(0, |name| name.local.len()) + text.len())?;
        let (parent, end) = (self.current() as u32, self.tree.entries.len() as u32 + 1);
        self.tree.entries.push(Entry { kind, parent, end, name, text, origin: self.origin });
        Ok(())
    }

    fn grow(&mut self, bytes: usize) -> Result<()> {
        self.tree.size += bytes as u64;
        match self.tree.size <= limits::SIZE {
            true => Ok(()),
            false => Err(Error::too_large(text!("the XML is over the limit of {} MiB", limits::SIZE >> 20))),
        }
    }
}

fn check_count(count: usize, what: &str) -> Result<()> {
    match count < limits::ATTRIBUTES {
        true => Ok(()),
        false => Err(Error::too_large(text!("the {what} are over the limit of {}", limits::ATTRIBUTES))),
    }
}

fn check_name(name: &Name) -> Result<()> {
    let has_good_prefix = name.prefix.is_empty() || is_local_name(&name.prefix);
    match is_local_name(&name.local) && has_good_prefix && name.namespace != namespace::XMLNS {
        true => check_characters(&name.namespace),
        false => Err(Error::malformed(text!("`{:.80}` is not an XML name", name.written()))),
    }
}

fn check_characters(text: &str) -> Result<()> {
    match text.chars().find(|&c| c < ' ' && !crate::is_space(c) || matches!(c, '\u{fffe}' | '\u{ffff}')) {
        Some(c) => Err(Error::malformed(text!("XML cannot hold the character U+{:04X}", c as u32))),
        None => Ok(()),
    }
}

/// As a parser would read it: these places have no way to escape a carriage return.
fn with_line_feeds(text: &str) -> Text {
    text.replace("\r\n", "\n").replace('\r', "\n").into()
}
