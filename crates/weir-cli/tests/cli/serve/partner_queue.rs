//! `examples/partner-queue`, against real servers and under each trouble that it is meant to survive.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use weir_testbed::{JetStream, Postgres, Relay, address, setting};

use super::{Served, column, eventually, serve};
use crate::folder::{Folder, repository};
use crate::server::{Seen, Server, answer};

const PARTNER_TOKEN: &str = "the-partner's-token";
const FIRST_ID: u64 = 9_007_199_254_740_993_000;
/// By id: the name in XML, and the currency.
const CUSTOMERS: [(&str, &str); 3] = [("Ada", "EUR"), ("R&amp;D", "CHF"), ("Zoë", "EUR")];

#[derive(Default)]
struct Partner {
    is_down: bool,
    turned_away: usize,
    keys: BTreeSet<String>,
    booked: Vec<String>,
}

impl Partner {
    /// It echoes the token in its refusals.
    fn answer(&mut self, seen: &Seen) -> Vec<u8> {
        let (body, token) = (String::from_utf8(seen.body.clone()).unwrap(), seen.header("authorization")[0]);
        let is_right = |(name, currency): &(&str, &str)| body.contains(name) && body.contains(currency);
        if self.is_down {
            self.turned_away += 1;
            return answer(503, &[], token);
        }
        if !seen.header("content-type")[0].contains("xml") || !CUSTOMERS.iter().any(is_right) {
            return answer(422, &[], token);
        }
        if self.keys.insert(seen.header("idempotency-key")[0].into()) {
            self.booked.push(body);
        }
        answer(201, &[], "")
    }

    #[track_caller]
    fn assert_has_in_order(&self, customer: usize, payments: Range<usize>) {
        let (name, currency) = CUSTOMERS[customer];
        let xml = |number| {
            let id = FIRST_ID + number as u64;
            format!(
                r#"<payment id="{id}"><payer>{name}</payer><amount currency="{currency}">7.69</amount></payment>"#
            )
        };
        let expected: Vec<_> = payments.filter(|number| number % 3 == customer).map(xml).collect();
        assert_eq!(
            self.booked.iter().filter(|body| body.contains(name)).cloned().collect::<Vec<_>>(),
            expected
        );
    }
}

fn payments(numbers: Range<u64>) -> impl Iterator<Item = String> {
    numbers.map(|number| {
        format!(r#"{{"id": {}, "customer": {}, "amount": 7.69}}"#, FIRST_ID + number, number % 3)
    })
}

/// A file of the example, with texts replaced that must be in it.
fn edited(name: &str, edits: &[(&str, &str)]) -> String {
    let original = fs::read_to_string(repository("examples/partner-queue").join(name)).unwrap();
    edits.iter().fold(original, |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

#[test]
#[ignore = "needs NATS and PostgreSQL: run .ci/servers"]
fn no_payment_is_lost_to_an_outage_a_kill_or_a_faulty_mapping() {
    let (stream, database, relay) = (JetStream::create(), Postgres::create(), Relay::to(address("POSTGRES")));
    database.sql(&edited("schema.sql", &[]));
    database.sql("insert into customers values (0, 'Ada', 'EUR'), (1, 'R&D', 'CHF'), (2, 'Zoë', 'EUR')");
    let shared = Arc::new(Mutex::new(Partner { is_down: true, ..Partner::default() }));
    let (own, partner) = (Arc::clone(&shared), || shared.lock().unwrap());
    let server = Server::start(None, move |seen, out| out.write_all(&own.lock().unwrap().answer(seen)));
    let start = |folder| {
        let mut command = serve(&folder);
        command.env("NATS_URL", format!("nats://weir:{}@{}", setting("PASSWORD"), address("NATS")));
        command.env("CUSTOMERS_URL", database.url_through(&relay));
        Served::by(command.env("PARTNER_URL", &server.origin).env("PARTNER_TOKEN", PARTNER_TOKEN), folder)
    };
    let own_stream = [("PAYMENTS", &*stream.name), ("backlog: 1000", "backlog: 12")];
    let faulty = edited("forward.yaml", &[own_stream[0], own_stream[1], ("${payer.currency}", "EUR")]);
    let settings = edited("weir.yaml", &[("5s", "20ms"), ("1m", "200ms")]);
    let mut served = start(Folder::new().with("forward.yaml", faulty).with("weir.yaml", settings));

    stream.publish("new", payments(0..30));
    served.await_backlog([18, 12, 0]);
    eventually("attempts during the outage", || (partner().turned_away >= 9).then_some(()));
    served = start(served.kill());
    stream.publish("new", payments(30..45).chain(["{not json".into()]));
    served.await_backlog([34, 12, 0]);
    assert!(
        served
            .get("/metrics")
            .body
            .lines()
            .any(|line| line.starts_with("weir_backlog_waiting") && line.ends_with(" 34"))
    );

    relay.go_down();
    partner().is_down = false;
    eventually("the payments that needed no database", || (partner().booked.len() == 2).then_some(()));
    relay.recover();
    eventually("more payments", || (partner().booked.len() >= 10).then_some(()));
    served = start(served.kill());
    served.await_backlog([0, 0, 16]);
    [0, 2].into_iter().for_each(|customer| partner().assert_has_in_order(customer, 0..45));
    partner().assert_has_in_order(1, 0..0);

    served.save("forward.yaml", &edited("forward.yaml", &own_stream));
    assert_eq!(served.weir(&["runs", "replay", "--flow", "Forward"]).output(), "16 replayed");
    served.await_backlog([0, 0, 1]);
    (0..3).for_each(|customer| partner().assert_has_in_order(customer, 0..45));
    assert_eq!(column(&served.get("/api/v1/runs?limit=100").expect(200), "runs", "id").len(), 46);
    [PARTNER_TOKEN, &setting("PASSWORD")].into_iter().for_each(|secret| served.assert_keeps_secret(secret));
}
