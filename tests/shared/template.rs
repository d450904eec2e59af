//! The message table agrees with the template that viewers are built from.

use heartland::protocol::MessageId;
use heartland::protocol::messages::schemas;
use heartland::protocol::schema::{MessageSchema, WireType};
use std::collections::HashMap;

/// Each message of the template by name, as words and braces with one space between them.
fn template() -> HashMap<String, String> {
    let text = std::fs::read_to_string(crate::material("samples/message_template.msg")).unwrap();
    let code: Vec<_> = text.lines().filter_map(|line| line.split("//").next()).collect();
    let code = code.join(" ").replace('{', " { ").replace('}', " } ");
    let mut messages = HashMap::new();
    let mut words = Vec::new();
    let mut depth = 0;
    for word in code.split_whitespace().skip_while(|&word| word != "{") {
        match word {
            "{" => depth += 1,
            "}" => depth -= 1,
            // Who may send a message, and by which route, is no part of its layout.
            "Trusted" | "NotTrusted" | "Deprecated" | "UDPDeprecated" if depth == 1 => continue,
            _ => {}
        }
        words.push(word);
        if depth == 0 {
            messages.insert(words[1].to_owned(), words.join(" "));
            words.clear();
        }
    }
    messages
}

fn type_name(wire: WireType) -> String {
    match wire {
        WireType::I8 => "S8".into(),
        WireType::I16 => "S16".into(),
        WireType::I32 => "S32".into(),
        WireType::Uuid => "LLUUID".into(),
        WireType::Vec3 => "LLVector3".into(),
        WireType::DVec3 => "LLVector3d".into(),
        WireType::Vec4 => "LLVector4".into(),
        WireType::Quat => "LLQuaternion".into(),
        WireType::Address => "IPADDR".into(),
        WireType::Port => "IPPORT".into(),
        WireType::Fixed(length) => format!("Fixed {length}"),
        WireType::Variable(width) => format!("Variable {width}"),
        same_name => format!("{same_name:?}"),
    }
}

fn in_template_form(schema: &MessageSchema) -> String {
    let number = match schema.id {
        MessageId::High(number) => format!("High {number}"),
        MessageId::Medium(number) => format!("Medium {number}"),
        MessageId::Low(number) => format!("Low {number}"),
        MessageId::Fixed(number) => format!("Fixed 0xFFFFFF{number:02X}"),
    };
    let coding = if schema.zero_coded { "Zerocoded" } else { "Unencoded" };
    let mut text = format!("{{ {} {number} {coding}", schema.name);
    for block in schema.blocks {
        let kind = if block.repeats { "Variable" } else { "Single" };
        text += &format!(" {{ {} {kind}", block.name);
        for &(name, wire) in block.fields {
            text += &format!(" {{ {} {} }}", name.trim_start_matches("r#"), type_name(wire));
        }
        text += " }";
    }
    text + " }"
}

#[test]
fn every_message_has_the_templates_layout() {
    let template = template();
    let fold = |text: &str| text.replace('_', "").to_lowercase();
    for schema in schemas() {
        assert_eq!(fold(&in_template_form(schema)), fold(&template[schema.name]));
    }
    assert_ne!(schemas().count(), 0);
}
