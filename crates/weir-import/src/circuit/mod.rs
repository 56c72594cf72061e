//! Zoho Circuit: a JSON object of named states, which becomes one `states` step.
//!
//! Each state is translated on its own, and then the states are sorted into machines: one for the
//! circuit, and one for each parallel path.

mod condition;
mod context;
mod data;
mod detect;
mod fields;
mod handlers;
mod machine;
mod path;
mod state;
mod task;

use weir_model::{Flow, FlowFile, Node, Report};

pub(crate) use self::detect::{has_a_state, is_mostly_states, may_be_state, mentions_states};

/// What a link names in order to end the circuit, or its parallel path.
const END: &str = "End";

pub(crate) fn import(root: &Node, mut report: Report) -> FlowFile {
    let states = root.entries().unwrap_or_default();
    let drafts: Vec<_> =
        states.iter().map(|(name, node)| state::translate(name, node, &mut report)).collect();
    let steps = machine::assemble(&drafts, root.span, &mut report).into_iter().collect();
    FlowFile { flow: Flow { steps, ..Flow::default() }, report }
}
