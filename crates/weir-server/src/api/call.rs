//! One request to the API, and its parameters.

use std::collections::BTreeMap;
use std::str::FromStr;

use hyper::StatusCode;
use hyper::http::request::Parts;
use matchit::Params;
use weir_runtime::Refusal;
use weir_store::RunId;
use weir_value::{Text, Value, text};

use super::operations::Operation;
use crate::app::App;
use crate::problem::{Problem, Result};
use crate::request::{self, Unread};

const DEFAULT_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;

pub(super) struct Call<'a> {
    pub app: &'a App,
    pub head: &'a Parts,
    body: Unread<'a>,
    /// Of the path and the query. One that is empty counts as absent.
    parameters: BTreeMap<Text, Text>,
}

impl<'a> Call<'a> {
    pub(super) fn new(
        app: &'a App,
        head: &'a Parts,
        body: Unread<'a>,
        operation: &Operation,
        in_path: &Params<'_, '_>,
    ) -> Result<Self> {
        let mut parameters = BTreeMap::new();
        for pair in request::query(head) {
            let (name, value) = pair?;
            if !operation.query.contains(&name.as_str()) {
                return Err(Problem::unknown(StatusCode::BAD_REQUEST, "parameter", &name, &operation.query));
            }
            if parameters.insert(name.clone(), value).is_some() {
                return Err(Problem::bad_request(text!("the parameter `{name}` is given twice")));
            }
        }
        for (name, value) in in_path.iter() {
            parameters.insert(name.into(), request::unescape(value.as_bytes(), "path")?);
        }
        parameters.retain(|_, value| !value.is_empty());
        Ok(Self { app, head, body, parameters })
    }

    pub(super) fn optional(&self, name: &str) -> Option<Text> {
        self.parameters.get(name).cloned()
    }

    pub(super) fn required(&self, name: &str) -> Result<Text> {
        self.optional(name).ok_or_else(|| Problem::bad_request(text!("the parameter `{name}` is missing")))
    }

    /// `wanted` says what it must be.
    pub(super) fn parsed<T: FromStr>(&self, name: &str, wanted: &str) -> Result<Option<T>> {
        self.optional(name).map(|text| text.parse().map_err(|_| must_be(name, wanted))).transpose()
    }

    pub(super) fn cursor<T: FromStr>(&self) -> Result<Option<T>> {
        self.parsed("cursor", "the `next` of a page")
    }

    pub(super) fn limit(&self) -> Result<usize> {
        let wanted = text!("from 1 to {LARGEST_PAGE}");
        let limit = self.parsed("limit", &wanted)?.unwrap_or(DEFAULT_PAGE);
        if (1..=LARGEST_PAGE).contains(&limit) { Ok(limit) } else { Err(must_be("limit", &wanted)) }
    }

    pub(super) fn run(&self) -> Result<RunId> {
        self.required("run")?.parse().map_err(|_| Refusal::NoSuchRun.into())
    }

    pub(super) fn require_editing(&self) -> Result<()> {
        let refusal = || Problem::new(StatusCode::FORBIDDEN, "editing is turned off; see `server.editing`");
        self.app.allows_editing.ok_or_else(refusal)
    }

    pub(super) async fn bytes(&mut self) -> Result<bytes::Bytes> {
        self.body.read(self.head).await
    }

    /// The body, whatever type it claims to have. `None` if there is none.
    pub(super) async fn json(&mut self) -> Result<Option<Value>> {
        let body = self.bytes().await?;
        (!body.is_empty()).then(|| request::parse_json(&body)).transpose()
    }
}

pub(super) fn must_be(name: &str, wanted: &str) -> Problem {
    Problem::bad_request(text!("the parameter `{name}` must be {wanted}"))
}
