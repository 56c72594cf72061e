//! Where a run keeps a request between the step that takes it and the `reply`.

use weir_model::Name;
use weir_value::{Fault, Key, Text, Value, code, text};

use super::items::check_plain_name;
use crate::Failure;
use crate::compile::{Compiler, Target};
use crate::run::{Attempt, Machine};

/// What is kept of a signal whose sender does not wait, so that the flow can answer it all the same.
const NOBODY: &str = "-";

#[derive(Debug)]
pub(super) struct RequestPlace {
    name: Text,
    target: Target,
}

impl RequestPlace {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, name: &Name) -> Self {
        check_plain_name(name, &mut compiler.report);
        compiler.note_write(Some(&name.value), true);
        let target = Target { path: vec![Key::Member(name.value.clone())], span: name.span };
        Self { name: name.value.clone(), target }
    }

    fn request(&self, machine: &Machine<'_>) -> Option<Text> {
        machine.root_of(&self.target).and_then(Value::as_str).map(Text::from)
    }

    fn refuse<T>(&self, machine: &Machine<'_>, code: &str, problem: &str) -> Attempt<T> {
        Err(machine.fail_at(Fault::new(code, text!("`{}` {problem}", self.name)), self.target.span))
    }

    pub(super) fn keep(&self, machine: &mut Machine<'_>, request: Option<Text>) -> Attempt<()> {
        match self.request(machine) {
            Some(_) => self.refuse(machine, code::CONFLICTING_REQUEST, "still holds an earlier request"),
            None => machine.write(&self.target, Value::from(request.unwrap_or(NOBODY.into()))),
        }
    }

    pub(super) fn get(&self, machine: &Machine<'_>) -> Attempt<Text> {
        let missing = || self.refuse(machine, code::MISSING_REQUEST, "holds no request to answer");
        self.request(machine).map_or_else(missing, Ok)
    }

    pub(super) fn clear(&self, machine: &mut Machine<'_>) {
        machine.remove(&self.target.path);
    }

    /// Any request that is still here gets `failure` for an answer, or else `missingReply`.
    pub(super) fn abandon(&self, machine: &mut Machine<'_>, failure: Option<&Failure>) {
        if let (Some(request), Err(missing)) = (self.request(machine), self.check_answered(machine)) {
            self.clear(machine);
            machine.abandon_request(request, failure.cloned().unwrap_or(missing));
        }
    }

    pub(super) fn check_answered(&self, machine: &Machine<'_>) -> Attempt<()> {
        let unanswered =
            |_| self.refuse(machine, code::MISSING_REPLY, "holds a request that has had no reply");
        self.request(machine).map_or(Ok(()), unanswered)
    }
}
