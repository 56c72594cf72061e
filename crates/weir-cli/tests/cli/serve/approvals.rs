//! Approval links, as a person and a mail scanner meet them.

use std::thread;

use super::{Answer, Served, at, eventually, text};
use crate::folder::Folder;

const FLOW: &str = r#"
name: Ask
triggers: [{type: http, path: /ask}]
steps:
  - type: invoke
    service: system.approval:Link
    input:
      signal: decided
      question: Hire ${name}?
      details: {"<Id>": 9007199254740993001}
      choices: [Yes, "No, \"never\""]
      recipient: ada
      validFor: ${validFor}
  - {type: reply, body: {link: "${link}", run: "${$$.run.id}"}}
  - {type: receive, signal: decided, into: decision}
  - {type: receive, signal: done}
  - {type: pick, choices: [{signal: decided, into: second}, {for: 1}]}
"#;

/// Gives the link's path, and the run.
fn ask(served: &Served, input: &str) -> (String, String) {
    let reply = served.post("/ask", input).expect(200);
    let link = text(&reply, "link");
    (link[link.find("/-/").unwrap()..].into(), text(&reply, "run"))
}

impl Served {
    pub(crate) fn press(&self, link: &str, form: &str) -> Answer {
        self.anonymous("POST", link).body("application/x-www-form-urlencoded", form).send()
    }
}

#[track_caller]
fn assert_page(answer: &Answer, status: u16, part: &str) {
    assert!(answer.status == status && answer.body.contains(part), "no {part:?} in {answer:#?}");
    assert_eq!(answer.header("cache-control"), Some("no-store"));
}

#[test]
fn looking_changes_nothing_and_of_many_answers_one_counts_across_restarts() {
    let served = Served::flow(FLOW);
    let (link, run) = ask(&served, r#"{"name": "<script>Bo"}"#);
    let served = served.restart();
    let page = served.anonymous("GET", &format!("{link}?choice=Yes")).send();
    assert_page(
        &page,
        200,
        "<h1>Hire &lt;script&gt;Bo?</h1>\n<dl><dt>&lt;Id&gt;</dt><dd>9007199254740993001</dd>",
    );
    assert_page(&page, 200, r#"<button name="choice" value="No, &quot;never&quot;">"#);
    assert_eq!(served.anonymous("HEAD", &link).send().status, 200);
    served.press(&link, "").assert_problem(400, "one of: Yes");
    served
        .press(&link, &format!("choice=Yes&comment={}", "x".repeat(2001)))
        .assert_problem(400, "limit of 2000");

    let answers = thread::scope(|scope| {
        let (served, link) = (&served, &link);
        let presses = [0, 1, 2, 3, 4, 5]
            .map(|n| scope.spawn(move || served.press(link, &format!("choice=Yes&comment=%3C{n}"))));
        presses.map(|press| press.join().unwrap())
    });
    let first = answers.iter().position(|answer| answer.status == 200).unwrap();
    assert_eq!(answers.iter().filter(|answer| answer.status == 409).count(), 5);
    answers.iter().for_each(|answer| assert_page(answer, answer.status, &format!(">&lt;{first}<")));

    let served = served.restart();
    assert_page(&served.press(&link, "choice=Yes"), 409, "answered already");
    served.post(&format!("/api/v1/runs/{run}/signals/done"), "1").expect(202);
    let ended = served.await_status(&run, "succeeded");
    let decision = ["choice", "comment", "recipient"].map(|name| text(at(&ended, "output.decision"), name));
    assert_eq!(decision, ["Yes".into(), format!("<{first}"), "ada".into()]);
    assert_eq!(at(&ended, "output").get("second"), None);
    assert_page(&served.anonymous("GET", &link).send(), 200, "<strong>Yes</strong>");
}

#[test]
fn a_link_that_is_changed_expired_foreign_or_no_longer_wanted_answers_nothing() {
    let served = Served::flow(FLOW);
    let (link, run) = ask(&served, "{}");
    let changes = (link.rfind('/').unwrap() + 1..link.len()).map(|position| {
        let other = if &link[position..=position] == "1" { "2" } else { "1" };
        [&link[..position], other, &link[position + 1..]].concat()
    });
    let shortened = [&link[..link.len() - 2], &link[..=link.rfind('.').unwrap()], "/-/approvals"];
    for changed in changes.chain(shortened.map(String::from)) {
        assert_page(&served.press(&changed, "choice=Yes"), 404, "not valid");
    }
    assert_page(&Served::flow(FLOW).press(&link, "choice=Yes"), 404, "not valid");

    let (brief, _) = ask(&served, r#"{"name": "Bo", "validFor": 1}"#);
    eventually("the expiry", || (served.anonymous("GET", &brief).send().status == 410).then_some(()));
    let late = served.press(&brief, "choice=Yes");
    assert_page(&late, 410, "has expired");
    assert!(!late.body.contains("Hire"));

    served.post(&format!("/api/v1/runs/{run}/cancel"), "").expect(202);
    served.await_status(&run, "cancelled");
    assert_page(&served.press(&link, "choice=Yes"), 410, "No answer is needed");
}

#[test]
fn a_link_starts_with_the_public_url_whatever_host_a_caller_names() {
    let settings = |url| Folder::with_flow(FLOW).with("weir.yaml", format!("server: {{publicUrl: '{url}'}}"));
    let served = Served::start(settings("https://example.com/flows/"));
    let reply = served.request("POST", "/ask").header("X-Forwarded-Host", "other.example").send().expect(200);
    assert!(text(&reply, "link").starts_with("https://example.com/flows/-/approvals/"));
    served.post("/ask", r#"{"validFor": "soon"}"#).assert_problem(500, "`validFor`: expected a duration");
    settings("example.com").weir(&["check"]).assert_error(2, "not an address that links can start with");
}

#[test]
fn without_a_server_the_answer_is_a_signal() {
    let arguments = ["run", "flow.yaml", "--signal", r#"decided={"choice": "Yes"}"#, "--signal", "done"];
    let ended = Folder::with_flow(FLOW).weir(&arguments);
    assert_eq!(ended.output(), r#"{"link":"https://approval.invalid/","decision":{"choice":"Yes"}}"#);
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_link_of_one_node_counts_once_on_any() {
    let store = weir_testbed::Postgres::create();
    let [maker, one, other] =
        [(); 3].map(|()| Served::start(Folder::with_flow(FLOW).with_store(&store.url())));
    let (link, run) = ask(&maker, "{}");
    maker.await_status(&run, "waiting");
    drop(maker);
    let press = |node: &Served| node.press(&link, "choice=Yes").status;
    let mut statuses = thread::scope(|scope| {
        [&one, &other, &one, &other]
            .map(|node| scope.spawn(move || press(node)))
            .map(|press| press.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [200, 409, 409, 409]);
    one.post(&format!("/api/v1/runs/{run}/signals/done"), "1").expect(202);
    assert_eq!(at(&other.await_status(&run, "succeeded"), "output").get("second"), None);
}
