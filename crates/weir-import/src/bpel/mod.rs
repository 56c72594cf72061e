//! WS-BPEL 2.0: a process, with its WSDL and its `deploy.xml`, becomes one flow that needs no other file to run.
//!
//! The process is checked against the [grammar](grammar), and its [links](links) are resolved. One walk then
//! translates it. Variables become members of the pipeline or of a scope; so do partner addresses, correlation
//! sets and open requests.

mod activity;
mod assign;
mod correlation;
mod definitions;
mod descriptor;
mod element;
mod expression;
mod faults;
mod for_each;
mod grammar;
mod inbound;
mod invoke;
mod links;
mod message;
mod names;
mod partners;
mod scope;
mod translator;
mod variables;
mod xslt;

use std::sync::Arc;

use weir_model::document::NESTING_LIMIT;
use weir_model::{Code, Content, Field, Flow, FlowFile, Report};
use weir_value::text;
use weir_xml::Xml;

use self::definitions::{Definitions, Files};
use self::descriptor::Descriptor;
pub use self::descriptor::FILE as DESCRIPTOR;
pub use self::faults::fault_name;
use self::translator::Translator;
use crate::Neighbours;

pub const EXTENSION: &str = "bpel";

const NAMESPACE: &str = "http://docs.oasis-open.org/wsbpel/2.0/process/executable";
/// That of the standard's drafts, which designers went on writing and ODE reads.
const DRAFT: &str = "http://schemas.xmlsoap.org/ws/2004/03/business-process/";

fn is_bpel(name: &weir_xml::Name) -> bool {
    name.namespace == NAMESPACE || name.namespace == DRAFT
}

pub(crate) fn import(mut report: Report, neighbours: &dyn Neighbours) -> FlowFile {
    report.cite(Code::LinkCycle, "SA00072");
    let flow = translate(&mut report, neighbours).filter(|_| !report.has_errors());
    FlowFile { flow: flow.unwrap_or_default(), report }
}

fn translate(report: &mut Report, neighbours: &dyn Neighbours) -> Option<Flow> {
    let source = (!report.has_errors()).then(|| Arc::clone(&report.source))?;
    let xml = Xml::parse(&source.text).map_err(|error| {
        report.add(
            element::code_of(&error, Code::Syntax),
            error.span().unwrap_or_default().into(),
            error.message(),
        );
    });
    let process = xml.as_ref().ok()?.root();
    grammar::check(process, report)?;
    let mut files = Files::new(neighbours);
    let descriptor = Descriptor::find(process, &files, report)?;
    let definitions = Definitions::read(process, &descriptor, &mut files, report)?;
    let flow = Translator::new(process, &definitions, &descriptor, files, report).process();
    // A server keeps the flow as YAML, and has to be able to read that again.
    if depth(&flow.write()) >= NESTING_LIMIT {
        let message = text!("as a flow, the process nests deeper than the limit of {NESTING_LIMIT} levels");
        report.add(Code::OverLimit, element::span(process), message);
    }
    Some(flow)
}

fn depth(node: &weir_model::Node) -> usize {
    let inside = match &node.content {
        Content::List(items) => items.iter().map(depth).max(),
        Content::Mapping(entries) => entries.iter().map(|(_, value)| depth(value)).max(),
        _ => None,
    };
    1 + inside.unwrap_or(0)
}
