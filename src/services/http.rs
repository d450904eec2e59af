//! The HTTP client for calls to ROBUST and to other simulators, and for scripts' requests.

use std::sync::Arc;
use std::time::Duration;
use ureq::Agent;
use ureq::config::Config;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// OpenSimulator closes a connection that has been idle for not much longer.
const MAX_IDLE: Duration = Duration::from_secs(5);
/// One for each thread that may call a peer at once.
const IDLE_PER_HOST: usize = 16;

/// `timeout` is for a whole call. With no `roots`, it trusts the certificates that the system does.
/// Every status is an answer, not an error, and a redirection is not followed.
pub fn agent(timeout: Duration, roots: &[Certificate<'static>]) -> Agent {
    config(timeout, roots, true).new_agent()
}

pub fn config(timeout: Duration, roots: &[Certificate<'static>], verifies: bool) -> Config {
    let roots = match roots {
        [] => RootCerts::PlatformVerifier,
        given => RootCerts::new_with_certs(given),
    };
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider()).root_certs(roots);
    let config = Agent::config_builder()
        .tls_config(tls.disable_verification(!verifies).build())
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .allow_non_standard_methods(true)
        .max_redirects(0)
        .proxy(None)
        .max_idle_age(MAX_IDLE)
        .max_idle_connections(8 * IDLE_PER_HOST)
        .max_idle_connections_per_host(IDLE_PER_HOST)
        .user_agent(concat!("Heartland/", env!("CARGO_PKG_VERSION")));
    config.build()
}

#[expect(deprecated, reason = "it lacks only post-quantum key exchange, and builds anywhere")]
pub fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
