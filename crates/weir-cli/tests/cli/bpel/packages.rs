//! Deploying, replacing and removing packages.

use super::{Files, element, envelope, outcome};
use crate::folder::Folder;
use crate::serve::{Served, column, eventually, text};

/// Answers `ask` and then `more` with its mark.
fn marked(mark: &str) -> Files {
    Files::of(&format!("<note>'{mark}'</note><answer/><take-more/><answer-more/>"))
}

fn names(served: &Served) -> Vec<String> {
    column(&served.get("/api/v1/packages").expect(200), "packages", "name")
}

#[test]
fn an_instance_finishes_in_the_version_that_it_began_in() {
    let served = Served::start(Folder::new());
    let first = served.upload("desk", &marked("old")).expect(201);
    assert_eq!(served.call("desk", "ask 1"), "old");
    assert_ne!(text(&served.upload("desk", &marked("new")).expect(200), "version"), text(&first, "version"));
    let served = served.restart();
    let outcomes = ["ask 2", "more 1", "more 2"].map(|message| served.call("desk", message));
    assert_eq!(outcomes, ["new", "old", "new"]);
}

#[test]
fn a_retired_process_finishes_its_instances_and_starts_none() {
    let served = Served::start(Folder::new());
    served.upload("desk", &marked("old")).expect(201);
    assert_eq!(served.call("desk", "ask 1"), "old");
    served.upload("desk", &marked("new").described("<retired>true</retired>")).expect(200);
    assert!(served.call("desk", "ask 2").starts_with("fault no operation takes"));
    assert_eq!(served.call("desk", "more 1"), "old");
}

#[test]
fn packages_share_neither_names_nor_instances() {
    let served = Served::start(Folder::new());
    for name in ["a", "b"] {
        served.upload(name, &marked(name)).expect(201);
        assert_eq!(served.call(name, "ask 1"), name);
    }
    assert_eq!([served.call("b", "more 1"), served.call("a", "more 1")], ["b", "a"]);
}

#[test]
fn a_package_that_is_removed_stays_away() {
    let served = Served::start(Folder::new());
    served.upload("desk", &marked("old")).expect(201);
    served.request("DELETE", "/api/v1/packages/dsek").send().assert_problem(404, "did you mean `desk`");
    served.request("DELETE", "/api/v1/packages/desk").send().expect(200);
    served.message("desk", "ask 1").send().assert_problem(404, "no package has such a service");
    assert_eq!(names(&served.restart()), [""; 0]);
}

#[test]
fn a_zip_or_a_folder_in_the_project_is_served_and_follows_edits() {
    let folder = marked("folder").described("").write(Folder::new(), "a/").with("b.zip", marked("zip").zip());
    let served = Served::start(folder);
    assert_eq!([served.call("a", "ask 1"), served.call("b", "ask 1")], ["folder", "zip"]);
    served.upload("a", &marked("upload")).assert_problem(409, "lies in the project");

    served.save("a/desk.bpel", &super::process("<sequnce/>"));
    served.await_log("sequnce");
    assert_eq!(served.call("a", "ask 2"), "folder");
    served.save("a/desk.bpel", &super::process("<note>'edited'</note>"));
    eventually("the edit", || (served.call("a", "ask 3") == "edited").then_some(()));
    std::fs::remove_file(served.folder.path("b.zip")).unwrap();
    eventually("the removal", || (names(&served) == ["a"]).then_some(()));
}

#[test]
fn endpoints_want_the_token_unless_they_are_opened() {
    let served = Served::start(marked("x").write(Folder::new(), ".sources/desk/"));
    let stranger = |package: &str| {
        let address = format!("/soap/{package}/Desk");
        let answer = served.anonymous("POST", &address).body("text/xml", envelope(&element("ask 1"))).send();
        assert_eq!(served.anonymous("GET", &format!("{address}?wsdl")).send().status, answer.status);
        answer
    };
    let deployed = served.weir(&["deploy", ".sources/desk"]);
    assert!(deployed.output().ends_with(&format!("{}/soap/desk/Desk?wsdl", served.url)), "{deployed:?}");
    assert_eq!([stranger("desk").status, stranger("missing").status], [401, 401]);

    served.weir(&["deploy", ".sources/desk", "--name", "open", "--open"]).output();
    served
        .upload("described", &marked("y").described(r#"<property name="weir.auth">none</property>"#))
        .expect(201);
    assert_eq!([outcome(&stranger("open")), outcome(&stranger("described"))], ["x", "y"]);
    served.weir(&["deploy", "--remove", "open"]).output();
    assert_eq!(served.weir(&["deploy"]).output().lines().count(), 4);
}

#[test]
fn a_process_may_name_the_connection_of_its_callers() {
    let settings = "connections: {partner: {type: webhook, scheme: apiKey, secret: the-key}}";
    let served = Served::start(Folder::new().with("weir.yaml", settings));
    for (name, status) in [("partner", 200), ("missing", 503)] {
        let property = format!(r#"<property name="weir.connection">{name}</property>"#);
        served.upload(name, &marked("x").described(&property)).expect(201);
        let request = served.message(name, "ask 1");
        assert_eq!(request.send().status, status.max(401));
        assert_eq!(request.header("X-API-Key", "the-key").send().status, status);
    }
}
