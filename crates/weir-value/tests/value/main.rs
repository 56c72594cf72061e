//! Values, tested through their public API.

mod bookkeeping;
mod formats;
mod numbers;
mod shelf;
mod support;
mod words;
