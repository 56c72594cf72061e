//! The `script` step.

use weir_model::{Code, Name, Span, step};
use weir_script::Evaluation;
use weir_value::{Fault, Text, code};

use super::{Block, Op, Progress};
use crate::compile::{Compiler, Formula, Target};
use crate::run::{Attempt, Machine, Next, Outcome, Parcel};
use crate::{Effect, Failure};

/// Where the value goes if the step has no `into`.
pub(super) const DEFAULT_INTO: &str = "result";
const NO_STREAM: &str = "the script calls `send`, but is not in a stream";

/// Its progress, while it hands over what it sent, is the failure that it ends with.
#[derive(Debug)]
pub(crate) struct Script {
    compiled: weir_script::Script,
    code: Name,
    input: Vec<(Text, Formula)>,
    /// The variables to read back, and in the same order where they go.
    output: (Vec<Text>, Vec<Target>),
    into: Target,
    may_send: bool,
}

impl Script {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, script: &step::Script) -> Op {
        let input = compiler.members(&script.input);
        let output = script.output.iter();
        let output = output.map(|(name, path)| (name.value.clone(), compiler.result_path(path))).unzip();
        let default_into = Name::new(DEFAULT_INTO, compiler.span());
        let into = compiler.result_path(script.into.as_ref().unwrap_or(&default_into));
        let code = script.code.clone();
        let compiled = match weir_script::Script::compile(&code) {
            Ok(compiled) => compiled,
            Err(error) => {
                let span = compiler.report.source.span_within(&code, error.at);
                compiler.report.add(Code::BadScript, span, error.message);
                return Block::new(Vec::new()).into();
            }
        };
        if compiled.reads_context() {
            compiler.keep_input();
            compiler.keep_request();
            compiler.usage.ties += 1;
        }
        let is_in_stream = compiler.within.a_component;
        if compiled.sends() && !is_in_stream {
            compiler.report.add(Code::Suspicious, code.span, NO_STREAM);
        }
        compiler.usage.emits += usize::from(compiled.sends());
        let may_send = compiled.sends() && is_in_stream;
        Self { compiled, code, input, output, into, may_send }.into()
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let (names, targets) = &self.output;
        let given = machine.evaluate_members(&self.input)?;
        let Evaluation { result, read_back, sent, logged } = self.compiled.run(machine, &given, names);
        let flow = &machine.site().place.flow;
        machine.effects.extend(logged.into_iter().map(|message| Effect::Log { flow: flow.clone(), message }));
        let ended = result.map_err(|fault| self.failure(machine, fault)).and_then(|result| {
            targets.iter().zip(read_back).try_for_each(|(target, value)| machine.write(target, value))?;
            machine.write(&self.into, result)
        });
        if sent.is_empty() || machine.is_interrupted() {
            return ended.map(|()| Next::DONE);
        }
        if !self.may_send {
            return Err(self.failure(machine, Fault::new(code::UNSUPPORTED, NO_STREAM)));
        }
        machine.push(Progress::Script(ended.err()));
        Ok(machine.offer(Parcel::Messages(sent)))
    }

    pub(super) fn resume(&self, _: &mut Machine<'_>, failure: Option<Failure>, outcome: Outcome) -> Attempt {
        Ok(Next::End(if outcome.is_good() { Outcome::of_exit(failure) } else { outcome }))
    }

    #[cold]
    fn failure(&self, machine: &Machine<'_>, fault: Fault) -> Failure {
        let span = self.line_of(machine, &fault).unwrap_or(self.code.span);
        machine.fail_at(fault, span)
    }

    /// Where the line of the script that `fault` names stands in the flow's file.
    fn line_of(&self, machine: &Machine<'_>, fault: &Fault) -> Option<Span> {
        let number = usize::try_from(fault.data().get("line")?.to_number()?.as_i64()?).ok()?;
        let mut lines = self.code.split_inclusive('\n');
        let start: usize = lines.by_ref().take(number.checked_sub(1)?).map(str::len).sum();
        let source = machine.program[machine.site().flow].file.source();
        let line = lines.next()?;
        let indent = line.len() - line.trim_start().len();
        Some(source.span_within(&self.code, start + indent..start + indent + line.trim().len()))
    }
}
