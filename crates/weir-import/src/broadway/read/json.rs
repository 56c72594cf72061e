//! The older syntax, with explicit levels and one list of connections.

use weir_model::{Code, Field, Name, Node};
use weir_value::{Text, text};

use super::{Keys, Reader};
use crate::broadway::diagram::External;

/// The actor that stands for the flow's inputs and outputs.
pub(super) const ARGUMENTS: &str = "flowArgs";

const KEYS: Keys = Keys {
    parents: "dependsOnList",
    is_else: "hasElse",
    closes_loop: "isLast",
    is_transactional: "isTransactional",
    handler: "onError",
    is_disabled: "isDisabled",
    position: "arrayPosition",
};

pub(super) fn read(reader: &mut Reader<'_>, root: &Node) {
    for level in reader.list(root, "levels") {
        reader.is_mapping(level);
        for (position, stage) in reader.list(level, "stages").iter().enumerate() {
            let name = reader.name(stage, "name", stage.span);
            reader.add_stage(name, stage, &KEYS, position == 0);
            reader.list(stage, "actors").iter().for_each(|actor| read_actor(reader, actor));
        }
    }
    reader.list(root, "connections").iter().for_each(|connection| read_connection(reader, connection));
}

fn read_actor(reader: &mut Reader<'_>, node: &Node) {
    let (name, absent) = (reader.name(node, "name", node.span), Node::default());
    let definition = node.get("actorType").unwrap_or(&absent);
    let type_name = reader.name(definition, "parentType", name.span);
    let actor = reader.add_actor(name, type_name, node, &KEYS);
    for input in reader.list(definition, "inputs") {
        let name = reader.name(input, "name", input.span);
        reader.input(actor, &name).constant = input.get("const").cloned();
    }
}

fn read_connection(reader: &mut Reader<'_>, node: &Node) {
    let [(source, output), (target, input)] = ["leftPort", "rightPort"].map(|side| match node.get(side) {
        Some(end) => (reader.name(end, "actor", end.span), reader.name(end, "name", end.span)),
        None => (reader.name(node, side, node.span), Name::default()),
    });
    let fields = reader.list(node, "path").iter();
    let path: Vec<Text> = fields.map(|field| Name::read(field, reader.report).value).collect();
    let is_gone = |name: &&Name| name.value != ARGUMENTS && !reader.actors.contains_key(&name.value);
    if let Some(gone) = [&source, &target].into_iter().find(is_gone) {
        return drop_connection(reader, gone, text!("there is no actor named `{gone}`"));
    }
    let mut link = reader.link(output, path, node, &KEYS);
    if target.value == ARGUMENTS {
        let external = External { port: link.port, path: link.path, mode: link.mode, name: input };
        match reader.source(&source, usize::MAX) {
            Some(actor) => reader.diagram.actors[actor].externals.push(external),
            None => drop_connection(reader, &source, "it joins no actor".into()),
        }
        return;
    }
    let targets = &reader.actors[&target.value];
    let (actor, has_namesakes) = (targets[targets.len() - 1], targets.len() > 1);
    link.actor = reader.source(&source, actor).filter(|_| source.value != ARGUMENTS);
    if link.actor.is_some() || source.value == ARGUMENTS {
        reader.input(actor, &input).links.push(link);
    } else if has_namesakes || reader.actors[&source.value].len() > 1 {
        drop_connection(reader, &source, text!("no `{source}` comes before a `{target}`"));
    } else {
        reader.refuse_backward_link(&source, actor);
    }
}

fn drop_connection(reader: &mut Reader<'_>, at: &Name, reason: Text) {
    reader.report.add(Code::NoEffect, at.span, text!("this connection is left out, since {reason}"));
}
