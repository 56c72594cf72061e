//! Evaluating a path.

use std::iter::{once, successors};

use super::functions::Call;
use super::syntax::{Axis, Expr, Operator, Start, Step, Test};
use super::{Focus, Host, Item, Number, XPath};
use crate::{Error, Kind, Node, Result};

pub(super) struct Evaluator<'e, 'a> {
    pub xpath: &'e XPath,
    pub host: &'e dyn Host<'a>,
}

impl<'a> Focus<'a> {
    pub(super) fn node(self) -> Result<Node<'a>> {
        self.node.ok_or_else(|| Error::path("there is no context node: the path must start from a variable"))
    }
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn item(&self, expr: &Expr, focus: Focus<'a>) -> Result<Item<'a>> {
        let syntax = &self.xpath.path.0;
        let items =
            |exprs: &[Expr]| exprs.iter().map(|each| self.item(each, focus)).collect::<Result<Vec<_>>>();
        Ok(match expr {
            Expr::Text(text) => Item::Text(text.clone()),
            Expr::Number(number) => Item::Number(*number),
            Expr::Variable(which) => self.host.variable(&self.xpath.name_of(&syntax.variables[*which]))?,
            Expr::Call(function, arguments) => {
                let arguments = items(arguments)?;
                self.host.spend(arguments.iter().map(Item::weight).sum())?;
                (function.body)(&Call { arguments, focus })?
            }
            Expr::HostCall(which, arguments) => {
                self.host.call(&self.xpath.name_of(&syntax.calls[*which]), items(arguments)?, focus.node)?
            }
            Expr::Negate(operand) => Item::Number(self.item(operand, focus)?.to_number().negated()),
            Expr::Chain(first, rest) => {
                rest.iter().try_fold(self.item(first, focus)?, |left, (operator, right)| {
                    self.operate(&left, *operator, right, focus)
                })?
            }
            Expr::Union(parts) => {
                let mut nodes = Vec::new();
                for part in parts {
                    nodes.extend(self.item(part, focus)?.into_nodes()?);
                    put_in_order(&mut nodes);
                }
                Item::Nodes(nodes)
            }
            Expr::Path(start, steps) => Item::Nodes(self.steps(self.start(start, focus)?, steps)?),
        })
    }

    fn operate(
        &self,
        left: &Item<'a>,
        operator: Operator,
        right: &Expr,
        focus: Focus<'a>,
    ) -> Result<Item<'a>> {
        use Operator::{Add, And, Divide, Modulo, Multiply, Or, Subtract};
        if matches!(operator, Or | And) {
            let is_decided = left.to_bool() == (operator == Or);
            return Ok(Item::Bool(if is_decided {
                operator == Or
            } else {
                self.item(right, focus)?.to_bool()
            }));
        }
        let right = self.item(right, focus)?;
        self.host.spend(left.weight() + right.weight())?;
        Ok(match operator {
            Add | Subtract | Multiply | Divide | Modulo => {
                Item::Number(left.to_number().apply(operator, right.to_number()))
            }
            _ => Item::Bool(left.compare(operator, &right)),
        })
    }

    pub(super) fn start(&self, start: &Start, focus: Focus<'a>) -> Result<Vec<Node<'a>>> {
        match start {
            Start::Context => Ok(vec![focus.node()?]),
            Start::Document => Ok(vec![focus.node()?.top()]),
            Start::Filter(primary, predicates) => {
                let mut nodes = self.item(primary, focus)?.into_nodes()?;
                self.filter(&mut nodes, 0, predicates).map(|()| nodes)
            }
        }
    }

    fn steps(&self, mut nodes: Vec<Node<'a>>, mut steps: &[Step]) -> Result<Vec<Node<'a>>> {
        loop {
            (nodes, steps) = match steps {
                [] => return Ok(nodes),
                // `//name` need not list every node first.
                [any, child, rest @ ..]
                    if any.is_any_depth() && child.axis == Axis::Child && !child.counts =>
                {
                    (self.along(Axis::Descendant, child, &nodes)?, rest)
                }
                [step, rest @ ..] => (self.step(step, &nodes)?, rest),
            };
        }
    }

    pub(super) fn step(&self, step: &Step, from: &[Node<'a>]) -> Result<Vec<Node<'a>>> {
        self.along(step.axis, step, from)
    }

    fn along(&self, axis: Axis, step: &Step, from: &[Node<'a>]) -> Result<Vec<Node<'a>>> {
        // With `[3]`, nothing after the third node matters.
        let wanted = match step.predicates.first() {
            Some(&Expr::Number(Number::Whole(position))) => usize::try_from(position).unwrap_or(usize::MAX),
            _ => usize::MAX,
        };
        let (mut found, mut distinct) = (Vec::new(), 1024);
        for &node in from {
            let (first, mut visited) = (found.len(), 1);
            walk(axis, node, &mut |candidate| {
                visited += 1;
                if self.passes(step, candidate) {
                    found.push(candidate);
                }
                found.len() - first < wanted
            });
            self.host.spend(visited)?;
            self.filter(&mut found, first, &step.predicates)?;
            // Axes of different nodes overlap, and their repeats must not pile up.
            if found.len() > 2 * distinct {
                put_in_order(&mut found);
                distinct = distinct.max(found.len());
            }
        }
        put_in_order(&mut found);
        Ok(found)
    }

    pub(super) fn passes(&self, step: &Step, node: Node<'_>) -> bool {
        let is_named_in = |prefix| {
            node.kind() == step.axis.principal() && node.name().namespace == *self.xpath.namespace(prefix)
        };
        match &step.test {
            Test::Node => true,
            Test::Kind(kind) => node.kind() == *kind,
            Test::Instruction(target) => node.kind() == Kind::Instruction && node.local() == target,
            Test::AnyName => node.kind() == step.axis.principal(),
            Test::AnyNameIn(prefix) => is_named_in(Some(*prefix)),
            Test::Name(prefix, local) => node.local() == local && is_named_in(*prefix),
        }
    }

    /// Keeps, of the nodes from `first` on, those that satisfy the predicates.
    pub(super) fn filter(&self, nodes: &mut Vec<Node<'a>>, first: usize, predicates: &[Expr]) -> Result<()> {
        for predicate in predicates {
            let (size, mut kept) = (nodes.len() - first, first);
            self.host.spend(size as u64)?;
            for position in 1..=size {
                let node = nodes[first + position - 1];
                let holds = match self.item(predicate, Focus { node: Some(node), position, size })? {
                    Item::Number(number) => number == position.into(),
                    other => other.to_bool(),
                };
                if holds {
                    nodes[kept] = node;
                    kept += 1;
                }
            }
            nodes.truncate(kept);
        }
        Ok(())
    }
}

impl Step {
    /// Whether it is what `//` stands for.
    pub(super) fn is_any_depth(&self) -> bool {
        self.axis == Axis::DescendantOrSelf && self.test == Test::Node && self.predicates.is_empty()
    }
}

/// Visits the nodes of an axis, nearest first, for as long as `visit` says so.
fn walk<'a>(axis: Axis, node: Node<'a>, visit: &mut impl FnMut(Node<'a>) -> bool) {
    match axis {
        Axis::Ancestor => node.lineage().skip(1).all(visit),
        Axis::AncestorOrSelf => node.lineage().all(visit),
        Axis::Attribute => node.attributes().all(visit),
        Axis::Child => node.children().all(visit),
        Axis::Descendant => node.descendants().all(visit),
        Axis::DescendantOrSelf => once(node).chain(node.descendants()).all(visit),
        Axis::Following => node.following().all(visit),
        Axis::FollowingSibling => successors(node.next_sibling(), |node| node.next_sibling()).all(visit),
        Axis::Namespace => node.namespace_nodes().all(visit),
        Axis::Parent => node.parent().is_some_and(visit),
        Axis::Preceding => node.preceding().all(visit),
        Axis::PrecedingSibling => {
            successors(node.previous_sibling(), |node| node.previous_sibling()).all(visit)
        }
        Axis::Itself => visit(node),
    };
}

fn put_in_order(nodes: &mut Vec<Node<'_>>) {
    nodes.sort();
    nodes.dedup();
}
