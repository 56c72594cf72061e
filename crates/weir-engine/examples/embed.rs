//! A program that runs a flow, and gives it a service of its own. See `docs/embedding.md`.

#![allow(clippy::disallowed_methods, reason = "a host reads the clock and sleeps, which the engine may not")]

use std::error::Error;
use std::sync::Arc;

use jiff::Timestamp;
use weir_engine::{Call, Effect, Ending, Event, Moment, Program, Run, Start, Turn};
use weir_model::{FlowFile, Input, Origin, Output, Service, Source, Type};
use weir_value::{Fault, Object, Time, Value, object};

const FLOW: &str = r#"
pipeline: {input: {sku: string, qty: int}, output: {total: number}}
steps:
  - {name: look up, type: invoke, service: shop:Price, retry: {count: 1, initialInterval: 5ms}}
  - {type: map, set: {total: "${qty * price}"}}
"#;

static PRICE: Service = Service::new(
    "shop:Price",
    &[Input::required("sku", Type::Text, "The article.")],
    &[Output::new("price", Origin::Host, "What one costs.")],
);

fn main() -> Result<(), Box<dyn Error>> {
    let program = compile(FLOW)?;
    println!("{}", run(&program, object! {"sku" => "A-1", "qty" => 3})?);
    Ok(())
}

fn compile(flow: &str) -> Result<Program, String> {
    let file = FlowFile::parse(Source::new("quote.yaml", flow));
    weir_engine::compile(Arc::new(file), &[&PRICE]).into_program()
}

fn run(program: &Program, input: Value) -> Result<Value, Box<dyn Error>> {
    let mut run = Run::new(program, Start { id: "quote-1".into(), input, now: now(), ..Start::default() });
    let mut effects = Vec::new();
    loop {
        match run.turn(program, Moment::at(&now(), rand::random()), &mut effects) {
            Turn::Ended(Ending::Succeeded(output)) => return Ok(output),
            Turn::Ended(Ending::Failed(failure)) => return Err(failure.into()),
            Turn::Ended(Ending::Cancelled) => return Err("the run was cancelled".into()),
            Turn::Waiting { until } if effects.is_empty() => {
                std::thread::sleep(until.ok_or("the run waits for a signal")?.since(now()));
            }
            Turn::Waiting { .. } | Turn::GaveWay => {}
        }
        for effect in std::mem::take(&mut effects) {
            if let Effect::StartCall(call) = effect {
                run.deliver(program, Event::CallFinished(call.id, price(&call)), &mut effects);
            }
        }
    }
}

fn price(call: &Call) -> Result<Object, Fault> {
    match call.input.get("sku").and_then(Value::as_str) {
        Some("A-1") => Ok(Object::from_iter([("price", Value::from(12))])),
        _ => Err(Fault::new("unknownSku", "the shop has no such article")),
    }
}

fn now() -> Time {
    Timestamp::now().into()
}

#[test]
fn a_flow_calls_the_programs_own_service() {
    main().unwrap();
    let quote = |sku: &str| run(&compile(FLOW).unwrap(), object! {"sku" => sku, "qty" => 3});
    assert_eq!(quote("A-1").unwrap(), object! {"total" => 36});
    let failure = quote("B-2").unwrap_err().to_string();
    assert_eq!(failure, "unknownSku: the shop has no such article, at `look up` of quote");
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let report = compile(&FLOW.replace("shop:Price", "shop:Prize")).unwrap_err();
    assert!(
        report.starts_with("quote.yaml:4: E") && report.contains("did you mean `shop:Price`?"),
        "{report}"
    );
}

#[test]
fn the_manual_quotes_this_file() {
    let blocks: Vec<_> = include_str!("../../../docs/embedding.md").split("```rust\n").skip(1).collect();
    let is_quoted = |block: &&str| include_str!("embed.rs").contains(block.split("```").next().unwrap());
    assert!(!blocks.is_empty() && blocks.iter().all(is_quoted));
}
