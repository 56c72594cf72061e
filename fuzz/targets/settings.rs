//! `weir.yaml`, with and without an environment.

#![no_main]

use weir_fuzz::{check_places, report};
use weir_model::Settings;

weir_fuzz::text_target!(check);

fn check(text: &str) {
    for environment in [None, Some("production")] {
        let mut report = report("weir.yaml", text);
        let settings = Settings::parse(&mut report, environment);
        check_places(&report);
        _ = (settings.vars(), settings.retention(), settings.of_server());
    }
}
