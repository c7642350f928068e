use std::sync::Arc;

use flowsmith_protocol::{method::*, rpc::Error};

use crate::{daemon::Daemon, failure::Result};

impl Daemon {
    pub(crate) async fn route(self: &Arc<Self>, _: RouteAsk) -> Result<Route> {
        Err(Error::failed("placeholder"))
    }
    pub(crate) async fn learn_route(self: &Arc<Self>, _: RouteLearn) -> Result<Route> {
        Err(Error::failed("placeholder"))
    }
    pub(crate) async fn route_patterns(
        self: &Arc<Self>,
        _: RoutePatterns,
    ) -> Result<Vec<RoutePattern>> {
        Err(Error::failed("placeholder"))
    }
    pub(crate) async fn consolidate_routes(
        self: &Arc<Self>,
        _: RouteConsolidate,
    ) -> Result<Consolidated> {
        Err(Error::failed("placeholder"))
    }
    pub(crate) async fn transfer_routes(self: &Arc<Self>, _: RouteTransfer) -> Result<Transferred> {
        Err(Error::failed("placeholder"))
    }
    pub(crate) async fn route_stats(self: &Arc<Self>, _: RouteStats) -> Result<RoutingView> {
        Err(Error::failed("placeholder"))
    }
}

#[derive(Debug, Default, serde::Deserialize)]
pub(crate) struct Settings {}

#[derive(Default)]
pub(crate) struct Routers {}
