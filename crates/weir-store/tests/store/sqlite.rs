//! The file, and who may open it.

use std::fs;

use weir_store::{Commit, Document, Error, Sqlite, Store};

use crate::suite::{Client, at, ended, id, working};

#[tokio::test]
async fn only_one_may_open_it_and_the_next_finds_its_claims_released() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weir.db");
    let first = Sqlite::open(&path).unwrap();
    Client::new(&first).start(working(1, 0)).await;
    assert!(matches!(Sqlite::open(&path), Err(Error::InUse)));
    assert_eq!(Client::new(&first).claim(9).await, []);
    drop(first);
    assert_eq!(Client::new(&Sqlite::open(&path).unwrap()).claim(9).await, [id(1)]);
}

#[test]
fn a_newer_store_or_another_file_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let [newer, foreign, text] = ["newer.db", "foreign.db", "text.db"].map(|name| folder.path().join(name));
    drop(Sqlite::open(&newer).unwrap());
    rusqlite::Connection::open(&newer).unwrap().pragma_update(None, "user_version", 999).unwrap();
    rusqlite::Connection::open(&foreign).unwrap().execute("CREATE TABLE mine (a)", ()).unwrap();
    fs::write(&text, "not a database ".repeat(100)).unwrap();
    for (path, expected) in
        [(newer, "has format 999"), (foreign, "not a Weir store"), (text, "not a Weir store")]
    {
        let before = fs::read(&path).unwrap();
        let refusal = Sqlite::open(&path).err().unwrap().to_string();
        assert!(refusal.contains(expected), "{refusal}");
        assert!(fs::read(&path).unwrap() == before);
    }
}

#[tokio::test]
async fn a_backup_taken_while_serving_has_every_commit_and_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [path, copy] = ["weir.db", "copy.db"].map(|name| folder.path().join(name));
    let store = Sqlite::open(&path).unwrap();
    Client::new(&store).start(working(1, 0)).await;
    Sqlite::backup(&path, &copy).unwrap();
    assert!(Sqlite::backup(&path, &copy).is_err());
    assert_eq!(Client::new(&Sqlite::open(&copy).unwrap()).claim(9).await, [id(1)]);
}

#[tokio::test]
async fn pruning_makes_the_file_smaller() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weir.db");
    let store = Sqlite::open(&path).unwrap();
    Client::new(&store)
        .start(Commit { documents: vec![(Document::Input, vec![0; 4 << 20])], ..ended(1, 0) })
        .await;
    store.prune(at(9), 200).await.unwrap();
    drop(store);
    assert!(fs::metadata(&path).unwrap().len() < 1 << 20);
}

#[tokio::test]
async fn a_write_that_fails_does_not_take_its_neighbours_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = Sqlite::open(&folder.path().join("weir.db")).unwrap();
    let client = Client::new(&store);
    let twice = async {
        let history = || Some(weir_store::Chapter { steps: 0..1, content: Vec::new() });
        client.start(Commit { history: history(), ..working(1, 0) }).await;
        let clash = store.commit(Commit { history: history(), ..working(1, 1) }.into());
        tokio::join!(client.start(working(2, 0)), clash, client.start(working(3, 0))).1
    };
    assert!(twice.await.is_err());
    for run in 1..=3 {
        assert_eq!(store.load(id(run)).await.unwrap().unwrap().sequence, 1);
    }
}
