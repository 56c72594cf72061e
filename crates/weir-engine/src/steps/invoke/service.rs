//! Calling a built-in service.

use weir_expr::{Env, Expr};
use weir_model::{Code, Input, Origin, Output, Service, Type, step};
use weir_value::{Fault, Object, Result, Text, Value, text};

use crate::Failure;
use crate::compile::{Compiler, Formula};
use crate::run::{Attempt, Machine, Overlay};

#[derive(Debug)]
pub(crate) struct ServiceCall {
    pub service: &'static Service,
    arguments: Vec<Argument>,
    formulas: Vec<(&'static Output, Expr)>,
}

#[derive(Debug)]
struct Argument {
    input: &'static Input,
    /// `None` takes it from the pipeline.
    listed: Option<Formula>,
}

impl ServiceCall {
    /// For a source or a sink in a stream, where the pipeline is a message and gives no input by itself.
    pub(in crate::steps) fn compile_streaming(
        compiler: &mut Compiler<'_, '_>,
        service: &'static Service,
        invoke: &step::Invoke,
    ) -> Self {
        if let Some((result, _)) = invoke.output.iter().flat_map(|output| output.iter()).next() {
            compiler.report.add(
                Code::Misplaced,
                result.span,
                "as a component, this service has messages instead of an `output`",
            );
        }
        let mut call = Self::compile(compiler, service, invoke);
        call.arguments.retain(|argument| argument.listed.is_some());
        call
    }

    pub(super) fn compile(
        compiler: &mut Compiler<'_, '_>,
        service: &'static Service,
        invoke: &step::Invoke,
    ) -> Self {
        let (name, span) = (service.name, invoke.service.span);
        if let Some(caveat) = service.caveat {
            compiler.report.add(Code::NoEffect, span, caveat);
        }
        let mut arguments: Vec<Argument> = Vec::new();
        let mut is_any_unknown = false;
        for (key, value) in invoke.input.iter() {
            let input = service
                .inputs
                .iter()
                .find(|input| input.name == key.value || input.aliases.contains(&key.as_str()));
            if let (Some(input), Some(definition)) = (input, service.definition) {
                (definition.check)(&definition.data, input.name, value, &mut compiler.report);
            }
            if let Some(Input { connection_types: types @ [_, ..], .. }) = input
                && let Some(connection) = value.spelling().filter(|written| !written.contains("${"))
            {
                compiler.check_connection(&connection, types, invoke.optional);
            }
            let listed = Some(match input {
                Some(input) if input.is_code => compiler.code(value, input.instead_of_splicing),
                _ => compiler.typed_data(value, input.map_or(Type::Any, |input| input.kind)),
            });
            match input {
                Some(input) if arguments.iter().any(|earlier| earlier.input.name == input.name) => {
                    compiler.report.add(Code::Conflict, key.span, text!("`{}` is given twice", input.name));
                }
                Some(input) => arguments.push(Argument { input, listed }),
                None => {
                    is_any_unknown = true;
                    compiler
                        .report
                        .add(Code::UnknownParameter, key.span, text!("`{name}` has no input `{key}`"))
                        .suggest(key, service.inputs.iter().map(|input| input.name));
                }
            }
        }
        for input in service.inputs {
            if arguments.iter().any(|listed| listed.input.name == input.name) {
                continue;
            }
            // An unknown key is probably the missing one, misspelt.
            match (input.required && !is_any_unknown, input.automatic) {
                (true, true) => compiler.names.note_read(&input.name.into(), || span),
                (true, false) => {
                    compiler
                        .report
                        .add(Code::MissingInput, span, text!("`{name}` needs `{}` in `input`", input.name))
                        .hint(text!("to take it from the pipeline, write `{0}: \"${{{0}}}\"`", input.name));
                }
                (false, _) => {}
            }
            // An undo recalls the inputs of its step, whose options would have the opposite call do the same again.
            let is_withheld = compiler.within.an_undo && service.has_effects && !input.required;
            arguments.extend((input.automatic && !is_withheld).then_some(Argument { input, listed: None }));
        }
        let formulas = service.results.iter().filter_map(|result| match result.origin {
            Origin::Formula(formula) | Origin::FormulaIfGiven(formula, _) => {
                Some((result, Expr::parse(formula).expect("the formulas of built-in services are tested")))
            }
            Origin::Host | Origin::Failure => None,
        });
        Self { service, arguments, formulas: formulas.collect() }
    }

    pub(in crate::steps) fn inputs(&self, machine: &Machine<'_>) -> Attempt<Object> {
        let mut inputs = Object::with_capacity(self.arguments.len() + self.formulas.len());
        for Argument { input, listed } in &self.arguments {
            let value = match listed {
                Some(formula) => Some(machine.evaluate(formula)?),
                None => machine.variable(input.name).filter(|_| (input.automatic_if)(&inputs)).cloned(),
            };
            let refuse = |problem: Text| {
                let fault =
                    Fault::input(text!("{}: the input `{}` {problem}", self.service.name, input.name));
                machine.fail_at(fault, listed.as_ref().map(|formula| formula.span).unwrap_or_default())
            };
            if let Some(value) = conform(input, value).map_err(refuse)? {
                inputs.insert(input.name, value);
            }
        }
        Ok(inputs)
    }

    /// The results of a service without effects. There may be some even if it fails.
    pub(super) fn compute(&self, machine: &Machine<'_>, inputs: Object) -> (Object, Option<Failure>) {
        let mut known = Overlay { values: inputs, machine };
        let mut results = Object::with_capacity(self.formulas.len());
        for (result, formula) in &self.formulas {
            if matches!(result.origin, Origin::FormulaIfGiven(_, input) if !known.values.contains(input)) {
                continue;
            }
            match formula.evaluate(&known) {
                Ok(value) => {
                    known.values.insert(result.name, &value);
                    results.insert(result.name, value);
                }
                Err(fault) => {
                    let on_failure =
                        self.service.results.iter().filter(|result| result.origin == Origin::Failure);
                    let results = on_failure.map(|result| (result.name, fault.message())).collect();
                    return (results, Some(machine.fail(fault)));
                }
            }
        }
        (results, None)
    }
}

/// The value as the service wants it, or what is wrong with it.
fn conform(input: &Input, value: Option<Value>) -> Result<Option<Value>, Text> {
    match value {
        None | Some(Value::Null) if !input.required => Ok(None),
        None => Err("is missing".into()),
        Some(value) if input.kind.accepts(&value) => Ok(Some(value)),
        Some(value) => {
            let number = value.to_number().map(|number| Value::from(number.into_owned()));
            let wrong = || text!("must be {}, not {}", input.kind.describe(), value.describe());
            number.filter(|number| input.kind.accepts(number)).map(Some).ok_or_else(wrong)
        }
    }
}
