//! The arguments of `credentials`.

use clap::Subcommand;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum CredentialsCommand {
    /// List the names of the stored credentials
    List,
    /// Store a credential, from a hidden prompt or from standard input
    Set {
        /// The name that steps use, such as API_TOKEN
        name: String,
        // Taken only to be refused without being quoted.
        #[arg(hide = true, allow_hyphen_values = true)]
        value: Option<String>,
    },
    /// Delete a stored credential
    Delete {
        /// Its name
        name: String,
    },
}
