//! The newer syntax, in which levels are implicit and links stand on their inputs.

use weir_model::{Code, Content, Field, Name, Node};
use weir_value::{Text, text};

use super::{Keys, Reader};
use crate::broadway::diagram::{External, Mode};

const KEYS: Keys = Keys {
    parents: "dependsOn",
    is_else: "else",
    closes_loop: "last",
    is_transactional: "transactional",
    handler: "error",
    is_disabled: "disabled",
    position: "pos",
};

pub(super) fn read(reader: &mut Reader<'_>, root: &Node) {
    let (mut inputs, mut starts_level) = (Vec::new(), true);
    for (name, stage) in reader.entries(root, "stages") {
        reader.add_stage(name.clone(), stage, &KEYS, starts_level);
        starts_level = stage.get("split").is_none();
        for (name, node) in reader.entries(stage, "actors") {
            let type_name = reader.name(node, "parent", name.span);
            let actor = reader.add_actor(name.clone(), type_name, node, &KEYS);
            inputs.extend(reader.entries(node, "in").iter().map(|input| (actor, input)));
            for (port, output) in reader.entries(node, "out") {
                let externals = external(reader, output).into_iter();
                let externals = externals.map(|name| External {
                    port: port.clone(),
                    path: Vec::new(),
                    mode: Mode::Value,
                    name,
                });
                reader.diagram.actors[actor].externals.extend(externals);
            }
        }
    }
    // Only now can a link that points forward be told from one that points nowhere.
    for (actor, (name, input)) in inputs {
        read_input(reader, actor, name, input);
    }
}

fn external(reader: &mut Reader<'_>, port: &Node) -> Vec<Name> {
    reader.is_mapping(port);
    port.get("external").map(|names| Vec::read(names, reader.report)).unwrap_or_default()
}

fn read_input(reader: &mut Reader<'_>, actor: usize, name: &Name, node: &Node) {
    reader.input(actor, name).constant = node.get("const").cloned();
    let links = match node.get("link").filter(|link| !link.is_null()) {
        Some(Node { content: Content::List(links), .. }) => &links[..],
        Some(link) => std::slice::from_ref(link),
        None => &[],
    };
    for link in links {
        read_link(reader, actor, name, link);
    }
    for argument in external(reader, node) {
        let link = reader.link(argument, Vec::new(), &Node::default(), &KEYS);
        reader.input(actor, name).links.push(link);
    }
}

fn read_link(reader: &mut Reader<'_>, actor: usize, input: &Name, node: &Node) {
    let written = match node.entries() {
        Some(_) => reader.name(node, "path", node.span),
        None => Name::read(node, reader.report),
    };
    let mut parts = written.split('/').map(|part| Text::from(part.replace("%2F", "/")));
    let (Some(source), Some(port)) = (parts.next(), parts.next()) else {
        return reader.refuse(node.span, "a link is written `Actor/port`, with any fields after that");
    };
    let [source, port] = [source, port].map(|part| Name::new(part, written.span));
    let mut link = reader.link(port, parts.collect(), node, &KEYS);
    link.actor = reader.source(&source, actor);
    if link.actor.is_some() || source.value == super::json::ARGUMENTS {
        reader.input(actor, input).links.push(link);
    } else if reader.actors.contains_key(&source.value) {
        reader.refuse_backward_link(&source, actor);
    } else {
        let is_first_mistake = !reader.report.has_errors();
        let diagnostic =
            reader.report.add(Code::UnknownTarget, source.span, text!("no actor named `{source}`"));
        // Each search reads every name.
        if is_first_mistake {
            diagnostic.suggest(&source, reader.actors.keys());
        }
    }
}
