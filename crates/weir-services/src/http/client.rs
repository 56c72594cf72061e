//! The pool of connections, and one exchange from the first request to the last byte of the answer.

use std::error::Error;
use std::iter::successors;
use std::pin::pin;
use std::sync::OnceLock;

use futures_util::{StreamExt, TryStreamExt};
use reqwest::redirect::Policy;
use reqwest::{Certificate, Identity, Proxy, Response};
use weir_postgres::tls_provider;
use weir_value::{Fault, Result, Text, code, text};

use super::answer::Answer;
use super::api::Pass;
use super::body::Progress;
use super::call::Call;
use super::redirect::{self, Redirect};

/// The most that a body may hold, after decompression.
const BODY_BYTES: u64 = 64 << 20;

/// Its pools are made on first use, since loading the root certificates takes longer than most flows do.
#[derive(Default)]
pub(crate) struct Client {
    transport: Transport,
    anonymous: OnceLock<reqwest::Client>,
    /// Presents the client's certificate.
    identified: OnceLock<reqwest::Client>,
}

#[derive(Default)]
pub(super) struct Transport {
    pub authorities: Vec<Certificate>,
    pub identity: Option<Identity>,
    pub route: Route,
}

#[derive(Default)]
pub(super) enum Route {
    #[default]
    AsEnvironmentSays,
    Direct,
    Through(Box<Proxy>),
}

impl Client {
    pub(super) fn over(transport: Transport) -> Self {
        Self { transport, ..Self::default() }
    }

    /// A file may take any time, as long as it moves.
    pub(super) async fn exchange(&self, call: &mut Call, pass: Option<Pass<'_>>) -> Result<Answer> {
        let (limit, progress) = (call.timeout, Progress::default());
        let mut exchange = pin!(self.follow_redirects(call, pass, &progress));
        loop {
            match tokio::time::timeout(limit, &mut exchange).await {
                Ok(answer) => return answer,
                Err(_) if progress.take() => {}
                Err(_) => {
                    return Err(Fault::new(code::TIMEOUT, text!("no complete answer within {limit:?}")));
                }
            }
        }
    }

    async fn follow_redirects(
        &self,
        call: &mut Call,
        pass: Option<Pass<'_>>,
        progress: &Progress,
    ) -> Result<Answer> {
        let mut followed = 0;
        loop {
            let pool = self.pool(!call.has_left_origin)?;
            let mut request = call.to_request(pool, progress).await?;
            match &pass {
                Some(pass) if call.has_left_origin => pass.api.remove_secrets(request.url_mut()),
                Some(pass) => pass.sign(&mut request),
                None => {}
            }
            let response = pool.execute(request).await.map_err(transport_fault)?;
            match redirect::follow(call, &response, followed) {
                Redirect::Followed => followed += 1,
                Redirect::None => return receive(response, None, call, progress).await,
                Redirect::Refused(reason) => return receive(response, Some(reason), call, progress).await,
            }
        }
    }

    fn pool(&self, may_identify: bool) -> Result<&reqwest::Client> {
        let Transport { authorities, identity, route } = &self.transport;
        let identity = identity.as_ref().filter(|_| may_identify);
        let place = if identity.is_some() { &self.identified } else { &self.anonymous };
        if let Some(pool) = place.get() {
            return Ok(pool);
        }
        let builder = match route {
            Route::AsEnvironmentSays => builder(),
            Route::Direct => builder().no_proxy(),
            Route::Through(proxy) => builder().proxy(Proxy::clone(proxy)),
        };
        let builder = identity.cloned().into_iter().fold(builder, reqwest::ClientBuilder::identity);
        let pool = builder.tls_certs_merge(authorities.clone()).build().map_err(transport_fault)?;
        Ok(place.get_or_init(|| pool))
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

async fn receive(
    mut response: Response,
    not_followed: Option<Text>,
    call: &Call,
    progress: &Progress,
) -> Result<Answer> {
    let (status, declared) = (response.status(), response.content_length().unwrap_or(0));
    let mut answer = Answer::new(status, std::mem::take(response.headers_mut()), not_followed);
    if let Some(place) = call.save_to.as_ref().filter(|_| status.is_success()) {
        let progress = progress.clone();
        let chunks = response.bytes_stream().inspect(move |_| progress.note()).map_err(transport_fault);
        return Box::pin(place.fill(chunks)).await.map(|_| answer);
    }
    check_size("", declared)?;
    answer.body.reserve_exact(declared as usize);
    while let Some(chunk) = response.chunk().await.map_err(transport_fault)? {
        check_size("at least ", (answer.body.len() + chunk.len()) as u64)?;
        answer.body.extend_from_slice(&chunk);
    }
    Ok(answer)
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

pub(super) fn transport_fault(error: reqwest::Error) -> Fault {
    if let Some(of_file) =
        successors(error.source(), |&cause| cause.source()).find_map(<dyn Error>::downcast_ref)
    {
        return Fault::clone(of_file);
    }
    let what = match &error {
        error if error.is_builder() => "cannot prepare the request",
        error if error.is_connect() => "cannot connect",
        error if error.is_request() => "no answer came",
        _ => "cannot read the answer",
    };
    Fault::new(code::CONNECTION, text!("{what}: {}", root_cause(error)))
}
