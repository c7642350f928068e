use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteAsk {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Route {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteLearn {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RoutePatterns {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RoutePattern {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteConsolidate {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Consolidated {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteTransfer {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Transferred {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteStats {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RoutingView {}
