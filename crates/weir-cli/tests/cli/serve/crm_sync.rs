//! `examples/crm-sync`, with PostgreSQL and a CRM that makes every kind of trouble.

use std::fs;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use weir_testbed::{Postgres, Relay, address};
use weir_value::{List, Value, object};

use super::{Served, column, eventually, serve};
use crate::folder::{Folder, repository};
use crate::server::{Seen, Server, answer};

const FIRST_ID: u64 = 9_007_199_254_740_993_001;
const PAGE: usize = 3;
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Crm {
    /// The time, id and name of each contact's last change, in the order of the changes.
    contacts: Vec<(String, u64, String)>,
    changes: usize,
    tokens: usize,
    has_token_expired: bool,
    pages: usize,
    paused: Option<Instant>,
    /// Each request for a page: its `updatedSince`, its cursor, and when it came.
    asked: Vec<(String, String, Instant)>,
    /// It answers no page from this one on.
    stalls_at: Option<usize>,
}

impl Crm {
    /// Two changes share each second, so that a cursor falls between some that have the same time.
    fn change(&mut self, number: u64, name: &str) {
        self.changes += 1;
        let time = format!("2030-01-01T00:{:02}:{:02}Z", self.changes / 120, self.changes / 2 % 60);
        self.contacts.retain(|(_, id, _)| *id != FIRST_ID + number);
        self.contacts.push((time, FIRST_ID + number, name.into()));
        self.contacts.sort();
    }

    fn answer(&mut self, seen: &Seen) -> Vec<u8> {
        if seen.target == "/oauth/token" {
            self.tokens += 1;
            return answer(
                200,
                &[],
                format!(r#"{{"access_token": "hush-{}", "expires_in": 3600}}"#, self.tokens),
            );
        }
        let parameter = |name| {
            let found = seen.target.split(['?', '&']).find_map(|pair| pair.strip_prefix(name));
            found.unwrap_or_default().replace("%3A", ":")
        };
        let (since, after, login) =
            (parameter("updatedSince="), parameter("cursor="), seen.header("authorization"));
        self.asked.push((since.clone(), after.clone(), Instant::now()));
        self.has_token_expired |= self.pages + 1 == 40;
        match self.pages + 1 {
            _ if self.has_token_expired && login == ["Bearer hush-1"] => return answer(401, &[], login[0]),
            page if self.stalls_at.is_some_and(|stalls_at| page >= stalls_at) => return Vec::new(),
            10 if self.paused.is_none() => {
                self.paused = Some(Instant::now());
                return answer(429, &[&format!("Retry-After: {}", PAUSE.as_secs())], login[0]);
            }
            20 => self.change(0, "changed after it was read"),
            _ => {}
        }
        self.pages += 1;
        let place = |(time, id, _): &(String, u64, String)| format!("{time}{id}");
        let left: Vec<_> =
            self.contacts.iter().filter(|contact| contact.0 >= since && place(contact) > after).collect();
        let contact = |(time, id, name): &&(String, u64, String)| {
            object! {"id" => *id, "name" => name.as_str(), "email" => Value::Null, "updatedAt" => time.as_str()}
        };
        let next = (left.len() > PAGE).then(|| place(left[PAGE - 1]));
        let page =
            object! {"contacts" => left.iter().take(PAGE).map(contact).collect::<List>(), "next" => next};
        answer(200, &[], page.to_string())
    }

    fn table(&self) -> String {
        let mut rows: Vec<_> = self.contacts.iter().map(|(_, id, name)| format!("{id}|{name}")).collect();
        rows.sort();
        rows.join("\n")
    }
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn no_change_is_missed_whatever_goes_wrong() {
    let shared = Arc::new(Mutex::new(Crm::default()));
    let (crm, answering) = (|| shared.lock().unwrap(), Arc::clone(&shared));
    (0..150).for_each(|number| crm().change(number, "first"));
    let server = Server::start(None, move |seen, out| out.write_all(&answering.lock().unwrap().answer(seen)));
    let (database, relay) = (Postgres::create(), Relay::to(address("POSTGRES")));
    let example = |name| fs::read_to_string(repository(&format!("examples/crm-sync/{name}"))).unwrap();
    database.sql(&example("schema.sql"));
    let start = |folder| {
        let mut command = serve(&folder);
        command.env("CRM_URL", &server.origin).env("CRM_TOKEN_URL", server.url("/oauth/token"));
        Served::by(
            command.env("CRM_SECRET", "hush-client").env("DATABASE_URL", database.url_through(&relay)),
            folder,
        )
    };
    let await_sync = || {
        let rows = || database.sql("select id, name from contacts order by id");
        eventually("the table to be the CRM's", || (rows() == crm().table()).then_some(()));
        let newest = crm().contacts.last().unwrap().0.clone();
        eventually("the cursor to move", || (crm().asked.last().unwrap().0 == newest).then_some(()));
        newest
    };

    // Ticks come much faster than the first run ends. It meets a 429, a change under its feet, and an expired token.
    let settings = example("weir.yaml").replace("10/s", "200/s");
    let folder = Folder::new()
        .with("weir.yaml", settings)
        .with("sync.yaml", example("sync.yaml").replace("5m", "200ms"));
    let served = start(folder);
    let cursor = await_sync();
    {
        let Crm { asked, paused, tokens, .. } = &*crm();
        assert!(asked[10].2 >= paused.unwrap() + PAUSE && asked[10].1 == asked[9].1);
        assert_eq!(*tokens, 2);
        let of_first_run = asked.iter().take_while(|(since, ..)| *since == asked[0].0);
        let cursors: Vec<_> = of_first_run.map(|(_, cursor, _)| cursor).collect();
        assert!(cursors.is_sorted() && cursors.len() == 51 + 2, "another run began: {cursors:?}");
    }

    // The cursor stays while the database is down.
    relay.go_down();
    (140..160).for_each(|number| crm().change(number, "second"));
    let failed = || column(&served.get("/api/v1/runs?status=failed").expect(200), "runs", "id").len();
    eventually("runs to fail", || (failed() > 3).then_some(()));
    assert_eq!(crm().asked.last().unwrap().0, cursor);
    relay.recover();
    await_sync();

    // The server is killed between two pages.
    let stalls_at = {
        let mut crm = crm();
        (0..60).for_each(|number| crm.change(number, "third"));
        crm.stalls_at = Some(crm.pages + 8);
        crm.pages + 8
    };
    eventually("the middle of a run", || (crm().pages + 1 == stalls_at).then_some(()));
    let folder = served.kill();
    crm().stalls_at = None;
    let served = start(folder);
    await_sync();
    served.assert_keeps_secret("hush-");
}
