//! Zoho Circuit: a JSON object of named states.

mod detect;

use weir_model::{Code, Flow, FlowFile, Node, Report};

pub(crate) use self::detect::{has_a_state, is_mostly_states, may_be_state, mentions_states};

pub(crate) fn import(root: &Node, mut report: Report) -> FlowFile {
    report.add(Code::Unsupported, root.span, "this is a Zoho circuit, which Weir cannot import yet");
    FlowFile { flow: Flow::default(), report }
}
