use crate::{Exit, Result, args::WiringCommand, ui::Out};

pub async fn execute(_: &Out, command: WiringCommand) -> Result<Exit> {
    match command {}
}
