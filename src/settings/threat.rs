//! The levels of `os_threat_level`.

/// OpenSimulator's grades for what an OSSL function could do in the wrong hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Threat {
    None,
    Nuisance,
    VeryLow,
    Low,
    Moderate,
    High,
    VeryHigh,
    Severe,
}

/// In any letter case, and with or without a space between its words.
impl TryFrom<String> for Threat {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        use Threat::*;
        let levels = [None, Nuisance, VeryLow, Low, Moderate, High, VeryHigh, Severe];
        let word = text.replace([' ', '_', '-'], "");
        let level = levels.into_iter().find(|it| format!("{it:?}").eq_ignore_ascii_case(&word));
        level.ok_or_else(|| format!("{text:?} is not one of {levels:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::Threat;

    #[test]
    fn a_level_is_read_as_people_type_it() {
        let read = |text: &str| Threat::try_from(text.to_owned());
        assert_eq!(
            ["VeryLow", " very low", "VERY_LOW"].map(read),
            [const { Ok(Threat::VeryLow) }; 3]
        );
        assert!(read("").unwrap_err().contains("Nuisance, VeryLow"));
    }
}
