//! Has the doctor examine the daemon that it runs in.

use std::sync::Arc;

use flowsmith_doctor::{Doctor, Pulse, Within};
use flowsmith_failure::{Explained, Result, require_folder};
use flowsmith_protocol::method::{DaemonView, DoctorCheck, DoctorView, Treatment};

use crate::daemon::{Daemon, inherit};

impl Daemon {
    pub(crate) async fn doctor(self: &Arc<Self>, params: DoctorCheck) -> Result<DoctorView> {
        params.folder.as_deref().map(require_folder).transpose()?;
        let pulse = Pulse::Answers(DaemonView {
            service: flowsmith_home::service::view(&self.paths, &self.env),
            pid: std::process::id(),
            url: self.url.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            home: self.paths.home.clone(),
            running: Vec::new(),
        });
        let env = self.env_or_own(inherit(params.env)).await;
        let agents_env = self.with_login_path(&env).await;
        let doctor = Doctor::new(self.paths.clone(), env, params.folder.as_deref(), pulse);
        let daemon = self.clone();
        let doctor = doctor.within(
            self.host.clone(),
            Within {
                agents_env,
                drop_index: Arc::new(move |path| daemon.indexes.delete(path).explained()),
            },
        );
        let treatments = [
            params.fix.then_some(Treatment::Fix),
            params.kill_zombies.then_some(Treatment::KillZombies),
        ];
        let treatments = Vec::from_iter(treatments.into_iter().flatten());
        Ok(doctor.check(&params.components, &treatments).await)
    }
}
