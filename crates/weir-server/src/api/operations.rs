//! The API's document, and the table of operations that is read from it.

use std::sync::{Arc, LazyLock};

use weir_model::{Report, Source, document};
use weir_value::{Object, Text, Value};

use crate::router::Router;

pub(super) static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
    let source = Source::new("openapi.yaml", include_str!("openapi.yaml"));
    document::parse(&mut Report::new(Arc::new(source))).expect("the document is well formed").to_value()
});

pub(super) static OPERATIONS: LazyLock<Router<Operation>> = LazyLock::new(|| {
    let mut router = Router::new();
    for (pattern, methods) in members(member(&DOCUMENT, "paths")) {
        for (method, declared) in members(methods) {
            let method = method.to_uppercase().parse().expect("the document has only methods here");
            router.add(method, pattern, Operation::read(declared));
        }
    }
    router
});

pub(super) struct Operation {
    pub id: &'static str,
    /// The names that its query may have.
    pub query: Vec<&'static str>,
}

impl Operation {
    fn read(declared: &'static Value) -> Self {
        let text = |value, name| member(value, name).as_str().unwrap_or_default();
        let parameters = member(declared, "parameters").as_list().into_iter().flat_map(|list| list.iter());
        let query = parameters.filter(|parameter| text(parameter, "in") == "query");
        Self { id: text(declared, "operationId"), query: query.map(|found| text(found, "name")).collect() }
    }
}

/// The components that a document of routes refers to.
pub(super) fn shared_components() -> Value {
    let mut components = member(&DOCUMENT, "components").as_object().cloned().unwrap_or_default();
    let all = components.remove("schemas").unwrap_or_default();
    let schemas = ["Problem", "Error", "Accepted"].map(|name| (name, member(&all, name)));
    components.insert("schemas", Object::from_iter(schemas));
    components.into()
}

fn member<'v>(value: &'v Value, name: &str) -> &'v Value {
    value.get(name).unwrap_or(Value::NULL)
}

fn members(value: &Value) -> impl Iterator<Item = (&Text, &Value)> {
    value.as_object().into_iter().flat_map(Object::iter)
}

#[test]
fn no_route_can_take_a_path_of_the_api() {
    for (path, _) in members(member(&DOCUMENT, "paths")) {
        assert!(weir_model::Trigger::reserved_for_server(path).is_some(), "{path} is not reserved");
    }
}
