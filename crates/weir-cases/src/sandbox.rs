//! The temporary folder of a case that has `files`.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;
use weir_model::{Code, Content, Name, Node};
use weir_value::{Value, text};

use crate::pattern::readable;
use crate::reader::Reader;

#[derive(Debug)]
pub(crate) enum Fixture {
    Given(Value),
    CopyOf(PathBuf),
}

pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn with(files: &[(Name, Fixture)]) -> io::Result<Self> {
        let sandbox = Self(TempDir::new()?);
        for (name, fixture) in files {
            let path = sandbox.path().join(name.as_str());
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            match fixture {
                Fixture::CopyOf(original) => fs::copy(original, path).map(drop),
                Fixture::Given(Value::Bytes(bytes)) => fs::write(path, bytes),
                Fixture::Given(other) => {
                    fs::write(path, other.to_text().map_err(io::Error::other)?.as_bytes())
                }
            }?;
        }
        Ok(sandbox)
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    /// Null if there is no such file.
    pub(crate) fn content(&self, name: &str) -> io::Result<Value> {
        match fs::read(self.path().join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Value::Null),
            read => read.map(|bytes| readable(&Value::Bytes(bytes.into()))),
        }
    }
}

impl Reader<'_> {
    pub(crate) fn check_sandboxed(&mut self, name: &Name) {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if name.is_empty() || !Path::new(name.as_str()).components().all(is_plain) {
            self.report
                .add(Code::WrongValue, name.span, text!("`{name}` is not within the case's folder"))
                .hint("write a relative path without `..`");
        }
    }

    pub(crate) fn fixture(&mut self, name: &Name, node: &Node) -> Fixture {
        self.check_sandboxed(name);
        match (&node.content, node.get("from").and_then(Node::spelling)) {
            (Content::Mapping(entries), Some(from)) if entries.len() == 1 => {
                let path = Path::new(self.report.source.name.as_str()).with_file_name(from.as_str());
                if !path.is_file() {
                    self.report.add(
                        Code::WrongValue,
                        from.span,
                        text!("there is no file {}", path.display()),
                    );
                }
                return Fixture::CopyOf(path);
            }
            (Content::Mapping(_) | Content::List(_), _) => {
                node.refuse("text, or `{from: FILE}`", self.report)
            }
            _ => {}
        }
        Fixture::Given(self.value(node))
    }
}
