//! Every exchange recorded from a real OpenSimulator grid, with ourselves on either end of it.

mod avatars;
pub mod capture;
mod differences;
mod double;
mod enquiries;
mod grid;
mod objects;
mod outline;
mod services;
mod stage;
mod tape;
mod verdict;

use verdict::Side;

/// Makes a test of each case. It fails unless it compares what it is listed with.
macro_rules! cases {
    ($($file:ident { $($case:ident: sent $sent:expr, answered $answered:expr;)* })*) => {
        const COVERED: &[[&[u8]; 2]] = &[$($([&$sent, &$answered],)*)*];

        mod case {
            $(mod $file {
                $(#[test]
                fn $case() {
                    crate::wire::verdict::judge(crate::wire::$file::$case, &$sent, &$answered);
                })*
            })*
        }
    };
}

cases! {
    avatars {
        alder_takes_a_login_sees_her_over_the_border_and_takes_her_back:
            sent [24, 28, 29, 30], answered [12, 13, 25, 31, 33, 34, 36];
        birch_takes_her_over_the_border_and_teleports_her_back:
            sent [33, 34, 36], answered [24, 28, 29, 30, 35];
        alder_teleports_her_far_and_is_released: sent [37, 38, 39], answered [40];
        cedar_takes_her_from_afar_and_tidies_up_behind_her: sent [40], answered [37, 38, 39];
        a_greeting_is_sent_at_the_start_and_brings_a_child_agent: sent [10], answered [10];
        a_kick_ends_her_visit: sent [53], answered [50];
        a_closed_child_agent_ends_its_poll: sent [], answered [41, 48, 53];
        birch_keeps_out_one_who_is_banned_and_her_object: sent [], answered [45, 46, 47];
        alder_tells_her_why_birch_refuses: sent [45, 47], answered [];
        alder_answers_odd_requests_and_admits_nobody: sent [], answered [56, 57, 58, 59, 60];
    }
    objects {
        birch_takes_an_object_once: sent [], answered [27];
        birch_takes_a_seat_and_then_its_rider: sent [], answered [42, 43, 44];
        alder_gives_up_an_object_only_if_it_is_taken: sent [27, 46], answered [];
        alder_sends_a_seat_and_then_its_rider: sent [42, 43, 44], answered [];
    }
    enquiries {
        capabilities_answer_as_recorded: sent [], answered [21, 22, 89, 90, 91, 92];
        land_data_is_given_and_read: sent [32], answered [32];
        messages_are_sent_and_refusals_are_read: sent [50], answered [];
    }
    services {
        regions: sent [2, 4, 5, 6, 9, 23, 54, 62, 63, 64], answered [];
        people: sent [1, 14, 15, 16, 17, 18, 51, 52, 61, 65, 66, 67, 68, 69, 71, 72, 73], answered [];
        outfits: sent [26, 70], answered [];
        assets: sent [3, 20, 84, 85, 87], answered [];
        inventories: sent [19, 75, 76, 77, 78, 80, 81, 82, 83], answered [];
    }
    double {
        regions: sent [], answered [2, 4, 5, 6, 7, 8, 9, 23, 54, 62, 63, 64];
        people: sent [],
            answered [1, 14, 15, 16, 17, 18, 26, 51, 52, 61, 65, 66, 67, 68, 69, 70, 71, 72, 73];
        assets: sent [], answered [3, 20, 84, 85, 87];
        inventories: sent [], answered [19, 75, 76, 77, 78, 79, 80, 81, 82, 83];
    }
}

/// What no case above compares, and why.
const LEFT_OUT: &[(Side, &[u8], &str)] = &[
    (Side::Sent, &[7, 8], "we find neighbours by range, which reaches as far as people see"),
    (Side::Sent, &[79], "we fetch one folder at a time"),
    (Side::Sent, &[74], "on a grid we check no password"),
    (Side::Answered, &[74, 86], "we never make these calls, so the double lacks them"),
    (Side::Answered, &[11, 55, 88], "recordings.rs gives these to our own login service"),
    (Side::Answered, &[49], "our own login ends the old session, and lets the new one in"),
];

/// Each capture must be answered, and sent too if a region sent it.
#[test]
fn every_capture_is_compared_or_left_out_for_a_reason() {
    let mut wrong = Vec::new();
    for (number, file) in capture::files() {
        let is_from_a_region =
            ["Alder", "Birch", "Cedar"].contains(&&*capture::capture(number).sender);
        for (side, is_due) in [(Side::Sent, is_from_a_region), (Side::Answered, true)] {
            let is_compared = COVERED.iter().any(|case| case[side as usize].contains(&number));
            let excuse = LEFT_OUT.iter().find(|it| it.0 == side && it.1.contains(&number));
            match excuse {
                None if is_due && !is_compared => wrong.push(format!("{file:?}: not {side:?}")),
                Some((.., why)) if is_compared => {
                    wrong.push(format!("{file:?}: {side:?}, yet {why}"))
                }
                _ => {}
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
