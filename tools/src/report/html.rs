//! A report as one page that needs no other file.

use super::Report;
use super::tables::{NOT_MET, Table};
use anyhow::Result;
use askama::Template;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    tables: Vec<Table>,
    /// SVG, whose text the library that draws it has escaped.
    plots: Vec<String>,
}

impl Page<'_> {
    fn is_unmet(&self, row: &[String]) -> bool {
        row.last().is_some_and(|cell| cell == NOT_MET)
    }
}

impl Report {
    pub fn to_html(&self) -> Result<String> {
        Ok(Page { report: self, tables: self.tables(), plots: self.plots()? }.render()?)
    }
}
