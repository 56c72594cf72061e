//! Java's regular expressions, where they are written differently from Weir's.

use weir_value::Text;

use super::term::Term;

const CLASSES: [(&str, &str); 13] = [
    ("Lower", "lower"),
    ("Upper", "upper"),
    ("ASCII", "ascii"),
    ("Alpha", "alpha"),
    ("Digit", "digit"),
    ("Alnum", "alnum"),
    ("Punct", "punct"),
    ("Graph", "graph"),
    ("Print", "print"),
    ("Blank", "blank"),
    ("Cntrl", "cntrl"),
    ("XDigit", "xdigit"),
    ("Space", "space"),
];

/// A pattern that is only known to the run is left as it is.
pub(super) fn pattern(java: Term) -> Term {
    let Some(mut rest) = java.as_text() else { return java };
    let mut pattern = Text::new();
    while let Some((before, escaped)) = rest.split_once('\\') {
        pattern.push_str(before);
        let (letter, after) = escaped.split_at(escaped.chars().next().map_or(0, char::len_utf8));
        let class = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let class =
            class.and_then(|(name, after)| Some((CLASSES.iter().find(|(java, _)| *java == name)?.1, after)));
        rest = after;
        match (letter, class) {
            ("Q", _) => {
                let quoted;
                (quoted, rest) = after.split_once("\\E").unwrap_or((after, ""));
                for character in quoted.chars() {
                    let is_special = character.is_ascii_punctuation() && !matches!(character, '<' | '>');
                    pattern.extend(is_special.then_some('\\').into_iter().chain([character]));
                }
            }
            ("p" | "P", Some((name, after))) => {
                pattern.extend([if letter == "p" { "[[:" } else { "[[:^" }, name, ":]]"]);
                rest = after;
            }
            // Here they would mean the start and the end of a word.
            ("<" | ">", _) => pattern.push_str(letter),
            // After a class, Java takes a hyphen for itself, and not for a range.
            ("w" | "W" | "d" | "D" | "s" | "S", _) if after.starts_with('-') => {
                pattern.extend(["\\", letter, r"\-"]);
                rest = &after[1..];
            }
            ("Z", _) => pattern.push_str(r"(?=(?:\r\n|[\n\r])?\z)"),
            ("h", _) => pattern.push_str(r"[\t\p{Zs}]"),
            ("R", _) => pattern.push_str(r"(?:\r\n|[\n\r])"),
            _ => pattern.extend(["\\", letter]),
        }
    }
    Term::of(pattern + rest)
}

/// In Java's, a backslash makes the next character plain.
pub(super) fn replacement(java: Term) -> Term {
    let Some(mut characters) = java.as_text().map(str::chars) else { return java };
    let mut replacement = Text::new();
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            Some('$') => replacement.push_str("$$"),
            plain => replacement.push(plain.unwrap_or(character)),
        }
    }
    Term::of(replacement)
}
