//! `weir run` for a flow that a SOAP message starts: the message is the input, and the response the output.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};

use weir_engine::{Reply, Signal};
use weir_runtime::{Endpoint, Inlet};
use weir_value::{Text, Xml};
use weir_xml::soap::Envelope;
use weir_xml::{Style, namespace};

use super::{Stop, input};

pub(super) type Endpoints = BTreeMap<Text, Endpoint>;

/// `argument` gives an envelope, or the one element of its body.
pub(super) fn read<'e>(
    endpoints: &'e Endpoints,
    argument: Option<&str>,
) -> Result<(&'e Inlet, Signal), Stop> {
    let Some(argument) = argument else { return Err(missing_message(endpoints)) };
    let (origin, bytes) = input::bytes(argument)?;
    let refuse = |error: weir_xml::Error| Stop::refused(format_args!("{}: {error}", origin.display()));
    let xml = Xml::from_bytes(&bytes).map_err(refuse)?;
    let envelope = match xml.root().local() == "Envelope" || xml.root().name().namespace == namespace::SOAP {
        true => Envelope::read(&xml).map_err(refuse)?,
        false => Envelope { headers: Vec::new(), body: vec![xml.root()] },
    };
    let found =
        endpoints.values().map(|endpoint| endpoint.inlet_for(&envelope, "")).min_by_key(Result::is_err);
    let inlet = found.ok_or_else(|| missing_message(endpoints))?.map_err(refuse)?;
    if !inlet.trigger().start {
        let operation = &inlet.bound.operation.name;
        return Err(Stop::refused(format_args!(
            "`{operation}` starts nothing; it is for a process that is running"
        )));
    }
    let signal = Signal::new(
        inlet.trigger().signal_name().cloned().unwrap_or_default(),
        inlet.parts(&envelope).map_err(refuse)?,
    );
    Ok((inlet, Signal { request: inlet.bound.response.as_ref().map(|_| "--input".into()), ..signal }))
}

fn missing_message(endpoints: &Endpoints) -> Stop {
    let sample = endpoints.values().find_map(|endpoint| {
        let sample = endpoint.sample(endpoint.inlets.iter().find(|inlet| inlet.trigger().start)?).ok()?;
        Some(format!(", such as\n{}", sample.print(Style { indent: true, declaration: false }).ok()?))
    });
    Stop::refused(format_args!(
        "give the message that starts it with --input @FILE{}",
        sample.unwrap_or_default()
    ))
}

/// A fault is printed too, and is then a failure.
pub(super) fn print(inlet: &Inlet, reply: &Reply) -> Result<(), Stop> {
    if let Some(failure) = &reply.failure {
        return Err(Stop::failed(format_args!("the request has had no reply: {}", failure.fault())));
    }
    let style = Style { indent: io::stdout().is_terminal(), declaration: false };
    let envelope = inlet.response(reply).and_then(|xml| xml.print(style)).map_err(Stop::failed)?;
    super::print(|out| writeln!(out, "{envelope}"))?;
    reply
        .fault
        .as_ref()
        .map_or(Ok(()), |fault| Err(Stop::failed(format_args!("the reply is the fault `{fault}`"))))
}
