//! Flows in memory that can call each other, the built-in services, and those that only the simulator has.

use std::sync::Arc;

use weir_engine::Program;
use weir_model::{Callee, Catalog, FlowFile, Input, Origin, Output, Service, Severity, Source, Type};
use weir_value::{Text, Value, object};

use crate::sessions::{READ, WRITE};

pub(crate) const CALL: Service = Service {
    name: "Call",
    summary: "Stands for any service with effects. Unless a test scripts it, it does as its input says.",
    inputs: &[
        Input::optional("say", Type::Any, "What the record calls it.").never_automatic(),
        Input::optional("takes", Type::Any, "How long the answer takes.").never_automatic(),
        Input::optional("fail", Type::Any, "Unless empty, the code to fail with.").never_automatic(),
    ],
    results: &[Output::new("said", Origin::Host, "What `say` was.")],
    has_effects: true,
    role: weir_model::Role::Ordinary,
    joins_transaction: |_| true,
    writes_for_good: |_| false,
    caveat: None,
    example: "",
    definition: None,
};

/// A run starts with the first flow.
pub(crate) struct Project(pub Vec<Arc<FlowFile>>);

impl Project {
    pub(crate) fn parse(flows: &[impl AsRef<str>]) -> Self {
        let parse = |text: &str| Arc::new(FlowFile::parse(Source::new("Main.yaml", text)));
        Self(flows.iter().map(|text| parse(text.as_ref())).collect())
    }

    /// The error has a line for each mistake: its code, its message and its hint.
    pub(crate) fn compile(&self) -> Result<Program, String> {
        let compiled = weir_engine::compile(Arc::clone(&self.0[0]), self);
        compiled.program.ok_or_else(|| {
            let found = compiled.reports.iter().flat_map(|report| report.diagnostics());
            let errors = found.filter(|found| found.code.severity() == Severity::Error);
            let lines = errors.map(|error| {
                let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
                format!("{}: {}{hint}", error.code.id(), error.message)
            });
            lines.collect::<Vec<_>>().join("\n")
        })
    }
}

impl Catalog for Project {
    fn find(&self, name: &str) -> Option<Callee> {
        let own = [const { &CALL }, &READ, &WRITE].into_iter().find(|service| service.name == name);
        let service = own.or_else(|| weir_services::find(name));
        let flow = || self.0.iter().find(|file| file.id() == name).cloned().map(Callee::Flow);
        service.map(Callee::Service).or_else(flow)
    }

    fn names(&self) -> Vec<Text> {
        self.0.iter().map(|file| file.id()).collect()
    }

    fn vars(&self) -> Value {
        object! {"region" => "north"}
    }
}
