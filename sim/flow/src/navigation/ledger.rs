//! The part of navigation that is simulation state.

use std::collections::{BTreeMap, BTreeSet};

use super::bytes::Code;
use super::goals::Goals;
use super::record::FieldRecord;
use super::schedule::Turns;
use super::tile::Tile;
use crate::Cell;

/// How many shared fields outlive [`Ledger::keep_only`], in case they are opened again.
const SPARE_FIELDS: usize = 8;
/// The low bits of an id are a slot. The rest tell a field from earlier ones in that slot.
const SLOT_BITS: u32 = 20;
/// Serial numbers run from 1 to this, so that neither all zeros nor all ones names a field.
const SERIALS: u32 = (u32::MAX >> SLOT_BITS) - 1;

/// The name of a field in a [`Ledger`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldId(u32);

impl FieldId {
    /// The id as a number, which is never 0 or `u32::MAX` for a field that was opened.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The id with this number. An id that names no field has no route anywhere.
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline]
    pub(super) fn slot(self) -> usize {
        (self.0 % (1 << SLOT_BITS)) as usize
    }
}

impl Code for FieldId {
    fn put(&self, output: &mut Vec<u8>) {
        self.0.put(output);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        u32::take(input).map(Self)
    }
}

/// Which fields are open, which of their tiles are ready, and what each was computed from.
///
/// With the costs, it decides every answer of a [`Navigator`](crate::Navigator). Hash it and put
/// it in snapshots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger {
    /// By slot.
    pub(super) records: Vec<Option<FieldRecord>>,
    pub(super) turns: Turns,
    serial: u32,
    /// The shared fields that are no longer in use, oldest first.
    spare: Vec<FieldId>,
    /// The shared fields by class, column and row. It follows from `records`, and is not encoded.
    shared: BTreeMap<(u8, u32, u32), FieldId>,
    /// The slots of `records` that are empty. It is not encoded either.
    free: BTreeSet<usize>,
}

impl Ledger {
    /// The field that leads each region to its cell nearest the goal. Equal classes and goals share a field.
    pub fn open(&mut self, class: u8, goal: Cell) -> FieldId {
        let known = self.shared.get(&(class, goal.x, goal.y)).copied();
        let id = known.unwrap_or_else(|| self.add(class, Goals::One(goal)));
        self.shared.insert((class, goal.x, goal.y), id);
        self.spare.retain(|&spare| spare != id);
        id
    }

    /// A field that is not shared, and has no goals until it is retargeted.
    pub fn open_moving(&mut self, class: u8) -> FieldId {
        self.add(class, Goals::None)
    }

    /// Turns a moving field toward the nearest of some cells, in any order and with any repeats.
    ///
    /// The old directions are used until new ones are ready, and the same cells again cause no work. A goal where the
    /// class does not fit counts as the nearest cell close by where it does. A region with no goal has no route. Shared
    /// fields cannot be retargeted.
    pub fn retarget(&mut self, field: FieldId, goals: &[Cell]) {
        let record = self.records.get_mut(field.slot()).and_then(Option::as_mut);
        let Some(record) = record.filter(|it| it.id == field && shared_key(it).is_none()) else {
            return;
        };
        let goals = Goals::many(goals);
        if goals == Goals::None || record.goals == Goals::None {
            *record = FieldRecord::new(field, record.class, goals);
        } else {
            record.next_goals = (goals != record.goals).then_some(goals);
        }
    }

    /// Drops all other fields, but for a few shared ones that a later `open` may want.
    pub fn keep_only(&mut self, fields: &[FieldId]) {
        let mut kept = fields.to_vec();
        kept.sort_unstable();
        let is_kept = |id: &FieldId| kept.binary_search(id).is_ok();
        self.spare.retain(|id| !is_kept(id));
        let released = self.shared.values().filter(|id| !is_kept(id) && !self.spare.contains(id));
        self.spare.extend(released.copied().collect::<Vec<_>>());
        self.spare.drain(..self.spare.len().saturating_sub(SPARE_FIELDS));
        for slot in &mut self.records {
            let dropped = slot.take_if(|it| !is_kept(&it.id) && !self.spare.contains(&it.id));
            if let Some(key) = dropped.as_ref().and_then(shared_key) {
                self.shared.remove(&key);
            }
        }
        let used = self.records.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.records.truncate(used);
        self.free = free_slots(&self.records);
    }

    /// Says that costs changed within a rectangle, corners included. Call it in the same tick as
    /// [`Navigator::set_cost`](crate::Navigator::set_cost).
    pub fn costs_changed(&mut self, low: Cell, high: Cell) {
        let (low, high) = (Tile::of(low), Tile::of(high));
        let is_touched =
            |tile: Tile| (low.x..=high.x).contains(&tile.x) && (low.y..=high.y).contains(&tile.y);
        for record in self.records.iter_mut().flatten() {
            // An opening anywhere can shorten any route.
            record.outdate();
            // A touched tile is computed again at the next sync, which is wasted on an idle one.
            record.drop_tiles(|request| is_touched(request.tile) && !request.is_in_use());
        }
        self.turns.interrupt();
    }

    /// Whether a search is under way, or a tile in use is more than one change behind. A change of costs that can wait
    /// should then wait.
    pub fn is_behind(&self) -> bool {
        self.turns.is_in_search() || self.records.iter().flatten().any(FieldRecord::is_behind)
    }

    /// Appends the ledger's bytes, which are the same on every platform.
    pub fn encode(&self, output: &mut Vec<u8>) {
        self.records.put(output);
        self.turns.put(output);
        self.serial.put(output);
        self.spare.put(output);
    }

    /// Reads a ledger from the front of `input`; `None` if the bytes are not one.
    pub fn decode(input: &mut &[u8]) -> Option<Self> {
        let records: Vec<Option<FieldRecord>> = Code::take(input)?;
        let (turns, (serial, spare)) = Code::take(input)?;
        let mut shared = BTreeMap::new();
        for (slot, record) in records.iter().enumerate() {
            let Some(record) = record else { continue };
            let is_repeat =
                shared_key(record).is_some_and(|key| shared.insert(key, record.id).is_some());
            let is_moving = !matches!(record.next_goals, Some(Goals::One(_) | Goals::None));
            if is_repeat || !is_moving || record.id.slot() != slot || !record.is_sorted() {
                return None;
            }
        }
        let ledger = Self { free: free_slots(&records), records, turns, serial, spare, shared };
        (ledger.spare.len() <= SPARE_FIELDS).then_some(ledger)
    }

    fn add(&mut self, class: u8, goals: Goals) -> FieldId {
        let slot = self.free.pop_first().unwrap_or(self.records.len());
        if slot >= 1 << SLOT_BITS {
            return FieldId(0);
        }
        self.serial = self.serial % SERIALS + 1;
        let id = FieldId(self.serial << SLOT_BITS | slot as u32);
        self.records.resize(self.records.len().max(slot + 1), None);
        self.records[slot] = Some(FieldRecord::new(id, class, goals));
        id
    }
}

fn free_slots(records: &[Option<FieldRecord>]) -> BTreeSet<usize> {
    (0..records.len()).filter(|&slot| records[slot].is_none()).collect()
}

fn shared_key(record: &FieldRecord) -> Option<(u8, u32, u32)> {
    record.goals.only().map(|goal| (record.class, goal.x, goal.y))
}
