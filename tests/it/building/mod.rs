//! The edit window, as builders and those who watch them meet it.

mod creating;
mod handling;
mod linking;
mod moving;
mod properties;

use crate::harness::{GROUND, Guest, Plan, World};
use glam::{Quat, Vec3, vec3};
use heartland::protocol::Message;
use heartland::protocol::messages::*;
use heartland::scene::{GroupMembership, Standing};
use region_format::*;

const CLUB: GroupId = GroupId::from_u128(77);
const SPOT: Vec3 = vec3(100.0, 100.0, GROUND + 5.0);
/// East of this, the land can be made a plot of its own.
const BORDER: f32 = 128.0;

/// Test Two builds, and Test Three watches, on the land of Test One.
struct Site {
    world: World,
    builder: Guest,
    watcher: Guest,
}

/// A request whose fields are zero but for the sender's and those that are given.
macro_rules! request {
    ($site:ident.$guest:ident, $message:ident { $($($field:ident).+: $value:expr),* $(,)? }) => {{
        let mut message = $message::default();
        message.agent_data.agent_id = $site.world[$site.$guest].agent;
        message.agent_data.session_id = $site.world[$site.$guest].session;
        $(message.$($field).+ = $value;)*
        ($site.$guest, message)
    }};
}
use request;

/// A request's list of blocks that only name prims.
macro_rules! naming {
    ($module:ident, $ids:expr) => {
        $ids.iter().map(|&object_local_id| $module::ObjectData { object_local_id }).collect()
    };
}
use naming;

impl Site {
    fn new() -> Self {
        Self::of(Plan::default())
    }

    fn of(plan: Plan) -> Self {
        let mut world = plan.start();
        let builder = world.enter("Test Two", 110.0, 90.0);
        let watcher = world.enter("Test Three", 112.0, 90.0);
        Self { world, builder, watcher }
    }

    /// Gives the alert that the request brought, if any.
    fn ask(&mut self, (guest, message): (Guest, impl Message)) -> Option<String> {
        let before = self.world[guest].all::<AlertMessage>().len();
        self.world[guest].send(&message);
        self.world.run(0.3);
        self.world[guest].all::<AlertMessage>().get(before).map(|it| it.alert_data.message.clone())
    }

    #[track_caller]
    fn granted(&mut self, request: (Guest, impl Message)) {
        assert_eq!(self.ask(request), None);
    }

    #[track_caller]
    fn refused(&mut self, request: (Guest, impl Message), cause: &str) {
        let before = self.objects();
        let alert = self.ask(request).expect("it was not refused");
        assert!(alert.contains(cause), "{alert}");
        assert_eq!(self.objects(), before);
    }

    fn objects(&mut self) -> Vec<Object> {
        let table = self.world.region().scene.objects().table();
        table.iter().map(|(slot, _)| Object::clone(&table.present(slot).unwrap())).collect()
    }

    fn object(&mut self, prim: LocalId) -> Object {
        let holds = |object: &Object| object.prims().iter().any(|it| it.local_id == prim);
        self.objects().into_iter().find(holds).expect("it is gone")
    }

    fn prim(&mut self, id: LocalId) -> Prim {
        self.object(id).prims().iter().find(|prim| prim.local_id == id).unwrap().clone()
    }

    fn pose(&mut self, id: LocalId) -> (Vec3, Quat) {
        let objects = self.world.region().scene.objects();
        objects.world_pose(objects.find_local(id).unwrap()).unwrap()
    }

    fn change(&mut self, id: LocalId, edit: impl FnOnce(&mut Prim)) {
        let scene = &mut self.world.region().scene;
        let place = scene.objects().find_local(id).unwrap();
        scene.edit_object(place.object, |it| edit(&mut it.prims_mut()[place.link])).unwrap();
    }

    fn standing(&mut self, guest: Guest) -> &mut Standing {
        let agent = self.world[guest].agent;
        &mut self.world.region().scene.presences.get_mut(agent).unwrap().standing
    }

    fn join_club(&mut self, guest: Guest, powers: GroupPowers) {
        self.standing(guest).groups = vec![GroupMembership { id: CLUB, powers }];
    }

    /// Makes the eastern half a plot of Test Three's, set to the club, with only these flags.
    fn fence(&mut self, flags: ParcelFlags) {
        let owner = self.world[self.watcher].agent;
        let scene = &mut self.world.region().scene;
        let bitmap = [[0; 4], [0xff; 4]].concat().repeat(64);
        let plot = Parcel { local_id: 2, owner, group: CLUB, flags, bitmap, ..Parcel::default() };
        scene.set_parcels(vec![scene.land().parcels()[0].clone(), plot]);
    }

    /// For a half-metre box with its centre at this place.
    fn adding(&self, centre: Vec3) -> (Guest, ObjectAdd) {
        request!(self.builder, ObjectAdd {
            object_data.p_code: 9, object_data.path_curve: 16, object_data.profile_curve: 1,
            object_data.path_scale_x: 100, object_data.path_scale_y: 100,
            object_data.bypass_raycast: 1, object_data.ray_end: centre - Vec3::Z * 0.25,
            object_data.scale: Vec3::splat(0.5),
        })
    }

    #[track_caller]
    fn made_by(&mut self, request: (Guest, impl Message)) -> LocalId {
        let before = self.objects().len();
        self.granted(request);
        let roots: Vec<_> = self.objects().iter().map(|it| it.root().local_id).collect();
        assert_eq!(roots.len(), before + 1);
        roots.into_iter().max().unwrap()
    }

    fn add(&mut self, centre: Vec3) -> LocalId {
        self.made_by(self.adding(centre))
    }

    fn updating(&self, edits: &[(LocalId, u8, &[Vec3])]) -> (Guest, MultipleObjectUpdate) {
        let block = |&(object_local_id, r#type, values): &(LocalId, u8, &[Vec3])| {
            let data = values.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
            multiple_object_update::ObjectData { object_local_id, r#type, data }
        };
        request!(
            self.builder,
            MultipleObjectUpdate { object_data: edits.iter().map(block).collect() }
        )
    }

    fn linking(&self, ids: &[LocalId]) -> (Guest, ObjectLink) {
        request!(self.builder, ObjectLink { object_data: naming!(object_link, ids) })
    }

    fn flagging(&self, id: LocalId, physical: bool, temporary: bool) -> (Guest, ObjectFlagUpdate) {
        request!(self.builder, ObjectFlagUpdate {
            agent_data.object_local_id: id, agent_data.use_physics: physical,
            agent_data.is_temporary: temporary,
        })
    }

    /// A root at `SPOT`, and a child 2 m east of it.
    fn pair(&mut self) -> [LocalId; 2] {
        let ids = [SPOT, SPOT + Vec3::X * 2.0].map(|centre| self.add(centre));
        self.granted(self.linking(&ids));
        ids
    }

    /// The same request from the watcher.
    fn by_watcher(&self, mut message: MultipleObjectUpdate) -> (Guest, MultipleObjectUpdate) {
        message.agent_data = self.world[self.watcher].agent_data();
        (self.watcher, message)
    }
}

fn quarter_turn() -> Quat {
    Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)
}

#[track_caller]
fn assert_near(got: Vec3, wanted: Vec3) {
    assert!(got.abs_diff_eq(wanted, 0.002), "{got} is not {wanted}");
}
