//! Calling another flow.

use weir_expr::Env;
use weir_model::{Code, Flow, Type, step};
use weir_value::{Fault, Object, Text, Value, code, text};

use crate::compile::{Compiler, Formula};
use crate::program::FlowId;
use crate::run::{Attempt, Machine, Next, Wait};
use crate::steps::Progress;

#[derive(Debug)]
pub(super) struct FlowCall {
    flow: Which,
    listed: Vec<(Text, Formula)>,
    /// The declared inputs that come from the pipeline. `None` if the flow declares none, and gets it all.
    automatic: Option<Vec<Text>>,
}

#[derive(Debug)]
enum Which {
    Fixed(FlowId),
    Computed(Formula),
    /// One that is `optional`, and is not there.
    Missing {
        name: Text,
        message: Text,
    },
}

impl FlowCall {
    pub(super) fn compile_computed(compiler: &mut Compiler<'_, '_>, invoke: &step::Invoke) -> Self {
        compiler.note_computed_call();
        let flow = Which::Computed(compiler.template(&invoke.service));
        Self { flow, listed: compiler.members(&invoke.input), automatic: Some(Vec::new()) }
    }

    pub(super) fn compile_missing(compiler: &mut Compiler<'_, '_>, invoke: &step::Invoke) -> Self {
        let message = compiler.report_unknown(Code::CannotRun, &invoke.service);
        let flow = Which::Missing { name: invoke.service.value.clone(), message };
        Self { flow, listed: compiler.members(&invoke.input), automatic: None }
    }

    pub(super) fn compile(
        compiler: &mut Compiler<'_, '_>,
        flow: FlowId,
        callee: &Flow,
        invoke: &step::Invoke,
    ) -> Self {
        let declared = callee.pipeline.input.as_ref();
        let mut listed = Vec::new();
        for (name, value) in invoke.input.iter() {
            let field =
                declared.and_then(|declared| declared.iter().find(|(known, _)| known.value == name.value));
            if let (Some(declared), None) = (declared, field) {
                let message = text!("`{}` declares no input `{name}`", invoke.service);
                compiler.report.add(Code::Suspicious, name.span, message).suggest(name, declared.names());
            }
            listed.push((
                name.value.clone(),
                compiler.typed_data(value, field.map_or(Type::Any, |(_, field)| field.kind)),
            ));
        }
        let automatic = declared.map(|declared| {
            let unlisted =
                declared.iter().filter(|(name, _)| invoke.input.names().all(|listed| *listed != name.value));
            let note = |(name, field): &(weir_model::Name, weir_model::Declared)| {
                if !field.optional {
                    compiler.names.note_read(name, || invoke.service.span);
                }
                name.value.clone()
            };
            unlisted.map(note).collect()
        });
        Self { flow: Which::Fixed(flow), listed, automatic }
    }

    pub(super) fn inputs(&self, machine: &Machine<'_>) -> Attempt<Object> {
        let automatic = self.automatic.iter().flatten();
        let mut inputs: Object = automatic.filter_map(|name| Some((name, machine.variable(name)?))).collect();
        for (name, value) in &self.listed {
            inputs.insert(name, machine.evaluate(value)?);
        }
        Ok(inputs)
    }

    pub(super) fn enter(&self, machine: &mut Machine<'_>, inputs: Object) -> Attempt {
        let input = match self.automatic.is_none().then(|| machine.pipeline()) {
            None => inputs.into(),
            Some(pipeline) if inputs.is_empty() => pipeline,
            Some(Value::Object(mut pipeline)) => {
                pipeline.extend(inputs.iter()).map_err(|fault: Fault| machine.fail(fault))?;
                pipeline.into()
            }
            Some(_) => inputs.into(),
        };
        if let Some(id) = machine.stand_in(|| self.id(machine)) {
            let input = input.as_object().cloned().unwrap_or_else(|| Object::from_iter([("value", input)]));
            machine.push(Progress::Invoke(()));
            return Ok(Next::Wait(Wait::Call(machine.call_stand_in(&id, input))));
        }
        let flow = &machine.program[self.find(machine)?];
        if flow.is_broken {
            let message = text!("the flow `{}` has errors, which `weir check` shows", flow.file.id());
            return Err(machine.fail(Fault::input(message)));
        }
        let depth = machine.next_call_depth()?;
        // From here on a failure is the callee's, and this step is one of its callers.
        machine.push(Progress::Invoke(()));
        machine.open_pipeline(input, flow.reads_input, depth);
        Ok(Next::Start(flow.root))
    }

    fn id(&self, machine: &Machine<'_>) -> Option<Text> {
        match &self.flow {
            Which::Fixed(id) => Some(machine.program[*id].file.id()),
            Which::Computed(name) => machine.text(name).ok(),
            Which::Missing { name, .. } => Some(name.clone()),
        }
    }

    fn find(&self, machine: &Machine<'_>) -> Attempt<FlowId> {
        match &self.flow {
            Which::Fixed(id) => Ok(*id),
            Which::Computed(name) => {
                let id = machine.text(name)?;
                let unknown = || machine.fail_at(Fault::input(text!("no flow named `{id}`")), name.span);
                machine.program.flow_ids.get(&id).copied().ok_or_else(unknown)
            }
            Which::Missing { message, .. } => Err(machine.fail(Fault::new(code::UNSUPPORTED, message))),
        }
    }

    /// Whether `name` in the flow's output can be its own work, rather than what it was given.
    pub(super) fn may_set(&self, machine: &Machine<'_>, name: &Text) -> bool {
        let Which::Fixed(id) = self.flow else { return true };
        machine.program[id].results.as_ref().is_none_or(|results| results.contains(name))
    }
}
