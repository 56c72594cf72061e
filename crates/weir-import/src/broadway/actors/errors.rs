//! Actors that raise errors, and those made to handle them.

use weir_model::step::Branch;
use weir_model::{Code, Content, Name, Node, Step};
use weir_value::{Text, text};

use super::control::{LOG, wait};
use super::flows::invoke_flow;
use super::logic::{equal, not};
use super::texts::{PARAMS, message};
use super::{ActorType, Port, any, built, from_step, number, text};
use crate::broadway::call::{self, Built, Call, assign, throw, when};
use crate::broadway::diagram::{Actor, Role};
use crate::broadway::java;
use crate::broadway::project::flow_id;
use crate::broadway::term::{Cast, Kind, Term};
use crate::broadway::variables::Purpose;

/// The input on which a handler gets the error.
pub(in crate::broadway) const PORT: &str = "error";

const MESSAGE: Port = text("message");
const TESTED: &[Port] = &[any("condition"), MESSAGE];
const OBJECT: &[Port] = &[any("object"), MESSAGE];
const EQUALS: &[Port] = &[any("expected"), any("actual"), number("delta"), MESSAGE];
const NOT_EQUALS: &[Port] = &[any("unexpected"), any("actual"), number("delta"), MESSAGE];

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("Fail", &[MESSAGE, PARAMS], &[]).with_dynamic_inputs().built(|call| {
        let message = message(call);
        call.add_own(throw("failed", &message, call.span));
        Ok(())
    }),
    ActorType::new("assertTrue", TESTED, &[]).built(|call| assert(call, |call| call.input("condition"))),
    ActorType::new("assertFalse", TESTED, &[])
        .built(|call| assert(call, |call| not(&call.input("condition")))),
    ActorType::new("assertNull", OBJECT, &[])
        .built(|call| assert(call, |call| call.fill("isNull(#object)", Kind::Boolean))),
    ActorType::new("assertNotNull", OBJECT, &[])
        .built(|call| assert(call, |call| call.fill("!isNull(#object)", Kind::Boolean))),
    ActorType::new("assertEquals", EQUALS, &[]).built(|call| assert(call, |call| is_near(call, "expected"))),
    ActorType::new("assertNotEquals", NOT_EQUALS, &[])
        .built(|call| assert(call, |call| not(&is_near(call, "unexpected")))),
    ActorType::new("ErrorHandler", &[any("config"), any(PORT)], &[from_step("result", Kind::Any)])
        .with_dynamic_inputs()
        .built(handle),
    ActorType::new(
        "ErrorFields",
        &[any(PORT)],
        &[
            built("result", |_| Term::of(true)),
            built("message", |call| field(call, "message", "$$.error.message")),
            built("error", |call| call.input(PORT)),
            built("errorCode", |call| field(call, "className", "$$.error.code")),
            built("flow", |call| field(call, "flow", "$$.flow.name")),
            built("stage", |call| field(call, "stage", &stage_name(call).code)),
            built("actor", |call| field(call, "actor", "$$.error.via")),
            built("inputs", |call| field(call, "inputs", "null")),
            built("additional", |call| field(call, "additional", "$$.error.data")),
            built("attempt", |call| field(call, "attempt", "$$.step.attempt")),
        ],
    ),
];

fn assert(call: &mut Call<'_, '_, '_>, test: fn(&mut Call<'_, '_, '_>) -> Term) -> Built {
    let (test, passed) = (test(call), call.variable(Purpose::Shared("passed")));
    call.add_own(assign([(passed.clone(), test)], call.span));
    let lead = match call.input("message").as_text() {
        Some("") => text!("`{}` does not hold", call.actor.name),
        _ => text!("{}: ", call.actor.name),
    };
    let message = Term::template(&[Term::of(lead), call.uncast("message")]);
    call.add(when(&not(&Term::any(passed)), throw("assertion", &message, call.span)));
    Ok(())
}

fn is_near(call: &mut Call<'_, '_, '_>, other: &str) -> Term {
    let (actual, other, delta) = (call.input("actual"), call.input(other), call.input("delta"));
    if delta.as_integer() == Some(0) {
        return equal(actual, other);
    }
    let [actual, other] = [actual, other].map(|side| side.cast(Cast::Number).operand());
    Term::new(text!("abs({actual} - {other}) <= {}", delta.operand()), Kind::Boolean)
}

fn stage_name(call: &Call<'_, '_, '_>) -> Term {
    Term::of(&call.flow.diagram.stage_of(call.position).name.value)
}

/// The error that is being handled, as Broadway describes it.
pub(in crate::broadway) fn description(call: &Call<'_, '_, '_>) -> Term {
    let members = [
        ("message", Term::any("$$.error.message")),
        ("actor", Term::any("$$.error.via")),
        ("stage", stage_name(call)),
        ("className", Term::any("$$.error.code")),
        ("rootClassName", Term::any("$$.error.code")),
    ];
    Term::object(&members.map(|(name, value)| (name.into(), value)), call.span)
}

fn field(call: &mut Call<'_, '_, '_>, name: &str, in_handler: &str) -> Term {
    match call.actor.role {
        Role::Handler(_) => Term::any(in_handler),
        _ => call.input(PORT).member(name),
    }
}

/// One entry of an `ErrorHandler`'s `config`.
struct Rule<'a>(&'a Node);

impl Rule<'_> {
    fn of(actor: &Actor) -> impl Iterator<Item = Rule<'_>> {
        let config = actor.fixed("config").filter(|_| actor.is("ErrorHandler"));
        let rules = if let Some(Content::List(rules)) = config.map(|config| &config.content) {
            &rules[..]
        } else {
            &[]
        };
        rules.iter().map(Rule)
    }

    fn action(&self, name: &str) -> Option<&Node> {
        self.0.get("actions")?.get(name)
    }

    fn does(&self, name: &str) -> bool {
        self.action(name).is_some_and(|flag| flag.to_value().is_true())
    }

    fn count(&self, name: &str) -> Option<i64> {
        self.action(name)?.to_value().to_number()?.as_i64()
    }

    fn flow(&self) -> Option<Text> {
        flow_id(self.action("flowName")?)
    }

    /// `None` if it is for an exception that Weir never raises.
    fn test(&self, call: &mut Call<'_, '_, '_>) -> Option<Term> {
        let class = self.0.get("exceptionKey").and_then(Node::spelling).unwrap_or_default();
        if !matches!(
            class.as_str(),
            "" | "java.lang.Exception" | "java.lang.RuntimeException" | "java.lang.Throwable"
        ) {
            call.flow.report.add(
                Code::NoEffect,
                class.span,
                text!("this rule never applies, since nothing in Weir raises `{class}`"),
            );
            return None;
        }
        let pattern = self.0.get("conditions").and_then(|conditions| conditions.get("message")?.spelling());
        Some(match pattern.filter(|pattern| !pattern.is_empty()) {
            Some(pattern) => {
                Term::any(text!("matches($$.error.message, {})", java::pattern(Term::of(pattern.value))))
            }
            None => Term::of(true),
        })
    }

    fn answer(&self) -> Term {
        let suppresses = Term::of(self.does("suppress"));
        match self.count("number_of_retries").filter(|&retries| retries > 0) {
            Some(retries) => {
                Term::choose(&Term::any(text!("$$.step.attempt <= {retries}")), Term::of("retry"), suppresses)
            }
            None => suppresses,
        }
    }

    /// What follows the answer, which is in `result`.
    fn steps(&self, call: &mut Call<'_, '_, '_>, result: &Text) -> Result<Vec<Step>, Text> {
        let (mut steps, span) = (Vec::new(), call.span);
        let will_retry = (self.answer().constant.is_none()).then(|| Term::any(text!("{result} == 'retry'")));
        if self.does("log") {
            let line =
                Term::template(&[Term::any("$$.error.via"), Term::of(": "), Term::any("$$.error.message")]);
            let input = [("message".into(), line), ("level".into(), Term::of("error"))];
            steps.push(Step::new(call::invoke(LOG.into(), input, None, span), span));
        }
        if let Some(will_retry) = &will_retry {
            steps.push(when(will_retry, wait(call, &Term::of(self.count("retry_interval").unwrap_or(500)))));
        }
        if let Some(flow) = self.flow() {
            let (mut arguments, answer) = (call.dynamic(), call.variable(Purpose::Shared("answer")));
            arguments.push((PORT.into(), description(call)));
            let is_final = will_retry.as_ref().map_or(Term::of(true), not);
            let verdict = text!("type({answer}.result) == 'boolean' ? {answer}.result : {result}");
            steps.push(when(&is_final, invoke_flow(call, &Term::of(flow), arguments, answer)?));
            steps.push(when(&is_final, assign([(result.clone(), Term::any(verdict))], span)));
        }
        Ok(steps)
    }
}

/// The flows that an `ErrorHandler`'s rules call.
pub(in crate::broadway) fn called_names(actor: &Actor) -> impl Iterator<Item = Text> {
    Rule::of(actor).filter_map(|rule| rule.flow())
}

fn handle(call: &mut Call<'_, '_, '_>) -> Built {
    if call.input("config").constant.is_none_or(|config| config.as_list().is_none() && config.is_true()) {
        return Err("its `config` is not a constant list of rules".into());
    }
    let (result, span) = (call.place("result"), call.span);
    let (mut answers, mut cases) = (Vec::new(), Vec::<(Name, Vec<Step>)>::new());
    for rule in Rule::of(call.actor).filter(|_| matches!(call.actor.role, Role::Handler(_))) {
        let Some(test) = rule.test(call) else { continue };
        let case = if test.constant.is_some() { "$default".into() } else { test.code.clone() };
        if cases.iter().all(|(earlier, _)| earlier.value != case && earlier.value != "$default") {
            cases.push((Name::new(case, span), rule.steps(call, &result)?));
            answers.push((test, rule.answer()));
        }
    }
    let answer = answers
        .into_iter()
        .rfold(Term::of(false), |otherwise, (test, answer)| Term::choose(&test, answer, otherwise));
    call.note_output("result", &answer);
    call.add_own(assign([(result, answer)], span));
    while cases.pop_if(|(_, steps)| steps.is_empty()).is_some() {}
    match &mut cases[..] {
        [] => {}
        [(case, steps)] if case.value == "$default" => call.work.steps.append(steps),
        _ => call.add(Step::new(Branch { switch: None, cases: cases.into_iter().collect() }, span)),
    }
    Ok(())
}
