//! The dashboard: its page, which is built into the binary, and the routes that the page reads.

mod live;

use super::{Call, Reply, Route};
use crate::host::Rejection;
use crate::viewer::map_tiles::Tile;
use anyhow::Result;

/// Nothing from elsewhere, nothing inline, and no string may become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! routes_with_files {
    ([$($route:expr),*], $($kind:literal: [$($file:literal),*]),*) => {
        &[$($route,)* $($(
            Route::get(concat!("/dashboard/", $file), |_| {
                page($kind, include_str!(concat!("page/", $file)))
            })
            .open(),
        )*)*]
    };
}

pub const ROUTES: &[Route] = routes_with_files!(
    [
        Route::get("/", |_| page("text/html; charset=utf-8", include_str!("page/index.html")))
            .open(),
        Route::get("/dashboard/live", live::answer),
        Route::get("/dashboard/tile", tile)
    ],
    "image/svg+xml": ["icon.svg"],
    "text/css; charset=utf-8": ["theme.css", "layout.css", "parts.css"],
    "text/javascript; charset=utf-8": [
        "api.js", "camera.js", "chart.js", "consumers.js", "dom.js", "format.js", "health.js",
        "labels.js", "main.js", "map.js", "regions.js", "slow-frames.js", "summary.js",
        "surface.js", "tiles.js"
    ]
);

fn page(content_type: &'static str, text: &str) -> Result<Reply> {
    Ok(Reply::new(content_type, text).header("Content-Security-Policy", POLICY))
}

/// The same tiles as viewers get, which the page may not fetch from another port.
fn tile(call: &Call) -> Result<Reply> {
    let tile = call.query("name").and_then(|name| Tile::named(&name));
    let tile = tile.ok_or_else(|| Rejection::invalid("give name=map-LEVEL-X-Y-objects.jpg"))?;
    let jpeg = call.server.map_tiles().jpeg(&call.server.simulator, tile)?;
    let jpeg = jpeg.ok_or_else(|| Rejection::unknown("no region is running there"))?;
    Ok(Reply::new("image/jpeg", &*jpeg))
}
