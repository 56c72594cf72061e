//! The folders that file services are confined to, and how a path is judged against them.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::volume::denied;

/// As many as Linux follows.
pub(super) const LINKS_FOLLOWED: usize = 40;

/// The default confines nothing.
#[derive(Clone, Default)]
pub(crate) struct Roots {
    /// Absolute and free of links.
    folders: Option<Arc<[PathBuf]>>,
}

impl Roots {
    pub(crate) fn only(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<Self> {
        let root = |folder: &Path| {
            fs::read_dir(folder).and_then(|_| folder.canonicalize()).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot use the folder `{}`: {error}", folder.display()))
            })
        };
        let roots = folders.into_iter().map(|folder| root(folder.as_ref())).collect::<io::Result<_>>()?;
        Ok(Self { folders: Some(roots) })
    }

    /// The path to use for `written`. Confined, only its last name can be a link, which leads to no place
    /// outside. So making its folders cannot stray, and deleting it deletes the link.
    pub(super) fn admit(&self, written: &Path) -> io::Result<PathBuf> {
        let Some(roots) = &self.folders else { return Ok(written.to_owned()) };
        if written == Path::new("-") {
            return Err(denied("standard input and output are not open to flows here"));
        }
        let (mut entry, mut links) = (roots.first().ok_or_else(none_open)?.clone(), 0);
        match (written.parent(), written.file_name()) {
            (Some(folder), Some(name)) => {
                follow(&mut entry, folder, &mut links).map(|()| entry.push(name))?
            }
            _ => follow(&mut entry, written, &mut links)?,
        }
        let mut target = PathBuf::new();
        follow(&mut target, &entry, &mut links)?;
        let is_inside = |path: &Path| roots.iter().any(|root| path.starts_with(root));
        match (is_inside(&entry), is_inside(&target)) {
            (true, true) => Ok(entry),
            // A link from outside, such as the one by which a root was named, is not the flow's to change.
            (false, true) if roots.contains(&target) => Ok(target),
            _ => Err(outside()),
        }
    }

    /// Refuses to let an admitted path be moved or deleted, if a root would go with it.
    pub(super) fn let_go(&self, path: &Path) -> io::Result<()> {
        match self.folders.iter().flat_map(|roots| roots.iter()).any(|root| root.starts_with(path)) {
            true => Err(denied("the folders that flows may use must stay where they are")),
            false => Ok(()),
        }
    }
}

/// Walks `path` from `reached`, through every link. Unlike `canonicalize`, it goes on past what is missing.
fn follow(reached: &mut PathBuf, path: &Path, links: &mut usize) -> io::Result<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = reached.pop(),
            Component::Prefix(_) | Component::RootDir => reached.push(component),
            Component::Normal(name) => {
                reached.push(name);
                match fs::read_link(&reached) {
                    Ok(_) if *links == LINKS_FOLLOWED => return Err(denied("its links form a loop")),
                    Ok(onward) => {
                        *links += 1;
                        reached.pop();
                        follow(reached, &onward, links)?;
                    }
                    Err(error) if is_no_link(&error) => {}
                    // What cannot be looked at might lead anywhere.
                    Err(_) => return Err(outside()),
                }
            }
        }
    }
    Ok(())
}

fn is_no_link(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn none_open() -> io::Error {
    denied("no folder is open to flows; name one in `files.roots`, which all nodes must share")
}

fn outside() -> io::Error {
    denied("it is not within the folders that flows may use")
}
