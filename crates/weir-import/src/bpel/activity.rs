//! Which step each activity becomes, and the activities that only order others.

use weir_model::step::{
    self as steps, Branch, Exit, ExitFrom, Kind, Map, Parallel, Repeat, Scope, Sequence, Wait,
};
use weir_model::{Duration, Entries, Expression, Step, Template};
use weir_value::{Text, text};
use weir_xml::Node;

use super::element::{Element, own_text};
use super::faults::{failing, fatal_catch};
use super::links::Link;
use super::names::Sort;
use super::scope::Parts;
use super::translator::{Translator, description, name, spliced, step, template};

impl<'a> Translator<'a, '_> {
    pub(super) fn activity(&mut self, node: Node<'a>) -> Step {
        let step = self.own_step(node).unwrap_or_else(|| step(Map::default(), node));
        self.with_standard_parts(step, node)
    }

    /// What any activity can have: a name, a description and links.
    pub(super) fn with_standard_parts(&mut self, mut step: Step, node: Node<'a>) -> Step {
        let is_named = !node.word("name").is_empty() || self.links.ends.contains(&node);
        step.common.name = is_named.then(|| self.step_name(node));
        step.common.description = description(node);
        step.common.suppress_join_failure = node.flag("suppressJoinFailure");
        step.common.join = node.child("targets").and_then(|targets| self.join(node, targets));
        for source in node.listed("sources", "source") {
            let condition =
                source.child("transitionCondition").and_then(|condition| self.condition(condition));
            self.transitions.extend(self.links.of_sources.get(&source).copied().zip(condition));
        }
        step
    }

    /// The activities in `node`, in order.
    pub(super) fn body(&mut self, node: Node<'a>) -> Vec<Step> {
        node.activities().map(|activity| self.activity(activity)).collect()
    }

    fn own_step(&mut self, node: Node<'a>) -> Option<Step> {
        let kind: Kind = match node.local() {
            "assign" => return Some(self.assign(node)),
            "validate" => return Some(self.validate(node)),
            "receive" => return self.receive(node),
            "pick" => return self.pick(node),
            "reply" => return self.reply(node),
            "invoke" => return Some(self.invoke(node)),
            "scope" => return Some(self.scope(node)),
            "forEach" => return self.for_each(node),
            "throw" => self.throw(node)?.into(),
            "rethrow" => self.rethrow(node)?.into(),
            "compensate" | "compensateScope" => self.compensate(node)?,
            "exit" => exit("the process has exited", node).into(),
            "sequence" => Sequence { steps: self.body(node), ..Sequence::default() }.into(),
            "flow" => self.flow(node).into(),
            "if" => self.branch(node).into(),
            "while" | "repeatUntil" => self.repeat(node).into(),
            "wait" => self.time(node)?.into(),
            _ => Map::default().into(),
        };
        Some(step(kind, node))
    }

    pub(super) fn scope(&mut self, node: Node<'a>) -> Step {
        self.open_frame(node, node == self.process);
        self.close_scope(node, Parts::default())
    }

    fn flow(&mut self, node: Node<'a>) -> Parallel {
        // A fault that exits must do so before it terminates the other branches, which would run their handlers.
        let guarded = |branch| match fatal_catch(node) {
            Some(fatal) => {
                step(Scope { steps: vec![branch], catches: vec![fatal], ..Scope::default() }, node)
            }
            None => branch,
        };
        let steps = self.body(node).into_iter().map(guarded).collect();
        let links = self.links.by_flow.remove(&node).unwrap_or_default().into_iter().map(
            |Link { declaration, from, to }| steps::Link {
                name: declaration.map(|link| name(self.words.word(Sort::Link, link.word("name")), link)),
                from: self.step_name(from),
                to: self.step_name(to),
                condition: declaration.and_then(|link| self.transitions.remove(&link)),
            },
        );
        Parallel { steps, links: links.collect(), ..Parallel::default() }
    }

    fn join(&mut self, activity: Node<'a>, targets: Node<'a>) -> Option<Expression> {
        let incoming: Vec<_> = targets.all("target").map(|target| target.word("linkName")).collect();
        let Some(condition) = targets.child("joinCondition") else {
            let words = || incoming.iter().map(|link| self.words.word(Sort::Link, link)).collect::<Vec<_>>();
            return self
                .links
                .held_back
                .contains(&activity)
                .then(words)
                .map(|words| Expression(name(words.join(" || "), targets)));
        };
        let (written, mut logic) = (own_text(condition), Text::new());
        self.report_path(condition, &written)?;
        let mut rest = written.as_str();
        while !rest.is_empty() {
            let is_in_name = |character: char| character.is_alphanumeric() || "$_-.".contains(character);
            let length = rest
                .find(|character| !is_in_name(character))
                .unwrap_or(rest.len())
                .max(rest.ceil_char_boundary(1));
            let (token, after) = rest.split_at(if rest.starts_with("!=") { 2 } else { length });
            rest = after.trim_start();
            logic.push_str(&match token {
                _ if let Some(link) = token.strip_prefix('$').filter(|link| incoming.contains(link)) => {
                    self.words.word(Sort::Link, link)
                }
                "true" | "false"
                    if let Some((_, after)) =
                        rest.strip_prefix('(').and_then(|call| call.split_once(')')) =>
                {
                    rest = after.trim_start();
                    token.into()
                }
                "boolean" if rest.starts_with('(') => Text::new(),
                "not" => "!".into(),
                "and" => " && ".into(),
                "or" => " || ".into(),
                "=" => " == ".into(),
                "!=" => " != ".into(),
                "(" | ")" => token.into(),
                _ => {
                    let message = text!(
                        "a join condition may use only logic and the links into its activity, not `{token}`"
                    );
                    return self.refuse(condition, "SA00073", message);
                }
            });
        }
        Some(Expression(name(logic, condition)))
    }

    fn branch(&mut self, node: Node<'a>) -> Branch {
        let mut cases = Entries::<Vec<Step>>::default();
        for case in [node].into_iter().chain(node.all("elseif")) {
            let Expression(mut key) =
                case.child("condition").and_then(|condition| self.condition(condition)).unwrap_or_default();
            // A case that repeats an earlier condition never runs, but links may leave it.
            while cases.names().any(|earlier| *earlier == key.value) {
                key.value = text!("({key})");
            }
            cases.0.push((key, self.body(case)));
        }
        cases
            .0
            .extend(node.child("else").map(|otherwise| (name("$default", otherwise), self.body(otherwise))));
        Branch { switch: None, cases }
    }

    fn repeat(&mut self, node: Node<'a>) -> Repeat {
        let condition = node.child("condition").and_then(|condition| self.condition(condition));
        let (while_true, until) = if node.local() == "while" { (condition, None) } else { (None, condition) };
        Repeat { while_true, until, steps: self.body(node), ..Repeat::default() }
    }

    /// The `for` or `until` of a `wait` or an `onAlarm`.
    pub(super) fn time(&mut self, node: Node<'a>) -> Option<Wait> {
        match (node.child("for"), node.child("until")) {
            (Some(duration), None) => Some(Wait { duration: Some(self.duration(duration)?), time: None }),
            (None, Some(deadline)) => {
                let time = Template(spliced(&self.typed(deadline, "dateTime")?, deadline));
                Some(Wait { duration: None, time: Some(time) })
            }
            _ => self.refuse(node, "", text!("<{}> needs either <for> or <until>", node.local())),
        }
    }

    pub(super) fn duration(&mut self, node: Node<'a>) -> Option<Duration> {
        Some(Duration(spliced(&self.typed(node, "duration")?, node)))
    }

    pub(super) fn interval(&mut self, node: Node<'a>) -> Option<Duration> {
        let every = self.typed(node, "duration")?;
        let refusal = failing("invalidExpressionValue", "<repeatEvery> must be longer than 0");
        Some(Duration(spliced(&text!("{every} > 0 ? {every} : {refusal}"), node)))
    }
}

pub(super) fn exit(message: &str, node: Node<'_>) -> Exit {
    Exit { from: ExitFrom::Run, signal: None, message: Some(template(message, node)) }
}
