//! Reading the elements of a process, and saying what is wrong with one.

use weir_model::{Code, Diagnostic, Report, Span};
use weir_value::{Text, text};
use weir_xml::{Error, ErrorKind, Node, trim};

use super::is_bpel;

pub(super) const ACTIVITIES: [&str; 21] = [
    "assign",
    "compensate",
    "compensateScope",
    "empty",
    "exit",
    "extensionActivity",
    "flow",
    "forEach",
    "if",
    "invoke",
    "pick",
    "receive",
    "repeatUntil",
    "reply",
    "rethrow",
    "scope",
    "sequence",
    "throw",
    "validate",
    "wait",
    "while",
];

/// An element that has passed the grammar.
pub(super) trait Element<'a>: Copy {
    fn all(self, local: &'static str) -> impl Iterator<Item = Node<'a>>;

    fn child(self, local: &'static str) -> Option<Node<'a>> {
        self.all(local).next()
    }

    /// The `item`s in the child `list`.
    fn listed(self, list: &'static str, item: &'static str) -> impl Iterator<Item = Node<'a>> {
        self.all(list).flat_map(move |list| list.all(item))
    }

    fn activities(self) -> impl Iterator<Item = Node<'a>>;

    /// The process's own elements below this one. A literal may hold some that only look like them.
    fn inside(self) -> impl Iterator<Item = Node<'a>>;

    /// Empty if the attribute is missing.
    fn word(self, attribute: &str) -> &'a str;

    fn flag(self, attribute: &str) -> Option<bool> {
        Some(self.word(attribute)).filter(|word| !word.is_empty()).map(|word| word == "yes")
    }

    fn is_yes(self, attribute: &str) -> bool {
        self.flag(attribute) == Some(true)
    }
}

impl<'a> Element<'a> for Node<'a> {
    fn all(self, local: &'static str) -> impl Iterator<Item = Self> {
        self.elements().filter(move |child| child.local() == local && is_bpel(child.name()))
    }

    fn activities(self) -> impl Iterator<Item = Self> {
        self.elements().filter(|child| is_activity(*child))
    }

    fn inside(self) -> impl Iterator<Item = Self> {
        let mut opaque: Option<Self> = None;
        self.descendants().filter(move |&node| {
            if !node.is_element() || opaque.is_some_and(|outer| outer.contains(node)) {
                return false;
            }
            let is_own = is_bpel(node.name());
            let is_ignored =
                node.parent().is_some_and(|parent| parent.local() == "empty") && is_activity(node);
            if !is_own || is_ignored || matches!(node.local(), "literal" | "documentation") {
                opaque = Some(node);
            }
            is_own && !is_ignored
        })
    }

    fn word(self, attribute: &str) -> &'a str {
        trim(self.attribute(attribute).unwrap_or_default())
    }
}

pub(super) fn is_activity(node: Node<'_>) -> bool {
    is_bpel(node.name()) && ACTIVITIES.contains(&node.local())
}

/// The elements around `node`, innermost first.
pub(super) fn around(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.lineage().skip(1).filter(|outer| outer.is_element())
}

/// The text of an expression or a query, without that of any `documentation` in it.
pub(super) fn own_text(node: Node<'_>) -> Text {
    let texts = node.children().filter(|child| child.kind() == weir_xml::Kind::Text);
    trim(&texts.map(Node::value).collect::<String>()).into()
}

pub(super) fn span(node: Node<'_>) -> Span {
    node.span().into()
}

pub(super) fn code_of(error: &Error, otherwise: Code) -> Code {
    match error.kind() {
        ErrorKind::TooLarge => Code::OverLimit,
        ErrorKind::Unsupported => Code::Unsupported,
        _ => otherwise,
    }
}

/// `rule` is the number that the standard gives to its static check.
pub(super) trait Rules {
    fn refuse(&mut self, node: Node<'_>, rule: &str, message: impl Into<Text>) -> &mut Diagnostic;

    /// For a rule that deployed processes are known to break.
    fn warn(&mut self, node: Node<'_>, rule: &str, message: impl Into<Text>) -> &mut Diagnostic;

    /// Reports an error of the XML library at `node`.
    fn accept<T>(&mut self, node: Node<'_>, rule: &str, result: weir_xml::Result<T>) -> Option<T>;
}

fn citing(rule: &str, message: Text) -> Text {
    if rule.is_empty() { message } else { text!("{rule}: {message}") }
}

impl Rules for Report {
    fn refuse(&mut self, node: Node<'_>, rule: &str, message: impl Into<Text>) -> &mut Diagnostic {
        self.add(Code::InvalidImport, span(node), citing(rule, message.into()))
    }

    fn warn(&mut self, node: Node<'_>, rule: &str, message: impl Into<Text>) -> &mut Diagnostic {
        self.add(Code::Suspicious, span(node), citing(rule, message.into()))
    }

    fn accept<T>(&mut self, node: Node<'_>, rule: &str, result: weir_xml::Result<T>) -> Option<T> {
        let report = |error: Error| {
            let message = if error.file().is_some() { text!("{error}") } else { error.message().into() };
            let code = code_of(&error, Code::InvalidImport);
            self.add(code, span(node), citing(if code == Code::InvalidImport { rule } else { "" }, message));
        };
        result.map_err(report).ok()
    }
}
