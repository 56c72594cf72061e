//! A server that is down, slow or refuses the login, and one that repeats the password.

use weir_testbed::{Database, Relay, address, setting, test_on};

use super::transactions::insert;
use super::{ids, make_items, project_with, sql};
use crate::serve::{Served, serve, text};

test_on! { servers:
    a_server_that_is_down_or_slow_is_named_and_a_retry_loses_nothing,
    a_connection_that_is_cut_inside_a_transaction_commits_none_of_it,
    a_password_is_kept_out_of_logs_answers_and_the_store,
    tls_is_verified,
}

fn relayed(database: &Database) -> (Relay, String) {
    let server = address(database.choose(["", "POSTGRES", "MYSQL"]));
    let relay = Relay::to(server);
    let url = database.url().replace(&server.to_string(), &relay.address().to_string());
    (relay, url)
}

fn a_server_that_is_down_or_slow_is_named_and_a_retry_loses_nothing(database: &Database) {
    make_items(database);
    let (relay, url) = relayed(database);
    let steps = "- {WRITE: {table: items, records: ['${$}']}}";
    let served = Served::start(project_with(&format!("url: '{url}', timeout: 3s"), steps));
    let unreachable = format!(" at {}: ", relay.address());
    let troubles = [
        (Relay::go_down as fn(&Relay), "connection", unreachable.as_str()),
        (Relay::stall, "timeout", "its `timeout` of 3s"),
    ];
    for (id, (trouble, code, cause)) in troubles.into_iter().enumerate() {
        trouble(&relay);
        let run = served.start_run("flow", &format!(r#"{{"id": {id}}}"#));
        let failed = served.await_status(&run, "failed");
        let message = text(&failed, "error.message");
        assert!(message.starts_with("connection `db`: ") && message.contains(cause), "{message}");
        assert_eq!(text(&failed, "error.code"), code);
        relay.recover();
        served.post(&format!("/api/v1/runs/{run}/retry"), "").expect(202);
        served.await_status(&run, "succeeded");
    }
    assert_eq!(ids(database), "0,1");
}

fn a_connection_that_is_cut_inside_a_transaction_commits_none_of_it(database: &Database) {
    make_items(database);
    let (relay, url) = relayed(database);
    let steps = format!("- {{type: transaction, steps: [{}, {{type: receive, signal: go}}]}}", insert(1));
    let served = Served::start(project_with(&format!("url: '{url}'"), &steps));
    let run = served.start_run("flow", "");
    served.await_status(&run, "waiting");
    relay.go_down();
    served.post(&format!("/api/v1/runs/{run}/signals/go"), "").expect(202);
    assert_eq!(text(&served.await_status(&run, "failed"), "error.code"), "transactionLost");
    assert_eq!(ids(database), "");
}

fn a_password_is_kept_out_of_logs_answers_and_the_store(database: &Database) {
    let password = setting("PASSWORD");
    sql(database, "create table leaks (leak varchar(99) primary key)");
    sql(database, &format!("insert into leaks values ('{password}')"));
    let steps = "
- {QUERY: {sql: select * from leaks}}
- {type: invoke, service: system.utils:Log, input: {message: 'got ${row.leak}'}}
- {EXECUTE: {sql: insert into leaks select * from leaks}}";
    let wrong = "not/the p@ssword";
    for (given, part) in [
        (password.as_str(), "[secret]"),
        (wrong, database.choose(["", "authentication failed", "Access denied"])),
    ] {
        let url = database.url().replace(&format!(":{password}"), "");
        let folder = project_with(&format!("url: '{url}', password: {{env: PASSWORD}}"), steps);
        let served = Served::by(serve(&folder).env("PASSWORD", given), folder);
        let failed = served.await_status(&served.start_run("flow", ""), "failed");
        let message = text(&failed, "error.message");
        assert!(message.starts_with("connection `db`: ") && message.contains(part), "{message}");
        assert!(!failed.to_string().contains(given));
        served.assert_keeps_secret(given);
    }
}

fn tls_is_verified(database: &Database) {
    let cipher = database.choose([
        "",
        "select cipher from pg_stat_ssl where pid = pg_backend_pid()",
        "select variable_value as cipher from information_schema.session_status where variable_name = ''ssl_cipher''",
    ]);
    let connect = |parameters: &str| {
        let url = format!("url: '{}?{parameters}'", database.url());
        project_with(&url, &format!("- {{QUERY: {{sql: '{cipher}'}}}}")).run("{}")
    };
    assert!(connect(&format!("sslrootcert={}/ca.pem", setting("HOME"))).output().contains("TLS_"));
    assert!(connect("sslmode=require").output().contains("TLS_"));
    connect("sslmode=verify-full").assert_error(1, "certificate");
}
