//! `examples/onboarding`, with a real mail server. Its own cases simulate the three days.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use weir_testbed::fresh_name;

use super::{Served, eventually, mail, serve, text};
use crate::folder::Folder;
use crate::server::{Seen, Server, answer};

const TOKEN: &str = "the-token-of-the-portal";
const TAKEN: &str = "/chat/asha";

#[derive(Default)]
struct Directory {
    accounts: BTreeSet<String>,
    calls: Vec<String>,
}

fn take(directory: &Mutex<Directory>, Seen { method, target, .. }: &Seen) -> Vec<u8> {
    let call = format!("{method} {target}");
    directory.lock().unwrap().calls.push(call);
    match method.as_str() {
        "GET" => return answer(200, &[], r#"{"complete": true}"#),
        "PUT" if target == TAKEN => return answer(409, &[], "that login is taken"),
        "PUT" => {
            // So these are still under way when the other one fails.
            eventually("the failure", || {
                directory.lock().unwrap().calls.contains(&format!("PUT {TAKEN}")).then_some(())
            });
            directory.lock().unwrap().accounts.insert(target.clone())
        }
        _ => directory.lock().unwrap().accounts.remove(target),
    };
    answer(204, &[], "")
}

/// Gives the run and the path of its link, once the manager has been asked and reminded.
fn apply(served: &Served, login: &str, manager: &str) -> (String, String) {
    let form = format!("name=Asha+Rao&login={login}&role=R%26D&manager={manager}");
    let request = served.anonymous("POST", "/onboarding").body("application/x-www-form-urlencoded", form);
    assert_eq!(request.send().status, 401);
    let run = text(&request.header("Authorization", &format!("Bearer {TOKEN}")).send().expect(202), "id");
    let mails = eventually("the reminder", || Some(mail::sent_to(manager)).filter(|mails| mails.len() == 2));
    assert_eq!(mails[0].1, mails[1].1);
    served.await_status(&run, "waiting");
    (run, mails[0].1.trim().strip_prefix(&served.url).unwrap().into())
}

#[test]
#[ignore = "needs Mailpit: run .ci/servers"]
fn a_run_keeps_its_version_counts_one_approval_and_takes_its_accounts_back() {
    let directory = Arc::new(Mutex::new(Directory::default()));
    let partner = Server::start(None, {
        let directory = Arc::clone(&directory);
        move |call, out| out.write_all(&take(&directory, call))
    });
    let start = |folder: Folder| {
        let mut command = serve(&folder);
        command.envs(["RECORDS_URL", "ACCOUNTS_URL"].map(|name| (name, &partner.origin)));
        command.envs(["RECORDS_TOKEN", "ACCOUNTS_TOKEN"].map(|name| (name, "the-token-of-the-directory")));
        Served::by(command.env("PORTAL_TOKEN", TOKEN).env("WEIR_ENV", "test"), folder)
    };
    let changes = format!("vars: {{remindAfter: 100ms}}, connections: {{mail: {}}}", mail::server());
    let served = start(Folder::example("onboarding", &changes));
    let manager = format!("{}@example.com", fresh_name());
    let (run, link) = apply(&served, "asha", &manager);

    served
        .save("account.yaml", &served.folder.read("account.yaml").replace("\"/${system}", "\"/v2/${system}"));
    served.await_log("reloaded");
    let served = start(served.kill());
    for scan in
        ["HEAD", "GET"].map(|method| served.anonymous(method, &format!("{link}?choice=Approve")).send())
    {
        assert_eq!(scan.status, 200);
    }
    let page = served.anonymous("GET", &link).send().body;
    assert!(page.contains("<dd>R&amp;D</dd>") && page.contains("<form"), "{page}");
    assert_eq!(directory.lock().unwrap().calls, ["GET /documents/asha"]);

    assert_eq!([0, 1].map(|_| served.press(&link, "choice=Approve").status), [200, 409]);
    assert_eq!(text(&served.await_status(&run, "failed"), "error.code"), "http.409");
    let Directory { accounts, mut calls } = std::mem::take(&mut *directory.lock().unwrap());
    calls.sort();
    let made = "PUT /chat/asha, PUT /mailbox/asha, PUT /payroll/asha";
    assert_eq!(
        calls.join(", "),
        format!("DELETE /mailbox/asha, DELETE /payroll/asha, GET /documents/asha, {made}")
    );
    assert!(accounts.is_empty());
    assert_eq!(mail::sent_to(&manager).len(), 2);

    directory.lock().unwrap().calls = calls;
    let (run, link) = apply(&served, "arao", &format!("{}@example.com", fresh_name()));
    assert_eq!(served.press(&link, "choice=Approve").status, 200);
    assert_eq!(text(&served.await_status(&run, "succeeded"), "output.outcome"), "onboarded");
    assert!(directory.lock().unwrap().accounts.iter().eq([
        "/v2/chat/arao",
        "/v2/mailbox/arao",
        "/v2/payroll/arao"
    ]));
    served.assert_keeps_secret(TOKEN);
}
