//! A report as tables, which both the text and the page show, and two reports side by side.

use super::{Figure, Report, plain};
use crate::measure::Spread;
use comfy_table::{CellAlignment, presets};
use std::collections::BTreeSet;
use std::fmt;

pub(super) const NOT_MET: &str = "NOT MET";

/// The first column holds names, and the rest figures.
pub(super) struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    fn new(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        Self { header: header.iter().map(|&name| name.to_owned()).collect(), rows: rows.collect() }
    }

    fn of_spreads<'a>(
        title: &str,
        decimals: usize,
        spreads: impl Iterator<Item = (String, &'a Spread)>,
    ) -> Self {
        let row = |(name, spread): (String, &Spread)| {
            let values = [spread.p50, spread.p99, spread.max].map(|it| format!("{it:.decimals$}"));
            [name, spread.count.to_string()].into_iter().chain(values).collect()
        };
        Self::new(&[title, "Count", "p50", "p99", "Max"], spreads.map(row))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        for row in std::iter::once(&self.header).chain(&self.rows) {
            table.add_row(row.iter().map(|cell| plain(cell)));
        }
        table.column_iter_mut().skip(1).for_each(|it| it.set_cell_alignment(CellAlignment::Right));
        writeln!(f, "{}", table.trim_fmt())
    }
}

impl Report {
    /// Those that have anything to show.
    pub(super) fn tables(&self) -> Vec<Table> {
        let figure = |(&figure, &value): (&Figure, &Option<f64>)| {
            let threshold = self.thresholds.get(&figure);
            let limit = threshold.map(|it| it.limit.to_string()).unwrap_or_default();
            let met = threshold.map_or("", |it| if it.met { "met" } else { NOT_MET }).to_owned();
            let row = vec![figure.label().to_owned(), figure.show(value), limit, met];
            (value.is_some() || threshold.is_some()).then_some(row)
        };
        let times = self.times_ms.iter().map(|(name, spread)| (name.clone(), spread));
        let errors = self.position_error.iter().map(|band| (band.name(), &band.error_metres));
        let causes = self.failures.iter().map(|(cause, n)| vec![cause.clone(), n.to_string()]);
        let mut tables = vec![
            Table::new(
                &["Figure", "Value", "Threshold", ""],
                self.figures.iter().filter_map(figure),
            ),
            Table::of_spreads("Time in ms", 1, times),
            Table::of_spreads("Position error in m", 2, errors),
            Table::new(&["Failure", "Count"], causes),
        ];
        tables.retain(|table| !table.rows.is_empty());
        tables
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} on {}\n", plain(&self.scenario), plain(&self.server))?;
        self.tables().iter().try_for_each(|table| writeln!(f, "{table}"))?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {}", plain(warning)))?;
        writeln!(f, "Result: {}", self.verdict())
    }
}

/// Each report comes with the heading of its column.
pub fn compare([(left, a), (right, b)]: [(&str, &Report); 2]) -> String {
    let words =
        |name: &str, of: fn(&Report) -> &str| [name, of(a), of(b)].map(str::to_owned).into();
    let mut rows: Vec<Vec<String>> = vec![
        words("Scenario", |report| &report.scenario),
        words("Server", |report| &report.server),
        words("Result", |report| report.verdict()),
    ];
    let mut add = |name: String, of: &dyn Fn(&Report) -> Option<f64>, style: Figure| {
        let ratio = of(a).zip(of(b)).map(|(a, b)| b / a).filter(|ratio| ratio.is_finite());
        let ratio = ratio.map(|ratio| format!("x {ratio:.2}")).unwrap_or_default();
        if of(a).or(of(b)).is_some() {
            rows.push(vec![name, style.show(of(a)), style.show(of(b)), ratio]);
        }
    };
    for &figure in a.figures.keys().chain(b.figures.keys()).collect::<BTreeSet<_>>() {
        add(figure.label().to_owned(), &|report| report.get(figure), figure);
    }
    for name in a.times_ms.keys().chain(b.times_ms.keys()).collect::<BTreeSet<_>>() {
        let p99 = |report: &Report| Some(report.times_ms.get(name)?.p99);
        add(format!("p99 of {name}"), &p99, Figure::LagP99Ms);
    }
    for cause in a.failures.keys().chain(b.failures.keys()).collect::<BTreeSet<_>>() {
        let count = |report: &Report| Some(report.failures.get(cause).map_or(0.0, |&n| n as f64));
        add(cause.clone(), &count, Figure::Failures);
    }
    let mut text = Table::new(&["", left, right, "Ratio"], rows.into_iter()).to_string();
    for (name, report) in [(left, a), (right, b)] {
        for warning in &report.warnings {
            text += &format!("Warning in {}: {}\n", plain(name), plain(warning));
        }
    }
    text
}
