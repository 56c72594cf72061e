//! The declaration of a service, from its definition.

use std::collections::BTreeMap;
use std::sync::Mutex;

use weir_model::{Definition, Input, Role, Service, Type};
use weir_value::Value;

use super::{Format, check, list, member, word};
use crate::http::{ACCEPT, FILE, FILE_CONNECTION, HEADERS, RESULTS, SAVE_TO, TIMEOUT};
use crate::session::lock;

/// A parameter that has one of these names is known by its place too, as `query.timeout`.
pub(super) const OWN_INPUTS: [&str; 8] =
    ["body", "files", FILE.name, HEADERS.name, SAVE_TO.name, FILE_CONNECTION.name, TIMEOUT.name, ACCEPT.name];

/// Declarations last as long as the process, as the built-in ones do. Loading the same definition again takes no
/// more memory, so only an edit of the document adds to this.
static DECLARED: Mutex<BTreeMap<&str, Vec<&Service>>> = Mutex::new(BTreeMap::new());

pub fn service(definition: Value) -> &'static Service {
    let mut declared = lock(&DECLARED);
    let mut namesakes = declared.get(word(&definition, "name")).into_iter().flatten();
    if let Some(known) =
        namesakes.find(|known| known.definition.is_some_and(|known| known.data == definition))
    {
        return known;
    }
    let definition: &Definition =
        Box::leak(Box::new(Definition { data: definition, check: check::as_written }));
    let service: &Service = Box::leak(Box::new(Service {
        name: word(&definition.data, "name"),
        summary: word(&definition.data, "summary"),
        inputs: inputs(&definition.data).leak(),
        results: RESULTS,
        has_effects: true,
        role: Role::Ordinary,
        joins_transaction: |_| false,
        writes_for_good: |_| false,
        caveat: None,
        example: "",
        definition: Some(definition),
    }));
    declared.entry(service.name).or_default().push(service);
    service
}

fn inputs(definition: &'static Value) -> Vec<Input> {
    let input = |name, described: &'static Value| Input {
        required: member(described, "required").is_true(),
        ..Input::optional(name, kind_of(member(described, "schema")), word(described, "summary"))
    };
    let parameters = list(definition, "parameters").iter();
    let mut inputs: Vec<_> = parameters.map(|parameter| input(word(parameter, "input"), parameter)).collect();
    if let Some(body) = member(definition, "body").present() {
        let replaceable = Input { required: false, ..input("body", body) };
        match Format::of(word(body, "media")) {
            Format::Json | Format::Form => inputs.push(input("body", body)),
            Format::Multipart => inputs.extend([
                replaceable,
                Input::optional(
                    "files",
                    Type::Object,
                    "For each field that is a file: its path, or a list of them.",
                ),
            ]),
            Format::Other => inputs
                .extend([replaceable, Input { summary: "Instead of `body`: the path of a file.", ..FILE }]),
        }
    }
    inputs
        .into_iter()
        .chain([HEADERS, SAVE_TO, FILE_CONNECTION, TIMEOUT, ACCEPT])
        .map(Input::never_automatic)
        .collect()
}

pub(super) fn kind_of(schema: &Value) -> Type {
    let mut names = list(schema, "types").iter().filter_map(Value::as_str).filter(|name| *name != "null");
    if let (Some(only), None) = (names.next(), names.next()) { check::kind_named(only) } else { Type::Any }
}
