//! `examples/order-webhook`, with a real database and mail server, and an ERP that honours idempotency keys.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::{io, thread};

use weir_testbed::{Postgres, fresh_name};

use super::webhooks::{now, signed};
use super::{Served, eventually, mail, parse, serve, text};
use crate::folder::Folder;
use crate::server::{Seen, Server, answer};

const SECRET: &str = "c2hvcHMgc2VjcmV0IGZvciBob29rcw==";
const ERP_TOKEN: &str = "the-token-of-the-erp";
const CUSTOMERS: [&str; 2] = ["9007199254740993001", "9007199254740993002"];

/// The ids differ only in digits that a float would lose.
fn order(number: usize) -> String {
    format!(r#"{{"id":999999999999999999{number},"customer":{},"total":7.69}}"#, CUSTOMERS[number % 2])
}

const BUSY_TWICE: usize = 1;
const INTERRUPTED: usize = 2;
const DOWN: usize = 4;
const ORDERS: usize = 7;

#[derive(Default)]
struct Erp {
    /// The number of each call's order.
    calls: Vec<usize>,
    /// By idempotency key.
    booked: BTreeMap<String, usize>,
    is_mended: bool,
}

impl Erp {
    /// `None` leaves the call unanswered.
    fn take(&mut self, call: &Seen) -> Option<Vec<u8>> {
        assert_eq!(call.header("authorization"), [format!("Bearer {ERP_TOKEN}")]);
        let number = (0..ORDERS).find(|&number| call.body == order(number).as_bytes()).unwrap();
        let earlier = self.calls.iter().filter(|&&earlier| earlier == number).count();
        self.calls.push(number);
        if (number == BUSY_TWICE && earlier < 2) || (number == DOWN && !self.is_mended) {
            return Some(answer(503, &[], format!("no service for {ERP_TOKEN}")));
        }
        self.booked.entry(call.header("idempotency-key").concat()).or_insert(number);
        (number != INTERRUPTED || earlier > 0)
            .then(|| answer(201, &[], format!(r#"{{"document": "SO-{number}"}}"#)))
    }

    fn orders(&self) -> Vec<usize> {
        let mut orders: Vec<_> = self.booked.values().copied().collect();
        orders.sort();
        orders
    }
}

/// Sends the event twice at once, and gives its run.
fn announce(served: &Served, number: usize) -> String {
    let event = format!(r#"{{"event": "evt_{number}", "order": {}}}"#, order(number));
    let request = signed(served.anonymous("POST", "/hooks/orders"), SECRET, "msg", now(), &event);
    let send = || text(&request.send().expect(202), "id");
    let [run, twin] =
        thread::scope(|scope| [scope.spawn(send), scope.spawn(send)].map(|sent| sent.join().unwrap()));
    assert_eq!(run, twin);
    run
}

#[test]
#[ignore = "needs PostgreSQL and Mailpit: run .ci/servers"]
fn each_event_makes_one_order_through_repeats_a_kill_and_an_outage() {
    let (database, operators) = (Postgres::create(), format!("{}@example.com", fresh_name()));
    let erp = Arc::new(Mutex::new(Erp::default()));
    let partner = Server::start(None, {
        let erp = Arc::clone(&erp);
        move |call, out| -> io::Result<()> {
            out.write_all(&erp.lock().unwrap().take(call).unwrap_or_default())
        }
    });
    let start = |folder: Folder| {
        let mut command = serve(&folder);
        command.env("SHOP_SECRET", format!("whsec_{SECRET}")).env("ORDERS_URL", database.url());
        Served::by(
            command.env("ERP_URL", &partner.origin).env("ERP_TOKEN", ERP_TOKEN).env("WEIR_ENV", "test"),
            folder,
        )
    };
    let changes = format!(
        "vars: {{operators: {operators}, firstPause: 2ms}}, connections: {{mail: {}}}",
        mail::server()
    );
    let served = start(Folder::example("order-webhook", &changes));
    database.sql(&served.folder.read("schema.sql"));

    let forged = signed(served.anonymous("POST", "/hooks/orders"), "b3RoZXI=", "msg", now(), "{}");
    assert_eq!(forged.send().status, 401);
    let runs: Vec<_> = (0..ORDERS).map(|number| announce(&served, number)).collect();
    eventually("the call", || erp.lock().unwrap().calls.contains(&INTERRUPTED).then_some(()));
    assert_eq!(text(&served.get(&format!("/api/v1/runs/{}", runs[DOWN])).expect(200), "status"), "queued");
    let served = start(served.kill());
    for (number, run) in runs.iter().enumerate() {
        assert_eq!(announce(&served, number), *run);
        served.await_status(run, if number == DOWN { "failed" } else { "succeeded" });
    }

    assert_eq!(erp.lock().unwrap().orders(), [0, 1, 2, 3, 5, 6]);
    let mut calls = erp.lock().unwrap().calls.clone();
    assert_eq!(
        [INTERRUPTED, DOWN].map(|order| calls.iter().filter(|&&called| called == order).count()),
        [2, 8]
    );
    calls.sort_by_key(|number| number % 2);
    calls.dedup();
    assert_eq!(calls, [0, 2, 4, 6, 1, 3, 5], "each customer's orders go one after another");
    let saved = database.sql("select row_to_json(orders) from orders order by id");
    assert!(saved.lines().map(parse).eq((0..ORDERS).map(|number| parse(&order(number)))), "{saved}");

    let [(subject, body)] = &mail::sent_to(&operators)[..] else { panic!("expected one alert") };
    assert_eq!(subject, "Order 9999999999999999994 has not reached the ERP");
    assert!(body.contains("503") && !body.contains(ERP_TOKEN), "{body}");
    erp.lock().unwrap().is_mended = true;
    let command = body.split_once("weir ").unwrap().1;
    served.weir(&command.split_whitespace().collect::<Vec<_>>()).output();
    assert_eq!(text(&served.await_status(&runs[DOWN], "succeeded"), "output.document"), "SO-4");
    assert_eq!(erp.lock().unwrap().orders(), [0, 1, 2, 3, 4, 5, 6]);
    [SECRET, ERP_TOKEN].into_iter().for_each(|secret| served.assert_keeps_secret(secret));
}
