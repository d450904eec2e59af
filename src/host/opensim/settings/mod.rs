//! Turns an installation's settings into a short `heartland.toml`, and accounts for the rest.

mod report;
mod table;

pub use report::Note;
pub use table::{Fate, RULES, Rule};

use super::installation::matches;
use super::{Installation, Mode, Value};
use crate::host::config::{RegionConfig, ini};
use crate::settings::{Findings, Host, Service, Settings, Threat, Url, read_text};
use anyhow::{Context, Result, anyhow, bail};
use report::Report;
use std::collections::{BTreeMap, HashSet};
use table::{CONDITIONS, Form, NO_HYPERGRID};

const USUAL_FRAME_SECONDS: std::ops::Range<f64> = 0.09..0.092;

pub struct Carried {
    /// Only what differs from our defaults. It may hold a grid's password, so it is not for showing.
    pub toml: String,
    pub http_port: u16,
    /// They hold no password and no connection string.
    pub notes: Vec<Note>,
}

/// The lines of each table, by its dotted name. The top of the file comes first.
#[derive(Clone, Default)]
struct Draft(BTreeMap<&'static str, Vec<String>>);

impl Draft {
    fn text(&self) -> String {
        let table = |(name, lines): (&&str, &Vec<String>)| {
            let heading = if name.is_empty() { String::new() } else { format!("[{name}]\n") };
            format!("{heading}{}\n", lines.join("\n"))
        };
        self.0.iter().map(table).collect::<Vec<_>>().join("\n")
    }

    fn settings(&self) -> Result<Settings> {
        toml::from_str(&self.text()).map_err(|error| anyhow!("{}", error.message()))
    }

    /// Keeps the line only if it is valid and makes a difference, and says whether it does.
    fn offer(&mut self, ours: &'static str, value: &toml::Value) -> Result<bool> {
        let (table, key) = ours.rsplit_once('.').unwrap_or(("", ours));
        let mut longer = self.clone();
        longer.0.entry(table).or_default().push(format!("{key} = {value}"));
        let (before, mut after) = (self.settings()?, longer.settings()?);
        if let Some(grid) = &mut after.grid {
            grid.services.retain(|service, url| match service {
                Service::Authorization => true,
                Service::Profiles => Some(&*url) != grid.login_url.as_ref(),
                _ => *url != grid.private_url,
            });
        }
        if before != after {
            *self = longer;
        }
        Ok(before != after)
    }
}

impl Installation {
    pub fn carry_settings(&self) -> Carried {
        let (mut draft, mut report) = (Draft::default(), Report::default());
        self.warnings().iter().for_each(|warning| report.warn(warning));
        if self.uses_hypergrid() {
            report.warn(format!("{NO_HYPERGRID}: nobody can come from other grids or go to them"));
        }
        let mut winners = HashSet::new();
        for rule in RULES {
            if let Fate::Becomes(ours, form) = rule.fate
                && let Some(value) = self.first_set(rule)
            {
                winners.insert((&value.section, &value.key));
                self.carry(value, ours, form, &mut draft, &mut report);
            }
        }

        let http_port = draft.settings().unwrap_or_default().port;
        // Last, since every later offer would look the name up again.
        self.carry_address(&mut draft, &mut report);
        let is_left = |it: &&Value| it.is_own && !winners.contains(&(&it.section, &it.key));
        for value in self.values().iter().filter(is_left).filter(|it| !it.is_include()) {
            match rule_for(&value.section, &value.key).map(|rule| &rule.fate) {
                Some(Fate::Ignored(reason)) => report.ignored(&value.section, &value.key, reason),
                Some(Fate::Unenforced(remedy)) if !["", "0"].contains(&value.bare()) => {
                    let message = format!("{} no longer keeps anybody out", value.key);
                    report.warn(value.place().warning(message, *remedy));
                }
                Some(Fate::Unenforced(_)) => report.ignored(&value.section, &value.key, "unset"),
                _ if value.text.is_empty() => report.ignored(&value.section, &value.key, "empty"),
                _ => report.ignored(&value.section, &value.key, "another key takes precedence"),
            }
        }
        self.account_for_region_keys(&mut report);
        Carried { toml: draft.text(), http_port, notes: report.into_notes() }
    }

    fn first_set(&self, rule: &Rule) -> Option<&Value> {
        let in_any = |key| rule.sections.split(' ').find_map(|section| self.value(section, key));
        rule.keys.split(' ').find_map(in_any)
    }

    fn carry(
        &self,
        value: &Value,
        ours: &'static str,
        form: Form,
        draft: &mut Draft,
        report: &mut Report,
    ) {
        let Value { section, key, .. } = value;
        let is_unmet = |(key, [section, other, pattern]): &(&str, [&str; 3])| {
            *key == ours && !self.has(section, other, pattern)
        };
        let converted = if ours.starts_with("grid.") && self.mode() == Mode::Standalone {
            Ok(Err("it applies only on a grid"))
        } else if CONDITIONS.iter().any(is_unmet) {
            Ok(Err("it is not in use, or is for a service that Heartland cannot call"))
        } else {
            self.convert(value, form)
        };
        let outcome = converted.and_then(|converted| match converted {
            Ok(new) => Ok(Ok((draft.offer(ours, &new)?, new))),
            Err(reason) => Ok(Err(reason)),
        });
        match outcome {
            Ok(Ok((true, _))) if form == Form::Secret => report.carried(section, key, ours),
            Ok(Ok((true, new))) => {
                // A standalone's login took the same key as a regular expression.
                if ours == "denied_viewers" && self.mode() == Mode::Standalone {
                    let message =
                        format!("{key} now matches only the beginning of a viewer's name");
                    report.warn(value.place().warning(message, "write the names without patterns"));
                }
                if form == Form::Threat && draft.settings().is_ok_and(is_permissive) {
                    let message = format!("anybody's scripts may now call all that {key} allows");
                    let remedy =
                        "Allow_ keys no longer narrow it, so consider a lower os_threat_level";
                    report.warn(value.place().warning(message, remedy));
                }
                report.carried(section, key, format!("{ours} = {new}"));
            }
            Ok(_) if !value.is_own => {}
            Ok(Ok((false, _))) if form == Form::Url => {
                report.ignored(section, key, "the address under [grid] is the same");
            }
            Ok(Ok((false, _))) => report.ignored(section, key, "the same as Heartland's default"),
            Ok(Err(reason)) => report.ignored(section, key, reason),
            Err(error) => report.warn(value.place().warning(
                format!("{key} cannot become {ours}: {error:#}"),
                "it is left out of heartland.toml",
            )),
        }
    }

    /// The inner error is a reason to leave a sound value behind.
    fn convert(&self, value: &Value, form: Form) -> Result<Result<toml::Value, &'static str>> {
        const USUAL: &str = "it is OpenSimulator's default, so Heartland's own default applies";
        let bare = value.bare();
        let figure = || bare.parse::<f64>().ok().context("expected a number such as 12 or 0.5");
        let switch = || value.switch().context("expected true or false");
        Ok(Ok(match form {
            Form::Switch => switch()?.into(),
            Form::Distance if !switch()? => return Ok(Err(USUAL)),
            Form::Distance => true.into(),
            Form::Number => number(figure()?),
            Form::Milliseconds => number(figure()? / 1000.0),
            Form::FrameTime if USUAL_FRAME_SECONDS.contains(&figure()?) => return Ok(Err(USUAL)),
            Form::FrameTime => number(figure()?.recip().round()),
            Form::Name | Form::Secret => value.text.as_str().into(),
            Form::OwnList if !value.is_own => return Ok(Err(USUAL)),
            // Older versions put bars between the names.
            Form::List | Form::OwnList => {
                let names = bare.split([',', '|']).map(str::trim).filter(|name| !name.is_empty());
                Vec::from_iter(names).into()
            }
            Form::Scheme => match bare.to_lowercase().as_str() {
                "bestavatarresponsiveness" => return Ok(Err(USUAL)),
                "simpleangulardistance" => "apparent_size".into(),
                "distance" | "frontback" => "distance".into(),
                _ => bail!("objects go in order of apparent size or of distance"),
            },
            Form::Threat if matches("NoAccess", bare) => "None".into(),
            Form::Threat => {
                let level = Threat::try_from(bare.to_owned()).ok();
                format!("{:?}", level.context("expected a level such as VeryLow")?).into()
            }
            Form::Path => match self.path(bare) {
                file if file.is_file() => file.to_str().context("its path is not UTF-8")?.into(),
                _ => bail!("there is no file {bare:?}"),
            },
            Form::Url => bare.parse::<Url>()?.to_string().into(),
        }))
    }

    /// OpenSimulator has no setting for it: its regions' own addresses serve.
    fn carry_address(&self, draft: &mut Draft, report: &mut Report) {
        let mut hosts = Vec::new();
        for file in self.region_files().unwrap_or_default() {
            let text = read_text(&file).unwrap_or_default();
            for section in ini::parse(&file, &text).unwrap_or_default() {
                let host = section.get("ExternalHostName", "", |name| Ok(name.to_owned()));
                let host = host.ok().flatten();
                hosts.extend(host.map(|host| (section.name.to_owned(), "ExternalHostName", host)));
            }
        }
        // A standalone's visitors know it by this one.
        let login =
            self.value("GridInfoService", "login").filter(|_| self.mode() == Mode::Standalone);
        let login = login.and_then(|value| value.bare().parse::<Url>().ok());
        let login = login.map(|url| ("GridInfoService".to_owned(), "login", url.host().to_owned()));
        let is_public = |host: &str| Host::resolve(host).is_ok_and(|host| !host.ip.is_loopback());
        let mut candidates = login.into_iter().chain(hosts);
        // SYSTEMIP is kept even where it is loopback just now.
        let chosen = candidates.find(|(.., host)| matches("SYSTEMIP", host) || is_public(host));
        if let Some((section, key, host)) = chosen {
            let line = format!("public_address = {}", toml::Value::from(host));
            report.carried(&section, key, &line);
            draft.0.entry("").or_default().insert(0, line);
        }
    }

    fn account_for_region_keys(&self, report: &mut Report) {
        let mut findings = Findings::default();
        for described in self.describe_regions(&mut findings).unwrap_or_default() {
            for (key, _) in described.keys.iter().filter(|(key, _)| !RegionConfig::reads(key)) {
                let is_size = matches("*PhysicalPrimM??", key);
                let reason = if is_size {
                    "prim sizes are set for all regions, in heartland.toml"
                } else {
                    "a region has no such setting"
                };
                report.ignored("region files", key, reason);
            }
        }
        findings.warnings.iter().for_each(|warning| report.warn(warning));
    }
}

pub fn rule_for(section: &str, key: &str) -> Option<&'static Rule> {
    let fits = |patterns: &str, name| patterns.split(' ').any(|pattern| matches(pattern, name));
    RULES.iter().find(|rule| fits(rule.sections, section) && fits(rule.keys, key))
}

fn is_permissive(settings: Settings) -> bool {
    settings.os_threat_level > Threat::VeryLow
}

fn number(value: f64) -> toml::Value {
    let is_whole = value.fract() == 0.0 && value.abs() < 1e9;
    if is_whole { (value as i64).into() } else { value.into() }
}
