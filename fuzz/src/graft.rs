//! A mutation that keeps a document well formed: a part of one input takes the place of a part of another.
//!
//! Changing bytes at random mostly makes syntax errors, and seldom reaches what lies behind the parser.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use weir_model::{Content, Node, document};
use weir_value::Text;
use weir_xml::Xml;

use crate::{SEPARATOR, report};

/// An element, or a value in YAML or JSON.
struct Part {
    /// The element or the key that it stands under. Parts with the same one can stand for each other.
    under: Text,
    at: Range<usize>,
    /// What would stand between it and one more of its kind.
    glue: Option<&'static str>,
}

pub fn graft(stock: &[u8], donor: &[u8], seed: u32) -> Option<String> {
    let (stock, donor) = (str::from_utf8(stock).ok()?, str::from_utf8(donor).ok()?);
    let mut dice = DefaultHasher::new();
    let mut below = |count: usize| {
        seed.hash(&mut dice);
        dice.finish() as usize % count.max(1)
    };
    let places = parts(stock);
    let place = places.get(below(places.len()))?;
    let is_picky = below(4) > 0;
    let mut scions = parts(donor);
    scions.retain(|scion| !is_picky || scion.under == place.under);
    let scion = donor.get(scions.get(below(scions.len()))?.at.clone())?;
    let (before, after) = (stock.get(..place.at.start)?, stock.get(place.at.end..)?);
    Some(match place.glue.filter(|_| below(2) == 0) {
        Some(glue) => [before, scion, glue, stock.get(place.at.start..)?].concat(),
        None => [before, scion, after].concat(),
    })
}

fn parts(input: &str) -> Vec<Part> {
    let text = input.split(SEPARATOR).next().unwrap_or_default();
    let mut parts = vec![Part { under: Text::new(), at: 0..text.len(), glue: None }];
    if let Ok(xml) = Xml::parse(text) {
        parts.extend(xml.root().descendants().filter(|node| node.is_element()).filter_map(|element| {
            Some(Part { under: element.parent()?.local().into(), at: element.span(), glue: Some("") })
        }));
    } else if let Some(root) = document::parse_yaml(&mut report("", text)) {
        add_values(&root, &Text::new(), &mut parts);
    }
    parts
}

fn add_values(node: &Node, under: &Text, parts: &mut Vec<Part>) {
    let mut add = |node: &Node, under: Text, glue| {
        add_values(node, &under, parts);
        parts.push(Part { under, at: node.span.range(), glue });
    };
    match &node.content {
        Content::List(items) => items.iter().for_each(|item| add(item, under.clone() + "[]", Some(", "))),
        Content::Mapping(entries) => {
            entries.iter().for_each(|(key, value)| add(value, key.value.clone(), None))
        }
        _ => {}
    }
}
