//! Variables, and the forms in which a flow holds them.
//!
//! A message is an object of XML elements, one for each part. A variable of a simple type is a text, a number or a
//! Boolean, as XPath sees it. Any other is an element. Null is one that has not been initialised.

use weir_value::{Text, text};
use weir_xml::wsdl::{Message, Part};
use weir_xml::{Name, Node, namespace};

use super::definitions::Subject;
use super::element::{Element, Rules};
use super::names::Sort;
use super::translator::Translator;
use crate::write::{member, quoted};

#[derive(Clone)]
pub(super) struct Variable {
    pub word: Text,
    pub of_type: Type,
}

#[derive(Clone)]
pub(super) enum Type {
    Message(Message),
    Single(Form),
}

#[derive(Clone)]
pub(super) struct Form {
    /// The element that holds the value.
    pub element: Name,
    /// `None` if the element is a declared one.
    pub of_type: Option<Name>,
    /// For a simple type: the built-in one that it derives from.
    pub builtin: Option<Text>,
}

/// A variable that is no message, or a part of one that is.
#[derive(Clone)]
pub(super) struct Slot {
    pub place: Text,
    pub form: Form,
    /// Whether it holds a simple value as it is, in no element.
    pub is_bare: bool,
}

impl Form {
    pub(super) fn subject(&self) -> Subject<'_> {
        self.of_type.as_ref().map_or(("element", &self.element), |of_type| ("type", of_type))
    }

    /// For a simple type: `value` as the standard shows it to XPath.
    pub(super) fn simple(&self, value: &str) -> Option<Text> {
        let seen_as = match self.builtin.as_deref()? {
            exact @ ("string" | "normalizedString" | "anySimpleType" | "boolean") => exact,
            "float" | "int" | "short" | "byte" | "unsignedInt" | "unsignedShort" | "unsignedByte" => "float",
            _ => "token",
        };
        Some(text!("xsdValue({value}, '{seen_as}')"))
    }

    /// Its element, with the text `content` if there is any.
    pub(super) fn element_with(&self, content: Option<&str>) -> Text {
        let content = content.map(|content| text!(", {content}")).unwrap_or_default();
        text!("xmlElement({}{content})", quoted(&self.element.to_string()))
    }
}

pub(super) fn initialised(place: &str) -> Text {
    text!("required({place}, 'uninitializedVariable')")
}

impl Slot {
    pub(super) fn value(&self) -> Text {
        initialised(&self.place)
    }

    /// The value in its element, which a query or a schema needs.
    pub(super) fn element(&self) -> Text {
        if self.is_bare { self.form.element_with(Some(&self.value())) } else { self.value() }
    }
}

impl Variable {
    /// Fails unless all of it has been initialised.
    pub(super) fn whole(&self) -> Text {
        let Type::Message(message) = &self.of_type else { return initialised(&self.word) };
        let parts =
            message.parts.iter().map(|part| (&*part.name, initialised(&member(&self.word, &part.name))));
        super::expression::object(parts)
    }
}

impl<'a> Translator<'a, '_> {
    /// `node` may give the type in one of three attributes: for a message, an element and a schema type.
    pub(super) fn declare_variable(&mut self, name: &'a str, node: Node<'a>, attributes: [&str; 3]) {
        if name.contains('.') {
            self.report.refuse(
                node,
                "SA00024",
                text!("the name of a variable cannot have a dot, as `{name}` does"),
            );
        }
        // After a mistake any type will do, so that its uses are not reported too.
        let unknown = || Type::Single(Form { element: Name::new("", name), of_type: None, builtin: None });
        let of_type = self.declared_type(node, attributes).unwrap_or_else(unknown);
        self.add_variable(name, of_type);
    }

    fn declared_type(&mut self, node: Node<'a>, attributes: [&str; 3]) -> Option<Type> {
        match attributes.map(|attribute| node.attribute(attribute).map(|_| attribute)) {
            [Some(message), None, None] => {
                let message = self.definitions.wsdl.message(&self.qualified(node, message)?);
                self.report.accept(node, "SA00010", message).map(Type::Message)
            }
            [None, Some(element), None] => {
                let element = self.qualified(node, element)?;
                if self.definitions.schemas.as_ref().is_ok_and(|schemas| !schemas.has_element(&element)) {
                    self.report.warn(
                        node,
                        "SA00010",
                        text!("no imported schema declares the element `{element}`"),
                    );
                }
                Some(Type::Single(Form { element, of_type: None, builtin: None }))
            }
            [None, None, Some(of_type)] => {
                let of_type = self.qualified(node, of_type)?;
                self.form(node, Name::new("", "value"), Some(of_type)).map(Type::Single)
            }
            _ => {
                let rule = if node.local() == "catch" { "SA00081" } else { "SA00025" };
                self.refuse(
                    node,
                    rule,
                    text!(
                        "the variable needs exactly one of {}",
                        attributes.join(", ").trim_end_matches(", ")
                    ),
                )
            }
        }
    }

    pub(super) fn add_variable(&mut self, name: &'a str, of_type: Type) -> Text {
        let word = self.words.word(Sort::Variable, name);
        // Those of the process are the pipeline, which a run's history and its output show.
        let is_local = self.frames.len() > 1;
        let frame = self.frame();
        frame.variables.push((name, Variable { word: word.clone(), of_type }));
        if is_local && frame.locals.iter().all(|(known, _)| *known != word) {
            frame.locals.push((word.clone(), "null".into()));
        }
        word
    }

    pub(super) fn declare_counter(&mut self, name: &'a str) -> Text {
        let (of_type, builtin) = (Some(Name::new(namespace::XSD, "unsignedInt")), Some("unsignedInt".into()));
        self.add_variable(name, Type::Single(Form { element: Name::new("", "value"), of_type, builtin }))
    }

    fn form(&mut self, node: Node<'_>, element: Name, of_type: Option<Name>) -> Option<Form> {
        let builtin = of_type.as_ref().map_or(Ok(None), |of_type| self.definitions.builtin_of(of_type));
        Some(Form { element, of_type, builtin: self.report.accept(node, "SA00010", builtin)? })
    }

    /// `node` is where it is used.
    pub(super) fn variable(&mut self, node: Node<'_>, name: &str) -> Option<Variable> {
        let found = self.declared(name, |frame| &frame.variables).map(|(_, variable)| variable);
        if found.is_none() {
            let known = self.frames.iter().flat_map(|frame| &frame.variables).map(|(known, _)| known);
            self.report.refuse(node, "", text!("no variable `{name}` is declared here")).suggest(name, known);
        }
        found
    }

    /// The part in the message at `place`.
    pub(super) fn part_slot(&mut self, node: Node<'_>, place: &str, part: &Part) -> Option<Slot> {
        let form = self.form(node, part.element.clone(), part.of_type.clone())?;
        Some(Slot { place: member(place, &part.name), form, is_bare: false })
    }

    pub(super) fn part<'m>(
        &mut self,
        node: Node<'_>,
        rule: &str,
        message: &'m Message,
        name: &str,
    ) -> Option<&'m Part> {
        let found = message.parts.iter().find(|part| part.name == name);
        if found.is_none() {
            let problem = text!("the message `{}` has no part `{name}`", message.name.local);
            self.report
                .refuse(node, rule, problem)
                .suggest(name, message.parts.iter().map(|part| &part.name));
        }
        found
    }

    /// `part` is empty for none.
    pub(super) fn slot(&mut self, node: Node<'_>, variable: &Variable, part: &str) -> Option<Slot> {
        match (&variable.of_type, part) {
            (Type::Single(form), "") => Some(Slot {
                place: variable.word.clone(),
                form: form.clone(),
                is_bare: form.builtin.is_some(),
            }),
            (Type::Single(_), _) => self.refuse(
                node,
                "SA00034",
                text!("`{}` is no message, so it has no part `{part}`", variable.word),
            ),
            (Type::Message(_), "") => {
                self.refuse(node, "", text!("`{}` is a message; name one of its parts", variable.word))
            }
            (Type::Message(message), _) => {
                let part = self.part(node, "", message, part)?;
                self.part_slot(node, &variable.word, part)
            }
        }
    }

    /// Where the variable has the property: a slot, and perhaps a query in it.
    pub(super) fn property(
        &mut self,
        node: Node<'_>,
        variable: &Variable,
        property: &Name,
    ) -> Option<(Slot, Option<Node<'a>>)> {
        let subject = match &variable.of_type {
            Type::Message(message) => ("messageType", &message.name),
            Type::Single(form) => form.subject(),
        };
        let alias = self.report.accept(node, "SA00021", self.definitions.alias(property, subject))?;
        Some((self.slot(node, variable, alias.part)?, alias.query))
    }

    /// Every slot of the variable.
    pub(super) fn slots(&mut self, node: Node<'_>, variable: &Variable) -> Vec<Slot> {
        match &variable.of_type {
            Type::Message(message) => {
                message.parts.iter().filter_map(|part| self.part_slot(node, &variable.word, part)).collect()
            }
            Type::Single(_) => self.slot(node, variable, "").into_iter().collect(),
        }
    }

    pub(super) fn named_slot(&mut self, node: Node<'a>, attribute: &str) -> Option<Slot> {
        let variable = self.variable(node, node.word(attribute))?;
        self.slot(node, &variable, "")
    }
}
