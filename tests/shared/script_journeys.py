"""Journeys of a third-party client through scripted content. `.ci/journeys` runs them with the rest."""

import asyncio
import sys

import journeys
from hippolyzer.lib.base.datatypes import UUID, Vector3
from hippolyzer.lib.base.message.message import Block
from hippolyzer.lib.base.templates import AgentControlFlags as Keys
from hippolyzer.lib.client.hippo_client import HippoClient
from scenarios import FORWARD, ONE, TWO, check_handshake, journey

from viewer import BETA, GROUND, check, check_equal, check_range

LSL_TEXT = 10
EVERY_PERMISSION = 0x7FFFFFFF
SCRIPTED, TOUCHABLE = 0x40, 0x80

HippoClient.SUPPORTED_CAPS |= {"UpdateScriptTask"}

DOOR = """
integer open;
default {
    state_entry() { llOwnerSay("ready"); }
    touch_start(integer count) {
        open = !open;
        llSetRot(llEuler2Rot(<0, 0, open * PI_BY_TWO>));
        llSay(0, llDetectedName(0) + llList2String([" closed it", " opened it"], open));
    }
}
"""

MENU = """
default {
    state_entry() { llOwnerSay("ready"); }
    touch_start(integer count) {
        llListen(-77, "", llDetectedKey(0), "");
        llDialog(llDetectedKey(0), "Which colour?", ["Red", "Green"], -77);
    }
    listen(integer channel, string name, key id, string text) { llSetText(name + ": " + text, <1, 1, 1>, 1); }
}
"""

CAR = """
integer starts;
integer presses;
default {
    state_entry() {
        ++starts;
        llSitTarget(<0, 0, 0.6>, ZERO_ROTATION);
        llSetVehicleType(VEHICLE_TYPE_CAR);
        llSetVehicleFloatParam(VEHICLE_LINEAR_MOTOR_TIMESCALE, 0.5);
        llSetVehicleVectorParam(VEHICLE_LINEAR_FRICTION_TIMESCALE, <2, 0.5, 1000>);
        llOwnerSay("ready");
    }
    changed(integer what) {
        if ((what & CHANGED_LINK) && llAvatarOnSitTarget() != NULL_KEY && !llGetPermissions())
            llRequestPermissions(llAvatarOnSitTarget(), PERMISSION_TAKE_CONTROLS);
    }
    run_time_permissions(integer granted) {
        llTakeControls(CONTROL_FWD | CONTROL_BACK, TRUE, FALSE);
        llSetStatus(STATUS_PHYSICS, TRUE);
    }
    control(key driver, integer held, integer edges) {
        if (held & CONTROL_FWD) llSetVehicleVectorParam(VEHICLE_LINEAR_MOTOR_DIRECTION, <6, 0, 0>);
        else llSetVehicleVectorParam(VEHICLE_LINEAR_MOTOR_DIRECTION, ZERO_VECTOR);
        if (held & edges & CONTROL_FWD) ++presses;
        if (held & edges & CONTROL_BACK) llOwnerSay(llList2CSV([llGetRegionName(), starts, presses]));
    }
}
"""


async def add_script(viewer, box):
    """Does what the New Script button does, and gives the item's id from the box's listing."""
    local_id = viewer.find(box).LocalID
    item = Block(
        "InventoryBlock",
        Type=LSL_TEXT,
        InvType=LSL_TEXT,
        Name="New Script",
        CreatorID=viewer.id,
        OwnerID=viewer.id,
        BaseMask=EVERY_PERMISSION,
        OwnerMask=EVERY_PERMISSION,
        fill_missing=True,
    )
    viewer.send("RezScript", Block("UpdateBlock", ObjectLocalID=local_id, Enabled=True), item, GroupID=UUID.ZERO)
    await viewer.see(box, "hold a script", lambda it: it.UpdateFlags & SCRIPTED)
    since = viewer.mark()
    viewer.send("RequestTaskInventory", Block("InventoryData", LocalID=local_id))
    name = (await viewer.expect("ReplyTaskInventory", since=since))["InventoryData"]["Filename"]
    listing = (await viewer.region.xfer_manager.request(file_name=name, file_path=4)).reassemble_chunks()
    words = bytes(listing).decode().split()
    return UUID(words[words.index("item_id") + 1])


async def save(viewer, box, item, source):
    """Both steps of the editor's Save button."""
    asked = {"task_id": box, "item_id": item, "is_script_running": 1, "target": "mono"}
    uploader = (await viewer.post("UpdateScriptTask", asked))["uploader"]
    async with viewer.region.caps_client.post(uploader, data=source.encode()) as response:
        return await response.read_llsd()


async def hear(viewer, box, since, text=None):
    def is_it(message):
        return message["ChatData"]["SourceID"] == box and text in (None, str(message["ChatData"]["Message"]))

    return str((await viewer.expect("ChatFromSimulator", is_it, since))["ChatData"]["Message"])


async def scripted_box(viewer, position, size, source):
    box = await viewer.rez_box(position, size)
    outcome = await save(viewer, box, await add_script(viewer, box), source)
    check(outcome["compiled"], f"the script did not compile: {outcome}")
    await hear(viewer, box, 0, "ready")
    return box


async def touch(viewer, box):
    seen = await viewer.see(box, "become touchable", lambda it: it.UpdateFlags & TOUCHABLE)
    viewer.send("ObjectGrab", Block("ObjectData", LocalID=seen.LocalID, GrabOffset=Vector3()))
    viewer.send("ObjectDeGrab", Block("ObjectData", LocalID=seen.LocalID))


@journey
async def script_error(world):
    one = await world.enter(ONE, 40, 40)
    box = await one.rez_box((42, 40, GROUND))
    item = await add_script(one, box)
    outcome = await save(one, box, item, 'default {\n    state_entry() {\n        llSey(0, "a");\n    }\n}\n')
    check(not outcome["compiled"], "a faulty script compiled")
    error = str(outcome["errors"][0])
    # Viewers count lines and columns from 0.
    check(error.startswith("(2,8)") and "llSey" in error, f"the error is {error!r}")
    check((await save(one, box, item, DOOR))["compiled"], "the mended script did not compile")
    await hear(one, box, 0, "ready")
    return error


@journey
async def script_door(world):
    one, two = await world.enter(ONE, 40, 60), await world.enter(TWO, 40, 64)
    door = await scripted_box(one, (43, 62, GROUND), (0.1, 1, 2), DOOR)
    for deed, turn in (("opened", 0.707), ("closed", 0)):
        await touch(two, door)
        for viewer in (one, two):
            await viewer.see(door, deed, lambda it, turn=turn: abs(abs(it.Rotation.Z) - turn) < 0.01)
        await hear(one, door, 0, f"{TWO} {deed} it")


@journey
async def script_dialog(world):
    one, two = await world.enter(ONE, 40, 80), await world.enter(TWO, 40, 84)
    menu = await scripted_box(one, (43, 82, GROUND), (1, 1, 1), MENU)
    await touch(two, menu)
    dialog = await two.expect("ScriptDialog")
    check_equal("question", str(dialog["Data"]["Message"]), "Which colour?")
    check_equal("buttons", [str(button["ButtonLabel"]) for button in dialog["Buttons"]], ["Red", "Green"])
    channel = dialog["Data"]["ChatChannel"]
    two.send("ScriptDialogReply", Block("Data", ObjectID=menu, ChatChannel=channel, ButtonIndex=1, ButtonLabel="Green"))
    await one.see(menu, "show the answer", lambda it: str(it.Text) == f"{TWO}: Green")


async def odometer(driver, car):
    since = driver.mark()
    await driver.hold(Keys.AT_NEG, 0.3)
    return await hear(driver, car, since)


@journey
async def script_vehicle(world):
    one, two = await world.enter(ONE, 234, 200, neighbours=True), await world.enter(TWO, 20, 210, BETA)
    await check_handshake(one, BETA)
    car = await scripted_box(one, (237, 200, GROUND), (3, 2, 0.5), CAR)
    one.send("AgentRequestSit", Block("TargetObject", TargetID=car, Offset=Vector3()))
    await one.expect("AvatarSitResponse")
    one.send("AgentSit")
    await one.expect("ScriptControlChange", lambda it: any(block["TakeControls"] for block in it["Data"]))
    await one.hold(FORWARD, 0.3)
    check_equal("region, starts and presses", await odometer(one, car), "Alpha, 1, 1")

    one.press(FORWARD)
    await one.expect("CrossedRegion", timeout=20)
    # It stands for a frame or two, until its rider has come.
    arrived = await two.see(car, "go on in Beta", lambda it: it.RegionHandle == BETA.handle and it.Velocity[0] > 0)
    speed = arrived.Velocity[0]
    check_range("speed at the border", speed, 4, 6)
    await asyncio.sleep(3)
    one.press(0)
    for viewer in (one, two):
        await viewer.see(one.id, "ride in Beta", lambda it: it.RegionHandle == BETA.handle and it.ParentID == arrived.LocalID)
    check_range("metres driven with the key still held", (await two.at_rest(car))[0], 9, 25)
    await one.hold(FORWARD, 0.3)
    check_equal("region, starts and presses", await odometer(one, car), "Beta, 1, 3")
    await one.hold(Keys.STAND_UP, 0.1)
    await one.see(one.id, "stand", lambda it: not it.ParentID)
    await asyncio.sleep(0.2)
    return f"{speed:.1f} m/s past the border"


if __name__ == "__main__":
    sys.exit(journeys.main())
