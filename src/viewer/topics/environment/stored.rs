//! A region's or parcel's environment, in the text that OpenSimulator's archives hold.

use super::day::{Day, Track};
use crate::protocol::llsd::{Llsd, LlsdError, llsd_map};
use crate::services::Refusal;
use crate::viewer::topics::estate::within;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// Room for about a hundred skies.
const MAX_STORED_BYTES: usize = 256 << 10;
const DAY_SECONDS: f32 = 86_400.0;
const MAX_ALTITUDE: f32 = 10_000.0;

pub static DEFAULT: LazyLock<Arc<Environment>> = LazyLock::new(|| {
    Arc::new(Environment {
        day: Day::read(&crate::services::defaults::day_cycle()),
        day_length: 14_400,
        day_offset: 57_600,
        altitudes: [1000.0, 2000.0, 3000.0],
        flags: 0,
        version: 0,
    })
});

#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    pub day: Day,
    /// In seconds, as is the offset.
    pub day_length: i32,
    pub day_offset: i32,
    /// Where each higher sky begins. Only a region's count.
    pub altitudes: [f32; 3],
    /// The viewer's own notes, such as that the settings may not be copied.
    pub flags: i32,
    /// Rises with each change.
    pub version: i32,
}

impl Environment {
    /// `None` for the empty text, and for one that viewers could not use.
    pub fn read(text: &str) -> Option<Self> {
        let stored = read_document(text.as_bytes()).ok()?;
        let day = Some(Day::read(&stored["day_cycle"])).filter(Day::is_whole)?;
        let number = |key: &str, default| stored.as_map().get(key).map_or(default, Llsd::as_i32);
        Some(Self {
            day,
            day_length: number("day_length", DEFAULT.day_length),
            day_offset: number("day_offset", DEFAULT.day_offset),
            altitudes: altitudes(&stored["track_altitudes"]).unwrap_or(DEFAULT.altitudes),
            flags: number("flags", 0),
            version: number("env_version", 0).max(0),
        })
    }

    /// From 0 at the day's start to 1 at its end.
    pub fn time_of_day(&self, since_1970: Duration) -> f64 {
        let seconds = since_1970.as_secs_f64() + f64::from(self.day_offset);
        (seconds / f64::from(self.day_length.max(1))).rem_euclid(1.0)
    }

    pub fn to_llsd(&self) -> Llsd {
        llsd_map! {
            "day_cycle" => self.day.to_llsd(), "day_length" => self.day_length,
            "day_offset" => self.day_offset, "track_altitudes" => Llsd::from_iter(self.altitudes),
            "flags" => self.flags, "env_version" => self.version,
        }
    }

    pub fn to_text(&self) -> Result<String, Refusal> {
        let text = format!("<? llsd/notation ?>{}", self.to_llsd().to_notation());
        if text.len() > MAX_STORED_BYTES {
            let most = MAX_STORED_BYTES >> 10;
            return Err(Refusal(format!("An environment may take at most {most} KB.")));
        }
        // Its frames lie deeper here than in an asset.
        read_document(text.as_bytes()).map_err(|error| Refusal(error.to_string()))?;
        Ok(text)
    }

    /// Takes the numbers that a viewer's request states.
    pub fn take_numbers(&mut self, asked: &Llsd) -> Result<(), Refusal> {
        let stated = |key| asked.as_map().get(key);
        let seconds = |what, value: &Llsd, range| within(what, value.as_f64() as f32, range);
        if let Some(length) = stated("day_length") {
            self.day_length = seconds("day's length", length, 1.0..=7.0 * DAY_SECONDS)? as i32;
        }
        if let Some(offset) = stated("day_offset") {
            self.day_offset = seconds("day's offset", offset, 0.0..=DAY_SECONDS)? as i32;
        }
        if let Some(heights) = stated("track_altitudes") {
            self.altitudes = altitudes(heights)?;
        }
        self.flags = stated("flags").map_or(self.flags, Llsd::as_i32);
        Ok(())
    }

    /// Without a track, a whole day replaces this one, and a lone sky or water only its own track.
    pub fn take_day(&mut self, source: Day, track: Option<Track>) -> Result<(), Refusal> {
        match track {
            Some(track) => return self.day.take_track(track, &source),
            None if source.is_whole() => self.day = source,
            None => {
                let track = if source.has(Track::WATER) { Track::WATER } else { Track::GROUND };
                self.day.take_track(track, &source)?;
                self.day.name = source.name;
            }
        }
        Ok(())
    }

    pub fn reset(&mut self, track: Track) -> Result<(), Refusal> {
        self.day.clear(track);
        if track.is_required() { self.day.take_track(track, &DEFAULT.day) } else { Ok(()) }
    }
}

fn altitudes(list: &Llsd) -> Result<[f32; 3], Refusal> {
    if list.as_array().len() != 3 {
        return Err(Refusal("An environment has three altitudes.".into()));
    }
    let mut heights = list.as_vec3().to_array();
    for height in heights {
        within("altitude", height, 0.0..=MAX_ALTITUDE)?;
    }
    heights.sort_by(f32::total_cmp);
    Ok(heights)
}

/// A settings asset or a stored environment, which names its encoding first unless that is XML.
pub fn read_document(document: &[u8]) -> Result<Llsd, LlsdError> {
    let document = document.trim_ascii_start();
    let after = |header: &str| {
        let (start, rest) = document.split_at_checked(header.len())?;
        start.eq_ignore_ascii_case(header.as_bytes()).then_some(rest)
    };
    match () {
        () if after("<? llsd/notation").is_some() => Llsd::from_notation(document),
        () if after("<? llsd/binary").is_some() => Llsd::from_binary(document),
        () => Llsd::from_xml(after("<? llsd/xml ?>").unwrap_or(document).trim_ascii_start()),
    }
}
