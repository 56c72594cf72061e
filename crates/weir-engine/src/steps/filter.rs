//! Which errors a handler or a retry policy is for.

use weir_model::{Expression, Name};
use weir_value::Text;

use crate::Failure;
use crate::compile::{Compiler, Formula};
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
