//! The `Link` header (RFC 8288).

/// The target of the first link whose relations include `next`.
pub(super) fn next(mut header: &str) -> Option<&str> {
    loop {
        let (target, rest) = header.split_once('<')?.1.split_once('>')?;
        let mut parameters = unquoted_split(rest, ',');
        let own = parameters.next()?;
        let relations = unquoted_split(own, ';').filter_map(|parameter| parameter.split_once('='));
        let relations = { relations }.find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"));
        let mut relations = relations.map_or("", |(_, value)| value).split(['"', ' ', '\t']);
        if relations.any(|relation| relation.eq_ignore_ascii_case("next")) {
            return Some(target);
        }
        header = &rest[own.len()..];
    }
}

fn unquoted_split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.split(move |character| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = is_quoted && character == '\\' && !is_escaped;
        character == separator && !is_quoted
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_next_link_is_found_among_others() {
        for (header, expected) in [
            (r#"<a>; rel="next""#, Some("a")),
            ("<a>;REL=Next", Some("a")),
            (r#"<a?x=1,2;3>; rel="prev", <b,c>; type="x"; rel="last next""#, Some("b,c")),
            (r#"<a>; title="\", <b>; rel=next"; rel=prev, <c>; rel=next"#, Some("c")),
            (r#"<a>; rel="next-archive", <b>; title=next"#, None),
            ("<a", None),
            ("", None),
        ] {
            assert_eq!(super::next(header), expected, "{header}");
        }
    }
}
