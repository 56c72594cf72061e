//! Calls to a server's API.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use reqwest::{Method, Response, Url};
use weir_server::{Home, TOKEN_VARIABLE};
use weir_value::{Duration, Value, json};

use crate::commands::Stop;

/// The server says something on a feed far more often than this.
const SILENCE: Duration = Duration::from_secs(60);

#[derive(Args)]
pub(super) struct Target {
    /// The project's folder, in which its server has left its address and its token.
    #[arg(short, long, global = true, default_value = ".", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub project: PathBuf,

    /// Another server, such as https://flows.example.com. Its token must be in WEIR_TOKEN.
    #[arg(long, global = true, value_name = "URL", value_hint = ValueHint::Url)]
    server: Option<String>,
}

pub(super) struct Client {
    http: reqwest::Client,
    base: Url,
    token: String,
}

pub(super) fn block_on<T>(calls: impl Future<Output = Result<T, Stop>>) -> Result<T, Stop> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Stop::failed)?.block_on(calls)
}

impl Client {
    pub(super) fn new(Target { project, server }: Target) -> Result<Self, Stop> {
        let (home, mut http) = (Home::of(&project), weir_services::http_client().read_timeout(SILENCE));
        let address = match server {
            // The project's token is not sent to a server that may be another's.
            Some(_) if std::env::var_os(TOKEN_VARIABLE).is_none() => {
                return Err(Stop::refused(format_args!("with --server, set {TOKEN_VARIABLE} to its token")));
            }
            Some(address) => address,
            None => {
                http = http.no_proxy();
                home.address().map_err(|_| {
                    let project = project.display();
                    Stop::refused(format_args!(
                        "no server runs in the folder {project}; give --project or --server"
                    ))
                })?
            }
        };
        let base = address.parse::<Url>().ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base = base
            .ok_or_else(|| Stop::refused(format_args!("`{address}` must begin with http:// or https://")))?;
        let token = home.token().map_err(|error| {
            let file = home.token_file();
            Stop::refused(format_args!(
                "{TOKEN_VARIABLE} is not set, and {} is no use: {error}",
                file.display()
            ))
        })?;
        Ok(Self { http: http.build().map_err(Stop::failed)?, base, token })
    }

    pub(super) async fn get(&self, path: &[&str], query: &Query<'_>) -> Result<Value, Stop> {
        self.read(self.send(Method::GET, path, query, Vec::new()).await?).await
    }

    pub(super) async fn post(
        &self,
        path: &[&str],
        query: &Query<'_>,
        body: Option<Value>,
    ) -> Result<Value, Stop> {
        self.upload(path, query, body.as_ref().map(Value::to_string).unwrap_or_default().into()).await
    }

    pub(super) async fn upload(
        &self,
        path: &[&str],
        query: &Query<'_>,
        body: Vec<u8>,
    ) -> Result<Value, Stop> {
        self.read(self.send(Method::POST, path, query, body).await?).await
    }

    pub(super) async fn delete(&self, path: &[&str]) -> Result<Value, Stop> {
        self.read(self.send(Method::DELETE, path, &[], Vec::new()).await?).await
    }

    /// The whole address of a path of the server.
    pub(super) fn address(&self, path: &str) -> String {
        format!("{}{path}", self.base.as_str().trim_end_matches('/'))
    }

    /// Nothing that happens after this returns is missed.
    pub(super) async fn events(&self, query: &Query<'_>) -> Result<Events, Stop> {
        Ok(Events {
            response: self.send(Method::GET, &["events"], query, Vec::new()).await?,
            unread: Vec::new(),
        })
    }

    async fn send(
        &self,
        method: Method,
        path: &[&str],
        query: &Query<'_>,
        body: Vec<u8>,
    ) -> Result<Response, Stop> {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(["api", "v1"]).extend(path);
        }
        url.query_pairs_mut().extend_pairs(query.iter().filter_map(|(name, value)| Some((name, (*value)?))));
        let request = self.http.request(method, url).bearer_auth(&self.token).body(body);
        let response = request.send().await.map_err(|error| self.unreachable(error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let problem = self.read(response).await.unwrap_or_default();
        let message = match problem.get("detail").and_then(Value::as_str) {
            Some(_) if status.as_u16() == 401 => format!("{} refuses the token", self.base),
            Some(detail) => detail.into(),
            None => format!("{} answered {status}", self.base),
        };
        Err(if status.is_client_error() { Stop::refused(message) } else { Stop::failed(message) })
    }

    async fn read(&self, response: Response) -> Result<Value, Stop> {
        let body = response.bytes().await.map_err(|error| self.unreachable(error))?;
        json::parse(&body).map_err(|error| Stop::failed(format_args!("{} sent no JSON: {error}", self.base)))
    }

    fn unreachable(&self, error: reqwest::Error) -> Stop {
        Stop::failed(format_args!("cannot reach {}: {}", self.base, weir_services::root_cause(error)))
    }
}

/// A name without a value is left out.
pub(super) type Query<'q> = [(&'q str, Option<&'q str>)];

pub(super) struct Events {
    response: Response,
    unread: Vec<u8>,
}

impl Events {
    /// The name and the data.
    pub(super) async fn next(&mut self) -> Result<(String, Value), Stop> {
        loop {
            while let Some(end) = self.unread.windows(2).position(|pair| pair == b"\n\n") {
                let block: Vec<u8> = self.unread.drain(..end + 2).collect();
                let block = String::from_utf8_lossy(&block);
                let field = |name| block.lines().find_map(|line| line.strip_prefix(name));
                if let (Some(name), Some(data)) = (field("event: "), field("data: ")) {
                    return Ok((name.into(), json::parse(data.as_bytes()).map_err(Stop::failed)?));
                }
            }
            match self.response.chunk().await {
                Ok(Some(more)) => self.unread.extend_from_slice(&more),
                _ => {
                    return Err(Stop::failed(
                        "the server has ended the feed: it stopped, or events came too fast",
                    ));
                }
            }
        }
    }
}
