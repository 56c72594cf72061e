//! Makes a valid flow that always ends, with flows for it to call, from a seed.
//!
//! A new type of step needs a function that writes its keys, and a row in [`STEPS`].

mod shapes;

use crate::dice::Dice;

type Keys = fn(&mut Generator, Within) -> Vec<String>;

/// Each type, how often it is chosen, where it may stand, and its own keys.
const STEPS: &[(&str, usize, Placement, Keys)] = &[
    ("invoke", 8, anywhere, Generator::call),
    ("invoke", 1, anywhere, Generator::compute),
    ("invoke", 2, |within| within.flow + 1 < FLOWS && within.has_room(), Generator::call_flow),
    ("map", 4, anywhere, Generator::map),
    ("script", 1, anywhere, Generator::script),
    ("wait", 2, anywhere, Generator::wait),
    ("receive", 1, anywhere, Generator::receive),
    ("pick", 1, Within::has_room, Generator::pick),
    ("reply", 1, anywhere, Generator::reply),
    ("hold", 1, anywhere, |_, _| vec!["key: \"k${n}\"".into()]),
    ("throw", 1, anywhere, Generator::throw),
    ("exit", 1, anywhere, Generator::exit),
    ("compensate", 5, |within| within.is_after_try, |_, _| Vec::new()),
    ("branch", 2, Within::has_room, Generator::branch),
    ("sequence", 2, Within::has_room, Generator::sequence),
    ("loop", 4, Within::has_room, Generator::each),
    ("repeat", 2, Within::has_room, Generator::repeat),
    ("try", 5, Within::has_room, Generator::attempt),
    ("transaction", 2, Within::has_room, |this, within| this.with_steps(Vec::new(), within)),
    ("scope", 5, Within::has_room, Generator::scope),
    ("states", 2, Within::has_room, Generator::states),
    ("parallel", 3, Within::has_room, Generator::parallel),
    ("stages", 2, Within::has_room, Generator::stages),
    ("stream", 2, Within::has_room, Generator::stream),
    ("emit", 6, |within| within.is_component, Generator::emit),
];

/// Each calls only those after it.
const FLOWS: usize = 3;
const CODES: [&str; 3] = ["http.503", "declined", "timeout"];
const DURATIONS: [&str; 5] = ["1", "5", "10", "20", "\"${n % 3 * 5}\""];

/// The first is the one to run.
pub(crate) fn flows(seed: u64) -> Vec<String> {
    let mut generator = Generator { dice: Dice(seed), steps: 0 };
    (0..FLOWS).map(|flow| generator.flow(flow)).collect()
}

type Placement = fn(Within) -> bool;

fn anywhere(_: Within) -> bool {
    true
}

#[derive(Clone, Copy, Default)]
struct Within {
    flow: usize,
    levels_left: usize,
    is_handler: bool,
    /// In a handler or `finally`.
    is_after_try: bool,
    is_component: bool,
}

impl Within {
    fn has_room(self) -> bool {
        self.levels_left > 0
    }
}

struct Generator {
    dice: Dice,
    steps: usize,
}

/// Flows, lists of steps, and what any step may have.
impl Generator {
    fn flow(&mut self, flow: usize) -> String {
        let within = Within { flow, levels_left: FLOWS + 1 - flow, ..Within::default() };
        let signature = self.dice.pick(&["{}", "{input: {n: int?}}", "{output: {n: int, log: array}}"]);
        let start = "{type: map, set: {n: \"${n ?? 0}\", log: []}}";
        let steps: String = self.several(within).iter().map(|step| format!("  - {step}\n")).collect();
        format!("name: Flow{flow}\npipeline: {signature}\nsteps:\n  - {start}\n{steps}")
    }

    fn several(&mut self, outer: Within) -> Vec<String> {
        let within = Within { levels_left: outer.levels_left - 1, ..outer };
        let count = if self.dice.one_in(20) { 0 } else { 1 + self.dice.below(3) };
        (0..count).map(|_| self.step(within)).collect()
    }

    fn block(&mut self, within: Within) -> String {
        format!("[{}]", self.several(within).join(", "))
    }

    fn step(&mut self, within: Within) -> String {
        let allowed = STEPS.iter().filter(|(_, _, fits, _)| fits(within));
        let weighted: Vec<_> = allowed.flat_map(|row| std::iter::repeat_n(row, row.1)).collect();
        let (type_name, _, _, own_keys) = self.dice.pick(&weighted);
        self.steps += 1;
        let mut keys = vec![format!("type: {type_name}"), format!("name: s{}", self.steps)];
        keys.extend(own_keys(self, within));
        keys.extend(self.policies(within));
        format!("{{{}}}", keys.join(", "))
    }

    fn policies(&mut self, within: Within) -> Vec<String> {
        let levels_left = within.levels_left.clamp(1, 2);
        let undo = Within { levels_left, flow: within.flow, ..Within::default() };
        let policies = [
            self.maybe(6, |this| format!("condition: {}", this.condition())),
            self.maybe(6, |this| format!("timeout: {}", this.dice.pick(&DURATIONS))),
            self.maybe(7, |this| format!("retry: {}", this.retry())),
            self.maybe(5, |this| format!("undo: {}", this.block(undo))),
            self.maybe(9, |_| "checkpoint: true".into()),
        ];
        policies.into_iter().flatten().collect()
    }

    fn retry(&mut self) -> &'static str {
        self.dice.pick(&[
            "{count: 1}",
            "{count: 2, initialInterval: 5, backoffRate: 2, maxInterval: 8}",
            "{count: 2, initialInterval: 10, jitter: true, on: [http.5xx, timeout]}",
            "[{count: 1, on: declined}, {count: 2, initialInterval: 5, when: $$.error.step == $$.error.via}]",
        ])
    }

    fn condition(&mut self) -> &'static str {
        self.dice.pick(&["n % 2 == 0", "n % 3 != 1", "n > 2", "item != 2", "len(log) < 2"])
    }

    /// The keys of one of `catches`.
    fn catch(&mut self, handler: Within) -> String {
        let mut keys = self.one_of(&["", "", "when: $$.error.data == null"]);
        keys.push(format!("on: {}", self.dice.pick(&CODES)));
        self.with_steps(keys, handler).join(", ")
    }

    /// Values of every kind that saving could spoil, and every part of the context.
    fn value(&mut self) -> &'static str {
        self.dice.pick(&[
            "n",
            "[item, index, said]",
            "n / 7 + 123456789012345678901234567890",
            "{z: 1.10, a: [null, true, 'é']}",
            "[uuid(), now()]",
            "$$.step",
            "[$$.error, _error]",
            "[$$.input.n, $$.run, $$.flow]",
        ])
    }

    fn maybe(&mut self, one_in: usize, key: impl FnOnce(&mut Self) -> String) -> Option<String> {
        self.dice.one_in(one_in).then(|| key(self))
    }

    /// One of `choices`, of which an empty one is no key at all.
    fn one_of(&mut self, choices: &[&str]) -> Vec<String> {
        Some(self.dice.pick(choices)).filter(|keys| !keys.is_empty()).map(String::from).into_iter().collect()
    }

    fn with_steps(&mut self, mut keys: Vec<String>, within: Within) -> Vec<String> {
        keys.push(format!("steps: {}", self.block(within)));
        keys
    }
}

/// The keys of each type.
impl Generator {
    fn call(&mut self, _: Within) -> Vec<String> {
        let mut keys = self.one_of(&["", "output: {said: last.said}"]);
        keys.push(format!("service: Call, input: {{say: \"${{{}}}\"}}", self.value()));
        keys
    }

    fn compute(&mut self, _: Within) -> Vec<String> {
        vec!["service: system.math:Divide, input: {num1: 1, num2: \"${n % 4}\"}".into()]
    }

    fn call_flow(&mut self, within: Within) -> Vec<String> {
        let mut keys = self.one_of(&["", "input: {n: 5}", "output: {$: inner}"]);
        let flow = within.flow + 1 + self.dice.below(FLOWS - within.flow - 1);
        let number = if self.dice.one_in(4) { format!("${{{flow}}}") } else { flow.to_string() };
        keys.push(format!("service: \"Flow{number}\""));
        keys
    }

    fn map(&mut self, _: Within) -> Vec<String> {
        let mut keys = self.one_of(&["", "", "drop: [said, last]", "replace: {log: [], fresh: true}"]);
        keys.extend(self.maybe(6, |_| "then: [{said: \"${1 / (n % 4)}\"}]".into()));
        keys.push(format!("set: {{n: \"${{n + 1}}\", log: \"${{append(log, {})}}\"}}", self.value()));
        keys
    }

    fn script(&mut self, _: Within) -> Vec<String> {
        let code = ["[Math.random(), Date.now(), $$.step.key]", "print(n); n += 1; log.length", "last.said"];
        vec![format!("code: \"{}\", output: {{n: n}}", self.dice.pick(&code))]
    }

    fn wait(&mut self, _: Within) -> Vec<String> {
        self.one_of(&["for: 0", "for: 5", "for: 15", "for: 3d", "at: 1970-01-01T00:00:00.025Z"])
    }

    fn receive(&mut self, _: Within) -> Vec<String> {
        self.one_of(&[
            "signal: go, into: said, request: asked",
            "signal: stop, key: \"k${n}\", exclusive: true",
        ])
    }

    fn pick(&mut self, within: Within) -> Vec<String> {
        let cues = ["signal: go, into: said", "signal: stop, key: \"k${n}\"", "for: 5", "for: 15"];
        let mut choice = || format!("{{{}, steps: {}}}", self.dice.pick(&cues), self.block(within));
        vec![format!("choices: [{}, {}]", choice(), choice())]
    }

    fn reply(&mut self, _: Within) -> Vec<String> {
        let body = format!("body: \"${{{}}}\"", self.value());
        self.maybe(3, |_| "request: asked".into()).into_iter().chain([body]).collect()
    }

    fn throw(&mut self, within: Within) -> Vec<String> {
        if within.is_handler && self.dice.one_in(2) {
            return Vec::new();
        }
        vec![format!("code: {}, data: \"${{{}}}\"", self.dice.pick(&CODES), self.value())]
    }

    fn exit(&mut self, _: Within) -> Vec<String> {
        let from = self.one_of(&["", "from: loop", "from: pass", "from: parent", "from: run"]);
        [from, self.one_of(&["", "signal: SUCCESS, message: leaving", "signal: FAILURE"])].concat()
    }

    fn branch(&mut self, within: Within) -> Vec<String> {
        let (switch, key) = self.dice.pick(&[("switch: \"${n % 2}\", ", "1"), ("", "n < 2")]);
        vec![format!("{switch}cases: {{{key}: {}, $default: {}}}", self.block(within), self.block(within))]
    }

    fn sequence(&mut self, within: Within) -> Vec<String> {
        let keys = self.one_of(&["", "exitOn: SUCCESS", "exitOn: DONE"]);
        self.with_steps(keys, within)
    }

    fn each(&mut self, within: Within) -> Vec<String> {
        let keys = [
            vec!["item: item, index: index".into()],
            self.one_of(&["in: []", "in: [1, 2]", "in: [1, 2, 3]", "in: [3, 2, 1, 0]"]),
            self.one_of(&["", "concurrency: 2", "concurrency: 9", "concurrency: 3, shared: true"]),
            self.one_of(&["", "", "", "until: n > 2"]),
            self.one_of(&["", "collect: {value: \"${[item, n, said]}\", into: collected}"]),
        ];
        self.with_steps(keys.concat(), within)
    }

    fn repeat(&mut self, within: Within) -> Vec<String> {
        if self.dice.one_in(30) {
            // Long enough to give way in the middle.
            return vec!["count: 60000, steps: []".into()];
        }
        let keys = [
            self.one_of(&["count: 2", "count: 3"]),
            self.one_of(&["", "", "while: n < 4", "until: n > 1"]),
            self.one_of(&["", "repeatOn: FAILURE", "repeatOn: SUCCESS"]),
            self.one_of(&["", "interval: 5"]),
        ];
        self.with_steps(keys.concat(), within)
    }

    fn attempt(&mut self, within: Within) -> Vec<String> {
        let finally = Within { is_after_try: true, ..within };
        let handler = Within { is_handler: true, ..finally };
        let keys = [
            self.maybe(3, |this| format!("catches: [{{{}}}]", this.catch(handler))),
            self.maybe(2, |this| format!("catch: {}", this.block(handler))),
            self.maybe(2, |this| format!("finally: {}", this.block(finally))),
        ];
        self.with_steps(keys.into_iter().flatten().collect(), within)
    }
}
