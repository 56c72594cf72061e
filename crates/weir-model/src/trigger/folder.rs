//! Which files a `folder` trigger takes.

use std::path::{Component, Path, PathBuf};

use glob::Pattern;
use weir_value::{Duration, Text, text};

use super::check::read_duration;
use super::{Trigger, TriggerKind};
use crate::{Code, Name, Report};

const EVERY_ON_A_SERVER: Duration = Duration::from_secs(30);
const STABLE_FOR: Duration = Duration::from_secs(5);
/// How programs name a file that they are still writing, or that only guards another.
const PASSING_STARTS: [&str; 2] = [".", "~$"];
const PASSING_ENDS: [&str; 5] = [".tmp", ".part", ".partial", ".filepart", ".crdownload"];

#[derive(Debug, Clone, PartialEq)]
pub struct Intake {
    /// As file services take it, without needless `.` and `/`.
    pub folder: PathBuf,
    pub connection: Option<Text>,
    pub stable_for: Duration,
    /// Between two looks. `None` is as often as it costs little.
    pub every: Option<Duration>,
    pattern: Option<Pattern>,
    marker: Option<Text>,
}

impl Intake {
    /// What a run is told of its file.
    pub const FIELDS: [&str; 4] = ["path", "name", "size", "modified"];

    /// `None` if the trigger watches no folder, or has a mistake.
    pub fn read(trigger: &Trigger, report: &mut Report) -> Option<Self> {
        if trigger.kind != TriggerKind::Folder {
            return None;
        }
        let pattern =
            trigger.pattern.as_ref().map_or(Some(None), |written| read_pattern(written, report).map(Some));
        let marker =
            trigger.marker.as_ref().map_or(Some(None), |written| read_marker(written, report).map(Some));
        let stable_for = match &trigger.stable_for {
            Some(written) => read_duration(written, report),
            None if trigger.marker.is_some() => Some(Duration::ZERO),
            None => Some(STABLE_FOR),
        };
        let connection = trigger.connection.as_ref().map(|name| name.value.clone());
        let every = match &trigger.every {
            Some(written) => Some(read_duration(written, report)?),
            None => connection.is_some().then_some(EVERY_ON_A_SERVER),
        };
        let folder = read_folder(trigger.path.as_ref()?, report)?;
        Some(Self { folder, connection, every, stable_for: stable_for?, pattern: pattern?, marker: marker? })
    }

    /// Whether a file of this name starts a run, once it is complete.
    pub fn wants(&self, name: &str) -> bool {
        let lower = name.to_ascii_lowercase();
        let is_passing = PASSING_STARTS.iter().any(|start| lower.starts_with(start))
            || PASSING_ENDS.iter().any(|end| lower.ends_with(end));
        let is_marker = self.marker.as_ref().is_some_and(|marker| name.ends_with(marker.as_str()));
        !is_passing && !is_marker && self.pattern.as_ref().is_none_or(|pattern| pattern.matches(name))
    }

    /// If files wait for a marker: its two names, as `orders.csv.done` and `orders.done`.
    pub fn markers_of(&self, name: &str) -> Option<[Text; 2]> {
        let marker = self.marker.as_ref()?;
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        Some([name, stem].map(|start| text!("{start}{marker}")))
    }
}

fn refuse<T>(written: &Name, message: impl Into<Text>, report: &mut Report) -> Option<T> {
    report.add(Code::WrongValue, written.span, message);
    None
}

fn read_folder(written: &Name, report: &mut Report) -> Option<PathBuf> {
    let path = Path::new(written.as_str());
    if written.is_empty() || written.contains("${") {
        return refuse(written, "expected the path of a folder, which is taken as it is written", report);
    }
    if written.contains(['*', '?']) {
        return refuse(written, "`path` is the folder alone: choose its files with `pattern`", report);
    }
    let plain: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    Some(if plain.as_os_str().is_empty() { ".".into() } else { plain })
}

fn read_pattern(written: &Name, report: &mut Report) -> Option<Pattern> {
    match Pattern::new(written) {
        _ if written.contains('/') => {
            refuse(written, "a pattern is for names: folders below are not watched", report)
        }
        _ if written.contains('{') => {
            refuse(written, "a pattern has no `{a,b}`: write a trigger for each", report)
        }
        Ok(pattern) => Some(pattern),
        Err(error) => refuse(written, text!("`{written}` is not a pattern: {}", error.msg), report),
    }
}

fn read_marker(written: &Name, report: &mut Report) -> Option<Text> {
    if !written.starts_with(['.', '_', '-']) || written.contains(['/', '*', '$']) {
        return refuse(written, "expected what a marker's name adds to its file's, such as `.done`", report);
    }
    Some(written.value.clone())
}
