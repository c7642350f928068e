//! `doctor`, `diagnose` and `audit`.

mod audit;
mod diagnose;
mod doctor;
mod steps;

use crate::{Exit, Result, args::HealthCommand, context::Context, failure, ui::Out};

pub async fn execute(out: &Out, command: HealthCommand) -> Result<Exit> {
    match command {
        HealthCommand::Doctor(args) => tidily(doctor::doctor(&mut Context::new(out)?, args)).await,
        HealthCommand::Diagnose => tidily(diagnose::diagnose(out)).await,
        HealthCommand::Audit { fix } => audit::audit(&mut Context::new(out)?, fix).await,
    }
}

/// Ctrl-C drops `work`, and with it its processes and scratch folders.
async fn tidily(work: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    let stop = flowsmith_host::terminated().map_err(|error| failure("cannot begin", &error))?;
    tokio::select! {
        result = Box::pin(work) => result,
        () = stop => Ok(Exit::INTERRUPTED),
    }
}
