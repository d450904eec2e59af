//! Mesh assets: a binary LLSD header that locates zlib blocks, each of which is LLSD again.
//!
//! Points are in the prim's unit box.

use super::llsd::{self, Llsd, LlsdError};
use flate2::read::ZlibDecoder;
use glam::Vec3;
use std::io::Read;

/// Twice what a viewer's largest face can hold.
pub const MAX_TRIANGLES: usize = 131_072;
/// As many as a viewer's analysis makes.
pub const MAX_HULLS: usize = 256;
/// In all of a mesh's hulls. A hull's count of points is one byte.
const MAX_HULL_POINTS: usize = (MAX_HULLS + 1) * 256;
/// Uploads are fitted to half of this.
const MAX_EXTENT: f32 = 1.0;
const POINT_BYTES: usize = 6;

#[derive(Debug, thiserror::Error)]
pub enum MeshError {
    #[error("its structure is damaged: {0}")]
    Llsd(#[from] LlsdError),
    #[error("a block cannot be inflated: {0}")]
    Zlib(#[from] std::io::Error),
    #[error("{0}")]
    Invalid(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct Triangles {
    pub points: Vec<Vec3>,
    pub corners: Vec<[u32; 3]>,
}

/// What the uploader's analysis made of a mesh. Either part may be empty.
#[derive(Debug, Default)]
pub struct Hulls {
    pub whole: Vec<Vec3>,
    pub parts: Vec<Vec<Vec3>>,
}

pub struct MeshAsset<'a> {
    header: Llsd,
    blocks: &'a [u8],
}

impl<'a> MeshAsset<'a> {
    pub fn new(asset: &'a [u8]) -> Result<Self, MeshError> {
        let (header, blocks) = Llsd::split_binary(asset)?;
        Ok(Self { header, blocks })
    }

    /// Reads all that viewers and physics will, and gives the number of bytes that it inflates to.
    pub fn check(&self) -> Result<usize, MeshError> {
        self.triangles(&["high_lod"])?.ok_or(MeshError::Invalid("it has no triangles"))?;
        let surfaces = ["high_lod", "medium_lod", "low_lod", "lowest_lod", "physics_mesh"];
        surfaces[1..].iter().try_for_each(|&name| self.triangles(&[name]).map(drop))?;
        self.hulls()?;
        self.block("skin")?;
        let size = |name| Ok(self.inflated(name)?.map_or(0, |plain| plain.len()));
        surfaces.into_iter().chain(["physics_convex", "skin"]).map(size).sum()
    }

    fn block(&self, name: &str) -> Result<Option<Llsd>, MeshError> {
        Ok(self.inflated(name)?.map(|plain| Llsd::from_binary(&plain)).transpose()?)
    }

    fn inflated(&self, name: &str) -> Result<Option<Vec<u8>>, MeshError> {
        let [offset, size] =
            ["offset", "size"].map(|key| usize::try_from(self.header[name][key].as_i32()));
        // Old uploads mark an absent block with -1.
        let (Ok(offset), Ok(size @ 1..)) = (offset, size) else { return Ok(None) };
        let packed = self.blocks.get(offset..offset + size);
        let packed = packed.ok_or(MeshError::Invalid("a block lies beyond its end"))?;
        let mut plain = Vec::new();
        ZlibDecoder::new(packed).take(llsd::MAX_BYTES as u64 + 1).read_to_end(&mut plain)?;
        Ok(Some(plain))
    }

    /// All the faces of the first of these blocks that has any.
    pub fn triangles(&self, names: &[&str]) -> Result<Option<Triangles>, MeshError> {
        for name in names {
            let mut all = Triangles::default();
            for face in self.block(name)?.unwrap_or_default().as_array() {
                all.add_face(face)?;
            }
            if !all.corners.is_empty() {
                return Ok(Some(all));
            }
        }
        Ok(None)
    }

    pub fn hulls(&self) -> Result<Hulls, MeshError> {
        let Some(block) = self.block("physics_convex")? else { return Ok(Hulls::default()) };
        let counts = block["HullList"].as_binary();
        if counts.len() > MAX_HULLS {
            return Err(MeshError::Invalid("it has too many hulls"));
        }
        let bytes = block["Positions"].as_binary().len() + block["BoundingVerts"].as_binary().len();
        if bytes > MAX_HULL_POINTS * POINT_BYTES {
            return Err(MeshError::Invalid("its hulls have too many points"));
        }
        let mut rest = &points(&block["Positions"], &block)?[..];
        let part = |&count: &u8| {
            let part = rest.split_off(..if count == 0 { 256 } else { count.into() });
            part.map(<[_]>::to_vec).ok_or(MeshError::Invalid("a hull lacks its points"))
        };
        let parts = counts.iter().map(part).collect::<Result<_, _>>()?;
        Ok(Hulls { whole: points(&block["BoundingVerts"], &block)?, parts })
    }
}

impl Triangles {
    fn add_face(&mut self, face: &Llsd) -> Result<(), MeshError> {
        let first = self.points.len() as u32;
        self.points.extend(points(&face["Position"], &face["PositionDomain"])?);
        let (corners, _) = face["TriangleList"].as_binary().as_chunks();
        if self.corners.len() + corners.len() > MAX_TRIANGLES
            || self.points.len() > 3 * MAX_TRIANGLES
        {
            return Err(MeshError::Invalid("it has too many triangles"));
        }
        for triple in corners {
            let triple = words(triple).map(|index| first + u32::from(index));
            if triple.iter().any(|&index| index as usize >= self.points.len()) {
                return Err(MeshError::Invalid("a triangle names a point that it lacks"));
            }
            self.corners.push(triple);
        }
        Ok(())
    }
}

fn words(bytes: &[u8; POINT_BYTES]) -> [u16; 3] {
    [0, 2, 4].map(|at| u16::from_le_bytes([bytes[at], bytes[at + 1]]))
}

/// Points are counted in 65,535ths of the way from the domain's `Min` to its `Max`.
fn points(packed: &Llsd, domain: &Llsd) -> Result<Vec<Vec3>, MeshError> {
    let [least, most] = match domain["Min"].is_undef() {
        true => [Vec3::splat(-0.5), Vec3::splat(0.5)],
        false => [domain["Min"].as_vec3(), domain["Max"].as_vec3()],
    };
    if ![least, most].iter().all(|corner| corner.abs().cmple(Vec3::splat(MAX_EXTENT)).all()) {
        return Err(MeshError::Invalid("it reaches far out of its box"));
    }
    let point = |bytes| least + (most - least) * Vec3::from(words(bytes).map(f32::from)) / 65_535.0;
    Ok(packed.as_binary().as_chunks().0.iter().map(point).collect())
}
