//! `heartland dashboard`

use crate::admin::AdminClient;
use anyhow::Result;
use std::path::Path;

pub fn run(data: &Path) -> Result<()> {
    super::print(&AdminClient::new(data).dashboard_address()?)
}
