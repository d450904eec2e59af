//! The answer to `GET /get_grid_info`, by which a viewer adds a grid to its list.

use crate::protocol::xml::write_element;

#[derive(Clone, Debug)]
pub struct GridInfo {
    pub name: String,
    /// A short name without spaces.
    pub nick: String,
    /// Viewers use this in place of the address that was typed, so visitors must be able to reach it.
    pub login_uri: String,
}

impl GridInfo {
    pub fn new(name: &str, login_uri: &str) -> Self {
        let nick = name.to_lowercase().split_whitespace().collect();
        Self { name: name.into(), nick, login_uri: login_uri.into() }
    }
}

pub fn document(grid: &GridInfo) -> String {
    let mut out = String::from("<gridinfo>");
    write_element(&mut out, "platform", "OpenSim");
    write_element(&mut out, "login", &grid.login_uri);
    write_element(&mut out, "gridname", &grid.name);
    write_element(&mut out, "gridnick", &grid.nick);
    out + "</gridinfo>"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn v1_names_the_grid_and_its_login_address_as_text() {
        let (name, nick, uri) = ("Hill & <Dale>", "hill", "http://127.0.0.1:9000/");
        let xml =
            document(&GridInfo { name: name.into(), nick: nick.into(), login_uri: uri.into() });
        let parsed = roxmltree::Document::parse(&xml).unwrap();
        let text = |tag| parsed.root_element().children().find(|n| n.has_tag_name(tag))?.text();
        assert_eq!(["gridname", "gridnick", "login"].map(text), [name, nick, uri].map(Some));
    }
}
