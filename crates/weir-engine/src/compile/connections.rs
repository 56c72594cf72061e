//! Holding the connections that a flow names against those of its project.

use weir_model::{Code, Connection, Name};
use weir_value::text;

use super::Compiler;

impl Compiler<'_, '_> {
    /// The connection must be of one of `types`. If it `is_optional`, it need not be declared yet.
    pub(crate) fn check_connection(&mut self, name: &Name, types: &[&str], is_optional: bool) {
        let Some(declared) = self.linker.catalog.connections() else { return };
        let (wanted, fits) =
            (types.join("` or `"), |connection: &Connection| types.contains(&connection.type_name()));
        let (code, message) = match declared.iter().find(|(known, _)| known.value == name.value) {
            // The mistake in its declaration has been reported there.
            Some((_, found)) if fits(found) || *found == Connection::Unreadable => return,
            Some((_, found)) => {
                let found = found.type_name();
                (
                    Code::UnknownConnection,
                    text!("the connection `{name}` is of type `{found}`, not `{wanted}`"),
                )
            }
            None => {
                let may_come = is_optional || declared.is_empty();
                let code = if may_come { Code::UndeclaredConnection } else { Code::UnknownConnection };
                (code, text!("the project has no connection named `{name}`"))
            }
        };
        let fitting =
            declared.iter().filter(|(_, connection)| fits(connection)).map(|(known, _)| &known.value);
        let hint = text!("declare one of type `{wanted}` under `connections` in weir.yaml");
        self.report.add(code, name.span, message).hint(hint).suggest(name, fitting);
    }
}
