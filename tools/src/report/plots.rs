//! Line plots as SVG: those of one report, and cost against the number of avatars over several.

use super::{Figure, Moment, Report, plain};
use crate::measure::Spread;
use anyhow::{Result, ensure};
use plotters::coord::Shift;
use plotters::prelude::*;
use std::collections::BTreeMap;

const SIZE: (u32, u32) = (560, 300);
const FONT: &str = "sans-serif";
/// Told apart by the colour-blind too.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(60, 60, 60),
];
/// A line of more points than this has no dots.
const MAX_DOTS: usize = 16;
/// Keeps a figure from a file within what an axis can be divided into.
const MAX_VALUE: f64 = 1e12;

type Line = (String, Vec<(f64, f64)>);

struct Plot {
    title: &'static str,
    x_label: &'static str,
    shaded: Option<[f64; 2]>,
    lines: Vec<Line>,
}

impl Plot {
    fn new(title: &'static str, x_label: &'static str, mut lines: Vec<Line>) -> Self {
        lines.retain(|(_, points)| !points.is_empty());
        Self { title, x_label, shaded: None, lines }
    }

    fn draw(&self, area: &DrawingArea<SVGBackend, Shift>) -> Result<()> {
        let points = self.lines.iter().flat_map(|(_, points)| points);
        let (right, top) = points.fold((1.0, 0.01), |(a, b), &(x, y)| (x.max(a), y.max(b)));
        // The top is left free for the legend.
        let (right, top) = (right.min(MAX_VALUE) * 1.02, top.min(MAX_VALUE) * 1.4);
        let mut chart = ChartBuilder::on(area)
            .caption(self.title, (FONT, 19))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(52)
            .build_cartesian_2d(0.0..right, 0.0..top)?;
        let number = |value: &f64| ((value * 1e3).round() / 1e3).to_string();
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(8)
            .y_labels(6)
            .label_style((FONT, 15))
            .x_label_formatter(&number)
            .y_label_formatter(&number)
            .x_desc(self.x_label)
            .draw()?;
        let shade =
            |[a, b]: [f64; 2]| Rectangle::new([(a, 0.0), (b, top)], BLUE.mix(0.05).filled());
        chart.draw_series(self.shaded.map(shade))?;
        for ((name, points), &colour) in self.lines.iter().zip(COLOURS.iter().cycle()) {
            let (style, dot) =
                (colour.stroke_width(2), if points.len() > MAX_DOTS { 0 } else { 3 });
            chart
                .draw_series(LineSeries::new(points.clone(), style.filled()).point_size(dot))?
                .label(plain(name))
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font((FONT, 15))
            .background_style(WHITE.mix(0.7))
            .draw()?;
        Ok(())
    }
}

/// Two to a row.
fn to_svg(plots: &[Plot]) -> Result<String> {
    let (mut svg, rows, columns) = (String::new(), plots.len().div_ceil(2), plots.len().min(2));
    {
        let size = (SIZE.0 * columns as u32, SIZE.1 * rows as u32);
        let sheet = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        sheet.fill(&WHITE)?;
        let areas = sheet.split_evenly((rows, columns));
        plots.iter().zip(&areas).try_for_each(|(plot, area)| plot.draw(area))?;
        sheet.present()?;
    }
    Ok(svg)
}

impl Report {
    pub(super) fn plots(&self) -> Result<Vec<String>> {
        let curve = |name: String, spread: &Spread| -> Line {
            (name, (1..=100).map(f64::from).zip(spread.percentiles.iter().copied()).collect())
        };
        let times = |title, names: &[&str]| {
            let line = |&name: &&str| Some(curve(name.to_owned(), self.times_ms.get(name)?));
            Plot::new(title, "percentile", names.iter().filter_map(line).collect())
        };
        type Series = (&'static str, fn(&Moment) -> Option<f64>);
        let timeline = |title, series: &[Series]| {
            let line = |&(name, of): &Series| {
                let points = self.timeline.iter().filter_map(|it| Some((it.seconds, of(it)?)));
                (name.to_owned(), points.collect())
            };
            let lines = series.iter().map(line).collect();
            Plot { shaded: Some(self.measured), ..Plot::new(title, "seconds", lines) }
        };
        let errors = self.position_error.iter().map(|it| curve(it.name(), &it.error_metres));
        let plots = [
            timeline("Bots", &[("logged in", |it| Some(it.bots_online as f64))]),
            timeline(
                "CPU in cores",
                &[("server", |it| it.server_cores), ("bots", |it| it.bots_cores)],
            ),
            timeline("Memory in MB", &[("server", |it| it.server_resident_mb)]),
            timeline(
                "Bandwidth in kbit/s",
                &[
                    ("to the bots", |it| Some(it.received_kbit)),
                    ("from them", |it| Some(it.sent_kbit)),
                ],
            ),
            times("Login in ms", &["login", "whole scene", "relog"]),
            times("Turn lag in ms", &["turn lag"]),
            Plot::new("Position error in m, by distance", "percentile", errors.collect()),
            times("Transfers in ms", &["crossing", "teleport", "local teleport"]),
            times("Requests in ms", &["chat", "build", "sit", "attach", "texture", "inventory"]),
        ];
        plots.into_iter().filter(|it| !it.lines.is_empty()).map(|plot| to_svg(&[plot])).collect()
    }
}

/// One line for each server, through the reports of its runs.
pub fn plot_cost(reports: &[Report]) -> Result<String> {
    let mut reports: Vec<_> =
        reports.iter().filter_map(|it| Some((it.get(Figure::Bots)?, it))).collect();
    reports.sort_by(|a, b| a.0.total_cmp(&b.0));
    let plot = |(title, figure)| {
        let mut lines: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for &(bots, report) in &reports {
            let line = lines.entry(report.server.clone()).or_default();
            line.extend(report.get(figure).map(|value| (bots, value)));
        }
        // A server with no points stays, so that each keeps its colour from plot to plot.
        Plot { title, x_label: "avatars", shaded: None, lines: lines.into_iter().collect() }
    };
    let plots = [
        ("Server CPU in cores", Figure::ServerCores),
        ("Server memory in MB", Figure::ServerResidentMb),
        ("Turn lag in ms, p99", Figure::LagP99Ms),
        ("Whole scene in seconds, median", Figure::WholeSceneMedianSeconds),
    ];
    let mut plots = Vec::from(plots.map(plot));
    plots.retain(|plot| plot.lines.iter().any(|(_, points)| !points.is_empty()));
    ensure!(!plots.is_empty(), "the reports have no figure to plot");
    to_svg(&plots)
}
