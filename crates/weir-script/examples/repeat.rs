//! Runs a script many times over one small message, for a profiler: `repeat COUNT CODE`.

use std::error::Error;

use weir_expr::Bindings;
use weir_script::Script;
use weir_value::{Object, Time, Value, json};

const MESSAGE: &str = r#"{"sku": "A-100", "qty": 3, "price": 19.99,
    "order": {"id": 7, "customer": "Ada", "lines": [1, 2, 3]}}"#;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [count, code] = &arguments[..] else { return Err("usage: repeat COUNT CODE".into()) };
    let message = json::parse(MESSAGE.as_bytes()).map_err(|error| error.into_fault("input"))?;
    let (script, env, given) =
        (Script::compile(code)?, Bindings::new(message, Time::default()), Object::new());
    let mut result = Value::Null;
    for _ in 0..count.parse::<u64>()? {
        result = script.run(&env, &given, &[]).result?;
    }
    println!("{result}");
    Ok(())
}
