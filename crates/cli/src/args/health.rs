use clap::Subcommand;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum HealthCommand {}
