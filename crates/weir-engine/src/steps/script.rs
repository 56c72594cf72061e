//! The `script` step.

use weir_model::{Code, Name, Span, step};
use weir_script::Evaluation;
use weir_value::{Fault, Text, code};

use super::{Block, Op};
use crate::compile::{Compiler, Formula, Target};
use crate::run::{Attempt, Machine, Next};
use crate::{Effect, Failure};

/// Where the value goes if the step has no `into`.
pub(super) const DEFAULT_INTO: &str = "result";
const NO_STREAM: &str = "the script calls `send`, but is not in a stream";

#[derive(Debug)]
pub(crate) struct Script {
    compiled: weir_script::Script,
    code: Name,
    input: Vec<(Text, Formula)>,
    /// The variables to read back, and in the same order where they go.
    output: (Vec<Text>, Vec<Target>),
    into: Target,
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
        }
        let op = Self { compiled, code, input, output, into };
        if op.sends() {
            compiler.report.add(Code::Suspicious, op.code.span, NO_STREAM);
        }
        op.into()
    }

    pub(super) fn sends(&self) -> bool {
        self.compiled.sends()
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let (names, targets) = &self.output;
        let given = machine.evaluate_members(&self.input)?;
        let Evaluation { result, read_back, sent, logged } = self.compiled.run(machine, &given, names);
        let flow = &machine.site().place.flow;
        machine.effects.extend(logged.into_iter().map(|message| Effect::Log { flow: flow.clone(), message }));
        let result = result.map_err(|fault| self.failure(machine, fault))?;
        if !sent.is_empty() {
            return Err(self.failure(machine, Fault::new(code::UNSUPPORTED, NO_STREAM)));
        }
        targets.iter().zip(read_back).try_for_each(|(target, value)| machine.write(target, value))?;
        machine.write(&self.into, result)?;
        Ok(Next::DONE)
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
