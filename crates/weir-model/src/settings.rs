//! A project's `weir.yaml`.

use weir_value::Value;

use crate::record::record;
use crate::{Code, Entries, Field, Node, Report, document};

record! {
    /// What all flows of a project share.
    pub struct Settings {
        /// Constants, which flows read as `$$.vars.NAME`.
        optional "vars" => vars: Entries<Node>,
        /// Not supported.
        optional "connections" => connections: Option<Node>,
    }
}

impl Settings {
    pub fn parse(report: &mut Report) -> Self {
        let root = document::parse(report).filter(|root| !root.is_null());
        let settings = root.map(|root| Self::read(&root, report)).unwrap_or_default();
        if let Some(connections) = &settings.connections {
            report.add(Code::Unsupported, connections.span, "`connections` are not supported");
        }
        settings
    }

    pub fn vars(&self) -> Value {
        Value::Object(self.vars.iter().map(|(name, node)| (&name.value, node.to_value())).collect())
    }
}
