//! `/metrics`, in Prometheus's text format. Operators' queries use these names, so they stay.

mod process;
mod regions;

use super::{Call, Reply, Route};
use crate::host::status::{Monitor, ServerStatus};
use crate::host::timing::Totals;
use anyhow::Result;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, NoLabelSet, prometheus_text};
use prometheus_client::metrics::MetricType::{self, Counter, Gauge};
use prometheus_client::registry::Registry;
use region_format::RegionId;
use std::collections::HashMap;
use std::fmt;

pub const ROUTES: &[Route] = &[Route::get("/metrics", answer).open()];

fn answer(call: &Call) -> Result<Reply> {
    let totals = call.server.histories().into_iter().map(|(id, history)| (id, history.totals()));
    let (mut registry, mut text) = (Registry::default(), String::new());
    let reading = Reading { status: call.server.status(), totals: totals.collect() };
    registry.register_collector(Box::new(reading));
    prometheus_text::encode(&mut text, &registry)?;
    Ok(Reply::new("text/plain; version=0.0.4; charset=utf-8", text))
}

#[derive(Debug)]
struct Reading {
    status: ServerStatus,
    totals: HashMap<RegionId, Totals>,
}

impl Collector for Reading {
    fn encode(&self, encoder: DescriptorEncoder) -> fmt::Result {
        let out = &mut Output(encoder);
        write_server(out, &self.status)?;
        regions::write(out, &self.status.regions, &self.totals)?;
        process::write(out)
    }
}

fn write_server(out: &mut Output, status: &ServerStatus) -> fmt::Result {
    let (net, is_ready) = (&status.network, super::ready::hindrance(status).is_none());
    let version = [(vec![("version", &*status.version)], 1.0)];
    out.family(Gauge, "heartland_build_info", "The server's version.", version)?;
    let gauges = [
        ("ready", "1 while /ready answers 200.", is_ready.into()),
        ("uptime_seconds", "Since start-up.", status.uptime_seconds),
        ("sessions", "Sets of capabilities that are alive.", status.sessions as u64),
        ("circuits", "Circuits that regions have invited.", status.circuits as u64),
        ("http_connections", "Open on the public port.", net.http_connections),
        ("http_buffered_bytes", "Requests and replies held in memory.", net.http_buffered_bytes),
    ];
    for (name, help, value) in gauges {
        out.single(Gauge, &format!("heartland_{name}"), help, value as f64)?;
    }
    let counters = [
        ("datagrams_received", "With those dropped.", net.datagrams_received),
        ("datagram_send_failures", "Datagrams that the system would not take.", net.send_failures),
        ("http_requests", "Handled on the public port.", net.http_requests),
        ("http_refusals", "Turned away as malformed, slow or past a limit.", net.http_refusals),
    ];
    for (name, help, value) in counters {
        out.single(Counter, &format!("heartland_{name}"), help, value as f64)?;
    }
    let dropped = [
        ("malformed", net.malformed),
        ("unknown_sender", net.unknown_sender),
        ("over_rate", net.over_rate),
        ("inbox_full", net.inbox_full),
    ];
    let dropped = dropped.map(|(reason, count)| (vec![("reason", reason)], count as f64));
    out.family(Counter, "heartland_datagrams_dropped", "Received and dropped.", dropped)?;
    let help = "The network loop's time outside its wait for sockets.";
    out.single(Counter, "heartland_network_busy_seconds", help, seconds(net.busy_nanoseconds))
}

fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}

type Labels<'a> = Vec<(&'static str, &'a str)>;

/// Writes counters and gauges. The encoder escapes labels' values, and adds `_total` to a counter.
struct Output<'a>(DescriptorEncoder<'a>);

impl Output<'_> {
    fn single(&mut self, kind: MetricType, name: &str, help: &str, value: f64) -> fmt::Result {
        self.family(kind, name, help, [(Labels::new(), value)])
    }

    fn family<'a>(
        &mut self,
        kind: MetricType,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (Labels<'a>, f64)>,
    ) -> fmt::Result {
        let mut family = self.0.encode_descriptor(name, help, None, kind)?;
        samples.into_iter().try_for_each(|(labels, value)| {
            let mut sample = family.encode_family(&labels)?;
            match kind {
                Counter => sample.encode_counter::<NoLabelSet, _, f64>(&value, None),
                _ => sample.encode_gauge(&value),
            }
        })
    }
}
