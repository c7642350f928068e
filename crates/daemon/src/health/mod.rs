use std::sync::Arc;

use flowsmith_protocol::{method::*, rpc::Error};

use crate::{daemon::Daemon, failure::Result};

impl Daemon {
    pub(crate) async fn doctor(self: &Arc<Self>, _: DoctorCheck) -> Result<DoctorView> {
        Err(Error::failed("placeholder"))
    }
    pub(crate) async fn audit(self: &Arc<Self>, _: AuditList) -> Result<AuditView> {
        Err(Error::failed("placeholder"))
    }
    pub(crate) async fn fix_audit(self: &Arc<Self>, _: AuditFix) -> Result<AuditView> {
        Err(Error::failed("placeholder"))
    }
}
