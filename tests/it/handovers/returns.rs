//! Returning objects from a parcel, a region and an estate.

use super::*;
use crate::harness::Plan;

fn found(world: &World, owner: AgentId) -> usize {
    items(world, owner, FolderType::LOST_AND_FOUND).len()
}

#[test]
fn a_parcels_owner_returns_others_objects_and_their_owner_is_told() {
    let (mut world, one, two) = start();
    let (owner, visitor) = (world[one].agent, world[two].agent);
    for agent in [owner, visitor, visitor] {
        build(&mut world, agent, |_| ());
    }
    let local_id = world.region().scene.land().parcels()[0].local_id;
    let send = |world: &mut World, guest: Guest, return_type| {
        let (agent_data, parcel_data) = (
            world[guest].agent_data(),
            parcel_return_objects::ParcelData { local_id, return_type },
        );
        ask(world, guest, &ParcelReturnObjects { agent_data, parcel_data, ..Default::default() })
    };
    assert_ne!(send(&mut world, two, 2), "");
    assert_eq!(send(&mut world, one, 8), "");
    assert_eq!(
        (standing(&mut world).len(), found(&world, visitor), found(&world, owner)),
        (1, 1, 0)
    );
    let news = world[two].last::<ImprovedInstantMessage>().unwrap().message_block.message;
    assert!(news.contains("Crate") && news.contains("Alpha"), "{news}");
}

#[test]
fn auto_return_keeps_an_empty_region_awake_and_tells_an_owner_who_is_offline() {
    let mut world = World::default();
    let id =
        |name: &str| world.services().accounts.by_name(&name.parse().unwrap()).unwrap().unwrap().id;
    let (owner, visitor) = (id("Test One"), id("Test Two"));
    for agent in [owner, visitor] {
        build(&mut world, agent, |_| ());
    }
    let scene = &mut world.region().scene;
    let mut parcels = scene.land().parcels().to_vec();
    parcels[0].auto_return_minutes = 1;
    scene.set_parcels(parcels);
    world.run(59.0);
    assert_eq!(found(&world, visitor), 0);
    world.run(25.0);
    assert_eq!((found(&world, visitor), standing(&mut world).len()), (1, 1));
    assert_eq!(world.services().offline_messages.waiting(visitor).unwrap().len(), 1);
}

#[test]
fn a_manager_returns_one_persons_objects_from_a_region_or_the_whole_estate() {
    let mut world = Plan::alpha(256).region("Beta", [1004, 1000], 256).start();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 19.0, 9.0));
    let visitor = world[two].agent;
    build(&mut world, visitor, |_| ());
    let prim = Prim::new_box(LocalId(1), visitor, SPOT, Vec3::ONE);
    world.region_at(1).scene.add_object(Arc::new(Object::new(prim)));
    let clear = |world: &mut World, guest: Guest, flags| {
        let (agent_data, data_block) =
            (world[guest].agent_data(), sim_wide_deletes::DataBlock { target_id: visitor, flags });
        (
            ask(world, guest, &SimWideDeletes { agent_data, data_block }).is_empty(),
            found(world, visitor),
        )
    };
    assert_eq!(clear(&mut world, two, 2), (false, 0));
    assert_eq!(clear(&mut world, one, 6), (true, 0), "it has no script");
    assert_eq!(clear(&mut world, one, 3), (true, 1));

    let mut request = EstateOwnerMessage::default();
    (request.agent_data.agent_id, request.agent_data.session_id) =
        (world[one].agent, world[one].session);
    request.method_data.method = "estateobjectreturn".into();
    let param = |text: String| estate_owner_message::ParamList { parameter: text.into() };
    request.param_list = ["2".into(), visitor.to_string()].map(param).into();
    assert_eq!((ask(&mut world, one, &request), found(&world, visitor)), (String::new(), 2));
}
