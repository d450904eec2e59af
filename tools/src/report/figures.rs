//! The figures of a report, and the limits that a scenario may hold them to.

use serde::{Deserialize, Serialize};
use std::fmt;

macro_rules! figures {
    ($($name:ident: $label:literal, $unit:literal, $decimals:literal;)*) => {
        /// Scripts and scenarios use these names, so they may only be added to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Figure {
            $($name,)*
        }

        impl Figure {
            /// The label, the unit and how many decimals are shown.
            fn style(self) -> (&'static str, &'static str, usize) {
                match self {
                    $(Self::$name => ($label, $unit, $decimals),)*
                }
            }
        }
    };
}

figures! {
    Bots: "Bots", "", 0;
    Arrived: "Arrived", "", 0;
    WithoutWholeScene: "Without the whole scene", "", 0;
    Logouts: "Logouts", "", 0;
    Failures: "Failures", "", 0;
    RampSeconds: "Ramp", " s", 1;
    MeasuredSeconds: "Measured time", " s", 1;
    LoginMedianSeconds: "Login, median", " s", 2;
    LoginMaxSeconds: "Login, slowest", " s", 2;
    WholeSceneMedianSeconds: "Whole scene, median", " s", 2;
    LagP50Ms: "Turn lag, p50", " ms", 1;
    LagP99Ms: "Turn lag, p99", " ms", 1;
    LagMaxMs: "Turn lag, longest", " ms", 1;
    Pairs: "Pairs", "", 0;
    MissedPairs: "Missed pairs", "", 0;
    MissedPercent: "Missed turns", "%", 2;
    NearErrorP99Metres: "Position error within 32 m, p99", " m", 2;
    FarErrorP99Metres: "Position error beyond, p99", " m", 2;
    MeanMetresPerSecond: "Mean speed", " m/s", 2;
    Crossings: "Crossings", "", 0;
    CrossingP99Ms: "Crossing, p99", " ms", 1;
    Teleports: "Teleports between regions", "", 0;
    TeleportP99Ms: "Teleport, p99", " ms", 1;
    ReceivedKbitPerBot: "Bandwidth to each bot", " kbit/s", 1;
    SentKbitPerBot: "Bandwidth from each bot", " kbit/s", 1;
    QueueEvents: "Queue events", "", 0;
    ServerReadySeconds: "Server ready in", " s", 2;
    IdleCores: "Server CPU, idle", " cores", 3;
    IdleResidentMb: "Server memory, idle", " MB", 0;
    ServerCores: "Server CPU", " cores", 3;
    ServerResidentMb: "Server memory", " MB", 0;
    MemoryGrowthPercent: "Server memory growth", "%", 1;
    FramesPerSecond: "Frames a second, lowest", "", 1;
    FrameP99Ms: "Frame, p99", " ms", 2;
    LeftoverAgents: "Agents left over", "", 0;
    LeftoverSessions: "Sessions left over", "", 0;
    LeftoverCircuits: "Circuits left over", "", 0;
    BotsCores: "Bots' CPU", " cores", 3;
    BotsBusyPercent: "Bots' threads busy", "%", 0;
    BotsLongestDelayMs: "Bots' longest delay", " ms", 0;
}

impl Figure {
    pub fn label(self) -> &'static str {
        self.style().0
    }

    pub fn show(self, value: Option<f64>) -> String {
        let (_, unit, decimals) = self.style();
        value.map_or("n/a".to_owned(), |value| format!("{value:.decimals$}{unit}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    AtMost(f64),
    AtLeast(f64),
    Under(f64),
    Over(f64),
}

impl Limit {
    /// A figure that was not had meets no limit.
    pub fn is_met_by(self, figure: Option<f64>) -> bool {
        figure.is_some_and(|figure| match self {
            Self::AtMost(limit) => figure <= limit,
            Self::AtLeast(limit) => figure >= limit,
            Self::Under(limit) => figure < limit,
            Self::Over(limit) => figure > limit,
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(limit) => write!(f, "at most {limit}"),
            Self::AtLeast(limit) => write!(f, "at least {limit}"),
            Self::Under(limit) => write!(f, "under {limit}"),
            Self::Over(limit) => write!(f, "over {limit}"),
        }
    }
}
