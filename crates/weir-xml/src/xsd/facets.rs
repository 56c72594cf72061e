//! The facets by which a simple type narrows its base.

use std::cmp::Ordering;

use regex::Regex;

use super::builtin::{Atom, Spacing};
use super::compile::{count, unsupported, wrong};
use super::{Schemas, TypeId};
use crate::namespace::XSD;
use crate::{Node, Result, Text, text};

#[derive(Debug)]
pub(super) enum Facet {
    Spacing(Spacing),
    /// Any one of them must match.
    Patterns(Vec<(Regex, Text)>),
    Choices(Vec<(Atom, Text)>),
    /// How a value may compare with a limit.
    Bound {
        holds: fn(Ordering) -> bool,
        limit: Atom,
        written: Text,
        wanted: &'static str,
    },
    Count {
        holds: fn(Ordering) -> bool,
        limit: usize,
        unit: Unit,
        wanted: &'static str,
    },
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Unit {
    Length,
    Digits,
    Decimals,
}

pub(super) fn read(schemas: &Schemas, restriction: Node<'_>, base: TypeId) -> Result<Vec<Facet>> {
    let (mut facets, mut patterns, mut choices) = (Vec::new(), Vec::new(), Vec::new());
    for node in restriction.elements().filter(|node| node.name().namespace == XSD) {
        let written = node.attribute("value").unwrap_or_default();
        let value = || schemas.read(base, written, node).map_err(|cause| wrong(node, cause));
        let bound = |holds, wanted| match value()? {
            limit @ (Atom::Decimal(_) | Atom::Double(_) | Atom::Instant(_)) => {
                Ok(Facet::Bound { holds, limit, written: written.into(), wanted })
            }
            _ => Err(unsupported(node, "a bound on anything but a number, a date or a time".into())),
        };
        let counted = |holds, unit, wanted| {
            count(node, written).map(|limit| Facet::Count { holds, limit, unit, wanted })
        };
        facets.push(match node.local() {
            "pattern" => {
                patterns.push((pattern(written, node)?, written.into()));
                continue;
            }
            "enumeration" => {
                choices.push((value()?, written.into()));
                continue;
            }
            "annotation" | "simpleType" | "attribute" | "attributeGroup" | "anyAttribute" => continue,
            "whiteSpace" => Facet::Spacing(match written {
                "preserve" => Spacing::Preserve,
                "replace" => Spacing::Replace,
                _ => Spacing::Collapse,
            }),
            "minInclusive" => bound(Ordering::is_ge, "at least")?,
            "minExclusive" => bound(Ordering::is_gt, "more than")?,
            "maxInclusive" => bound(Ordering::is_le, "at most")?,
            "maxExclusive" => bound(Ordering::is_lt, "less than")?,
            "length" => counted(Ordering::is_eq, Unit::Length, "exactly")?,
            "minLength" => counted(Ordering::is_ge, Unit::Length, "at least")?,
            "maxLength" => counted(Ordering::is_le, Unit::Length, "at most")?,
            "totalDigits" => counted(Ordering::is_le, Unit::Digits, "at most")?,
            "fractionDigits" => counted(Ordering::is_le, Unit::Decimals, "at most")?,
            other => return Err(unsupported(node, text!("the facet `{other:.40}`"))),
        });
    }
    facets.extend((!patterns.is_empty()).then_some(Facet::Patterns(patterns)));
    facets.extend((!choices.is_empty()).then_some(Facet::Choices(choices)));
    Ok(facets)
}

impl Facet {
    /// What the value must do, if it does not.
    pub(super) fn objection(&self, text: &str, value: &Atom) -> Option<Text> {
        fn listed<T>(items: &[(T, Text)]) -> String {
            items
                .iter()
                .take(20)
                .map(|(_, written)| format!("`{written:.80}`"))
                .collect::<Vec<_>>()
                .join(" or ")
        }
        match self {
            Self::Spacing(_) => None,
            Self::Patterns(patterns) => patterns
                .iter()
                .all(|(pattern, _)| !pattern.is_match(text))
                .then(|| text!("match {}", listed(patterns))),
            Self::Choices(choices) => {
                choices.iter().all(|(choice, _)| choice != value).then(|| text!("be {}", listed(choices)))
            }
            Self::Bound { holds, limit, written, wanted } => {
                let is_within =
                    !matches!(value, Atom::Text(_)) && value.partial_cmp(limit).is_some_and(holds);
                (!is_within).then(|| text!("be {wanted} {written}"))
            }
            Self::Count { holds, limit, unit, wanted } => {
                let (found, unit) = match (unit, value) {
                    (Unit::Length, Atom::Bytes(bytes)) => (bytes.len(), "bytes"),
                    (Unit::Length, Atom::List(items)) => (items.len(), "items"),
                    (Unit::Length, _) => (text.chars().count(), "characters"),
                    (_, _) => {
                        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
                        let decimals = fraction.trim_end_matches('0').len();
                        match unit {
                            Unit::Decimals => (decimals, "decimals"),
                            _ => (whole.trim_start_matches(['+', '-', '0']).len() + decimals, "digits"),
                        }
                    }
                };
                (!holds(found.cmp(limit))).then(|| text!("have {wanted} {limit} {unit}"))
            }
        }
    }
}

/// A schema's pattern matches whole values, has no anchors, and has classes of its own.
fn pattern(written: &str, place: Node<'_>) -> Result<Regex> {
    let (mut translated, mut classes) = (String::new(), 0usize);
    let mut rest = written.chars().peekable();
    while let Some(c) = rest.next() {
        match c {
            '\\' => match rest.next().unwrap_or(' ') {
                class @ ('i' | 'c' | 's' | 'w' | 'I' | 'C' | 'S' | 'W') => {
                    let (members, is_negated) = match class.to_ascii_lowercase() {
                        'i' => (r"\p{L}_:", false),
                        'c' => (r"\p{L}\p{Nd}\p{M}_:.·\-", false),
                        's' => (r" \t\n\r", false),
                        _ => (r"\p{P}\p{Z}\p{C}", true),
                    };
                    translated.extend([
                        if is_negated == class.is_lowercase() { "[^" } else { "[" },
                        members,
                        "]",
                    ]);
                }
                other => translated.extend(['\\', other]),
            },
            // `[^a-[b]]` negates before it subtracts, so what stands before the `-` is a class of its own.
            '-' if classes > 0 && rest.peek() == Some(&'[') => translated.push_str("]--["),
            '[' => {
                classes += 1;
                translated.push_str("[[");
            }
            ']' if classes > 0 => {
                classes -= 1;
                translated.push_str("]]");
            }
            '.' if classes == 0 => translated.push_str(r"[^\n\r]"),
            '^' if classes == 0 => translated.push_str(r"\^"),
            '$' | '&' | '~' => translated.extend(['\\', c]),
            _ => translated.push(c),
        }
    }
    Regex::new(&format!("^(?:{translated})$"))
        .map_err(|_| unsupported(place, text!("the pattern `{written:.80}`")))
}
