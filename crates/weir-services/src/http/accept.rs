//! The statuses that a flow expects, and that therefore do not fail its step.

use std::ops::RangeInclusive;

use reqwest::StatusCode;
use weir_value::{Fault, Result, Value, text};

pub(super) struct Accept(Vec<RangeInclusive<u16>>);

impl Accept {
    pub(super) fn read(accept: &Value) -> Result<Self> {
        let read = |item: &Value| {
            statuses(&item.to_text()?.to_ascii_lowercase()).ok_or_else(|| {
                let found = item.describe();
                Fault::input(text!(
                    "`accept` takes statuses such as 404, classes such as 4xx, or any, not {found}"
                ))
            })
        };
        accept.items().map(read).collect::<Result<_>>().map(Self)
    }

    pub(super) fn allows(&self, status: StatusCode) -> bool {
        self.0.iter().any(|statuses| statuses.contains(&status.as_u16()))
    }
}

fn statuses(pattern: &str) -> Option<RangeInclusive<u16>> {
    let status = |digits: &str| digits.parse().ok().map(|status: StatusCode| status.as_u16());
    match pattern.strip_suffix("xx") {
        Some(class) => status(&format!("{class}00")).map(|first| first..=first + 99),
        None if pattern == "any" => Some(0..=u16::MAX),
        None => status(pattern).map(|status| status..=status),
    }
}
