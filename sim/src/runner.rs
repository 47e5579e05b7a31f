//! The runner, and what goes in and out of it between ticks.

use std::collections::BTreeMap;

use throng_ecs::{Probe, Resource, Signals, StateError, World};
use throng_state::{Digest, Hasher, Snapshot, SnapshotError, StateHash};

use crate::orders::SealedOrder;
use crate::rollback::Ring;
use crate::subscription::{Message, Subscriptions};
use crate::{LateOrder, Order, Orders, Pacer, Player, Schedule, Stage, Time};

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

/// What a step returns in place of a hash, on a runner made by [`Runner::without_hash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoHash;

/// A world and the schedule that advances it.
///
/// Parallel work runs on the current rayon pool, so call it inside `ThreadPool::install` to choose
/// the threads. A tick runs in the [standard floating-point mode](crate::FloatMode::standard), and leaves each
/// thread in its own. Besides the processors, a [`Probe`] hears of `"flush"`, `"hash"` and, for
/// [rollback](Self::set_rollback_depth), `"capture"`.
///
/// `H` is what a step returns: the tick's hash, or [`NoHash`].
#[derive(Debug)]
pub struct Runner<H = StateHash> {
    pub(crate) world: World,
    pub(crate) schedule: Schedule,
    pacer: Pacer,
    /// The orders for future ticks, by tick. They are input and not state, as peers receive them at different times.
    pub(crate) inbox: BTreeMap<u64, Vec<SealedOrder>>,
    hasher: Hasher,
    /// Gives a tick that has ended its `H`.
    pub(crate) tick_result: fn(&mut Self, &mut dyn Probe) -> Result<H, StateError>,
    pub(crate) next_stage: Stage,
    pub(crate) skipped_commands: u64,
    pub(crate) ring: Ring,
    pub(crate) subscriptions: Subscriptions,
    pub(crate) parallel_threshold: usize,
}

impl Runner {
    /// No game gets this far, so sums of ticks cannot overflow.
    pub(crate) const LAST_TICK: u64 = 1 << 62;

    /// A runner at tick 0 with no processors. It adds the resources [`Time`], [`Orders`] and
    /// [`Signals`].
    ///
    /// # Panics
    /// If `rate`, the ticks in a second, is 0.
    pub fn new(world: World, rate: u32) -> Self {
        Self::with_tick_result(world, rate, Self::publish_hash)
    }

    fn publish_hash(&mut self, probe: &mut dyn Probe) -> Result<StateHash, StateError> {
        probe.begin("hash");
        let hash = self.hash();
        probe.end("hash");
        hash.inspect(|&hash| self.world.insert_resource(TickHash(hash)))
    }
}

impl Runner<NoHash> {
    /// A runner as from [`new`](Runner::new), but its ticks take no hash, so no type needs a channel.
    ///
    /// It has no [`TickHash`]. Replays and the sync test compare hashes, so they do not take it. If its types do have
    /// channels, [`hash`](Self::hash), snapshots and rollback all work.
    ///
    /// ```
    /// use throng_ecs::World;
    /// use throng_sim::Runner;
    ///
    /// let mut runner = Runner::without_hash(World::new(), 60);
    /// runner.world_mut().spawn((std::collections::HashSet::<u32>::new(),));
    /// runner.step(&mut ())?;
    /// assert_eq!(runner.tick(), 1);
    /// # Ok::<(), throng_ecs::StateError>(())
    /// ```
    pub fn without_hash(world: World, rate: u32) -> Self {
        Self::with_tick_result(world, rate, |_, _| Ok(NoHash))
    }
}

impl<H> Runner<H> {
    fn with_tick_result(
        mut world: World,
        rate: u32,
        tick_result: fn(&mut Self, &mut dyn Probe) -> Result<H, StateError>,
    ) -> Self {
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
            tick_result,
            parallel_threshold: 0,
            next_stage: Stage::Orders,
            skipped_commands: 0,
            ring: Ring::default(),
            subscriptions: Subscriptions::default(),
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

    /// Drops the orders of one player that wait for a tick, such as those that were predicted. Says how many.
    pub fn withdraw(&mut self, tick: u64, player: Player) -> usize {
        let orders = self.inbox.get_mut(&tick);
        orders.map_or(0, |orders| orders.extract_if(.., |it| it.player == player).count())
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
    ///
    /// The runner forgets its past: no [rollback](Self::roll_back) reaches behind the snapshot, and no tick after it
    /// counts as run again.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let time = (snapshot.resource::<Time>())
            .filter(|time| time.rate > 0 && time.tick <= Runner::LAST_TICK)
            .filter(|_| snapshot.resource::<Signals>().is_some())
            .ok_or_else(|| SnapshotError::Mismatch("it is not that of a runner".to_owned()))?;
        snapshot.restore(&mut self.world)?;
        self.abandon_tick();
        self.pacer.rate = time.rate;
        self.inbox.retain(|&tick, _| tick >= time.tick);
        self.ring.clear();
        self.subscriptions.tell(Message::Restored);
        Ok(())
    }

    /// Drops what is left of the last tick, once the world has been restored.
    pub(crate) fn abandon_tick(&mut self) {
        self.world.insert_resource(Orders::default());
        self.world.remove_resource::<TickHash>();
        self.schedule.subsystem.discard_commands();
        self.next_stage = Stage::Orders;
    }

    pub(crate) fn is_in_mid_tick(&self) -> bool {
        !matches!(self.next_stage, Stage::Orders | Stage::Network)
    }
}

impl<H> AsMut<Self> for Runner<H> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
