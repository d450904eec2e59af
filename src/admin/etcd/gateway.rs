//! Calls to etcd v3's JSON gateway.

use crate::services::http;
use crate::settings::EtcdSettings;
use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(2);
const MAX_REPLY_BYTES: u64 = 1 << 20;
/// etcd's limit for one transaction, unless it is given another.
pub const MAX_CHANGES: usize = 128;

/// A 64-bit number, which the gateway writes as a string.
#[derive(Clone)]
pub struct Lease(String);

/// A key, and its new value or `None` to delete it.
pub type Change = (String, Option<String>);

pub struct Gateway {
    settings: EtcdSettings,
    agent: ureq::Agent,
    member: usize,
    token: Option<String>,
}

impl Gateway {
    pub fn new(settings: EtcdSettings) -> Self {
        Self { settings, agent: http::agent(PATIENCE, &[]), member: 0, token: None }
    }

    pub fn grant(&mut self) -> Result<Lease> {
        let reply = self.call("lease/grant", &json!({ "TTL": self.settings.lease_seconds }))?;
        Ok(Lease(reply["ID"].as_str().context("it granted no lease")?.into()))
    }

    /// Returns whether the lease still exists.
    pub fn renew(&mut self, lease: &Lease) -> Result<bool> {
        let reply = self.call("lease/keepalive", &json!({ "ID": lease.0 }))?;
        let result = reply.get("result").context("it did not answer the lease's renewal")?;
        // The gateway leaves out a field that is zero.
        Ok(result["TTL"].as_str().is_some_and(|seconds| seconds != "0"))
    }

    pub fn revoke(&mut self, lease: &Lease) -> Result<()> {
        self.call("lease/revoke", &json!({ "ID": lease.0 })).map(drop)
    }

    pub fn apply(&mut self, lease: &Lease, changes: &[Change]) -> Result<()> {
        let operations = changes.iter().map(|(key, value)| {
            let key = BASE64_STANDARD.encode(key);
            match value.as_ref().map(|value| BASE64_STANDARD.encode(value)) {
                Some(value) => {
                    json!({ "request_put": { "key": key, "value": value, "lease": lease.0 } })
                }
                None => json!({ "request_delete_range": { "key": key } }),
            }
        });
        self.call("kv/txn", &json!({ "success": operations.collect::<Value>() })).map(drop)
    }

    /// After a failure, the next call goes to the next member and signs in again.
    fn call(&mut self, path: &str, request: &Value) -> Result<Value> {
        let reply = self.sign_in().and_then(|()| self.post(path, request));
        let reply = reply.with_context(|| self.settings.urls[self.member].to_string());
        if reply.is_err() {
            (self.member, self.token) = ((self.member + 1) % self.settings.urls.len(), None);
        }
        reply
    }

    fn sign_in(&mut self) -> Result<()> {
        if let (Some(user), None) = (&self.settings.user, &self.token) {
            let password = self.settings.password.as_ref().map(|secret| &secret.0);
            let request = json!({ "name": user, "password": password });
            let reply = self.post("auth/authenticate", &request)?;
            self.token = Some(reply["token"].as_str().context("it gave no token")?.into());
        }
        Ok(())
    }

    fn post(&self, path: &str, body: &Value) -> Result<Value> {
        let mut request = self.agent.post(format!("{}/v3/{path}", self.settings.urls[self.member]));
        if let Some(token) = &self.token {
            request = request.header("Authorization", token);
        }
        let mut reply = request.content_type("application/json").send(body.to_string())?;
        let body = reply.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
        let status = reply.status();
        match serde_json::from_slice::<Value>(&body) {
            Ok(reply) if status.is_success() => Ok(reply),
            Ok(reply) => bail!("it refused {path} with HTTP {status}: {}", reply["message"]),
            Err(_) => bail!("it answered HTTP {status} without JSON; is it etcd 3.4 or later?"),
        }
    }
}
