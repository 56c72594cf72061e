//! Servers that are down or slow, and transfers that break off.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::task::block_in_place;
use weir_services::Services;
use weir_testbed::{FarFolder, Relay, eventually};
use weir_value::{Fault, Result, object};

use super::{at, each_kind, far, noise};

fn relayed(folder: &FarFolder, keys: &str) -> (Relay, Services) {
    let relay = Relay::to(folder.address());
    let services = far(&format!("{}, {keys}", folder.connection_at(relay.address())));
    (relay, services)
}

/// So many that the last is taken only once a first part is on its way to S3.
fn first_parts() -> impl futures_util::Stream<Item = Result<Bytes>> {
    stream::repeat(Ok(Bytes::from(noise(1 << 20)))).take(23)
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_server_that_is_down_or_slow_is_named_and_can_be_tried_again() {
    for folder in FarFolder::of_each_kind() {
        folder.put("a", "old");
        let (relay, services) = relayed(&folder, "timeout: 2s");
        for (trouble, code) in [(Relay::go_down as fn(&Relay), "connection"), (Relay::stall, "timeout")] {
            trouble(&relay);
            let fault = at(&services, "Read", "a", "").await.unwrap_err();
            assert_eq!(fault.code(), code, "{fault}");
            assert!(fault.message().starts_with("connection `far`: cannot read `a`: "), "{fault}");
            assert!(!fault.message().contains("X-Amz"), "{fault}");
            relay.recover();
            assert_eq!(at(&services, "Read", "a", "").await.unwrap(), object! {"content" => "old"});
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_call_that_is_given_up_closes_its_connection() {
    for folder in FarFolder::of_each_kind() {
        let (relay, services) = relayed(&folder, "timeout: 1h");
        for service in ["Read", "ReadRecords", "List"] {
            at(&services, "List", ".", "").await.unwrap();
            relay.stall();
            let call = tokio::time::timeout(Duration::from_millis(500), at(&services, service, "a.csv", ""));
            assert!(call.await.is_err());
            block_in_place(|| eventually("it is closed", || relay.open_connections() == 0));
            relay.recover();
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn an_upload_that_fails_is_given_up_or_is_cut_leaves_the_old_file_and_nothing_else() {
    for folder in FarFolder::of_each_kind() {
        folder.put("a", "old");
        let (relay, services) = relayed(&folder, "");
        let await_files =
            |files: &[&str]| block_in_place(|| eventually("so it is", || folder.files() == files));
        for trouble in ["source", "dropped", "connection"] {
            let (place, (go_on, told)) =
                (services.place(Some("far"), "a").unwrap(), tokio::sync::oneshot::channel());
            let (arrive, arrived) = tokio::sync::oneshot::channel();
            let pieces = first_parts().chain(stream::once(async {
                arrive.send(()).unwrap();
                told.await.unwrap()
            }));
            let upload = tokio::spawn(async move { place.fill(pieces).await });
            arrived.await.unwrap();
            await_files(&["a", "unfinished"]);
            block_in_place(|| eventually("the first part has arrived", || folder.has_settled()));
            match trouble {
                "source" => go_on.send(Err(Fault::new(trouble, ""))).unwrap(),
                "dropped" => upload.abort(),
                _ => {
                    relay.go_down();
                    _ = go_on.send(Ok(Bytes::new()));
                }
            }
            assert_eq!(
                upload.await.map_or("dropped".into(), |sent| sent.unwrap_err().code().clone()),
                trouble
            );
            relay.recover();
            await_files(&["a"]);
            assert_eq!(folder.text("a"), "old");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn what_a_killed_upload_has_left_is_removed_at_the_next_start() {
    for folder in FarFolder::of_each_kind() {
        let notes = tempfile::tempdir().unwrap();
        let start = || far(&folder.connection()).with_ledger_in(notes.path()).unwrap();
        let place = start().place(Some("far"), "a").unwrap();
        let upload = tokio::spawn(async move { place.fill(first_parts().chain(stream::pending())).await });
        block_in_place(|| {
            eventually("it is noted", || {
                notes.path().read_dir().unwrap().flatten().any(|note| note.metadata().unwrap().len() > 0)
            })
        });
        block_in_place(|| eventually("the first part has arrived", || folder.has_settled()));
        assert_eq!(folder.files(), ["unfinished"]);
        start().clear_up_after("").unwrap();
        block_in_place(|| eventually("it is removed", || folder.files().is_empty()));
        upload.abort();
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_download_that_is_cut_goes_on_unless_the_file_has_changed() {
    let content = noise(24 << 20);
    for folder in FarFolder::of_each_kind() {
        folder.put("a", &content);
        let (relay, services) = relayed(&folder, "");
        for is_replaced in [false, true] {
            let (_, mut pieces) = services.place(Some("far"), "a").unwrap().stream().await.unwrap();
            let (first, before) = (pieces.try_next().await.unwrap().unwrap(), relay.connections_so_far());
            relay.go_down();
            if is_replaced {
                folder.put("a", &content[1..]);
            }
            relay.recover();
            match pieces.try_collect::<Vec<_>>().await {
                Ok(rest) => assert!(!is_replaced && [&first[..], &rest.concat()].concat() == content),
                Err(fault) => assert!(is_replaced && fault.code() == "file.changed", "{fault}"),
            }
            assert!(relay.connections_so_far() > before);
        }
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH: run .ci/servers"]
async fn a_file_that_grows_while_it_is_read_does_not_pass_for_whole() {
    let [(folder, services), _] = each_kind();
    folder.put("a", "half");
    let (_, pieces) = services.place(Some("far"), "a").unwrap().stream().await.unwrap();
    folder.put("a", "half and half");
    assert_eq!(pieces.try_collect::<Vec<_>>().await.unwrap_err().code(), "file.changed");
}
