//! Verdicts, and the forms in which a report is shown.

use super::*;

fn report(figures: &[(Figure, f64)]) -> Report {
    let mut report = Report::new();
    for &(figure, value) in
        [(Figure::Failures, 0.0), (Figure::WithoutWholeScene, 0.0)].iter().chain(figures)
    {
        report.set(figure, value);
    }
    report
}

fn passes(mut report: Report, limits: &[(Figure, Limit)]) -> bool {
    report.hold_to(&limits.iter().copied().collect());
    report.passed
}

#[test]
fn a_shortfall_or_an_absent_figure_fails_the_run() {
    for (limit, expected) in [
        (Limit::AtMost(1.0), [true, true, false, false]),
        (Limit::Under(1.0), [true, false, false, false]),
        (Limit::AtLeast(1.0), [false, true, true, false]),
        (Limit::Over(1.0), [false, false, true, false]),
    ] {
        let verdict = |value| passes(report(&[(Figure::Pairs, value)]), &[(Figure::Pairs, limit)]);
        assert_eq!([0.9, 1.0, 1.1, f64::NAN].map(verdict), expected, "{limit}");
    }
}

#[test]
fn failures_fail_a_run_unless_the_scenario_allows_them() {
    let failed = report(&[(Figure::Failures, 2.0)]);
    assert!(!passes(failed.clone(), &[]));
    assert!(passes(failed, &[(Figure::Failures, Limit::AtMost(2.0))]));
    assert!(!passes(report(&[(Figure::WithoutWholeScene, 1.0)]), &[]));
    assert!(!passes(Report { interrupted: true, ..report(&[]) }, &[]));
}

#[test]
fn others_text_stays_text() {
    let text = "<script>&\u{1b}[2J".to_owned();
    let report = Report {
        scenario: text.clone(),
        description: text.clone(),
        server: text.clone(),
        warnings: vec![text.clone()],
        failures: [(text, 1)].into(),
        ..report(&[(Figure::Bots, 1.0), (Figure::ServerCores, 0.5)])
    };
    for page in [report.to_html().unwrap(), plot_cost(std::slice::from_ref(&report)).unwrap()] {
        assert!(page.contains("script") && !page.contains("<script"), "{page}");
    }
    for shown in [report.to_string(), compare([("a", &report), ("b", &report)])] {
        assert!(shown.contains("<script>") && !shown.contains('\u{1b}'), "{shown}");
    }
}

#[test]
fn a_comparison_has_what_either_report_has() {
    let a = report(&[(Figure::ServerCores, 0.5), (Figure::Crossings, 7.0)]);
    let text = compare([("a", &a), ("b", &report(&[(Figure::ServerCores, 0.125)]))]);
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("Server CPU 0.500 cores 0.125 cores x 0.25"), "{text}");
    assert!(words.contains("Crossings 7 n/a"), "{text}");
}

#[test]
fn a_report_of_format_1_is_read_and_shown() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/report-1.json");
    let report = Report::load(path.as_ref()).unwrap();
    assert_eq!(report.get(Figure::Bots), Some(2.0));
    assert!(report.to_html().unwrap().contains("Turn lag in ms"));
}
