//! Writes `docs/script-coverage.md`.

use super::LIBRARY;
use crate::script::table::{self, Function};
use crate::settings::Settings;
use crate::viewer::scripting::threats::{Callers, callers};

const HEAD: &str = "# Script coverage

Which events are raised, and which functions are implemented. Calling any other stops the script with an error that names it.
One that \"does nothing\" has no effect in OpenSimulator either.
The last column says whose scripts may call a function [by default](scripts.md#ossl).

`UPDATE_DOCS=1 cargo test --test it coverage` writes this page from the library.
";

pub fn coverage() -> String {
    let yes = |is_so: bool| if is_so { "yes" } else { "no" };
    let event = |name: &str| format!("| `{name}` | {} |\n", yes(LIBRARY.events.contains(&name)));
    let events: String = table::events().iter().map(|it| event(it.name)).collect();
    let allowed = Settings::default().os_threat_level;
    let function = |overloads: &[Function]| {
        let first = &overloads[0];
        let is_done = yes(!first.needs_world() || LIBRARY.implementation(first).is_some());
        let is_done = if LIBRARY.relics.contains(&first.name) { "does nothing" } else { is_done };
        let threat = first.threat.map(|threat| format!("{threat:?}")).unwrap_or_default();
        let who = match callers(first, allowed) {
            Callers::Anyone => "",
            Callers::Managers => "managers",
            Callers::Nobody => "nobody",
        };
        format!("| `{}` | {is_done} | {threat} | {who} |\n", first.name)
    };
    let by_name = table::functions().chunk_by(|one, other| one.name == other.name);
    let functions: String = by_name.map(function).collect();
    format!(
        "{HEAD}\n| Event | Raised |\n|---|---|\n{events}\n\
        | Function | Implemented | Threat level | Only for |\n|---|---|---|---|\n{functions}"
    )
}
