//! Builds a battle from each draft, with the game's own set-up, on a background thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use glam::Vec2;
use throng_battle::{Battle, Simd, Team};
use throng_frontend::{SetUp, launch};
use throng_viewer::inspector::{Focus, Page};

use super::document::Document;
use super::draft::Draft;
use super::flow::{Flow, SampleGrid};

/// A larger battle shows only a sample of its units.
const MAX_DOTS: u64 = 8192;

/// What a preview should have besides the battle's layout.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PreviewRequest {
    /// The army whose flow field is wanted, and where to sample it.
    pub flow: Option<(usize, SampleGrid)>,
    pub focus: Option<Focus>,
}

#[derive(Clone, Debug, Default)]
pub struct Preview {
    /// Why the battle cannot be set up. All other fields are then empty.
    pub error: Option<String>,
    pub alive: u64,
    /// The position, radius and team of each unit.
    pub units: Arc<[(Vec2, f32, Team)]>,
    /// For each cell, whether a slope or a body blocks it. Walls do not count.
    pub closed: Arc<[bool]>,
    /// Positions, and the flow field's direction at each.
    pub arrows: Vec<(Vec2, Vec2)>,
    pub page: Option<Page>,
}

/// The handle of the preview thread. If drafts come faster than it can build them, it skips to the newest.
pub struct Previewer {
    jobs: Sender<Job>,
    previews: Receiver<Preview>,
    asked: Option<(u64, PreviewRequest)>,
}

struct Job {
    revision: u64,
    draft: Draft,
    path: PathBuf,
    request: PreviewRequest,
}

/// The battle of one revision of the document.
struct PreviewBattle {
    revision: u64,
    battle: Option<Battle>,
    layout: Preview,
    flow: Option<(usize, Option<Flow>)>,
}

impl Previewer {
    pub fn new(set_up: SetUp) -> Self {
        let (jobs, inbox) = mpsc::channel::<Job>();
        let (outbox, previews) = mpsc::channel();
        std::thread::spawn(move || {
            let mut built: Option<PreviewBattle> = None;
            while let Ok(first) = inbox.recv() {
                let job = inbox.try_iter().last().unwrap_or(first);
                built.take_if(|built| built.revision != job.revision);
                let built = built.get_or_insert_with(|| PreviewBattle::new(&job, &set_up));
                _ = outbox.send(built.preview(&job.request));
            }
        });
        Self { jobs, previews, asked: None }
    }

    /// Requests a preview, unless the last request was the same.
    pub fn request(&mut self, document: &Document, request: PreviewRequest) {
        let (revision, path) = (document.revision(), document.path().into());
        if self.asked.replace((revision, request.clone())) != self.asked {
            _ = self.jobs.send(Job { revision, draft: document.draft().clone(), path, request });
        }
    }

    /// The newest preview that has been finished since the last call.
    pub fn take(&self) -> Option<Preview> {
        self.previews.try_iter().last()
    }
}

impl PreviewBattle {
    fn new(job: &Job, set_up: &SetUp) -> Self {
        let start = || launch::start(&job.draft.scenario(&job.path)?, Simd::detect(), set_up);
        // A game's set-up may panic if it relies on something that is being edited.
        let battle = match catch_unwind(AssertUnwindSafe(start)) {
            Ok(started) => started.map_err(|failure| failure.to_string()),
            Err(_) => Err("the game's set-up panicked; the terminal says why".to_owned()),
        };
        let layout = match &battle {
            Ok(battle) => layout(battle),
            Err(error) => Preview { error: Some(error.clone()), ..Preview::default() },
        };
        Self { revision: job.revision, battle: battle.ok(), layout, flow: None }
    }

    fn preview(&mut self, request: &PreviewRequest) -> Preview {
        let mut preview = self.layout.clone();
        let Some(battle) = &self.battle else { return preview };
        if let Some((army, grid)) = request.flow {
            self.flow.take_if(|(known, _)| *known != army);
            let (_, flow) = self.flow.get_or_insert_with(|| (army, Flow::of(battle, army)));
            preview.arrows = flow.as_mut().map(|flow| flow.arrows(grid)).unwrap_or_default();
        }
        preview.page = request.focus.as_ref().map(|focus| Page::read(battle, focus, &[]));
        preview
    }
}

fn layout(battle: &Battle) -> Preview {
    let (alive, mut units, mut seen) = (battle.alive(), Vec::new(), 0_u64);
    battle.for_each_unit(|unit| {
        // Sample by a hash: a fixed stride would follow the ranks, and show as stripes.
        seen += 1;
        let draw = (seen.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % alive.max(1);
        units.extend((draw < MAX_DOTS).then_some((unit.position, unit.radius, unit.team)));
    });
    let map = battle.map();
    let closed = map.costs().cells().map(|cell| map.costs().is_wall(cell) && !map.is_built(cell));
    Preview { alive, units: units.into(), closed: closed.collect(), ..Preview::default() }
}
