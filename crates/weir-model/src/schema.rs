//! The JSON Schema of a flow file, for editors. Draft 7, which is what they support best.

use weir_value::{List, Object, Value, object};

use crate::connection::Elsewhere;
use crate::step::{Common, Pacing, TYPES};
use crate::{Flow, Member, Outline, Service, Shape, Tag};

pub fn flow_schema(services: &[&Service]) -> Value {
    let mut schema = Object::from_iter([
        ("$schema", Value::from("http://json-schema.org/draft-07/schema#")),
        ("title", "Weir flow".into()),
        ("description", Flow::OUTLINE.description().into()),
    ]);
    record(&[Flow::OUTLINE]).into_iter().for_each(|(keyword, value)| schema.insert(keyword, value));
    schema.insert(
        "definitions",
        object! {"step" => step(services, None), "component" => step(services, Some(Pacing::OUTLINE))},
    );
    schema.into()
}

fn step(services: &[&Service], extra: Option<&Outline>) -> Value {
    let types = TYPES.iter().map(|(name, outline)| {
        let mut keys = record(&extra.into_iter().chain([Common::OUTLINE, outline]).collect::<Vec<_>>());
        keys.insert("description", outline.description());
        when("type", name, keys.into())
    });
    let names: List = services.iter().map(|service| service.name).collect();
    let suggested = object! {"anyOf" => vec![object! {"enum" => names}, object! {"type" => "string"}]};
    object! {
        "type" => "object",
        "required" => vec!["type".into()],
        "properties" => object! {
            "type" => object! {"enum" => TYPES.iter().map(|(name, _)| *name).collect::<List>()},
            "service" => suggested,
        },
        "allOf" => types.chain(services.iter().map(|service| service_keys(service))).collect::<List>(),
    }
}

/// Lets an editor complete the inputs and results of a built-in service.
fn service_keys(service: &Service) -> Value {
    fn described<'a>(names: impl Iterator<Item = (&'a str, &'a str)>) -> Value {
        let properties = names.map(|(name, summary)| (name, object! {"description" => summary}));
        object! {"properties" => properties.collect::<Object>()}
    }
    let properties = object! {
        "input" => described(service.inputs.iter().map(|input| (input.name, input.summary))),
        "output" => described(service.results.iter().map(|result| (result.name, result.summary))),
    };
    when("service", service.name, object! {"properties" => properties})
}

fn when(key: &str, value: &str, then: Value) -> Value {
    let test =
        object! {"required" => vec![key.into()], "properties" => object! {key => object! {"const" => value}}};
    object! {"if" => test, "then" => then}
}

fn record(outlines: &[&Outline]) -> Object {
    let members = || outlines.iter().flat_map(|outline| outline.members);
    let property = |member: &Member| {
        let mut schema = shape(&(member.shape)());
        schema.insert("description", member.description());
        (member.key, schema)
    };
    let required: List = members().filter(|member| member.required).map(|member| member.key).collect();
    Object::from_iter([
        ("type", Value::from("object")),
        ("properties", members().map(property).collect::<Object>().into()),
        ("required", required.into()),
        ("additionalProperties", false.into()),
    ])
}

fn shape(accepted: &Shape) -> Object {
    let of_types = |types: &[&str]| Object::from_iter([("type", types.iter().copied().collect::<List>())]);
    let with = |mut schema: Object, keyword: &str, inner: &Shape| {
        schema.insert(keyword, shape(inner));
        schema
    };
    match accepted {
        Shape::Data => Object::new(),
        Shape::Text | Shape::Template | Shape::Expression => of_types(&["string", "number", "boolean"]),
        Shape::Flag => of_types(&["boolean"]),
        Shape::Number => of_types(&["number"]),
        Shape::Count => of_types(&["integer", "string"]),
        Shape::Duration => of_types(&["number", "string"]),
        Shape::Choice(words) => Object::from_iter([("enum", words.iter().copied().collect::<List>())]),
        Shape::List(item) if matches!(**item, Shape::Text) => {
            with(of_types(&["array", "string"]), "items", item)
        }
        Shape::List(item) => with(of_types(&["array"]), "items", item),
        Shape::Entries(value) => with(of_types(&["object"]), "additionalProperties", value),
        Shape::Record(outline) => record(&[outline]),
        Shape::Tagged(variants) => {
            let variant = |(name, outline): &(&str, &Outline)| {
                when("type", name, record(&[Tag::OUTLINE, outline]).into())
            };
            Object::from_iter([("allOf", variants.iter().map(variant).collect::<List>())])
        }
        Shape::Given => shape(&Shape::Either(Box::new([Shape::Text, Shape::Record(Elsewhere::OUTLINE)]))),
        Shape::Either(shapes) => Object::from_iter([("anyOf", shapes.iter().map(shape).collect::<List>())]),
        Shape::Component => Object::from_iter([("$ref", "#/definitions/component")]),
        Shape::Step => Object::from_iter([("$ref", "#/definitions/step")]),
    }
}
