//! Materials, web pages and animations that scripts put on prims, as viewers get them.

use super::links::{obey, obeying};
use super::*;
use crate::harness::llsd_of;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::pbr;
use heartland::protocol::texture_entry::TextureEntry;

const IMAGE: &str = "00000000-0000-0000-0000-0000000000aa";

fn call(world: &mut World, guest: Guest, name: &str, body: Llsd) -> (u16, Llsd) {
    let url = world.capability(guest, name).unwrap();
    let response = world.post_to(&url, body.to_xml());
    (response.status, if response.status == 200 { llsd_of(&response) } else { Llsd::Undef })
}

fn pages(world: &mut World, guest: Guest, id: PrimId) -> Llsd {
    call(world, guest, "ObjectMedia", llsd_map! { "verb" => "GET", "object_id" => id.0 }).1
}

#[test]
fn a_material_is_stored_before_a_face_names_it_and_is_fetched_after_a_restart() {
    let (mut world, one) = start();
    let source = obeying(&[
        &format!(
            r#"llSetPrimitiveParams([PRIM_NORMAL, ALL_SIDES, "{IMAGE}", <2, 3, 0>, <0, 0, 0>, 0]);"#
        ),
        "show(llGetPrimitiveParams([PRIM_NORMAL, 5]));",
        "llSetPrimitiveParams([PRIM_ALPHA_MODE, 1, 2, 9]); show(llGetPrimitiveParams([PRIM_NORMAL, 1, PRIM_ALPHA_MODE, 1]));",
        r#"llSetPrimitiveParams([PRIM_NORMAL, ALL_SIDES, "", <1, 1, 0>, <0, 0, 0>, 0, PRIM_ALPHA_MODE, 1, 1, 0]);"#,
    ]);
    let id = build(&mut world, one, &[&source]);
    let materials = |world: &mut World| {
        Vec::from_iter(TextureEntry::read(&prim(world, id).texture_entry).unwrap().materials())
    };
    obey(&mut world, one, 0);
    let [material] = materials(&mut world)[..] else { panic!() };
    let stored =
        Llsd::from_xml(&world.services().assets.get(material).unwrap().unwrap().data).unwrap();
    assert_eq!((stored["NormRepeatY"].as_i32(), stored["SpecExp"].as_i32()), (30_000, 51));

    let normal = format!("{IMAGE}, <2, 3, 0>, <0, 0, 0>, 0");
    for (number, wanted) in [(1, normal.clone()), (2, normal + ", 2, 9")] {
        world = world.restart();
        let one = world.enter("Test One", 100.0, 100.0);
        assert_eq!(obey(&mut world, one, number), [wanted]);
    }
    let two = world.enter("Test Two", 100.0, 100.0);
    obey(&mut world, two, 3);
    assert_eq!(materials(&mut world), []);
}

#[test]
fn a_new_pbr_material_keeps_only_the_placing_of_textures_and_a_closed_objects_is_secret() {
    let (mut world, one) = start();
    let source =
        doing(&format!(r#"llSetRenderMaterial("{IMAGE}", 1); show(llGetRenderMaterial(1));"#));
    let mut closed = boxed(&world, world[one].agent, &[&source]);
    closed.permissions.owner.remove(PermissionMask::TRANSFER);
    pbr::set_override(&mut closed, 1, "{'mf':r0.5,'ti':[{'r':r1.5}]}").unwrap();
    let id = put(&mut world, Object::new(closed));
    assert_eq!(heard(&mut world, one), [AssetId::NIL.to_string()]);
    let prim = prim(&mut world, id);
    assert_eq!(pbr::material_of(&prim, 1).to_string(), IMAGE);
    assert_eq!(&prim.extras.unwrap().material_overrides[4..], b"{'ti':[{'r':r1.5}]}");
}

#[test]
fn viewers_get_a_scripts_page_and_browse_only_as_it_allows() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 101.0);
    let source = obeying(&[
        r#"llSetPrimMediaParams(2, [PRIM_MEDIA_HOME_URL, "https://a.example/?<&>", PRIM_MEDIA_PERMS_INTERACT, PRIM_MEDIA_PERM_OWNER,
            PRIM_MEDIA_WHITELIST_ENABLE, TRUE, PRIM_MEDIA_WHITELIST, "*.b.example, https://c.example/in/*"]);"#,
        "show(llGetPrimMediaParams(2, [PRIM_MEDIA_CURRENT_URL]));",
        r#"string s = "x"; while (llStringLength(s) < 2000) s += s; show([llSetPrimMediaParams(2, [PRIM_MEDIA_HOME_URL, s])]);"#,
    ]);
    let id = build(&mut world, one, &[&source]);
    obey(&mut world, one, 0);
    assert_eq!(obey(&mut world, one, 2), ["1002"]);
    let got = pages(&mut world, two, id);
    assert_eq!(got["object_media_data"][2]["home_url"].as_str(), "https://a.example/?<&>");
    assert!(got["object_media_data"][1].is_undef());
    assert_eq!(got["object_media_version"].as_str(), format!("x-mv:0000000001/{}", AgentId::NIL));

    for (guest, face, url, error) in [
        (two, 2, "http://www.b.example/", 8002),
        (one, 1, "http://www.b.example/", 8002),
        (one, 2, "http://www.b.example.org/", 8002),
        (one, 2, "http://d.example/?.b.example", 8002),
        (one, 2, "https://c.example/out", 8002),
        (one, 2, "https://c.example/in/a", 0),
        (one, 2, "http://WWW.B.example/x", 0),
    ] {
        let body = llsd_map! { "object_id" => id.0, "texture_index" => face, "current_url" => url };
        let (status, answer) = call(&mut world, guest, "ObjectMediaNavigate", body);
        assert_eq!((status, answer["error"]["code"].as_i32()), (200, error), "{url}");
    }
    assert_eq!(obey(&mut world, one, 1), ["http://WWW.B.example/x"]);
    assert_eq!(prim(&mut world, id).media_url, format!("x-mv:0000000003/{}", world[one].agent));
}

#[test]
fn only_one_who_may_modify_a_prim_puts_a_page_on_it() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 101.0);
    let id = build(
        &mut world,
        one,
        &["default { changed(integer what) { llOwnerSay((string)what); } }"],
    );
    let update = |url: &str| {
        let faces = Llsd::Array(vec![Llsd::Undef, llsd_map! { "home_url" => url }]);
        llsd_map! { "verb" => "UPDATE", "object_id" => id.0, "object_media_data" => faces }
    };
    assert_eq!(call(&mut world, two, "ObjectMedia", update("http://two.example")).0, 403);
    assert_eq!(call(&mut world, one, "ObjectMedia", update(&"x".repeat(1025))).0, 403);
    assert_eq!(call(&mut world, one, "ObjectMedia", update("http://one.example")).0, 200);
    world.run(1.0);
    assert_eq!(heard(&mut world, one), ["2048"]);
    let mut world = world.crash();
    let one = world.enter("Test One", 100.0, 100.0);
    let got = pages(&mut world, one, id);
    assert_eq!(got["object_media_data"][1]["home_url"].as_str(), "http://one.example");
}

#[test]
fn an_objects_animations_reach_those_who_come_later_and_can_begin_again() {
    let (mut world, one) = start();
    let source = obeying(&[
        r#"llStartObjectAnimation("walk"); llStartObjectAnimation("sit");"#,
        r#"llStopObjectAnimation("walk"); llStartObjectAnimation("walk");"#,
        "osClearObjectAnimations();",
    ]);
    let id = build(&mut world, one, &[&source]);
    obey(&mut world, one, 0);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    let shown = |world: &mut World| {
        world.run(1.0);
        let last = world[one].heard::<ObjectAnimation>().pop().unwrap();
        assert_eq!(last.sender.id, id);
        Vec::from_iter(last.animation_list.iter().map(|it| (it.anim_id, it.anim_sequence_id)))
    };
    let [(walk, first), sit] = shown(&mut world)[..] else { panic!() };
    let say = |world: &mut World, text: &str| {
        let chat_data = chat_from_viewer::ChatData { message: text.into(), r#type: 1, channel: 5 };
        let chat = ChatFromViewer { agent_data: world[one].agent_data(), chat_data };
        world[one].send(&chat);
    };
    say(&mut world, "1");
    assert_eq!(shown(&mut world), [sit, (walk, first + 2)]);
    say(&mut world, "2");
    assert_eq!(shown(&mut world), []);
}
