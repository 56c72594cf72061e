//! A function's view of one call: its arguments, cast as it needs them.

use std::borrow::Cow;

use smallvec::SmallVec;
use weir_value::{Fault, Number, Object, Result, Text, Value, text};

use crate::Env;
use crate::eval::{Arguments, Evaluator};
use crate::function::{Body, Function};
use crate::syntax::Node;

/// The accessors that hand out something of any length also account for the work of reading it,
/// which is what lets a timeout stop a long expression.
pub(crate) struct Call<'a> {
    function: &'static Function,
    nodes: &'a [Node],
    values: SmallVec<[Cow<'a, Value>; 4]>,
    evaluator: Evaluator<'a>,
}

impl<'a> Evaluator<'a> {
    #[inline(never)]
    pub(crate) fn call(&self, function: &'static Function, nodes: &'a [Node]) -> Result<Value> {
        match function.body {
            Body::Plain(body) => {
                let mut call = Call { function, nodes, values: SmallVec::new(), evaluator: *self };
                for node in nodes {
                    call.values.push(self.borrow(node)?);
                }
                let result = body(&call)?;
                result.check_limits().map(|()| result)
            }
            Body::Grow(grow) => {
                let mut grown = self.value(&nodes[0])?;
                self.spend_on(&grown, &grown)?;
                grow(&mut grown, &self.values(&nodes[1..])?)
                    .map_err(|fault| fault.within(function.name()))?;
                Ok(grown)
            }
        }
    }

    pub(crate) fn values(&self, nodes: &'a [Node]) -> Result<Vec<Value>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }
}

impl Call<'_> {
    pub(crate) fn env(&self) -> &dyn Env {
        self.evaluator.env
    }

    /// The arguments, as many as were written.
    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.values.iter().map(|value| &**value)
    }

    /// Null if the argument was left out.
    pub(crate) fn value(&self, position: usize) -> &Value {
        self.values.get(position).map_or(Value::NULL, |value| value)
    }

    /// Reads an optional argument with `read`, unless it is null or was left out.
    pub(crate) fn optional<'c, T>(
        &'c self,
        position: usize,
        read: impl FnOnce(&'c Self, usize) -> Result<T>,
    ) -> Result<Option<T>> {
        self.value(position).present().map(|_| read(self, position)).transpose()
    }

    /// Null is empty, and a number or a Boolean is its spelling. Lists and objects are refused.
    pub(crate) fn text(&self, position: usize) -> Result<Text> {
        match self.value(position) {
            Value::List(_) | Value::Object(_) => Err(self.wrong(position, "text")),
            value => self.evaluator.spend_on(value, value).and_then(|()| value.to_text()),
        }
    }

    /// A number, or numeric text.
    pub(crate) fn number(&self, position: usize) -> Result<Cow<'_, Number>> {
        self.value(position).to_number().ok_or_else(|| self.wrong(position, "a number"))
    }

    pub(crate) fn integer(&self, position: usize) -> Result<i64> {
        let whole = self.value(position).to_number().and_then(|number| number.as_i64());
        whole.ok_or_else(|| self.wrong(position, "a whole number"))
    }

    /// Null is empty.
    pub(crate) fn list(&self, position: usize) -> Result<&[Value]> {
        match self.value(position) {
            Value::Null => Ok(&[]),
            Value::List(list) => self.env().spend(list.len() as u64).map(|()| &list[..]),
            _ => Err(self.wrong(position, "a list")),
        }
    }

    /// Null is empty.
    pub(crate) fn object(&self, position: usize) -> Result<Object> {
        match self.value(position) {
            Value::Null => Ok(Object::new()),
            Value::Object(object) => self.env().spend(object.len() as u64).map(|()| object.clone()),
            _ => Err(self.wrong(position, "an object")),
        }
    }

    /// Calls the lambda at `position`. An optional one that was left out gives its first value back.
    #[inline]
    pub(crate) fn apply(&self, position: usize, values: &[&Value]) -> Result<Value> {
        let Some(Node::Lambda(body)) = self.nodes.get(position) else { return Ok(values[0].clone()) };
        self.env().spend(1)?;
        let arguments = Arguments { values, outer: self.evaluator.arguments };
        Evaluator { arguments: Some(&arguments), ..self.evaluator }.value(body)
    }

    /// The fault for an argument that is not `wanted`.
    #[cold]
    pub(crate) fn wrong(&self, position: usize, wanted: &str) -> Fault {
        let parameter = self.function.parameter(position).map_or("", |parameter| parameter.name);
        let found = self.value(position).describe();
        self.fault(match self.nodes.get(position).and_then(Node::spelling) {
            Some(name) => text!("`{parameter}` must be {wanted}, but `{name}` is {found}"),
            None => text!("`{parameter}` must be {wanted}, not {found}"),
        })
    }

    /// An `expression` fault that names the function.
    #[cold]
    pub(crate) fn fault(&self, message: impl std::fmt::Display) -> Fault {
        Fault::expression(text!("{}: {message}", self.function.name()))
    }
}
