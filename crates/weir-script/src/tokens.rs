//! Splits JavaScript into tokens: just enough to tell names from the text in strings and comments.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    /// A number, a string, a regular expression, or a piece of a template.
    Literal,
    Mark,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// The index of the innermost open bracket. A closing bracket is still inside its own.
    pub inside: Option<usize>,
    /// For an opening bracket, the index of the one that closes it.
    pub closed_at: Option<usize>,
}

/// The marks of several characters, the longer first.
const MARKS: &str = ">>>= ... === !== **= <<= >>= >>> &&= ||= ??= => == != <= >= && || ?? ?. ++ -- += -= *= /= \
                     %= &= |= ^= << >> **";
/// Keywords that a parenthesis and then a statement follow.
pub(crate) const HEADS: [&str; 5] = ["if", "while", "for", "with", "switch"];
const BEFORE_OPERANDS: [&str; 14] = [
    "return",
    "typeof",
    "instanceof",
    "in",
    "of",
    "new",
    "delete",
    "void",
    "throw",
    "case",
    "do",
    "else",
    "yield",
    "await",
];

pub fn split(code: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
    let mut rest = skip_blanks(code);
    let mut in_template = false;
    while let Some(first) = rest.chars().next() {
        let (kind, length) = match first {
            '$' if in_template && rest.starts_with("${") => (Kind::Mark, 2),
            _ if in_template => (Kind::Literal, template_piece(rest)),
            '`' => (Kind::Literal, 1 + template_piece(&rest[1..])),
            '"' | '\'' => (Kind::Literal, quoted(rest).unwrap_or(1)),
            '/' if !ends_in_operand(&tokens) && quoted(rest).is_some() => {
                let body = quoted(rest).unwrap_or(1);
                (Kind::Literal, body + run(&rest[body..], is_word_part))
            }
            '0'..='9' => (Kind::Literal, number(rest)),
            _ if is_word_part(first) => (Kind::Word, run(rest, is_word_part)),
            _ => (Kind::Mark, mark(rest).map_or(first.len_utf8(), str::len)),
        };
        let (text, after) = rest.split_at(length);
        tokens.push(Token { kind, text, inside: open.last().copied(), closed_at: None });
        let index = tokens.len() - 1;
        in_template = match (kind, text) {
            (Kind::Mark, "(" | "[" | "{" | "${") => {
                open.push(index);
                false
            }
            (Kind::Mark, ")" | "]" | "}") => open.pop().is_some_and(|opener| {
                tokens[opener].closed_at = Some(index);
                tokens[opener].text == "${"
            }),
            _ => (in_template || first == '`') && !ends_template(text, in_template),
        };
        rest = if in_template { after } else { skip_blanks(after) };
    }
    tokens
}

pub(crate) fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '\\') || !(c.is_ascii() || is_blank(c))
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn skip_blanks(mut rest: &str) -> &str {
    loop {
        rest = rest.trim_start_matches(is_blank);
        rest = if rest.starts_with("//") {
            rest.trim_start_matches(|c| !matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}'))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, after)| after)
        } else {
            return rest;
        };
    }
}

fn mark(rest: &str) -> Option<&'static str> {
    let is_long = rest.as_bytes().get(1).is_some_and(|second| b"=<>&|?.+-*".contains(second));
    is_long.then(|| MARKS.split(' ').find(|mark| rest.starts_with(mark))).flatten()
}

/// It takes a point along, which must not be seen as the start of a member.
fn number(rest: &str) -> usize {
    let whole = run(rest, is_word_part);
    rest[whole..].strip_prefix('.').map_or(whole, |fraction| whole + 1 + run(fraction, is_word_part))
}

/// The length of a string or a regular expression, if it ends on its line.
fn quoted(rest: &str) -> Option<usize> {
    let (bytes, mut at, mut in_class) = (rest.as_bytes(), 1, false);
    loop {
        match *bytes.get(at)? {
            b'\\' => at += if bytes[at + 1..].starts_with(b"\r\n") { 2 } else { 1 },
            b'\n' => return None,
            bracket @ (b'[' | b']') if bytes[0] == b'/' => in_class = bracket == b'[',
            byte if byte == bytes[0] && !in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}

/// The length up to the next `${`, or up to and with the closing backtick.
fn template_piece(rest: &str) -> usize {
    let mut at = 0;
    while let Some(tail) = rest.as_bytes().get(at..) {
        match tail {
            [] | [b'$', b'{', ..] => return at,
            [b'`', ..] => return at + 1,
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
    rest.len()
}

fn ends_template(piece: &str, is_continued: bool) -> bool {
    let body = piece[usize::from(!is_continued)..].strip_suffix('`');
    body.is_some_and(|body| (body.len() - body.trim_end_matches('\\').len()).is_multiple_of(2))
}

/// Whether a `/` after these tokens divides, and a bracket calls or indexes.
pub fn ends_in_operand(tokens: &[Token<'_>]) -> bool {
    let is_keyword = |index: usize, among: &[&str]| {
        among.contains(&tokens[index].text) && (index == 0 || !matches!(tokens[index - 1].text, "." | "?."))
    };
    let Some(last) = tokens.last() else { return false };
    match (last.kind, last.text) {
        (Kind::Word, _) => !is_keyword(tokens.len() - 1, &BEFORE_OPERANDS),
        (Kind::Literal, _) | (_, "]" | "++" | "--") => true,
        (_, ")") => !last.inside.is_some_and(|opener| opener > 0 && is_keyword(opener - 1, &HEADS)),
        _ => false,
    }
}
