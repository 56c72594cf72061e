//! The pool of connections, and one exchange from the first request to the last byte of the answer.

use std::error::Error;
use std::iter::successors;
use std::sync::OnceLock;

use reqwest::Response;
use reqwest::redirect::Policy;
use weir_postgres::tls_provider;
use weir_value::{Fault, Object, Result, Text, code, text};

use super::accept::Accept;
use super::answer::Answer;
use super::call::Call;
use super::redirect::{self, Redirect};

/// The most that a body may hold, after decompression.
const BODY_BYTES: u64 = 64 << 20;

/// Made on first use, since loading the root certificates takes longer than most flows do.
#[derive(Default)]
pub(crate) struct Client(OnceLock<reqwest::Client>);

impl Client {
    pub(super) async fn perform(
        &self,
        mut call: Call,
        judge: impl FnOnce(Answer, &Accept) -> Result<Object>,
    ) -> Result<Object> {
        let limit = call.timeout;
        let outcome = match tokio::time::timeout(limit, self.exchange(&mut call)).await {
            Ok(answer) => answer.and_then(|answer| judge(answer, &call.accept)),
            Err(_) => Err(Fault::new(code::TIMEOUT, text!("no complete answer within {limit:?}"))),
        };
        outcome.map_err(|fault| fault.within(&call))
    }

    async fn exchange(&self, call: &mut Call) -> Result<Answer> {
        let pool = self.pool()?;
        let mut followed = 0;
        loop {
            let response = pool.execute(call.to_request()).await.map_err(transport_fault)?;
            match redirect::follow(call, &response, followed) {
                Redirect::Followed => followed += 1,
                Redirect::None => return receive(response, None).await,
                Redirect::Refused(reason) => return receive(response, Some(reason)).await,
            }
        }
    }

    fn pool(&self) -> Result<&reqwest::Client> {
        if let Some(pool) = self.0.get() {
            return Ok(pool);
        }
        let pool = builder().build().map_err(transport_fault)?;
        Ok(self.0.get_or_init(|| pool))
    }
}

/// How every HTTP client of Weir's begins. It follows no redirect by itself.
pub fn builder() -> reqwest::ClientBuilder {
    // This fails only if the process has a provider already, which serves as well.
    let _ = tls_provider().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("weir/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
}

async fn receive(mut response: Response, not_followed: Option<Text>) -> Result<Answer> {
    let declared = response.content_length().unwrap_or(0);
    check_size("", declared)?;
    let mut body = Vec::with_capacity(declared as usize);
    while let Some(chunk) = response.chunk().await.map_err(transport_fault)? {
        check_size("at least ", (body.len() + chunk.len()) as u64)?;
        body.extend_from_slice(&chunk);
    }
    Ok(Answer {
        status: response.status(),
        headers: std::mem::take(response.headers_mut()),
        body,
        not_followed,
    })
}

fn check_size(qualifier: &str, bytes: u64) -> Result<()> {
    if bytes <= BODY_BYTES {
        return Ok(());
    }
    Err(Fault::too_large(text!(
        "an answer of {qualifier}{bytes} bytes is over the limit of {} MiB",
        BODY_BYTES >> 20
    )))
}

/// The layers above it say little, and the outermost quotes the whole address.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    successors(error.source(), |&cause| cause.source()).last().unwrap_or(&error).to_string()
}

fn transport_fault(error: reqwest::Error) -> Fault {
    let what = match &error {
        error if error.is_builder() => "cannot prepare the request",
        error if error.is_connect() => "cannot connect",
        error if error.is_request() => "no answer came",
        _ => "cannot read the answer",
    };
    Fault::new(code::CONNECTION, text!("{what}: {}", root_cause(error)))
}
