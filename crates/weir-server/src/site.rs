//! A deployment, with the table of its routes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use weir_model::{Report, RouteClash, RouteOwners};
use weir_runtime::Deployment;
use weir_value::Text;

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
        let holding = |route: &Route| (route.trigger().route_claim(), route.version.flow_id().clone());
        let held: BTreeSet<_> = before.iter().map(holding).collect();
        let mut claims = Vec::new();
        for version in deployment.flows.values() {
            let triggers = version.file().flow.triggers.iter().enumerate();
            let http = triggers.filter(|(_, trigger)| trigger.route().is_some());
            claims.extend(http.map(|(position, _)| Route::new(Arc::clone(version), position)));
        }
        claims.sort_by_cached_key(|route| !held.contains(&holding(route)));

        let reports = deployment.reports.iter().filter(|report| !report.diagnostics().is_empty());
        let reports = reports.map(|report| (report.source.name.clone(), report.clone())).collect();
        let mut site = Self { deployment, routes: Vec::new(), router: Router::new(), reports };
        let mut owners = RouteOwners::default();
        for route in claims {
            match owners.claim(route.trigger(), route.version.flow_id()) {
                Err(clash) => site.report_clash(&route, clash),
                Ok(()) => {
                    site.router.add(route.method(), &route.pattern(), site.routes.len());
                    site.routes.push(route);
                }
            }
        }
        site
    }

    fn report_clash(&mut self, route: &Route, clash: RouteClash) {
        let source = route.version.file().source();
        let report =
            self.reports.entry(source.name.clone()).or_insert_with(|| Report::new(Arc::clone(source)));
        // The file may have changed since the version that is served.
        let path = route.trigger().route().filter(|_| report.source == *source);
        clash.report(path.map_or((0..0).into(), |path| path.span), report);
    }
}
