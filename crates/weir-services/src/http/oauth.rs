//! OAuth2 access tokens (RFC 6749): one request for a token at a time, whose outcome all who wait share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use reqwest::header::HeaderValue;
use weir_model::connection::http::{CredentialsIn, OAuth2};
use weir_value::{Duration, Fault, Object, Result, Text, Value, code, json, object, text};

use super::api::fetch_all;
use super::auth::bearer;
use super::call::{Call, read_url};
use super::client::Client;
use super::fields::{FORM, escaped};
use crate::connection::{Opening, Secrets, Vault};
use crate::session::lock;

/// A token is renewed this long before it expires, or for a short-lived one a tenth of its life.
const MARGIN: Duration = Duration::from_secs(30);
/// A server that refuses even fresh tokens gets no more of them than one in this time.
const REST_AFTER_REFUSAL: Duration = Duration::from_secs(10);
/// How long another node may take to store the token that it was quicker to get.
const HANDOVER: Duration = Duration::from_millis(500);

pub(super) struct OAuth {
    client: Arc<Client>,
    secrets: Arc<Secrets>,
    /// The input of a call for a token, but for its `data`.
    request: Object,
    /// The fields that every grant has.
    form: Object,
    /// What its access tokens are for. Connections that differ in this may still share a refresh token.
    purpose: Value,
    /// The refresh token that the connection gives, and where those that follow it are kept.
    refreshing: Option<(Text, Vault)>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    token: Option<Arc<Token>>,
    renewal: Option<Shared<BoxFuture<'static, Result<Arc<Token>>>>>,
}

pub(super) struct Token {
    pub header: HeaderValue,
    grant: Grant,
    /// When it took the place of a refused one, if it did.
    replaced: Option<Instant>,
    was_accepted: AtomicBool,
}

#[derive(Default)]
struct Grant {
    access: Text,
    /// In milliseconds since 1970, which other processes can read too.
    renew_at: Option<i64>,
    refresh: Option<Text>,
}

impl OAuth {
    pub(super) fn open(declared: &OAuth2, client: &Arc<Client>, opening: &mut Opening<'_>) -> Result<Self> {
        let (url, id) = (opening.plain(&declared.token_url)?, opening.plain(&declared.client_id)?);
        read_url("tokenUrl", &url)?;
        let headers = object! {"Accept" => "application/json", "Content-Type" => FORM};
        let mut request =
            Object::from_iter([("url", Value::from(&url)), ("method", "POST".into()), ("headers", headers)]);
        let mut form = fetch_all(&declared.parameters, opening)?;
        if !declared.scopes.is_empty() {
            form.insert(
                "scope",
                declared.scopes.iter().map(|scope| scope.as_str()).collect::<Vec<_>>().join(" "),
            );
        }
        let purpose = object! {"url" => &url, "client" => &id, "form" => form.clone()};
        let secret = declared.client_secret.as_ref().map(|secret| opening.secret(secret)).transpose()?;
        match (secret, declared.credentials_in) {
            (Some(secret), CredentialsIn::Header) => {
                let [username, password] = [&id, &secret].map(|part| escaped(part).to_string());
                opening.secrets.add(&password);
                request.insert(
                    "auth",
                    object! {"type" => "basic", "username" => username, "password" => password},
                );
            }
            (secret, _) => {
                form.insert("client_id", id);
                form.insert("client_secret", secret);
            }
        }
        let first = declared.refresh_token.as_ref().map(|token| opening.secret(token)).transpose()?;
        let refreshing = first.map(|first| (first.clone(), opening.vault(&first)));
        let (client, secrets) = (Arc::clone(client), Arc::clone(opening.secrets));
        Ok(Self { client, secrets, request, form, purpose, refreshing, state: Mutex::default() })
    }

    /// One that has not expired, and is not the `refused` one.
    pub(super) async fn token(self: &Arc<Self>, refused: Option<&Token>) -> Result<Arc<Token>> {
        let renewal = {
            let mut state = lock(&self.state);
            let is_refused = |token: &Token| refused.is_some_and(|refused| std::ptr::eq(refused, token));
            if let Some(token) =
                state.token.as_ref().filter(|token| token.grant.is_fresh() && !is_refused(token))
            {
                return Ok(Arc::clone(token));
            }
            let spent = state.token.take();
            state.renewal.get_or_insert_with(|| self.start_renewal(spent, refused.is_some())).clone()
        };
        renewal.await
    }

    /// In a task of its own: if a caller's timeout broke it off, a rotated refresh token would be lost.
    fn start_renewal(
        self: &Arc<Self>,
        spent: Option<Arc<Token>>,
        was_refused: bool,
    ) -> Shared<BoxFuture<'static, Result<Arc<Token>>>> {
        let oauth = Arc::clone(self);
        let task = tokio::spawn(async move {
            let grant = oauth.renew(spent.as_ref().map_or("", |spent| &spent.grant.access)).await;
            let token = grant.and_then(|grant| Token::new(grant, was_refused)).map(Arc::new);
            *lock(&oauth.state) = State { token: token.clone().ok(), renewal: None };
            token.map_err(|fault| fault.within("cannot get a token"))
        });
        let broken_off = |error| Err(Fault::new(code::CONNECTION, text!("cannot get a token: {error}")));
        task.map(move |ended| ended.unwrap_or_else(broken_off)).boxed().shared()
    }

    async fn renew(&self, spent: &str) -> Result<Grant> {
        let Some((first, vault)) = &self.refreshing else { return self.ask(None).await };
        let mut vault = vault.open().await?;
        let kept = self.noted(Grant::read(&vault.read().await?, &self.purpose));
        if kept.is_fresh() && kept.access != spent {
            return Ok(kept);
        }
        let refresh = kept.refresh.as_ref().unwrap_or(first);
        match self.ask(Some(refresh)).await {
            Ok(mut grant) => {
                grant.refresh.get_or_insert_with(|| refresh.clone());
                vault.write(grant.to_value(&self.purpose)).await.map(|()| grant)
            }
            Err(refusal) if vault.is_shared_by_nodes() && refusal.matches("http.4xx") => {
                tokio::time::sleep(HANDOVER).await;
                let newer = self.noted(Grant::read(&vault.read().await?, &self.purpose));
                if newer.access.is_empty() || newer.access == kept.access { Err(refusal) } else { Ok(newer) }
            }
            Err(fault) => Err(fault),
        }
    }

    async fn ask(&self, refresh: Option<&Text>) -> Result<Grant> {
        let (mut input, mut form) = (self.request.clone(), self.form.clone());
        form.insert("grant_type", if refresh.is_some() { "refresh_token" } else { "client_credentials" });
        form.insert("refresh_token", refresh);
        input.insert("data", form);
        let mut call = Call::without_files(&input, None)?;
        let asked = now();
        let answer = self.client.exchange(&mut call, None).await.map_err(|fault| fault.within(&call))?;
        let said = json::parse(&answer.body).unwrap_or_default();
        let word =
            |name| said.get(name).and_then(Value::as_str).filter(|word| !word.is_empty()).map(Text::from);
        if let (true, Some(access)) = (answer.status.is_success(), word("access_token")) {
            let life = said.get("expires_in").and_then(Value::to_number);
            let life = life.and_then(|seconds| Duration::try_from_secs_f64(seconds.to_f64()).ok());
            let used_for = life.filter(|life| !life.is_zero()).map(|life| life - MARGIN.min(life / 10));
            let renew_at = used_for.and_then(|time| asked.checked_add(time.as_millis().try_into().ok()?));
            return Ok(self.noted(Grant { access, renew_at, refresh: word("refresh_token") }));
        }
        // Nothing else of the answer is shown, since it may hold tokens that are not known as such.
        let reason = ["error", "error_description"].into_iter().filter_map(word);
        let reason: String = reason.map(|part| format!(": {:.300}", self.secrets.hide(&part))).collect();
        let (status, lack) =
            (answer.status, if answer.status.is_success() { " with no `access_token`" } else { "" });
        let code =
            if status.as_u16() >= 400 { text!("http.{}", status.as_u16()) } else { code::CONNECTION.into() };
        let pause = answer.retry_after().and_then(|pause| u64::try_from(pause.as_millis()).ok());
        let data = object! {"status" => status.as_u16(), "retryAfter" => pause};
        Err(Fault::new(code, text!("{call}: the server answered {status}{lack}{reason}")).with_data(data))
    }

    fn noted(&self, grant: Grant) -> Grant {
        grant.refresh.iter().chain([&grant.access]).for_each(|token| self.secrets.add_token(token));
        grant
    }
}

impl Token {
    fn new(grant: Grant, replaces_refused: bool) -> Result<Self> {
        let (_, mut header) = bearer(&grant.access)?;
        header.set_sensitive(true);
        Ok(Self { header, grant, replaced: replaces_refused.then(Instant::now), was_accepted: false.into() })
    }

    pub(super) fn note_accepted(&self) {
        self.was_accepted.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_worth_replacing(&self) -> bool {
        self.was_accepted.load(Ordering::Relaxed)
            || self.replaced.is_none_or(|replaced| replaced.elapsed() >= REST_AFTER_REFUSAL)
    }
}

impl Grant {
    fn is_fresh(&self) -> bool {
        !self.access.is_empty() && self.renew_at.is_none_or(|renew_at| now() < renew_at)
    }

    fn to_value(&self, purpose: &Value) -> Value {
        let Self { access, renew_at, refresh } = self;
        object! {"access" => access, "for" => purpose, "renewAt" => *renew_at, "refresh" => refresh.as_ref()}
    }

    /// Without its access token, if that is for another purpose.
    fn read(kept: &Value, purpose: &Value) -> Self {
        let word = |name| kept.get(name)?.as_str().map(Text::from);
        let renew_at = kept.get("renewAt").and_then(|time| time.to_number()?.as_i64());
        let access = word("access").filter(|_| kept.get("for") == Some(purpose));
        Self { access: access.unwrap_or_default(), renew_at, refresh: word("refresh") }
    }
}

fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}
