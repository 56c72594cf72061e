//! `system.mail`: the declaration. A mail is read from the input, composed, and handed to a server.

mod attachment;
mod headers;
mod letter;
mod server;

use weir_model::Origin::Host;
use weir_model::{Input, Output, Type};
use weir_value::{Object, Result};

use self::letter::Letter;
pub(crate) use self::server::MailServer;
use crate::builtin::Builtin;
use crate::session::broken_off;
use crate::{Reply, Request, Services};

pub(crate) static SEND: Builtin =
    Builtin::new("system.mail:Send", "Hands one mail to an SMTP server. See [Mail](mail.md).")
        .takes(&[
            Input::required("connection", Type::Text, "One of type `smtp`.").naming(&["smtp"]),
            option("to", Type::Any, "An address, `Name <address>`, `{name, address}`, or a list of these."),
            option("cc", Type::Any, "As `to`."),
            option("bcc", Type::Any, "As `to`, but no recipient sees them."),
            option("from", Type::Any, "One sender. Default: the connection's."),
            option("replyTo", Type::Any, "As `to`."),
            option("subject", Type::Text, "One line."),
            option("text", Type::Text, "The body as plain text."),
            option("html", Type::Text, "The body as HTML. With `text` too, the reader's program chooses."),
            option(
                "attachments",
                Type::List,
                "Each is `{path}` or `{name, content}`, and may have a `type`.",
            ),
            option("headers", Type::Object, "Further headers, such as `In-Reply-To`."),
            option(
                "id",
                Type::Text,
                "What stands before the `@` in the `Message-ID`. Default: `$$.step.key`.",
            ),
        ])
        .gives(&[Output::new("messageId", Host, "The mail's `Message-ID`, with its angle brackets.")])
        .example("connection: mail\nto: Ada <ada@example.com>\nsubject: Your order\ntext: It is on its way.")
        .performed_by(|services, request| Reply::Later(Box::pin(send(services.clone(), request))));

const fn option(name: &'static str, kind: Type, summary: &'static str) -> Input {
    Input::optional(name, kind, summary).never_automatic()
}

async fn send(services: Services, Request { input, key, .. }: Request) -> Result<Object> {
    let server = services.connections.named_in::<MailServer>(&input)?;
    let letter = Letter::read(&input, &key, server.sender.as_ref())?;
    let attachments = attachment::fetch_all(&services, &input).await?;
    let (id, envelope) = (letter.id.clone(), letter.envelope.clone());
    let content = match attachments.is_empty() {
        true => letter.compose(attachments)?,
        false => tokio::task::spawn_blocking(|| letter.compose(attachments)).await.map_err(broken_off)??,
    };
    server.deliver(&envelope, &content).await.map_err(|fault| server.blame(fault))?;
    Ok(Object::from_iter([("messageId", id)]))
}
