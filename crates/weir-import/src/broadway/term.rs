//! Expressions under construction, with what is known of their values, so that a cast is written only
//! where it can matter.

use std::fmt;

use weir_model::{Content, Node, Span};
use weir_value::{Number, Rounding, Text, Value, text};

use crate::write::{self, escaped, literal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Any,
    Text,
    Integer,
    Number,
    Boolean,
    /// Held as the text that Broadway casts it to, which Weir's date functions read as UTC.
    Date,
    Bytes,
    List,
    Object,
}

/// What an actor makes of an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cast {
    None,
    /// For a function that itself takes null, a number or a Boolean as text.
    Spelling,
    Text,
    Number,
    Integer,
    Date,
    /// For a function that itself takes null as empty. A map gives its values.
    List,
    /// As `List`, but a map is one record.
    Records,
    /// Chunks, as one text.
    Stream,
}

#[derive(Clone)]
pub(super) struct Term {
    pub code: Text,
    pub kind: Kind,
    pub may_be_null: bool,
    pub constant: Option<Value>,
    /// How to write it as a step's data, if that reads better than `${code}`.
    data: Option<Content>,
}

impl Term {
    pub(super) fn new(code: impl Into<Text>, kind: Kind) -> Self {
        Self { code: code.into(), kind, may_be_null: kind == Kind::Any, constant: None, data: None }
    }

    pub(super) fn any(code: impl Into<Text>) -> Self {
        Self::new(code, Kind::Any)
    }

    pub(super) fn null() -> Self {
        Self::of(Value::Null)
    }

    pub(super) fn of(value: impl Into<Value>) -> Self {
        let value = value.into();
        let kind = match &value {
            Value::Null | Value::Xml(_) => Kind::Any,
            Value::Bool(_) => Kind::Boolean,
            Value::Number(number) if number.is_whole() => Kind::Integer,
            Value::Number(_) => Kind::Number,
            Value::Text(_) => Kind::Text,
            Value::Bytes(_) => Kind::Bytes,
            Value::List(_) => Kind::List,
            Value::Object(_) => Kind::Object,
        };
        let term = Self::new(literal(&value), kind);
        Self { constant: Some(value), ..term }
    }

    pub(super) fn list(items: &[Self]) -> Self {
        Self::new(text!("[{}]", listed(items)), Kind::List)
    }

    pub(super) fn object(members: &[(Text, Self)], span: Span) -> Self {
        let key = |name: &Text| if write::is_word(name) { name.clone() } else { write::quoted(name) };
        let code = listed(members.iter().map(|(name, value)| text!("{}: {value}", key(name))));
        let entries =
            members.iter().map(|(name, value)| (weir_model::Name::new(name, span), value.to_node(span)));
        Self {
            data: Some(Content::Mapping(entries.collect())),
            ..Self::new(text!("{{{code}}}"), Kind::Object)
        }
    }

    /// The parts as one text.
    pub(super) fn template(parts: &[Self]) -> Self {
        let (mut template, mut fixed) = (Text::new(), Text::new());
        for part in parts {
            if let Some(text) = part.constant.as_ref().and_then(|constant| constant.to_text().ok()) {
                fixed.push_str(&text);
                continue;
            }
            // A dollar sign would escape the expression after it.
            let lead = fixed.trim_end_matches('$');
            template += escaped(lead);
            if lead.len() < fixed.len() {
                template += text!("${{'{}'}}", &fixed[lead.len()..]);
            }
            template += text!("${{{part}}}");
            fixed.clear();
        }
        let mut filled = parts.iter().filter(|part| part.as_text() != Some("") && !part.is_null());
        match (filled.next(), filled.next()) {
            _ if template.is_empty() => Self::of(fixed),
            (Some(only), None) => only.clone().cast(Cast::Text),
            _ => Self {
                data: Some(Content::Text(template + escaped(&fixed))),
                ..Self::new(text!("join([{}])", listed(parts)), Kind::Text)
            },
        }
    }

    pub(super) fn or_null(self) -> Self {
        Self { may_be_null: true, ..self }
    }

    pub(super) fn is_null(&self) -> bool {
        self.constant == Some(Value::Null)
    }

    pub(super) fn as_text(&self) -> Option<&str> {
        self.constant.as_ref()?.as_str()
    }

    pub(super) fn as_integer(&self) -> Option<i64> {
        self.constant.as_ref()?.to_number()?.as_i64()
    }

    pub(super) fn to_node(&self, span: Span) -> Node {
        match (&self.constant, &self.data) {
            (Some(constant), _) => data_node(constant, span),
            (_, Some(content)) => Node { content: content.clone(), span },
            _ => write::computed(self, span),
        }
    }

    /// The code, in brackets if an operator beside it could take it apart.
    pub(super) fn operand(&self) -> Text {
        if is_operand(&self.code) { self.code.clone() } else { text!("({self})") }
    }

    /// Its two sides, if it is `a == b`.
    pub(super) fn as_equation(&self) -> Option<[&str; 2]> {
        let sides: [&str; 2] = self.code.split_once(" == ")?.into();
        sides.into_iter().all(is_operand).then_some(sides)
    }

    pub(super) fn member(&self, name: &str) -> Self {
        if self.is_null() { self.clone() } else { Self::any(write::member(&self.operand(), name)) }
    }

    pub(super) fn or(self, fallback: Self) -> Self {
        match () {
            () if !self.may_be_null || fallback.is_null() => self,
            () if self.is_null() => fallback,
            () => Self {
                may_be_null: fallback.may_be_null,
                ..Self::new(
                    text!("{} ?? {}", self.chain(), fallback.chain()),
                    self.kind.shared_with(fallback.kind),
                )
            },
        }
    }

    /// As [`operand`](Self::operand), beside `??`.
    fn chain(&self) -> Text {
        if self.code.split(" ?? ").all(is_operand) { self.code.clone() } else { text!("({self})") }
    }

    pub(super) fn choose(test: &Self, yes: Self, no: Self) -> Self {
        match &test.constant {
            Some(test) if test.is_true() => yes,
            Some(_) => no,
            None => Self {
                may_be_null: yes.may_be_null || no.may_be_null,
                ..Self::new(
                    text!(
                        "{} ? {} : {no}",
                        if test.as_equation().is_some() { test.code.clone() } else { test.operand() },
                        yes.operand()
                    ),
                    yes.kind.shared_with(no.kind),
                )
            },
        }
    }

    pub(super) fn call(&self, function: &str, kind: Kind) -> Self {
        Self::new(text!("{function}({self})"), kind)
    }

    pub(super) fn cast(self, cast: Cast) -> Self {
        if let Some(folded) = self.constant.as_ref().and_then(|constant| cast_constant(constant, cast)) {
            return Self::of(folded);
        }
        match (cast, self.kind) {
            (Cast::None, _) | (Cast::List | Cast::Records, Kind::List) => self,
            (Cast::Spelling, Kind::Text | Kind::Date | Kind::Integer | Kind::Number | Kind::Boolean) => self,
            (Cast::Text | Cast::Stream, Kind::Text | Kind::Date) if !self.may_be_null => self,
            (Cast::Stream, Kind::Bytes) => self,
            (Cast::Stream, Kind::Any | Kind::List) => self.cast(Cast::Records).call("join", Kind::Text),
            (Cast::Spelling | Cast::Text | Cast::Stream, _) => self.call("string", Kind::Text),
            (Cast::Number | Cast::Integer, Kind::Integer) | (Cast::Number, Kind::Number) => {
                self.or(Self::of(0))
            }
            (Cast::Number | Cast::Integer, Kind::Date) => {
                self.cast(Cast::Date).call("epochMillis", Kind::Integer)
            }
            (Cast::Number, _) => self.or(Self::of(0)).call("number", Kind::Number),
            (Cast::Integer, _) => self.cast(Cast::Number).call("floor", Kind::Integer),
            (Cast::Date, _) => self.or(Self::of(0)),
            (Cast::List, Kind::Any | Kind::Object) => self.call("items", Kind::List),
            (Cast::List | Cast::Records, _) => self.call("list", Kind::List),
        }
    }
}

impl Kind {
    pub(super) fn shared_with(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer | Self::Number, Self::Integer | Self::Number) => Self::Number,
            _ => Self::Any,
        }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Number)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.code)
    }
}

pub(super) fn listed(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `None` leaves the cast to the run, which is also where it fails.
fn cast_constant(constant: &Value, cast: Cast) -> Option<Value> {
    let number =
        || if constant.is_null() { Some(Number::from(0)) } else { Some(constant.to_number()?.into_owned()) };
    Some(match (cast, constant) {
        (Cast::None, _) | (Cast::Stream, Value::List(_)) | (Cast::Date, Value::Text(_)) => return None,
        (Cast::Spelling | Cast::Text | Cast::Stream, _) => constant.to_text().ok()?.into(),
        (Cast::Number | Cast::Date, _) => number()?.into(),
        (Cast::Integer, _) => number()?.round(0, Rounding::Floor).ok()?.into(),
        (Cast::List | Cast::Records, Value::Null) => Vec::new().into(),
        (Cast::List | Cast::Records, _) => return None,
    })
}

fn data_node(value: &Value, span: Span) -> Node {
    let content = match value {
        Value::Null => Content::Null,
        Value::Bool(flag) => Content::Bool(*flag),
        Value::Number(number) => Content::Number(number.clone(), number.to_text()),
        Value::Text(text) => Content::Text(escaped(text)),
        Value::Bytes(_) | Value::Xml(_) => return write::computed(literal(value), span),
        Value::List(items) => Content::List(items.iter().map(|item| data_node(item, span)).collect()),
        Value::Object(members) => Content::Mapping(
            members
                .iter()
                .map(|(name, value)| (weir_model::Name::new(name, span), data_node(value, span)))
                .collect(),
        ),
    };
    Node { content, span }
}

/// Every binary operator is written between spaces, so code with none outside brackets and quotes is one piece.
fn is_operand(code: &str) -> bool {
    let (mut depth, mut is_quoted, mut bytes) = (0, false, code.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if is_quoted => _ = bytes.next(),
            b'\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            b' ' | b'!' if depth == 0 => return false,
            _ => {}
        }
    }
    depth == 0 && !is_quoted
}
