//! Running tallies of what the steps compiled so far do. The difference of two says what some steps do.

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Usage {
    /// Reads of a name that is not a local variable.
    pub member_reads: usize,
    /// Reads of `$`.
    pub whole_reads: usize,
    /// `emit` steps, and scripts that send.
    pub emits: usize,
    /// What needs its run: an operation that may wait or go on for ever, a read of `$$.step`, or a write
    /// to a local variable, which may be shared.
    pub ties: usize,
}

impl Usage {
    pub(crate) fn is_self_contained_since(&self, before: &Self) -> bool {
        (self.ties, self.emits) == (before.ties, before.emits)
    }

    pub(crate) fn reads_pipeline_since(&self, before: &Self) -> bool {
        (self.member_reads, self.whole_reads) != (before.member_reads, before.whole_reads)
    }
}
