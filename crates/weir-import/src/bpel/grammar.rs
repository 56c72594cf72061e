//! Which attributes and children each element may have. The translation relies on this having been checked.

use weir_model::{Code, Report};
use weir_value::text;
use weir_xml::Node;

use super::element::{ACTIVITIES, Element, Rules, is_activity, span};
use super::{NAMESPACE, is_bpel};

/// Each element, its attributes and its children. `!` marks what it needs and `*` what may repeat; `~` marks an
/// attribute that is `yes` or `no`. An activity also has those of [`ANY_ACTIVITY`].
#[rustfmt::skip]
const ELEMENTS: &[(&str, &str, &str)] = &[
    ("process", "name! targetNamespace queryLanguage expressionLanguage suppressJoinFailure~ exitOnStandardFault~",
        "extensions import* partnerLinks messageExchanges variables correlationSets faultHandlers eventHandlers ACTIVITY!"),
    ("extensions", "", "extension*"),
    ("extension", "namespace! mustUnderstand~", ""),
    ("import", "namespace location importType", ""),
    ("partnerLinks", "", "partnerLink*"),
    ("partnerLink", "name! partnerLinkType! myRole partnerRole initializePartnerRole~", ""),
    ("messageExchanges", "", "messageExchange*"),
    ("messageExchange", "name!", ""),
    ("variables", "", "variable*"),
    ("variable", "name! messageType type element", "from"),
    ("correlationSets", "", "correlationSet*"),
    ("correlationSet", "name! properties!", ""),
    ("faultHandlers", "", "catch* catchAll"),
    ("catch", "faultName faultVariable faultMessageType faultElement", "ACTIVITY!"),
    ("catchAll", "", "ACTIVITY!"),
    ("compensationHandler", "", "ACTIVITY!"),
    ("terminationHandler", "", "ACTIVITY!"),
    ("eventHandlers", "", "onEvent* onAlarm*"),
    ("onEvent", "partnerLink! portType operation! messageType element variable messageExchange", "correlations fromParts scope!"),
    ("onMessage", "partnerLink! portType operation! variable messageExchange", "correlations fromParts ACTIVITY!"),
    ("onAlarm", "", "for until repeatEvery ACTIVITY!"),
    ("correlations", "", "correlation*"),
    ("correlation", "set! initiate pattern", ""),
    ("fromParts", "", "fromPart*"),
    ("fromPart", "part! toVariable!", ""),
    ("toParts", "", "toPart*"),
    ("toPart", "part! fromVariable!", ""),
    ("targets", "", "joinCondition target*"),
    ("target", "linkName!", ""),
    ("sources", "", "source*"),
    ("source", "linkName!", "transitionCondition"),
    ("links", "", "link*"),
    ("link", "name!", ""),
    ("copy", "keepSrcElementName~ ignoreMissingFromData~ insertMissingToData~", "from! to!"),
    ("from", "variable part property partnerLink endpointReference expressionLanguage", "query literal"),
    ("to", "variable part property partnerLink expressionLanguage", "query"),
    ("query", "queryLanguage", ""),
    ("elseif", "", "condition! ACTIVITY!"),
    ("else", "", "ACTIVITY!"),
    ("completionCondition", "", "branches"),
    ("branches", "expressionLanguage successfulBranchesOnly~", ""),
    ("assign", "validate~", "copy*"),
    ("compensateScope", "target!", ""),
    ("empty", "", "ACTIVITY"),
    ("flow", "", "links ACTIVITY*"),
    ("forEach", "counterName! parallel~", "startCounterValue! finalCounterValue! completionCondition scope!"),
    ("if", "", "condition! ACTIVITY! elseif* else"),
    ("invoke", "partnerLink! portType operation! inputVariable outputVariable",
        "correlations catch* catchAll compensationHandler toParts fromParts"),
    ("pick", "createInstance~", "onMessage* onAlarm*"),
    ("receive", "partnerLink! portType operation! variable createInstance~ messageExchange", "correlations fromParts"),
    ("repeatUntil", "", "ACTIVITY! condition!"),
    ("reply", "partnerLink! portType operation! variable faultName messageExchange", "correlations toParts"),
    ("scope", "isolated~ exitOnStandardFault~",
        "partnerLinks messageExchanges variables correlationSets faultHandlers compensationHandler terminationHandler eventHandlers ACTIVITY!"),
    ("sequence", "", "ACTIVITY*"),
    ("throw", "faultName! faultVariable", ""),
    ("validate", "variables!", ""),
    ("wait", "", "for until"),
    ("while", "", "condition! ACTIVITY!"),
];
const ANY_ACTIVITY: (&str, &str) = ("name suppressJoinFailure~", "targets sources");
/// Those that are not listed hold an expression, or nothing.
const UNLISTED: (&str, &str) = ("expressionLanguage", "");

const XPATH: [&str; 2] =
    ["urn:oasis:names:tc:wsbpel:2.0:sublang:xpath1.0", "urn:oasis:names:tc:wsbpel:2.0:sublang:xpath2.0"];
/// How deep activities may nest.
const DEPTH: usize = 64;

fn bare(marked: &str) -> &str {
    marked.trim_end_matches(['!', '*', '~'])
}

/// `None` if the process cannot be translated.
pub(super) fn check(process: Node<'_>, report: &mut Report) -> Option<()> {
    if !is_bpel(process.name()) || process.local() != "process" {
        let message = text!("<{:.200}> is not an executable WS-BPEL 2.0 process", process.name().to_string());
        report
            .add(Code::Unsupported, span(process), message)
            .hint(text!("expected <process xmlns=\"{NAMESPACE}\">"));
        return None;
    }
    let own = process.inside().filter(|node| !matches!(node.local(), "literal" | "documentation"));
    for node in own.chain([process]) {
        let listed = ELEMENTS.iter().find(|(name, ..)| *name == node.local());
        let (attributes, children) =
            listed.map_or(UNLISTED, |&(_, attributes, children)| (attributes, children));
        let shared = if is_activity(node) { ANY_ACTIVITY } else { ("", "") };
        check_attributes(node, &[attributes, shared.0].join(" "), report);
        check_children(node, &[children, shared.1, "documentation*"].join(" "), report);
        check_support(node, report);
    }
    (!report.has_errors()).then_some(())
}

fn check_attributes(node: Node<'_>, allowed: &str, report: &mut Report) {
    let allowed = || allowed.split_whitespace();
    for name in node.attributes().filter(|given| given.name().namespace.is_empty()).map(Node::local) {
        match allowed().find(|known| bare(known) == name) {
            Some(known) if known.ends_with('~') && !matches!(node.word(name), "yes" | "no") => {
                report.refuse(
                    node,
                    "",
                    text!("`{name}` must be `yes` or `no`, not `{:.40}`", node.word(name)),
                );
            }
            Some(_) => {}
            None => {
                let message = text!("<{}> has no attribute `{name:.80}`, so it is ignored", node.local());
                report.add(Code::NoEffect, span(node), message).suggest(name, allowed().map(bare));
            }
        }
    }
    for needed in
        allowed().filter_map(|name| name.strip_suffix('!')).filter(|name| node.word(name).is_empty())
    {
        report.refuse(node, "", text!("<{}> needs `{needed}`", node.local()));
    }
}

fn check_children(node: Node<'_>, allowed: &str, report: &mut Report) {
    let allowed = || allowed.split_whitespace();
    let mut seen = Vec::new();
    for child in node.elements() {
        let (parent, name) = (node.local(), child.name().written());
        let fits =
            |known: &&str| bare(known) == child.local() || (bare(known) == "ACTIVITY" && is_activity(child));
        match allowed().find(fits) {
            _ if !is_bpel(child.name()) => {
                report.add(
                    Code::NoEffect,
                    span(child),
                    text!("<{name:.80}> is an extension that Weir ignores"),
                );
            }
            Some("ACTIVITY") => {
                _ = report.warn(child, "", text!("<{name}> never runs, since it is inside <empty>"))
            }
            Some(known) if known.ends_with('*') => {}
            Some(known) if seen.contains(&known) => {
                let (what, hint) = if is_activity(child) {
                    ("activity", "put them in a <sequence>")
                } else {
                    (name.as_str(), "join them")
                };
                report.refuse(child, "", text!("<{parent}> can have only one {what}")).hint(hint);
            }
            Some(known) => seen.push(known),
            None if child.local() == "extensionAssignOperation" => {
                report.add(Code::Unsupported, span(child), "<extensionAssignOperation> is not supported");
            }
            None => {
                let known = allowed().map(bare).filter(|known| *known != "ACTIVITY");
                let activities =
                    ACTIVITIES.into_iter().filter(|_| allowed().any(|known| bare(known) == "ACTIVITY"));
                report
                    .refuse(child, "", text!("<{parent}> cannot hold <{name:.80}>"))
                    .suggest(child.local(), known.chain(activities));
            }
        }
    }
    for needed in allowed().filter(|name| name.ends_with('!') && !seen.contains(name)).map(bare) {
        let what = if needed == "ACTIVITY" { "an activity".into() } else { text!("<{needed}>") };
        report.refuse(node, "", text!("<{}> needs {what}", node.local()));
    }
}

fn check_support(node: Node<'_>, report: &mut Report) {
    let mut languages = ["expressionLanguage", "queryLanguage"].into_iter().map(|name| node.word(name));
    let unsupported = match node.local() {
        _ if let Some(other) = languages.find(|given| !given.is_empty() && !XPATH.contains(given)) => {
            text!("SA00004: the language `{other:.200}` is not supported; XPath is")
        }
        "extension" if node.is_yes("mustUnderstand") => {
            text!("SA00009: the extension `{:.200}` is not supported", node.word("namespace"))
        }
        "extensionActivity" => {
            let name = node.elements().last().unwrap_or(node).name().written();
            text!("the extension activity <{name:.80}> is not supported")
        }
        _ if is_activity(node) && node.lineage().filter(|outer| is_activity(*outer)).count() == DEPTH + 1 => {
            report.add(
                Code::OverLimit,
                span(node),
                text!("activities nest deeper than the limit of {DEPTH}"),
            );
            return;
        }
        _ => return,
    };
    report.add(Code::Unsupported, span(node), unsupported);
}
