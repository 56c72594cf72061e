//! The secret that opens the API, and every route that is not public.

use std::fmt::Display;

use hyper::HeaderMap;
use hyper::header::AUTHORIZATION;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use subtle::ConstantTimeEq;

use crate::problem::{Problem, Result};

pub const TOKEN_VARIABLE: &str = "WEIR_TOKEN";

pub(crate) struct Token(String);

impl Token {
    /// `None` if no client could send it.
    pub(crate) fn new(secret: String) -> Option<Self> {
        let is_sendable = !secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic());
        is_sendable.then_some(Self(secret))
    }

    pub(crate) fn for_link(&self) -> impl Display {
        utf8_percent_encode(&self.0, NON_ALPHANUMERIC)
    }

    pub(crate) fn check(&self, headers: &HeaderMap) -> Result<()> {
        let offered = headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok()?.split_once(' '));
        let is_right = offered.is_some_and(|(scheme, secret)| {
            scheme.eq_ignore_ascii_case("Bearer")
                && secret.trim_start().as_bytes().ct_eq(self.0.as_bytes()).into()
        });
        if is_right { Ok(()) } else { Err(Problem::unauthorized()) }
    }
}
