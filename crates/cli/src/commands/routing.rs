use crate::{Exit, Result, args::RoutingCommand, ui::Out};

pub async fn execute(_: &Out, command: RoutingCommand) -> Result<Exit> {
    match command {}
}
