//! The pages of the schedule.

use std::time::Duration;

use throng_sim::{Schedule, Stage};

use super::{Entry, Focus, Page, link, text};

type Times = [(&'static str, Duration)];

pub fn all(schedule: &Schedule, times: &Times) -> Page {
    schedule.stages().fold(Page::titled("One tick, in order"), |page, stage| {
        let row =
            |name| [named(name)].into_iter().chain(time(times, name).map(milliseconds)).collect();
        page.with(&format!("{stage:?}"), schedule.names(stage).map(row))
    })
}

pub fn one(schedule: &Schedule, times: &Times, name: &'static str) -> Option<Page> {
    let in_stage = |stage: Stage| schedule.names(stage).map(move |name| (stage, name));
    let order: Vec<_> = schedule.stages().flat_map(in_stage).collect();
    let at = order.iter().position(|&(_, other)| other == name)?;
    let kind = if schedule.is_local(name).ok()? { "local: it only reads" } else { "simulation" };
    let neighbour = |at: Option<usize>| Some(named(order.get(at?)?.1));
    let total: Duration = order.iter().filter_map(|&(_, name)| time(times, name)).sum();
    let spent = time(times, name).filter(|_| !total.is_zero());
    let percent = |time: Duration| text(format!("{:.1}%", 100.0 * time.div_duration_f32(total)));
    let facts = [
        ("stage", Some(text(format!("{:?}", order[at].0)))),
        ("sort", Some(text(kind))),
        ("runs after", neighbour(at.checked_sub(1))),
        ("runs before", neighbour(Some(at + 1))),
        ("mean time", spent.map(milliseconds)),
        ("share of all", spent.map(percent)),
    ];
    let rows = facts.into_iter().filter_map(|(label, value)| Some(vec![text(label), value?]));
    Some(Page::titled(name).with("", rows))
}

fn named(name: &'static str) -> Entry {
    link(name, Focus::Processor(name))
}

fn time(times: &Times, name: &str) -> Option<Duration> {
    times.iter().find(|(timed, _)| *timed == name).map(|&(_, time)| time)
}

fn milliseconds(time: Duration) -> Entry {
    text(format!("{:.3} ms", time.as_secs_f64() * 1e3))
}
