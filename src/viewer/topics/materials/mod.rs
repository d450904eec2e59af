//! The materials on prims' faces, of both kinds, and the web pages on them.

mod legacy;
mod media;
mod pbr;

pub use legacy::{MATERIALS_PER_REQUEST, REQUESTS_PER_SECOND, asset_of};

use crate::scene::building::BuildError;
use crate::scene::{PrimPlace, Right, Scene};
use crate::services::Refusal;
use crate::viewer::Handled;
use crate::viewer::caps::{Call, Capability};
use region_format::Prim;

/// Viewers send up to 255 faces at once.
const MAX_FACES_PER_REQUEST: usize = 512;
/// A face's override is about 2 KB of glTF at most.
const MAX_REQUEST_BYTES: usize = 1 << 20;

pub(super) const CAPABILITIES: [Capability; 4] = [
    Capability::new("ObjectMedia", media::serve),
    Capability::new("ObjectMediaNavigate", media::navigate),
    Capability::new("RenderMaterials", legacy::serve),
    Capability {
        body_limit: MAX_REQUEST_BYTES,
        ..Capability::new("ModifyMaterialParams", pbr::modify)
    },
];

trait FaceChange: Send + 'static {
    fn prim(&self, scene: &Scene) -> Option<PrimPlace>;

    fn apply(&self, prim: &mut Prim) -> Result<(), BuildError>;
}

/// Edits the prims of all of the changes, unless one is refused. Those that have gone are left out.
fn edit_all<C: FaceChange>(
    call: &Call,
    changes: Vec<C>,
    edit: fn(&C, &mut Prim) -> Result<(), BuildError>,
) -> Handled {
    let agent = call.session.agent;
    let edited = call.session.region.mailbox.ask(move |region| {
        let scene = &mut region.scene;
        let placed =
            |change: C| Some((scene.objects().prim(change.prim(scene)?)?.local_id, change));
        let edits: Vec<_> = changes.into_iter().filter_map(placed).collect();
        scene.edit_prims(agent, Right::Modify, edits, |_, object, link, change| {
            edit(&change, &mut object.prims_mut()[link])
        })
    });
    edited?.map_err(|cause| Refusal(cause.to_string()))
}

fn within_limit<T>(entries: &[T]) -> Result<&[T], Refusal> {
    if entries.len() > MAX_FACES_PER_REQUEST {
        return Err(Refusal(format!(
            "A request may name {MAX_FACES_PER_REQUEST} materials at most."
        )));
    }
    Ok(entries)
}

fn face_number(stated: i32, faces: usize) -> Result<u8, Refusal> {
    let face = u8::try_from(stated).ok().filter(|&face| usize::from(face) < faces);
    face.ok_or_else(|| Refusal(format!("A prim has no face {stated}.")))
}
