//! `type: http`

use super::Given;
use crate::record::{choice, record};
use crate::tagged::tagged;
use crate::{Code, Entries, Name, Period, Rate, Report};

record! {
    /// An [HTTP API](http.md).
    pub struct Http {
        /// What the `url` of a call is added to. Credentials go only to its scheme, host and port.
        required "baseUrl" => base_url: Given,
        /// How to log in.
        optional "auth" => auth: Option<Auth>,
        /// Sent with every call that has no header of the same name.
        optional "headers" => headers: Entries<Given>,
        /// Sent with every call that has no parameter of the same name.
        optional "query" => query: Entries<Given>,
        /// For a call that names none. Default: `GET`.
        optional "method" => method: Option<Name>,
        /// For a call that has none. Default: `30s`.
        optional "timeout" => timeout: Option<Period>,
        /// Spaces the calls of all runs evenly: `10/s`, `100/m`, `5/200ms`.
        optional "rateLimit" => rate_limit: Option<Rate>,
        /// Certificates.
        optional "tls" => tls: Certificates,
        /// The address of a proxy, or `none`. Default: as `HTTPS_PROXY` and its like say.
        optional "proxy" => proxy: Option<Given>,
        /// The file of an [OpenAPI document](openapi.md), whose operations become services.
        optional "openapi" => openapi: Option<Name>,
        /// What testing the connection gets, such as `/me`. Default: it asks for the head of `baseUrl`.
        optional "testUrl" => test_url: Option<Name>,
    }

    pub struct Certificates {
        /// Authorities to trust besides the system's, in PEM.
        optional "ca" => ca: Option<Given>,
        /// The client's certificate and then any intermediate ones, in PEM.
        optional "certificate" => certificate: Option<Given>,
        /// Its private key, in PEM and not encrypted.
        optional "key" => key: Option<Given>,
    }

    /// A name and a password.
    pub struct Basic {
        /// Without a colon.
        required "username" => username: Given,
        /// Default: empty. The name is then taken to be the secret.
        optional "password" => password: Option<Given>,
    }

    /// A fixed token.
    pub struct Bearer {
        /// Sent after `Bearer` in `Authorization`.
        required "token" => token: Given,
    }

    /// A key in a header or in the query.
    pub struct ApiKey {
        /// The key.
        required "key" => key: Given,
        /// Default: `X-API-Key`.
        optional "header" => header: Option<Name>,
        /// The parameter to send it in, instead of a header.
        optional "query" => query: Option<Name>,
    }

    /// [Tokens](http.md#oauth2) that Weir fetches and renews.
    pub struct OAuth2 {
        /// The token endpoint.
        required "tokenUrl" => token_url: Given,
        /// The client's id.
        required "clientId" => client_id: Given,
        /// Only a public client with a `refreshToken`, or a client with a certificate, has none.
        optional "clientSecret" => client_secret: Option<Given>,
        /// With it, tokens are refreshed. Without, they are granted to the client's own credentials.
        optional "refreshToken" => refresh_token: Option<Given>,
        /// What to ask for.
        optional "scopes" => scopes: Vec<Name>,
        /// More fields of the request for a token, such as `audience`.
        optional "parameters" => parameters: Entries<Given>,
        /// Where the client's id and secret go. Default: `header`.
        optional "credentialsIn" => credentials_in: CredentialsIn,
    }
}

choice! {
    pub enum CredentialsIn: "a place for credentials" { Header = "header", Body = "body", }
}

tagged! {
    /// How an HTTP connection logs in.
    pub enum Auth: "`auth`" {
        "basic" => Basic,
        "bearer" => Bearer,
        "apiKey" => ApiKey,
        "oauth2" => OAuth2,
    }
}

impl Http {
    /// What can be told without the secrets.
    pub(crate) fn check(&self, report: &mut Report) {
        let token_url = if let Some(Auth::OAuth2(auth)) = &self.auth { Some(&auth.token_url) } else { None };
        for given in [&self.base_url].into_iter().chain(token_url) {
            if let Given::Text(url) = given
                && !["http://", "https://"].iter().any(|scheme| url.to_ascii_lowercase().starts_with(scheme))
            {
                report
                    .add(
                        Code::WrongValue,
                        url.span,
                        "expected an address that starts with https:// or http://",
                    )
                    .hint("to take it from the environment, write `{env: NAME}`");
            }
        }
    }
}
