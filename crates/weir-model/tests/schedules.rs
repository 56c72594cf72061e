//! When ticks fall, above all when the clocks change.

use std::iter::successors;

use weir_model::{FlowFile, Schedule, Source};
use weir_value::{Duration, Time, Value};

/// Before the clocks of Berlin go forward, and before they go back.
const SPRING: &str = "2030-03-30T22:00:00Z";
const AUTUMN: &str = "2030-10-26T22:00:00Z";

fn schedule(keys: &str) -> Schedule {
    let mut file =
        FlowFile::parse(Source::new("flow.yaml", &format!("{{triggers: [{{{keys}}}], steps: []}}")));
    Schedule::read(&file.flow.triggers[0], &mut file.report).unwrap()
}

fn in_berlin(cron: &str) -> Schedule {
    schedule(&format!("type: cron, schedule: '{cron}', zone: Europe/Berlin"))
}

fn at(time: &str) -> Time {
    Value::from(time).to_time().unwrap()
}

fn ticks(schedule: &Schedule, after: &str, count: usize) -> Vec<Time> {
    successors(Some(at(after)), |tick| schedule.after(*tick)).skip(1).take(count).collect()
}

#[test]
fn a_time_of_day_comes_once_on_each_day_that_the_clocks_change() {
    for (cron, after, expected) in [
        ("30 2 * * *", SPRING, ["2030-03-31T03:00:00+02:00", "2030-04-01T02:30:00+02:00"]),
        ("30 2 * * *", AUTUMN, ["2030-10-27T02:30:00+02:00", "2030-10-28T02:30:00+01:00"]),
        ("30 2,14 * * *", SPRING, ["2030-03-31T03:00:00+02:00", "2030-03-31T14:30:00+02:00"]),
        ("30 2,14 * * *", AUTUMN, ["2030-10-27T02:30:00+02:00", "2030-10-27T14:30:00+01:00"]),
    ] {
        assert_eq!(ticks(&in_berlin(cron), after, 2), expected.map(at), "{cron} after {after}");
    }
}

#[test]
fn a_rhythm_keeps_to_real_minutes_while_the_clocks_change() {
    for (after, cron, minutes) in
        [SPRING, AUTUMN].iter().flat_map(|day| [(day, "*/15 * * * *", 15), (day, "0 * * * *", 60)])
    {
        let expected: Vec<_> = (1..=24).map(|n| at(after).after(Duration::from_mins(minutes * n))).collect();
        assert_eq!(ticks(&in_berlin(cron), after, 24), expected, "{cron} after {after}");
    }
}

#[test]
fn looking_back_and_ahead_from_any_moment_finds_the_same_ticks() {
    let crons = ["30 2 * * *", "*/15 * * * *", "0,30 1-3 * * *", "*/20 2 * * *"].map(in_berlin);
    for schedule in crons.iter().chain([&schedule("type: interval, every: 7m")]) {
        for pair in [SPRING, AUTUMN]
            .iter()
            .flat_map(|day| ticks(schedule, day, 20).array_windows().copied().collect::<Vec<_>>())
        {
            let [tick, next] = pair;
            let gap = next.since(tick);
            for moment in (0..16).map(|part| gap / 16 * part).chain([gap - Duration::from_micros(1)]) {
                let moment = tick.after(moment);
                let found = (schedule.up_to(moment), schedule.after(moment));
                assert_eq!(found, (Some(tick), Some(next)), "{schedule} at {moment}");
            }
        }
    }
}

#[test]
fn each_way_to_write_a_schedule_gives_its_first_tick() {
    for (keys, first) in [
        ("type: interval, every: 5m", "2030-01-01T10:10:00Z"),
        ("type: interval, every: 250", "2030-01-01T10:07:20.250Z"),
        ("type: cron, schedule: '*/15 * * * * *'", "2030-01-01T10:07:30Z"),
        ("type: cron, schedule: '@daily', zone: '+05:30'", "2030-01-02T00:00:00+05:30"),
        ("type: cron, schedule: 0 9 * * sat-sun", "2030-01-05T09:00:00Z"),
        ("type: cron, schedule: 0 9 L 2 *", "2030-02-28T09:00:00Z"),
        ("type: cron, schedule: '0 9 * * MON#2'", "2030-01-14T09:00:00Z"),
        ("type: cron, schedule: 0 9 13 * FRI", "2030-01-04T09:00:00Z"),
        ("type: cron, schedule: 0 9 29 2 *", "2032-02-29T09:00:00Z"),
    ] {
        assert_eq!(ticks(&schedule(keys), "2030-01-01T10:07:20.1Z", 1), [at(first)], "{keys}");
    }
}
