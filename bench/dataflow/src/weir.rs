//! Weir's engine, with `flow.yaml`.

use std::sync::Arc;

use jiff::Timestamp;
use uuid::Uuid;
use weir_engine::{Ending, Moment, Program, Run, Start, Turn};
use weir_model::{FlowFile, Source};
use weir_value::{Value, object};

pub struct Weir(Program);

impl Weir {
    pub fn new() -> Self {
        let file = FlowFile::parse(Source::new("flow.yaml", include_str!("../flow.yaml")));
        Self(weir_engine::compile(Arc::new(file), &[]).into_program().unwrap())
    }

    /// The payload is text. Like a message of the peer's, each run has a new id and reads the clock.
    pub fn process(&self, payload: &str) -> Value {
        let (id, now) = (Uuid::now_v7(), Timestamp::now().into());
        let start = Start {
            id: (&*id.hyphenated().encode_lower(&mut Uuid::encode_buffer())).into(),
            input: object! {"payload" => payload},
            now,
            ..Start::default()
        };
        match Run::new(&self.0, start).turn(&self.0, Moment::at(&now, id.as_u128()), &mut Vec::new()) {
            Turn::Ended(Ending::Succeeded(output)) => output,
            other => panic!("{other:?}"),
        }
    }
}
