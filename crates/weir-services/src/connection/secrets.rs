//! Taking a connection's secrets out of whatever comes back through it, however they are spelt there.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::{PoisonError, RwLock};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use regex::bytes::{Regex, RegexBuilder};
use weir_value::{Fault, Text, Value};

const HIDDEN: &[u8] = b"[secret]";

/// A shorter text is part of too many honest words.
const SHORTEST: usize = 6;
/// No row or message holds a text this long by chance, as it may hold a password such as `postgres`.
const SHORTEST_IN_DATA: usize = 16;
/// Tokens are replaced for as long as a server runs, and old ones have expired.
const TOKENS_KEPT: usize = 4;

#[derive(Default)]
pub struct Secrets(RwLock<Known>);

#[derive(Default)]
struct Known {
    lasting: Vec<Text>,
    tokens: VecDeque<Text>,
    in_answers: Option<Regex>,
    in_data: Option<Regex>,
}

impl Secrets {
    pub fn add(&self, secret: &str) {
        self.change(|known| known.lasting.push(secret.into()));
    }

    /// For a text that may be no secret at all, and so counts only if it is long.
    pub fn add_presumed(&self, text: &str) {
        if text.len() >= SHORTEST_IN_DATA {
            self.add(text);
        }
    }

    /// For one of a series, of which only the latest few matter.
    pub fn add_token(&self, token: &str) {
        self.change(|known| {
            known.tokens.push_front(token.into());
            known.tokens.truncate(TOKENS_KEPT);
        });
    }

    /// For what a partner says: answers and errors.
    pub fn hide_in_bytes<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.replace(bytes, |known| &known.in_answers)
    }

    /// For what is the user's own, and so is changed only where a match is certain: rows and messages.
    pub fn hide_in_data<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.replace(bytes, |known| &known.in_data)
    }

    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.hide_in_bytes(text.as_bytes()) {
            Cow::Borrowed(_) => text.into(),
            Cow::Owned(bytes) => String::from_utf8_lossy_owned(bytes).into(),
        }
    }

    /// Whether `text` holds a secret, or the mark that has been left for one, even in a URL.
    pub fn show_in(&self, text: &str) -> bool {
        let hidden = self.hide_in_bytes(text.as_bytes());
        let decoded: Vec<_> = percent_encoding::percent_decode(&hidden).collect();
        decoded.windows(HIDDEN.len()).any(|part| part == HIDDEN)
    }

    pub fn hide_in_value(&self, value: &Value) -> Value {
        match value {
            Value::Null | Value::Bool(_) => value.clone(),
            Value::List(items) => Value::List(items.iter().map(|item| self.hide_in_value(item)).collect()),
            Value::Object(members) => {
                let hidden =
                    |(name, member): (&Text, _)| (Text::from(self.hide(name)), self.hide_in_value(member));
                Value::Object(members.iter().map(hidden).collect())
            }
            Value::Bytes(bytes) => Value::Bytes(self.hide_in_bytes(bytes).into_owned().into()),
            Value::Text(_) | Value::Number(_) | Value::Xml(_) => {
                match self.hide(&value.to_text().unwrap_or_default()) {
                    Cow::Borrowed(_) => value.clone(),
                    Cow::Owned(hidden) => hidden.into(),
                }
            }
        }
    }

    pub(super) fn hide_in_fault(&self, fault: Fault) -> Fault {
        Fault::new(fault.code(), self.hide(fault.message())).with_data(self.hide_in_value(fault.data()))
    }

    fn replace<'a>(&self, bytes: &'a [u8], finder: fn(&Known) -> &Option<Regex>) -> Cow<'a, [u8]> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        finder(&known).as_ref().map_or(bytes.into(), |finder| finder.replace_all(bytes, HIDDEN))
    }

    fn change(&self, change: impl FnOnce(&mut Known)) {
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        change(&mut known);
        (known.in_answers, known.in_data) = (known.finder(SHORTEST), known.finder(SHORTEST_IN_DATA));
    }
}

impl Known {
    fn finder(&self, shortest: usize) -> Option<Regex> {
        let secrets = self.lasting.iter().chain(&self.tokens).filter(|secret| secret.len() >= shortest);
        let mut forms: Vec<_> =
            secrets.flat_map(|secret| in_base64(secret).chain([secret.to_string()])).collect();
        // Where one holds another, all of the longer one should go.
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        let pattern = forms.iter().map(|form| however_escaped(form)).reduce(|all, next| all + "|" + &next)?;
        Some(RegexBuilder::new(&pattern).size_limit(usize::MAX).build().expect("every character is escaped"))
    }
}

/// What stays the same in base64 of any text that holds `secret`, at each of the three alignments.
fn in_base64(secret: &str) -> impl Iterator<Item = String> {
    (0..3).map(move |before| {
        let padded = [&[0; 2][..before], secret.as_bytes()].concat();
        BASE64_STANDARD_NO_PAD.encode(&padded)[(before * 8).div_ceil(6)..padded.len() * 8 / 6].to_owned()
    })
}

/// A pattern for `text` with any of its punctuation escaped as in a URL, in JSON or in XML.
fn however_escaped(text: &str) -> String {
    text.chars().fold(String::new(), |mut pattern, character| {
        if character.is_ascii_alphanumeric() {
            pattern.push(character);
            return pattern;
        }
        let itself = regex::escape(character.encode_utf8(&mut [0; 4]));
        let percent: String =
            character.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
        let json: String =
            character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\u{unit:04x}")).collect();
        let other = match character {
            ' ' => r"|\+",
            '+' => "|-",
            '/' => "|_",
            '\n' => r"|\\n",
            _ => "",
        };
        _ = write!(pattern, r"(?:&[#a-zA-Z0-9]{{2,8}};|\\?{itself}|(?i-u:{percent}|{json}){other})");
        pattern
    })
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

    use super::*;

    const SECRET: &str = "pä&ss/w0rd +?>>~\"x";

    fn knowing(secret: &str) -> Secrets {
        let secrets = Secrets::default();
        secrets.add(secret);
        secrets
    }

    #[test]
    fn a_secret_is_found_however_it_is_escaped() {
        let spellings = [
            SECRET.to_owned(),
            utf8_percent_encode(SECRET, NON_ALPHANUMERIC).to_string(),
            "p%c3%a4%26ss%2fw0rd+%2b%3f%3e%3e~%22x".into(),
            r#"p\u00e4&ss\/w0rd +?\u003e\u003E~\"x"#.into(),
            "p&#228;&amp;ss/w0rd +?&gt;&gt;~&quot;x".into(),
        ];
        for spelling in spellings {
            assert_eq!(knowing(SECRET).hide(&format!("<{spelling}>")), "<[secret]>", "{spelling}");
        }
    }

    #[test]
    fn a_secret_is_found_anywhere_in_base64() {
        for before in ["", "a", "a:", "user:"] {
            for engine in [BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD] {
                let hidden = knowing(SECRET).hide(&engine.encode(format!("{before}{SECRET}!"))).into_owned();
                assert!(hidden.contains("[secret]") && hidden.len() <= 20, "{hidden}");
            }
        }
    }

    #[test]
    fn a_weak_password_is_hidden_in_answers_but_changes_no_data() {
        let secrets = knowing("postgres");
        assert_eq!(secrets.hide("no postgres here"), "no [secret] here");
        assert_eq!(&*secrets.hide_in_data(b"postgres"), b"postgres");
        assert_eq!(&*knowing(SECRET).hide_in_data(SECRET.as_bytes()), HIDDEN);
    }

    #[test]
    fn a_long_token_is_hidden_until_newer_ones_have_taken_its_place() {
        let (secrets, token) = (Secrets::default(), |number| format!("{number}-{}", "ey.J-_".repeat(100)));
        (0..=TOKENS_KEPT).for_each(|number| secrets.add_token(&token(number)));
        assert_eq!(secrets.hide(&token(1)), "[secret]");
        assert_eq!(secrets.hide(&token(0)), token(0));
    }
}
