//! Evaluates an expression. What is only read is borrowed, never cloned.

use std::borrow::Cow;
use std::cmp::Ordering;

use weir_value::{Fault, Key, List, Number, Object, Result, Text, Value, limits, text};

use crate::Env;
use crate::syntax::{Arithmetic, Comparison, Expr, Logic, Node};

impl Expr {
    #[inline(always)]
    pub fn evaluate(&self, env: &dyn Env) -> Result<Value> {
        let value = Evaluator::new(env).value(&self.0)?;
        value.check_limits().map(|()| value)
    }

    /// As [`evaluate`](Self::evaluate), but `None` rather than null for a plain path that leads nowhere.
    pub fn find(&self, env: &dyn Env) -> Result<Option<Value>> {
        let found = Evaluator::new(env).filter_operand(&self.0)?.map(Cow::into_owned);
        found.as_ref().map_or(Ok(()), Value::check_limits).map(|()| found)
    }

    /// Whether the value is true, by the one rule of truth.
    #[inline]
    pub fn test(&self, env: &dyn Env) -> Result<bool> {
        Evaluator::new(env).test(&self.0)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    pub env: &'a dyn Env,
    pub arguments: Option<&'a Arguments<'a>>,
    /// What `@` stands for.
    pub current: &'a Value,
}

/// The values of a lambda's parameters, and of those of the lambdas around it.
pub(crate) struct Arguments<'a> {
    pub values: &'a [&'a Value],
    pub outer: Option<&'a Self>,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(crate) fn new(env: &'a dyn Env) -> Self {
        Self { env, arguments: None, current: Value::NULL }
    }

    #[inline(always)]
    pub(crate) fn value(&self, node: &'a Node) -> Result<Value> {
        match self.stored(node) {
            Some(value) => Ok(value.clone()),
            None => self.compute(node),
        }
    }

    #[inline(always)]
    pub(crate) fn borrow(&self, node: &'a Node) -> Result<Cow<'a, Value>> {
        match self.stored(node) {
            Some(value) => Ok(Cow::Borrowed(value)),
            None => self.compute(node).map(Cow::Owned),
        }
    }

    pub(crate) fn test(&self, node: &'a Node) -> Result<bool> {
        match node {
            Node::Comparison(comparison, pair) => self.compare(*comparison, pair),
            Node::Logic(Logic::And, pair) => Ok(self.test(&pair[0])? && self.test(&pair[1])?),
            Node::Logic(Logic::Or, pair) => Ok(self.test(&pair[0])? || self.test(&pair[1])?),
            Node::Not(operand) => Ok(!self.test(operand)?),
            _ => Ok(self.borrow(node)?.is_true()),
        }
    }

    /// The value of a node that needs no computing.
    #[inline(always)]
    fn stored(&self, node: &'a Node) -> Option<&'a Value> {
        Some(match node {
            Node::Constant(value) => value,
            Node::Variable { name, path, .. } => self.variable(name, path).unwrap_or(Value::NULL),
            Node::Parameter { .. } | Node::Current | Node::Path(..) => return self.stored_elsewhere(node),
            _ => return None,
        })
    }

    #[inline(never)]
    fn stored_elsewhere(&self, node: &'a Node) -> Option<&'a Value> {
        match node {
            Node::Parameter { up, position, .. } => {
                let lambda = std::iter::successors(self.arguments, |lambda| lambda.outer).nth(*up);
                Some(lambda.and_then(|lambda| lambda.values.get(*position).copied()).unwrap_or(Value::NULL))
            }
            Node::Path(base, path) => Some(self.stored(base)?.at(path).unwrap_or(Value::NULL)),
            _ => Some(self.current),
        }
    }

    #[inline(always)]
    pub(crate) fn variable(&self, name: &str, path: &[Key]) -> Option<&'a Value> {
        let value = self.env.variable(name)?;
        if path.is_empty() { Some(value) } else { value.at(path) }
    }

    fn compute(&self, node: &'a Node) -> Result<Value> {
        match node {
            Node::Arithmetic(operator, pair) => self.calculate(*operator, pair).map(Value::Number),
            Node::Call(function, arguments) => self.call(function, arguments),
            _ => self.build(node),
        }
    }

    /// Apart from `compute`, so that arithmetic does not pay for this function's large frame.
    #[inline(never)]
    fn build(&self, node: &'a Node) -> Result<Value> {
        Ok(match node {
            Node::Comparison(..) | Node::Logic(Logic::And | Logic::Or, _) | Node::Not(_) => {
                self.test(node)?.into()
            }
            Node::Logic(Logic::Fallback, pair) => match self.value(&pair[0])? {
                Value::Null => self.value(&pair[1])?,
                present => present,
            },
            Node::Choice(choice) => self.value(self.choose(choice)?)?,
            Node::Pipeline => self.env.pipeline(),
            Node::Context(part) => self.env.context(*part),
            Node::Path(base, path) => self.borrow(base)?.at(path).into(),
            Node::Index(pair) => index(&*self.borrow(&pair[0])?, &*self.borrow(&pair[1])?).into(),
            Node::Query(base, segments) => self.query(base, segments)?.into(),
            Node::FilterCall(..) => self.filter_operand(node)?.map(Cow::into_owned).into(),
            Node::List(items) => List::try_collect(items.iter().map(|item| self.value(item)))?.into(),
            Node::Object(members) => self.object(members)?,
            Node::Template(parts) => self.splice(parts)?.into(),
            Node::Negate(operand) => {
                let value = self.borrow(operand)?;
                value.to_number().ok_or_else(|| not_a_number("negate", operand, &value))?.negated().into()
            }
            Node::In(pair) => self.contains(&*self.borrow(&pair[1])?, &*self.borrow(&pair[0])?)?.into(),
            // A lambda has no value of its own, and the callers have dealt with the rest.
            _ => Value::Null,
        })
    }

    pub(crate) fn choose(&self, [test, if_true, if_false]: &'a [Node; 3]) -> Result<&'a Node> {
        Ok(if self.test(test)? { if_true } else { if_false })
    }

    #[inline]
    fn calculate(&self, operator: Arithmetic, pair: &'a [Node; 2]) -> Result<Number> {
        let (left, right) = (self.borrow(&pair[0])?, self.borrow(&pair[1])?);
        match (&*left, &*right) {
            (Value::Number(a), Value::Number(b)) => operator.apply(a, b),
            (left, right) => operator.apply_cast(pair, [left, right]),
        }
    }

    #[inline]
    fn compare(&self, comparison: Comparison, [left, right]: &'a [Node; 2]) -> Result<bool> {
        let (left, right) = (self.borrow(left)?, self.borrow(right)?);
        if !matches!(*left, Value::Number(_)) {
            self.spend_on(&left, &right)?;
        }
        Ok(match comparison {
            Comparison::Equal => left.equals(&right),
            Comparison::Unequal => !left.equals(&right),
            ordering => left.compare(&right).is_some_and(|order| ordering.accepts(order)),
        })
    }

    /// Accounts for comparing two values, if they are large enough to matter.
    #[inline]
    pub(crate) fn spend_on(&self, a: &Value, b: &Value) -> Result<()> {
        const BYTES_PER_UNIT: u64 = 64;
        match a.size().min(b.size()) / BYTES_PER_UNIT {
            0 => Ok(()),
            work => self.env.spend(work),
        }
    }

    pub(crate) fn contains(&self, whole: &Value, part: &Value) -> Result<bool> {
        Ok(match whole {
            Value::Null => false,
            Value::Object(object) => object.contains(&part.to_text()?),
            Value::List(list) => {
                self.spend_on(whole, whole).map(|()| list.iter().any(|item| item.equals(part)))?
            }
            Value::Text(text) => {
                self.spend_on(whole, whole)?;
                !part.is_null() && text.contains(part.to_text()?.as_str())
            }
            _ => {
                let found = whole.describe();
                return Err(Fault::expression(text!(
                    "`in` looks in a list, an object or a text, not {found}"
                )));
            }
        })
    }

    fn object(&self, members: &'a [[Node; 2]]) -> Result<Value> {
        let mut object = Object::with_capacity(members.len());
        for [name, value] in members {
            let name = if let Node::Constant(Value::Text(name)) = name {
                name.clone()
            } else {
                self.borrow(name)?.to_text()?
            };
            object.insert(name, self.value(value)?);
        }
        let object = Value::Object(object);
        object.check_limits().map(|()| object)
    }

    pub(crate) fn splice(&self, parts: &'a [Node]) -> Result<Text> {
        let mut text = Text::new();
        for part in parts {
            let part = self.borrow(part)?;
            self.spend_on(&part, &part)?;
            append_text(&mut text, &part.to_text()?)?;
        }
        Ok(text)
    }
}

pub(crate) fn append_text(text: &mut Text, more: &str) -> Result<()> {
    limits::check_text(text.len() + more.len()).map(|()| text.push_str(more))
}

/// `base[key]`. A number names a member of an object, and numeric text an item of a list.
pub(crate) fn index<'v>(base: &'v Value, key: &Value) -> Option<&'v Value> {
    match (base, key) {
        (Value::Object(object), Value::Text(name)) => object.get(name),
        (Value::Object(object), Value::Number(_) | Value::Bool(_)) => object.get(&key.to_text().ok()?),
        (Value::List(list), _) => list.get(list.position(key.to_number()?.as_i64()?)?),
        _ => None,
    }
}

#[cold]
fn not_a_number(verb: &str, operand: &Node, value: &Value) -> Fault {
    let found = value.describe();
    let hint =
        if verb == "add" && value.as_str().is_some() { "; to join texts, write \"${a}${b}\"" } else { "" };
    Fault::expression(match operand.spelling() {
        Some(name) => text!("cannot {verb} `{name}`, which is {found}{hint}"),
        None => text!("cannot {verb} {found}{hint}"),
    })
}

impl Arithmetic {
    #[inline(always)]
    fn apply(self, a: &Number, b: &Number) -> Result<Number> {
        match self {
            Self::Add => a.add(b),
            Self::Subtract => a.subtract(b),
            Self::Multiply => a.multiply(b),
            Self::Divide => a.divide(b),
            Self::Remainder => a.remainder(b),
        }
    }

    #[inline(never)]
    fn apply_cast(self, operands: &[Node; 2], values: [&Value; 2]) -> Result<Number> {
        let verb = match self {
            Self::Add => "add",
            Self::Subtract => "subtract with",
            Self::Multiply => "multiply",
            Self::Divide | Self::Remainder => "divide with",
        };
        let number = |side: usize| {
            values[side].to_number().ok_or_else(|| not_a_number(verb, &operands[side], values[side]))
        };
        self.apply(&*number(0)?, &*number(1)?)
    }
}

impl Comparison {
    #[inline]
    pub(crate) fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}
