//! Reading OpenAPI 3 and Swagger 2 into definitions.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use weir_model::Service;
use weir_model::connection::http::{Auth, Http};
use weir_value::{List, Object, Text, Value, object, text};

use super::service::OWN_INPUTS;
use super::{Format, entries, list, member, schema, word};
use crate::http::MULTIPART;
use crate::http::fields::FORM;

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
/// The specification has parameters for these ignored.
const RESERVED_HEADERS: [&str; 3] = ["accept", "content-type", "authorization"];
const MOST_HOPS: usize = 32;
const JSON: &str = "application/json";

#[derive(PartialEq)]
pub struct Document {
    root: Value,
    connection: Text,
    /// The headers and parameters that the connection sends by itself, in lower case.
    supplied: Vec<Text>,
    /// By the name of the service.
    operations: BTreeMap<Text, Operation>,
    /// Why each of the others is no service.
    pub left_out: Vec<Text>,
}

/// With the references that lead to its parts followed.
#[derive(PartialEq)]
struct Operation {
    method: Text,
    path: Text,
    described: Value,
    parameters: Vec<Value>,
    body: Value,
}

impl Document {
    pub fn read(root: Value, connection: &str, declared: &Http) -> Result<Self, Text> {
        match [member(&root, "openapi"), member(&root, "swagger")]
            .map(|version| version.to_text().unwrap_or_default())
        {
            [version, _] if version.split('.').next() == Some("3") => {}
            [_, version] if version.split('.').next() == Some("2") => {}
            [version, _] | [_, version] if !version.is_empty() => {
                return Err(text!("version {version:.20} is not supported, only OpenAPI 3 and Swagger 2"));
            }
            _ => return Err("it has no `openapi` or `swagger` key, so it is no OpenAPI document".into()),
        }
        let key = match &declared.auth {
            Some(Auth::ApiKey(key)) => {
                key.query.as_ref().or(key.header.as_ref()).map_or("X-API-Key", |name| name)
            }
            _ => "",
        };
        let fixed = declared.headers.names().chain(declared.query.names()).map(Text::as_str);
        let supplied = fixed.chain([key]).map(|name| name.to_ascii_lowercase().into()).collect();
        let (operations, left_out) = Default::default();
        let mut document =
            Self { root: root.clone(), connection: connection.into(), supplied, operations, left_out };
        for (path, item) in entries(&root, "paths").filter(|(path, _)| !path.starts_with("x-")) {
            match resolve(&root, item) {
                Ok(item) => METHODS.into_iter().for_each(|method| document.add(path, item, method)),
                Err(reason) => document.left_out.push(text!("{path}: {reason}")),
            }
        }
        Ok(document)
    }

    fn add(&mut self, path: &Text, item: &Value, method: &str) {
        let Some(described) = item.get(method) else { return };
        let method = Text::from(method.to_ascii_uppercase());
        let by_id = Some(word(described, "operationId")).filter(|id| !id.is_empty() && !id.contains("${"));
        let by_id = by_id
            .map(|id| text!("{}:{id}", self.connection))
            .filter(|name| !self.operations.contains_key(name));
        let name = by_id.unwrap_or_else(|| text!("{}:{method} {path}", self.connection));
        let parts = || {
            let body = resolve(&self.root, member(described, "requestBody"))?.clone();
            Ok::<_, Text>((self.parameters(path, item, described)?, body))
        };
        match parts() {
            Ok((parameters, body)) => {
                let operation =
                    Operation { method, path: path.clone(), described: described.clone(), parameters, body };
                self.operations.insert(name, operation);
            }
            Err(reason) => self.left_out.push(text!("{method} {path}: {reason}")),
        }
    }

    /// The operation's own, then those of its path that it does not replace, then any that only the path's text has.
    fn parameters(&self, path: &str, item: &Value, operation: &Value) -> Result<Vec<Value>, Text> {
        let listed = list(operation, "parameters").iter().chain(list(item, "parameters"));
        let listed = listed.map(|parameter| resolve(&self.root, parameter).cloned());
        let implied = path.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
        let implied = implied.map(|(name, _)| Ok(object! {"name" => name, "in" => "path"}));
        let mut found = BTreeMap::new();
        for (order, parameter) in listed.chain(implied).enumerate() {
            let parameter = parameter?;
            let (name, place) =
                (member(&parameter, "name").to_text().unwrap_or_default(), word(&parameter, "in"));
            if !matches!(place, "path" | "query" | "header" | "cookie" | "body" | "formData") {
                return Err(text!("the parameter `{name}` is `in: {place}`, which is not supported"));
            }
            if place != "header" || !RESERVED_HEADERS.contains(&name.to_ascii_lowercase().as_str()) {
                found.entry((name, Text::from(place))).or_insert((order, parameter));
            }
        }
        let in_order: BTreeMap<_, _> = found.into_values().collect();
        Ok(in_order.into_values().collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.operations.keys()
    }

    pub fn find(&self, name: &str) -> Option<&'static Service> {
        let operation @ Operation { method, path, described, .. } = self.operations.get(name)?;
        let is_in_body = |parameter: &&Value| matches!(word(parameter, "in"), "body" | "formData");
        let mut taken: Vec<Text> = OWN_INPUTS.map(Text::from).into();
        let parameters = operation.parameters.iter().filter(|parameter| !is_in_body(parameter));
        let parameters: List = parameters.map(|parameter| self.parameter(parameter, &mut taken)).collect();
        let about = Some(word(described, "summary")).filter(|summary| !summary.is_empty());
        let about = about.unwrap_or_else(|| word(described, "description"));
        Some(super::service(object! {
            "name" => name,
            "summary" => text!("`{method} {path}` {}", lead(about)).trim_end(),
            "connection" => &self.connection,
            "method" => method,
            "path" => path,
            "parameters" => parameters,
            "body" => self.body(operation).or_else(|| self.swagger_body(operation)),
            "accept" => self.answers_in_json(described).filter(|_| !self.supplies("accept")),
        }))
    }

    fn supplies(&self, name: &str) -> bool {
        self.supplied.iter().any(|supplied| supplied.eq_ignore_ascii_case(name))
    }

    fn parameter(&self, described: &Value, taken: &mut Vec<Text>) -> Value {
        let (name, place) = (member(described, "name").to_text().unwrap_or_default(), word(described, "in"));
        let input = if taken.contains(&name) { text!("{place}.{name}") } else { name.clone() };
        taken.push(input.clone());
        let content =
            entries(described, "content").next().filter(|(media, _)| Format::of(media) == Format::Json);
        let usual_style = if matches!(place, "query" | "cookie") { "form" } else { "simple" };
        // Swagger 2 has the keywords of a schema in the parameter itself.
        let is_swagger = described.get("type").is_some();
        let (style, explodes) = match (is_swagger, word(described, "collectionFormat")) {
            _ if content.is_some() => ("json", false),
            (false, _) => style_of(described, usual_style),
            (true, "multi") => (usual_style, true),
            (true, "ssv") => ("spaceDelimited", false),
            (true, "tsv") => ("tabDelimited", false),
            (true, "pipes") => ("pipeDelimited", false),
            (true, _) => (usual_style, false),
        };
        let holder = content.map_or(described, |(_, media)| media);
        object! {
            "input" => input,
            "name" => &name,
            "in" => place,
            "style" => style,
            "explode" => explodes,
            "required" => place == "path" || (member(described, "required").is_true() && !self.supplies(&name)),
            "summary" => lead(word(described, "description")),
            "schema" => schema::reduce(&self.root, if is_swagger { described } else { member(holder, "schema") }),
        }
    }

    fn body(&self, Operation { body, .. }: &Operation) -> Option<Value> {
        let offered = entries(body, "content").map(|(media, described)| (concrete(media), described));
        let (media, described) = offered.min_by_key(|(media, _)| Format::of(media))?;
        let styled = entries(described, "encoding")
            .filter(|(_, how)| how.get("style").or(how.get("explode")).is_some());
        let styles = styled.map(|(field, how)| {
            let (style, explodes) = style_of(how, "form");
            (field, object! {"style" => style, "explode" => explodes})
        });
        Some(self.body_of(media, body, member(described, "schema"), styles.collect()))
    }

    fn swagger_body(&self, Operation { described, parameters, .. }: &Operation) -> Option<Value> {
        let consumes =
            list(if described.get("consumes").is_some() { described } else { &self.root }, "consumes");
        let consumes = || consumes.iter().filter_map(Value::as_str).map(concrete);
        if let Some(body) = parameters.iter().find(|parameter| word(parameter, "in") == "body") {
            let media = consumes().min_by_key(|media| Format::of(media)).unwrap_or(JSON);
            return Some(self.body_of(media, body, member(body, "schema"), Object::new()));
        }
        let fields = || parameters.iter().filter(|parameter| word(parameter, "in") == "formData");
        fields().next()?;
        let has_file = fields().any(|field| word(field, "type") == "file");
        let is_multipart = has_file || consumes().map(Format::of).eq([Format::Multipart]);
        let required = fields().filter(|field| member(field, "required").is_true());
        let required: List = required.map(|field| word(field, "name")).collect();
        let about = object! {"required" => !required.is_empty()};
        let properties: Object = fields().map(|field| (word(field, "name"), field)).collect();
        let schema = object! {"type" => "object", "properties" => properties, "required" => required};
        let joined = fields()
            .filter(|field| word(field, "type") == "array" && word(field, "collectionFormat") != "multi");
        let styles =
            joined.map(|field| (word(field, "name"), self.parameter(field, &mut Vec::new()))).collect();
        Some(self.body_of(if is_multipart { MULTIPART } else { FORM }, &about, &schema, styles))
    }

    fn body_of(&self, media: &str, about: &Value, schema: &Value, styles: Object) -> Value {
        object! {
            "media" => media,
            "required" => member(about, "required").is_true(),
            "summary" => lead(word(about, "description")),
            "schema" => (Format::of(media) != Format::Other).then(|| schema::reduce(&self.root, schema)),
            "styles" => styles,
        }
    }

    /// The media type to ask for, where a server could choose one that is harder to read.
    fn answers_in_json(&self, described: &Value) -> Option<Text> {
        let successes = entries(described, "responses").filter(|(status, _)| status.starts_with('2'));
        let successes = successes.filter_map(|(_, response)| resolve(&self.root, response).ok());
        let offered =
            successes.flat_map(|response| entries(response, "content")).map(|(media, _)| media.as_str());
        let produces =
            list(if described.get("produces").is_some() { described } else { &self.root }, "produces");
        let mut offered = offered.chain(produces.iter().filter_map(Value::as_str));
        offered.find(|media| Format::of(media) == Format::Json).map(Text::from)
    }
}

fn style_of<'v>(described: &'v Value, usual: &'v str) -> (&'v str, bool) {
    let style = described.get("style").and_then(Value::as_str).unwrap_or(usual);
    (style, described.get("explode").map_or(style == "form", Value::is_true))
}

/// A media type to send for what may be a range.
fn concrete(media: &str) -> &str {
    match media {
        "*/*" | "application/*" | "application/*+json" => JSON,
        _ if media.contains('*') => "application/octet-stream",
        _ => media,
    }
}

fn lead(description: &str) -> Text {
    text!("{:.300}", description.trim().lines().next().unwrap_or_default())
}

/// What `value` refers to, or itself.
pub(super) fn resolve<'v>(root: &'v Value, mut value: &'v Value) -> Result<&'v Value, Text> {
    for _ in 0..MOST_HOPS {
        let Some(reference) = member(value, "$ref").as_str() else { return Ok(value) };
        let Some(pointer) = reference.strip_prefix("#/") else {
            return Err(text!(
                "`{reference:.200}` is outside the document, which has to be bundled into one file"
            ));
        };
        let descend = |value: &'v Value, token: &str| {
            let token = percent_decode_str(token).decode_utf8_lossy().replace("~1", "/").replace("~0", "~");
            value.get(&token).or_else(|| value.as_list()?.get(token.parse::<usize>().ok()?))
        };
        let found = pointer.split('/').try_fold(root, descend);
        value = found.ok_or_else(|| text!("`{reference:.200}` refers to nothing"))?;
    }
    Err("its references go round in a circle".into())
}
