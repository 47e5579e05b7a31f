//! The least that puts a battle into lockstep. The `lockstep` benchmark uses it too.

use throng_battle::{Battle, RULES_VERSION, Simd};
use throng_net::{Digest, Fingerprint, Game, GameError, Order, StateHash};
use throng_sim::{Player, Runner, Snapshot};

/// A guest's has no battle until the host's has come.
pub struct LockstepBattle(pub Option<Battle>);

impl LockstepBattle {
    fn runner(&mut self) -> &mut Runner {
        self.0.as_mut().expect("it has been restored").runner_mut()
    }
}

impl Game for LockstepBattle {
    type State = Snapshot;

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::new(RULES_VERSION)
    }

    fn step(&mut self, orders: &[Order]) -> Result<Digest, GameError> {
        let runner = self.runner();
        for order in orders {
            runner.submit_sealed(runner.tick(), Player(order.team()), order.bytes().to_vec())?;
        }
        runner.step(&mut ())?;
        Ok(runner.digest().expect("a tick ends with a hash"))
    }

    fn hash(&mut self) -> Result<StateHash, GameError> {
        Ok(self.runner().hash()?)
    }

    fn capture(&mut self) -> Result<Snapshot, GameError> {
        Ok(Snapshot::of(self.runner().world())?)
    }

    fn restore(&mut self, state: Snapshot) -> Result<(), GameError> {
        self.0 = Some(Battle::resume(state, Simd::detect(), |_| {})?.0);
        Ok(())
    }
}
