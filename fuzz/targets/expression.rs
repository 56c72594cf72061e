//! Expressions and templates: parsed, and evaluated under a budget.

#![no_main]

use std::sync::LazyLock;

use weir_expr::{Bindings, Context, Env, Expr};
use weir_fuzz::Budget;
use weir_value::json::{self, Style};
use weir_value::{Fault, Key, Result, Shelf, Time, Value, code};

weir_fuzz::text_target!(check);

static PIPELINE: LazyLock<Value> = LazyLock::new(|| {
    let members = r#"{"x": [3, 1.50, "é", null], "a": {"b": [{"c": 1}, {"c": 2}]}, "n": -7, "s": "Größe 😀",
        "big": 123456789012345678901234567890, "most": 9223372036854775807, "t": "2024-02-29T23:59:59+01:00"}"#;
    json::parse(members.as_bytes()).unwrap()
});

fn check(text: &str) {
    let target = [Key::Member("x".into())];
    for parsed in [Expr::parse(text), Expr::template(text)] {
        let expr = match parsed {
            Ok(expr) => expr,
            Err(errors) => {
                errors.iter().for_each(|error| assert!(text.get(error.at.clone()).is_some(), "{error:?}"));
                continue;
            }
        };
        let Ok(value) = expr.evaluate(&Metered::new()) else { continue };
        check_kept(&value);
        // Growing a value where it lies is only a faster way to the same result.
        if let Some(update) = expr.grows(&target).then(|| expr.plan(&target, &Metered::new())) {
            let mut grown = PIPELINE.get("x").unwrap().clone();
            update.unwrap().apply(&mut grown).unwrap();
            assert_eq!(grown, value);
        }
    }
}

/// Whatever an expression gives can be stored, and printed as JSON that reads back.
fn check_kept(value: &Value) {
    if value.size() > 1 << 16 {
        return;
    }
    let packed = Shelf::default().pack(value);
    assert_eq!(Shelf::unpack::<Value>(&packed.root, packed.pieces).unwrap().0, *value);
    let printed = json::to_text(value, Style::COMPACT).unwrap();
    assert_eq!(json::to_text(&json::parse(printed.as_bytes()).unwrap(), Style::COMPACT).unwrap(), printed);
}

struct Metered(Bindings, Budget);

impl Metered {
    fn new() -> Self {
        Self(Bindings::new(PIPELINE.clone(), Time::default()), Budget::default())
    }
}

impl Env for Metered {
    fn variable(&self, name: &str) -> Option<&Value> {
        self.0.variable(name)
    }

    fn pipeline(&self) -> Value {
        self.0.pipeline()
    }

    fn context(&self, part: Context) -> Value {
        self.0.context(part)
    }

    fn now(&self) -> Time {
        self.0.now()
    }

    fn random(&self) -> u128 {
        self.0.random()
    }

    fn spend(&self, work: u64) -> Result<()> {
        self.1.affords(work).then_some(()).ok_or_else(|| Fault::new(code::TIMEOUT, "the budget is spent"))
    }
}
