//! The keys of `scope`, `states`, `parallel`, `stages`, `stream` and `emit`.

use super::{Generator, Within};

impl Generator {
    pub(super) fn scope(&mut self, within: Within) -> Vec<String> {
        let mut keys = self.one_of(&["variables: {said: null}", "variables: {n: 2, item: \"${n}\"}"]);
        let on_cancel = Within { is_after_try: true, ..within };
        let handler = Within { is_handler: true, ..on_cancel };
        let cue = self.dice.pick(&["signal: go, variables: {said: 0}, into: said", "for: 5", "for: 0"]);
        keys.extend(self.one_of(&["", "", "", "lock: one", "answers: [asked]"]));
        keys.extend(self.maybe(3, |this| format!("catches: [{{{}}}]", this.catch(handler))));
        keys.extend(self.maybe(2, |this| format!("onCancel: {}", this.block(on_cancel))));
        keys.extend(self.maybe(3, |this| format!("events: [{{{cue}, steps: {}}}]", this.block(within))));
        self.with_steps(keys, within)
    }

    pub(super) fn states(&mut self, within: Within) -> Vec<String> {
        let handler = Within { is_handler: true, ..within };
        let first = [
            self.one_of(&["", "inputPath: \"{n: n, log: []}\"", "inputPath: last"]),
            self.one_of(&["", "resultPath: null", "resultPath: last"]),
            self.one_of(&["", "", "outputPath: $"]),
            self.maybe(2, |this| format!("catches: [{{{}, next: B}}]", this.catch(handler)))
                .into_iter()
                .collect(),
            vec!["next: B".into()],
        ];
        let first = self.with_steps(first.concat(), within).join(", ");
        // Chance ends the cycle, since any step may reset a counter.
        let mut second = self.one_of(&["", "next: C", "next: C"]);
        second.push("branches: [{condition: random() < 0.3, next: A}, {condition: n > 1, next: C}]".into());
        let second = self.with_steps(second, within).join(", ");
        vec![format!("states: {{A: {{{first}}}, B: {{{second}}}, C: {{}}}}")]
    }

    /// Links lead forwards, so that they make no cycle.
    pub(super) fn parallel(&mut self, outer: Within) -> Vec<String> {
        let within = Within { levels_left: outer.levels_left - 1, ..outer };
        let (names, steps): (Vec<_>, Vec<_>) =
            (0..2 + self.dice.below(2)).map(|_| (self.steps + 1, self.step(within))).unzip();
        let links = names.array_windows().filter_map(|[from, to]| {
            self.maybe(2, |this| format!("{{from: s{from}, to: s{to}, condition: {}}}", this.condition()))
        });
        let links = links.collect::<Vec<_>>().join(", ");
        let keys = [
            self.one_of(&["", "suppressJoinFailure: true"]),
            self.one_of(&["", "", "into: branches"]),
            vec![format!("steps: [{}], links: [{links}]", steps.join(", "))],
        ];
        keys.concat()
    }

    pub(super) fn stages(&mut self, within: Within) -> Vec<String> {
        let handler = Within { is_handler: true, ..within };
        let decision = self.dice.pick(&["resume: n < 3", "retry: $$.step.attempt < 2"]);
        let on_error =
            self.maybe(2, |this| format!("onError: {{{decision}, steps: {}}}, ", this.block(handler)));
        let condition = match self.dice.one_in(2) {
            true => self.condition().into(),
            false => {
                format!("{{type: invoke, service: Call, input: {{say: \"${{{}}}\"}}}}", self.condition())
            }
        };
        let mut keys = self.one_of(&["", "loops: [{from: Else, in: [1, 2], item: item, index: index}]"]);
        keys.push(format!(
            "levels: [[{{name: Else, else: true}}, {{name: If, {}condition: {condition}, steps: {}}}], \
             [{{after: [Else], steps: {}}}]]",
            on_error.unwrap_or_default(),
            self.block(within),
            self.block(within),
        ));
        keys
    }

    pub(super) fn stream(&mut self, outer: Within) -> Vec<String> {
        let within = Within { is_component: true, is_handler: false, is_after_try: false, ..outer };
        let feed = self.dice.pick(&[
            "{type: map}",
            "{type: invoke, service: Read, input: {records: [{n: 1, log: []}, bad, {n: 2, log: []}]}}",
        ]);
        let pacing = self.dice.pick(&["", "", "concurrency: 2, ", "rateLimit: 1/5ms, ", "batch: 2, "]);
        let work = format!("{{type: sequence, {pacing}steps: {}}}", self.block(within));
        let control =
            self.dice.pick(&["constraint: complete, timeout: 5", "constraint: failure", "ignore: [work]"]);
        let errors = self.dice.pick(&["", ", feed.error -> write, work.error -> write"]);
        vec![format!(
            "into: counts, wires: [feed -> work -> write -> drained -> tell{errors}], components: {{\
             feed: {feed}, work: {work}, write: {{type: invoke, service: Write, input: {{file: out}}}}, \
             drained: {{type: control, {control}}}, tell: {{type: invoke, service: Call}}}}"
        )]
    }

    pub(super) fn emit(&mut self, _: Within) -> Vec<String> {
        self.maybe(2, |this| format!("value: \"${{{}}}\"", this.value())).into_iter().collect()
    }
}
