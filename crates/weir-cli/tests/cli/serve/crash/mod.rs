//! What holds when the server is killed. Flows call a [`Partner`](partner::Partner), which remembers it all.

mod load;
mod nodes;
mod partner;
mod queue;
mod soak;
mod steps;
mod store;
mod streams;
mod triggers;

use std::fs;

use rand::SeedableRng;
use rand::rngs::StdRng;
use weir_value::Value;

use super::{Served, at, text};
use crate::folder::Folder;

/// Makes two tests of a function that takes a [`Store`].
macro_rules! on_both_stores {
    ($test:ident) => {
        mod $test {
            use crate::serve::crash::Store;

            #[test]
            fn on_sqlite() {
                super::$test(Store(None));
            }

            #[test]
            #[ignore = "needs PostgreSQL: run .ci/servers"]
            fn on_postgres() {
                let database = weir_testbed::Postgres::create();
                super::$test(Store(Some(&database.url())));
            }
        }
    };
}
use on_both_stores;

/// The URL of a database, or else the project's own file.
#[derive(Clone, Copy)]
struct Store<'u>(Option<&'u str>);

impl Store<'_> {
    fn of(self, project: Folder) -> Folder {
        let Some(url) = self.0 else { return project };
        fs::create_dir_all(project.path("data")).unwrap();
        let settings = fs::read_to_string(project.path("weir.yaml")).unwrap_or_default();
        project.with("weir.yaml", settings + "\nserver: {lease: 1s}\nfiles: {roots: [data]}").with_store(url)
    }
}

/// The number in an environment variable.
pub(super) fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |number| number.parse().expect(name))
}

pub(super) fn dice() -> StdRng {
    StdRng::seed_from_u64(setting("WEIR_SEED", 1))
}

/// The spools and drafts in a folder.
fn litter(folder: &Folder, below: &str) -> Vec<String> {
    let names = fs::read_dir(folder.path(below)).unwrap().map(|entry| entry.unwrap().file_name());
    names.map(|name| name.into_string().unwrap()).filter(|name| name.starts_with('.')).collect()
}

impl Served {
    #[track_caller]
    fn signal(&self, run: &str, data: &str) {
        self.post(&format!("/api/v1/runs/{run}/signals/go"), data).expect(202);
    }

    #[track_caller]
    fn await_output(&self, run: &str) -> Value {
        let run = self.await_end(run);
        assert_eq!(text(&run, "status"), "succeeded", "{run}");
        at(&run, "output").clone()
    }

    #[track_caller]
    fn await_end(&self, run: &str) -> Value {
        let ended = || Some(self.get(&format!("/api/v1/runs/{run}")).expect(200)).filter(has_ended);
        super::eventually(&format!("the end of run {run}"), ended)
    }

    /// The ids of all, oldest first.
    fn runs(&self) -> Vec<String> {
        let (mut runs, mut target) = (Vec::new(), Some("/api/v1/runs".to_owned()));
        while let Some(page) = target.map(|target| self.get(&target).expect(200)) {
            runs.extend(super::column(&page, "runs", "id"));
            target = at(&page, "next").as_str().map(|next| format!("/api/v1/runs?cursor={next}"));
        }
        runs.reverse();
        runs
    }
}

fn has_ended(run: &Value) -> bool {
    !at(run, "ended").is_null()
}
