//! Whom an action trusts: the system's roots, and those in the run's `SSL_CERT_FILE`.

use std::sync::Arc;

use flowsmith_protocol::rpc::Error;
use rustls_platform_verifier::Verifier;
use tokio_rustls::rustls::{
    ClientConfig,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, pem::PemObject},
};

use super::variable;
use crate::{Reach, Result};

pub(crate) fn config(reach: &Reach) -> Result<ClientConfig> {
    let extra = variable(&reach.env, "SSL_CERT_FILE").map(|path| roots(reach, path)).transpose()?;
    let provider = Arc::new(aws_lc_rs::default_provider());
    let broken = |error| {
        Error::failed(format!("cannot load the trusted certificates: {error}"))
            .hint("Install the system's certificates, or name a PEM file in SSL_CERT_FILE.")
    };
    let verifier = Verifier::new_with_extra_roots(extra.unwrap_or_default(), provider.clone());
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(broken)?.dangerous();
    Ok(builder
        .with_custom_certificate_verifier(Arc::new(verifier.map_err(broken)?))
        .with_no_client_auth())
}

fn roots(reach: &Reach, path: &str) -> Result<Vec<CertificateDer<'static>>> {
    let unusable = |why: String| {
        Error::invalid(format!("cannot use SSL_CERT_FILE ({path}): {why}"))
            .hint("Name a file of PEM certificates, or unset it.")
    };
    let file = std::fs::read(reach.folder.join(path)).map_err(|it| unusable(it.to_string()))?;
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file);
    match CertificateDer::pem_slice_iter(file).collect::<Result<Vec<_>, _>>() {
        Ok(roots) if roots.is_empty() => Err(unusable("it holds no certificate".into())),
        read => read.map_err(|it| unusable(it.to_string())),
    }
}

/// A connection to `place` failed.
pub(crate) fn unreachable(place: &str, cause: &str) -> Error {
    let hint = if cause.contains("certificate") {
        "If its authority is a private one, name that certificate's file in SSL_CERT_FILE."
    } else {
        "Check the address and the network."
    };
    Error::failed(format!("cannot talk to {place}: {cause}")).hint(hint)
}
