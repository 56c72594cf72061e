//! Which files of a watched folder are complete, and not yet taken. Nothing here reads a disk or a clock.

use std::collections::BTreeMap;

use weir_model::Intake;
use weir_value::{Text, Time, text};

use crate::stamp::Stamp;

/// The files of a folder, by name.
pub(super) type Listing = BTreeMap<Text, Stamp>;

/// Under one name, files for which this is the same are one. So changing the owner makes no new file.
pub(super) fn print(file: &Stamp) -> Text {
    text!("{} {}", file.size, file.modified.as_micros())
}

#[derive(Default)]
pub(super) struct Inbox {
    /// The print of each file that has a run.
    pub taken: BTreeMap<Text, Text>,
    /// How each other file looks, and since when. Its own times are another machine's, and prove nothing.
    waiting: BTreeMap<Text, (Stamp, Time)>,
}

impl Inbox {
    /// The files that are to start runs, oldest first.
    pub(super) fn ready(&mut self, intake: &Intake, listing: &Listing, now: Time) -> Vec<(Text, Stamp)> {
        let is_new = |name: &Text, file: &Stamp| self.taken.get(name) != Some(&print(file));
        let new = listing.iter().filter(|(name, file)| intake.wants(name) && is_new(name, file));
        let waiting = new.map(|(name, file)| {
            let unchanged = self.waiting.get(name).filter(|(before, _)| before == file);
            (name.clone(), unchanged.copied().unwrap_or((*file, now)))
        });
        self.waiting = waiting.collect();

        // An older marker was left from an earlier file of that name.
        let is_marked = |name: &str, file: &Stamp| {
            let vouches = |marker: &Text| {
                listing.get(marker).is_some_and(|marker| marker.touched >= file.modified.min(file.touched))
            };
            intake.markers_of(name).is_none_or(|markers| markers.iter().any(vouches))
        };
        let ready = self
            .waiting
            .iter()
            .filter(|(name, (file, since))| now.since(*since) >= intake.stable_for && is_marked(name, file));
        let mut ready: Vec<_> = ready.map(|(name, (file, _))| (name.clone(), *file)).collect();
        ready.sort_by_key(|(_, file)| file.modified);
        ready
    }

    /// The files that were taken, and have left the folder.
    pub(super) fn gone(&self, listing: &Listing) -> Vec<Text> {
        self.taken.keys().filter(|name| !listing.contains_key(*name)).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use weir_model::{FlowFile, Source};
    use weir_value::Duration;

    use super::*;

    /// At this second, the file with this name comes to have this size or, with none, goes.
    type Change = (u64, &'static str, Option<u64>);

    /// Looks at the folder each second for a minute, and tells when it takes which file.
    fn taken(keys: &str, changes: &[Change]) -> Vec<String> {
        let flow = format!("{{triggers: [{{type: folder, path: inbox, {keys}}}], steps: []}}");
        let mut file = FlowFile::parse(Source::new("flow.yaml", &flow));
        let intake = Intake::read(&file.flow.triggers[0], &mut file.report).unwrap();
        let (mut inbox, mut listing, mut taken) = (Inbox::default(), Listing::new(), Vec::new());
        for second in 0..60 {
            let now = Time::default().after(Duration::from_secs(second));
            for &(_, name, size) in changes.iter().filter(|(at, ..)| *at == second) {
                listing.remove(name);
                listing.extend(size.map(|size| (name.into(), Stamp { size, modified: now, touched: now })));
            }
            inbox.gone(&listing).iter().for_each(|name| _ = inbox.taken.remove(name));
            for (name, file) in inbox.ready(&intake, &listing, now) {
                taken.push(format!("{second}s {name} {}", file.size));
                inbox.taken.insert(name, print(&file));
            }
        }
        taken
    }

    #[test]
    fn a_growing_file_is_taken_once_it_has_been_stable() {
        let growing = [(0, "a.csv", Some(0)), (4, "a.csv", Some(10)), (8, "a.csv", Some(20))];
        assert_eq!(taken("", &growing), ["13s a.csv 20"]);
        assert_eq!(taken("stableFor: 30s", &growing), ["38s a.csv 20"]);
    }

    #[test]
    fn a_file_under_a_passing_name_is_taken_once_it_is_renamed() {
        for passing in ["a.csv.part", "a.csv.filepart", "a.TMP", ".a.csv.x1Yz", "~$a.csv"] {
            let changes = [(0, passing, Some(10)), (20, passing, None), (20, "a.csv", Some(10))];
            assert_eq!(taken("stableFor: 0", &changes), ["20s a.csv 10"]);
        }
        let changes = [(0, "a.upload", Some(10)), (20, "a.upload", None), (20, "a.csv", Some(10))];
        assert_eq!(taken("stableFor: 0, pattern: '*.csv'", &changes), ["20s a.csv 10"]);
    }

    #[test]
    fn a_file_waits_for_a_marker_of_its_own() {
        for marker in ["a.csv.done", "a.done"] {
            let first = [(0, "a.csv", Some(10)), (1, "b.done", Some(0)), (20, marker, Some(0))];
            let second = [(30, "a.csv", Some(5)), (31, "a.csv", Some(15)), (50, marker, Some(0))];
            assert_eq!(taken("marker: .done", &[first, second].concat()), ["20s a.csv 10", "50s a.csv 15"]);
        }
    }

    #[test]
    fn a_name_starts_another_run_only_with_another_file() {
        let changes = [(0, "a", Some(1)), (20, "a", Some(1)), (30, "a", None), (40, "a", Some(1))];
        assert_eq!(taken("", &changes), ["5s a 1", "25s a 1", "45s a 1"]);
    }
}
