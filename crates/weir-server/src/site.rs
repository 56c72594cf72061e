//! A deployment, with the table of its routes.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use weir_model::{Code, Report, TriggerKind};
use weir_runtime::Deployment;
use weir_value::{Text, text};

use crate::router::Router;
use crate::routes::Route;

pub(crate) struct Site {
    pub deployment: Arc<Deployment>,
    /// Those that are served.
    pub routes: Vec<Route>,
    /// Leads to a position in `routes`.
    pub router: Router<usize>,
    /// What is wrong with the project, by the name of the file.
    pub reports: BTreeMap<Text, Report>,
}

impl Site {
    pub(crate) fn new(deployment: Arc<Deployment>) -> Self {
        Self::build(deployment, &[])
    }

    /// A flow keeps the routes that it has, whichever other flow comes to claim them.
    pub(crate) fn followed_by(&self, deployment: Arc<Deployment>) -> Self {
        Self::build(deployment, &self.routes)
    }

    fn build(deployment: Arc<Deployment>, before: &[Route]) -> Self {
        let held: BTreeSet<_> = before.iter().map(|route| (route.claim(), route.version.flow_id())).collect();
        let mut claims = Vec::new();
        for version in deployment.flows.values() {
            let triggers = version.file().flow.triggers.iter().enumerate();
            let http = triggers.filter(|(_, trigger)| trigger.kind == TriggerKind::Http);
            claims.extend(http.map(|(position, _)| Route::new(Arc::clone(version), position)));
        }
        claims.sort_by_cached_key(|route| !held.contains(&(route.claim(), route.version.flow_id())));

        let reports = deployment.reports.iter().filter(|report| !report.diagnostics().is_empty());
        let reports = reports.map(|report| (report.source.name.clone(), report.clone())).collect();
        let mut site = Self { deployment, routes: Vec::new(), router: Router::new(), reports };
        let mut owners = BTreeMap::new();
        for route in claims {
            match owners.entry(route.claim()) {
                Entry::Occupied(owner) => site.report_conflict(&route, *owner.get()),
                Entry::Vacant(free) => {
                    site.router.add(route.method(), &route.pattern(), *free.insert(site.routes.len()));
                    site.routes.push(route);
                }
            }
        }
        site
    }

    fn report_conflict(&mut self, route: &Route, owner: usize) {
        let source = route.version.file().source();
        let report =
            self.reports.entry(source.name.clone()).or_insert_with(|| Report::new(Arc::clone(source)));
        let (method, path, owner) = (route.method(), route.path(), self.routes[owner].version.flow_id());
        // The file may have changed since the version that is served.
        let span = if report.source == *source { path.span } else { (0..0).into() };
        report
            .add(Code::Duplicate, span, text!("`{method} {path}` is already a route of `{owner}`"))
            .hint("that flow goes on serving it; give this trigger another path or method");
    }
}
