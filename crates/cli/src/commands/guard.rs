use crate::{Exit, Result, args::GuardCommand, ui::Out};

pub async fn execute(_: &Out, command: GuardCommand) -> Result<Exit> {
    match command {}
}
