//! When connections are kept, and when they are closed.

use std::io;
use std::time::Duration;

use tokio::net::TcpSocket;

use crate::server::{Server, answer};
use crate::{http, http_input, perform, services};

/// No answer at all, and one whose body never ends.
const STALLS: [&str; 2] = ["", "HTTP/1.1 200 \r\nContent-Length: 9\r\n\r\npart"];

#[tokio::test]
async fn clones_share_one_connection_even_after_a_failing_status() {
    let mut server = Server::always(answer(503, &[], "busy"));
    let services = services();
    for _ in 0..3 {
        let outcome = perform(&services.clone(), "system.http:Get", http_input(&server.origin, "")).await;
        assert_eq!(outcome.unwrap_err().code(), "http.503");
        assert_eq!(server.request().await.connection, 0);
    }
}

#[tokio::test]
async fn a_timeout_closes_the_connection() {
    // It outlives the calls, so that dropping the pool is not what closes them.
    let services = services();
    for (stall, (input, limit)) in STALLS.into_iter().zip([("", "30s"), (r#""timeout": 20.5"#, "20.5s")]) {
        let mut server = Server::always(stall);
        let call = perform(&services, "system.http:Get", http_input(&server.url("/?key=SECRET"), input));
        let skip_ahead = async {
            server.request().await;
            tokio::time::pause();
            tokio::time::advance(Duration::from_secs(31)).await;
            tokio::time::resume();
        };
        let (outcome, ()) = tokio::join!(call, skip_ahead);
        let expected = format!("timeout: GET {}/: no complete answer within {limit}", server.origin);
        assert_eq!(outcome.unwrap_err().to_string(), expected);
        server.sees_a_connection_close().await;
    }
}

#[tokio::test]
async fn dropping_the_call_closes_the_connection() {
    let services = services();
    for stall in STALLS {
        let mut server = Server::always(stall);
        let input = http_input(&server.origin, r#""timeout": 1e300"#);
        tokio::select! {
            outcome = perform(&services, "system.http:Get", input) => panic!("it ended with {outcome:?}"),
            _ = server.request() => {}
        }
        server.sees_a_connection_close().await;
    }
}

#[tokio::test]
async fn a_refused_connection_names_the_cause_and_no_secret() {
    // Bound but not listening, so the port is ours and refuses.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    let fault = http(&format!("http://ada:SECRET@{address}/a?key=SECRET"), "").await.unwrap_err().to_string();
    assert!(fault.starts_with(&format!("connection: GET http://{address}/a: cannot connect: ")), "{fault}");
    assert!(fault.contains("refused") && !fault.contains("SECRET"), "{fault}");
}

#[tokio::test]
async fn a_broken_answer_is_a_failure_and_is_not_sent_again() {
    let bad_gzip = answer(200, &["Content-Encoding: gzip"], "this is not gzip");
    for (bytes, cause) in [
        (STALLS[0].into(), "no answer came: connection closed"),
        (STALLS[1].into(), "cannot read the answer: end of file"),
        (b"220 ready\r\n".to_vec(), "no answer came: invalid HTTP"),
        (bad_gzip, "cannot read the answer: Invalid gzip header"),
    ] {
        let mut server =
            Server::start(None, move |_, out| out.write_all(&bytes).and(Err(io::Error::other("hang up"))));
        let fault = http(&server.origin, r#""method": "POST""#).await.unwrap_err();
        assert!(fault.code() == "connection" && fault.message().contains(cause), "{fault}");
        assert_eq!(server.requests().len(), 1);
    }
}
