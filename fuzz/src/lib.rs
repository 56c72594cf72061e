//! What the targets in `targets/` share.

pub mod flows;
pub mod graft;
pub mod host;

use std::cell::Cell;
use std::sync::Arc;

use weir_model::{Report, Source};

/// Separates the parts of an input that has several, such as a path and a document.
pub const SEPARATOR: &str = "\n====\n";

pub fn report(name: &str, text: &str) -> Report {
    Report::new(Arc::new(Source::new(name, text)))
}

/// Every diagnostic must point at text that can be shown.
pub fn check_places(report: &Report) {
    for found in report.diagnostics() {
        for span in found.related.iter().map(|(span, _)| span).chain([&found.span]) {
            assert!(report.source.text.get(span.range()).is_some(), "{found:?} is not in the text");
        }
    }
}

/// The work that one input may ask for. What takes long without spending it shows as a timeout.
pub struct Budget(Cell<u64>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(50_000))
    }
}

impl Budget {
    pub fn affords(&self, work: u64) -> bool {
        self.0.update(|left| left.saturating_sub(work));
        self.0.get() > 0
    }
}

impl weir_xml::xpath::Host<'_> for Budget {
    fn spend(&self, work: u64) -> weir_xml::Result<()> {
        let spent = || weir_xml::Error::new(weir_xml::ErrorKind::TooLarge, "the budget is spent");
        self.affords(work).then_some(()).ok_or_else(spent)
    }
}

/// Declares a target that takes text. Half of its mutations are [grafts](graft).
#[macro_export]
macro_rules! text_target {
    ($check:expr) => {
        libfuzzer_sys::fuzz_target!(|data: &[u8]| -> libfuzzer_sys::Corpus {
            str::from_utf8(data).map($check).map_or(libfuzzer_sys::Corpus::Reject, Into::into)
        });

        // Without a mutator of its own, a target's crossover is only one among a dozen.
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, _seed: u32| {
            libfuzzer_sys::fuzzer_mutate(data, size, max_size)
        });

        libfuzzer_sys::fuzz_crossover!(|stock: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
            let text = $crate::graft::graft(stock, donor, seed).unwrap_or_default();
            std::io::Write::write(&mut &mut *out, text.as_bytes()).unwrap_or_default()
        });
    };
}
