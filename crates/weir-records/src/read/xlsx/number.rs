//! What a number in a sheet stands for, which only its cell's format tells.

use jiff::SignedDuration;
use jiff::civil::date;
use weir_value::{Number, Text, Value, text};

const DAY_MS: i64 = 86_400_000;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Meaning {
    #[default]
    Number,
    /// A code such as a postcode, shown with zeros in front up to this many digits.
    Padded(usize),
    Date,
    DateAndTime,
    Time,
    Elapsed,
}

impl Meaning {
    /// The formats that a workbook uses by number, without spelling them out.
    pub(super) fn built_in(id: u32) -> Self {
        match id {
            14..=17 | 27..=31 | 34..=36 | 50..=58 => Self::Date,
            22 => Self::DateAndTime,
            18..=21 | 32 | 33 | 45 | 47 => Self::Time,
            46 => Self::Elapsed,
            _ => Self::Number,
        }
    }

    pub(super) fn of(format: &str) -> Self {
        if (2..=40).contains(&format.len()) && format.bytes().all(|byte| byte == b'0') {
            return Self::Padded(format.len());
        }
        let (mut letters, mut rest) = (String::new(), format.chars().map(|c| c.to_ascii_lowercase()));
        while let Some(character) = rest.next() {
            match character {
                ';' => break,
                '"' => drop(rest.find(|&c| c == '"')),
                '\\' | '_' | '*' => drop(rest.next()),
                '[' => {
                    let inside: String = rest.by_ref().take_while(|&c| c != ']').collect();
                    if matches!(&inside[..], "h" | "hh" | "m" | "mm" | "s" | "ss") {
                        return Self::Elapsed;
                    }
                }
                other => letters.push(other),
            }
        }
        match (letters.contains(['y', 'd']), letters.contains(['h', 's'])) {
            _ if letters.contains('#') => Self::Number,
            (true, true) => Self::DateAndTime,
            (false, true) => Self::Time,
            (true, false) => Self::Date,
            (false, false) => {
                if letters.contains('m') {
                    Self::Date
                } else {
                    Self::Number
                }
            }
        }
    }

    /// A number that cannot be what its format says stays a number.
    pub(super) fn apply(self, number: Number, starts_1904: bool) -> Value {
        let text = match self {
            Self::Number => None,
            Self::Padded(width) => {
                number.as_i64().filter(|whole| *whole >= 0).map(|whole| text!("{whole:0width$}"))
            }
            _ => self.moment(number.to_f64(), starts_1904),
        };
        text.map_or_else(|| number.into(), Value::from)
    }

    fn moment(self, days: f64, starts_1904: bool) -> Option<Text> {
        let ms = (0.0..3e6).contains(&days).then(|| (days * DAY_MS as f64).round() as i64)?;
        if self == Self::Elapsed || (self != Self::Date && ms < DAY_MS) {
            return Some(clock(ms));
        }
        // Spreadsheets count a 29 February 1900 that never was, as day 60.
        let origin = match ms / DAY_MS {
            _ if starts_1904 => date(1904, 1, 1),
            0 | 60 => return None,
            1..60 => date(1899, 12, 31),
            _ => date(1899, 12, 30),
        };
        let day = origin.checked_add(SignedDuration::from_hours(ms / DAY_MS * 24)).ok()?;
        Some(match (self, ms % DAY_MS) {
            (Self::Date, 0) => text!("{day}"),
            (_, time) => text!("{day}T{}", clock(time)),
        })
    }
}

fn clock(ms: i64) -> Text {
    let clock = text!("{:02}:{:02}:{:02}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60);
    if ms % 1000 == 0 { clock } else { text!("{clock}.{:03}", ms % 1000) }
}

/// Whole numbers keep every digit. Others were floats: one that was typed is its shortest spelling, and one
/// that was computed has the 15 digits that the spreadsheet shows.
pub(super) fn parse(spelling: &str, is_computed: bool) -> Option<Number> {
    if spelling.len() <= 15 || !spelling.contains(['.', 'e', 'E']) {
        return spelling.parse().ok();
    }
    let float: f64 = spelling.parse().ok()?;
    if is_computed { text!("{float:.14e}").parse().ok() } else { Number::from_f64(float) }
}
