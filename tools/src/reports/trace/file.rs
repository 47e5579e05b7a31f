//! A trace in Chrome's JSON trace event format, which Perfetto opens.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use throng_frontend::outputs;

use super::{Label, Slice, Trace};

pub fn write(path: &Path, trace: &Trace) -> io::Result<()> {
    let (leader, worker_slices) = (trace.workers.leader, trace.worker_slices());
    let tracks = (0..trace.workers.count).map(|thread| {
        let role = if thread == leader { ", which runs the ticks" } else { "" };
        let name = json!({ "name": format!("worker {thread}{role}") });
        json!({ "name": "thread_name", "ph": "M", "pid": 1, "tid": thread + 1, "args": name })
    });
    let own = trace.slices.iter().map(|slice| event(leader, slice));
    let others = worker_slices.iter().map(|(thread, slice)| event(*thread, slice));

    let mut file = Vec::new();
    let process =
        json!({ "name": "process_name", "ph": "M", "pid": 1, "args": { "name": "throng" } });
    write!(file, "{{\"traceEvents\":[\n{process}")?;
    for event in tracks.chain(own).chain(others) {
        write!(file, ",\n{event}")?;
    }
    writeln!(file, "\n]}}")?;
    outputs::write(path, &file)
}

fn event(thread: usize, Slice { label, time }: &Slice) -> Value {
    let (category, name) = match label {
        Label::Tick(_) => ("tick", "tick".to_owned()),
        Label::Stage(stage) => ("stage", format!("{stage:?}")),
        Label::Processor(name) => ("processor", (*name).to_owned()),
    };
    let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
    let mut event = json!({
        "name": name, "cat": category, "ph": "X", "pid": 1, "tid": thread + 1,
        "ts": microseconds(time.start), "dur": microseconds(time.end - time.start),
    });
    if let Label::Tick(tick) = label {
        event["args"] = json!({ "tick": tick });
    }
    event
}
