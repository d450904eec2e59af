//! Making NPCs, dressing them, and saving appearances to notecards.

use super::directed;
use crate::protocol::notecard;
use crate::scene::{MAX_NPCS, NewNpc};
use crate::services::{MAX_LABEL_BYTES, Refusal, Services};
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::context::{Acting, Arguments};
use crate::viewer::scripting::library::contents::{check_staying, prepare_change, put};
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::scripting::library::{Library, Stop, notecards};
use crate::viewer::topics::npcs::{self, Costume, Outfit};
use region_format::{AgentId, AssetId, AssetType, ItemId, TaskItem};
use std::time::Duration;

// As the `OS_NPC_` constants.
const NOT_OWNED: i32 = 2;
const SENSE_AS_AGENT: i32 = 4;
const OBJECT_GROUP: i32 = 8;

const MAX_NAME_BYTES: usize = 64;
/// Each may fetch 38 objects, and send them to every viewer.
const DRESSINGS: Rate = Rate { burst: 50, each: Duration::from_millis(500) };
/// Each makes an asset, which stays for good.
const SAVES: Rate = Rate { burst: 10, each: Duration::from_secs(5) };

enum Source {
    Known(Outfit),
    Notecard(AssetId),
}

impl Source {
    fn notecard(me: &Acting, name: &str) -> Result<Self, Stop> {
        let missing = || Stop::Mistake(format!("there is no notecard named {name:?}"));
        me.asset(name, AssetType::NOTECARD).map(Self::Notecard).ok_or_else(missing)
    }

    fn fetch(self, services: &Services, npc: AgentId) -> Result<Costume, Refusal> {
        let outfit = match self {
            Self::Known(outfit) => outfit,
            Self::Notecard(id) => {
                let asset = services.assets.get(id)?.filter(|it| it.kind == AssetType::NOTECARD);
                let asset = asset.ok_or_else(|| Refusal("there is no such notecard".into()))?;
                Outfit::read(&notecard::text(&asset.data))?
            }
        };
        Ok(outfit.fetch(services, npc)?)
    }
}

pub(super) fn register(library: &mut Library) {
    library.act("osNpcCreate", create);
    library.act("osNpcLoadAppearance", load);
    library.act("osOwnerSaveAppearance", |me, given| {
        let owner = me.prim().owner;
        save(me, owner, given)
    });
    library.act("osAgentSaveAppearance", |me, given| save(me, given.key(0), given.after(1)));
    library.act("osNpcSaveAppearance", |me, given| {
        let npc = directed(me, given).unwrap_or_default();
        save(me, npc, given.after(1))
    });
}

fn is_full(me: &mut Acting) -> bool {
    let is_full = !me.region.scene.has_room_for_npc();
    if is_full {
        me.own().warning = Some(format!("osNpcCreate: a region holds at most {MAX_NPCS} NPCs"));
    }
    is_full
}

fn create(me: &mut Acting, given: Arguments) -> Result<AgentId, Stop> {
    let (maker, group, position) = (me.prim().owner, me.prim().group, given.vector(2));
    let options = if given.values.len() > 4 { given.integer(4) } else { NOT_OWNED };
    if let Err(cause) = me.region.scene.may_script_rez(me.object.root(), position, 1) {
        return mistake(cause.to_string());
    }
    let source = match Outfit::of(&me.region.scene, given.key(3), true) {
        Some(outfit) => Source::Known(outfit),
        None if given.text(3).trim().is_empty() => Source::Known(Outfit::default()),
        None => Source::notecard(me, given.text(3))?,
    };
    me.throttle("dressing of NPCs", DRESSINGS)?;
    if is_full(me) {
        return Ok(AgentId::NIL);
    }
    // A line break would start another field of the avatar's update.
    let [first_name, last_name] =
        [0, 1].map(|index| given.short_text(index, MAX_NAME_BYTES).replace(char::is_control, " "));
    let (agent, group) =
        (AgentId::random(), group.non_nil().filter(|_| options & OBJECT_GROUP != 0));
    let work = move |services: &Services| {
        let named = |group| {
            let joined =
                services.groups.memberships(maker)?.into_iter().find(|it| it.group == group);
            let outsider = || Refusal("the owner is not in the object's group".into());
            joined.map(|it| (group, it.name)).ok_or_else(outsider)
        };
        Ok((group.map(named).transpose()?, source.fetch(services, agent)?))
    };
    let then = move |me: &mut Acting, fetched: Result<_, Refusal>| -> Result<AgentId, Stop> {
        let (group, Costume { look, pieces }) = fetched?;
        check_staying(me)?;
        if is_full(me) {
            return Ok(AgentId::NIL);
        }
        let new = NewNpc {
            agent,
            first_name,
            last_name,
            position,
            maker,
            is_owned: options & NOT_OWNED == 0,
            passes_for_person: options & SENSE_AS_AGENT != 0,
            group,
            look,
        };
        npcs::add(me.region, new, pieces);
        Ok(agent)
    };
    Err(me.wait_for(given.function, work, then))
}

fn load(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(npc) = directed(me, given) else { return Ok(()) };
    let source = Source::notecard(me, given.text(1))?;
    me.throttle("dressing of NPCs", DRESSINGS)?;
    let then = move |me: &mut Acting, fetched: Result<Costume, Refusal>| -> Result<(), Stop> {
        let Costume { look, pieces } = fetched?;
        check_staying(me)?;
        // The script may be in something that comes off.
        me.afterwards(move |region| {
            region.scene.set_look(npc, look);
            npcs::dress(region, npc, pieces);
        });
        Ok(())
    };
    Err(me.wait_for(given.function, move |services| source.fetch(services, npc), then))
}

/// The arguments are the notecard's name, and perhaps whether HUDs go in it.
fn save(me: &mut Acting, agent: AgentId, given: Arguments) -> Result<AssetId, Stop> {
    let with_huds = given.values.len() < 2 || given.integer(1) != 0;
    let Some(outfit) = Outfit::of(&me.region.scene, agent, with_huds) else {
        return Ok(AssetId::NIL);
    };
    let (prim, owner) = (me.prim().id, me.prim().owner);
    let name = given.short_text(0, MAX_LABEL_BYTES).to_owned();
    if name.is_empty() {
        return mistake("a notecard needs a name");
    }
    prepare_change(me, prim, usize::from(replaced(me, &name).is_none()))?;
    me.throttle("saving of appearances", SAVES)?;
    let simulator = me.region.simulator.clone();
    let work = move |services: &Services| -> Result<TaskItem, Refusal> {
        let text = outfit.fix(services)?.write();
        notecards::store(&simulator, owner, [&name, "Avatar Appearance"], &text)
    };
    Err(me.wait_for(given.function, work, move |me, stored| {
        let item = stored?;
        check_staying(me)?;
        let (id, asset) = (replaced(me, &item.name).unwrap_or(item.id), item.asset);
        put(me, prim, vec![TaskItem { id, ..item }]).map(|()| asset)
    }))
}

fn replaced(me: &Acting, name: &str) -> Option<ItemId> {
    me.item_named(name).filter(|item| item.asset_type == AssetType::NOTECARD).map(|item| item.id)
}
