//! XPath stays XPath. It becomes a call of one of Weir's XML functions, with the variables that it reads.

use std::collections::BTreeMap;
use std::ops::Range;

use weir_model::{Code, Expression};
use weir_value::{Text, text};
use weir_xml::xpath::{Path, Reference, XPath};
use weir_xml::{Node, trim};

use super::element::{Rules, own_text, span};
use super::faults::failing;
use super::is_bpel;
use super::translator::{Translator, literal, name};
use super::variables::{Slot, Type};
use crate::write::{is_word, quoted};

const ODE: &str = "http://www.apache.org/ode/type/extension";

/// A path, with the options that it needs.
#[derive(Clone, Default)]
pub(super) struct Selector {
    pub path: Text,
    pub options: Vec<(&'static str, Text)>,
}

/// A path that is applied to `context`, which may be `null`.
pub(super) struct Selection {
    pub context: Text,
    pub selector: Selector,
}

/// An expression for an object.
pub(super) fn object<'k>(members: impl IntoIterator<Item = (&'k str, Text)>) -> Text {
    let member = |(name, value): (&str, Text)| {
        text!("{}: {value}", if is_word(name) { name.into() } else { quoted(name) })
    };
    text!("{{{}}}", members.into_iter().map(member).collect::<Vec<_>>().join(", "))
}

impl Selector {
    pub(super) fn itself() -> Self {
        Self { path: ".".into(), options: Vec::new() }
    }

    /// `function(subject, path, ...between, options)`
    pub(super) fn call(&self, function: &str, subject: &str, between: Option<&str>) -> Text {
        // XPath is full of single quotes, which are easier to read between double ones.
        let is_plain =
            !self.path.contains(|character: char| character.is_control() || "\"\\{".contains(character));
        let path = if is_plain && self.path.contains('\'') {
            text!("\"{}\"", self.path)
        } else {
            quoted(&self.path)
        };
        let options = (!self.options.is_empty()).then(|| object(self.options.iter().cloned()));
        let arguments = [Some(subject), Some(&path), between, options.as_deref()];
        text!("{function}({})", arguments.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl Selection {
    /// Fails unless it is exactly one item.
    pub(super) fn one(&self) -> Text {
        self.selector.call("xpathOne", &self.context, None)
    }

    /// Nodes come as a list.
    pub(super) fn all(&self) -> Text {
        self.selector.call("xpath", &self.context, None)
    }
}

/// What is between the quotes, if `text` is nothing but a string.
pub(super) fn string_literal(text: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| {
        trim(text).strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote))
    })
}

fn constant(text: &str) -> Option<Text> {
    match text {
        "true()" => Some("true".into()),
        "false()" => Some("false".into()),
        _ => string_literal(text).map(quoted).or_else(|| {
            text.parse::<i64>().ok().filter(|_| !text.starts_with('+')).map(|whole| text!("{whole}"))
        }),
    }
}

impl<'a> Translator<'a, '_> {
    /// The value of the expression in `node`, which must be one item.
    pub(super) fn value(&mut self, node: Node<'a>) -> Option<Text> {
        let text = own_text(node);
        self.without_xpath(node, &text).or_else(|| Some(self.selection(node, &text)?.one()))
    }

    /// The same, as a value of a built-in type.
    pub(super) fn typed(&mut self, node: Node<'a>, builtin: &str) -> Option<Text> {
        let text = own_text(node);
        let value =
            self.without_xpath(node, &text).or_else(|| Some(self.converted(node, &text, "string")?.all()))?;
        Some(text!("xsdValue({value}, '{builtin}', 'invalidExpressionValue')"))
    }

    pub(super) fn condition(&mut self, node: Node<'a>) -> Option<Expression> {
        let text = own_text(node);
        let plain =
            matches!(&*text, "" | "true()" | "false()").then(|| self.without_xpath(node, &text)).flatten();
        Some(Expression(name(plain.or_else(|| Some(self.converted(node, &text, "boolean")?.all()))?, node)))
    }

    fn without_xpath(&mut self, node: Node<'_>, text: &str) -> Option<Text> {
        if !text.is_empty() {
            return constant(text);
        }
        let message = text!("<{}> is empty", node.local());
        self.report.warn(node, "", text!("{message}, so it fails when it is evaluated"));
        Some(failing("subLanguageExecutionFault", &message))
    }

    fn converted(&mut self, node: Node<'a>, text: &str, function: &str) -> Option<Selection> {
        let mut selection = self.selection(node, text)?;
        selection.selector.path = text!("{function}({})", selection.selector.path);
        Some(selection)
    }

    /// An expression has no context node.
    pub(super) fn selection(&mut self, node: Node<'a>, text: &str) -> Option<Selection> {
        Some(Selection { context: "null".into(), selector: self.selector(node, node, text)? })
    }

    /// `query` may stand in another file, so mistakes are reported at `node`.
    pub(super) fn query(&mut self, node: Node<'a>, query: Node<'a>) -> Option<Selector> {
        let text = own_text(query);
        // By the standard `/a` is the part's own element. ODE's samples mean a child of it.
        let is_plain = |character: char| character.is_alphanumeric() || "/:@_-.".contains(character);
        let is_doubtful =
            text.len() > 1 && text.starts_with('/') && !text.starts_with("//") && text.chars().all(is_plain);
        self.selector(node, query, &if is_doubtful { text!("{text} | .{text}") } else { text })
    }

    /// What `query` finds in the slot, or all of it.
    pub(super) fn queried(&mut self, node: Node<'a>, slot: &Slot, query: Option<Node<'a>>) -> Option<Text> {
        let Some(query) = query else { return Some(slot.value()) };
        Some(Selection { context: slot.element(), selector: self.query(node, query)? }.one())
    }

    pub(super) fn report_path(&mut self, node: Node<'_>, text: &str) -> Option<Path> {
        let explain = |error: weir_xml::Error| {
            let message = text!("`{text:.80}` is not XPath 1.0: {}", error.message());
            self.report.add(super::element::code_of(&error, Code::BadExpression), span(node), message);
        };
        Path::parse(text).map_err(explain).ok()
    }

    /// `text` has the prefixes of `place`. Calls of BPEL's functions are worked out first, and become variables.
    pub(super) fn selector(&mut self, node: Node<'a>, place: Node<'a>, text: &str) -> Option<Selector> {
        let bound = self.report_path(node, text)?.bind(|prefix| place.lookup(prefix));
        let xpath = self.report.accept(node, "", bound)?;
        let (mut path, mut variables) = (String::from(text), BTreeMap::new());
        let mut lifted: Vec<Range<usize>> = Vec::new();
        for call in xpath.path().calls().iter().rev() {
            if lifted.iter().all(|outer| !outer.contains(&call.span.start)) {
                let word = text!("call.{}", lifted.len() + 1);
                variables.insert(word.clone(), self.function(node, place, &xpath, call, text)?);
                path.replace_range(call.span.clone(), &format!("${word} "));
                lifted.push(call.span.clone());
            }
        }
        for read in xpath
            .path()
            .variables()
            .iter()
            .filter(|read| lifted.iter().all(|call| !call.contains(&read.span.start)))
        {
            let goes_deeper = text[read.span.end..].trim_start().starts_with('/');
            let (name, value) = self.binding(node, &xpath.name_of(read), goes_deeper)?;
            variables.insert(name, value);
        }
        let mut options = Vec::new();
        if !variables.is_empty() {
            options
                .push(("variables", object(variables.iter().map(|(name, value)| (&**name, value.clone())))));
        }
        let remaining = self.report_path(node, &path)?;
        options.extend(self.namespaces(&remaining, place).map(|namespaces| ("namespaces", namespaces)));
        Some(Selector { path: trim(&path).into(), options })
    }

    fn namespaces(&mut self, path: &Path, place: Node<'_>) -> Option<Text> {
        let used: Vec<_> =
            path.prefixes().filter_map(|prefix| Some((prefix, place.lookup(prefix)?))).collect();
        let are_shared = used
            .iter()
            .all(|(prefix, namespace)| self.constant("namespaces", prefix, literal(namespace)).is_some());
        let own = || object(used.iter().map(|(prefix, namespace)| (prefix.as_str(), quoted(namespace))));
        (!used.is_empty()).then(|| if are_shared { "$$.vars.namespaces".into() } else { own() })
    }

    /// The member of the option `variables` that gives `$name` its value.
    fn binding(&mut self, node: Node<'a>, name: &weir_xml::Name, goes_deeper: bool) -> Option<(Text, Text)> {
        if name.is(ODE, "pid") {
            return Some((name.written(), "$$.run.id".into()));
        }
        let written = name.written();
        let (variable_name, part) = written.split_once('.').unwrap_or((&written, ""));
        let variable = self.variable(node, variable_name)?;
        if let (Type::Message(_), "") = (&variable.of_type, part) {
            self.report.warn(
                node,
                "",
                text!(
                    "`${written}` is a message, which XPath cannot read, so this fails when it is evaluated"
                ),
            );
        } else if let slot = self.slot(node, &variable, part)?
            && let Some(simple) = slot.form.simple(&slot.value()).filter(|_| !slot.is_bare && !goes_deeper)
        {
            return Some((written, simple));
        }
        Some((variable_name.into(), variable.word))
    }

    fn function(
        &mut self,
        node: Node<'a>,
        place: Node<'a>,
        xpath: &XPath,
        call: &Reference,
        text: &str,
    ) -> Option<Text> {
        let arguments: Vec<_> = call.arguments.iter().map(|argument| trim(&text[argument.clone()])).collect();
        let function = xpath.name_of(call);
        if is_bpel(&function) && function.local == "doXslTransform" {
            return self.transform(node, &arguments);
        } else if !is_bpel(&function) || function.local != "getVariableProperty" {
            self.report.add(
                Code::Unsupported,
                span(node),
                text!("the function `{}` is not supported", function.written()),
            );
            return None;
        }
        let [Some(variable), Some(property)] =
            arguments.into_iter().map(string_literal).collect::<Vec<_>>()[..]
        else {
            return self.refuse(
                node,
                "SA00030",
                "getVariableProperty takes a variable's name and a property's, both in quotes",
            );
        };
        let (variable, property) =
            (self.variable(node, variable)?, self.report.accept(node, "SA00031", place.resolve(property))?);
        let (slot, query) = self.property(node, &variable, &property)?;
        self.queried(node, &slot, query)
    }
}
