//! The calls: a function, a webhook or another circuit, once or for each element of a batch.

use weir_model::step::{Collect, Invoke, Loop, Scope, State, States, Throw};
use weir_model::{
    Code, Content, Count, Entries, Expression, Field, Name, Node, Report, Span, Spanned, Step, Template,
};
use weir_value::{Key, Number, Text, text};

use super::context::Lookup;
use super::data;
use super::fields::Fields;
use super::handlers::{Handlers, Work, seconds};
use super::path::Path;
use crate::write;

const DEFAULT_TIMEOUT_SECONDS: u32 = 30;
const DEFAULT_CONCURRENCY: u32 = 10;
const WEBHOOK_SERVICE: &str = "system.http:Request";
/// The variable that holds a call's output while it is searched for a custom error.
const ANSWER: &str = "_answer";

/// What a batch runs, which shows only in the field that names it.
pub(super) fn work_of_batch(fields: &mut Fields<'_>, report: &mut Report) -> Option<Work> {
    let mut has = |key| fields.get(key, report).is_some();
    let (is_function, is_webhook) =
        (has("function_id") | has("function_name"), has("webhook_id") | has("url"));
    match (is_function, is_webhook, has("circuit_id")) {
        (true, false, false) => Some(Work::Function),
        (false, true, false) => Some(Work::Webhook),
        (false, false, true) => Some(Work::States),
        _ => {
            let message = "a batch needs exactly one of `function_id`, `webhook_id` and `circuit_id`";
            report.add(Code::InvalidImport, fields.span, message);
            None
        }
    }
}

/// The step that runs `job` for each element, and leaves the list of what each made.
pub(super) fn batch(
    fields: &mut Fields<'_>,
    job: Vec<Step>,
    lookup: Lookup<'_>,
    report: &mut Report,
) -> Step {
    let span = fields.span;
    let collection = data::path(fields, "collection_path", report);
    let items = match &collection {
        Some(path) => write::computed(lookup.expression(path, report), path.span),
        None => write::computed("$", span),
    };
    let item = fields.text("collection_variable", report).unwrap_or_else(|| Name::new("item", span));
    let is_limit = |number: &Number| number.as_i64().is_some_and(|limit| limit > 0);
    let limit = fields.number("max_concurrency", "a whole number from 1 up", is_limit, report);
    let limit = limit.unwrap_or_else(|| Spanned::new(DEFAULT_CONCURRENCY, span));
    let concurrency = Some(Count(Name::new(limit.to_text(), limit.span)));

    // In a pass, `$` always holds the item. So the job gets a state of its own, where the item is an
    // ordinary member that parameters and the output can replace, and its output takes the item's place.
    let variable = write::member("$", &item);
    let input = match collection {
        Some(Path { is_context: false, keys, .. }) if matches!(keys[..], [Key::Member(_), ..]) => "$".into(),
        _ => text!("type($) == 'object' ? $ : {{{}: {variable}}}", write::quoted(&item)),
    };
    let job = State {
        input_path: Some(Expression(Name::new(input, span))),
        steps: job,
        result_path: Some(Name::new(&variable, item.span).write()),
        ..State::default()
    };
    let job = Step::new(States { start: None, states: Entries(vec![(lookup.state.clone(), job)]) }, span);
    let collect = Some(Collect { value: write::computed(variable, span), into: Name::new("$", span) });
    Step::new(Loop { items, item, collect, concurrency, steps: vec![job], ..Loop::default() }, span)
}

/// The steps that make one call, with its retries, and leave its result as the pipeline.
pub(super) fn call(
    fields: &mut Fields<'_>,
    work: Work,
    handlers: &Handlers,
    lookup: Lookup<'_>,
    report: &mut Report,
) -> Option<Vec<Step>> {
    let span = fields.span;
    let parameters = data::object(fields, "parameters", lookup, report);
    let is_positive = |number: &Number| !number.is_negative() && !number.is_zero();
    let timeout = (work != Work::States).then(|| {
        let given = fields.number("timeout", "seconds, above 0", is_positive, report);
        given.unwrap_or_else(|| Spanned::new(DEFAULT_TIMEOUT_SECONDS, span))
    });
    if work == Work::Webhook {
        return webhook(fields, parameters, timeout, handlers, lookup, report);
    }
    let invoke = match work {
        Work::Function => function(fields, parameters.as_ref(), report)?,
        _ => circuit(fields, report)?,
    };
    let call = guarded(invoke, timeout.as_ref().map(seconds), ANSWER, handlers, span);
    Some(parameters.map(data::replace).into_iter().chain([call]).collect())
}

fn function(fields: &mut Fields<'_>, parameters: Option<&Node>, report: &mut Report) -> Option<Invoke> {
    let service = match fields.text("function_name", report) {
        Some(name) => fields.text("function_id", report).unwrap_or(name),
        None => fields.required_text("function_id", report)?,
    };
    refuse_unless_plain(&service, report)?;
    // The parameters are the pipeline by then, but a service, built in or of an API, takes no address or header from that.
    let listed = parameters.and_then(Node::entries).filter(|_| service.contains(':'));
    let input =
        |(name, _): &(Name, Node)| (name.clone(), write::computed(write::member("$", name), name.span));
    let input = listed.unwrap_or_default().iter().map(input).collect();
    Some(Invoke { service, input, optional: true, ..Invoke::default() })
}

fn circuit(fields: &mut Fields<'_>, report: &mut Report) -> Option<Invoke> {
    let id = fields.required_text("circuit_id", report)?;
    refuse_unless_plain(&id, report)?;
    Some(Invoke { service: Name::new(text!("./{id}"), id.span), ..Invoke::default() })
}

fn refuse_unless_plain(name: &Name, report: &mut Report) -> Option<()> {
    if name.is_empty() || name.contains(['/', '\\']) || name.contains("${") {
        report.add(Code::InvalidImport, name.span, "expected a name, without `/`, `\\` or `${`");
        return None;
    }
    Some(())
}

fn webhook(
    fields: &mut Fields<'_>,
    query: Option<Node>,
    timeout: Option<Spanned<Number>>,
    handlers: &Handlers,
    lookup: Lookup<'_>,
    report: &mut Report,
) -> Option<Vec<Step>> {
    let span = fields.span;
    let headers = data::object(fields, "headers", lookup, report);
    let [url, method, body] = ["url", "method", "body"]
        .map(|key| fields.get(key, report).map(|node| data::fill(node, lookup, report)));
    let id = fields.text("webhook_id", report);
    if url.is_none() && id.is_none() {
        report.add(Code::MissingKey, span, "a webhook needs `url` or `webhook_id`");
        return None;
    }
    let is_whole = |url: &Node| !url.spelling().is_some_and(|url| url.starts_with('/'));
    let id = id.filter(|_| !url.as_ref().is_some_and(is_whole));
    if let Some(id) = &id {
        refuse_unless_plain(id, report)?;
    }
    let url = url.or_else(|| Some(Name::new("", span).write()));
    // The service would take a method, a body or a timeout that is not listed from the pipeline.
    let usual = if id.is_some() { Content::Null } else { Content::Text("GET".into()) };
    let method = method.or(Some(Node { content: usual, span }));
    let body = body.or(Some(Node { content: Content::Null, span }));
    let timeout = timeout.map(|timeout| Node { span: timeout.span, ..timeout.write() });
    let optional = id.is_some();
    let input = [
        ("connection", id.map(|id| id.write())),
        ("url", url),
        ("method", method),
        ("query", query),
        ("headers", headers),
        ("data", body),
        ("timeout", timeout),
    ];
    let input = input.into_iter().filter_map(|(name, value)| Some((Name::new(name, span), value?))).collect();
    let invoke = Invoke { service: Name::new(WEBHOOK_SERVICE, span), input, optional, ..Invoke::default() };
    let result = [("status", "status"), ("headers", "headers"), ("body", "json ?? body")]
        .map(|(name, value)| (Name::new(name, span), write::computed(value, span)));
    let call = guarded(invoke, None, &text!("{ANSWER}.json"), handlers, span);
    Some(vec![call, data::replace(Node { content: Content::Mapping(result.into()), span })])
}

/// The call with its retries. Custom errors are looked for in `output`, an expression over [`ANSWER`].
fn guarded(
    mut invoke: Invoke,
    timeout: Option<weir_model::Duration>,
    output: &str,
    handlers: &Handlers,
    span: Span,
) -> Step {
    let exceptions: Vec<Text> = handlers.exceptions().map(|exception| exception.is_in(output)).collect();
    let target = if exceptions.is_empty() { "$" } else { ANSWER };
    invoke.output = Some(Entries(vec![(Name::new("$", span), Name::new(target, span))]));
    let mut step = Step::new(invoke, span);
    step.common.timeout = timeout;
    if !exceptions.is_empty() {
        // The pipeline must stay as it is until the output has passed, since a retry starts from it.
        let variables = Entries(vec![(Name::new(ANSWER, span), Node { content: Content::Null, span })]);
        let steps =
            vec![step, raise_custom(&exceptions, output, span), data::replace(write::computed(ANSWER, span))];
        step = Step::new(Scope { variables, steps, ..Scope::default() }, span);
    }
    step.common.retry = handlers.retries();
    step
}

fn raise_custom(exceptions: &[Text], output: &str, span: Span) -> Step {
    let [code, message] = ["error_code", "error_message"]
        .map(|member| Some(Template(Name::new(text!("${{{output}.{member} ?? 'Error.Custom'}}"), span))));
    let mut step = Step::new(Throw { code, message, data: None }, span);
    step.common.condition = Some(Expression(Name::new(exceptions.join(" || "), span)));
    step
}
