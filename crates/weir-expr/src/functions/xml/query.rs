//! A path, with the XML, namespaces and variables that one call gives it.

use std::cell::Cell;
use std::ptr;

use weir_value::{Fault, List, Number, Result, Text, Value, Xml, text};
use weir_xml::xpath::{self, Host, Item, XPath};
use weir_xml::{Error, ErrorKind, Kind, Name, Node};

use super::{document, kept};
use crate::Env;
use crate::call::Call;

/// Passes work on to the run, and remembers why the run has stopped it.
pub(super) struct Meter<'c> {
    env: &'c dyn Env,
    stop: Cell<Option<Fault>>,
}

impl<'c> Meter<'c> {
    pub(super) fn new(call: &'c Call<'_>) -> Self {
        Self { env: call.env(), stop: Cell::new(None) }
    }

    pub(super) fn spend(&self, work: u64) -> weir_xml::Result<()> {
        self.env.spend(work).map_err(|fault| self.stop_with(fault))
    }

    fn stop_with(&self, fault: Fault) -> Error {
        self.stop.set(Some(fault));
        Error::new(ErrorKind::Stopped, "stopped")
    }

    pub(super) fn explain(&self, fault: impl Into<Fault>) -> Fault {
        self.stop.take().unwrap_or_else(|| fault.into())
    }
}

pub(super) struct Query<'c> {
    pub subject: Option<Xml>,
    pub xpath: XPath,
    text: Text,
    variables: Value,
    /// Those that could not be worked out, which matters only if the path reads them.
    failed: Vec<(Text, Fault)>,
    meter: Meter<'c>,
}

impl<'c> Query<'c> {
    /// For a call whose options are its third argument, and only those that every path has.
    pub(super) fn read(call: &'c Call<'_>) -> Result<Self> {
        let [namespaces, variables] = call.options(2, ["namespaces", "variables"])?;
        Self::new(call, call.optional(0, document)?, namespaces, variables)
    }

    pub(super) fn new(
        call: &'c Call<'_>,
        subject: Option<Xml>,
        namespaces: &Value,
        variables: &Value,
    ) -> Result<Self> {
        if let Some(other) = [namespaces, variables]
            .into_iter()
            .find(|option| !matches!(option, Value::Null | Value::Object(_)))
        {
            return Err(
                call.fault(text!("`namespaces` and `variables` must be objects, not {}", other.describe()))
            );
        }
        let text = call.text(1)?;
        let xpath = kept::path(&text)?.bind(|prefix| match namespaces.get(prefix) {
            Some(given) => given.to_text().ok(),
            None => subject.as_ref()?.root().lookup(prefix),
        })?;
        let (mut variables, mut failed) = (variables.as_object().cloned().unwrap_or_default(), Vec::new());
        for (name, outcome) in call.held_back()? {
            match outcome {
                Ok(value) => variables.insert(name, value),
                Err(fault) => failed.push((name, fault)),
            }
        }
        let variables = Value::from(variables);
        variables.check_limits()?;
        Ok(Self { subject, xpath, text, variables, failed, meter: Meter::new(call) })
    }

    /// A fault names the path.
    pub(super) fn run(&self, work: impl FnOnce(&Self) -> Result<Value>) -> Result<Value> {
        work(self).map_err(|fault| self.meter.explain(fault.within(text!("`{:.80}`", self.text))))
    }

    pub(super) fn evaluate(&self) -> Result<Item<'_>> {
        Ok(self.xpath.evaluate(self.subject.as_ref().map(Xml::root), &self)?)
    }

    pub(super) fn all(&self) -> Result<Value> {
        match self.evaluate()? {
            Item::Nodes(nodes) => {
                List::try_collect(nodes.into_iter().map(|node| self.value_of(node))).map(Value::from)
            }
            single => Ok(scalar(&single)),
        }
    }

    pub(super) fn one(&self) -> Result<Value> {
        match self.evaluate()? {
            nodes @ Item::Nodes(_) => self.value_of(nodes.single()?),
            single => Ok(scalar(&single)),
        }
    }

    fn value_of(&self, node: Node<'_>) -> Result<Value> {
        self.meter.spend(node.extent())?;
        Ok(match node.kind() {
            Kind::Element | Kind::Document => node.to_xml()?.into(),
            _ => node.text().into(),
        })
    }

    /// `$a.b` is the variable of that whole name, or else the member `b` of `a`.
    fn find(&self, name: &str) -> Option<&Value> {
        let member = |(at, _): (usize, &str)| self.variables.get(&name[..at])?.get(&name[at + 1..]);
        self.variables.get(name).or_else(|| name.match_indices('.').find_map(member))?.present()
    }

    fn failure_of(&self, name: &str) -> Option<&Fault> {
        let stands_for = |failed: &str| match name.strip_prefix(failed) {
            Some(rest) => rest.is_empty() || (rest.starts_with('.') && self.find(name).is_none()),
            None => false,
        };
        self.failed.iter().find(|(failed, _)| stands_for(failed)).map(|(_, fault)| fault)
    }
}

impl<'a> Host<'a> for &'a Query<'_> {
    fn variable(&self, name: &Name) -> weir_xml::Result<Item<'a>> {
        let query: &'a Query<'_> = self;
        let written = name.written();
        if let Some(fault) = query.failure_of(&written) {
            return Err(query.meter.stop_with(fault.clone()));
        }
        let Some(value) = query.find(&written) else { return ().variable(name) };
        // A variable that holds the subject is the subject, so that a change may start from it.
        if let (Some(subject), Value::Xml(xml)) = (&query.subject, value)
            && subject.is_same(xml)
        {
            return Ok(Item::Nodes(vec![subject.root()]));
        }
        let mut read = query.xpath.path().variables().iter();
        let number = read
            .position(|other| query.find(&other.name.written()).is_some_and(|other| ptr::eq(other, value)));
        item(value, number.unwrap_or_default() + 1).ok_or_else(|| {
            Error::new(
                ErrorKind::Path,
                text!("`${}` is {}, which a path cannot read", name.written(), value.describe()),
            )
        })
    }

    fn spend(&self, work: u64) -> weir_xml::Result<()> {
        self.meter.spend(work)
    }
}

/// A value as XPath sees it. Its documents are numbered from `document`.
pub(super) fn item(value: &Value, document: usize) -> Option<Item<'_>> {
    let number = |offset: usize| u16::try_from(document + offset).ok();
    Some(match value {
        Value::Bool(flag) => Item::Bool(*flag),
        Value::Number(number) => Item::Number(xpath::Number::parse(&number.to_text())),
        Value::Text(text) => Item::Text(text.clone()),
        Value::Xml(xml) => Item::Nodes(vec![xml.root().in_document(number(0)?)]),
        Value::List(list) => {
            let roots = list
                .iter()
                .enumerate()
                .map(|(at, each)| Some(each.as_xml()?.root().in_document(number(at)?)));
            Item::Nodes(roots.collect::<Option<_>>()?)
        }
        Value::Null | Value::Bytes(_) | Value::Object(_) => return None,
    })
}

/// `NaN` and `Infinity` are no numbers in a flow, so they stay text.
fn scalar(item: &Item<'_>) -> Value {
    match item {
        Item::Bool(flag) => (*flag).into(),
        Item::Number(_) if let Ok(number) = item.to_text().parse::<Number>() => number.into(),
        _ => item.to_text().into(),
    }
}
