//! What stages mean, as a recursive walk. One stage runs at a time, so there is only one order.

use std::ops::Range;

use weir_engine::Ending;
use weir_value::{Value, object};

use crate::dice::Dice;
use crate::project::Project;
use crate::sim::Sim;

const GRAPHS: u64 = 300;
const INPUTS: usize = 8;
/// The length of the input's list of Booleans, which all conditions read.
const TRUTHS: usize = 17;
/// A stage's condition is the call that takes its position in milliseconds. Its work takes this more.
const WORK: usize = 1000;

struct Stage {
    parents: Vec<usize>,
    is_else: bool,
    condition: Option<Condition>,
    /// What it may leave after its work.
    exit: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Expression,
    Call,
}

enum Part {
    Level(Range<usize>),
    /// With its number of items.
    Loop(usize, Vec<Self>),
}

#[derive(Default)]
struct Graph {
    stages: Vec<Stage>,
    last_level: Range<usize>,
    levels_yaml: Vec<String>,
    loops_yaml: Vec<String>,
}

impl Graph {
    fn add_parts(&mut self, dice: &mut Dice, depth: usize) -> Vec<Part> {
        let count = if depth == 0 { 2 } else { 1 } + dice.below(2);
        let part = |_| match depth < 3 && dice.one_in(3) {
            true => self.add_loop(dice, depth),
            false => self.add_level(dice, depth),
        };
        (0..count).map(part).collect()
    }

    fn add_loop(&mut self, dice: &mut Dice, depth: usize) -> Part {
        let (items, first, position) =
            (dice.pick(&[0, 1, 2, 3, 3]), self.stages.len(), self.loops_yaml.len());
        let parts = self.add_parts(dice, depth + 1);
        let last = self.stages.len() - 1;
        let yaml = format!("{{from: S{first}, to: S{last}, in: '${{range({items})}}', item: i{depth}}}");
        self.loops_yaml.insert(position, yaml);
        Part::Loop(items, parts)
    }

    fn add_level(&mut self, dice: &mut Dice, depth: usize) -> Part {
        let level = self.stages.len()..self.stages.len() + 1 + dice.below(5);
        for _ in level.clone() {
            self.stages.push(Stage {
                parents: self.last_level.clone().filter(|_| dice.one_in(3)).collect(),
                is_else: dice.one_in(3),
                condition: dice.pick(&[
                    None,
                    None,
                    Some(Condition::Expression),
                    Some(Condition::Call),
                    Some(Condition::Call),
                ]),
                exit: (depth > 0 && dice.one_in(5)).then(|| dice.pick(&["pass", "loop"])),
            });
        }
        let stages: Vec<_> = level.clone().map(|id| self.stage_yaml(id)).collect();
        self.levels_yaml.push(format!("[{}]", stages.join(",\n    ")));
        self.last_level = level.clone();
        Part::Level(level)
    }

    fn stage_yaml(&self, id: usize) -> String {
        let Stage { parents, is_else, condition, exit } = &self.stages[id];
        let truth = |at| format!("truths[({at} + (i0 ?? 0) + (i1 ?? 0) + (i2 ?? 0)) % {TRUTHS}]");
        let call = |name, takes| {
            let input = format!("{{takes: {takes}, say: '${{{}}}'}}", truth(id));
            format!("{{name: {name}{id}, type: invoke, service: Call, input: {input}}}")
        };
        let condition = match condition {
            None => String::new(),
            Some(Condition::Expression) => format!("condition: '{}', ", truth(id)),
            Some(Condition::Call) => format!("condition: {}, ", call("c", id)),
        };
        let exit = exit.map(|from| format!(", {{type: exit, from: {from}, condition: '{}'}}", truth(id + 1)));
        let after = parents.iter().map(|parent| format!("S{parent}")).collect::<Vec<_>>().join(", ");
        let steps = call("w", WORK + id) + &exit.unwrap_or_default();
        format!("{{name: S{id}, after: [{after}], else: {is_else}, {condition}steps: [{steps}]}}")
    }

    fn flow(&self) -> String {
        let (loops, levels) = (self.loops_yaml.join(", "), self.levels_yaml.join(",\n   "));
        format!("steps: [{{type: stages, loops: [{loops}], levels: [\n   {levels}]}}]")
    }
}

/// The stages of a level that ran. `None` before the first.
type Ran = Option<Vec<usize>>;

struct Model<'m> {
    stages: &'m [Stage],
    truths: &'m [bool],
    /// The sum of the current items.
    shift: usize,
    calls: Vec<usize>,
    trace: Vec<String>,
}

/// The conditions that have been evaluated in one pass over a level.
#[derive(Default)]
struct Evaluated {
    all: Vec<usize>,
    unrecorded: Vec<usize>,
}

impl Model<'_> {
    /// The error is what an `exit` leaves.
    fn parts(&mut self, parts: &[Part], mut ran: Ran) -> Result<(), &'static str> {
        for part in parts {
            ran = match part {
                Part::Level(level) => Some(self.level(&self.live(level, &ran))?),
                Part::Loop(items, inner) => {
                    let shift = self.shift;
                    for item in 0..*items {
                        self.shift = shift + item;
                        if self.parts(inner, ran.clone()) == Err("loop") {
                            break;
                        }
                    }
                    self.shift = shift;
                    self.behind(inner, ran)
                }
            };
        }
        Ok(())
    }

    /// As if every condition had been true.
    fn behind(&self, parts: &[Part], ran: Ran) -> Ran {
        parts.iter().fold(ran, |ran, part| match part {
            Part::Level(level) => Some(self.live(level, &ran)),
            Part::Loop(_, inner) => self.behind(inner, ran),
        })
    }

    fn live(&self, level: &Range<usize>, ran: &Ran) -> Vec<usize> {
        let is_parent = |id: usize, of: usize| {
            self.stages[of].parents.is_empty() || self.stages[of].parents.contains(&id)
        };
        level
            .clone()
            .filter(|&id| ran.as_ref().is_none_or(|ran| ran.iter().any(|&other| is_parent(other, id))))
            .collect()
    }

    fn level(&mut self, live: &[usize]) -> Result<Vec<usize>, &'static str> {
        let (mut ran, mut evaluated) = (Vec::new(), Evaluated::default());
        for &id in live {
            let stage = &self.stages[id];
            let runs = (!stage.is_else || self.has_no_true_rival(id, live, &mut evaluated))
                && (stage.condition.is_none() || self.evaluate(id, &mut evaluated));
            self.record(&mut evaluated, &[id]);
            if runs {
                ran.push(id);
                self.calls.push(WORK + id);
                self.trace.push(format!("w{id}"));
                if let Some(left) = stage.exit.filter(|_| self.truth(id + 1)) {
                    self.record(&mut evaluated, live);
                    return Err(left);
                }
            }
        }
        Ok(ran)
    }

    fn has_no_true_rival(&mut self, id: usize, live: &[usize], evaluated: &mut Evaluated) -> bool {
        let stages = self.stages;
        let conditional = live.iter().copied().filter(|&other| stages[other].condition.is_some());
        let (mut else_ifs, plain): (Vec<_>, Vec<_>) = conditional.partition(|&other| stages[other].is_else);
        else_ifs.retain(|&other| other < id || stages[id].condition.is_none());
        let rivals = [plain, else_ifs].concat();
        let (known, outstanding): (Vec<_>, Vec<_>) =
            rivals.into_iter().partition(|rival| evaluated.all.contains(rival));
        if known.iter().any(|&rival| self.truth(rival))
            || outstanding.iter().any(|&rival| self.evaluate(rival, evaluated))
        {
            return false;
        }
        self.record(evaluated, &outstanding);
        true
    }

    fn evaluate(&mut self, id: usize, evaluated: &mut Evaluated) -> bool {
        if !evaluated.all.contains(&id) {
            evaluated.all.push(id);
            if self.stages[id].condition == Some(Condition::Call) {
                self.calls.push(id);
                evaluated.unrecorded.push(id);
            }
        }
        self.truth(id)
    }

    fn record(&mut self, evaluated: &mut Evaluated, stages: &[usize]) {
        let due = stages.iter().filter(|id| evaluated.unrecorded.contains(id));
        self.trace.extend(due.map(|id| format!("c{id}")));
        evaluated.unrecorded.retain(|id| !stages.contains(id));
    }

    fn truth(&self, at: usize) -> bool {
        self.truths[(at + self.shift) % TRUTHS]
    }
}

#[test]
fn stages_call_and_trace_in_the_order_of_the_model() {
    let mut reordered = 0;
    for seed in 0..GRAPHS {
        let (mut dice, mut graph) = (Dice(seed), Graph::default());
        let parts = graph.add_parts(&mut dice, 0);
        let flow = graph.flow();
        let program =
            Project::parse(&[&flow]).compile().unwrap_or_else(|errors| panic!("{errors} in\n{flow}"));
        for input in 0..INPUTS {
            let truths: Vec<_> = (0..TRUTHS).map(|_| dice.one_in(2 + input % 3)).collect();
            let (calls, trace) = Default::default();
            let mut model = Model { stages: &graph.stages, truths: &truths, shift: 0, calls, trace };
            model.parts(&parts, None).unwrap();

            let given = object! {"truths" => truths.iter().copied().map(Value::from).collect::<Vec<_>>()};
            let record = Sim { input: given, reloads: input == 0, ..Sim::new(&program) }.run();
            let takes = |call: &weir_engine::Call| call.input.get("takes")?.to_duration().ok();
            let calls: Vec<_> =
                record.calls().filter_map(takes).map(|takes| takes.as_millis() as usize).collect();
            let invoked = record.trace().filter(|step| step.type_name == "invoke");
            let trace: Vec<_> = invoked.map(|step| step.place.label().to_string()).collect();
            assert!(matches!(record.ending, Ending::Succeeded(_)), "{:?} in\n{flow}", record.ending);
            assert_eq!((&calls, &trace), (&model.calls, &model.trace), "seed {seed}, on {truths:?}:\n{flow}");
            reordered += u64::from(
                calls.iter().zip(&trace).any(|(call, name)| name[1..] != (call % WORK).to_string()),
            );
        }
    }
    assert!(reordered > GRAPHS / 5, "only {reordered} runs hold a condition's trace back");
}
