//! Scripts as their users see them.

mod errors;
mod isolation;
mod values;
mod variables;

use weir_expr::Bindings;
use weir_script::{Evaluation, Script};
use weir_value::{Fault, Object, Value, json};

fn parse(json: &str) -> Value {
    json::parse(json.as_bytes()).unwrap()
}

fn env(pipeline: Value) -> Bindings {
    Bindings::new(pipeline, Value::from("2030-01-31T09:00:00.123Z").to_time().unwrap())
}

fn compile(code: &str) -> Script {
    Script::compile(code).unwrap_or_else(|error| panic!("{code}: {error}"))
}

fn evaluate(code: &str, pipeline: Value) -> Evaluation {
    compile(code).run(&env(pipeline), &Object::new(), &[])
}

fn failure(code: &str) -> Fault {
    evaluate(code, Value::Null).result.expect_err(code)
}

/// Each script must give its JSON, both in the shared realm and, as it names `eval`, in one of its own.
fn check(pipeline: &str, cases: &[(&str, &str)]) {
    for (code, expected) in cases {
        for code in [code.to_string(), format!("{code}\n;var own = eval")] {
            let result = evaluate(&code, parse(pipeline)).result;
            assert_eq!(result.map(|value| value.to_string()), Ok(parse(expected).to_string()), "{code}");
        }
    }
}
