//! JSONPath queries, as RFC 9535 defines them.
//!
//! The JSONPath crates compare numbers as floats, so a filter on a 19-digit id would also match its
//! neighbours. Inside a filter the RFC's rules hold, not those of expressions: a path alone tests
//! existence, and values of different types are never equal.

use std::borrow::Cow;

use weir_value::{Fault, List, Result, Value, code, limits, text};

use crate::eval::{Evaluator, index};
use crate::parse::key_of;
use crate::pattern;
use crate::syntax::{Comparison, FilterFunction, Logic, Node, Segment, Selector};

impl<'a> Evaluator<'a> {
    pub(crate) fn query(&self, base: &'a Node, segments: &'a [Segment]) -> Result<List> {
        let base = self.borrow(base)?;
        let mut found = vec![&*base];
        for segment in segments {
            for value in std::mem::take(&mut found) {
                self.select_all(value, segment, &mut found)?;
            }
        }
        List::try_collect(found.into_iter().cloned().map(Ok))
    }

    fn select_all<'v>(
        &self,
        value: &'v Value,
        segment: &'a Segment,
        found: &mut Vec<&'v Value>,
    ) -> Result<()> {
        // Not by recursion: a filter may start another descent at the bottom of this one.
        let mut levels = Vec::new();
        let mut next = Some(value);
        while let Some(value) = next {
            for selector in &segment.selectors {
                let before = found.len();
                self.select(value, selector, found)?;
                limits::check_list(found.len())?;
                self.env.spend(1 + (found.len() - before) as u64)?;
            }
            if segment.descends {
                levels.push(children(value));
            }
            next = next_in_depth(&mut levels);
        }
        Ok(())
    }

    fn select<'v>(&self, value: &'v Value, selector: &'a Selector, found: &mut Vec<&'v Value>) -> Result<()> {
        match selector {
            Selector::Key(key) => found.extend(key_of(&*self.borrow(key)?).and_then(|key| value.child(&key))),
            Selector::Wildcard => found.extend(children(value)),
            Selector::Slice(bounds) => {
                let [start, end, step] = bounds.each_ref().map(|bound| self.slice_bound(bound));
                let items = value.as_list().map_or(&[][..], |list| list);
                found.extend(slice(items, start?, end?, step?.unwrap_or(1)));
            }
            Selector::Filter(test) => {
                for child in children(value) {
                    self.env.spend(1)?;
                    if (Evaluator { current: child, ..*self }).filter_test(test)? {
                        found.push(child);
                    }
                }
            }
        }
        Ok(())
    }

    fn slice_bound(&self, bound: &'a Node) -> Result<Option<i64>> {
        let bound = self.borrow(bound)?;
        let whole = |bound: &Value| {
            let whole = bound.to_number().and_then(|number| number.as_i64());
            whole.ok_or_else(|| {
                Fault::expression(text!("a slice needs whole numbers, not {}", bound.describe()))
            })
        };
        bound.present().map(whole).transpose()
    }

    fn filter_test(&self, test: &'a Node) -> Result<bool> {
        Ok(match test {
            Node::Logic(Logic::And, pair) => self.filter_test(&pair[0])? && self.filter_test(&pair[1])?,
            Node::Logic(Logic::Or, pair) => self.filter_test(&pair[0])? || self.filter_test(&pair[1])?,
            Node::Not(operand) => !self.filter_test(operand)?,
            Node::Comparison(comparison, pair) => {
                let (left, right) = (self.filter_operand(&pair[0])?, self.filter_operand(&pair[1])?);
                if let Some((left, right)) = left.as_deref().zip(right.as_deref()) {
                    self.spend_on(left, right)?;
                }
                compare_strictly(*comparison, left.as_deref(), right.as_deref())
            }
            Node::Variable { .. } | Node::Path(..) | Node::Index(_) | Node::Current | Node::Pipeline => {
                self.filter_operand(test)?.is_some()
            }
            _ => self.test(test)?,
        })
    }

    /// `None` is the RFC's "Nothing", which differs from null.
    pub(crate) fn filter_operand(&self, operand: &'a Node) -> Result<Option<Cow<'a, Value>>> {
        Ok(match operand {
            Node::Variable { name, path, .. } => self.variable(name, path).map(Cow::Borrowed),
            Node::Path(base, path) => match self.borrow(base)? {
                Cow::Borrowed(base) => base.at(path).map(Cow::Borrowed),
                Cow::Owned(base) => base.at(path).cloned().map(Cow::Owned),
            },
            Node::Index(pair) => {
                index(&*self.borrow(&pair[0])?, &*self.borrow(&pair[1])?).cloned().map(Cow::Owned)
            }
            Node::FilterCall(function, arguments) => self.filter_call(*function, arguments)?.map(Cow::Owned),
            _ => Some(self.borrow(operand)?),
        })
    }

    fn filter_call(&self, function: FilterFunction, arguments: &'a [Node]) -> Result<Option<Value>> {
        let subject = self.filter_operand(&arguments[0])?;
        if let Some(text @ Value::Text(_)) = subject.as_deref() {
            self.spend_on(text, text)?;
        }
        let nodes = match (&arguments[0], subject.as_deref()) {
            (Node::Query(..), Some(Value::List(nodes))) => nodes,
            (_, single) => single.map_or(&[][..], std::slice::from_ref),
        };
        Ok(match function {
            FilterFunction::Count => Some(nodes.len().into()),
            FilterFunction::Value => nodes.first().filter(|_| nodes.len() == 1).cloned(),
            FilterFunction::Length => match subject.as_deref() {
                Some(Value::Text(text)) => Some(text.chars().count().into()),
                Some(Value::List(list)) => Some(list.len().into()),
                Some(Value::Object(object)) => Some(object.len().into()),
                _ => None,
            },
            FilterFunction::Match | FilterFunction::Search => {
                let pattern = self.borrow(&arguments[1])?;
                let texts = subject.as_deref().and_then(Value::as_str).zip(pattern.as_str());
                let is_whole = matches!(function, FilterFunction::Match);
                let is_found =
                    texts.map_or(Ok(false), |(subject, pattern)| is_found(subject, pattern, is_whole))?;
                Some(is_found.into())
            }
        })
    }
}

/// A pattern that is malformed matches nothing. With `(?R)`, `.` excludes CR as well as LF, as the RFC wants.
fn is_found(subject: &str, pattern: &str, is_whole: bool) -> Result<bool> {
    let mut regex = pattern::compile(&text!("(?R){pattern}"));
    // Tried alone first, since the brackets could balance a pattern such as `a)|(b`.
    if is_whole && regex.is_ok() {
        regex = pattern::compile(&text!(r"(?R)\A(?:{pattern})\z"));
    }
    match regex {
        Err(malformed) if malformed.code() == code::EXPRESSION => Ok(false),
        regex => Ok(matches!(&*regex?, pattern::Pattern::Linear(regex) if regex.is_match(subject))),
    }
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_list()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|object| object.values()))
}

/// The next value of the deepest level that has one left.
fn next_in_depth<I: Iterator>(levels: &mut Vec<I>) -> Option<I::Item> {
    loop {
        match levels.last_mut()?.next() {
            None => levels.pop(),
            next => return next,
        };
    }
}

fn slice(items: &[Value], start: Option<i64>, end: Option<i64>, step: i64) -> impl Iterator<Item = &Value> {
    let len = items.len() as i64;
    // Going backwards, the place before the first item is a bound too.
    let (lowest, highest) = if step < 0 { (-1, len - 1) } else { (0, len) };
    let (from, to) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
    let place = |bound: i64| (if bound < 0 { len + bound } else { bound }).clamp(lowest, highest);
    let (start, end) = (start.map_or(from, place), end.map_or(to, place));
    std::iter::successors(Some(start), move |at| at.checked_add(step))
        .take_while(move |&at| step != 0 && end.cmp(&at) == step.cmp(&0))
        .map(|at| &items[at as usize])
}

fn compare_strictly(comparison: Comparison, left: Option<&Value>, right: Option<&Value>) -> bool {
    let order = match (left, right) {
        (Some(Value::Number(a)), Some(Value::Number(b))) => Some(a.cmp(b)),
        (Some(Value::Text(a)), Some(Value::Text(b))) => Some(a.cmp(b)),
        _ => (left == right).then_some(std::cmp::Ordering::Equal),
    };
    order.map_or(matches!(comparison, Comparison::Unequal), |order| comparison.accepts(order))
}
