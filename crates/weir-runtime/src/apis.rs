//! What a project's HTTP connections add to its catalog.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use weir_model::connection::Http;
use weir_model::{Code, FlowFile, Name, Report, Service, Settings, Severity, Source, Variant, document};
use weir_services::openapi::Document;
use weir_value::{Text, object, text};

use crate::files::read_source;

#[derive(Default, PartialEq)]
pub struct Apis {
    connections: Vec<Text>,
    documents: Vec<Document>,
}

impl Apis {
    /// `report` is that of `weir.yaml`.
    pub(crate) fn read(root: &Path, settings: &Settings, report: &mut Report) -> Self {
        let mut apis = Self::default();
        for (name, declared) in connections(settings) {
            apis.connections.push(name.value.clone());
            let Some(file) = &declared.openapi else { continue };
            match read_document(&root.join(file.as_str()), name, declared) {
                Ok(document) => {
                    if let [first, others @ ..] = &document.left_out[..] {
                        let more = if others.is_empty() {
                            Text::new()
                        } else {
                            text!(", and {} more", others.len())
                        };
                        report.add(
                            Code::NoEffect,
                            file.span,
                            text!("{file} has what is left out{more}: {first}"),
                        );
                    }
                    apis.documents.push(document);
                }
                Err(reason) => {
                    _ = report.add(Code::InvalidImport, file.span, text!("cannot use {file}: {reason}"))
                }
            }
        }
        apis
    }

    pub(crate) fn paths(root: &Path, settings: &Settings) -> impl Iterator<Item = PathBuf> {
        connections(settings).filter_map(|(_, declared)| Some(root.join(declared.openapi.as_ref()?.as_str())))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Text> {
        self.documents.iter().flat_map(Document::names)
    }

    pub(crate) fn operation(&self, name: &str) -> Option<&'static Service> {
        self.documents.iter().find_map(|document| document.find(name))
    }

    pub fn operations(&self) -> impl Iterator<Item = &'static Service> {
        self.names().filter_map(|name| self.operation(name))
    }

    /// The flow that a connection's own name stands for: a function that is hosted elsewhere.
    pub(crate) fn posting_to(&self, connection: &str) -> Option<Arc<FlowFile>> {
        self.connections.iter().find(|known| *known == connection)?;
        let headers = object! {"Content-Type" => "application/json"};
        let input = object! {
            "connection" => connection, "url" => "", "method" => "POST", "headers" => headers,
            "data" => "${toJson($)}", "timeout" => weir_value::Value::Null,
        };
        let call = object! {"type" => "invoke", "service" => "system.http:Request", "input" => input, "output" => object! {"$" => "$"}};
        let answer = object! {"type" => "map", "replace" => "${json ?? body}"};
        let flow = object! {"name" => connection, "steps" => vec![call, answer]};
        Some(Arc::new(FlowFile::parse(Source::new(text!("connection {connection}.yaml"), &flow.to_string()))))
    }
}

fn connections(settings: &Settings) -> impl Iterator<Item = (&Name, &Http)> {
    settings.connections.iter().filter_map(|(name, connection)| Some((name, Http::of(connection)?)))
}

fn read_document(path: &Path, connection: &str, declared: &Http) -> Result<Document, Text> {
    if declared.openapi.as_ref().is_some_and(|file| file.contains("://")) {
        return Err("only a file is read, so save the document in the project".into());
    }
    let mut report = read_source(path).map_err(|error| text!("{error}"))?;
    let root = if report.has_errors() { None } else { document::parse(&mut report) };
    let found = report.diagnostics();
    match found.iter().find(|found| found.code.severity() == Severity::Error) {
        Some(error) => Err(text!("line {}: {}", report.source.line(error.span), error.message)),
        None => Document::read(root.unwrap_or_default().to_value(), connection, declared),
    }
}
