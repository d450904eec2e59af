//! What is fuzzed. `tests/it/fuzzing` runs each target on its seeds.

pub mod files;
pub mod grid;
pub mod live;
mod script_data;
mod scripts;
mod wire;

use flate2::{Compression, read::ZlibEncoder};
use heartland::protocol::llsd::{Llsd, LlsdMap, llsd_map};
use std::io::Read;

/// Says whether the parser took the input.
pub type Target = fn(&[u8]) -> bool;

const ALL: [(&str, Target); 17] = [
    ("archives", files::archives),
    ("assets", wire::assets),
    ("capabilities", live::capabilities),
    ("configuration", files::configuration),
    ("datagrams", wire::datagrams),
    ("http", wire::http),
    ("llsd", wire::llsd),
    ("messages", live::messages),
    ("objects", files::objects),
    ("peers", grid::peers),
    ("robust", grid::robust),
    ("script_data", script_data::script_data),
    ("scripts", scripts::scripts),
    ("shapes", wire::shapes),
    ("snapshots", files::snapshots),
    ("terrain", files::terrain),
    ("xmlrpc", live::xmlrpc),
];

pub fn named(wanted: &str) -> Option<Target> {
    ALL.into_iter().find(|(name, _)| *name == wanted).map(|(_, target)| target)
}

/// Parts an input that stands for several things, such as an archive's files.
pub const SEAM: &[u8] = b"\xfe~~\xfe";
const MAX_PARTS: usize = 24;

fn parts(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while parts.len() < MAX_PARTS
        && let Some(at) = find(input, SEAM)
    {
        parts.push(&input[..at]);
        input = &input[at + SEAM.len()..];
    }
    parts.push(input);
    parts
}

/// The first parts, with empty ones for those that are missing.
fn fields<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    let parts = parts(input);
    std::array::from_fn(|index| parts.get(index).copied().unwrap_or_default())
}

fn find(within: &[u8], wanted: &[u8]) -> Option<usize> {
    let mut from = 0;
    // The standard library's search for one byte is fast even where this crate is not optimised.
    loop {
        let mut rest = &within[from..];
        from += std::io::BufRead::skip_until(&mut rest, wanted[0]).ok().filter(|&n| n > 0)?;
        if within[from - 1..].starts_with(wanted) {
            return Some(from - 1);
        }
    }
}

fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

fn zlib(plain: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    ZlibEncoder::new(plain, Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

/// A mesh asset of these blocks.
fn packed_mesh(blocks: &LlsdMap) -> Vec<u8> {
    let (mut header, mut body) = (LlsdMap::new(), Vec::new());
    for (name, block) in blocks {
        let block = zlib(&block.to_binary());
        let place = llsd_map! { "offset" => body.len() as i32, "size" => block.len() as i32 };
        header.insert(name.clone(), place);
        body.extend(block);
    }
    [Llsd::Map(header).to_binary(), body].concat()
}
