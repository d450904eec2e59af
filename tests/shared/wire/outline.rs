//! A message as the paths of its fields, each with its type and values, whatever its encoding.

use super::capture::Message;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::xmlrpc;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::str::FromStr;
use uuid::Uuid;

/// Those that change how a body is read.
const HEADERS: [&str; 6] = [
    "content-type",
    "content-encoding",
    "x-content-encoding",
    "transfer-encoding",
    "content-range",
    "expect",
];

/// The members of a list share the path `list.#`. What is in the head begins with `@`.
#[derive(Default)]
pub struct Outline(pub BTreeMap<String, Field>);

#[derive(Debug, Default)]
pub struct Field {
    pub types: BTreeSet<String>,
    /// Sorted, since no recorded list has an order that matters.
    pub values: Vec<String>,
}

impl Message {
    pub fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        outline.head(self);
        let (text, content_type) = (self.text(), self.header("Content-Type").unwrap_or_default());
        if content_type.ends_with("urlencoded") {
            form_urlencoded::parse(&self.body).for_each(|(name, it)| outline.text(&name, &it));
        } else if text.starts_with('{') {
            outline.json("", &serde_json::from_str(text).unwrap());
        } else if text.contains("<llsd>") {
            outline.llsd("", &Llsd::from_xml(&self.body).unwrap());
        } else if text.contains("<methodCall>") {
            let call = xmlrpc::Call::from_xml(&self.body).unwrap();
            outline.text("METHOD", &call.method);
            call.params.iter().for_each(|param| outline.llsd("", param));
        } else if text.contains("<methodResponse>") {
            outline.llsd("", &xmlrpc::parse_response(&self.body).unwrap());
        } else if text.starts_with('<') {
            outline.xml("", text);
        } else if !text.is_empty() {
            outline.text("body", text);
        }
        outline
    }

    /// The only value at this path.
    #[track_caller]
    pub fn get<T: FromStr<Err: Debug>>(&self, path: &str) -> T {
        let outline = self.outline();
        let [value] = outline.values(path) else { panic!("{path}: {:?}", outline.values(path)) };
        value.parse().unwrap()
    }

    #[track_caller]
    pub fn id<T: From<Uuid>>(&self, path: &str) -> T {
        self.get::<Uuid>(path).into()
    }
}

impl Outline {
    pub fn values(&self, path: &str) -> &[String] {
        self.0.get(path).map_or(&[], |field| &field.values)
    }

    fn add(&mut self, path: &str, kind: &str, value: impl ToString) {
        let field = self.0.entry(path.trim_start_matches('.').into()).or_default();
        field.types.insert(kind.into());
        field.values.push(value.to_string());
        field.values.sort();
    }

    fn head(&mut self, message: &Message) {
        if message.head.starts_with("HTTP/") {
            self.add("@status", message.word(1), "");
        } else {
            let parts = message.word(1).split_inclusive(['/', '=', '&']).map(|part| {
                let id = part.trim_end_matches(['/', '&']);
                if Uuid::try_parse(id).is_ok() { part.replace(id, "<id>") } else { part.into() }
            });
            let shape = format!("{} {}", message.word(0), String::from_iter(parts));
            self.add("@target", &shape, message.word(1));
        }
        for name in HEADERS {
            if let Some(value) = message.header(name) {
                self.add(&format!("@{name}"), value.split(';').next().unwrap(), "");
            }
        }
    }

    /// Much is sent as text that the receiver then parses, so that has a type too.
    fn text(&mut self, path: &str, text: &str) {
        let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
        let parts = text.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or_default();
        let kind = match () {
            () if text.len() == 36 && Uuid::try_parse(text).is_ok() => "text of an id".into(),
            () if is_number(text) => "text of a number".into(),
            () if parts.split(',').all(is_number) => {
                format!("text of {} numbers", parts.split(',').count())
            }
            () => String::from("text"),
        };
        self.add(path, &kind, text);
    }

    fn json(&mut self, path: &str, value: &Value) {
        match value {
            Value::Object(fields) => {
                self.add(path, "map", "");
                fields.iter().for_each(|(name, it)| self.json(&format!("{path}.{name}"), it));
            }
            Value::Array(items) if items.first().is_some_and(Value::is_u64) => {
                self.add(path, "bytes", value);
            }
            Value::Array(items) => {
                self.add(path, "list", "");
                items.iter().for_each(|item| self.json(&format!("{path}.#"), item));
            }
            Value::String(xml) if path.ends_with(".sog") => self.xml(path, xml),
            Value::String(text) => self.text(path, text),
            Value::Number(number) if number.is_f64() => {
                self.add(path, "real", number.as_f64().unwrap() as f32);
            }
            Value::Number(number) => self.add(path, "integer", number),
            Value::Bool(flag) => self.add(path, "boolean", flag),
            Value::Null => self.add(path, "null", ""),
        }
    }

    fn llsd(&mut self, path: &str, value: &Llsd) {
        match value {
            Llsd::Map(fields) => {
                self.add(path, "map", "");
                fields.iter().for_each(|(name, it)| self.llsd(&format!("{path}.{name}"), it));
            }
            Llsd::Array(items) if matches!(items[..], [Llsd::Real(_), _, _]) => {
                self.add(path, "vector", value.as_vec3());
            }
            Llsd::Array(items) => {
                self.add(path, "list", "");
                items.iter().for_each(|item| self.llsd(&format!("{path}.#"), item));
            }
            Llsd::String(text) => self.text(path, text),
            Llsd::Uuid(id) => self.add(path, "id", id),
            Llsd::Real(number) => self.add(path, "real", *number as f32),
            Llsd::Integer(number) => self.add(path, "integer", number),
            Llsd::Bool(flag) => self.add(path, "boolean", flag),
            Llsd::Binary(bytes) => {
                self.add(path, &format!("{} bytes", bytes.len()), format!("{bytes:?}"));
            }
            Llsd::Date(seconds) => self.add(path, "date", seconds),
            Llsd::Uri(text) => self.add(path, "uri", text),
            Llsd::Undef => self.add(path, "null", ""),
        }
    }

    fn xml(&mut self, path: &str, document: &str) {
        // ROBUST's map service writes a space that parsers may refuse.
        let document = document.replace("version =", "version=");
        self.element(path, roxmltree::Document::parse(&document).unwrap().root_element());
    }

    fn element(&mut self, parent: &str, element: roxmltree::Node) {
        let name = element.tag_name().name();
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        let path = match name {
            "ServerResponse" => return self.children(parent, element),
            "SceneObjectGroup" => parent.into(),
            // The prims of a linkset are alike.
            "OtherParts" => return self.children(parent, element),
            "SceneObjectPart" => format!("{parent}.#"),
            _ if ["region", "item_", "folder_"].contains(&stem) => format!("{parent}.{stem}#"),
            _ => format!("{parent}.{name}"),
        };
        match element.attribute("type") {
            None if element.first_element_child().is_none() => {
                self.text(&path, element.text().unwrap_or_default());
            }
            kind => self.add(&path, kind.unwrap_or("element"), ""),
        }
        self.children(&path, element);
    }

    fn children(&mut self, path: &str, element: roxmltree::Node) {
        element.children().filter(|it| it.is_element()).for_each(|it| self.element(path, it));
    }
}
