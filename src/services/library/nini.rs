//! OpenSimulator's lists in XML: `<Nini>`, its `<Section>`s, and their `<Key Name Value>`s.

use crate::settings::read_text;
use anyhow::{Context, Result, anyhow, bail, ensure};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub struct Section<'a> {
    file: &'a Path,
    name: String,
    /// By their names in lower case.
    keys: HashMap<String, String>,
}

impl Section<'_> {
    /// `None` if the key is absent or blank.
    pub fn get<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let text = self.keys.get(&key.to_lowercase()).filter(|text| !text.is_empty());
        let parse = |text: &String| text.parse().map_err(|_| anyhow!("{key} cannot be {text:?}"));
        text.map(parse).transpose()
    }

    pub fn required<T: FromStr>(&self, key: &str) -> Result<T> {
        self.get(key)?.with_context(|| format!("it has no {key}"))
    }

    /// A file named from the folder of this one, perhaps on Windows.
    pub fn path(&self, key: &str) -> Result<Option<PathBuf>> {
        Ok(self.get::<String>(key)?.map(|name| beside(self.file, &name.replace('\\', "/"))))
    }
}

pub fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(file).join(name)
}

/// An error names the file and the section.
pub fn for_each_section(file: &Path, mut visit: impl FnMut(&Section) -> Result<()>) -> Result<()> {
    let sections = parse(file, &read_text(file)?).with_context(|| file.display().to_string())?;
    sections.iter().try_for_each(|section| {
        visit(section).with_context(|| format!("{}, section {:?}", file.display(), section.name))
    })
}

fn parse<'a>(file: &'a Path, text: &str) -> Result<Vec<Section<'a>>> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut sections, mut depth) = (Vec::new(), 0_usize);
    loop {
        let event = reader.read_event();
        let line = || {
            let read = text.bytes().take(reader.buffer_position() as usize);
            format!("line {}", read.filter(|&byte| byte == b'\n').count() + 1)
        };
        match event.map_err(|error| anyhow!("{error}")).with_context(line)? {
            Event::Start(tag) => {
                add(file, &tag, depth, &mut sections).with_context(line)?;
                depth += 1;
            }
            Event::End(_) if depth <= 1 => return Ok(sections),
            Event::End(_) => depth -= 1,
            Event::Eof => bail!("the file ends before </Nini>"),
            _ => {}
        }
    }
}

fn add<'a>(
    file: &'a Path,
    tag: &BytesStart,
    depth: usize,
    sections: &mut Vec<Section<'a>>,
) -> Result<()> {
    let element = tag.name().as_ref().to_owned();
    let expected = ["Nini", "Section", "Key"].get(depth);
    let is_expected = expected.is_some_and(|expected| expected.eq_ignore_ascii_case(&element));
    ensure!(is_expected, "<{element}> does not belong here, in a <Nini> of <Section>s of <Key>s");
    if depth == 1 {
        sections.push(Section { file, name: attribute(tag, "Name")?, keys: HashMap::new() });
    } else if let Some(section) = sections.last_mut() {
        section.keys.insert(attribute(tag, "Name")?.to_lowercase(), attribute(tag, "Value")?);
    }
    Ok(())
}

fn attribute(tag: &BytesStart, name: &str) -> Result<String> {
    for attribute in tag.attributes() {
        let attribute = attribute?;
        if attribute.key.as_ref().eq_ignore_ascii_case(name) {
            return Ok(unescape(&attribute.value)?.trim().to_owned());
        }
    }
    bail!("the element has no {name}")
}
