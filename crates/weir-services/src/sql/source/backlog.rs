//! The pages that have been fetched and not yet read: a few in memory, and the rest in a temporary file.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use tokio::sync::Notify;
use weir_value::{Bytes, Fault, Object, Result, Value, text};

use crate::session::{ANSWER_CHUNKS, lock};

const PAGES_IN_MEMORY: usize = 2 * ANSWER_CHUNKS;

#[derive(Default)]
pub(in crate::sql) struct Backlog {
    state: Mutex<State>,
    news: Notify,
}

#[derive(Default)]
struct State {
    /// Each with the position after it.
    pages: VecDeque<(Page, Value)>,
    file: Option<File>,
    /// Where the next page would go in it.
    end: u64,
    ending: Option<Result<()>>,
}

enum Page {
    Held(Bytes),
    Filed { start: u64, length: usize },
}

impl Backlog {
    pub(super) fn push(&self, page: &[u8], position: Value) -> Result<()> {
        let mut state = lock(&self.state);
        let page = state.keep(page).map_err(unusable)?;
        state.pages.push_back((page, position));
        self.news.notify_one();
        Ok(())
    }

    pub(super) fn end(&self, ending: Result<()>) {
        lock(&self.state).ending = Some(ending);
        self.news.notify_one();
    }

    pub(super) async fn answer(&self) -> Result<Object> {
        loop {
            if let Some(answer) = lock(&self.state).answer()? {
                return Ok(answer);
            }
            self.news.notified().await;
        }
    }
}

impl State {
    fn keep(&mut self, page: &[u8]) -> io::Result<Page> {
        if self.pages.len() < PAGES_IN_MEMORY {
            return Ok(Page::Held(page.into()));
        }
        let start = self.end;
        self.file_at(start)?.write_all(page)?;
        self.end += page.len() as u64;
        Ok(Page::Filed { start, length: page.len() })
    }

    fn fetch(&mut self, page: Page) -> io::Result<Bytes> {
        match page {
            Page::Held(bytes) => Ok(bytes),
            Page::Filed { start, length } => {
                let mut bytes = vec![0; length];
                self.file_at(start)?.read_exact(&mut bytes).map(|()| bytes[..].into())
            }
        }
    }

    fn file_at(&mut self, offset: u64) -> io::Result<&mut File> {
        let file = match &mut self.file {
            Some(file) => file,
            vacant => vacant.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }

    /// A failure comes after the pages that were fetched before it.
    fn answer(&mut self) -> Result<Option<Object>> {
        let (mut chunks, mut position) = (Vec::new(), Value::Null);
        while chunks.len() < ANSWER_CHUNKS
            && let Some((page, after)) = self.pages.pop_front()
        {
            chunks.push(Value::Bytes(self.fetch(page).map_err(unusable)?));
            position = after;
        }
        if self.pages.is_empty() {
            self.end = 0;
        }
        let is_done = match &self.ending {
            None if chunks.is_empty() => return Ok(None),
            Some(Err(fault)) if chunks.is_empty() => return Err(fault.clone()),
            ending => self.pages.is_empty() && matches!(ending, Some(Ok(()))),
        };
        Ok(Some(Object::from_iter([
            ("chunks", chunks.into()),
            ("done", is_done.into()),
            ("position", position),
        ])))
    }
}

fn unusable(error: io::Error) -> Fault {
    let folder = std::env::temp_dir();
    Fault::new("file.failed", text!("cannot keep the result in `{}`: {error}", folder.display()))
}
