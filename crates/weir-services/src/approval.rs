//! `system.approval`: a question that a person answers by a link. A server makes the link and shows its page.

use weir_model::{Input, Origin, Output, Role, Type};
use weir_value::{Duration, Fault, Object, Result, Text, Value, text};

use crate::Reply;
use crate::builtin::Builtin;

const CHOICES: usize = 20;
const LABEL_BYTES: usize = 200;
const LIFETIME: Duration = Duration::from_hours(7 * 24);

pub(crate) static LINK: Builtin = Builtin::new(
    Question::SERVICE,
    "Makes a link at which a person answers a question, once. The answer comes to the run as a signal, with \
     `choice`, `comment`, `recipient` and `time`. See [Approvals](approvals.md).",
)
.takes(&[
    Input::required("signal", Type::Text, "The name under which a `receive` gets the answer.")
        .never_automatic(),
    Input::required("question", Type::Text, "The page's heading.").never_automatic(),
    Input::optional("details", Type::Object, "Labels with their values, shown below it.").never_automatic(),
    Input::optional("choices", Type::List, "The labels of its buttons. Default: `[Approve, Reject]`.")
        .never_automatic(),
    Input::optional("recipient", Type::Any, "Who gets this link. It comes back with the answer.")
        .never_automatic(),
    Input::optional("validFor", Type::Any, "How long the link works. Default: `7d`.").never_automatic(),
])
.gives(&[Output::new("link", Origin::Host, "The address. Without a server it is one that leads nowhere.")])
.example("signal: decided\nquestion: Refund 120 EUR?\nvalidFor: 3d")
.role(Role::Inward)
.performed_by(|_, request| {
    Reply::Now(Question::read(&request.input).map(|_| Question::results("https://approval.invalid/".into())))
});

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub signal: Text,
    pub text: Text,
    pub details: Vec<(Text, Text)>,
    pub choices: Vec<Text>,
    pub recipient: Value,
    pub valid_for: Duration,
}

impl Question {
    pub const SERVICE: &str = "system.approval:Link";

    /// From the input of a call.
    pub fn read(input: &Object) -> Result<Self> {
        let given = |name| input.get(name).unwrap_or(Value::NULL);
        let details = given("details").as_object().into_iter().flat_map(Object::iter);
        let valid_for = input.get("validFor").map_or(Ok(LIFETIME), Value::to_duration);
        Ok(Self {
            signal: label(given("signal"), "`signal`")?,
            text: given("question").to_text()?,
            details: details
                .map(|(name, value)| Ok((name.clone(), value.to_text()?)))
                .collect::<Result<_>>()?,
            choices: choices(given("choices"))?,
            recipient: given("recipient").clone(),
            valid_for: valid_for.map_err(|fault| Fault::input(text!("`validFor`: {}", fault.message())))?,
        })
    }

    pub fn results(link: Text) -> Object {
        Object::from_iter([("link", link)])
    }
}

fn choices(given: &Value) -> Result<Vec<Text>> {
    match given.as_list() {
        None => Ok(vec!["Approve".into(), "Reject".into()]),
        Some(choices) if (1..=CHOICES).contains(&choices.len()) => {
            choices.iter().map(|choice| label(choice, "each of the `choices`")).collect()
        }
        Some(_) => Err(Fault::input(text!("`choices` must have 1 to {CHOICES} items"))),
    }
}

/// A browser changes the line breaks in what it sends back.
fn label(given: &Value, what: &str) -> Result<Text> {
    let is_fit = |label: &Text| (1..=LABEL_BYTES).contains(&label.len()) && !label.contains(char::is_control);
    let label = Some(given.to_text()?).filter(is_fit);
    label.ok_or_else(|| Fault::input(text!("{what} must be one line of 1 to {LABEL_BYTES} bytes")))
}
