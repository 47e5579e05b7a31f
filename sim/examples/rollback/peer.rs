//! Joins a runner to a GGRS session. This is the part to copy.

use std::error::Error;
use std::time::Duration;

use ggrs::{
    Config, DesyncDetection, GgrsEvent, GgrsRequest, NonBlockingSocket, P2PSession, PlayerType,
    PredictRepeatLast, SessionBuilder, SessionState,
};
use throng_sim::{Player, Runner, StateHash};

use crate::game::{Buttons, RATE};

/// The most ticks that a peer runs ahead of the other's input, and so the longest rollback.
const PREDICTION_WINDOW: usize = 8;
/// The ticks between a press and its effect. They hide some of the link's delay.
pub const INPUT_DELAY: usize = 2;

pub struct Types;

impl Config for Types {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    /// The runner's ring holds the states, so GGRS keeps only their hashes.
    type State = ();
    type Address = usize;
}

/// One machine. A frame of GGRS is a tick of the runner.
pub struct Peer {
    pub player: usize,
    pub session: P2PSession<Types>,
    pub runner: Runner,
    /// The hash of the last run of each tick. Only the checks in `main` need it.
    pub hashes: Vec<StateHash>,
    pub rollbacks: u32,
}

impl Peer {
    /// A peer for player 0 or 1, whose address is the same number. The runner must be at tick 0.
    pub fn new(
        player: usize,
        mut runner: Runner,
        socket: impl NonBlockingSocket<usize> + 'static,
    ) -> Result<Self, Box<dyn Error>> {
        runner.set_rollback_depth(PREDICTION_WINDOW);
        let other = 1 - player;
        let session = SessionBuilder::new()
            .with_fps(RATE as usize)?
            .with_max_prediction_window(PREDICTION_WINDOW)
            .with_input_delay(INPUT_DELAY)
            .with_desync_detection_mode(DesyncDetection::On { interval: RATE })
            // GGRS reads the real clock, and a busy machine is not a lost peer. A real game waits a few seconds.
            .with_disconnect_timeout(Duration::from_secs(3600))
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(other), other)?
            .start_p2p_session(socket)?;
        Ok(Self { player, session, runner, hashes: Vec::new(), rollbacks: 0 })
    }

    /// One frame: corrects the past if input has come that was mispredicted, and then runs at most one new tick.
    pub fn frame(&mut self, buttons: u8) -> Result<(), Box<dyn Error>> {
        self.session.poll_remote_clients();
        for event in self.session.events() {
            match event {
                GgrsEvent::DesyncDetected { frame, .. } => Err(format!("desync at tick {frame}"))?,
                GgrsEvent::Disconnected { .. } => Err("the other peer has gone")?,
                _ => {}
            }
        }
        if self.session.current_state() == SessionState::Running {
            self.session.add_local_input(self.player, buttons)?;
            for request in self.session.advance_frame()? {
                self.handle(request)?;
            }
        }
        Ok(())
    }

    fn handle(&mut self, request: GgrsRequest<Types>) -> Result<(), Box<dyn Error>> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, None, Some(self.runner.hash()?.to_bits().into()));
            }
            GgrsRequest::LoadGameState { frame, .. } => {
                self.runner.roll_back(frame.try_into()?)?;
                self.hashes.truncate(frame.try_into()?);
                self.rollbacks += 1;
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                let tick = self.runner.tick();
                for (player, (buttons, _)) in (0..).map(Player).zip(inputs) {
                    // After a rollback, the orders of the tick's last run wait again.
                    self.runner.withdraw(tick, player);
                    self.runner.submit(tick, player, &Buttons(buttons))?;
                }
                self.hashes.push(self.runner.step(&mut ())?);
            }
        }
        Ok(())
    }
}
