//! Handlers, and which errors one of them or a retry policy is for.

use weir_model::{Code, Expression, Name, Step, step};
use weir_value::Text;

use crate::Failure;
use crate::compile::{Compiler, Fence, Formula};
use crate::program::NodeId;
use crate::run::{Attempt, Machine};

/// The default takes every error.
#[derive(Debug, Default)]
pub(super) struct ErrorFilter {
    pub codes: Option<Vec<Text>>,
    when: Option<Formula>,
}

impl ErrorFilter {
    pub(super) fn compile(
        compiler: &mut Compiler<'_, '_>,
        on: &Option<Vec<Name>>,
        when: &Option<Expression>,
    ) -> Self {
        let codes = on.as_ref().map(|codes| codes.iter().map(|code| code.value.clone()).collect());
        Self { codes, when: when.as_ref().map(|when| compiler.expression(when)) }
    }

    pub(super) fn has_code_of(&self, failure: &Failure) -> bool {
        self.codes.as_ref().is_none_or(|codes| codes.iter().any(|code| failure.fault().matches(code)))
    }

    pub(super) fn takes(&self, machine: &mut Machine<'_>, failure: &Failure) -> Attempt<bool> {
        Ok(self.has_code_of(failure)
            && self.when.as_ref().map_or(Ok(true), |when| machine.test_about(when, failure))?)
    }

    /// The position of the first of `filters` that takes `failure`.
    pub(super) fn first<'f>(
        filters: impl IntoIterator<Item = &'f Self>,
        machine: &mut Machine<'_>,
        failure: &Failure,
    ) -> Attempt<Option<usize>> {
        for (position, filter) in filters.into_iter().enumerate() {
            if filter.takes(machine, failure)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}

/// One of the `catches` of a `try` or a `scope`.
#[derive(Debug)]
pub(super) struct Handler {
    pub filter: ErrorFilter,
    pub body: NodeId,
}

impl Handler {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, position: usize, catch: &step::Catch) -> Self {
        if let Some(next) = &catch.next {
            compiler.report.add(Code::Misplaced, next.span, "only the `catches` of a state have a `next`");
        }
        let filter = ErrorFilter::compile(compiler, &catch.on, &catch.when);
        Self {
            filter,
            body: compile_end(compiler, &format!("catches[{position}].steps"), &catch.steps, true),
        }
    }
}

/// What follows the steps of a `try` or a `scope`. Only a handler has an error to throw again.
pub(super) fn compile_end(
    compiler: &mut Compiler<'_, '_>,
    key: &str,
    steps: &[Step],
    is_handler: bool,
) -> NodeId {
    compiler.inside(
        |within| (within.a_handler, within.may_compensate) = (within.a_handler || is_handler, true),
        |compiler| compiler.fenced(Fence::Handler, |compiler| compiler.block(key, steps)),
    )
}
