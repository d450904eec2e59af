//! A day cycle: named frames of sky or water, and tracks that place them in the day.

use crate::protocol::llsd::{Llsd, LlsdMap, llsd_map};
use crate::services::Refusal;
use glam::{Quat, Vec4};
use std::collections::HashSet;
use uuid::Uuid;

/// Water, the sky at the ground, and the skies of three altitudes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Track(usize);

impl Track {
    pub const WATER: Self = Self(0);
    pub const GROUND: Self = Self(1);
    const COUNT: usize = 5;

    pub fn new(number: i32) -> Result<Self, Refusal> {
        let index = usize::try_from(number).ok().filter(|index| *index < Self::COUNT);
        index.map(Self).ok_or_else(|| Refusal(format!("There is no track {number}.")))
    }

    /// A viewer throws away a day in which it is empty.
    pub fn is_required(self) -> bool {
        self == Self::WATER || self == Self::GROUND
    }

    fn kind(self) -> &'static str {
        if self == Self::WATER { "water" } else { "sky" }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Day {
    pub name: String,
    frames: LlsdMap,
    tracks: [Vec<Key>; Track::COUNT],
}

#[derive(Clone, Debug, PartialEq)]
struct Key {
    /// From 0 at the day's start to 1 at its end.
    time: f64,
    frame: String,
}

impl Day {
    /// Like a viewer, it passes over keys whose frame is missing or of the wrong kind. A lone sky
    /// or water makes a day of that one frame.
    pub fn read(settings: &Llsd) -> Self {
        let name = settings["name"].as_str().to_owned();
        let mut day = Self { name, frames: LlsdMap::new(), tracks: Default::default() };
        let kind = settings["type"].as_str();
        if let Some(track) = [Track::WATER, Track::GROUND].into_iter().find(|it| it.kind() == kind)
        {
            day.hold(track, settings.clone());
            return day;
        }
        for (index, track) in day.tracks.iter_mut().enumerate() {
            for key in settings["tracks"][index].as_array() {
                let (time, frame) = (key["key_keyframe"].as_f64(), key["key_name"].to_text());
                let content = &settings["frames"][frame.as_str()];
                if time.is_finite() && content["type"].as_str() == Track(index).kind() {
                    day.frames.entry(frame.clone()).or_insert_with(|| content.clone());
                    track.push(Key { time: time.clamp(0.0, 1.0), frame });
                }
            }
        }
        day
    }

    /// A day in which nothing moves.
    pub fn still(name: &str, water: Llsd, sky: Llsd) -> Self {
        let mut day =
            Self { name: name.into(), frames: LlsdMap::new(), tracks: Default::default() };
        day.hold(Track::WATER, water);
        day.hold(Track::GROUND, sky);
        day
    }

    fn hold(&mut self, track: Track, frame: Llsd) {
        self.frames.insert(track.kind().into(), frame);
        self.tracks[track.0].push(Key { time: 0.0, frame: track.kind().into() });
    }

    /// The last frame by that time and the next, each with how long ago or how soon it comes.
    fn around(&self, track: Track, time: f64) -> Option<[(f64, &Llsd); 2]> {
        let nearest = |way: f64| {
            let keys = self.tracks[track.0].iter();
            let gaps = keys.map(|key| ((way * (key.time - time)).rem_euclid(1.0), key));
            let (gap, key) = gaps.min_by(|one, other| one.0.total_cmp(&other.0))?;
            Some((gap, self.frames.get(&key.frame)?))
        };
        Some([nearest(-1.0)?, nearest(1.0)?])
    }

    /// The last one by that time.
    pub fn frame_at(&self, track: Track, time: f64) -> &Llsd {
        self.around(track, time).map_or(&Llsd::Undef, |[(_, frame), _]| frame)
    }

    /// A rotation of the sky's, between its frames. `level` counts the altitudes that lie below.
    pub fn heading(&self, name: &str, level: usize, time: f64) -> Quat {
        let tracks = (Track::GROUND.0..Track::COUNT).take(level + 1).map(Track);
        let Some([(since, last), (until, next)]) =
            tracks.rev().find_map(|it| self.around(it, time))
        else {
            return Quat::IDENTITY;
        };
        let share = since / (since + until).max(f64::EPSILON);
        rotation(&last[name]).slerp(rotation(&next[name]), share as f32)
    }

    pub fn to_llsd(&self) -> Llsd {
        let key = |key: &Key| llsd_map! { "key_keyframe" => key.time, "key_name" => &key.frame };
        let tracks = self.tracks.iter().map(|track| track.iter().map(key).collect::<Llsd>());
        llsd_map! {
            "type" => "daycycle", "name" => &self.name,
            "frames" => self.frames.clone(), "tracks" => tracks.collect::<Llsd>(),
        }
    }

    pub fn has(&self, track: Track) -> bool {
        !self.tracks[track.0].is_empty()
    }

    pub fn is_whole(&self) -> bool {
        self.has(Track::WATER) && self.has(Track::GROUND)
    }

    pub fn clear(&mut self, track: Track) {
        self.tracks[track.0].clear();
        let used: HashSet<_> = self.tracks.iter().flatten().map(|key| &key.frame).collect();
        self.frames.retain(|name, _| used.contains(name));
    }

    /// Takes the same track of `source`, or for want of a sky at that altitude its ground's.
    pub fn take_track(&mut self, track: Track, source: &Self) -> Result<(), Refusal> {
        let from = if source.has(track) || track == Track::WATER { track } else { Track::GROUND };
        if !source.has(from) {
            return Err(Refusal(format!("Those settings hold no {}.", track.kind())));
        }
        self.clear(track);
        // The two days may use one name for different frames.
        let prefix = Uuid::new_v4().simple();
        for key in &source.tracks[from.0] {
            let frame = format!("{prefix}-{}", key.frame);
            self.frames.entry(frame.clone()).or_insert_with(|| source.frames[&key.frame].clone());
            self.tracks[track.0].push(Key { time: key.time, frame });
        }
        Ok(())
    }
}

/// Always of unit length.
pub fn rotation(parts: &Llsd) -> Quat {
    Quat::from_vec4(parts.as_vec3().extend(parts[3].as_f64() as f32).normalize_or(Vec4::W))
}
