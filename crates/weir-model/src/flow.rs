//! A flow, and the file that it came from.

use std::sync::Arc;

use weir_value::{Text, text};

use crate::record::record;
use crate::trigger::{self, Concurrency, Trigger};
use crate::{Code, Declared, Entries, Field, Name, Node, Report, Source, Step, document};

record! {
    /// A list of steps that read and write one value, the pipeline.
    pub struct Flow {
        /// What other flows call it. Default: the file's name without its extension.
        optional "name" => name: Option<Name>,
        /// With one, the flow's id is `namespace:name`.
        optional "namespace" => namespace: Option<Name>,
        /// What the flow is for.
        optional "description" => description: Option<Name>,
        /// What the flow takes and gives.
        optional "pipeline" => pipeline: Signature,
        /// What starts the flow on a server. `weir run` starts it once, whatever stands here.
        optional "triggers" => triggers: Vec<Trigger>,
        /// Whether a server records each run. Default: true. `weir run` records nothing.
        optional "durable" => durable: Option<bool>,
        /// How many runs a server lets go on at once. `weir run` makes only one.
        optional "concurrency" => concurrency: Option<Concurrency>,
        /// Constants, which this flow reads as `$$.vars.NAME`. They hide those of the project.
        optional "vars" => vars: Entries<Node>,
        /// The steps, run in order.
        required "steps" => steps: Vec<Step>,
        /// Nexus's access list. It has no effect.
        optional "acl" => acl: Option<Node>,
        /// Nexus's log file. It has no effect.
        optional "logTarget" => log_target: Option<Node>,
        /// Where editors find the JSON Schema.
        optional "$schema" => schema: Option<Name>,
    }

    pub struct Signature {
        /// Names with their types, checked at the start: `string`, `int`, `number`, `boolean`, `object`,
        /// `array`, `bytes` or `any`. A `?` after the type makes the field optional.
        optional "input" => input: Option<Entries<Declared>>,
        /// The names that make the output. Default: the whole pipeline.
        optional "output" => output: Option<Entries<Declared>>,
    }
}

/// A flow as far as it could be read, with what was wrong.
#[derive(Debug)]
pub struct FlowFile {
    pub flow: Flow,
    pub report: Report,
}

impl FlowFile {
    pub fn parse(source: Source) -> Self {
        let mut report = Report::new(Arc::new(source));
        let root = document::parse(&mut report);
        Self::from_document(root.as_ref(), report)
    }

    /// `root` is `None` if the file was malformed.
    pub fn from_document(root: Option<&Node>, mut report: Report) -> Self {
        let flow = match root {
            Some(root) if root.entries().is_some() => Flow::read(root, &mut report),
            Some(root) => {
                root.refuse("a flow, which is a mapping with `steps`", &mut report);
                Flow::default()
            }
            None => Flow::default(),
        };
        if let Some(written) = root.and_then(|root| root.get("triggers")) {
            trigger::check(written, &flow, &mut report);
        }
        for (key, node) in [("acl", &flow.acl), ("logTarget", &flow.log_target)] {
            if let Some(node) = node {
                report.add(Code::NoEffect, node.span, text!("`{key}` has no effect in Weir"));
            }
        }
        Self { flow, report }
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.report.source
    }

    pub fn name(&self) -> Text {
        self.flow.name.as_ref().map_or_else(|| self.source().stem().into(), |name| name.value.clone())
    }

    /// What `invoke` calls it.
    pub fn id(&self) -> Text {
        match self.flow.namespace.as_ref().filter(|namespace| !namespace.is_empty()) {
            Some(namespace) => text!("{namespace}:{}", self.name()),
            None => self.name(),
        }
    }
}
