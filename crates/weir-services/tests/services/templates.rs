//! Text templates.

use weir_value::{Object, Result, Text, Value};

use crate::{perform, services, value};

const DATA: &str = r#"{
    "name": "<a href='x'>R&D \"é\"\n", "note": null, "bell": "\u0007", "inner": "{{ name }}",
    "order": {"z": true, "lines": [{"qty": 3, "price": 19.99}, {"qty": 1, "price": 2.675}]},
    "id": 9007199254740993001, "huge": 1234567890123456789012345678901234567890123,
    "third": 0.3333333333333333333333333333, "twin": 0.3333333333333333333333333334, "tiny": 0.00000001
}"#;

async fn render(escape: Option<&str>, template: &str) -> Result<Text> {
    let mut input = Object::from_iter([("template", Value::from(template)), ("data", value(DATA))]);
    escape.into_iter().for_each(|escape| input.insert("escape", escape));
    perform(&services(), "system.template:Render", input).await?.get("text").unwrap().to_text()
}

#[tokio::test]
async fn a_value_stays_text_in_its_target() {
    for (escape, expected) in [
        (None, "&lt;a href=&#39;x&#39;&gt;R&amp;D &quot;é&quot;\n"),
        (Some("xml"), "&lt;a href=&#39;x&#39;&gt;R&amp;D &quot;é&quot;&#10;"),
        (Some("json"), r#""<a href='x'>R&D \"é\"\n""#),
        (Some("url"), "%3Ca%20href%3D%27x%27%3ER%26D%20%22%C3%A9%22%0A"),
        (Some("none"), "<a href='x'>R&D \"é\"\n"),
    ] {
        for template in [
            "{{ name }}",
            "{{ [name] | join }}",
            "{% set kept %}{{ name }}{% endset %}{{ kept }}",
            "{% macro show(x) %}{{ x }}{% endmacro %}{{ show(name) }}",
        ] {
            assert_eq!(render(escape, template).await.unwrap(), expected, "{template}");
        }
    }
}

#[tokio::test]
async fn values_are_written_as_weir_writes_them() {
    for (escape, template, expected) in [
        (
            "html",
            "{{ id }} {{ id + 1 }} {{ tiny }}\n",
            "9007199254740993001 9007199254740993002 0.00000001\n",
        ),
        ("html", "{{ huge }}", "1234567890123456789012345678901234567890123"),
        ("html", "{{ third }} {{ twin }}", "0.3333333333333333333333333333 0.3333333333333333333333333334"),
        ("html", "{{ third < 0.5 }} [{{ note }}] {{ inner }}", "true [] {{ name }}"),
        ("html", "{% for line in order.lines %}{{ line.price | fixed(2) }};{% endfor %}", "19.99;2.68;"),
        ("html", "{{ '7.5' | fixed(2) }} {{ 3 | fixed(0) }}", "7.50 3"),
        ("html", "{{ absent | default('-') }}{% if absent %}!{% endif %}{{ 1 if absent }}", "-"),
        ("html", "{{ '<b>' | safe }}{{ '<b>' | safe ~ '<' }}{{ ['<'] }}", "<b><b>&lt;[&quot;&lt;&quot;]"),
        (
            "json",
            "[{{ note }}, {{ order }}]",
            r#"[null, {"z":true,"lines":[{"qty":3,"price":19.99},{"qty":1,"price":2.675}]}]"#,
        ),
    ] {
        assert_eq!(render(Some(escape), template).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn a_mistake_is_named_with_its_line() {
    let deep = format!("{{{{ {}1{} }}}}", "[".repeat(10_000), "]".repeat(10_000));
    for (escape, template, code, cause) in [
        ("html", "Dear\n{{ nmae }}", "template", "line 2 of the template, at `nmae`"),
        ("html", "{% if name %}", "template", "line 1 of the template"),
        ("html", "{{ order.lines[0].qty * order.lines[0].price }}", "template", "would not be exact"),
        ("html", "{{ third | round(2) }}", "template", "round"),
        ("html", "{{ name | fixed(2) }}", "template", "needs a number"),
        ("html", "{% include 'secret.txt' %}", "template", "include"),
        ("html", &deep, "template", "recursion"),
        ("html", "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "template", "recursion"),
        ("xml", "{{ bell }}", "template", "U+0007"),
        ("json", r#"{"name": "{{ name }}"}"#, "template", "brings its own quotes"),
        ("sql", "", "input", "`escape` must be"),
        (
            "html",
            "{% for a in range(9999) %}{{ 'x' * 99999999 }}{% endfor %}",
            "tooLarge",
            "limit of 4000000",
        ),
        ("html", &" ".repeat((1 << 20) + 1), "tooLarge", "limit of 1 MiB"),
    ] {
        let fault = render(Some(escape), template).await.expect_err(cause);
        assert!(fault.code() == code && fault.message().contains(cause), "{cause}: {fault}");
    }
}
