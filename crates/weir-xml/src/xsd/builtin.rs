//! The built-in simple types: how each is spelled, and what a spelling means.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use bigdecimal::BigDecimal;
use jiff::civil::Date;
use regex::Regex;

use crate::name::continues_name;
use crate::{Name, Node, Text, collapse, is_local_name, is_space, words};

/// Reading more digits would take time that grows with their square.
const DIGITS: usize = 4096;

/// A value. Those of one type compare as the type says.
#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub(super) enum Atom {
    Text(Text),
    Bool(bool),
    Decimal(BigDecimal),
    Double(f64),
    /// Seconds. A time without a zone counts as UTC.
    Instant(BigDecimal),
    Bytes(Vec<u8>),
    List(Vec<Self>),
}

#[derive(Debug)]
pub(super) struct Builtin {
    pub name: &'static str,
    pub base: &'static str,
    pub sample: &'static str,
    form: Form,
}

#[derive(Debug)]
enum Form {
    Text(fn(&str) -> bool),
    Words(fn(&str) -> bool),
    Bool,
    Decimal,
    Integer(Option<i128>, Option<i128>),
    Double,
    /// What to put around it to make a whole date and time.
    Moment(&'static str, &'static str),
    Hex,
    Base64,
    Name,
}

const fn row(name: &'static str, base: &'static str, sample: &'static str, form: Form) -> Builtin {
    Builtin { name, base, sample, form }
}

const fn signed(bits: u32) -> Form {
    Form::Integer(Some(-(1 << (bits - 1))), Some((1 << (bits - 1)) - 1))
}

const fn unsigned(bits: u32) -> Form {
    Form::Integer(Some(0), Some((1 << bits) - 1))
}

const ANY: &str = "anySimpleType";

/// Each after its base.
pub(super) static BUILTINS: &[Builtin] = &[
    row(ANY, "anyType", "text", Form::Text(|_| true)),
    row("string", ANY, "text", Form::Text(|_| true)),
    row("normalizedString", "string", "text", Form::Text(|_| true)),
    row("token", "normalizedString", "text", Form::Text(|_| true)),
    row("language", "token", "en", Form::Text(is_language)),
    row("NMTOKEN", "token", "name", Form::Text(is_token)),
    row("Name", "token", "name", Form::Text(|text| is_local_name(&text.replace(':', "_")))),
    row("NCName", "Name", "name", Form::Text(is_local_name)),
    row("ID", "NCName", "name", Form::Text(is_local_name)),
    row("IDREF", "NCName", "name", Form::Text(is_local_name)),
    row("NMTOKENS", ANY, "name", Form::Words(is_token)),
    row("IDREFS", ANY, "name", Form::Words(is_local_name)),
    row("anyURI", ANY, "urn:example", Form::Text(|_| true)),
    row("QName", ANY, "name", Form::Name),
    row("boolean", ANY, "false", Form::Bool),
    row("float", ANY, "0", Form::Double),
    row("double", ANY, "0", Form::Double),
    row("decimal", ANY, "0", Form::Decimal),
    row("integer", "decimal", "0", Form::Integer(None, None)),
    row("nonPositiveInteger", "integer", "0", Form::Integer(None, Some(0))),
    row("negativeInteger", "nonPositiveInteger", "-1", Form::Integer(None, Some(-1))),
    row("nonNegativeInteger", "integer", "0", Form::Integer(Some(0), None)),
    row("positiveInteger", "nonNegativeInteger", "1", Form::Integer(Some(1), None)),
    row("long", "integer", "0", signed(64)),
    row("int", "long", "0", signed(32)),
    row("short", "int", "0", signed(16)),
    row("byte", "short", "0", signed(8)),
    row("unsignedLong", "nonNegativeInteger", "0", unsigned(64)),
    row("unsignedInt", "unsignedLong", "0", unsigned(32)),
    row("unsignedShort", "unsignedInt", "0", unsigned(16)),
    row("unsignedByte", "unsignedShort", "0", unsigned(8)),
    row("duration", ANY, "PT1S", Form::Text(is_duration)),
    row("dateTime", ANY, "2000-01-01T00:00:00Z", Form::Moment("", "")),
    row("date", ANY, "2000-01-01", Form::Moment("", "T00:00:00")),
    row("time", ANY, "00:00:00", Form::Moment("2000-01-01T", "")),
    row("gYearMonth", ANY, "2000-01", Form::Moment("", "-01T00:00:00")),
    row("gYear", ANY, "2000", Form::Moment("", "-01-01T00:00:00")),
    row("gMonthDay", ANY, "--01-01", Form::Moment("2000", "T00:00:00")),
    row("gMonth", ANY, "--01", Form::Moment("2000", "-01T00:00:00")),
    row("gDay", ANY, "---01", Form::Moment("2000-01", "T00:00:00")),
    row("hexBinary", ANY, "00", Form::Hex),
    row("base64Binary", ANY, "AA==", Form::Base64),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Spacing {
    Preserve,
    Replace,
    Collapse,
}

impl Spacing {
    pub(super) fn apply(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Preserve => text.into(),
            Self::Replace => text.replace(is_space, " ").into(),
            Self::Collapse => collapse(text).into(),
        }
    }
}

/// A built-in type, for those who have no schema.
#[derive(Debug, Clone, Copy)]
pub struct Simple(&'static Builtin);

impl Simple {
    pub fn named(name: &str) -> Option<Self> {
        BUILTINS.iter().find(|builtin| builtin.name == name).map(Self)
    }

    /// The name of the type that it derives from in the end: `decimal` for `int`.
    pub fn primitive(self) -> &'static str {
        Self::named(self.0.base).filter(|base| base.0.name != ANY).map_or(self.0.name, Self::primitive)
    }

    /// With its white space as the type has it.
    pub fn normalize(self, text: &str) -> Cow<'_, str> {
        self.0.spacing().apply(text)
    }

    /// `text` has been normalized, and no prefix is declared.
    pub fn accepts(self, text: &str) -> bool {
        static NOWHERE: LazyLock<crate::Fragment> = LazyLock::new(|| crate::Builder::new().fragment());
        self.0.read(text, NOWHERE.document()).is_some()
    }
}

impl Builtin {
    pub(super) fn spacing(&self) -> Spacing {
        match self.name {
            ANY | "string" => Spacing::Preserve,
            "normalizedString" => Spacing::Replace,
            _ => Spacing::Collapse,
        }
    }

    /// `place` gives prefixes their meaning.
    pub(super) fn read(&self, text: &str, place: Node<'_>) -> Option<Atom> {
        match self.form {
            Form::Text(is_valid) => is_valid(text).then(|| Atom::Text(text.into())),
            Form::Words(is_valid) => (!text.is_empty() && words(text).all(is_valid))
                .then(|| Atom::List(words(text).map(|word| Atom::Text(word.into())).collect())),
            Form::Bool => {
                matches!(text, "true" | "false" | "1" | "0").then(|| Atom::Bool(matches!(text, "true" | "1")))
            }
            Form::Decimal => decimal(text).map(Atom::Decimal),
            Form::Integer(least, most) => {
                let fits = |whole: &BigDecimal| {
                    least.is_none_or(|least| *whole >= least) && most.is_none_or(|most| *whole <= most)
                };
                decimal(text).filter(|whole| !text.contains('.') && fits(whole)).map(Atom::Decimal)
            }
            Form::Double if text == "NaN" => Some(Atom::Text(text.into())),
            Form::Double => {
                let is_plain = matches!(text, "INF" | "-INF")
                    || text.bytes().all(|byte| b"0123456789+-.eE".contains(&byte));
                text.parse().ok().filter(|_| is_plain).map(Atom::Double)
            }
            Form::Moment(before, after) => moment(before, text, after).map(Atom::Instant),
            Form::Hex => hex::decode(text).ok().map(Atom::Bytes),
            Form::Base64 => BASE64_STANDARD.decode(text.replace(' ', "")).ok().map(Atom::Bytes),
            Form::Name => {
                let name =
                    Name::parse(text, |prefix| place.lookup(prefix)).ok().filter(|_| !text.starts_with('{'));
                name.map(|name| Atom::Text(name.to_string().into()))
            }
        }
    }
}

fn is_token(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| continues_name(c) || c == ':')
}

fn is_language(text: &str) -> bool {
    let fits = |(at, part): (usize, &str)| {
        (1..=8).contains(&part.len())
            && part.bytes().all(|byte| byte.is_ascii_alphabetic() || at > 0 && byte.is_ascii_digit())
    };
    text.split('-').enumerate().all(fits)
}

fn is_duration(text: &str) -> bool {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| ascii(r"-?P(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?"));
    FORM.is_match(text) && !text.ends_with(['P', 'T'])
}

fn ascii(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u)^{pattern}$")).expect("the pattern is a constant")
}

fn decimal(text: &str) -> Option<BigDecimal> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_plain = digits.len() <= DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    (is_plain && digits.contains(|c: char| c.is_ascii_digit())).then(|| text.parse().ok()).flatten()
}

fn moment(before: &str, text: &str, after: &str) -> Option<BigDecimal> {
    static ZONE: LazyLock<Regex> =
        LazyLock::new(|| ascii(r"([-\d:.T]*?)(?:Z|([+-])(0\d|1[0-4]):([0-5]\d))?"));
    static LOCAL: LazyLock<Regex> =
        LazyLock::new(|| ascii(r"(-?\d{4})-(\d\d)-(\d\d)T(\d\d):([0-5]\d):([0-5]\d(?:\.\d+)?)"));
    let zoned = ZONE.captures(text)?;
    // The dashes that stand for a missing year or month, but for the one that separates.
    let own = match before {
        "2000" => zoned[1].strip_prefix('-')?,
        "2000-01" => zoned[1].strip_prefix("--")?,
        _ => &zoned[1],
    };
    let whole = format!("{before}{own}{after}");
    let (_, [year, month, day, hour, minute, second]) = LOCAL.captures(&whole)?.extract();
    let date =
        Date::new(year.parse().ok().filter(|&year| year != 0)?, month.parse().ok()?, day.parse().ok()?)
            .ok()?;
    let minutes =
        |hours: &str, minutes: &str| Some(hours.parse::<i64>().ok()? * 60 + minutes.parse::<i64>().ok()?);
    let of_day = decimal(second)? + BigDecimal::from(minutes(hour, minute)? * 60);
    let offset = match zoned.get(2) {
        Some(sign) => {
            minutes(&zoned[3], &zoned[4]).filter(|&offset| offset <= 14 * 60)?
                * if sign.as_str() == "-" { -60 } else { 60 }
        }
        None => 0,
    };
    let start = date.duration_since(Date::ZERO).as_secs() - offset;
    (of_day <= 24 * 3600).then(|| of_day + BigDecimal::from(start))
}
