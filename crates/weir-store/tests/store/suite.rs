//! The contract of [`Store`].

use std::sync::Arc;

use weir_store::*;
use weir_value::{Packed, Piece, Time};

/// Runs each of these tests on each kind of store.
macro_rules! for_every_store {
    ($($test:ident,)+) => {
        mod on_sqlite {
            $(#[tokio::test]
            async fn $test() {
                let folder = tempfile::tempdir().unwrap();
                super::$test(super::Client::new(&weir_store::Sqlite::open(&folder.path().join("weir.db")).unwrap())).await;
            })+
        }

        mod on_postgres {
            $(#[tokio::test]
            #[ignore = "needs PostgreSQL: run .ci/servers"]
            async fn $test() {
                let database = weir_testbed::Postgres::create();
                super::$test(super::Client::new(&crate::postgres::node(&database.url()).await)).await;
            })+
        }
    };
}

for_every_store! {
    a_run_comes_back_as_it_was_committed,
    a_commit_after_another_claim_is_fenced,
    a_key_makes_one_run_of_a_flow,
    runs_are_claimed_when_due_and_only_once,
    a_letter_that_races_a_release_still_rouses_the_run,
    a_keyed_letter_goes_to_the_longest_waiting_or_is_kept,
    a_keyed_letter_that_was_not_taken_is_routed_anew,
    a_letter_with_several_keys_goes_to_one_run_unless_it_has_expired,
    a_letter_starts_a_run_only_when_no_run_holds_its_key,
    seats_are_handed_on_in_order,
    a_failed_run_comes_back_at_the_end_of_its_queue,
    a_keyed_letter_leaves_a_retried_run_in_its_queue,
    runs_are_listed_newest_first,
    pruning_spares_unfinished_and_recent_runs,
    entries_are_found_by_the_start_of_their_names,
    keys_and_names_may_be_long,
    the_backlog_counts_what_is_due_or_queued,
    an_entry_is_established_once,
    a_letter_that_counts_once_is_kept_as_a_document,
}

pub(crate) fn at(seconds: i64) -> Time {
    Time::from_micros(seconds * 1_000_000)
}

pub(crate) fn id(number: i64) -> RunId {
    RunId::new(at(number), 0)
}

pub(crate) fn working(run: i64, sequence: u64) -> Commit {
    let state = Packed { root: vec![sequence as u8, 0], ..Packed::default() };
    Commit { state: Some(state), ..Commit::new(id(run), sequence, at(run)) }
}

pub(crate) fn waiting(run: i64, sequence: u64, until: Option<i64>) -> Commit {
    Commit { status: Some(Status::Waiting), hold: Hold::Release(until.map(at)), ..working(run, sequence) }
}

pub(crate) fn ended(run: i64, sequence: u64) -> Commit {
    Commit { status: Some(Status::Succeeded), state: None, ..working(run, sequence) }
}

pub(crate) fn subscribing(commit: Commit) -> Commit {
    Commit { subscribed: vec![Subscription { number: 7, signal: "go".into(), key: "k\0".into() }], ..commit }
}

pub(crate) fn of_flow(flow: &str) -> NewRun {
    NewRun { flow: flow.into(), version: "v1".into(), created: at(0), key: None, seat: None, opening: None }
}

pub(crate) fn seated(queues: bool) -> NewRun {
    NewRun { seat: Some(Seat { key: "k".into(), limit: 2, queues }), ..of_flow("A") }
}

pub(crate) fn rousing(runs: &[i64]) -> Committed {
    Committed::Done { roused: runs.iter().copied().map(id).collect() }
}

#[derive(Clone, Copy)]
pub(crate) struct Client<'s> {
    store: &'s dyn Store,
}

impl<'s> Client<'s> {
    pub(crate) fn new(store: &'s dyn Store) -> Self {
        Self { store }
    }

    pub(crate) async fn create(self, new: NewRun, first: Commit) -> Created {
        self.store.create(new, Arc::new(first)).await.unwrap()
    }

    pub(crate) async fn start(self, first: Commit) -> Created {
        self.create(of_flow("A"), first).await
    }

    pub(crate) async fn commit(self, commit: Commit) -> Committed {
        self.store.commit(Arc::new(commit)).await.unwrap()
    }

    pub(crate) async fn claim(self, now: i64) -> Vec<RunId> {
        self.store.claim(at(now), 10).await.unwrap().runs.into_iter().map(|(run, _)| run).collect()
    }

    pub(crate) async fn signal(self, to: Addressee, data: u8) -> Posted {
        self.store.post(to, Some("go".into()), vec![data], at(50)).await.unwrap()
    }

    pub(crate) async fn signal_key(self, data: u8) -> Posted {
        self.signal(Addressee::Key("k\0".into()), data).await
    }

    pub(crate) async fn letters(self, run: i64) -> Vec<u8> {
        self.store.letters(id(run)).await.unwrap().into_iter().flat_map(|letter| letter.data).collect()
    }

    pub(crate) async fn status(self, run: i64) -> Option<Status> {
        self.store.summary(id(run)).await.unwrap().map(|summary| summary.status)
    }
}

async fn a_run_comes_back_as_it_was_committed(client: Client<'_>) {
    let piece = |part, offset| Piece { part, offset, bytes: vec![part as u8, offset as u8] };
    let chapter = |steps: std::ops::Range<u64>| Chapter { content: vec![steps.start as u8], steps };
    let commit = |sequence, pieces, discarded_parts, steps| Commit {
        state: Some(Packed { root: vec![sequence as u8], pieces, discarded_parts }),
        documents: vec![(Document::Reply, vec![sequence as u8])],
        history: Some(chapter(steps)),
        entries: vec![("a\0".into(), Some(vec![sequence as u8]))],
        ..working(1, sequence)
    };
    client.start(commit(0, vec![piece(1, 0), piece(2, 0)], vec![], 0..2)).await;
    client.commit(commit(1, vec![piece(2, 9)], vec![1], 2..5)).await;
    client.commit(commit(2, vec![], vec![], 5..6)).await;

    let store = client.store;
    let stored = store.load(id(1)).await.unwrap().unwrap();
    assert_eq!((stored.state, stored.pieces), (vec![2], vec![piece(2, 0), piece(2, 9)]));
    assert_eq!((stored.sequence, stored.history_length), (3, 6));
    assert_eq!(store.document(id(1), Document::Reply).await.unwrap(), Some(vec![0]));
    assert_eq!(store.entry("a\0".into()).await.unwrap(), Some(vec![2]));
    assert_eq!(store.history(id(1), 2..3).await.unwrap(), [chapter(2..5)]);
    assert_eq!(store.history(id(1), 4..u64::MAX).await.unwrap(), [chapter(2..5), chapter(5..6)]);
    client.commit(ended(1, 3)).await;
    assert!(store.load(id(1)).await.unwrap().is_none());
}

async fn a_commit_after_another_claim_is_fenced(client: Client<'_>) {
    client.start(working(1, 0)).await;
    client.store.postpone(id(1), at(5)).await.unwrap();
    assert_eq!(client.store.claim(at(5), 1).await.unwrap().runs, [(id(1), 2)]);
    let stale = Commit { entries: vec![("a".into(), Some(vec![]))], ..ended(1, 1) };
    assert_eq!(client.commit(stale).await, Committed::Fenced);
    assert_eq!(client.store.entry("a".into()).await.unwrap(), None);
    assert_eq!(client.commit(ended(1, 2)).await, rousing(&[]));
    assert_eq!(client.commit(ended(1, 2)).await, Committed::Fenced);
}

async fn a_key_makes_one_run_of_a_flow(client: Client<'_>) {
    let keyed = |flow| NewRun { key: Some("k\0".into()), ..of_flow(flow) };
    client.create(keyed("A"), working(1, 0)).await;
    assert_eq!(client.create(keyed("A"), working(2, 0)).await, Created::Duplicate(id(1)));
    assert_eq!(client.status(2).await, None);
    assert!(matches!(client.create(keyed("B"), working(3, 0)).await, Created::Admitted(_)));
}

async fn runs_are_claimed_when_due_and_only_once(client: Client<'_>) {
    for commit in [waiting(1, 0, Some(20)), waiting(2, 0, Some(10)), waiting(3, 0, None), working(4, 0)] {
        client.start(commit).await;
    }
    assert_eq!(client.store.claim(at(9), 10).await.unwrap().next, Some(at(10)));
    assert_eq!(client.claim(99).await, [id(2), id(1)]);
    assert_eq!(client.claim(99).await, []);
    assert_eq!(client.signal(Addressee::Run(id(3)), 0).await, Posted::To(id(3)));
    assert_eq!(client.claim(99).await, [id(3)]);
}

async fn a_letter_that_races_a_release_still_rouses_the_run(client: Client<'_>) {
    client.start(working(1, 0)).await;
    client.signal(Addressee::Run(id(1)), 8).await;
    assert_eq!(client.claim(99).await, []);
    assert_eq!(client.commit(waiting(1, 1, None)).await, rousing(&[1]));
    assert_eq!((client.claim(99).await, client.letters(1).await), (vec![id(1)], vec![8]));
    client.commit(ended(1, 3)).await;
    assert_eq!(client.signal(Addressee::Run(id(1)), 0).await, Posted::Ended(Status::Succeeded));
    assert_eq!(client.signal(Addressee::Run(id(2)), 0).await, Posted::NoSuchRun);
}

async fn a_keyed_letter_goes_to_the_longest_waiting_or_is_kept(client: Client<'_>) {
    client.start(subscribing(waiting(2, 0, None))).await;
    client.start(subscribing(waiting(1, 0, None))).await;
    assert_eq!(client.signal_key(1).await, Posted::To(id(2)));
    assert_eq!(client.signal_key(2).await, Posted::To(id(1)));
    assert_eq!(client.signal_key(3).await, Posted::Kept);
    assert_eq!(client.signal_key(4).await, Posted::Kept);
    assert_eq!(client.start(subscribing(working(3, 0))).await, Created::Admitted(rousing(&[3])));
    assert_eq!(client.letters(3).await, [3]);
}

async fn a_keyed_letter_that_was_not_taken_is_routed_anew(client: Client<'_>) {
    client.start(subscribing(working(1, 0))).await;
    client.start(subscribing(waiting(2, 0, None))).await;
    client.signal_key(1).await;
    assert_eq!(client.commit(Commit { unsubscribed: vec![7], ..ended(1, 1) }).await, rousing(&[2]));
    assert_eq!((client.claim(99).await, client.letters(2).await), (vec![id(2)], vec![1]));
}

async fn seats_are_handed_on_in_order(client: Client<'_>) {
    for run in 1..=5 {
        assert_eq!(client.create(seated(true), working(run, 0)).await == Created::Queued, run > 2);
    }
    assert_eq!(client.create(seated(false), working(6, 0)).await, Created::Skipped);
    client.signal(Addressee::Run(id(4)), 0).await;
    assert_eq!(client.claim(99).await, []);

    client.store.post(Addressee::Run(id(3)), None, vec![], at(9)).await.unwrap();
    assert_eq!(client.claim(99).await, [id(3)]);
    assert_eq!(client.commit(ended(3, 2)).await, rousing(&[]));
    assert_eq!(client.commit(ended(2, 1)).await, rousing(&[4]));
    assert_eq!(
        (client.status(4).await, client.status(5).await),
        (Some(Status::Running), Some(Status::Queued))
    );
}

async fn a_failed_run_comes_back_at_the_end_of_its_queue(client: Client<'_>) {
    for run in 1..=4 {
        client.create(seated(true), working(run, 0)).await;
    }
    let failed =
        Commit { status: Some(Status::Failed), documents: vec![(Document::Ending, vec![])], ..working(1, 1) };
    assert_eq!(client.commit(failed).await, rousing(&[3]));
    let reopen = || client.store.reopen(Arc::new(working(1, 2)), "v2".into());
    assert_eq!((reopen().await.unwrap(), reopen().await.unwrap()), (rousing(&[]), Committed::Fenced));
    let summary = client.store.summary(id(1)).await.unwrap().unwrap();
    assert_eq!((summary.status, summary.version.as_str(), summary.ended), (Status::Queued, "v2", None));
    assert_eq!(client.store.document(id(1), Document::Ending).await.unwrap(), None);
    assert_eq!(client.commit(ended(2, 1)).await, rousing(&[4]));
}

async fn a_keyed_letter_leaves_a_retried_run_in_its_queue(client: Client<'_>) {
    client.create(seated(true), working(1, 0)).await;
    client.commit(Commit { status: Some(Status::Failed), ..working(1, 1) }).await;
    for run in 2..=3 {
        client.create(seated(true), working(run, 0)).await;
    }
    client.store.reopen(Arc::new(subscribing(working(1, 2))), "v1".into()).await.unwrap();
    assert_eq!(client.signal_key(8).await, Posted::To(id(1)));
    assert_eq!(client.claim(99).await, []);
    client.commit(ended(2, 1)).await;
    assert_eq!((client.claim(99).await, client.letters(1).await), (vec![id(1)], vec![8]));
}

async fn runs_are_listed_newest_first(client: Client<'_>) {
    for run in 1..=6 {
        let commit = if run % 3 == 0 { ended(run, 0) } else { working(run, 0) };
        client.create(of_flow(["A", "B"][run as usize % 2]), commit).await;
    }
    let all = || Query { limit: 10, ..Query::default() };
    let cases: [(Query, &[i64]); _] = [
        (Query { limit: 4, ..all() }, &[6, 5, 4, 3]),
        (Query { before: Some(id(3)), ..all() }, &[2, 1]),
        (Query { flow: Some("A".into()), ..all() }, &[6, 4, 2]),
        (Query { status: Some(Status::Succeeded), ..all() }, &[6, 3]),
        (Query { flow: Some("B".into()), status: Some(Status::Running), ..all() }, &[5, 1]),
    ];
    for (query, expected) in cases {
        let found = client.store.summaries(query).await.unwrap();
        assert!(found.iter().map(|summary| summary.id).eq(expected.iter().copied().map(id)), "{expected:?}");
    }
    let counts: [(_, &[_], _); _] = [
        ("A", &Status::ALL, 3),
        ("B", &[Status::Running], 2),
        ("B", &[Status::Failed], 0),
        ("C", &Status::ALL, 0),
    ];
    for (flow, statuses, expected) in counts {
        assert_eq!(client.store.count(flow.into(), statuses).await.unwrap(), expected);
    }
}

async fn pruning_spares_unfinished_and_recent_runs(client: Client<'_>) {
    let with_input = |commit| Commit { documents: vec![(Document::Input, vec![1])], ..commit };
    for commit in [ended(1, 0), waiting(2, 0, None), Commit { now: at(70), ..ended(3, 0) }] {
        client.start(with_input(commit)).await;
    }
    client.signal_key(1).await;
    assert_eq!(client.store.prune(at(60), 10).await.unwrap(), 1);
    for run in 1..=3 {
        assert_eq!(client.status(run).await.is_some(), run > 1);
        assert_eq!(client.store.document(id(run), Document::Input).await.unwrap().is_some(), run > 1);
    }
    assert_eq!(client.start(subscribing(working(4, 0))).await, Created::Admitted(rousing(&[])));
}

async fn entries_are_found_by_the_start_of_their_names(Client { store, .. }: Client<'_>) {
    let fitting = ["a%\0", "a%\0b", "a%\0\u{10ffff}"];
    for name in ["a%", "a%\u{1}", "ab\0", "A%\0"].into_iter().chain(fitting) {
        store.set_entry(name.into(), Some(name.into())).await.unwrap();
    }
    let mut found = store.entries("a%\0".into()).await.unwrap();
    found.sort();
    assert_eq!(found, fitting.map(|name| (name.into(), name.into())));
}

fn among(keys: &[&str], may_start: bool, expires: Option<i64>) -> Addressee {
    Addressee::Keys(Keys {
        keys: keys.iter().map(|&key| key.into()).collect(),
        may_start,
        expires: expires.map(at),
    })
}

async fn a_letter_with_several_keys_goes_to_one_run_unless_it_has_expired(client: Client<'_>) {
    assert_eq!(client.signal(among(&["k\0"], false, Some(60)), 1).await, Posted::Kept);
    assert_eq!(client.signal(among(&["other", "k\0"], false, None), 2).await, Posted::Kept);
    client.start(subscribing(working(61, 0))).await;
    client.start(subscribing(working(62, 0))).await;
    assert_eq!((client.letters(61).await, client.letters(62).await), (vec![2], vec![]));
    assert_eq!(client.signal(among(&["other", "k\0"], false, None), 3).await, Posted::To(id(62)));
}

async fn an_entry_is_established_once(client: Client<'_>) {
    for offered in [1, 2] {
        assert_eq!(client.store.establish("key".into(), vec![offered]).await.unwrap(), [1]);
    }
}

async fn a_letter_that_counts_once_is_kept_as_a_document(client: Client<'_>) {
    let [first, second] = [(1 << 60) - 1, 0].map(Document::Answer);
    let post = async |document, data| client.signal(Addressee::Once(id(1), document), data).await;
    client.start(working(1, 0)).await;
    assert_eq!((post(first, 1).await, post(first, 2).await), (Posted::To(id(1)), Posted::Repeated));
    assert_eq!(client.letters(1).await, [1]);

    client.commit(ended(1, 1)).await;
    assert_eq!(post(first, 3).await, Posted::Repeated);
    assert_eq!(post(second, 4).await, Posted::Ended(Status::Succeeded));
    let kept = async |document| client.store.document(id(1), document).await.unwrap();
    assert_eq!((kept(first).await, kept(second).await), (Some(vec![1]), None));
}

async fn a_letter_starts_a_run_only_when_no_run_holds_its_key(client: Client<'_>) {
    let opened = |stray| NewRun {
        opening: Some(Opening { signal: "go".into(), keys: vec!["k".into()], stray }),
        ..of_flow("A")
    };
    let strays = async || client.store.claim(at(50), 10).await.unwrap().strays;
    let holding = Subscription { number: 3, signal: "".into(), key: "k".into() };
    assert_eq!(client.signal(among(&["k"], true, None), 1).await, Posted::Unwanted);
    client.create(opened(None), Commit { subscribed: vec![holding], ..working(1, 0) }).await;
    assert_eq!(client.create(opened(None), working(2, 0)).await, Created::Forestalled);
    assert_eq!(client.signal(among(&["k"], true, None), 2).await, Posted::Kept);
    assert_eq!(strays().await, []);

    assert_eq!(client.commit(Commit { unsubscribed: vec![3], ..ended(1, 1) }).await, rousing(&[1]));
    let [stray] = &strays().await[..] else { panic!("one letter was kept") };
    assert_eq!(stray.data, [2]);
    assert_eq!(
        client.create(opened(Some(stray.number)), working(2, 0)).await,
        Created::Admitted(rousing(&[]))
    );
    assert_eq!(client.create(opened(Some(stray.number)), working(3, 0)).await, Created::Forestalled);
    assert_eq!(strays().await, []);
}

async fn keys_and_names_may_be_long(client: Client<'_>) {
    let long = |end: &str| {
        weir_value::text!("{}{end}", (0..3000u32).map(|n| n.pow(2).to_string()).collect::<String>())
    };
    let new = |end| {
        let seat = Seat { key: long(end), limit: 1, queues: true };
        NewRun { key: Some(long(end)), seat: Some(seat), ..of_flow("A") }
    };
    for (run, end) in [(1, "a"), (2, "b")] {
        let subscribed = vec![Subscription { number: 1, signal: "go".into(), key: long(end) }];
        let first = Commit { subscribed, entries: vec![(long(end), Some(vec![]))], ..working(run, 0) };
        assert_eq!(client.create(new(end), first).await, Created::Admitted(rousing(&[])));
    }
    assert_eq!(client.create(new("b"), working(3, 0)).await, Created::Duplicate(id(2)));
    assert_eq!(client.signal(Addressee::Key(long("b")), 0).await, Posted::To(id(2)));
    assert_eq!(client.store.entries(long("a")).await.unwrap(), [(long("a"), vec![])]);
}

async fn the_backlog_counts_what_is_due_or_queued(client: Client<'_>) {
    for (run, until) in [(1, Some(10)), (2, Some(30)), (3, Some(10))] {
        client.create(seated(true), waiting(run, 0, until)).await;
    }
    assert_eq!(client.store.backlog(at(20)).await.unwrap(), Backlog { due: 1, queued: 1 });
}
