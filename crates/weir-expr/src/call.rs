//! A function's view of one call: its arguments, cast as it needs them.

use std::borrow::Cow;

use smallvec::SmallVec;
use weir_value::{Fault, List, Number, Object, Result, Text, Value, limits, text};

use crate::Env;
use crate::eval::{Arguments, Evaluator};
use crate::function::{Body, Function};
use crate::syntax::Node;

/// The accessors that hand out something of any length also account for the work of reading it,
/// which is what lets a timeout stop a long expression.
pub(crate) struct Call<'a> {
    function: &'static Function,
    nodes: &'a [Node],
    values: SmallVec<Cow<'a, Value>, 4>,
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
                self.spend_on(&result, &result)?;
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

    /// What a value is to grow by. There may be any number of them, so together they are held to the limit.
    pub(crate) fn values(&self, nodes: &'a [Node]) -> Result<Vec<Value>> {
        let mut size = 0;
        let evaluate = |node| {
            let value = self.value(node)?;
            size += value.size();
            limits::check_size(size)?;
            self.spend_on(&value, &value).map(|()| value)
        };
        nodes.iter().map(evaluate).collect()
    }
}

impl Call<'_> {
    pub(crate) fn env(&self) -> &dyn Env {
        self.evaluator.env
    }

    /// Whether the argument was written, even as null.
    pub(crate) fn has(&self, position: usize) -> bool {
        position < self.nodes.len()
    }

    /// Null if the argument was left out.
    pub(crate) fn value(&self, position: usize) -> &Value {
        self.values.get(position).map_or(Value::NULL, |value| value)
    }

    /// An argument that the function may read to its last byte.
    pub(crate) fn whole(&self, position: usize) -> Result<&Value> {
        let value = self.value(position);
        self.evaluator.spend_on(value, value).map(|()| value)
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
        match self.whole(position)? {
            Value::List(_) | Value::Object(_) => Err(self.wrong(position, "text")),
            value => value.to_text(),
        }
    }

    /// Bytes, or the UTF-8 of what [`text`](Self::text) accepts.
    pub(crate) fn bytes(&self, position: usize) -> Result<Cow<'_, [u8]>> {
        bytes_of(self.whole(position)?).ok_or_else(|| self.wrong(position, "text or bytes"))
    }

    /// The meaning of a text that must be one of `choices`.
    pub(crate) fn choice<T: Copy>(&self, position: usize, choices: &[(&str, T)]) -> Result<T> {
        let given = self.value(position).as_str();
        let chosen = choices.iter().find(|(name, _)| Some(*name) == given);
        chosen.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            self.wrong(position, &format!("one of {}", names.join(", ")))
        })
    }

    /// The members of an object that may have only those in `names`. One that is left out is null.
    pub(crate) fn options<const N: usize>(&self, position: usize, names: [&str; N]) -> Result<[&Value; N]> {
        match self.object(position)?.keys().find(|given| !names.contains(&given.as_str())) {
            Some(unknown) => {
                Err(self.fault(text!("no option `{unknown:.40}`; there are {}", names.join(", "))))
            }
            None => Ok(names.map(|name| self.value(position).get(name).unwrap_or(Value::NULL))),
        }
    }

    /// The members of an option that the parser has held back, each with its own outcome.
    pub(crate) fn held_back(&self) -> Result<Vec<(Text, Result<Value>)>> {
        let Some(Node::Object(options)) = self.nodes.last() else { return Ok(Vec::new()) };
        let members = options.iter().flat_map(|option| match option {
            [_, Node::Lambda(held)] if let Node::Object(members) = &**held => &members[..],
            _ => &[],
        });
        let value = |node| self.evaluator.value(node);
        members.map(|[name, member]| Ok((value(name)?.to_text()?, value(member)))).collect()
    }

    /// A number, or numeric text.
    pub(crate) fn number(&self, position: usize) -> Result<Cow<'_, Number>> {
        self.value(position).to_number().ok_or_else(|| self.wrong(position, "a number"))
    }

    pub(crate) fn integer(&self, position: usize) -> Result<i64> {
        let whole = self.value(position).to_number().and_then(|number| number.as_i64());
        whole.ok_or_else(|| self.wrong(position, "a whole number"))
    }

    /// A whole number that is not negative.
    pub(crate) fn count(&self, position: usize) -> Result<usize> {
        self.integer(position)?.try_into().map_err(|_| self.wrong(position, "0 or more"))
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

    /// For the list and the lambda that are the first two arguments: each item, with the lambda's value.
    pub(crate) fn each(&self) -> Result<impl Iterator<Item = Result<(&Value, Value)>>> {
        let items = self.list(0)?.iter().enumerate();
        Ok(items.map(|(index, item)| Ok((item, self.apply(1, &[item, &index.into()])?))))
    }

    /// The lambda's values from [`each`](Self::each), for a function that needs them all at once.
    pub(crate) fn mapped(&self) -> Result<List> {
        let list = match self.value(0) {
            Value::List(list) if !self.has(1) => list.clone(),
            _ => List::try_collect(self.each()?.map(|pair| Ok(pair?.1)))?,
        };
        let whole = Value::List(list.clone());
        self.evaluator.spend_on(&whole, &whole).map(|()| list)
    }

    /// The `in` operator.
    pub(crate) fn contains(&self, whole: usize, part: usize) -> Result<bool> {
        match self.value(whole) {
            Value::Bool(_) | Value::Number(_) | Value::Bytes(_) | Value::Xml(_) => {
                Err(self.wrong(whole, "a text, a list or an object"))
            }
            whole => self.evaluator.contains(whole, self.value(part)),
        }
    }

    /// How the argument was written, if it is a name or a path.
    pub(crate) fn spelling(&self, position: usize) -> Option<String> {
        self.nodes.get(position).and_then(Node::spelling)
    }

    /// The fault for an argument that is not `wanted`.
    #[cold]
    pub(crate) fn wrong(&self, position: usize, wanted: &str) -> Fault {
        let parameter = self.function.parameter(position).map_or("", |parameter| parameter.name);
        let found = self.value(position).describe();
        self.fault(match self.spelling(position) {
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

/// Bytes as they are, and any other single value as the UTF-8 of its text.
pub(crate) fn bytes_of(value: &Value) -> Option<Cow<'_, [u8]>> {
    match value {
        Value::Bytes(bytes) => Some(Cow::Borrowed(bytes)),
        Value::Text(text) => Some(Cow::Borrowed(text.as_bytes())),
        Value::List(_) | Value::Object(_) => None,
        _ => Some(Cow::Owned(value.to_text().ok()?.as_bytes().to_vec())),
    }
}
