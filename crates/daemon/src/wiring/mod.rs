use std::sync::Arc;

use flowsmith_protocol::{method::*, rpc::Error};

use crate::{daemon::Daemon, failure::Result};

impl Daemon {
    pub(crate) async fn plan_wiring(self: &Arc<Self>, _: WiringPlan) -> Result<WiringView> {
        Err(Error::failed("placeholder"))
    }
    pub(crate) async fn apply_wiring(self: &Arc<Self>, _: WiringApply) -> Result<WiringView> {
        Err(Error::failed("placeholder"))
    }
}
