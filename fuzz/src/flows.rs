//! What must hold for a flow file of any kind.

use std::io;
use std::sync::Arc;

use weir_engine::Program;
use weir_import::Neighbours;
use weir_model::{Field, FlowFile, Input, Origin, Output, Report, Service, Type, document};

use crate::host::Host;
use crate::{check_places, report};

/// Stands for any service with effects, as it does in the engine's tables.
const CALL: Service = Service::new(
    "Call",
    &[
        Input::optional("say", Type::Any, ""),
        Input::optional("takes", Type::Any, ""),
        Input::optional("fail", Type::Any, ""),
    ],
    &[Output::new("said", Origin::Host, "")],
);

/// The definitions that the processes of the tests import.
struct Surroundings;

impl Neighbours for Surroundings {
    fn file(&self, _: &str) -> Option<Report> {
        None
    }

    fn bytes(&self, location: &str) -> io::Result<Vec<u8>> {
        match location {
            "desk.wsdl" => Ok(include_bytes!("../../crates/weir-cli/tests/cli/bpel/desk.wsdl").into()),
            "types/desk.xsd" => Ok(include_bytes!("../../crates/weir-cli/tests/cli/bpel/desk.xsd").into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

pub fn compile(name: &str, text: &str) -> (Arc<FlowFile>, Option<Program>) {
    let file = Arc::new(weir_import::read(report(name, text), &Surroundings));
    let compiled = weir_engine::compile(Arc::clone(&file), &[const { &CALL }]);
    compiled.reports.iter().for_each(check_places);
    (file, compiled.program)
}

/// A file that is read without a mistake prints as a flow that reads back the same, and compiles if it does.
pub fn check(name: &str, text: &str) {
    let (file, program) = compile(name, text);
    if file.report.has_errors() {
        return;
    }
    let printed = document::to_yaml(&file.flow.write());
    let (again, converted) = compile("main.yaml", &printed);
    assert!(!again.report.has_errors(), "{:?} in\n{printed}", again.report.diagnostics());
    assert_eq!(document::to_yaml(&again.flow.write()), printed);
    assert_eq!(converted.is_some(), program.is_some(), "only one of the two compiles:\n{printed}");
    if let Some(host) = program.as_ref().and_then(Host::new) {
        host.run(|_| {});
    }
}
