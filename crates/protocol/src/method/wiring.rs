use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WiringPlan {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WiringView {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WiringApply {}
