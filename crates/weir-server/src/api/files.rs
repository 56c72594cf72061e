//! The files of flows, for an editor.

use hyper::StatusCode;
use weir_runtime::{Content, EditError, Editor};
use weir_value::{Value, object, text};

use super::{Call, ok};
use crate::problem::{Problem, Result};
use crate::response::{self, Body};
use crate::views;

impl From<EditError> for Problem {
    fn from(error: EditError) -> Self {
        let status = match error {
            EditError::Unfit(_) => StatusCode::BAD_REQUEST,
            EditError::Missing(_) => StatusCode::NOT_FOUND,
            EditError::Conflict(_) => StatusCode::CONFLICT,
            EditError::Io(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, text!("{error}"))
    }
}

fn with_editor<T>(
    call: &Call<'_>,
    work: impl FnOnce(Editor) -> std::result::Result<T, EditError>,
) -> Result<T> {
    let site = call.app.site();
    Ok(tokio::task::block_in_place(|| work(Editor::new(call.app.root.clone(), &site.deployment.settings)))?)
}

/// Returns when the change is served, so that a run which is started next has it.
pub(super) async fn change<T>(
    call: &Call<'_>,
    work: impl FnOnce(Editor) -> std::result::Result<T, EditError>,
) -> Result<T> {
    call.require_editing()?;
    let _alone = call.app.editing.lock().await;
    let changed = with_editor(call, work)?;
    call.app.reload().await;
    Ok(changed)
}

async fn sent_content(call: &mut Call<'_>) -> Result<Content> {
    let (name, body) = (call.required("path")?, call.json().await?.unwrap_or_default());
    let text = body.get("text").and_then(Value::as_str);
    let text = text.ok_or_else(|| Problem::bad_request("the body must be an object with a `text`"))?;
    Ok(Content { name, text: text.into() })
}

fn show(content: &Content) -> Result {
    ok(&object! {"file" => &content.name, "text" => content.text.as_str(), "revision" => content.revision()})
}

pub(super) fn read(call: &Call<'_>) -> Result {
    let name = call.required("path")?;
    show(&with_editor(call, |editor| editor.read(&name))?)
}

pub(super) async fn write(mut call: Call<'_>) -> Result {
    let (content, revision) = (sent_content(&mut call).await?, call.optional("revision"));
    show(&change(&call, |editor| editor.write(content, revision.as_deref())).await?)
}

pub(super) async fn rename(call: Call<'_>) -> Result {
    let (name, to) = (call.required("path")?, call.required("to")?);
    show(&change(&call, |editor| editor.rename(&name, &to)).await?)
}

pub(super) async fn convert(call: Call<'_>) -> Result {
    let name = call.required("path")?;
    show(&change(&call, |editor| editor.convert(&name)).await?)
}

pub(super) async fn delete(call: Call<'_>) -> Result {
    let name = call.required("path")?;
    change(&call, |editor| editor.delete(&name)).await?;
    Ok(response::bare(StatusCode::NO_CONTENT, Body::EMPTY))
}

pub(super) async fn check(mut call: Call<'_>) -> Result {
    let content = sent_content(&mut call).await?;
    let checked = with_editor(&call, |editor| editor.check(&content))?;
    let diagnostics = views::diagnostics(&checked.report);
    ok(
        &object! {"flow" => checked.file.id(), "translation" => checked.translation, "diagnostics" => diagnostics},
    )
}
