//! Holding an input against its reduced schema: as a flow writes it, and again as a run computes it.

use weir_model::{Code, Content, Node, Report, Span, Type};
use weir_value::{Fault, Key, Result, Text, Value, nearest, text};

use super::service::kind_of;
use super::{list, member, word};

struct Mismatch {
    path: Vec<Key>,
    code: Code,
    message: Text,
}

struct Checker {
    /// Whether text with `${` in it stands for a value that is not known yet.
    has_templates: bool,
    path: Vec<Key>,
    found: Vec<Mismatch>,
}

/// For a [`Definition`](weir_model::Definition).
pub(super) fn as_written(definition: &Value, input: &str, written: &Node, report: &mut Report) {
    let parameter = list(definition, "parameters").iter().find(|parameter| word(parameter, "input") == input);
    let Some(described) = parameter.or(definition.get("body").filter(|_| input == "body")) else { return };
    let (schema, literal) = (member(described, "schema"), written.to_value());
    // As the engine will hand it over.
    let value = match (kind_of(schema), written.spelling(), literal.to_number()) {
        (Type::Text, Some(spelling), _) => spelling.value.into(),
        (Type::Integer | Type::Number, _, Some(number)) => number.into_owned().into(),
        _ => literal.clone(),
    };
    for Mismatch { path, code, message } in mismatches(schema, &value, true) {
        report.add(code, span_at(written, &path, code), text!("`{}` {message}", shown(input, &path)));
    }
}

pub(super) fn as_computed(schema: &Value, input: &str, value: &Value) -> Result<()> {
    match mismatches(schema, value, false).first() {
        Some(Mismatch { path, message, .. }) => {
            Err(Fault::input(text!("`{}` {message}", shown(input, path))))
        }
        None => Ok(()),
    }
}

fn mismatches(schema: &Value, value: &Value, has_templates: bool) -> Vec<Mismatch> {
    let mut checker = Checker { has_templates, path: Vec::new(), found: Vec::new() };
    checker.check(schema, value);
    checker.found
}

impl Checker {
    fn check(&mut self, schema: &Value, value: &Value) {
        let is_template = self.has_templates && value.as_str().is_some_and(|text| text.contains("${"));
        // A run needs only the first.
        if value.is_null() || is_template || (!self.has_templates && !self.found.is_empty()) {
            return;
        }
        let (types, choices) = (list(schema, "types"), list(schema, "enum"));
        let kinds = || {
            types.iter().filter_map(|name| Some(kind_named(name.as_str().filter(|name| *name != "null")?)))
        };
        // JSON has bytes and XML as text.
        let fits = |kind: Type| {
            kind.accepts(value) || (kind == Type::Text && matches!(value, Value::Bytes(_) | Value::Xml(_)))
        };
        if kinds().next().is_some() && !kinds().any(fits) {
            let wanted = kinds().map(Type::describe).collect::<Vec<_>>().join(" or ");
            return self.note(Code::WrongValue, text!("must be {wanted}, not {}", value.describe()));
        }
        let spelling = |value: &Value| value.to_text().unwrap_or_default();
        match value {
            Value::List(items) => {
                (0..).zip(items).for_each(|(index, item)| {
                    self.within(Key::Index(index), |it| it.check(member(schema, "items"), item))
                });
            }
            Value::Object(_) => self.check_members(schema, value),
            _ if choices.is_empty()
                || choices.iter().any(|choice| choice == value || spelling(choice) == spelling(value)) => {}
            _ => {
                let choices = choices.iter().map(spelling).collect::<Vec<_>>().join(", ");
                self.note(
                    Code::UnknownChoice,
                    text!("must be one of {choices:.300}, not {}", value.describe()),
                );
            }
        }
    }

    fn check_members(&mut self, schema: &Value, object: &Value) {
        let properties = member(schema, "properties");
        for name in list(schema, "required").iter().filter_map(Value::as_str) {
            let types = list(member(properties, name), "types");
            let may_be_null = types.is_empty() || types.contains(&"null".into());
            if object.get(name).is_none_or(|given| given.is_null() && !may_be_null) {
                self.note(Code::MissingKey, text!("needs `{name}`"));
            }
        }
        for (name, value) in object.as_object().into_iter().flat_map(|members| members.iter()) {
            let code = match (properties.get(name), word(schema, "others")) {
                (Some(property), _) => {
                    self.within(Key::Member(name.clone()), |it| it.check(property, value));
                    continue;
                }
                (None, "refused") => Code::UnknownKey,
                (None, "unusual") if self.has_templates => Code::Suspicious,
                (None, _) => continue,
            };
            let near = properties.as_object().and_then(|known| nearest(name, known.keys()));
            let hint = near.map(|known| text!("; did you mean `{known}`?")).unwrap_or_default();
            self.within(Key::Member(name.clone()), |it| {
                it.note(code, text!("is not in the API's document{hint}"))
            });
        }
    }

    fn within(&mut self, key: Key, check: impl FnOnce(&mut Self)) {
        self.path.push(key);
        check(self);
        self.path.pop();
    }

    fn note(&mut self, code: Code, message: Text) {
        self.found.push(Mismatch { path: self.path.clone(), code, message });
    }
}

pub(super) fn kind_named(name: &str) -> Type {
    match name {
        "string" => Type::Text,
        "integer" => Type::Integer,
        "number" => Type::Number,
        "boolean" => Type::Boolean,
        "object" => Type::Object,
        "array" => Type::List,
        _ => Type::Any,
    }
}

fn shown(input: &str, path: &[Key]) -> Text {
    path.iter().fold(input.into(), |shown: Text, key| match key {
        Key::Member(name) => text!("{shown}.{name:.80}"),
        Key::Index(index) => text!("{shown}[{index}]"),
    })
}

fn span_at(node: &Node, path: &[Key], code: Code) -> Span {
    let is_about_key = matches!(code, Code::UnknownKey | Code::Suspicious);
    let found = match (&node.content, path) {
        (Content::Mapping(members), [Key::Member(name), rest @ ..]) => {
            let found = members.iter().find(|(key, _)| key.value == *name);
            found.map(
                |(key, inner)| {
                    if rest.is_empty() && is_about_key { key.span } else { span_at(inner, rest, code) }
                },
            )
        }
        (Content::List(items), [Key::Index(index), rest @ ..]) => {
            items.get(*index as usize).map(|item| span_at(item, rest, code))
        }
        _ => None,
    };
    found.unwrap_or(node.span)
}
