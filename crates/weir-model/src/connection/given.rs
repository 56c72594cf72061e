//! A value that may be kept out of `weir.yaml`.

use crate::record::record;
use crate::{Code, Field, Name, Node, Report, Shape};

/// Text, `{env: NAME}` or `{file: PATH}`.
#[derive(Debug, Clone, PartialEq)]
pub enum Given {
    Text(Name),
    Env(Name),
    File(Name),
}

record! {
    pub struct Elsewhere {
        /// The environment variable that holds it.
        optional "env" => env: Option<Name>,
        /// The file that holds it. A relative path starts at the project's folder.
        optional "file" => file: Option<Name>,
    }
}

impl Default for Given {
    fn default() -> Self {
        Self::Text(Name::default())
    }
}

impl Field for Given {
    fn shape() -> Shape {
        Shape::Given
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let Some(entries) = node.entries() else { return Self::Text(Name::read(node, report)) };
        match Elsewhere::read(node, report) {
            Elsewhere { env: Some(name), file: None } => Self::Env(name),
            Elsewhere { env: None, file: Some(path) } => Self::File(path),
            // An unknown key has been reported as such.
            _ if entries.iter().any(|(key, _)| key.value != "env" && key.value != "file") => Self::default(),
            _ => {
                report.add(Code::WrongValue, node.span, "expected either `env` or `file`, with a value");
                Self::default()
            }
        }
    }

    fn write(&self) -> Node {
        match self.clone() {
            Self::Text(text) => text.write(),
            Self::Env(name) => Elsewhere { env: Some(name), file: None }.write(),
            Self::File(path) => Elsewhere { env: None, file: Some(path) }.write(),
        }
    }
}
