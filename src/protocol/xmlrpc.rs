//! XML-RPC calls and replies. As in viewers, their values are held as LLSD.
//!
//! What XML-RPC has no type for, such as a UUID, is written as a string.

use super::llsd::{Llsd, LlsdError, text};
use super::xml::{Element, XmlError, write_element};

/// The largest document that is read. A login request has about 3,000 bytes.
pub const MAX_BYTES: usize = 1 << 20;
/// The deepest nesting of elements. Each array or struct takes three levels.
pub const MAX_DEPTH: usize = 64;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="utf-8"?>"#;

#[derive(Debug, thiserror::Error)]
pub enum XmlRpcError {
    #[error("XML-RPC of more than {MAX_BYTES} bytes")]
    TooLarge,
    #[error("malformed XML-RPC: no <{0}> where one belongs")]
    Missing(&'static str),
    #[error("malformed XML-RPC: a value does not fit its type")]
    Value(#[from] LlsdError),
    #[error("XML-RPC fault {code}: {message:?}")]
    Fault { code: i32, message: String },
    #[error(transparent)]
    Xml(#[from] XmlError),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub method: String,
    pub params: Vec<Llsd>,
}

impl Call {
    pub fn from_xml(document: &[u8]) -> Result<Self, XmlRpcError> {
        let call = parse(document, "methodCall")?;
        let method = child(&call, "methodName")?.text.trim().to_owned();
        Ok(Self { method, params: read_params(&call)? })
    }

    pub fn to_xml(&self) -> String {
        let mut out = format!("{DECLARATION}<methodCall>");
        write_element(&mut out, "methodName", &self.method);
        write_params(&mut out, &self.params);
        out + "</methodCall>"
    }
}

pub fn response(value: &Llsd) -> String {
    let mut out = format!("{DECLARATION}<methodResponse>");
    write_params(&mut out, std::slice::from_ref(value));
    out + "</methodResponse>"
}

pub fn parse_response(document: &[u8]) -> Result<Llsd, XmlRpcError> {
    let response = parse(document, "methodResponse")?;
    if let Some(fault) = response.child("fault") {
        let fault = read_value(child(fault, "value")?)?;
        let (code, message) = (fault["faultCode"].as_i32(), fault["faultString"].to_text());
        return Err(XmlRpcError::Fault { code, message });
    }
    read_params(&response)?.into_iter().next().ok_or(XmlRpcError::Missing("param"))
}

fn parse(document: &[u8], root_name: &'static str) -> Result<Element, XmlRpcError> {
    if document.len() > MAX_BYTES {
        return Err(XmlRpcError::TooLarge);
    }
    let root = Element::parse(document, MAX_DEPTH)?;
    if root.name == root_name { Ok(root) } else { Err(XmlRpcError::Missing(root_name)) }
}

fn child<'a>(parent: &'a Element, name: &'static str) -> Result<&'a Element, XmlRpcError> {
    parent.child(name).ok_or(XmlRpcError::Missing(name))
}

fn read_params(message: &Element) -> Result<Vec<Llsd>, XmlRpcError> {
    let params = message.child("params").into_iter().flat_map(|params| &params.children);
    params.map(|param| read_value(child(param, "value")?)).collect()
}

fn read_value(value: &Element) -> Result<Llsd, XmlRpcError> {
    // A value without a type is a string.
    let typed = value.children.first().unwrap_or(value);
    Ok(match typed.name.as_str() {
        "nil" => Llsd::Undef,
        "boolean" => Llsd::Bool(text::parse_bool(&typed.text)),
        "int" | "i4" | "i8" => {
            let wide: i64 = text::parse(&typed.text, "an integer")?;
            i32::try_from(wide).map_or(Llsd::Real(wide as f64), Llsd::Integer)
        }
        "double" => Llsd::Real(text::parse(&typed.text, "a real")?),
        "base64" => Llsd::Binary(text::parse_base64(&typed.text)?),
        "array" => {
            let items = typed.child("data").into_iter().flat_map(|data| &data.children);
            items.map(read_value).collect::<Result<_, _>>()?
        }
        "struct" => Llsd::Map(typed.children.iter().map(read_member).collect::<Result<_, _>>()?),
        _ => Llsd::from(&typed.text),
    })
}

fn read_member(member: &Element) -> Result<(String, Llsd), XmlRpcError> {
    Ok((child(member, "name")?.text.clone(), read_value(child(member, "value")?)?))
}

fn write_params(out: &mut String, params: &[Llsd]) {
    out.push_str("<params>");
    for param in params {
        out.push_str("<param>");
        write_value(out, param);
        out.push_str("</param>");
    }
    out.push_str("</params>");
}

fn write_value(out: &mut String, value: &Llsd) {
    out.push_str("<value>");
    match value {
        Llsd::Bool(value) => write_element(out, "boolean", if *value { "1" } else { "0" }),
        Llsd::Integer(value) => write_element(out, "i4", &value.to_string()),
        Llsd::Real(value) => write_element(out, "double", &value.to_string()),
        Llsd::Binary(bytes) => write_element(out, "base64", &text::base64(bytes)),
        Llsd::Array(items) => {
            out.push_str("<array><data>");
            items.iter().for_each(|item| write_value(out, item));
            out.push_str("</data></array>");
        }
        Llsd::Map(members) => {
            out.push_str("<struct>");
            for (name, value) in members {
                out.push_str("<member>");
                write_element(out, "name", name);
                write_value(out, value);
                out.push_str("</member>");
            }
            out.push_str("</struct>");
        }
        other => write_element(out, "string", &other.to_text()),
    }
    out.push_str("</value>");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llsd_map;

    fn param(value: &str) -> Result<Llsd, XmlRpcError> {
        let document = format!(
            "\u{feff}<?xml version='1.0'?>\r\n<methodCall>\r\n<methodName>m</methodName>
             <params> <param> <value>{value}</value> </param> </params></methodCall>"
        );
        Call::from_xml(document.as_bytes()).map(|mut call| call.params.remove(0))
    }

    #[test]
    fn every_spelling_of_a_string_reads_the_same() {
        for spelling in [
            "uri:A&amp;1",
            "<![CDATA[uri:A&1]]>",
            "\n <string>uri:A&#38;1</string>\n",
            "<string>uri:<![CDATA[A&]]>&#x31;</string>",
        ] {
            assert_eq!(param(spelling).unwrap(), "uri:A&1".into(), "{spelling}");
        }
    }

    #[test]
    fn unusual_values_do_not_spoil_a_call() {
        assert_eq!(param("<nil/>").unwrap(), Llsd::Undef);
        assert_eq!(param("<string/>").unwrap(), "".into());
        assert_eq!(param("<int>4294967295</int>").unwrap(), 4_294_967_295.0.into());
        assert_eq!(param("<array><data/></array>").unwrap(), Llsd::Array(Vec::new()));
    }

    #[test]
    fn calls_and_responses_survive_and_are_refused_when_cut() {
        let value = llsd_map! {
            "<a&b>" => [true.into(), (-7).into(), 0.5.into(), " ]]>\r\n".into()],
            "bytes" => vec![0_u8, 255],
        };
        assert_eq!(parse_response(response(&value).as_bytes()).unwrap(), value);
        let call = Call { method: "m".into(), params: vec![value, 1.into()] };
        let document = call.to_xml().into_bytes();
        assert_eq!(Call::from_xml(&document).unwrap(), call);
        assert!((0..document.len()).all(|cut| Call::from_xml(&document[..cut]).is_err()));
    }

    #[test]
    fn a_fault_is_an_error() {
        let document = b"<methodResponse><fault><value><struct>
            <member><name>faultCode</name><value><int>4</int></value></member>
            <member><name>faultString</name><value>No.</value></member>
            </struct></value></fault></methodResponse>";
        assert_eq!(parse_response(document).unwrap_err().to_string(), "XML-RPC fault 4: \"No.\"");
    }

    #[test]
    fn size_nesting_and_entities_are_limited() {
        assert!(matches!(param(&"x".repeat(MAX_BYTES)), Err(XmlRpcError::TooLarge)));
        let deep = param(&"<array><data><value>".repeat(40_000));
        assert!(matches!(deep, Err(XmlRpcError::Xml(XmlError::TooDeep(_)))));
        assert!(matches!(param("&own;"), Err(XmlRpcError::Xml(XmlError::Entity(_)))));
    }
}
