//! What a case expects, held against what its run has done.

use weir_engine::{Ending, Reply, StepStatus};
use weir_model::case::{self, Status};
use weir_model::{Code, Content, Name, Node, Span, Spanned};
use weir_services::LogLine;
use weir_value::{Duration, List, Object, Text, Time, Value, object, text};

use crate::Problem;
use crate::mock::{Made, Selector};
use crate::pattern::Pattern;
use crate::reader::Reader;
use crate::rehearsal::Outcome;
use crate::sandbox::Sandbox;
use crate::steps::Selection;

const STATUSES: [StepStatus; 4] =
    [StepStatus::Succeeded, StepStatus::Failed, StepStatus::Skipped, StepStatus::Cancelled];

pub(crate) struct Expectations {
    status: Status,
    output: Option<Pattern>,
    code: Option<Name>,
    error: Option<Pattern>,
    reply: Option<Pattern>,
    replies: Option<Pattern>,
    path: Vec<Named>,
    fates: Vec<(Named, Fate)>,
    calls: Vec<Calls>,
    state: Option<Pattern>,
    files: Vec<(Name, Pattern)>,
    logs: Vec<Name>,
    took: Option<Spanned<Duration>>,
}

/// Steps, with the name by which they were found.
type Named = (Name, Selection);

enum Fate {
    Times(usize),
    EndsAs(StepStatus),
}

struct Calls {
    selector: Selector,
    times: Option<Pattern>,
    input: Option<Pattern>,
    inputs: Option<Pattern>,
    records: Option<Pattern>,
    at: Option<Vec<Duration>>,
}

impl Reader<'_> {
    /// `span` is the case's.
    pub(crate) fn expectations(&mut self, expect: &case::Expect, span: Span) -> Expectations {
        let implied = if expect.error.is_some() { Status::Failed } else { Status::Succeeded };
        let status = expect.status.unwrap_or(implied);
        for (key, given, needed) in
            [("output", &expect.output, Status::Succeeded), ("error", &expect.error, Status::Failed)]
        {
            if let Some(given) = given.as_ref().filter(|_| status != needed) {
                self.report.add(
                    Code::Conflict,
                    given.span,
                    text!("a run has an `{key}` only if it has {}", needed.word()),
                );
            }
        }
        let code = expect.error.as_ref().and_then(Node::spelling);
        let reply = |is_list| {
            expect.reply.as_ref().filter(move |reply| matches!(reply.content, Content::List(_)) == is_list)
        };
        let mut fates: Vec<_> = expect.never.iter().map(|name| (self.named(name), Fate::Times(0))).collect();
        fates.extend(expect.steps.iter().map(|(name, fate)| (self.named(name), self.fate(fate))));
        expect.files.iter().for_each(|(name, _)| self.check_sandboxed(name));
        Expectations {
            status,
            output: expect.output.as_ref().map(|output| self.pattern(output)),
            error: expect.error.as_ref().filter(|_| code.is_none()).map(|error| self.pattern(error)),
            code,
            reply: reply(false).map(|reply| self.pattern(reply)),
            replies: reply(true).map(|replies| self.pattern(replies)),
            path: expect.path.iter().map(|name| self.named(name)).collect(),
            fates,
            calls: expect.calls.iter().map(|calls| self.calls(calls, span)).collect(),
            state: expect.state.as_ref().map(|state| self.pattern(state)),
            files: expect.files.iter().map(|(name, content)| (name.clone(), self.pattern(content))).collect(),
            logs: expect.logs.clone(),
            took: expect.took.as_ref().map(|took| Spanned::new(self.duration(took), took.0.span)),
        }
    }

    fn named(&mut self, name: &Name) -> Named {
        (name.clone(), self.steps_called(name))
    }

    fn fate(&mut self, written: &Name) -> Fate {
        let status = STATUSES.into_iter().find(|status| status.name() == written.value).map(Fate::EndsAs);
        status.or(written.parse().ok().map(Fate::Times)).unwrap_or_else(|| {
            let message = text!("`{written}` is neither a count nor the way in which a step ends");
            self.report.add_unknown(Code::UnknownChoice, written, message, STATUSES.map(StepStatus::name));
            Fate::Times(0)
        })
    }

    fn calls(&mut self, calls: &case::Calls, span: Span) -> Calls {
        let selector = self.selector([&calls.step, &calls.service], &calls.when, span);
        Calls {
            times: calls.times.as_ref().map(|times| self.pattern(times)),
            input: calls.input.as_ref().map(|input| self.input_pattern(&selector, input)),
            inputs: calls.inputs.as_ref().map(|inputs| self.pattern(inputs)),
            records: calls.records.as_ref().map(|records| self.pattern(records)),
            at: calls.at.as_ref().map(|times| times.iter().map(|at| self.duration(at)).collect()),
            selector,
        }
    }
}

impl Expectations {
    pub(crate) fn judge(
        &self,
        outcome: &Outcome,
        started: Time,
        logs: &[LogLine],
        sandbox: Option<&Sandbox>,
    ) -> Vec<Problem> {
        // All else follows from the way in which it ended.
        if let Some(problem) = self.judge_status(outcome) {
            return vec![problem];
        }
        let mut problems = Vec::from_iter(self.judge_ending(outcome));
        let replies: List = outcome.replies.iter().map(describe_reply).collect();
        problems.extend(self.reply.as_ref().and_then(|reply| reply.judge("reply", &replies.first().into())));
        problems.extend(self.replies.as_ref().and_then(|all| all.judge("reply", &replies.into())));
        problems.extend(self.judge_path(outcome));
        problems.extend(self.fates.iter().filter_map(|(steps, fate)| fate.judge(steps, outcome)));
        problems.extend(self.calls.iter().filter_map(|calls| calls.judge(&outcome.calls, started)));
        problems.extend(
            self.state.as_ref().and_then(|state| state.judge("state", &outcome.state.clone().into())),
        );
        problems.extend(self.files.iter().filter_map(|(name, pattern)| match sandbox?.content(name) {
            Ok(content) => pattern.judge(&format!("the file `{name}`"), &content),
            Err(error) => Some(Problem::at(name.span, text!("cannot read `{name}`: {error}"))),
        }));
        let unlogged =
            self.logs.iter().filter(|part| !logs.iter().any(|line| line.message.contains(part.as_str())));
        problems.extend(unlogged.map(|part| Problem::at(part.span, "no line of the log has this")));
        problems.extend(self.took.iter().filter(|took| took.value != outcome.took).map(|took| {
            Problem::at(took.span, text!("the run took {}, not {}", spell(outcome.took), spell(took.value)))
        }));
        problems
    }

    fn judge_status(&self, outcome: &Outcome) -> Option<Problem> {
        let status = status_of(outcome.ending.as_ref());
        let expected = match self.status {
            _ if status == self.status => return None,
            Status::Succeeded => "succeed",
            Status::Failed => "fail",
            Status::Cancelled => "be cancelled",
            Status::Waiting => "be waiting",
        };
        let (found, failure) = match (&outcome.ending, &outcome.awaited_signals[..]) {
            (Some(Ending::Failed(failure)), _) => (text!("has failed"), Some(failure.clone())),
            (Some(Ending::Succeeded(_)), _) => (text!("has succeeded"), None),
            (Some(Ending::Cancelled), _) => (text!("was cancelled"), None),
            (None, []) => (text!("is still waiting"), None),
            (None, signals) => (text!("is still waiting for the signal `{}`", signals.join("` or `")), None),
        };
        Some(Problem { failure, ..Problem::new(text!("the run should {expected}, but {found}")) })
    }

    fn judge_ending(&self, outcome: &Outcome) -> Option<Problem> {
        match outcome.ending.as_ref()? {
            Ending::Succeeded(output) => self.output.as_ref()?.judge("output", output),
            Ending::Failed(failure) => {
                let problem = match &self.code {
                    Some(code) if failure.fault().matches(code) => return None,
                    Some(code) => Problem::at(
                        code.span,
                        text!("the error is `{}`, not `{code}`", failure.fault().code()),
                    ),
                    None => self.error.as_ref()?.judge("error", &failure.to_value())?,
                };
                Some(Problem { failure: Some(failure.clone()), ..problem })
            }
            Ending::Cancelled => None,
        }
    }

    fn judge_path(&self, outcome: &Outcome) -> Option<Problem> {
        let mut ahead = outcome.path.iter();
        let missed = self.path.iter().position(|(_, steps)| !ahead.any(|step| steps.contains(step)))?;
        let (name, steps) = &self.path[missed];
        let message = match outcome.path.iter().any(|step| steps.contains(step)) {
            true => text!("`{name}` has not run after `{}`", self.path[missed - 1].0),
            false => text!("`{name}` has not run"),
        };
        Some(Problem::at(name.span, message))
    }
}

impl Fate {
    fn judge(&self, (name, steps): &Named, outcome: &Outcome) -> Option<Problem> {
        let mut ends =
            outcome.steps.iter().filter(|(step, _)| steps.contains(step)).map(|(_, status)| *status);
        let message = match *self {
            Self::Times(expected) => match outcome.path.iter().filter(|step| steps.contains(step)).count() {
                count if count == expected => return None,
                count => text!("`{name}` has run {}, not {}", times(count), times(expected)),
            },
            Self::EndsAs(expected) => match ends.next_back() {
                Some(last) if last == expected => return None,
                Some(last) => text!("`{name}` has ended as {}, not as {}", last.name(), expected.name()),
                None => text!("`{name}` was never reached, or has not ended"),
            },
        };
        Some(Problem::at(name.span, message))
    }
}

impl Calls {
    fn judge(&self, all: &[Made], started: Time) -> Option<Problem> {
        let picked =
            all.iter().filter_map(|call| self.selector.picks(call).map(|is| is.then_some(call)).transpose());
        let calls: Vec<_> = match picked.collect() {
            Ok(calls) => calls,
            Err(halt) => return Some(*halt),
        };
        let name = &self.selector.label;
        let count = match &self.times {
            Some(times) => times.judge(&format!("the number of calls of `{name}`"), &calls.len().into()),
            None => calls.is_empty().then(|| Problem::at(name.span, text!("`{name}` was never called"))),
        };
        let each = || {
            let subject = |number| format!("in call {number} of `{name}`, input");
            (1..)
                .zip(&calls)
                .find_map(|(number, call)| self.input.as_ref()?.judge(&subject(number), &call.input))
        };
        let inputs = || {
            let inputs = Value::List(calls.iter().map(|call| &call.input).collect());
            self.inputs.as_ref()?.judge(&format!("for `{name}`, inputs"), &inputs)
        };
        let records = || {
            let records = Value::List(calls.iter().flat_map(|call| &call.records).collect());
            self.records.as_ref()?.judge(&format!("for `{name}`, records"), &records)
        };
        let at = || {
            let found: Vec<_> = calls.iter().map(|call| call.at.since(started)).collect();
            let list = |times: &[Duration]| times.iter().map(|&at| spell(at)).collect::<Vec<_>>().join(", ");
            let expected = self.at.as_ref().filter(|expected| **expected != found)?;
            Some(Problem::at(
                name.span,
                text!("`{name}` was called at [{}], not [{}]", list(&found), list(expected)),
            ))
        };
        count.or_else(each).or_else(inputs).or_else(records).or_else(at)
    }
}

pub(crate) fn status_of(ending: Option<&Ending>) -> Status {
    match ending {
        Some(Ending::Succeeded(_)) => Status::Succeeded,
        Some(Ending::Failed(_)) => Status::Failed,
        Some(Ending::Cancelled) => Status::Cancelled,
        None => Status::Waiting,
    }
}

pub(crate) fn describe_reply(Reply { status, headers, body, fault, .. }: &Reply) -> Value {
    let headers: Object = headers.iter().map(|(name, value)| (name.to_lowercase(), value)).collect();
    object! {"status" => *status, "headers" => headers, "body" => body, "fault" => fault.as_ref()}
}

fn times(count: usize) -> Text {
    if count == 1 { "once".into() } else { text!("{count} times") }
}

/// As a file may write it: `1h 30m`.
pub(crate) fn spell(duration: Duration) -> Text {
    const UNITS: [(&str, u128); 6] = [
        ("d", 86_400_000_000),
        ("h", 3_600_000_000),
        ("m", 60_000_000),
        ("s", 1_000_000),
        ("ms", 1000),
        ("us", 1),
    ];
    let mut left = duration.as_micros();
    let part = |(unit, size): (&str, u128)| {
        let count = left / size;
        left %= size;
        (count > 0).then(|| format!("{count}{unit}"))
    };
    if duration.is_zero() {
        "0s".into()
    } else {
        UNITS.into_iter().filter_map(part).collect::<Vec<_>>().join(" ").into()
    }
}
