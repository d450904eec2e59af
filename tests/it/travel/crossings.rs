//! Avatars that walk or fly over a border.

use super::*;

#[test]
fn s1_over_the_border_back_and_over_again_and_still_moving() {
    for apart in [false, true] {
        let mut world = pair(apart).start();
        let one = world.enter("Test One", 250.0, 100.0);
        for (bearing, region) in [(EAST, 1), (WEST, 0), (EAST, 1)] {
            head(&mut world, one, bearing);
            await_arrival(&mut world, one, region);
            let landed = world[one].position(world.now);
            world.run(1.5);
            let walked = (world[one].position(world.now) - landed).x * bearing.cos();
            assert!(walked > 3.0, "{walked} m from {landed}");
        }
    }
}
