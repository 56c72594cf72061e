//! The flows in `examples/` do what they say.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::folder::{Ended, Folder, WEIR, repository};
use crate::server::{Server, answer};

fn weir(arguments: &[&str]) -> Ended {
    Ended::of(Folder::new().command(WEIR, arguments).current_dir(repository("")))
}

#[test]
fn none_has_so_much_as_a_warning() {
    assert!(weir(&["check", "examples"]).output().ends_with("flows: 0 errors, 0 warnings"));
}

#[test]
fn all_their_cases_pass() {
    assert!(weir(&["test", "examples"]).output().contains(" passed, 0 failed"));
}

#[test]
fn the_example_of_the_readme_prints_what_it_shows() {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let command =
        readme.lines().filter_map(|line| line.strip_prefix("weir ")).find(|line| line.contains("examples/"));
    let ended = weir(&command.unwrap().split(' ').collect::<Vec<_>>());
    assert_eq!(
        ended.output(),
        r#"{"id":9007199254740993001,"net":39.22,"tax":{"7":1.18,"19":4.26},"total":44.66}"#
    );
    assert!(readme.contains(ended.output()));
}

#[test]
fn a_trip_over_its_budget_is_taken_back() {
    let book = |budget| weir(&["run", "examples/booking.yaml", "-i", &format!("{{\"budget\": {budget}}}")]);
    assert_eq!(book(600).output(), r#"{"status":"booked","cost":560.5}"#);
    let declined = book(500);
    assert_eq!(declined.output(), r#"{"status":"declined: 560.5 is over the budget of 500","cost":0}"#);
    let released: Vec<_> = declined.stderr.lines().filter_map(|line| line.rsplit(' ').next()).collect();
    assert_eq!(released, ["hotel", "flight"]);
}

#[test]
fn customers_are_fetched_across_pages_and_past_a_busy_server() {
    let is_busy = AtomicBool::new(true);
    let server = Server::start(None, move |seen, out| {
        out.write_all(&match seen.target.as_str() {
            _ if seen.header("authorization") != ["Bearer secret"] => answer(401, &[], ""),
            "/customers" => answer(200, &[], r#"{"ids": [7, "a/b"], "next": "p 2"}"#),
            _ if is_busy.swap(false, Ordering::Relaxed) => answer(429, &["Retry-After: 0"], ""),
            "/customers?cursor=p%202" => answer(200, &[], r#"{"ids": [9]}"#),
            target => answer(200, &[], format!(r#"{{"name": " {target} "}}"#)),
        })
    });
    let input = format!(r#"{{"api": "{}", "token": "secret"}}"#, server.origin);
    assert_eq!(
        weir(&["run", "examples/customers.yaml", "-i", &input]).output(),
        r#"{"customers":[{"id":7,"name":"/customers/7"},{"id":"a/b","name":"/customers/a%2Fb"},{"id":9,"name":"/customers/9"}]}"#
    );
}

#[test]
fn a_migration_publishes_every_readable_document_once_all_are_converted() {
    let migrate = |folder: &Folder, source: &Path| {
        let flow = repository("examples/migration/migrate.yaml");
        let input = format!(r#"{{"source": {source:?}, "target": "out"}}"#);
        folder.weir(&["run", flow.to_str().unwrap(), "-i", &input])
    };
    let folder = Folder::new();
    let ended = migrate(&folder, &repository("examples/migration/source"));
    assert_eq!(ended.output(), r#"{"pages":3,"rejected":0,"words":29}"#);
    assert_eq!(
        folder.read("out/site/news/2029/move.html"),
        "<h1>R&amp;D moves upstairs</h1>\n<p>The lab is now in room &lt;3.01&gt;.</p>\n<p>Visitors report to the desk.</p>\n"
    );
    assert!(!folder.path("out/staging").exists());

    let many =
        (0..300).fold(Folder::new(), |folder, n| folder.with(&format!("in/{}/{n}.txt", n % 7), "A\r\n\r\nb"));
    let folder = many.with("in/latin.txt", b"caf\xe9");
    assert_eq!(migrate(&folder, "in".as_ref()).output(), r#"{"pages":300,"rejected":1,"words":600}"#);
    assert!(folder.read("out/rejects.jsonl").starts_with(r#"{"path":"in/latin.txt","reason":"#));

    let folder =
        Folder::new().with("in/a.txt", "A").with("in/b.txt", "B").with("out/staging/b.html/in the way", "");
    migrate(&folder, "in".as_ref()).assert_error(1, "it is a folder");
    assert!(!folder.path("out/site").exists());
}
