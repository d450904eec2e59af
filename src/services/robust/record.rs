//! The forms that ROBUST takes, and the XML records that it answers with.

use crate::protocol::xml::Element;
use crate::services::{ServiceError, ServiceResult};
use glam::Vec3;
use std::fmt::Display;
use std::str::FromStr;
use uuid::Uuid;

/// ROBUST's replies go four deep.
const MAX_DEPTH: usize = 8;

pub struct Form {
    pub method: &'static str,
    pub body: String,
}

impl Form {
    pub fn new(method: &'static str) -> Self {
        Self { method, body: format!("METHOD={method}") }
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        let value = storable(&value.to_string());
        form_urlencoded::Serializer::new(&mut self.body).append_pair(name, &value);
        self
    }

    pub fn with_list(self, name: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        values.into_iter().fold(self, |form, value| form.with(&format!("{name}[]"), value))
    }

    pub fn with_vector(self, name: &str, Vec3 { x, y, z }: Vec3) -> Self {
        self.with(name, format_args!("<{x}, {y}, {z}>"))
    }
}

/// The grid's tables refuse a row for a character of four bytes, such as an emoji. And they take
/// one that XML does not allow, after which no reply that holds it can be read.
pub fn storable(text: &str) -> String {
    let is_unfit =
        |it: char| it > char::REPLACEMENT_CHARACTER || (it < ' ' && !"\t\n\r".contains(it));
    text.replace(is_unfit, "\u{fffd}")
}

pub fn parse(reply: &[u8]) -> ServiceResult<Element> {
    Element::parse(reply, MAX_DEPTH)
        .map_err(|error| ServiceError::Failed(format!("the grid's reply is unreadable: {error}")))
}

/// A field that is absent or unreadable has its type's default, as in OpenSimulator.
pub trait Record {
    fn text(&self, name: &str) -> &str;

    /// The child of that name, unless it is a bare word such as `null`.
    fn record(&self, name: &str) -> Option<&Element>;

    fn records(&self) -> impl Iterator<Item = &Element>;

    /// The records within the child of that name.
    fn list(&self, name: &str) -> impl Iterator<Item = &Element> {
        self.record(name).into_iter().flat_map(Record::records)
    }

    fn number<T: FromStr + Default>(&self, name: &str) -> T {
        self.text(name).trim().parse().unwrap_or_default()
    }

    /// Some grids write these signed.
    fn bits(&self, name: &str) -> u32 {
        self.number::<i64>(name) as u32
    }

    fn flag(&self, name: &str) -> bool {
        self.text(name).trim().starts_with(['1', 't', 'T'])
    }

    /// A visitor's id is followed by their grid and name.
    fn id<T: From<Uuid>>(&self, name: &str) -> T {
        let id = self.text(name).split(';').next().unwrap_or_default();
        Uuid::try_parse(id.trim()).unwrap_or_default().into()
    }

    fn vector(&self, name: &str) -> Vec3 {
        region_format::xml::triple(self.text(name)).unwrap_or_default().into()
    }

    /// Each service spells the name in its own letter case.
    fn verdict(&self) -> &str {
        let spellings = ["result", "Result", "RESULT"].map(|name| self.text(name).trim());
        spellings.into_iter().find(|text| !text.is_empty()).unwrap_or_default()
    }

    fn says(&self, words: [&str; 2]) -> bool {
        words.iter().any(|word| self.verdict().eq_ignore_ascii_case(word))
    }

    fn is_success(&self) -> bool {
        self.says(["success", "true"])
    }

    fn is_failure(&self) -> bool {
        self.says(["failure", "false"])
    }
}

impl Record for Element {
    fn text(&self, name: &str) -> &str {
        self.child(name).map_or("", |child| &child.text)
    }

    fn record(&self, name: &str) -> Option<&Element> {
        self.child(name).filter(|child| !child.children.is_empty())
    }

    fn records(&self) -> impl Iterator<Item = &Element> {
        self.children.iter().filter(|child| !child.children.is_empty())
    }
}
