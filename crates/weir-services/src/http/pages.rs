//! `system.http:ReadPages`. A position says all about the next page, so a stream's session holds nothing.

use reqwest::Url;
use reqwest::header::LINK;
use weir_expr::{Bindings, Context, Expr};
use weir_model::Origin::Host;
use weir_model::{BadRecord, Input, Output, Role, Type};
use weir_value::{Duration, Fault, Key, List, Object, Projection, Result, Text, Value, code, object, text};

use super::answer::Answer;
use super::auth::take_userinfo;
use super::base::require_origin;
use super::call::Call;
use super::caller::Caller;
use super::{AUTH, CONNECTION, DATA, HEADERS, METHOD, QUERY, TIMEOUT, URL, link};
use crate::builtin::Builtin;
use crate::{Reply, Request, Services};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// A server that asks for a longer pause is better left to a later run.
const LONGEST_PAUSE: Duration = Duration::from_mins(15);
const DEFAULT_RETRIES: i64 = 5;
/// The results that `items`, `next` and `more` can read.
const SEEN: [&str; 3] = ["status", "headers", "json"];

pub(crate) static READ: Builtin = Builtin::new(
    "system.http:ReadPages",
    include_str!("pages.md").trim_ascii(),
)
.takes(&[
    CONNECTION,
    URL,
    METHOD.never_automatic(),
    QUERY,
    HEADERS,
    AUTH,
    DATA.never_automatic(),
    TIMEOUT.never_automatic(),
    Input::optional("items", Type::Text, "The page's list. Default: `json`.").code(),
    Input::optional("by", Type::Text, "`link`, `cursor`, `page` or `offset`. Default: `link`.")
        .never_automatic(),
    Input::optional("next", Type::Text, "The next cursor or link. Default for a link: the `Link` header's.")
        .code(),
    Input::optional("more", Type::Text, "Whether another page follows, for an API that says so.").code(),
    Input::optional(
        "parameter",
        Type::Text,
        "What the query calls the cursor, page or offset, or a path such as `data.after`. Default: as `by`.",
    )
    .never_automatic(),
    Input::optional("retries", Type::Integer, "Further attempts at each page. Default: 5.").never_automatic(),
])
.gives(&[Output::new("records", Host, "Outside a stream: the items of all pages.")])
.example("url: https://crm.example.com/contacts\nitems: json.contacts\nby: cursor\nnext: json.meta.next")
.role(Role::Source(decode))
.performed_by(perform);

fn decode(page: &Value, _: Option<&Projection>, each: &mut dyn FnMut(Result<Value, BadRecord>)) {
    page.as_list().into_iter().flatten().for_each(|item| each(Ok(item.clone())));
}

fn perform(services: &Services, Request { input, session, .. }: Request) -> Reply {
    match Pages::new(services, input) {
        Err(fault) => Reply::Now(Err(fault)),
        Ok(pages) => Reply::Later(Box::pin(async move {
            let Some(session) = session else { return pages.read_all().await };
            let (items, next) = pages.read(&session.position).await?;
            let chunks = Value::from(vec![items.into()]);
            Ok(Object::from_iter([
                ("chunks", chunks),
                ("done", next.is_none().into()),
                ("position", next.into()),
            ]))
        })),
    }
}

struct Pages {
    services: Services,
    input: Object,
    by: By,
    /// Where in the input the cursor, page or offset goes.
    parameter: Vec<Key>,
    items: Option<Expr>,
    next: Option<Expr>,
    more: Option<Expr>,
    retries: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum By {
    Link,
    Cursor,
    Page,
    Offset,
}

impl Pages {
    fn new(services: &Services, input: Object) -> Result<Self> {
        let word = |name| input.get(name).and_then(Value::as_str);
        let expression = |name| word(name).map(|written| read_expression(name, written)).transpose();
        let (way, next) = (word("by").unwrap_or("link"), expression("next")?);
        let by = match (way, &next, word("parameter")) {
            ("link", _, None) => By::Link,
            ("link", ..) => return Err(Fault::input("`parameter` needs `by` to be cursor, page or offset")),
            ("cursor", Some(_), _) => By::Cursor,
            ("cursor", None, _) => return Err(Fault::input("paging by cursor needs `next`")),
            ("page", None, _) => By::Page,
            ("offset", None, _) => By::Offset,
            ("page" | "offset", ..) => return Err(Fault::input(text!("paging by {way} takes no `next`"))),
            _ => {
                return Err(Fault::input(text!(
                    "`by` must be link, cursor, page or offset, not `{way:.40}`"
                )));
            }
        };
        let parameter = match word("parameter").unwrap_or(way) {
            path if path.starts_with("data.") => {
                path.split('.').map(|name| Key::Member(name.into())).collect()
            }
            name if by != By::Link && has_parameter(word("url").unwrap_or_default(), name) => {
                return Err(Fault::input(text!(
                    "`{name}` is the paging parameter, so move it from `url` to `query`"
                )));
            }
            name => vec![Key::Member("query".into()), Key::Member(name.into())],
        };
        let retries = input.get("retries").and_then(whole).unwrap_or(DEFAULT_RETRIES);
        let (items, more) = (expression("items")?, expression("more")?);
        Ok(Self { services: services.clone(), by, parameter, items, next, more, retries, input })
    }

    async fn read_all(&self) -> Result<Object> {
        let (mut records, mut next) = (List::new(), Some(Value::Null));
        while let Some(position) = next {
            let items;
            (items, next) = self.read(&position).await?;
            records
                .extend(&items)
                .map_err(|full| Fault::too_large(text!("{}; use a stream", full.message())))?;
        }
        Ok(Object::from_iter([("records", records)]))
    }

    /// The page at `position`, which is null for the first, and the position of the next.
    async fn read(&self, position: &Value) -> Result<(List, Option<Value>)> {
        let (input, at) = self.input_at(position.get("at"))?;
        let (mut retried, mut backoff) = (0, FIRST_PAUSE);
        loop {
            let caller = Caller::of(&self.services, &input)?;
            let call = caller.read(&self.services, &input)?;
            let asked = call.url.clone();
            let judge = |answer, call: &Call| {
                let (items, next) = self.judge(answer, call, &at)?;
                let next = match (next, self.by) {
                    (Some(link), By::Link) => Some(follow(&link.to_text()?, call, &asked, &caller)?),
                    (next, _) => next,
                };
                let next = next.filter(|next| !(items.is_empty() && *next == at));
                Ok((items.clone(), next.map(|next| advance(position, next, items, self.by)).transpose()?))
            };
            let fault = match caller.perform(call, judge).await {
                Err(fault) if retried < self.retries && may_pass(&fault) => fault,
                outcome => return outcome,
            };
            let asked_for = fault.data().get("retryAfter").and_then(|pause| pause.to_duration().ok());
            match asked_for.unwrap_or(backoff) {
                pause if pause > LONGEST_PAUSE => return Err(fault),
                pause => tokio::time::sleep(pause).await,
            }
            (retried, backoff) = (retried + 1, LONGEST_PAUSE.min(backoff * 2));
        }
    }

    /// With the link, cursor, page or offset that it asks for.
    fn input_at(&self, at: Option<&Value>) -> Result<(Object, Value)> {
        let mut input = self.input.clone();
        if self.by == By::Link {
            if let Some(link) = at {
                input.remove("query");
                input.insert("url", link);
            }
            return Ok((input, at.into()));
        }
        let mut input = Value::from(input);
        let at = match (at.or(input.at(&self.parameter).and_then(Value::present)), self.by) {
            (Some(at), _) => at.clone(),
            (None, By::Page) => 1.into(),
            (None, By::Offset) => 0.into(),
            (None, _) => return Ok((self.input.clone(), Value::Null)),
        };
        input.update_at(&self.parameter, |place| {
            *place = at.clone();
            Ok(())
        })?;
        Ok((input.as_object().cloned().unwrap_or_default(), at))
    }

    /// The items, and the link, cursor, page or offset that follows `at`.
    fn judge(&self, answer: Answer, call: &Call, at: &Value) -> Result<(List, Option<Value>)> {
        let links =
            answer.headers.get_all(LINK).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        let linked = { links }.find_map(|header| link::next(&header).map(Value::from));
        let results = answer.judge(&call.accept, |name| SEEN.contains(&name))?;
        let json = Value::from(results.get("json"));
        let answer = Bindings::new(results.into(), Default::default());
        let items = match self.items.as_ref().map_or(Ok(json), |items| items.evaluate(&answer))? {
            Value::List(items) => items,
            other => return Err(misfit(text!("`items` must find a list, and found {}", other.describe()))),
        };
        let has_more = self.more.as_ref().map(|more| more.test(&answer)).transpose()?;
        let counted_on = |step: usize| {
            let next = whole(at).and_then(|at| at.checked_add(step as i64));
            next.ok_or_else(|| {
                Fault::input(text!("a page or an offset is a whole number, not {}", at.describe()))
            })
        };
        let next = match (self.by, &self.next) {
            _ if has_more == Some(false) => None,
            (By::Page, _) if has_more.unwrap_or(!items.is_empty()) => Some(counted_on(1)?.into()),
            (By::Offset, _) if !items.is_empty() => Some(counted_on(items.len())?.into()),
            (By::Page | By::Offset, _) => None,
            (_, Some(next)) => Some(next.evaluate(&answer)?),
            (_, None) => linked,
        };
        match next
            .filter(|next| !matches!(next, Value::Null | Value::Bool(false)) && next.as_str() != Some(""))
        {
            None if has_more == Some(true) => {
                Err(misfit("`more` says that a page follows, but nothing leads to it"))
            }
            next => Ok((items, next)),
        }
    }
}

/// Any other name would be null, which ends the reading after one page as if that were all.
fn read_expression(input: &str, written: &str) -> Result<Expr> {
    let expr = Expr::parse(written)
        .map_err(|errors| Fault::input(text!("`{input}` is not an expression: {}", errors[0].message)))?;
    let unseen =
        expr.variables().into_iter().map(|(name, _)| name.as_str()).find(|name| !SEEN.contains(name));
    if let Some(name) = unseen.or(expr.reads_context(Context::Vars).then_some("$$.vars")) {
        return Err(Fault::input(text!("`{input}` sees only `status`, `headers` and `json`, not `{name}`")));
    }
    Ok(expr)
}

fn has_parameter(url: &str, name: &str) -> bool {
    let (_, query) = url.split_once('?').unwrap_or_default();
    query.split('&').any(|pair| pair.split('=').next() == Some(name))
}

fn whole(number: &Value) -> Option<i64> {
    number.to_number()?.as_i64()
}

fn may_pass(fault: &Fault) -> bool {
    [code::CONNECTION, code::TIMEOUT, "http.408", "http.429", "http.5xx"]
        .iter()
        .any(|code| fault.matches(code))
}

/// The address of a link in the answer to `call`, which began at `asked`, as it may be stored.
fn follow(link: &str, call: &Call, asked: &Url, caller: &Caller) -> Result<Value> {
    let refuse =
        |cause: &dyn std::fmt::Display| misfit(text!("the link to the next page is not followed: {cause}"));
    let mut url = call.url.join(link).map_err(|error| refuse(&error))?;
    require_origin(asked, &url).map_err(|fault| refuse(fault.message()))?;
    take_userinfo(&mut url);
    caller.api().into_iter().for_each(|api| api.remove_secrets(&mut url));
    Ok(url.as_str().into())
}

/// Finds a circle of any length with one remembered place, which moves whenever the count of pages doubles.
fn advance(position: &Value, next: Value, items: List, by: By) -> Result<Value> {
    let is_counted = matches!(by, By::Page | By::Offset);
    // A server that ignores the parameter gives the same items for ever.
    let place = match is_counted && !items.is_empty() {
        true => Value::from(items).to_text()?,
        false => next.to_text()?,
    };
    let digest = Value::from(hex::encode(ring::digest::digest(&ring::digest::SHA256, place.as_bytes())));
    if position.get("mark") == Some(&digest) {
        let hint = if is_counted { "; is `parameter` what the server calls it?" } else { "" };
        return Err(misfit(text!("the pages go round in a circle{hint}")));
    }
    let pages = position.get("pages").and_then(whole).unwrap_or(0).unsigned_abs() + 1;
    let mark = position.get("mark").filter(|_| !pages.is_power_of_two()).unwrap_or(&digest);
    Ok(object! {"at" => next, "pages" => pages, "mark" => mark})
}

fn misfit(message: impl Into<Text>) -> Fault {
    Fault::new("http.paging", message)
}
