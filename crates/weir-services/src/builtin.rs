//! The one list of built-in services.

use weir_model::{Input, Output, Role, Service};
use weir_value::{Object, Result};

use crate::{
    Reply, Request, Services, approval, file, http, json, mail, math, nats, sql, state, string, template,
    utils,
};

static BUILTINS: &[&Builtin] = &[
    &math::ADD,
    &math::SUBTRACT,
    &math::MULTIPLY,
    &math::DIVIDE,
    &string::UPPERCASE,
    &string::LOWERCASE,
    &string::TRIM,
    &json::PARSE,
    &json::EXTRACT,
    &json::FORMAT,
    &template::RENDER,
    &http::REQUEST,
    &http::GET,
    &http::pages::READ,
    &http::soap::CALL,
    &file::READ,
    &file::WRITE,
    &file::records::READ,
    &file::records::WRITE,
    &file::LIST,
    &file::crawl::CRAWL,
    &file::COPY,
    &file::MOVE,
    &file::DELETE,
    &file::EXISTS,
    &file::MAKE_FOLDER,
    &file::unzip::UNZIP,
    &mail::SEND,
    &nats::PUBLISH,
    &nats::READ,
    &nats::DESCRIBE,
    &approval::LINK,
    &sql::QUERY,
    &sql::EXECUTE,
    &sql::WRITE,
    &state::GET,
    &state::SET,
    &utils::LOG,
    &utils::CLEANUP_METRICS,
];

/// Every built-in service, in the order of the manual.
pub static SERVICES: &[&Service] = &{
    let mut services = [&BUILTINS[0].service; BUILTINS.len()];
    let mut index = 0;
    while index < services.len() {
        services[index] = &BUILTINS[index].service;
        index += 1;
    }
    services
};

pub fn find(name: &str) -> Option<&'static Service> {
    Builtin::named(name).map(|builtin| &builtin.service)
}

/// What a call would give if a mock says `given`: that, and the results that follow from it.
pub fn imitate(service: Option<&Service>, input: &Object, given: Object) -> Result<Object> {
    match service {
        Some(service) if service.name == sql::QUERY.service.name => Ok(sql::imitate_query(&given)),
        _ => http::imitate(service, input, given),
    }
}

pub(crate) type Perform = fn(&Services, Request) -> Reply;

/// A service's declaration, with the function that performs it if it has effects.
pub(crate) struct Builtin {
    service: Service,
    pub perform: Option<Perform>,
}

impl Builtin {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        BUILTINS.iter().copied().find(|builtin| builtin.service.name == name)
    }

    pub(crate) const fn new(name: &'static str, summary: &'static str) -> Self {
        let service = Service {
            name,
            summary,
            inputs: &[],
            results: &[],
            has_effects: false,
            role: Role::Ordinary,
            joins_transaction: |_| false,
            writes_for_good: |_| false,
            caveat: None,
            example: "",
            definition: None,
        };
        Self { service, perform: None }
    }

    pub(crate) const fn takes(mut self, inputs: &'static [Input]) -> Self {
        self.service.inputs = inputs;
        self
    }

    pub(crate) const fn gives(mut self, results: &'static [Output]) -> Self {
        self.service.results = results;
        self
    }

    pub(crate) const fn caveat(mut self, caveat: &'static str) -> Self {
        self.service.caveat = Some(caveat);
        self
    }

    pub(crate) const fn example(mut self, input: &'static str) -> Self {
        self.service.example = input;
        self
    }

    pub(crate) const fn role(mut self, role: Role) -> Self {
        self.service.role = role;
        self
    }

    pub(crate) const fn joins_transaction_if(mut self, joins: fn(&Object) -> bool) -> Self {
        self.service.joins_transaction = joins;
        self
    }

    pub(crate) const fn writes_for_good_if(mut self, is_for_good: fn(&Object) -> bool) -> Self {
        self.service.writes_for_good = is_for_good;
        self
    }

    pub(crate) const fn performed_by(mut self, perform: Perform) -> Self {
        self.service.has_effects = true;
        self.perform = Some(perform);
        self
    }
}
