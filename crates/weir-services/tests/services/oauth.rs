//! OAuth2, against a server that grants numbered tokens and takes each refresh token once.

use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};

use futures_util::future::join_all;
use tempfile::TempDir;
use weir_services::Services;

use crate::apis::call;
use crate::connected_in;
use crate::server::{Seen, Server, answer};

const REFRESHING: &str = "refreshToken: refresh-0";

#[derive(Default)]
struct Books {
    granted: usize,
    /// The tokens up to this number are refused.
    expired: usize,
    is_refusing: bool,
    /// More members of a grant.
    extra: &'static str,
    /// A grant waits for this to close.
    gate: Option<mpsc::Receiver<()>>,
}

struct Provider {
    server: Server,
    books: Arc<Mutex<Books>>,
    project: TempDir,
}

impl Provider {
    fn start(books: Books) -> Self {
        let books = Arc::new(Mutex::new(books));
        let shared = Arc::clone(&books);
        let server =
            Server::start(None, move |seen, out| out.write_all(&shared.lock().unwrap().answer(seen)));
        Self { server, books, project: TempDir::new().unwrap() }
    }

    fn connect(&self, keys: &str) -> Services {
        self.connect_in(self.project.path(), keys)
    }

    fn connect_in(&self, project: &Path, keys: &str) -> Services {
        let origin = &self.server.origin;
        let auth = format!(
            "type: oauth2, tokenUrl: '{origin}/token', clientId: 'a b', clientSecret: 'very:secret', {keys}"
        );
        connected_in(project, &format!("api: {{type: http, baseUrl: '{origin}', auth: {{{auth}}}}}"))
    }

    fn expire(&self) {
        let mut books = self.books.lock().unwrap();
        books.expired = books.granted;
    }

    fn grants_asked_for(&mut self) -> usize {
        self.server.requests().iter().filter(|seen| seen.target == "/token").count()
    }
}

impl Books {
    fn answer(&mut self, seen: &Seen) -> Vec<u8> {
        let (form, login) = (String::from_utf8_lossy(&seen.body), seen.header("authorization").concat());
        if seen.target != "/token" {
            let is_valid = login == format!("Bearer access-{}", self.granted) && self.granted > self.expired;
            return answer(
                if is_valid { 200 } else { 401 },
                &[],
                format!("{login} refresh-{}", self.granted),
            );
        }
        let is_spent =
            form.contains("refresh_token=") && !form.ends_with(&format!("=refresh-{}", self.granted));
        if self.is_refusing || is_spent {
            let body = format!(
                r#"{{"error": "invalid_grant", "error_description": "{login} {form}", "x": "unknown-token"}}"#
            );
            return answer(400, &[], body);
        }
        self.gate.take().into_iter().for_each(|gate| _ = gate.recv());
        self.granted += 1;
        let Self { granted, extra, .. } = self;
        answer(
            200,
            &[],
            format!(r#"{{"access_token": "access-{granted}", "refresh_token": "refresh-{granted}"{extra}}}"#),
        )
    }
}

#[tokio::test]
async fn the_client_logs_in_by_header_or_by_body() {
    let mut provider = Provider::start(Books::default());
    for (keys, login, form) in [
        ("scopes: [a, b]", "Basic YSUyMGI6dmVyeSUzQXNlY3JldA==", "scope=a%20b"),
        (
            "credentialsIn: body, parameters: {audience: x}",
            "",
            "audience=x&client_id=a%20b&client_secret=very%3Asecret",
        ),
    ] {
        let results = call(&provider.connect(keys), "/", "").await.unwrap();
        assert_eq!(results.get("body").unwrap().as_str(), Some("Bearer [secret] [secret]"));
        let asked = provider.server.requests().remove(0);
        assert_eq!(asked.header("authorization").concat(), login);
        assert_eq!(String::from_utf8_lossy(&asked.body), format!("{form}&grant_type=client_credentials"));
    }
}

#[tokio::test]
async fn fifty_calls_on_an_expired_token_cause_one_refresh() {
    for keys in ["", REFRESHING] {
        let mut provider = Provider::start(Books::default());
        let services = provider.connect(keys);
        for _ in 0..2 {
            let outcomes = join_all((0..50).map(|_| call(&services, "/", ""))).await;
            outcomes.into_iter().for_each(|outcome| _ = outcome.unwrap());
            assert_eq!(provider.grants_asked_for(), 1);
            provider.expire();
        }
    }
}

#[tokio::test]
async fn a_token_is_renewed_when_its_time_is_up_and_not_before() {
    for (extra, grants) in [(r#", "expires_in": "3600""#, 1), (r#", "expires_in": 0.0001"#, 3)] {
        let mut provider = Provider::start(Books { extra, ..Books::default() });
        let services = provider.connect(REFRESHING);
        for _ in 0..3 {
            call(&services, "/", "").await.unwrap();
        }
        assert_eq!(provider.server.requests().len(), 3 + grants);
    }
}

#[tokio::test]
async fn a_refusal_is_shared_names_its_cause_and_shows_no_secret() {
    let mut provider = Provider::start(Books { is_refusing: true, ..Books::default() });
    let services = provider.connect(REFRESHING);
    for outcome in join_all((0..50).map(|_| call(&services, "/", ""))).await {
        let fault = outcome.unwrap_err();
        let shown = format!("{fault} {}", fault.data());
        assert!(
            shown.starts_with("http.400: connection `api`: ") && shown.contains("cannot get a token"),
            "{shown}"
        );
        assert!(shown.contains("invalid_grant") && shown.contains("refresh_token=[secret]"), "{shown}");
        assert!(!shown.contains("dmVyeSUzQXNlY3") && !shown.contains("unknown-token"), "{shown}");
    }
    assert_eq!(provider.grants_asked_for(), 1);
    provider.books.lock().unwrap().is_refusing = false;
    call(&services, "/", "").await.unwrap();
}

#[tokio::test]
async fn a_server_that_refuses_every_token_does_not_get_one_for_each_call() {
    let mut provider = Provider::start(Books { expired: usize::MAX, ..Books::default() });
    let services = provider.connect("");
    for _ in 0..10 {
        assert_eq!(call(&services, "/", "").await.unwrap_err().code(), "http.401");
    }
    assert_eq!(provider.grants_asked_for(), 2);
}

#[tokio::test]
async fn processes_share_a_rotated_token_through_a_file_that_does_not_show_it() {
    let mut provider = Provider::start(Books::default());
    let [first, second] = [(); 2].map(|()| provider.connect(REFRESHING));
    for _ in 0..3 {
        let outcomes =
            join_all([&first, &second, &provider.connect(REFRESHING)].map(|it| call(it, "/", ""))).await;
        outcomes.into_iter().for_each(|outcome| _ = outcome.unwrap());
        assert_eq!(provider.grants_asked_for(), 1);
        provider.expire();
    }
    for file in std::fs::read_dir(provider.project.path().join(".weir-tokens")).unwrap() {
        let content = String::from_utf8_lossy_owned(std::fs::read(file.unwrap().path()).unwrap());
        assert!(!content.contains("refresh") && !content.contains("access"));
    }
}

#[tokio::test]
async fn connections_with_other_scopes_share_a_refresh_token_but_no_access_token() {
    let mut provider = Provider::start(Books::default());
    for (scope, grants) in [("mail", 1), ("mail", 0), ("files", 1)] {
        call(&provider.connect(&format!("scopes: [{scope}], {REFRESHING}")), "/", "").await.unwrap();
        assert_eq!(provider.grants_asked_for(), grants, "{scope}");
    }
}

#[tokio::test]
async fn a_refresh_outlasts_the_call_that_began_it() {
    let (open, gate) = mpsc::channel();
    let mut provider = Provider::start(Books { gate: Some(gate), ..Books::default() });
    let services = provider.connect(REFRESHING);
    tokio::select! {
        outcome = call(&services, "/", "") => panic!("it ended with {outcome:?}"),
        _ = provider.server.request() => drop(open),
    }
    call(&provider.connect(REFRESHING), "/", "").await.unwrap();
    assert_eq!(provider.grants_asked_for(), 0);
}

#[tokio::test]
async fn a_refresh_token_is_not_spent_where_the_next_could_not_be_kept() {
    let mut provider = Provider::start(Books::default());
    let file = tempfile::NamedTempFile::new().unwrap();
    let fault = call(&provider.connect_in(file.path(), REFRESHING), "/", "").await.unwrap_err();
    assert!(fault.message().contains("the refresh token cannot be kept: .weir-tokens: "), "{fault}");
    assert_eq!(provider.grants_asked_for(), 0);
}
