//! XML: making, printing, querying and changing it.

mod change;
mod json;
mod kept;
mod query;
mod simple;
mod standards;

use weir_value::{Result, Text, Value, Xml, text};
use weir_xml::{Builder, ErrorKind, Name, Style};

use self::query::Query;
use crate::call::Call;
use crate::function::Body::Plain;
use crate::syntax::Node;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "XML",
    introduction: "Wherever XML is wanted, text or bytes that spell it will do. A path starts at the root \
        element, and its `options` may have `namespaces` and `variables`. [XML](xml.md) has the rules.",
    functions: &[
        Function {
            signature: "xml(source)",
            summary: "XML from text, or from bytes in the encoding that they declare. A DTD is refused.",
            examples: &[
                ("type(xml('<a/>'))", r#""xml""#),
                ("xml('<a>&#65;</a>') == xml('<a>A</a>')", "true"),
            ],
            body: Plain(|call| document(call, 0).map(Value::from)),
        },
        Function {
            signature: "xmlText(xml, options?)",
            summary: "The markup. The options `indent` and `declaration` are false by default.",
            examples: &[("xmlText('<a><b/></a>', {indent: true})", r#""<a>\n  <b/>\n</a>""#)],
            body: Plain(|call| {
                let [indent, declaration] = call.options(1, ["indent", "declaration"])?.map(Value::is_true);
                Ok(document(call, 0)?.print(Style { indent, declaration })?.into())
            }),
        },
        Function {
            signature: "xmlElement(name, content?, attributes?)",
            summary: "A new element, named `local` or `{namespace}local`. `content` is text, XML, or a list of \
                them. Text stays text, whatever it holds.",
            examples: &[
                ("xmlElement('note', 'a < b', {id: 7})", r#""<note id=\"7\">a &lt; b</note>""#),
                (
                    "xmlElement('{urn:shop}order', [xmlElement('{urn:shop}item')])",
                    r#""<order xmlns=\"urn:shop\"><item/></order>""#,
                ),
            ],
            body: Plain(element),
        },
        Function {
            signature: "xmlName(xml)",
            summary: "The name of the root element, as `xmlElement` takes it.",
            examples: &[(r#"xmlName('<s:order xmlns:s="urn:shop"/>')"#, r#""{urn:shop}order""#)],
            body: Plain(|call| Ok(text!("{}", document(call, 0)?.root().name()).into())),
        },
        Function {
            signature: "xpath(xml, xpath, options?)",
            summary: "The value of an XPath 1.0 expression. Nodes come as a list, of XML for elements and text \
                for the rest. `xml` may be null if the path starts from variables.",
            examples: &[
                (r#"xpath('<a><b n="1"/><b n="2"/></a>', 'b/@n')"#, r#"["1", "2"]"#),
                ("xpath('<a><b>1</b><b>2</b></a>', 'sum(b) * $rate', {variables: {rate: 1.5}})", "4.5"),
                (
                    "xpath(null, '$in.order/qty > 2', {variables: {'in': {order: xml('<o><qty>3</qty></o>')}}})",
                    "true",
                ),
            ],
            body: Plain(|call| Query::read(call)?.run(Query::all)),
        },
        Function {
            signature: "xpathOne(xml, xpath, options?)",
            summary: "As `xpath`, but gives the one node. None, or several, fail with `xml.selection`.",
            examples: &[("xpathOne('<a><b>1</b><b>2</b></a>', 'b[last()]')", r#""<b>2</b>""#)],
            body: Plain(|call| Query::read(call)?.run(Query::one)),
        },
        Function {
            signature: "xpathText(xml, xpath, options?)",
            summary: "XPath's `string` of the value: the text in the first node, or empty text if there is none.",
            examples: &[(
                r#"xpathText('<a xmlns="urn:a"><b>hi</b></a>', 'p:b', {namespaces: {p: 'urn:a'}})"#,
                r#""hi""#,
            )],
            body: Plain(|call| Query::read(call)?.run(|query| Ok(query.evaluate()?.to_text().into()))),
        },
        Function {
            signature: "xmlSet(xml, xpath, value, options?)",
            summary: "A copy in which the one selected node holds `value`. XML replaces the attributes and \
                children of an element, and its name too with the option `rename`. Anything else replaces the \
                content as text. The option `create` adds what the last steps of the path do not find.",
            examples: &[
                ("xmlSet('<a><b>1</b></a>', 'b', 2)", r#""<a><b>2</b></a>""#),
                ("xmlSet('<a><b/></a>', 'b', xml('<x><y/></x>'))", r#""<a><b><y/></b></a>""#),
                ("xmlSet('<a/>', 'b/@id', 7, {create: true})", r#""<a><b id=\"7\"/></a>""#),
            ],
            body: Plain(change::set),
        },
        Function {
            signature: "xmlInsert(xml, xpath, content, options?)",
            summary: "A copy with `content` added at the one selected node. The option `position` is `last` (the \
                default) or `first` inside it, or `before` or `after` it.",
            examples: &[(
                "xmlInsert('<a><b/></a>', 'b', xml('<c/>'), {position: 'before'})",
                r#""<a><c/><b/></a>""#,
            )],
            body: Plain(change::insert),
        },
        Function {
            signature: "xmlRemove(xml, xpath, options?)",
            summary: "A copy without any of the selected nodes.",
            examples: &[("xmlRemove('<a><b>1</b><b>2</b></a>', 'b[. > 1]')", r#""<a><b>1</b></a>""#)],
            body: Plain(change::remove),
        },
        Function {
            signature: "validateXml(xml, xsd, options?)",
            summary: "What is wrong with the XML, as a list of `{path, message}`. `xsd` is a schema, a WSDL, or a \
                list of them. The option `type` names a type to check against, in place of the element's \
                declaration. `files` has what the schemas import.",
            examples: &[(
                r#"validateXml('<n>x</n>', '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="n" type="int"/></schema>')[0].path"#,
                r#""/n""#,
            )],
            body: Plain(standards::validate),
        },
        Function {
            signature: "transformXml(xml, xslt, options?)",
            summary: "The result of an XSLT 1.0 stylesheet: XML, or text if that is its output method. The options \
                are `parameters`, and `files` for what it imports.",
            examples: &[(
                r#"transformXml('<a>1</a>', '<b x:version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform" n="{a + 1}"/>')"#,
                r#""<b n=\"2\"/>""#,
            )],
            body: Plain(standards::transform),
        },
        Function {
            signature: "xsdValue(value, type, code?)",
            summary: "What a text, or the text in XML, means as a built-in type of XML Schema: a Boolean, a number, \
                a time, or for a `duration` the milliseconds from now. Any other type gives text, with its white space \
                as that type has it. Text that means nothing stays text or, given a `code`, fails with that.",
            examples: &[
                ("xsdValue(xml('<n> +1.50 </n>'), 'decimal')", "1.5"),
                ("xsdValue('1', 'boolean')", "true"),
                ("xsdValue('PT1M', 'duration')", "60000"),
                ("xsdValue('2030-01-31+01:00', 'dateTime')", r#""2030-01-30T23:00:00.000Z""#),
                ("xsdValue(' -1 ', 'unsignedInt')", r#""-1""#),
            ],
            body: Plain(simple::value),
        },
        Function {
            signature: "xmlToJson(xml, options?)",
            summary: "Plain data: `@name` for an attribute, `#text` for text beside them, and a list for a name \
                that repeats or is in the option `lists`. All values are text.",
            examples: &[
                (r#"xmlToJson('<a id="7"><b>1</b><b>2</b></a>')"#, r#"{"a": {"@id": "7", "b": ["1", "2"]}}"#),
                ("xmlToJson('<a><b>1</b></a>', {lists: ['b']})", r#"{"a": {"b": ["1"]}}"#),
            ],
            body: Plain(json::from_xml),
        },
        Function {
            signature: "jsonToXml(object)",
            summary: "The reverse of `xmlToJson`. The object has one member, which is the root element.",
            examples: &[("jsonToXml({a: {'@id': 7, b: [1, 2]}})", r#""<a id=\"7\"><b>1</b><b>2</b></a>""#)],
            body: Plain(json::to_xml),
        },
    ],
};

/// Compiles what is written as a constant, so that its mistakes are found before a run.
pub(crate) fn check_constants(function: &Function, arguments: &[Node]) -> Result<(), Text> {
    for (parameter, argument) in function.parameters().zip(arguments) {
        let compiled = match (parameter.name, argument) {
            ("xpath", Node::Constant(Value::Text(path))) => kept::path(path).map(drop),
            ("xsd", Node::Constant(source)) => standards::schemas(source, Value::NULL).map(drop),
            ("xslt", Node::Constant(source)) => standards::stylesheet(source, Value::NULL).map(drop),
            _ => Ok(()),
        };
        // What a document imports is known only in a run.
        if let Some(error) = compiled.err().filter(|error| error.kind() != ErrorKind::Missing) {
            return Err(text!("{error}"));
        }
    }
    Ok(())
}

fn document(call: &Call<'_>, position: usize) -> Result<Xml> {
    // What is XML already is not read here, so it costs nothing yet.
    let source =
        if call.value(position).as_xml().is_some() { call.value(position) } else { call.whole(position)? };
    Ok(source.to_xml().ok_or_else(|| call.wrong(position, "XML"))??)
}

fn element(call: &Call<'_>) -> Result<Value> {
    let mut builder = Builder::new();
    builder.start(Name::parse(&call.text(0)?, |_| None)?)?;
    for (name, value) in call.object(2)?.iter().filter(|(_, value)| !value.is_null()) {
        builder.attribute(&Name::parse(name, |_| None)?, &value.to_text()?)?;
    }
    for piece in change::pieces(call, 1)? {
        match &piece {
            Value::Xml(xml) => builder.copy(xml.root()),
            text => builder.text(text.as_str().unwrap_or_default()),
        }?;
    }
    Ok(builder.finish()?.into())
}
