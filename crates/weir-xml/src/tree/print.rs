//! From a tree to text.

use std::fmt::{self, Write};

use super::{Fragment, Kind, Node};
use crate::{Result, limits, namespace, trim};

#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    /// A line for each element, except among text, where white space has a meaning.
    pub indent: bool,
    /// Start with `<?xml version="1.0" encoding="UTF-8"?>`.
    pub declaration: bool,
}

impl Fragment {
    /// Fails as soon as the text passes the limit.
    pub fn print(&self, style: Style) -> Result<String> {
        let mut out = Capped(String::new());
        if style.declaration {
            out.0.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        }
        let printed = write(&mut out, self.document(), style.indent);
        limits::check_text(printed.map_or(usize::MAX, |()| out.0.len())).map(|()| out.0)
    }
}

struct Capped(String);

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > limits::TEXT_BYTES { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}

pub(super) fn write(out: &mut impl Write, document: Node<'_>, indent: bool) -> fmt::Result {
    let depth = (indent && can_indent(document)).then_some(0);
    for (position, child) in shown(document, depth).enumerate() {
        break_line(out, depth.filter(|_| position > 0))?;
        write_node(out, child, depth)?;
    }
    Ok(())
}

/// `depth` is given as long as the output is being indented.
fn write_node(out: &mut impl Write, node: Node<'_>, depth: Option<usize>) -> fmt::Result {
    match node.kind() {
        Kind::Text => return escape(out, node.value(), |byte| matches!(byte, b'&' | b'<' | b'>' | b'\r')),
        Kind::Comment => return write!(out, "<!--{}-->", node.value()),
        Kind::Instruction if node.value().is_empty() => return write!(out, "<?{}?>", node.local()),
        Kind::Instruction => return write!(out, "<?{} {}?>", node.local(), node.value()),
        _ => {}
    }
    write_name(out, "<", node)?;
    for (prefix, namespace) in node.declarations() {
        out.write_str(if prefix.is_empty() { " xmlns" } else { " xmlns:" })?;
        out.write_str(prefix)?;
        write_value(out, namespace)?;
    }
    for attribute in node.attributes() {
        write_name(out, " ", attribute)?;
        write_value(out, attribute.value())?;
    }
    if node.children().next().is_none() {
        return out.write_str("/>");
    }
    out.write_str(">")?;
    let depth = depth.filter(|_| can_indent(node));
    let inner = depth.map(|depth| depth + 1);
    for child in shown(node, inner) {
        break_line(out, inner)?;
        write_node(out, child, inner)?;
    }
    break_line(out, depth)?;
    write_name(out, "</", node)?;
    out.write_str(">")
}

fn can_indent(node: Node<'_>) -> bool {
    node.elements().next().is_some()
        && node.attribute_in(namespace::XML, "space") != Some("preserve")
        && node.children().all(|child| child.kind() != Kind::Text || trim(child.value()).is_empty())
}

fn shown(parent: Node<'_>, depth: Option<usize>) -> impl Iterator<Item = Node<'_>> {
    parent.children().filter(move |child| depth.is_none() || child.kind() != Kind::Text)
}

fn break_line(out: &mut impl Write, depth: Option<usize>) -> fmt::Result {
    depth.map_or(Ok(()), |depth| write!(out, "\n{:1$}", "", depth * 2))
}

fn write_name(out: &mut impl Write, before: &str, node: Node<'_>) -> fmt::Result {
    let name = node.name();
    out.write_str(before)?;
    if !name.prefix.is_empty() {
        out.write_str(&name.prefix)?;
        out.write_str(":")?;
    }
    out.write_str(&name.local)
}

fn write_value(out: &mut impl Write, value: &str) -> fmt::Result {
    out.write_str("=\"")?;
    escape(out, value, |byte| matches!(byte, b'&' | b'<' | b'"' | b'\t' | b'\n' | b'\r'))?;
    out.write_str("\"")
}

fn escape(out: &mut impl Write, mut text: &str, is_special: impl Fn(u8) -> bool) -> fmt::Result {
    while let Some(at) = text.bytes().position(&is_special) {
        out.write_str(&text[..at])?;
        match text.as_bytes()[at] {
            b'&' => out.write_str("&amp;"),
            b'<' => out.write_str("&lt;"),
            b'>' => out.write_str("&gt;"),
            b'"' => out.write_str("&quot;"),
            other => write!(out, "&#{other};"),
        }?;
        text = &text[at + 1..];
    }
    out.write_str(text)
}
