//! `ObjectMedia` and `ObjectMediaNavigate`: the web pages on prims' faces.

use super::{FaceChange, edit_all, face_number};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::media::{self, MAX_PATTERNS, MAX_TEXT_BYTES};
use crate::protocol::texture_entry::FACES;
use crate::scene::building::BuildError;
use crate::scene::{PrimPlace, Scene};
use crate::services::Refusal;
use crate::viewer::Handled;
use crate::viewer::caps::{Answer, Call, bad_request, llsd_response};
use crate::viewer::inventory::alerted;
use region_format::{AgentId, Prim, PrimId};

/// At this a viewer goes back to the page that everybody else sees.
const DENIED: i32 = 8002;

struct Change {
    prim: PrimId,
    by: AgentId,
    entries: Vec<Llsd>,
}

impl FaceChange for Change {
    fn prim(&self, scene: &Scene) -> Option<PrimPlace> {
        scene.objects().find(self.prim)
    }

    fn apply(&self, prim: &mut Prim) -> Result<(), BuildError> {
        media::change(prim, self.by, (0..).zip(self.entries.clone()));
        Ok(())
    }
}

pub fn serve(call: &Call) -> Answer {
    let asked = call.llsd()?;
    let id = PrimId(asked["object_id"].as_uuid());
    match asked["verb"].as_str() {
        "GET" => {
            let prim = call.session.region.mailbox.ask(move |region| {
                let objects = region.scene.objects();
                objects.prim(objects.find(id)?).cloned()
            });
            let prim = prim
                .map_err(Refusal::from)?
                .ok_or_else(|| Refusal("That object is no longer here.".into()))?;
            Ok(llsd_response(&llsd_map! {
                "object_id" => id.0,
                "object_media_data" => Llsd::Array(media::entries(&prim)),
                "object_media_version" => media::version(&prim),
            }))
        }
        "UPDATE" => {
            alerted(call, update(call, id, asked["object_media_data"].as_array()))?;
            Ok(llsd_response(&Llsd::Undef))
        }
        _ => Err(bad_request("The verb is GET or UPDATE.")),
    }
}

fn update(call: &Call, prim: PrimId, stated: &[Llsd]) -> Handled {
    let entries: Option<Vec<_>> = stated.iter().map(media::tidied).collect();
    let entries = entries.filter(|all| all.len() <= FACES).ok_or_else(|| {
        Refusal(format!(
            "A prim has media on {FACES} faces at most, an address or a whitelist has \
             {MAX_TEXT_BYTES} bytes, and a whitelist {MAX_PATTERNS} entries."
        ))
    })?;
    edit_all(call, vec![Change { prim, by: call.session.agent, entries }], Change::apply)
}

pub fn navigate(call: &Call) -> Answer {
    let (asked, agent) = (call.llsd()?, call.session.agent);
    let face = face_number(asked["texture_index"].as_i32(), FACES)?;
    let (id, url) = (PrimId(asked["object_id"].as_uuid()), asked["current_url"].to_text());
    let gone = call
        .session
        .region
        .mailbox
        .ask(move |region| go(&mut region.scene, agent, (id, face), url))
        .map_err(Refusal::from)?;
    let error = llsd_map! { "code" => DENIED, "message" => "You cannot show that page here." };
    Ok(llsd_response(&gone.map_or_else(|| llsd_map! { "error" => error }, |()| Llsd::Undef)))
}

/// Any visitor may browse, so like a script's work this is left out of the journal.
fn go(scene: &mut Scene, agent: AgentId, (id, face): (PrimId, u8), url: String) -> Option<()> {
    let place = scene.objects().find(id)?;
    let prim = scene.objects().prim(place)?;
    let entry = media::entries(prim).into_iter().nth(face.into())?;
    let is_allowed = scene.may_browse(agent, prim, entry["perms_interact"].as_i32())
        && url.len() <= MAX_TEXT_BYTES
        && media::admits(&entry, &url);
    let mut fields = is_allowed.then(|| entry.as_map().clone())?;
    fields.insert("current_url".into(), url.into());
    let changes = [(face, fields.into())];
    scene
        .edit_by_script(place.object, |prims| media::change(&mut prims[place.link], agent, changes))
        .ok()
}
