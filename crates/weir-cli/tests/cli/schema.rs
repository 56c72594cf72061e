//! `weir schema`, judged by a validator.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use boon::{Compiler, Schemas};
use weir_model::case;
use weir_model::{Report, Source, document};

use crate::folder::{Folder, files_in};
use crate::manual;

/// Gives what is wrong with a flow in YAML.
fn validator() -> impl Fn(&str) -> Result<(), String> {
    let schema = serde_json::from_str(Folder::new().weir(&["schema"]).output()).unwrap();
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.add_resource("urn:weir:flow", schema).unwrap();
    let root = compiler.compile("urn:weir:flow", &mut schemas).unwrap();
    move |yaml| {
        let flow = document::parse(&mut Report::new(Arc::new(Source::new("flow.yaml", yaml)))).unwrap();
        let flow = serde_json::from_str(&flow.to_value().to_string()).unwrap();
        schemas.validate(&flow, root).map_err(|error| format!("{error:#}\n{yaml}"))
    }
}

#[test]
fn it_accepts_the_examples_the_starter_and_the_manual() {
    let validate = validator();
    let files = [files_in("examples", "yaml"), files_in("crates/weir-cli/starter/flows", "yaml")].concat();
    let blocks = manual::pages().into_iter().flat_map(|page| manual::yaml_files(&page));
    let is_flow = |path: &Path| !path.ends_with("weir.yaml") && case::tested_stem(path).is_none();
    let shown =
        blocks.filter(|(name, _)| is_flow(name.as_ref()) && name != manual::API).map(|(_, flow)| flow);
    for flow in
        files.iter().filter(|path| is_flow(path)).map(|path| fs::read_to_string(path).unwrap()).chain(shown)
    {
        validate(&flow).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn it_refuses_wrong_keys_and_values_at_any_depth() {
    let validate = validator();
    for step in [
        "{set: {}}",
        "{type: mpa}",
        "{type: map, retyr: {count: 1}}",
        "{type: map, retry: {}}",
        "{type: map, steps: []}",
        "{type: invoke}",
        "{type: exit, from: nowhere}",
        "{type: branch, cases: {a: [{type: repeat, count: 1.5, steps: []}]}}",
    ] {
        assert!(validate(&format!("steps: [{step}]")).is_err(), "{step}");
    }
}
