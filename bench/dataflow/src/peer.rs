//! dataflow-rs, with the workflow of its `benchmark` example.

use dataflow_rs::{Engine, Message, Workflow};
use serde_json::{Value, json};

pub struct Peer {
    engine: Engine,
    /// Its example leaves this on. Its README names turning it off as the largest gain to be had.
    captures_changes: bool,
}

impl Peer {
    pub fn new(captures_changes: bool) -> Self {
        let var = |path: &str| json!({"var": format!("data.{path}")});
        let (id, age) = (var("input.id"), var("input.age"));
        let mappings = [
            ("user.id", var("input.id")),
            ("user.name", var("input.name")),
            ("user.email", var("input.email")),
            ("user.age", json!({"+": [age, 1]})),
            ("user.status", json!({"if": [{">": [age, 18]}, "adult", "minor"]})),
            ("calculations.total", json!({"*": [{"+": [age, 10]}, {"/": [id, 100]}]})),
        ]
        .map(|(path, logic)| json!({"path": format!("data.{path}"), "logic": logic}));
        let rules = [
            ("no id", json!({"!!": var("user.id")})),
            ("no email", json!({"!!": var("user.email")})),
            ("no total", json!({">": [var("calculations.total"), 0]})),
        ]
        .map(|(message, logic)| json!({"logic": logic, "message": message}));
        let tasks = [
            ("parse_json", json!({"source": "payload", "target": "input"})),
            ("map", json!({"mappings": mappings})),
            ("validation", json!({"rules": rules})),
        ]
        .map(|(name, input)| json!({"id": name, "name": name, "function": {"name": name, "input": input}}));
        let workflow =
            Workflow::from_json(&json!({"id": "bench", "name": "bench", "tasks": tasks}).to_string());
        Self { engine: Engine::builder().with_workflow(workflow.unwrap()).build().unwrap(), captures_changes }
    }

    /// As in its example, the payload is a tree already.
    pub async fn process(&self, payload: &Value) -> Message {
        let mut message = match self.captures_changes {
            true => Message::from_value(payload),
            false => Message::builder().payload_json(payload).capture_changes(false).build(),
        };
        self.engine.process_message(&mut message).await.unwrap();
        message
    }
}

/// The data, with the messages of any rules that failed.
pub fn outcome(message: &Message) -> Value {
    let mut data = serde_json::to_value(message.data()).unwrap();
    let broken = message.errors().iter().filter(|error| error.code == "VALIDATION_ERROR");
    if message.has_errors() {
        data["errors"] = broken.map(|error| error.message.as_str()).collect();
    }
    data
}
