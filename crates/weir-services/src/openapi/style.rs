//! Writing a parameter in the `style` that its operation asks for.

use weir_value::{Result, Text, Value, json};

use super::{member, word};
use crate::http::fields::escaped;

/// `described` has `style` and `explode`. In a query, form or cookie the result is `name=value` pairs joined by `&`.
pub(super) fn write(name: &str, value: &Value, described: &Value, place: &str) -> Result<String> {
    let escape = |text: &str| if place == "header" { text.to_owned() } else { escaped(text).to_string() };
    let has_name = !matches!(place, "path" | "header");
    let (style, explodes) = (word(described, "style"), member(described, "explode").is_true());
    let (prefix, between_exploded, between) = match style {
        "deepObject" => return Ok(bracketed(escape(name), value)?.join("&")),
        "label" => (".", ".", ","),
        "matrix" => (";", ";", ","),
        "spaceDelimited" => ("", "&", if place == "header" { " " } else { "%20" }),
        "tabDelimited" => ("", "&", if place == "header" { "\t" } else { "%09" }),
        "pipeDelimited" => ("", "&", if place == "header" { "|" } else { "%7C" }),
        _ => ("", if has_name { "&" } else { "," }, ","),
    };
    let label = if has_name || style == "matrix" { format!("{}=", escape(name)) } else { String::new() };
    let scalar = |value: &Value| value.to_text().map(|text| escape(&text));
    let parts: Result<Vec<String>> = match value {
        _ if style == "json" => return Ok(label + &escape(&json::to_text(value, json::Style::COMPACT)?)),
        Value::Object(members) => {
            let members = members.iter().filter(|(_, member)| !member.is_null());
            let equals = if explodes { "=" } else { between };
            members.map(|(name, member)| Ok([escape(name), scalar(member)?].join(equals))).collect()
        }
        _ if explodes => value.items().map(|item| Ok(label.clone() + &scalar(item)?)).collect(),
        _ => value.items().map(scalar).collect(),
    };
    Ok(match explodes {
        true => [prefix, &parts?.join(between_exploded)].concat(),
        false => [prefix, &label, &parts?.join(between)].concat(),
    })
}

/// `a[b][0]=c`. The specification has only one level of this, and servers that ask for it take more.
fn bracketed(name: String, value: &Value) -> Result<Vec<String>> {
    let inner = |key: Text, value| bracketed(format!("{name}%5B{}%5D", escaped(&key)), value);
    let nested: Result<Vec<_>> = match value {
        Value::Null => Ok(Vec::new()),
        Value::Object(members) => members.iter().map(|(key, member)| inner(key.clone(), member)).collect(),
        Value::List(items) => {
            items.iter().enumerate().map(|(index, item)| inner(index.to_string().into(), item)).collect()
        }
        _ => return Ok(vec![format!("{name}={}", escaped(&value.to_text()?))]),
    };
    Ok(nested?.concat())
}

#[cfg(test)]
mod tests {
    use weir_value::object;

    use super::*;

    #[test]
    fn each_style_writes_a_scalar_a_list_and_an_object() {
        let values =
            [r#""a b""#, "[1, 2]", r#"{"x": 1, "y": "/"}"#].map(|text| json::parse(text.as_bytes()).unwrap());
        for (place, style, explodes, expected) in [
            ("path", "simple", false, ["a%20b", "1,2", "x,1,y,%2F"]),
            ("header", "simple", true, ["a b", "1,2", "x=1,y=/"]),
            ("path", "label", false, [".a%20b", ".1,2", ".x,1,y,%2F"]),
            ("path", "label", true, [".a%20b", ".1.2", ".x=1.y=%2F"]),
            ("path", "matrix", false, [";n=a%20b", ";n=1,2", ";n=x,1,y,%2F"]),
            ("path", "matrix", true, [";n=a%20b", ";n=1;n=2", ";x=1;y=%2F"]),
            ("query", "form", false, ["n=a%20b", "n=1,2", "n=x,1,y,%2F"]),
            ("query", "form", true, ["n=a%20b", "n=1&n=2", "x=1&y=%2F"]),
            ("query", "pipeDelimited", false, ["n=a%20b", "n=1%7C2", "n=x%7C1%7Cy%7C%2F"]),
            ("query", "deepObject", true, ["n=a%20b", "n%5B0%5D=1&n%5B1%5D=2", "n%5Bx%5D=1&n%5By%5D=%2F"]),
            ("header", "json", false, [r#""a b""#, "[1,2]", r#"{"x":1,"y":"/"}"#]),
        ] {
            let described = object! {"style" => style, "explode" => explodes};
            let written = values.each_ref().map(|value| write("n", value, &described, place).unwrap());
            assert_eq!(written, expected, "{style} {explodes}");
        }
    }
}
