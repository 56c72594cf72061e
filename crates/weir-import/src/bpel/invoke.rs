//! `invoke`: a call of `system.soap:Call`, whose SOAP faults are raised again under their WS-BPEL names.

use weir_model::step::{Catch, Invoke, Map, Scope, Throw};
use weir_model::{Entries, Expression, Step, Template};
use weir_value::{Text, text};
use weir_xml::wsdl::Operation;
use weir_xml::{Node, namespace};

use super::correlation::{Correlation, Initiate};
use super::element::{Element, Rules, span};
use super::expression::object;
use super::faults::message_data;
use super::message::Contents;
use super::partners::known_address;
use super::scope::Parts;
use super::translator::{Translator, assigning_any, entries, name, spliced, step, template};
use crate::write::{computed, escaped, member, quoted};

const DETAIL: &str = "$$.error.data.detail";

impl<'a> Translator<'a, '_> {
    pub(super) fn invoke(&mut self, node: Node<'a>) -> Step {
        let call = self.call(node).unwrap_or_else(|| step(Map::default(), node));
        if ["catch", "catchAll", "compensationHandler"]
            .into_iter()
            .all(|handler| node.child(handler).is_none())
        {
            return call;
        }
        self.open_frame(node, false);
        self.close_scope(node, Parts { first_steps: vec![call], ..Parts::default() })
    }

    fn call(&mut self, node: Node<'a>) -> Option<Step> {
        let (address, role) = self.partner_address(node, "")?;
        let (operation, partner) = (self.operation(node, &role)?, role.constant?);
        let request = self.outgoing(node, "inputVariable", &operation.input)?;
        let [of_request, of_response] = self.by_pattern(node, &operation);
        let mut steps = self.correlate(node, &of_request, &request);

        let known = [
            ("wsdl", text!("{partner}.wsdl")),
            ("files", self.all_files().into()),
            ("port", text!("{partner}.port")),
            ("url", known_address(&address)),
        ];
        let mut input = entries(known.map(|(key, value)| (key.into(), value)), node);
        input.0.push((name("operation", node), super::translator::literal(escaped(&operation.name))));
        input.0.push((name("parts", node), request.to_node(node)));
        let mut call = Invoke {
            service: name("system.soap:Call", node),
            input,
            output: Some(Entries::default()),
            ..Invoke::default()
        };
        let (mut variables, mut after) = (Entries::default(), Vec::new());
        if let Some(message) = &operation.output {
            // The service gives such a part as text.
            let is_plain =
                |of_type: &weir_xml::Name| of_type.namespace == namespace::XSD && of_type.local != "anyType";
            let plain: Vec<_> =
                message.parts.iter().filter(|part| part.of_type.as_ref().is_some_and(is_plain)).collect();
            let arrival =
                self.incoming(node, "outputVariable", message, plain.is_empty() && of_response.is_empty())?;
            let places = plain.iter().map(|part| (member(&arrival.place, &part.name), quoted(&part.name)));
            after.extend(assigning_any(
                places.map(|(place, part)| (place.clone(), text!("xmlElement({part}, {place})"))).collect(),
                node,
            ));
            after.extend(self.correlate(node, &of_response, &Contents::at(&arrival.place, message)));
            after.extend(assigning_any(arrival.assignments, node));
            variables = entries(arrival.is_helper.then(|| (arrival.place.clone(), "null".into())), node);
            call.output = Some(Entries(vec![(name("parts", node), name(arrival.place, node))]));
        } else if node.attribute("outputVariable").is_some() || node.child("fromParts").is_some() {
            self.report.warn(
                node,
                "SA00047",
                text!("`{}` is one-way, so it has no output to store", operation.name),
            );
        }
        steps.push(step(call, node));
        steps.extend(after);
        Some(step(Scope { variables, steps, catches: renaming(&operation, node), ..Scope::default() }, node))
    }

    /// The correlations that apply to the request, and those that apply to the response.
    fn by_pattern(&mut self, node: Node<'a>, operation: &Operation) -> [Vec<Correlation<'a>>; 2] {
        let [mut of_request, mut of_response] = [Vec::new(), Vec::new()];
        for correlation in self.correlations(node) {
            match (correlation.node.word("pattern"), operation.output.is_some()) {
                ("request", _) | ("", false) => of_request.push(correlation),
                ("response", true) => of_response.push(correlation),
                ("request-response", true) => {
                    of_response.push(Correlation { initiate: Initiate::No, ..correlation.clone() });
                    of_request.push(correlation);
                }
                (_, true) => {
                    _ = self.report.refuse(
                        correlation.node,
                        "SA00046",
                        "`pattern` must be `request`, `response` or `request-response`",
                    )
                }
                (_, false) => {
                    _ = self.report.refuse(
                        correlation.node,
                        "SA00046",
                        "a one-way operation has no `pattern`",
                    )
                }
            }
        }
        [of_request, of_response]
    }
}

/// A fault that is not declared is named after the first element of its detail. One that has none keeps its code.
fn renaming(operation: &Operation, node: Node<'_>) -> Vec<Catch> {
    let catch = |when: Text, code: Template, message: &str, data: Text| {
        let throw = Throw {
            code: Some(code),
            message: Some(Template(name(message, node))),
            data: Some(computed(data, span(node))),
        };
        Catch {
            on: Some(vec![name("soap.fault", node)]),
            when: Some(Expression(name(when, node))),
            steps: vec![step(throw, node)],
            next: None,
        }
    };
    let declared = operation.faults.iter().map(|(fault, message)| {
        let in_detail =
            |element: String| text!("find({DETAIL}, each => xmlName(each) == {})", quoted(&element));
        let parts =
            object(message.parts.iter().map(|part| (&*part.name, in_detail(part.element.to_string()))));
        let when = text!("$$.error.data.name == {}", quoted(&fault.to_string()));
        catch(when, template(&fault.to_string(), node), "${$$.error.message}", message_data(message, &parts))
    });
    let names: Vec<_> = operation.faults.iter().map(|(fault, _)| fault.local.as_str()).collect();
    let names = if names.is_empty() { "no fault".into() } else { format!("only {}", names.join(", ")) };
    let message =
        text!("${{$$.error.message}} {}", escaped(&text!("(`{}` declares {names})", operation.name)));
    let first = text!("xmlName({DETAIL}[0])");
    let other = catch(
        text!("len({DETAIL}) > 0"),
        Template(spliced(&first, node)),
        &message,
        text!("{{element: {first}, parts: {{value: {DETAIL}[0]}}}}"),
    );
    declared.chain([other]).collect()
}
