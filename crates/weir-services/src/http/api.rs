//! An open connection of `type: http`: what it adds to a call, and what it takes out of the answer.

use std::sync::Arc;

use reqwest::header::{AUTHORIZATION, HeaderMap};
use reqwest::{Certificate, Identity, Method, Proxy, StatusCode, Url};
use weir_model::Entries;
use weir_model::connection::http::{ApiKey, Auth, Basic, Certificates};
use weir_model::connection::{Given, Http};
use weir_value::{Duration, Fault, Object, Result, Text, Value, code, text};

use super::answer::Answer;
use super::auth::{basic, bearer, take_userinfo};
use super::base::Base;
use super::call::{Call, DEFAULT_TIMEOUT, read_method, read_url};
use super::client::{Client, Route, Transport, root_cause};
use super::fields::{self, header};
use super::oauth::{OAuth, Token};
use super::pace::Pace;
use crate::connection::{Connector, Opening, Secrets};

pub(crate) struct Api {
    pub(super) base: Base,
    pub(super) method: Method,
    pub(super) timeout: Duration,
    pub(super) secrets: Arc<Secrets>,
    /// The base's path, if it may be secret. Only a refusal loses it, since links and data are made of it too.
    secret_path: Secrets,
    /// Those that a call may replace.
    headers: HeaderMap,
    credentials: HeaderMap,
    /// Each is `name=value`, encoded.
    parameters: Vec<String>,
    oauth: Option<Arc<OAuth>>,
    pace: Pace,
    client: Arc<Client>,
    test_url: Option<Text>,
}

/// What the requests of one exchange carry for as long as they stay at the connection's origin.
pub(super) struct Pass<'a> {
    pub api: &'a Api,
    token: Option<&'a Token>,
}

impl Connector for Api {
    type Declared = Http;

    fn open(declared: &Http, opening: &mut Opening<'_>) -> Result<Self> {
        let mut url = read_url("baseUrl", &opening.plain(&declared.base_url)?)?;
        let client = Arc::new(Client::over(transport(declared, opening)?));
        let (mut credentials, mut oauth) = (HeaderMap::new(), None);
        let mut query = fetch_all(&declared.query, opening)?;
        credentials.extend(hide_userinfo(&mut url, opening.secrets).map(|pair| basic(&pair)).transpose()?);
        match &declared.auth {
            None | Some(Auth::Unreadable) => {}
            Some(Auth::Basic(auth)) => credentials.extend([basic(&userinfo(auth, opening)?)?]),
            Some(Auth::Bearer(auth)) => credentials.extend([bearer(&opening.secret(&auth.token)?)?]),
            Some(Auth::ApiKey(auth)) => match (&**auth, opening.secret(&auth.key)?) {
                (ApiKey { header: Some(_), query: Some(_), .. }, _) => {
                    return Err(Fault::input("`auth` takes either `header` or `query`"));
                }
                (ApiKey { query: Some(name), .. }, key) => query.insert(&name.value, key),
                (ApiKey { header: name, .. }, key) => {
                    credentials.extend([header(name.as_ref().map_or("X-API-Key", |name| name), &key)?]);
                }
            },
            Some(Auth::OAuth2(auth)) => oauth = Some(Arc::new(OAuth::open(auth, &client, opening)?)),
        }
        credentials.values_mut().for_each(|value| value.set_sensitive(true));
        // As they are sent, which is what a partner may put into base64.
        let in_query =
            query.values().filter_map(Value::as_str).filter(|value| opening.secrets.show_in(value));
        in_query.for_each(|secret| opening.secrets.add(&fields::escaped(secret).to_string()));
        let query = fields::url_encoded("query", &query)?;
        let parameters = query.split('&').chain(url.query().unwrap_or_default().split('&'));
        let parameters = parameters.filter(|pair| !pair.is_empty()).map(String::from).collect();
        let may_be_secret = !matches!(declared.base_url, Given::Text(_));
        if may_be_secret {
            url.query_pairs().for_each(|(_, value)| opening.secrets.add_presumed(&value));
        }
        let (base, secret_path) = (Base::new(url, may_be_secret), Secrets::default());
        secret_path.add_presumed(&base.secret_path);
        Ok(Self {
            parameters,
            base,
            secret_path,
            method: declared
                .method
                .as_ref()
                .map_or(Ok(Method::GET), |name| read_method(&name.as_str().into()))?,
            timeout: declared.timeout.map_or(DEFAULT_TIMEOUT, |period| period.0),
            secrets: Arc::clone(opening.secrets),
            headers: fields::headers(&fetch_all(&declared.headers, opening)?)?,
            credentials,
            oauth,
            pace: Pace::new(declared.rate_limit.map(|rate| rate.0)),
            client,
            test_url: declared.test_url.as_ref().map(|url| url.value.clone()),
        })
    }

    /// Without `testUrl`, any answer will do that does not refuse the login or come from a gateway.
    async fn test(&self) -> Result<Text> {
        let method = if self.test_url.is_some() { "GET" } else { "HEAD" };
        let input = [("method", method), ("url", self.test_url.as_deref().unwrap_or_default())];
        let mut call = Call::without_files(&input.into_iter().collect(), Some(self))?;
        let answer = self.exchange(&mut call).await.map_err(|fault| fault.within(&call))?;
        let status = answer.status;
        if self.test_url.is_some() || matches!(status.as_u16(), 401 | 403 | 407 | 502..=504) {
            answer.judge_status(&call.accept).map_err(|fault| fault.within(&call))?;
        }
        Ok(text!("{call} answered {status}"))
    }
}

impl Api {
    pub(super) fn add_headers(&self, headers: &mut HeaderMap) {
        for (name, value) in &self.headers {
            headers.entry(name).or_insert_with(|| value.clone());
        }
        for (name, value) in &self.credentials {
            headers.insert(name, value.clone());
        }
    }

    /// A call whose token is refused is made once more, with the next.
    pub(super) async fn exchange(&self, call: &mut Call) -> Result<Answer> {
        let mut refused = None;
        loop {
            self.pace.await_turn(call.timeout).await?;
            let token = match &self.oauth {
                Some(oauth) => Some(oauth.token(refused.as_deref()).await?),
                None => None,
            };
            let pass = Pass { api: self, token: token.as_deref() };
            let mut answer = self.client.exchange(call, Some(pass)).await?;
            let status = (!call.has_left_origin).then_some(answer.status);
            if status == Some(StatusCode::TOO_MANY_REQUESTS)
                && let Some(pause) = answer.retry_after()
            {
                self.pace.pause(pause);
            }
            match token {
                Some(token) if status != Some(StatusCode::UNAUTHORIZED) => token.note_accepted(),
                Some(token) if refused.is_none() && token.is_worth_replacing() => {
                    refused = Some(token);
                    continue;
                }
                _ => {}
            }
            answer.hide(&self.secrets)?;
            if answer.status.as_u16() >= 400 {
                answer.hide(&self.secret_path)?;
            }
            return Ok(answer);
        }
    }

    /// For an address from a partner, before it is kept or leads elsewhere.
    pub(super) fn remove_secrets(&self, url: &mut Url) {
        let pairs = || url.query().unwrap_or_default().split('&');
        let is_secret = |pair: &str| self.secrets.show_in(pair);
        if pairs().any(is_secret) {
            let rest = pairs().filter(|pair| !is_secret(pair)).collect::<Vec<_>>().join("&");
            url.set_query(Some(rest.as_str()).filter(|rest| !rest.is_empty()));
        }
    }
}

impl Pass<'_> {
    pub(super) fn sign(&self, request: &mut reqwest::Request) {
        fn name(pair: &str) -> Option<&str> {
            pair.split('=').next()
        }
        if let Some(token) = self.token {
            request.headers_mut().insert(AUTHORIZATION, token.header.clone());
        }
        if self.api.parameters.is_empty() {
            return;
        }
        let own = || request.url().query().into_iter().flat_map(|query| query.split('&'));
        let is_missing = |pair: &&str| own().all(|known| name(known) != name(pair));
        let added = self.api.parameters.iter().map(String::as_str).filter(is_missing);
        let query = own().chain(added).collect::<Vec<_>>().join("&");
        request.url_mut().set_query(Some(&query));
    }
}

/// What is kept out of `weir.yaml` is taken to be secret.
pub(super) fn fetch_all(entries: &Entries<Given>, opening: &mut Opening<'_>) -> Result<Object> {
    let mut fetch = |given: &Given| match given {
        Given::Text(_) => opening.plain(given),
        _ => opening.secret(given),
    };
    entries.iter().map(|(name, given)| Ok((&name.value, Value::from(fetch(given)?)))).collect()
}

fn userinfo(Basic { username, password }: &Basic, opening: &mut Opening<'_>) -> Result<Vec<u8>> {
    let (username, password) = match password {
        Some(password) => (opening.plain(username)?, opening.secret(password)?),
        None => (opening.secret(username)?, Text::new()),
    };
    if username.contains(':') {
        return Err(Fault::input("`auth.username` cannot hold a colon"));
    }
    let pair = format!("{username}:{password}");
    // A password that is too short to be hidden alone still is in the header.
    opening.secrets.add(&pair);
    Ok(pair.into())
}

fn hide_userinfo(url: &mut Url, secrets: &Secrets) -> Option<Vec<u8>> {
    take_userinfo(url).inspect(|pair| {
        let pair = String::from_utf8_lossy(pair);
        let (username, password) = pair.split_once(':').unwrap_or_default();
        secrets.add(if password.is_empty() { username } else { password });
        secrets.add(&pair);
    })
}

fn transport(declared: &Http, opening: &mut Opening<'_>) -> Result<Transport> {
    let unusable = |key: &'static str| {
        move |error| Fault::new(code::CONNECTION, text!("`{key}` cannot be used: {}", root_cause(error)))
    };
    let mut transport = Transport::default();
    let Certificates { ca, certificate, key } = &declared.tls;
    if let Some(ca) = ca {
        let pem = opening.plain(ca)?;
        transport.authorities = Certificate::from_pem_bundle(pem.as_bytes()).map_err(unusable("tls.ca"))?;
        if transport.authorities.is_empty() {
            return Err(Fault::input("`tls.ca` holds no PEM certificate; for a file, write `{file: PATH}`"));
        }
    }
    match (certificate, key) {
        (None, None) => {}
        (Some(certificate), Some(key)) => {
            // The key is never sent, so nobody can echo it.
            let pem = format!("{}\n{}", opening.plain(certificate)?, opening.plain(key)?);
            transport.identity = Some(Identity::from_pem(pem.as_bytes()).map_err(unusable("tls"))?);
        }
        _ => return Err(Fault::input("`tls.certificate` and `tls.key` go together")),
    }
    transport.route = match declared.proxy.as_ref().map(|proxy| opening.plain(proxy)).transpose()?.as_deref()
    {
        None => Route::AsEnvironmentSays,
        Some("none") => Route::Direct,
        Some(address) => {
            let url = read_url("proxy", address)?;
            hide_userinfo(&mut url.clone(), opening.secrets);
            Route::Through(Box::new(Proxy::all(url).map_err(unusable("proxy"))?))
        }
    };
    Ok(transport)
}
