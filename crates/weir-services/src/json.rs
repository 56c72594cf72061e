//! `system.json`: reading, picking from and writing JSON.

use weir_model::Origin::{Formula, FormulaIfGiven};
use weir_model::{Input, Output, Type};

use crate::builtin::Builtin;

const PATH: &str = "A path such as `crew[2].cabin.deck`.";
const FOUND: &str = "The part at `path`, or null if there is none.";

pub(crate) static PARSE: Builtin =
    Builtin::new("system.json:Parse", "Reads JSON text, keeping every digit. Invalid JSON fails the step.")
        .takes(&[Input::required("json", Type::Text, "The JSON."), Input::optional("path", Type::Text, PATH)])
        .gives(&[
            Output::new("parsed", Formula("parseJson(json)"), "The whole value."),
            Output::new("value", FormulaIfGiven("get(parsed, path)", "path"), FOUND),
        ])
        .example("json: '{\"crew\": [{\"name\": \"Ada\"}]}'\npath: crew[0].name");

pub(crate) static EXTRACT: Builtin = Builtin::new("system.json:Extract", "Picks one part out of a value.")
    .takes(&[
        Input::required("data", Type::Any, "The value to look in."),
        Input::required("path", Type::Text, PATH),
    ])
    .gives(&[Output::new("value", Formula("get(data, path)"), FOUND)])
    .example("data: {crew: [{name: Ada}]}\npath: crew[0].name");

pub(crate) static FORMAT: Builtin = Builtin::new(
    "system.json:Format",
    "Writes a value as JSON, with the members of each object sorted by name.",
)
.takes(&[
    Input::required("data", Type::Any, "The value to write."),
    Input::optional("indent", Type::Boolean, "Whether to indent by two spaces. Default: false."),
])
.gives(&[Output::new(
    "json",
    Formula("toJson(data, {indent: indent ?? false, sortKeys: true})"),
    "The JSON text.",
)])
.example("data: {sku: A-1, qty: 2}\nindent: true");
