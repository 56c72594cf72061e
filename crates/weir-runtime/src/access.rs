//! What the project has to say about who may call a trigger.

use std::path::Path;
use std::sync::Arc;

use weir_engine::{Compiled, Program};
use weir_model::connection::http::Auth;
use weir_model::{Access, Code, Connection, FlowFile, Report, Trigger};
use weir_value::text;

use crate::{Project, nexus};

impl Project {
    /// Compiles a flow as a server has it, to which its triggers matter.
    pub fn compile_served(&self, file: Arc<FlowFile>) -> Compiled {
        let compiled = weir_engine::compile(Arc::clone(&file), self);
        let (mut triggers, mut report) = (file.flow.triggers.clone(), file.report.clone());
        triggers.iter_mut().for_each(|trigger| self.secure(trigger, compiled.program.as_ref(), &mut report));
        if triggers == file.flow.triggers && report.diagnostics() == file.report.diagnostics() {
            return compiled;
        }
        let flow = weir_model::Flow { triggers, ..file.flow.clone() };
        weir_engine::compile(Arc::new(FlowFile { flow, report }), self)
    }

    /// A flow with an ACL is never open to all. That is no error, which would leave its last version serving.
    pub(crate) fn secure(&self, trigger: &mut Trigger, program: Option<&Program>, report: &mut Report) {
        match trigger.access() {
            Access::Token => {}
            Access::Public => {
                let mut files = program.into_iter().flat_map(Program::files);
                if let Some((file, _)) = files.find(|(file, _)| self.has_acl(file)) {
                    let message = text!("`{}` has an ACL, so this route needs the server's token", file.id());
                    report.add(Code::NoEffect, trigger.auth.take().unwrap_or_default().span, message);
                }
            }
            Access::Connection(name) => {
                let connections = &self.settings().connections;
                match connections.iter().find(|(known, _)| known.value == name.value) {
                    Some((_, Connection::Webhook(_) | Connection::Unreadable)) => {}
                    Some((_, Connection::Http(http)))
                        if !matches!(http.auth, None | Some(Auth::OAuth2(_))) => {}
                    Some(_) => {
                        report
                            .add(
                                Code::UnknownConnection,
                                name.span,
                                text!("the connection `{name}` cannot check a caller"),
                            )
                            .hint("name one of type `webhook`, or of type `http` with a basic, bearer or apiKey `auth`");
                    }
                    None => {
                        let message = text!("the project has no connection named `{name}`");
                        report.add_unknown(Code::UnknownConnection, &name, message, connections.names());
                    }
                }
            }
        }
    }

    fn has_acl(&self, file: &FlowFile) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or_default();
        let (path, root) = (real(Path::new(file.source().name.as_str())), real(self.root()));
        let mut folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&root));
        file.flow.acl.is_some() || folders.any(nexus::is_protected)
    }
}
