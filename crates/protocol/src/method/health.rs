use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DoctorCheck {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DoctorView {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AuditList {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AuditView {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AuditFix {}
