//! The pages, which have no script and load nothing. All that a flow or a person has written is escaped here.

use hyper::StatusCode;
use hyper::header::{self, HeaderName, HeaderValue};
use quick_xml::escape::escape;
use weir_services::Question;
use weir_value::{Time, Value};

use super::LONGEST_COMMENT;
use crate::response::{self, Body, Response};

const STYLE: &str = include_str!("page.css");

/// The address is the secret, so no cache, index or other site may get it, and no page may frame the buttons.
const HEADERS: [(HeaderName, &str); 5] = [
    (header::CACHE_CONTROL, "no-store"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (HeaderName::from_static("x-robots-tag"), "noindex"),
];

pub(super) fn open(question: &Question, expires: Time) -> Response {
    let choices = question.choices.iter().map(|choice| escape(choice.as_str()));
    let buttons: String = choices
        .map(|choice| format!(r#"<button name="choice" value="{choice}">{choice}</button>"#))
        .collect();
    let (details, expires) = (details(question), moment(expires));
    let content = format!(
        r#"{details}
<form method="post">
<label for="comment">Comment (optional)</label>
<textarea id="comment" name="comment" rows="3" maxlength="{LONGEST_COMMENT}"></textarea>
<div>{buttons}</div>
</form>
<p class="note">You can answer once, until {expires}.</p>"#
    );
    page(StatusCode::OK, &question.text, &content)
}

/// `is_new` if this request has brought the answer.
pub(super) fn answered(status: StatusCode, question: &Question, answer: &Value, is_new: bool) -> Response {
    let part = |name| escape(answer.get(name).and_then(Value::as_str).unwrap_or_default());
    let (heading, opening) = match answer.get("time").and_then(|time| time.to_time().ok()).filter(|_| !is_new)
    {
        Some(time) => ("This has been answered already", format!("The answer of {} stands", moment(time))),
        None => ("Thank you", "Your answer is recorded".into()),
    };
    let (asked, choice, comment) = (escape(question.text.as_str()), part("choice"), part("comment"));
    let content =
        format!(r#"<p>{asked}</p><p>{opening}: <strong>{choice}</strong></p><p class="note">{comment}</p>"#);
    page(status, heading, &content)
}

pub(super) fn expired(time: Time) -> Response {
    page(StatusCode::GONE, "This link has expired", &format!("<p>It worked until {}.</p>", moment(time)))
}

pub(super) fn closed() -> Response {
    page(StatusCode::GONE, "No answer is needed any more", "<p>The matter has been closed.</p>")
}

pub(super) fn unknown() -> Response {
    page(StatusCode::NOT_FOUND, "This link is not valid", "<p>Check that all of it has been copied.</p>")
}

fn details(question: &Question) -> String {
    let rows = question.details.iter().map(|(label, value)| (escape(label.as_str()), escape(value.as_str())));
    let rows: String = rows.map(|(label, value)| format!("<dt>{label}</dt><dd>{value}</dd>")).collect();
    if rows.is_empty() { rows } else { format!("<dl>{rows}</dl>") }
}

fn moment(time: Time) -> String {
    format!(r#"<time datetime="{time}">{} UTC</time>"#, time.to_timestamp().strftime("%-d %B %Y, %H:%M"))
}

/// `content` is HTML.
fn page(status: StatusCode, heading: &str, content: &str) -> Response {
    let heading = escape(heading);
    let html = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{heading}</title>
<style>{STYLE}</style>
<main>
<h1>{heading}</h1>
{content}
</main>
"#
    );
    let mut response = response::typed(status, "text/html; charset=utf-8", Body::Whole(html.into()));
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
