//! The page behind an approval link. Only a POST changes anything, since mail scanners open links too.

mod page;

use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use weir_model::Trigger;
use weir_runtime::{Link, Standing};
use weir_services::Question;
use weir_value::{Text, text};

use crate::app::App;
use crate::problem::{Problem, Result};
use crate::request::{self, Unread};

/// In characters, as a browser counts at most.
const LONGEST_COMMENT: usize = 2000;

pub(crate) async fn answer(app: &App, head: &Parts, mut body: Unread<'_>) -> Result {
    if !matches!(head.method, Method::GET | Method::HEAD | Method::POST) {
        return Err(Problem::wrong_method([Method::GET, Method::POST].iter()));
    }
    let token = head.uri.path()[Trigger::APPROVALS.len()..].trim_matches('/');
    let Some(link) = app.host.verify_link(token).await? else { return Ok(page::unknown()) };
    // Before the link is looked at, so that a slow sender cannot answer after its expiry.
    let form = if head.method == Method::POST { Some(body.read(head).await?) } else { None };
    let mut standing = app.host.standing(link).await?;
    let mut counts = false;
    if let (Some(form), Standing::Open(question)) = (&form, &standing) {
        counts = submit(app, link, question, form).await?;
        standing = app.host.standing(link).await?;
    }
    Ok(match standing {
        Standing::Open(question) => page::open(&question, link.expires),
        Standing::Answered(question, answer) => {
            let status = if form.is_some() && !counts { StatusCode::CONFLICT } else { StatusCode::OK };
            page::answered(status, &question, &answer, counts)
        }
        Standing::Expired => page::expired(link.expires),
        Standing::Closed => page::closed(),
    })
}

async fn submit(app: &App, link: Link, question: &Question, form: &[u8]) -> Result<bool> {
    let (mut choice, mut comment) = (Text::new(), Text::new());
    for field in request::pairs(form, "form") {
        match field? {
            (name, value) if name == "choice" => choice = value,
            (name, value) if name == "comment" => comment = value.trim().replace("\r\n", "\n").into(),
            _ => {}
        }
    }
    if !question.choices.contains(&choice) {
        return Err(Problem::bad_request(text!(
            "send a form whose `choice` is one of: {}",
            question.choices.join(", ")
        )));
    }
    if comment.chars().count() > LONGEST_COMMENT {
        return Err(Problem::bad_request(text!(
            "the comment is longer than the limit of {LONGEST_COMMENT} characters"
        )));
    }
    Ok(app.host.answer(link, question.clone(), choice, comment).await?)
}
