//! The declarations, and the page of the manual that is made from them.

use std::{env, fs};

use weir_model::{Input, Origin, Output, Service};
use weir_services::{SERVICES, find};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/services.md");

const INTRODUCTION: &str = "\
<!-- Made from the declarations by `WEIR_UPDATE_DOCS=1 cargo test -p weir-services`. -->

# Built-in services

An `invoke` step calls one by its name. An input that the step's `input` does not list is taken from the
pipeline's member of the same name, unless it is marked *only from `input`*. A `?` marks an optional input.
A missing or ill-typed input fails the step with the code `input`; numeric text counts as a number.
";

fn section(service: &Service) -> String {
    let Service { name, summary, inputs, results, caveat, example, .. } = service;
    let caveat = caveat.map(|caveat| format!("\nA flow that calls it gets a warning: {caveat}.\n"));
    let inputs = table("| Input | Type | |\n| --- | --- | --- |", inputs.iter().map(input_row).collect());
    let results = table("| Result | |\n| --- | --- |", results.iter().map(result_row).collect());
    let input: String = example.lines().map(|line| format!("    {line}\n")).collect();
    let input = if input.is_empty() { input } else { format!("  input:\n{input}") };
    let step = format!("\n```yaml\n- type: invoke\n  service: \"{name}\"\n{input}```\n");
    // The first paragraph leads, and any details follow the tables.
    let (lead, details) = summary.split_at(summary.find("\n\n").unwrap_or(summary.len()));
    let details = details.strip_prefix('\n').map(|details| format!("{details}\n")).unwrap_or_default();
    format!("\n## {name}\n\n{lead}\n{}{step}{inputs}{results}{details}", caveat.unwrap_or_default())
}

fn table(head: &str, rows: String) -> String {
    if rows.is_empty() { rows } else { format!("\n{head}\n{rows}") }
}

fn input_row(input: &Input) -> String {
    let Input { name, kind, summary, required, automatic, aliases, .. } = input;
    let optional = if *required { "" } else { "?" };
    let source = if *automatic { "" } else { " *Only from `input`.*" };
    let aliases = match aliases.join("` or `") {
        names if names.is_empty() => names,
        names => format!(" In `input` it may be called `{names}`."),
    };
    format!("| `{name}` | {}{optional} | {summary}{aliases}{source} |\n", kind.name())
}

fn result_row(result: &Output) -> String {
    let condition = match result.origin {
        Origin::FormulaIfGiven(_, input) => format!(" Set only if `{input}` is given."),
        _ => String::new(),
    };
    format!("| `{}` | {}{condition} |\n", result.name, result.summary)
}

#[test]
fn the_page_matches_the_declarations() {
    let page = INTRODUCTION.to_owned() + &SERVICES.iter().copied().map(section).collect::<String>();
    if env::var_os("WEIR_UPDATE_DOCS").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    let written = fs::read_to_string(PAGE).unwrap();
    assert!(written.lines().eq(page.lines()), "docs/services.md is stale: rerun with WEIR_UPDATE_DOCS=1");
}

#[test]
fn each_name_finds_its_own_service() {
    for service in SERVICES {
        assert!(std::ptr::eq(find(service.name).unwrap(), *service), "{}", service.name);
    }
    assert!(find("system.math:add").is_none());
}

#[test]
fn the_host_gives_the_results_of_services_with_effects_and_of_no_others() {
    for service in SERVICES {
        let agrees = |result: &Output| (result.origin == Origin::Host) == service.has_effects;
        assert!(service.results.iter().all(agrees), "{}", service.name);
    }
}

#[test]
fn the_pipeline_never_chooses_a_destination_or_credentials() {
    for (service, expected) in [
        ("system.http:Request", &["method", "data", "timeout"][..]),
        ("system.http:Get", &["timeout"]),
        ("system.template:Render", &["data"]),
        ("system.utils:Log", &["message", "level"]),
    ] {
        let automatic = find(service).unwrap().inputs.iter().filter(|input| input.automatic);
        assert_eq!(automatic.map(|input| input.name).collect::<Vec<_>>(), expected);
    }
}
