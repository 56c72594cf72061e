//! Changes to a document. Each gives a new one, in time that grows with the document's size.

use crate::xpath::{Host, Item, XPath};
use crate::{Builder, Error, ErrorKind, Kind, Node, Result, Xml, text};

#[derive(Debug, Clone, Copy)]
pub enum Content<'a> {
    Element(Node<'a>),
    Text(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    First,
    Last,
    Before,
    After,
}

/// Copies `content` to `target`, by the rules of WS-BPEL. An element replaces the attributes and children
/// of an element, and its name too if `rename`. Otherwise text replaces the content, and attributes stay.
pub fn set(xml: &Xml, target: Node<'_>, content: Content<'_>, rename: bool) -> Result<Xml> {
    let target = target.elements().find(|_| target.kind() == Kind::Document).unwrap_or(target);
    rewrite(xml.document(), &[target], &mut |builder, target| match (content, target.kind()) {
        (Content::Element(source), Kind::Element) => {
            builder.start_like(if rename { source } else { target })?;
            builder.copy_content(source).map(|()| builder.end())
        }
        _ if rename => Err(Error::new(
            ErrorKind::Mismatch,
            "only an element that is copied to an element can keep its name",
        )),
        (Content::Element(source), _) if source.is_nil() => Err(refusal("a nil element has no text to copy")),
        (Content::Element(source), _) => set_text(builder, target, &source.text()),
        (Content::Text(text), _) => set_text(builder, target, text),
    })
}

fn set_text(builder: &mut Builder, target: Node<'_>, text: &str) -> Result<()> {
    match target.kind() {
        Kind::Element => {
            start_with_attributes(builder, target)?;
            builder.text(text).map(|()| builder.end())
        }
        Kind::Attribute => builder.attribute(target.name(), text),
        Kind::Text => builder.text(text),
        _ => Err(refusal("only an element, an attribute or a text can be set")),
    }
}

/// Adds `contents` inside the element `target`, or beside it.
pub fn insert(xml: &Xml, target: Node<'_>, position: Position, contents: &[Content<'_>]) -> Result<Xml> {
    let is_inside = matches!(position, Position::First | Position::Last);
    if is_inside && !target.is_element() {
        return Err(refusal("only an element can be added to"));
    }
    if !is_inside && (target.is_in_tag() || !target.parent().is_some_and(Node::is_element)) {
        return Err(refusal("nothing can be added beside the root element or an attribute"));
    }
    let add = |builder: &mut Builder, at: Position| {
        contents.iter().filter(|_| at == position).try_for_each(|content| match *content {
            Content::Element(element) => builder.copy(element),
            Content::Text(text) => builder.text(text),
        })
    };
    rewrite(xml.document(), &[target], &mut |builder, target| {
        if !is_inside {
            add(builder, Position::Before)?;
            builder.copy_inner(target)?;
            return add(builder, Position::After);
        }
        start_with_attributes(builder, target)?;
        add(builder, Position::First)?;
        target.children().try_for_each(|child| builder.copy_inner(child))?;
        add(builder, Position::Last).map(|()| builder.end())
    })
}

/// Leaves out `targets`, which are nodes of `xml` in document order.
pub fn remove(xml: &Xml, targets: &[Node<'_>]) -> Result<Xml> {
    if targets.iter().any(|target| target.contains(xml.root())) {
        return Err(refusal("the root element cannot be removed"));
    }
    rewrite(xml.document(), targets, &mut |_, _| Ok(()))
}

/// Adds the elements, and perhaps the attribute, that the last steps of `path` name and do not find, and
/// then does as [`set`] with the last of them.
pub fn create<'a>(
    context: Node<'a>,
    path: &XPath,
    host: &dyn Host<'a>,
    content: Content<'_>,
    rename: bool,
) -> Result<Xml> {
    let (parent, missing) = path.missing(context, host)?;
    let parent = Item::Nodes(parent).single()?;
    if !parent.is_element() {
        return Err(refusal("what is missing can only be created inside an element"));
    }
    let grown = rewrite(context.top(), &[parent], &mut |builder, parent| {
        start_with_attributes(builder, parent)?;
        if let [(Kind::Attribute, name)] = &missing[..] {
            builder.attribute(name, "")?;
        }
        parent.children().try_for_each(|child| builder.copy_inner(child))?;
        let mut open = 1;
        for (kind, name) in &missing {
            match kind {
                Kind::Attribute if open > 1 => builder.attribute(name, "")?,
                Kind::Attribute => {}
                _ => {
                    let is_default = builder.lookup("") == name.namespace;
                    builder.start(if is_default { name.clone().with_prefix("") } else { name.clone() })?;
                    open += 1;
                }
            }
        }
        (0..open).for_each(|_| builder.end());
        Ok(())
    })?;
    // No element before the parent has changed, so it has kept its number.
    let number = context
        .top()
        .descendants()
        .filter(|node| node.is_element())
        .take_while(|&node| node < parent)
        .count();
    let parent = grown.document().descendants().filter(|node| node.is_element()).nth(number);
    let target = missing.iter().fold(parent, |above, (kind, name)| match kind {
        Kind::Attribute => above?.attributes().find(|attribute| attribute.name() == name),
        _ => above?.elements().last(),
    });
    set(&grown, target.ok_or_else(|| refusal("the path names nothing to create"))?, content, rename)
}

type Replace<'r> = &'r mut dyn FnMut(&mut Builder, Node<'_>) -> Result<()>;

/// A copy of the document `top` in which `replace` writes what stands for each of the sorted `targets`.
pub(crate) fn rewrite(top: Node<'_>, targets: &[Node<'_>], replace: Replace<'_>) -> Result<Xml> {
    if targets.iter().any(|target| target.top() != top || target.kind() == Kind::Namespace) {
        return Err(refusal("the path selects a namespace, or a node outside the XML that is being changed"));
    }
    let mut builder = Builder::new();
    top.children().try_for_each(|child| rewrite_node(&mut builder, child, targets, replace))?;
    builder.finish()
}

fn rewrite_node(
    builder: &mut Builder,
    node: Node<'_>,
    targets: &[Node<'_>],
    replace: Replace<'_>,
) -> Result<()> {
    let targets = &targets[targets.partition_point(|&target| target < node)..];
    match targets.first() {
        Some(&next) if next == node => replace(builder, node),
        Some(&next) if node.contains(next) => {
            builder.start_inner(node)?;
            for inner in node.attributes().chain(node.children()) {
                rewrite_node(builder, inner, targets, replace)?;
            }
            builder.end();
            Ok(())
        }
        _ => builder.copy_inner(node),
    }
}

fn start_with_attributes(builder: &mut Builder, element: Node<'_>) -> Result<()> {
    builder.start_inner(element)?;
    element.attributes().try_for_each(|attribute| builder.copy_inner(attribute))
}

fn refusal(message: &str) -> Error {
    Error::new(ErrorKind::Selection, text!("{message}"))
}
