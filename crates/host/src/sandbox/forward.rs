//! Runs inside a sandbox that has no network, and gives a program one way out: a proxy behind a local socket.

use std::{ffi::OsString, io, net::Ipv4Addr, path::Path};

use tokio::net::TcpListener;

use crate::{Error, Result, connect, sys::system::shell_code, terminated};

const PROXY_VARIABLES: [&str; 6] =
    ["http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];

/// Runs `program` with our streams, and with the proxy variables naming a port that leads to `socket`. Returns its
/// exit code as a shell would. Call it outside any runtime, as the only job of this process.
pub fn forward(socket: &Path, program: &OsString, args: &[OsString]) -> Result<i32> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build();
    runtime.map_err(Error::system("start a runtime"))?.block_on(async {
        // The program is asked to stop as we are, and our end would cut its time short.
        let _caught = terminated()?;
        let listening = async {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
            io::Result::Ok((format!("http://{}", listener.local_addr()?), listener))
        };
        let (address, listener) = listening.await.map_err(Error::system("listen on loopback"))?;
        tokio::spawn(carry(listener, socket.to_owned()));
        #[expect(clippy::disallowed_methods, reason = "it is of our own tree, and is waited for")]
        let mut command = tokio::process::Command::new(program);
        command.args(args).envs(PROXY_VARIABLES.map(|name| (name, &address)));
        command.env_remove("no_proxy").env_remove("NO_PROXY").env("NODE_USE_ENV_PROXY", "1");
        let status = command.status().await.map_err(|source| Error::Spawn {
            program: program.to_string_lossy().into_owned(),
            source,
        })?;
        Ok(shell_code(status))
    })
}

async fn carry(listener: TcpListener, socket: std::path::PathBuf) {
    while let Ok((mut inside, _)) = listener.accept().await {
        // A connection that cannot be carried is closed, which its owner reports.
        if let Ok(mut outside) = connect(&socket).await {
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut inside, &mut outside).await },
            );
        }
    }
}
