use crate::{Exit, Result, args::HealthCommand, ui::Out};

pub async fn execute(_: &Out, command: HealthCommand) -> Result<Exit> {
    match command {}
}
