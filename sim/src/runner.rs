//! Runs ticks.

use std::collections::BTreeMap;
use std::time::Duration;

use throng_ecs::{Probe, Resource, Signals, StateError, World};
use throng_state::{Digest, Hasher, Snapshot, SnapshotError, StateHash};

use crate::orders::SealedOrder;
use crate::{FloatMode, LateOrder, Order, Orders, Pacer, Player, Schedule, Stage, Time};

/// The resource that tells the processors of [`Stage::Network`] the hash of the tick just ended.
#[derive(Clone, Copy, Debug, Resource)]
#[channel(local, name = "sim::TickHash")]
pub struct TickHash(StateHash);

impl TickHash {
    /// The hash.
    pub fn get(self) -> StateHash {
        self.0
    }
}

/// A world and the schedule that advances it.
///
/// Parallel work runs on the current rayon pool, so call it inside `ThreadPool::install` to choose
/// the threads. A tick runs in the [standard floating-point mode](FloatMode::standard), and leaves each
/// thread in its own. Besides the processors, a [`Probe`] hears of `"flush"` and `"hash"`.
#[derive(Debug)]
pub struct Runner {
    pub(crate) world: World,
    pub(crate) schedule: Schedule,
    pacer: Pacer,
    /// The orders for future ticks, by tick. They are input and not state, as peers receive them at different times.
    inbox: BTreeMap<u64, Vec<SealedOrder>>,
    hasher: Hasher,
    next_stage: Stage,
    pub(crate) skipped_commands: u64,
}

impl Runner {
    /// No game gets this far, so sums of ticks cannot overflow.
    pub(crate) const LAST_TICK: u64 = 1 << 62;

    /// A runner at tick 0 with no processors. It adds the resources [`Time`], [`Orders`] and
    /// [`Signals`].
    ///
    /// # Panics
    /// If `rate`, the ticks in a second, is 0.
    pub fn new(mut world: World, rate: u32) -> Self {
        assert!(rate > 0, "the tick rate cannot be 0");
        world.insert_resource(Time { tick: 0, rate });
        world.insert_resource(Orders::default());
        world.insert_resource(Signals::default());
        Self {
            world,
            schedule: Schedule::default(),
            pacer: Pacer::new(rate),
            inbox: BTreeMap::new(),
            hasher: Hasher::new(),
            next_stage: Stage::Orders,
            skipped_commands: 0,
        }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for set-up and for local data. Peers diverge unless they all change the
    /// simulation alike, so during a game do that with an [`Order`].
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The processors.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// The processors, to add, replace or remove some.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        &mut self.schedule
    }

    /// The pacer that [`advance`](Self::advance) follows.
    pub fn pacer(&self) -> &Pacer {
        &self.pacer
    }

    /// The pacer, to pause, single-step or change speed.
    pub fn pacer_mut(&mut self) -> &mut Pacer {
        &mut self.pacer
    }

    /// How many ticks are complete.
    pub fn tick(&self) -> u64 {
        self.world.resource::<Time>().tick
    }

    /// The stage that will run next. Between ticks it is [`Stage::Orders`].
    pub fn next_stage(&self) -> Stage {
        self.next_stage
    }

    /// How many commands found their entity or fragment gone; see
    /// [`Commands::apply`](throng_ecs::Commands::apply).
    pub fn skipped_commands(&self) -> u64 {
        self.skipped_commands
    }

    /// Queues an order for a tick that has not begun.
    pub fn submit(
        &mut self,
        tick: u64,
        player: Player,
        order: &impl Order,
    ) -> Result<(), LateOrder> {
        self.submit_sealed(tick, player, order.seal())
    }

    /// Queues what [`Order::seal`] gave. Bytes that are not a valid order do nothing, on every machine.
    pub fn submit_sealed(
        &mut self,
        tick: u64,
        player: Player,
        sealed: Vec<u8>,
    ) -> Result<(), LateOrder> {
        let first_open = self.tick() + u64::from(self.is_in_mid_tick());
        if tick < first_open {
            return Err(LateOrder { tick, first_open });
        }
        self.inbox.entry(tick).or_default().push(SealedOrder { player, sealed });
        Ok(())
    }

    /// The sealed orders that wait for a tick, as they were submitted.
    pub fn waiting(&self, tick: u64) -> impl Iterator<Item = (Player, &[u8])> {
        self.inbox.get(&tick).into_iter().flatten().map(|it| (it.player, &it.sealed[..]))
    }

    /// The hash of the state as it is now.
    pub fn hash(&mut self) -> Result<StateHash, StateError> {
        self.hasher.hash(&self.world)
    }

    /// The last hash that was taken, with one for each fragment and resource.
    pub fn digest(&self) -> Option<Digest> {
        self.hasher.digest()
    }

    /// Copies the state into a snapshot. Orders for ticks to come are input, and are not in it.
    ///
    /// # Panics
    /// In mid-tick, when commands are waiting that no snapshot could hold.
    pub fn capture(&self, snapshot: &mut Snapshot) -> Result<(), StateError> {
        assert!(!self.is_in_mid_tick(), "a snapshot can be taken only between ticks");
        snapshot.capture(&self.world)
    }

    /// Goes to the tick of a snapshot, and abandons any that is under way. Orders that wait for
    /// that tick or a later one stay; to replay ticks, submit theirs again.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let time = (snapshot.resource::<Time>())
            .filter(|time| time.rate > 0 && time.tick <= Self::LAST_TICK)
            .filter(|_| snapshot.resource::<Signals>().is_some())
            .ok_or_else(|| SnapshotError::Mismatch("it is not that of a runner".to_owned()))?;
        snapshot.restore(&mut self.world)?;
        self.world.insert_resource(Orders::default());
        self.world.remove_resource::<TickHash>();
        self.schedule.subsystem.discard_commands();
        self.pacer.rate = time.rate;
        self.inbox.retain(|&tick, _| tick >= time.tick);
        self.next_stage = Stage::Orders;
        Ok(())
    }

    /// Runs the ticks that `elapsed` real time makes due, and says how many.
    pub fn advance(&mut self, elapsed: Duration, probe: &mut dyn Probe) -> Result<u32, StateError> {
        let due = self.pacer.advance(elapsed);
        for _ in 0..due {
            self.step(probe)?;
        }
        Ok(due)
    }

    /// Runs one tick, or the rest of the one under way, and returns its hash.
    pub fn step(&mut self, probe: &mut dyn Probe) -> Result<StateHash, StateError> {
        loop {
            if let Some(hash) = self.step_stage(probe)? {
                return Ok(hash);
            }
        }
    }

    /// Runs one stage, so that a tick can be spread over frames. Returns the tick's hash after its last stage.
    pub fn step_stage(&mut self, probe: &mut dyn Probe) -> Result<Option<StateHash>, StateError> {
        let _mode = FloatMode::standard();
        let hash = self.begin_stage(probe)?;
        self.schedule.run(self.next_stage, &mut self.world, probe);
        self.end_stage(probe);
        Ok(hash)
    }

    /// The work before a stage's processors.
    pub(crate) fn begin_stage(
        &mut self,
        probe: &mut dyn Probe,
    ) -> Result<Option<StateHash>, StateError> {
        match self.next_stage {
            Stage::Orders => {
                let mut orders = self.inbox.remove(&self.tick()).unwrap_or_default();
                orders.sort_by_key(|it| it.player);
                *self.world.resource_mut() = Orders(orders);
            }
            Stage::Network => return self.publish_hash(probe).map(Some),
            _ => {}
        }
        Ok(None)
    }

    /// The work after a stage's processors.
    pub(crate) fn end_stage(&mut self, probe: &mut dyn Probe) {
        if self.next_stage == Stage::PostSim {
            self.close_tick(probe);
        } else {
            self.skipped_commands += self.schedule.subsystem.apply_spawns(&mut self.world) as u64;
        }
        self.next_stage = self.next_stage.next();
    }

    pub(crate) fn is_in_mid_tick(&self) -> bool {
        !matches!(self.next_stage, Stage::Orders | Stage::Network)
    }

    fn close_tick(&mut self, probe: &mut dyn Probe) {
        probe.begin("flush");
        self.skipped_commands += self.schedule.subsystem.flush(&mut self.world) as u64;
        *self.world.resource_mut() = Orders::default();
        self.world.resource_mut::<Time>().tick += 1;
        self.world.resource_mut::<Signals>().advance();
        probe.end("flush");
    }

    fn publish_hash(&mut self, probe: &mut dyn Probe) -> Result<StateHash, StateError> {
        probe.begin("hash");
        let hash = self.hash();
        probe.end("hash");
        hash.inspect(|&hash| self.world.insert_resource(TickHash(hash)))
    }
}

impl AsMut<Self> for Runner {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
