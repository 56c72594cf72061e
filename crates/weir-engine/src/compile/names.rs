//! Which names a flow reads and writes.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::{Code, Flow, Report, Span, Trigger};
use weir_value::{Text, text};

#[derive(Default)]
pub(crate) struct Names {
    /// Loop items and the like, innermost last.
    locals: Vec<Text>,
    /// How often each name is among `locals`.
    local_counts: BTreeMap<Text, usize>,
    first_reads: BTreeMap<Text, Span>,
    writes: Vec<Write>,
    /// Whether some step writes names that only a run can tell.
    has_unknown_writes: bool,
    /// How many streams enclose the step being compiled. In one, names are those of a message.
    pub foreign_pipelines: usize,
}

struct Write {
    name: Text,
    /// Whether the new value is made from the old, as a running total is.
    accumulates: bool,
}

impl Names {
    pub(crate) fn note_read(&mut self, name: &Text, span: impl FnOnce() -> Span) {
        if self.foreign_pipelines == 0 && !self.is_local(name) {
            self.first_reads.entry(name.clone()).or_insert_with(span);
        }
    }

    /// With no `name`, the step may write anything.
    pub(super) fn note_write(&mut self, name: Option<&Text>, accumulates: bool) {
        match name {
            Some(name) if self.is_local(name) => {}
            Some(name) => self.writes.push(Write { name: name.clone(), accumulates }),
            None => self.has_unknown_writes |= self.foreign_pipelines == 0,
        }
    }

    pub(crate) fn is_local(&self, name: &Text) -> bool {
        self.local_counts.get(name).is_some_and(|&count| count > 0)
    }

    /// Gives what [`close_locals`](Self::close_locals) needs.
    pub(crate) fn open_locals(&mut self, names: impl IntoIterator<Item = Text>) -> usize {
        let outer = self.locals.len();
        self.locals.extend(names);
        self.locals[outer..].iter().for_each(|name| *self.local_counts.entry(name.clone()).or_default() += 1);
        outer
    }

    pub(crate) fn close_locals(&mut self, outer: usize) {
        self.locals.drain(outer..).for_each(|name| *self.local_counts.entry(name).or_default() -= 1);
    }

    pub(crate) fn write_count(&self) -> usize {
        self.writes.len()
    }

    /// The names given a value of their own after the first `skipped` writes.
    pub(crate) fn results_since(&self, skipped: usize) -> Vec<Text> {
        let results = self.writes[skipped..].iter().filter(|write| !write.accumulates);
        results.map(|write| write.name.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(super) fn are_all_known(&self) -> bool {
        !self.has_unknown_writes
    }

    /// Without a declared input, any name may be the caller's.
    pub(super) fn warn_of_unset(&self, flow: &Flow, report: &mut Report) {
        let signature = &flow.pipeline;
        let Some(input) = signature.input.as_ref().filter(|_| self.are_all_known()) else { return };
        let written = input.names().chain(self.writes.iter().map(|write| &write.name)).map(Text::as_str);
        let set: BTreeSet<_> =
            written.chain(flow.triggers.iter().flat_map(Trigger::supplied_names)).collect();
        let outputs = signature.output.iter().flat_map(|output| output.iter());
        let reads = self.first_reads.iter().map(|(name, span)| (name, *span));
        for (name, span) in reads.chain(outputs.map(|(name, _)| (&name.value, name.span))) {
            if !set.contains(name.as_str()) {
                let message = text!("no step sets `{name}`, and it is not a declared input");
                report.add(Code::NeverSet, span, message).suggest(name, &set);
            }
        }
    }
}
