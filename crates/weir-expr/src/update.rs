//! Assignments that add to what is already there.
//!
//! `list: "${append(list, x)}"` would copy the list, since the pipeline still holds it, and a loop of
//! those would take quadratic time. Such an assignment is therefore split in two: its arguments are
//! evaluated while the pipeline is unchanged, and the list is then grown where it lies.

use weir_value::{Key, Result, Text, Value};

use crate::Env;
use crate::eval::{Evaluator, append_text};
use crate::function::{Body, Function, Grow};
use crate::syntax::{Expr, Logic, Node};

/// An evaluated assignment that has yet to be applied.
pub struct Update(Change);

enum Change {
    Replace(Value),
    Keep,
    AppendText(Text),
    Grow(Box<(&'static Function, Grow, Vec<Value>)>),
}

impl Update {
    /// On failure `target` is as it was.
    #[inline(always)]
    pub fn apply(self, target: &mut Value) -> Result<()> {
        match self.0 {
            Change::Replace(value) => *target = value,
            change => change.apply_in_place(target)?,
        }
        Ok(())
    }
}

impl Change {
    #[inline(never)]
    fn apply_in_place(self, target: &mut Value) -> Result<()> {
        match (self, target) {
            (Self::AppendText(more), Value::Text(text)) => append_text(text, &more)?,
            (Self::Grow(growth), target) => {
                let (function, grow, arguments) = *growth;
                grow(target, &arguments).map_err(|fault| fault.within(function.name()))?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl From<Value> for Update {
    #[inline]
    fn from(value: Value) -> Self {
        Self(Change::Replace(value))
    }
}

impl Expr {
    /// Whether [`plan`](Self::plan) can do better than [`evaluate`](Self::evaluate) for `target`.
    pub fn grows(&self, target: &[Key]) -> bool {
        grows(&self.0, target)
    }

    /// Evaluates the expression as the new value of `target`, which must not change before the update is applied.
    pub fn plan(&self, target: &[Key], env: &dyn Env) -> Result<Update> {
        Evaluator::new(env).plan(&self.0, target).map(Update)
    }
}

fn grows(node: &Node, target: &[Key]) -> bool {
    match node {
        Node::Choice(choice) => choice[1..].iter().any(|way| grows(way, target)),
        Node::Template(parts) | Node::Call(Function { body: Body::Grow(_), .. }, parts) => {
            parts.first().is_some_and(|first| reads(first, target))
        }
        _ => false,
    }
}

/// Whether `node` is `target`, or `target ?? something`.
fn reads(node: &Node, target: &[Key]) -> bool {
    match (node, target) {
        (Node::Variable { name, path, .. }, [Key::Member(first), rest @ ..]) => name == first && path == rest,
        (Node::Logic(Logic::Fallback, pair), _) => reads(&pair[0], target),
        _ => false,
    }
}

impl<'a> Evaluator<'a> {
    fn plan(&self, node: &'a Node, target: &[Key]) -> Result<Change> {
        let old = match target {
            [Key::Member(name), path @ ..] => self.variable(name, path).and_then(Value::present),
            _ => None,
        };
        Ok(match (node, old) {
            (Node::Choice(choice), _) => self.plan(self.choose(choice)?, target)?,
            (_, Some(_)) if reads(node, target) => Change::Keep,
            (Node::Template(parts), Some(Value::Text(_))) if grows(node, target) => {
                Change::AppendText(self.splice(&parts[1..])?)
            }
            (Node::Call(function @ Function { body: Body::Grow(grow), .. }, arguments), Some(_))
                if grows(node, target) =>
            {
                Change::Grow(Box::new((function, *grow, self.values(&arguments[1..])?)))
            }
            _ => {
                let value = self.value(node)?;
                value.check_limits().map(|()| Change::Replace(value))?
            }
        })
    }
}
