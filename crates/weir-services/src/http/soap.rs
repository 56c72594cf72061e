//! `system.soap`: calling an operation as its WSDL describes it.

use weir_model::Origin::Host;
use weir_model::{Input, Output, Type};
use weir_value::{Fault, List, Object, Result, Value, Xml, text};
use weir_xml::edit::Content;
use weir_xml::soap::{self, Envelope};
use weir_xml::wsdl::{BoundOperation, Part, Port, Wsdl};
use weir_xml::{Node, namespace};

use super::accept::Accept;
use super::answer::Answer;
use super::call::Call;
use super::caller::Caller;
use super::{AUTH, CONNECTION, HEADERS, TIMEOUT};
use crate::builtin::Builtin;
use crate::{Reply, Request, Services};

pub(crate) static CALL: Builtin = Builtin::new(
    "system.soap:Call",
    "Calls an operation of a SOAP 1.1 service, document or RPC literal, as its WSDL describes it.\n\n\
     A SOAP fault fails the step with `soap.fault`. Its data has `code`, `reason`, `detail` (a list of XML), and \
     the `name` of the fault if the WSDL declares it. Other failures are those of `system.http:Request`. \
     [XML](xml.md#soap) has an example.",
)
.takes(&[
    Input::required("wsdl", Type::Any, "The WSDL itself, as XML, text or bytes.").never_automatic(),
    Input::required("operation", Type::Text, "Its name.").never_automatic(),
    Input::optional("parts", Type::Object, "Each part of the request by its name: XML, or the text of its element.").never_automatic(),
    Input::optional("port", Type::Text, "Its name, or `SERVICE/PORT`. Default: the only SOAP 1.1 port that has the operation.").never_automatic(),
    Input::optional("url", Type::Text, "Default: the connection's `baseUrl`, or else the address of the port.").never_automatic(),
    Input::optional("files", Type::Object, "What the WSDL imports, by location.").never_automatic(),
    Input::optional("soapHeaders", Type::List, "XML to put in the envelope's header.").never_automatic(),
    CONNECTION,
    HEADERS,
    AUTH,
    TIMEOUT,
])
.gives(&[
    Output::new("parts", Host, "Each part of the answer by its name: text if it has a built-in simple type, and else XML."),
    Output::new("soapHeaders", Host, "The elements in the answer's header."),
])
.example("wsdl: ${content}\noperation: GetStock\nparts:\n  request: \"${xmlElement('{urn:shop}sku', 'A-1')}\"")
.performed_by(perform);

fn perform(services: &Services, request: Request) -> Reply {
    match prepare(services, &request.input) {
        Ok((caller, call, bound)) => Reply::Later(Box::pin(async move {
            caller.perform(call, |answer, call| judge(&answer, &call.accept, &bound)).await
        })),
        Err(fault) => Reply::Now(Err(fault)),
    }
}

fn xml_of(value: &Value, input: &str) -> Result<Xml> {
    let parsed = value
        .to_xml()
        .ok_or_else(|| Fault::input(text!("`{input}` must be XML, not {}", value.describe())))?;
    parsed.map_err(|error| Fault::from(error).within(input))
}

fn prepare(services: &Services, input: &Object) -> Result<(Caller, Call, BoundOperation)> {
    let given = |name| input.get(name).unwrap_or(Value::NULL);
    let wsdl = Wsdl::read(&xml_of(given("wsdl"), "wsdl")?, "", &mut |file| given("files").xml_file(file))?;
    let name = given("operation").to_text()?;
    let port = choose_port(&wsdl, given("port").as_str(), &name)?;
    let bound = wsdl.bound(&port.binding, &name)?;

    let mut headers = given("headers").as_object().cloned().unwrap_or_default();
    for (name, value) in
        [("Content-Type", soap::CONTENT_TYPE.into()), ("SOAPAction", text!("\"{}\"", bound.action))]
    {
        if !headers.keys().any(|given| given.eq_ignore_ascii_case(name)) {
            headers.insert(name, value);
        }
    }
    let mut http = input.clone();
    http.insert("method", "POST");
    http.remove("parts");
    let usual = if input.contains("connection") { "" } else { port.address.as_str() };
    http.insert("url", given("url").as_str().unwrap_or(usual));
    http.insert("headers", headers);
    http.insert("data", envelope(&bound, given("parts"), given("soapHeaders"))?);
    let caller = Caller::of(services, &http)?;
    caller.read(services, &http).map(|call| (caller, call, bound))
}

fn choose_port(wsdl: &Wsdl, wanted: Option<&str>, operation: &str) -> Result<Port> {
    let all = wsdl.ports()?;
    let offers = |port: &Port| {
        let names = wsdl.port_type_of(&port.binding).and_then(|port_type| wsdl.operation_names(&port_type));
        names.is_ok_and(|names| names.contains(&operation))
    };
    let is_named = |port: &Port, name: &str| port.name == name || port.full_name() == name;
    let mut fitting = all
        .iter()
        .filter(|port| wanted.map_or_else(|| all.len() == 1 || offers(port), |name| is_named(port, name)));
    let names = || all.iter().map(|port| port.name_among(&all)).collect::<Vec<_>>().join(", ");
    Err(Fault::input(match (fitting.next(), fitting.next(), wanted) {
        (Some(only), None, _) => return Ok(only.clone()),
        _ if all.is_empty() => "the WSDL has no port with a SOAP 1.1 address".into(),
        (None, _, None) => text!("none of the ports has the operation `{operation:.80}`: {}", names()),
        _ => text!("`port` must name one of the ports: {}", names()),
    }))
}

fn envelope(bound: &BoundOperation, parts: &Value, headers: &Value) -> Result<Xml> {
    let mut values = Object::new();
    for (name, value) in parts.as_object().into_iter().flat_map(Object::iter) {
        if bound.request.parts().all(|part| part.name != *name) {
            let names: Vec<_> = bound.request.parts().map(|part| part.name.as_str()).collect();
            return Err(Fault::input(text!("the request has no part `{name:.80}`; it has {names:?}")));
        }
        match value {
            Value::Null => {}
            Value::Xml(_) => values.insert(name.clone(), value),
            Value::List(_) | Value::Object(_) => {
                return Err(Fault::input(text!(
                    "the part `{name}` must be XML or text, not {}; see `jsonToXml`",
                    value.describe()
                )));
            }
            _ => values.insert(name.clone(), value.to_text()?),
        }
    }
    let headers = headers.as_list().into_iter().flatten().map(|header| xml_of(header, "soapHeaders"));
    let headers = headers.collect::<Result<Vec<_>>>()?;
    let content = |part: &Part| {
        values.get(&part.name).and_then(|value| match value {
            Value::Xml(xml) => Some(Content::Element(xml.root())),
            text => text.as_str().map(Content::Text),
        })
    };
    let packed = bound.request.pack(&headers.iter().map(Xml::root).collect::<Vec<_>>(), content);
    packed.map_err(|error| Fault::input(error.message()))
}

fn judge(answer: &Answer, accept: &Accept, bound: &BoundOperation) -> Result<Object> {
    let xml = weir_xml::decode(&answer.body, answer.charset().as_deref()).and_then(|text| Xml::parse(&text));
    let envelope = xml.as_ref().map_err(Clone::clone).and_then(Envelope::read);
    if let Some(fault) = envelope.as_ref().map_or(Ok(None), Envelope::fault)? {
        let data = Object::from_iter([
            ("code", Value::from(fault.code.to_string())),
            ("reason", fault.reason.clone().into()),
            ("detail", List::from_iter(fault.detail.iter().cloned()).into()),
            ("name", bound.declared(&fault).map(|(name, _)| name.to_string()).into()),
        ]);
        return Err(Fault::new("soap.fault", text!("{:.1000}", fault.reason)).with_data(data));
    }
    answer.judge_status(accept)?;
    let (mut parts, mut headers) = (Object::new(), Vec::new());
    if let Some(layout) = &bound.response {
        let envelope = envelope.map_err(|error| Fault::from(error).within("the answer"))?;
        headers = envelope.headers.iter().copied().map(Node::to_xml).collect::<Result<_, _>>()?;
        for (name, xml) in layout.unpack(&envelope)? {
            let of_type =
                layout.parts().find(|part| part.name == name).and_then(|part| part.of_type.as_ref());
            let value = match of_type
                .is_some_and(|kind| kind.namespace == namespace::XSD && kind.local != "anyType")
            {
                true if xml.root().is_nil() => Value::Null,
                true => xml.root().text().into(),
                false => xml.into(),
            };
            parts.insert(name, value);
        }
    }
    Ok(Object::from_iter([("parts", Value::from(parts)), ("soapHeaders", List::from_iter(headers).into())]))
}
