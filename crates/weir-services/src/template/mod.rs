//! `system.template`: text made from a template and data.

mod data;
mod escape;

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior};
use weir_model::Origin::Host;
use weir_model::{Input, Output, Role, Type};
use weir_value::{Fault, Object, Result, Value, json, text};

use self::escape::Escape;
use crate::builtin::Builtin;
use crate::{Reply, Request, Services};

pub(crate) static RENDER: Builtin = Builtin::new(
    "system.template:Render",
    include_str!("render.md").trim_ascii(),
)
.takes(&[
    Input::required("template", Type::Text, "The template.").code(),
    Input::required("data", Type::Object, "The names that it can use. For the whole pipeline, write `${$}`."),
    Input::optional("escape", Type::Text, "`html`, `xml`, `json`, `url` or `none`. Default: `html`.")
        .never_automatic(),
])
.gives(&[Output::new("text", Host, "The filled template.")])
.example(
    "template: \"<ul>{% for tag in tags %}<li>{{ tag }}</li>{% endfor %}</ul>\"\ndata: {tags: [R&D, sales]}",
)
.role(Role::Inward)
.performed_by(perform);

const FAILED: &str = "template";
const TEMPLATE_BYTES: usize = 1 << 20;
/// One unit pays for an instruction, or for 64 bytes made.
const FUEL: u64 = 4_000_000;
/// Up to this size of input, rendering usually takes less than handing it to another thread.
const QUICK_SIZE: u64 = 64 << 10;

/// A template is rendered under the name of its escaping.
static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_debug(true);
    environment.set_fuel(Some(FUEL));
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_auto_escape_callback(|name| AutoEscape::Custom(name.to_owned().into()));
    environment.set_formatter(escape::write);
    environment.add_filter("fixed", data::fixed);
    ["round", "float", "format"].into_iter().for_each(|inexact| environment.remove_filter(inexact));
    // With it, a loop could nest a value deeply enough to exhaust the stack.
    environment.remove_global("namespace");
    environment
});

fn perform(_: &Services, Request { input, .. }: Request) -> Reply {
    Reply::after(input.values().map(Value::size).sum::<u64>() <= QUICK_SIZE, move || render(&input))
}

fn render(input: &Object) -> Result<Object> {
    let template = input.get("template").and_then(Value::as_str).unwrap_or_default();
    if template.len() > TEMPLATE_BYTES {
        return Err(Fault::too_large(text!(
            "the template is over the limit of {} MiB",
            TEMPLATE_BYTES >> 20
        )));
    }
    let name = input.get("escape").and_then(Value::as_str).unwrap_or("html");
    let escape = Escape::named(name).map_err(Fault::input)?;
    let context = data::context(input.get("data").unwrap_or(Value::NULL))?;
    let text =
        ENVIRONMENT.render_named_str(name, template, context).map_err(|error| fault(&error, template))?;
    if escape == Escape::Json {
        json::parse(text.as_bytes()).map_err(|error| {
            Fault::new(
                FAILED,
                text!("the result is not JSON: {error}; note that a value brings its own quotes"),
            )
        })?;
    }
    let text = Value::from(text);
    text.check_limits().map(|()| Object::from_iter([("text", text)]))
}

fn fault(error: &Error, template: &str) -> Fault {
    let fault = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => Fault::too_large(text!("the work is over the limit of {FUEL} steps")),
        (ErrorKind::UndefinedError, _) => Fault::new(FAILED, "the data has no such value"),
        (_, Some(detail)) => Fault::new(FAILED, text!("{detail:.200}")),
        (kind, None) => Fault::new(FAILED, text!("{kind}")),
    };
    let Some(number) = error.line() else { return fault.within("the template") };
    let line = template.lines().nth(number.saturating_sub(1)).unwrap_or_default();
    let part = error.range().and_then(|range| template.get(range)).filter(|part| !part.is_empty());
    fault.within(format_args!("line {number} of the template, at `{:.60}`", part.unwrap_or(line).trim()))
}

fn invalid(reason: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::InvalidOperation, reason.as_ref().to_owned())
}
