//! Finds the two ends of every link, and checks the standard's rules for them. The engine finds cycles.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::Report;
use weir_value::{Text, text};
use weir_xml::Node;

use super::element::{Element, Rules, around, is_activity, span};

#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    /// `None` for one that only holds its target back until an isolated scope has ended.
    pub declaration: Option<Node<'a>>,
    pub from: Node<'a>,
    pub to: Node<'a>,
}

#[derive(Default)]
pub(super) struct Links<'a> {
    pub by_flow: BTreeMap<Node<'a>, Vec<Link<'a>>>,
    /// The declaration that each `source` names.
    pub of_sources: BTreeMap<Node<'a>, Node<'a>>,
    /// The activities that any link leaves or enters.
    pub ends: BTreeSet<Node<'a>>,
    /// The targets of links that have no declaration.
    pub held_back: BTreeSet<Node<'a>>,
}

/// A declaration, with the activities that name it as sources and as targets.
type Uses<'a> = (Node<'a>, [Vec<Node<'a>>; 2]);

impl<'a> Links<'a> {
    pub(super) fn resolve(process: Node<'a>, report: &mut Report) -> Self {
        let (mut links, mut declared) = (Self::default(), BTreeMap::<(Node<'a>, &str), Uses<'a>>::new());
        for activity in process.inside().filter(|node| is_activity(*node)) {
            for link in activity.listed("links", "link") {
                if let Some((first, _)) =
                    declared.insert((activity, link.word("name")), (link, Default::default()))
                {
                    let message = text!("this flow has two links named `{}`", link.word("name"));
                    report.refuse(link, "SA00064", message).related(span(first), "the other");
                }
            }
            for (side, list, item, rule) in
                [(0, "sources", "source", "SA00068"), (1, "targets", "target", "SA00069")]
            {
                for end in activity.listed(list, item) {
                    let name = end.word("linkName");
                    let flow = around(activity).find(|&flow| declared.contains_key(&(flow, name)));
                    match flow.and_then(|flow| declared.get_mut(&(flow, name))) {
                        None => {
                            _ = report.refuse(
                                end,
                                "SA00065",
                                text!("no flow around this activity has a link `{name}`"),
                            )
                        }
                        Some((_, uses)) if uses[side].last() == Some(&activity) => {
                            report.refuse(
                                end,
                                rule,
                                text!("the link `{name}` is listed twice among these {list}"),
                            );
                        }
                        Some((declaration, uses)) => {
                            uses[side].push(activity);
                            links.of_sources.insert(end, *declaration);
                        }
                    }
                }
            }
        }
        let mut declared: Vec<_> = declared.into_iter().map(|((flow, _), uses)| (flow, uses)).collect();
        declared.sort_by_key(|(_, (declaration, _))| *declaration);
        let mut pairs = BTreeMap::new();
        for (flow, (declaration, [sources, targets])) in declared {
            let name = declaration.word("name");
            let (&[from], &[to]) = (&sources[..], &targets[..]) else {
                let message = text!(
                    "the link `{name}` needs one source and one target, and has {} and {}",
                    sources.len(),
                    targets.len()
                );
                report.refuse(declaration, "SA00066", message);
                continue;
            };
            if let Some(first) = pairs.insert((from, to), declaration) {
                let message = text!("the link `{name}` joins two activities that another link joins already");
                report.refuse(declaration, "SA00067", message).related(span(first), "the other");
            } else if let Some((rule, problem)) = crossing(flow, from, to) {
                let diagnostic = report.refuse(declaration, rule, text!("the link `{name}` {problem}"));
                diagnostic.related(span(from), "its source").related(span(to), "its target");
            }
            links.add(flow, Link { declaration: Some(declaration), from, to });
        }
        links.hold_back_at_isolated_scopes(pairs.into_keys().collect());
        links
    }

    fn add(&mut self, flow: Node<'a>, link: Link<'a>) {
        self.ends.extend([link.from, link.to]);
        self.by_flow.entry(flow).or_default().push(link);
    }

    /// A link that leaves an isolated scope takes effect only when that has ended.
    fn hold_back_at_isolated_scopes(&mut self, mut pairs: BTreeSet<(Node<'a>, Node<'a>)>) {
        for (flow, links) in self.by_flow.clone() {
            for Link { from, to, .. } in links {
                let left = around(from)
                    .take_while(|outer| !outer.contains(to))
                    .find(|outer| outer.is_yes("isolated"));
                if let Some(from) = left.filter(|&scope| pairs.insert((scope, to))) {
                    self.held_back.insert(to);
                    self.add(flow, Link { declaration: None, from, to });
                }
            }
        }
    }
}

/// The rule that a link of `flow` breaks, and how.
fn crossing<'a>(flow: Node<'a>, from: Node<'a>, to: Node<'a>) -> Option<(&'static str, Text)> {
    let between = |end: Node<'a>| around(end).take_while(move |&outer| outer != flow);
    let repeats = |node: &Node<'_>| {
        matches!(node.local(), "while" | "repeatUntil" | "forEach" | "eventHandlers" | "compensationHandler")
    };
    if let Some(outer) = between(from).chain(between(to)).find(repeats) {
        return Some((
            "SA00070",
            text!("crosses the edge of <{}>, or is declared outside it", outer.local()),
        ));
    }
    let is_handler = |node: &Node<'_>| matches!(node.local(), "catch" | "catchAll" | "terminationHandler");
    if let Some(handler) = between(to).filter(is_handler).find(|handler| !handler.contains(from)) {
        return Some(("SA00071", text!("enters <{}>", handler.local())));
    }
    let mut left = between(from).filter(is_handler).filter(|handler| !handler.contains(to));
    let handler = left.find(|&handler| {
        around(handler).find(|&outer| is_activity(outer)).is_some_and(|scope| scope.contains(to))
    })?;
    Some(("SA00071", text!("leads from <{}> back into its own scope", handler.local())))
}
