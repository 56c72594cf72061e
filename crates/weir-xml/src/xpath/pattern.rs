//! The patterns of XSLT: paths that are read backwards, from the node that may match.

use super::eval::Evaluator;
use super::syntax::{Axis, Expr, Start, Step, Test};
use super::{Host, XPath};
use crate::{Error, Kind, Node, Result};

/// One alternative of a pattern.
#[derive(Debug)]
pub(crate) struct Pattern {
    xpath: XPath,
    alternative: usize,
}

fn alternatives(xpath: &XPath) -> &[Expr] {
    match &xpath.path.0.expr {
        Expr::Union(parts) => parts,
        single => std::slice::from_ref(single),
    }
}

impl Pattern {
    pub(crate) fn split(xpath: &XPath) -> Result<Vec<Self>> {
        let is_allowed =
            |step: &Step| matches!(step.axis, Axis::Child | Axis::Attribute) || step.is_any_depth();
        let read = |(alternative, expr): (usize, &Expr)| match expr {
            Expr::Path(Start::Context | Start::Document, steps) if steps.iter().all(is_allowed) => {
                Ok(Self { xpath: xpath.clone(), alternative })
            }
            _ => Err(Error::path("a pattern may only have child and attribute steps, joined by `/` or `//`")),
        };
        alternatives(xpath).iter().enumerate().map(read).collect()
    }

    /// Whether it starts at the document, and its steps.
    fn parts(&self) -> (bool, &[Step]) {
        match &alternatives(&self.xpath)[self.alternative] {
            Expr::Path(start, steps) => (matches!(start, Start::Document), steps),
            _ => (true, &[]),
        }
    }

    pub(crate) fn default_priority(&self) -> f64 {
        match self.parts() {
            (false, [step]) if step.predicates.is_empty() => match step.test {
                Test::Name(..) | Test::Instruction(_) => 0.0,
                Test::AnyNameIn(_) => -0.25,
                _ => -0.5,
            },
            _ => 0.5,
        }
    }

    pub(crate) fn matches<'a>(&self, node: Node<'a>, host: &dyn Host<'a>) -> Result<bool> {
        let evaluator = Evaluator { xpath: &self.xpath, host };
        let (is_absolute, steps) = self.parts();
        // The places from which the steps read so far lead to the node, nearest first.
        let mut places = vec![node];
        for step in steps.iter().rev() {
            let Some(&nearest) = places.first() else { return Ok(false) };
            if step.is_any_depth() {
                places = nearest.lineage().collect();
                continue;
            }
            let mut kept = 0;
            for index in 0..places.len() {
                if let Some(parent) = evaluator.parent_by(step, places[index])? {
                    places[kept] = parent;
                    kept += 1;
                }
            }
            places.truncate(kept);
        }
        Ok(places.iter().any(|place| !is_absolute || place.kind() == Kind::Document))
    }
}

impl<'a> Evaluator<'_, 'a> {
    /// The parent of `node`, if `step` leads from there to it.
    fn parent_by(&self, step: &Step, node: Node<'a>) -> Result<Option<Node<'a>>> {
        let is_on_axis =
            if step.axis == Axis::Child { !node.is_in_tag() } else { node.kind() == Kind::Attribute };
        let Some(parent) = node.parent().filter(|_| is_on_axis && self.passes(step, node)) else {
            return Ok(None);
        };
        let is_selected = if step.counts {
            self.step(step, &[parent])?.contains(&node)
        } else {
            let mut alone = vec![node];
            self.filter(&mut alone, 0, &step.predicates)?;
            !alone.is_empty()
        };
        Ok(is_selected.then_some(parent))
    }
}
