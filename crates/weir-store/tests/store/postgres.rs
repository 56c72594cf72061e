//! Several nodes, and what comes between them and the database.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{JoinSet, block_in_place};
use weir_postgres::Database;
use weir_store::*;
use weir_testbed::{Relay, address, eventually};

use crate::suite::{Client, at, ended, id, of_flow, rousing, seated, subscribing, waiting, working};

/// Long enough that no test loses it by accident.
const LEASE: Duration = Duration::from_mins(5);

fn database(url: &str) -> Database {
    Database::from_url(url, Path::new("")).unwrap()
}

pub(crate) async fn node(url: &str) -> Postgres {
    Postgres::open(database(url), LEASE).await.unwrap()
}

async fn hear(news: &mut Listening, is_awaited: impl Fn(&News) -> bool) -> News {
    let heard = async {
        loop {
            if let Some(news) = news.next().await.filter(&is_awaited) {
                return news;
            }
        }
    };
    tokio::time::timeout(Duration::from_mins(1), heard).await.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run .ci/servers"]
async fn nodes_that_start_together_make_one_schema_and_a_newer_or_foreign_one_is_refused() {
    let server = weir_testbed::Postgres::create();
    let url = server.url();
    tokio::join!(node(&url), node(&url), node(&url));
    assert_eq!(server.sql("select number, (select count(*) from weir.nodes) from weir.store_format"), "1|3");
    for (change, expected) in [
        ("update weir.store_format set number = 999", "has format 999"),
        ("drop table weir.store_format", "not Weir's"),
    ] {
        server.sql(change);
        let refusal = Postgres::open(database(&url), LEASE).await.err().unwrap().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run .ci/servers"]
async fn a_node_whose_lease_has_run_out_loses_its_runs_and_joins_anew() {
    let server = weir_testbed::Postgres::create();
    let (frozen, other) = (node(&server.url()).await, node(&server.url()).await);
    let (peers, [stale, fresh]) = (frozen.peers().unwrap(), [&frozen, &other].map(|node| Client::new(node)));
    let (term, mut news) = (peers.lease().term, peers.listen());
    stale.start(working(1, 0)).await;
    assert_eq!(fresh.claim(9).await, []);

    server.sql(
        "set search_path = weir; begin;
        update nodes set expires = now() where id = (select node from live_runs); select dismiss_expired(); commit",
    );
    assert_eq!(stale.commit(working(1, 1)).await, Committed::Fenced);
    hear(&mut news, |news| *news == News::Dismissed).await;
    assert_ne!(peers.lease().term, term);
    assert_eq!(other.claim(at(9), 1).await.unwrap().runs, [(id(1), 3)]);

    other.leave().await.unwrap();
    assert_eq!(stale.claim(9).await, [id(1)]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run .ci/servers"]
async fn a_write_whose_answer_is_lost_is_made_once_and_answered_all_the_same() {
    let (server, relay) = (weir_testbed::Postgres::create(), Relay::to(address("POSTGRES")));
    let store = node(&server.url_through(&relay)).await;
    let client = Client::new(&store);
    client.start(working(1, 0)).await;
    client.start(waiting(2, 0, Some(50))).await;
    client.claim(9).await;

    relay.stall();
    let cut = async {
        // The writes set out first.
        tokio::task::yield_now().await;
        let have_arrived = || server.sql("select sum(batch) from weir.lanes") == "6";
        block_in_place(|| eventually("the three have arrived", have_arrived));
        relay.go_down();
        relay.recover();
    };
    let (committed, posted, claimed, ()) = tokio::join!(
        client.commit(working(1, 1)),
        client.signal(Addressee::Run(id(1)), 7),
        client.claim(99),
        cut
    );
    assert_eq!((committed, posted, claimed), (rousing(&[]), Posted::To(id(1)), vec![id(2)]));
    assert_eq!(client.letters(1).await, [7]);
    assert_eq!(client.commit(ended(1, 2)).await, rousing(&[]));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run .ci/servers"]
async fn a_write_that_fails_does_not_take_its_neighbours_with_it() {
    let server = weir_testbed::Postgres::create();
    let store = node(&server.url()).await;
    let client = Client::new(&store);
    client.start(working(1, 0)).await;
    let clash = store.create(of_flow("A"), working(1, 0).into());
    let (_, clashed, _) = tokio::join!(client.start(working(2, 0)), clash, client.start(working(3, 0)));
    assert!(matches!(clashed, Err(Error::Failed(_))));
    assert_eq!(server.sql("select count(*) from weir.runs"), "3");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run .ci/servers"]
async fn a_node_hears_of_letters_for_its_runs_and_words_of_any_length() {
    let server = weir_testbed::Postgres::create();
    let (one, other) = (node(&server.url()).await, node(&server.url()).await);
    let mut news = one.peers().unwrap().listen();
    Client::new(&one).start(working(1, 0)).await;
    Client::new(&other).signal(Addressee::Run(id(1)), 0).await;
    hear(&mut news, |news| *news == News::Letter(id(1))).await;

    let words = [vec![0; 100_000], vec![], vec![0; 100_000]];
    one.peers().unwrap().tell(Audience::Hosts, vec![1]);
    words.iter().for_each(|word| other.peers().unwrap().tell(Audience::Feeds, word.clone()));
    for content in words {
        let heard = hear(&mut news, |news| matches!(news, News::Word(_))).await;
        assert!(heard == News::Word(Word { audience: Audience::Feeds, content: content.into() }));
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run .ci/servers"]
async fn nodes_that_race_make_one_run_of_a_key_and_claim_each_once_without_a_deadlock() {
    let server = weir_testbed::Postgres::create();
    let mut racers = JoinSet::new();
    for number in 0..3 {
        let store = Arc::new(node(&server.url()).await);
        for key in 0..100 {
            let (store, key) = (Arc::clone(&store), if number == 1 { 99 - key } else { key });
            racers.spawn(async move {
                let (client, new) =
                    (Client::new(&*store), NewRun { key: Some(key.to_string().into()), ..seated(true) });
                client.create(new, waiting(number * 100 + key, 0, Some(0))).await;
                let mut finished = Vec::new();
                while let Some(&(run, sequence)) = store.claim(at(0), 1).await.unwrap().runs.first() {
                    assert_ne!(client.commit(Commit { run, ..ended(0, sequence) }).await, Committed::Fenced);
                    finished.push(run);
                }
                finished
            });
        }
    }
    let finished = racers.join_all().await.concat();
    assert_eq!((finished.len(), BTreeSet::from_iter(finished).len()), (100, 100));
    assert_eq!(server.sql("select deadlocks from pg_stat_database where datname = current_database()"), "0");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run .ci/servers"]
async fn a_copied_store_has_its_keys_queues_and_letters_in_order() {
    let (server, folder) = (weir_testbed::Postgres::create(), tempfile::tempdir().unwrap());
    let (path, keyed) =
        (folder.path().join("weir.db"), || NewRun { key: Some("k\0".into()), ..of_flow("A") });
    let copy = || Postgres::copy_from_sqlite(&path, database(&server.url()));
    let sqlite = Sqlite::open(&path).unwrap();
    let old = Client::new(&sqlite);
    old.create(keyed(), ended(1, 0)).await;
    old.start(subscribing(waiting(3, 0, None))).await;
    old.start(subscribing(waiting(2, 0, None))).await;
    for run in [4, 5, 7, 6] {
        old.create(seated(true), working(run, 0)).await;
    }
    old.signal(Addressee::Run(id(6)), 1).await;
    old.signal(Addressee::Key("later".into()), 2).await;
    assert!(matches!(copy().await, Err(Error::InUse)));
    drop(sqlite);
    assert_eq!(copy().await.unwrap(), Copied { ended: 1, unfinished: 6 });
    assert!(copy().await.unwrap_err().to_string().contains("was in use"));

    let store = node(&server.url()).await;
    let new = Client::new(&store);
    assert_eq!(BTreeSet::from_iter(new.claim(9).await), [id(4), id(5)].into());
    assert_eq!(new.commit(ended(4, 2)).await, rousing(&[7]));
    assert_eq!(new.create(keyed(), working(8, 0)).await, Created::Duplicate(id(1)));
    assert_eq!(new.signal_key(3).await, Posted::To(id(3)));
    new.signal(Addressee::Run(id(6)), 4).await;
    let subscribed = vec![Subscription { number: 1, signal: "go".into(), key: "later".into() }];
    new.start(Commit { subscribed, ..working(9, 0) }).await;
    assert_eq!((new.letters(6).await, new.letters(9).await), (vec![1, 4], vec![2]));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run .ci/servers"]
async fn neither_a_run_nor_a_listing_reads_more_of_the_indexes_among_many_ended_runs() {
    let server = weir_testbed::Postgres::create();
    let blocks_read = async |run| {
        let sum = "select sum(idx_blks_hit + idx_blks_read) from pg_statio_user_indexes";
        let open = "select count(*) from pg_stat_activity where datname = current_database() and application_name = 'weir'";
        // A backend reports its counts as it ends.
        let are_closed = || server.sql(open) == "0";
        let count = || {
            block_in_place(|| eventually("all is counted", are_closed));
            server.sql(sum).parse::<u64>().unwrap_or(0)
        };
        let (before, store) = (count(), node(&server.url()).await);
        Client::new(&store).start(working(run, 0)).await;
        Client::new(&store).commit(ended(run, 1)).await;
        for flow in [None, Some("A".into()), Some("B".into())] {
            store.summaries(Query { flow, limit: 5, ..Query::default() }).await.unwrap();
        }
        drop(store);
        count() - before
    };
    let among_few = blocks_read(1).await;
    server.sql(
        "insert into weir.ended_runs select lpad(to_hex(n), 32, '0')::uuid, 0, 0, 3, 'A', 'v1'
        from generate_series(1, 50000) as n; vacuum analyze",
    );
    let among_many = blocks_read(2).await;
    assert!(among_many < among_few + 100, "{among_few} and then {among_many}");
}
