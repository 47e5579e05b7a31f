//! A lock that never waits, and that lets writers of disjoint regions in together.
//!
//! # Layout
//!
//! A holder publishes its [`Claim`] in a free slot, and then reads all other slots. Both steps are sequentially
//! consistent, so of two holders at least one sees the other. Only if one of the two writes are their regions compared.
//! So a borrow costs one atomic exchange, however many archetypes it covers, and its end costs a plain store.
//!
//! When all slots are taken, claims go to a list behind a mutex, and `spilled` stands for them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

const SLOTS: usize = 7;

/// The values of one type that a borrow covers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Region {
    /// All of them.
    Whole,
    /// Those of the entities in one archetype.
    Archetype { local: bool, number: usize },
    /// Those of the entities that a query's plan matches.
    Plan { local: bool, shows_disabled: bool, number: u64 },
}

/// A region, and whether it is written. It is never 0, which marks a free slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Claim(u64);

impl Claim {
    const WRITE: u64 = 1;
    const LOCAL: u64 = 2;
    const SHOWS_DISABLED: u64 = 4;
    const ARCHETYPE: u64 = 8;
    const PLAN: u64 = 16;
    const WHOLE: u64 = Self::ARCHETYPE | Self::PLAN;
    const NUMBER_SHIFT: u32 = 5;
    /// The bits that the number of a plan may have.
    pub const NUMBER_BITS: u32 = u64::BITS - Self::NUMBER_SHIFT;

    #[inline]
    pub fn new(region: Region, write: bool) -> Self {
        let (bits, local, number) = match region {
            Region::Whole => (Self::WHOLE, false, 0),
            Region::Archetype { local, number } => (Self::ARCHETYPE, local, number as u64),
            Region::Plan { local, shows_disabled, number } => {
                (Self::PLAN | (u64::from(shows_disabled) * Self::SHOWS_DISABLED), local, number)
            }
        };
        let marks = (u64::from(local) * Self::LOCAL) | (u64::from(write) * Self::WRITE);
        Self(number << Self::NUMBER_SHIFT | bits | marks)
    }

    #[inline]
    pub fn whole(write: bool) -> Self {
        Self::new(Region::Whole, write)
    }

    #[inline]
    pub fn writing(self, write: bool) -> Self {
        Self(self.0 | (u64::from(write) * Self::WRITE))
    }

    /// Puts it in a slot, if that is free.
    #[inline]
    fn publish(self, slot: &AtomicU64) -> bool {
        slot.compare_exchange(0, self.0, SeqCst, Relaxed).is_ok()
    }

    pub fn shows_disabled(self) -> bool {
        self.0 & Self::SHOWS_DISABLED != 0
    }

    fn region(self) -> Region {
        let (local, number) = (self.0 & Self::LOCAL != 0, self.0 >> Self::NUMBER_SHIFT);
        match self.0 & Self::WHOLE {
            Self::ARCHETYPE => Region::Archetype { local, number: number as usize },
            Self::PLAN => Region::Plan { local, shows_disabled: self.shows_disabled(), number },
            _ => Region::Whole,
        }
    }

    #[inline]
    fn writes(self) -> bool {
        self.0 & Self::WRITE != 0
    }
}

/// Where a claim is published. It fits in three bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot(pub u8);

impl Slot {
    pub const FIRST: Self = Self(0);
    /// In the list.
    pub const SPILLED: Self = Self(SLOTS as u8);
}

#[derive(Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Lock {
    slots: [AtomicU64; SLOTS],
    /// Each claim that is in the list has all its bits in this.
    spilled: AtomicU64,
    /// Each distinct claim, and how many hold it.
    list: Mutex<Vec<(Claim, usize)>>,
}

impl Lock {
    /// Takes the lock until the guard is dropped. Panics if another claim conflicts, and names what is locked.
    #[inline]
    #[track_caller]
    pub fn guard(
        &self,
        claim: Claim,
        name: &str,
        overlaps: impl Fn(Region, Region) -> bool,
    ) -> Guard<'_> {
        let slot = match self.take_alone(claim) {
            true => Slot::FIRST,
            false => match self.take(claim, true, overlaps) {
                Ok(slot) => slot,
                Err(other) => conflict(name, other),
            },
        };
        Guard { lock: Some(self), slot, claim }
    }

    /// Takes the first slot, if the lock has no other holder.
    #[inline(always)]
    pub fn take_alone(&self, claim: Claim) -> bool {
        if !claim.publish(&self.slots[0]) {
            return false;
        }
        let others = self.slots[1..].iter().chain([&self.spilled]);
        let is_alone = others.fold(0, |any, slot| any | slot.load(SeqCst)) == 0;
        if !is_alone {
            self.slots[0].store(0, Release);
        }
        is_alone
    }

    #[inline]
    pub fn release(&self, slot: Slot, claim: Claim) {
        match self.slots.get(usize::from(slot.0)) {
            Some(slot) => slot.store(0, Release),
            None => self.unspill(claim),
        }
    }

    /// Publishes a claim, or returns one that conflicts. `overlaps` says whether two regions meet. Without `wants_slot`
    /// the claim goes straight to the list.
    #[cold]
    #[inline(never)]
    pub fn take(
        &self,
        claim: Claim,
        wants_slot: bool,
        overlaps: impl Fn(Region, Region) -> bool,
    ) -> Result<Slot, Claim> {
        let is_taken =
            |slot: &AtomicU64| wants_slot && slot.load(Relaxed) == 0 && claim.publish(slot);
        let slot = self.slots.iter().position(is_taken).map(|at| Slot(at as u8));
        let conflicts = |other: &Claim| {
            (claim.writes() || other.writes()) && overlaps(claim.region(), other.region())
        };
        let mut found = None;
        if slot.is_none() {
            let mut list = self.list();
            let may_conflict = claim.writes() || Claim(self.spilled.load(Relaxed)).writes();
            found = list.iter().take_while(|_| may_conflict).map(|it| it.0).find(conflicts);
            match list.iter_mut().rfind(|it| it.0 == claim) {
                Some((_, holders)) => *holders += 1,
                None => list.push((claim, 1)),
            }
            self.spilled.fetch_or(claim.0, SeqCst);
        } else if self.spilled.load(SeqCst) != 0 {
            found = self.list().iter().map(|it| it.0).find(conflicts);
        }
        let slot = slot.unwrap_or(Slot::SPILLED);
        let others = (0..).zip(&self.slots).filter(|(at, _)| *at != slot.0);
        let mut others = others.map(|(_, other)| Claim(other.load(SeqCst))).filter(|it| it.0 != 0);
        let Some(other) = found.or_else(|| others.find(conflicts)) else { return Ok(slot) };
        self.release(slot, claim);
        Err(other)
    }

    #[cold]
    fn unspill(&self, claim: Claim) {
        let mut list = self.list();
        let at = list.iter().rposition(|it| it.0 == claim).expect("the claim is held");
        list[at].1 -= 1;
        if list[at].1 == 0 {
            list.swap_remove(at);
        }
        if list.is_empty() {
            self.spilled.store(0, SeqCst);
        }
    }

    fn list(&self) -> MutexGuard<'_, Vec<(Claim, usize)>> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Releases a claim when it is dropped.
pub(crate) struct Guard<'w> {
    lock: Option<&'w Lock>,
    slot: Slot,
    claim: Claim,
}

impl Guard<'_> {
    /// The guard of something that needs none.
    #[inline]
    pub fn unlocked() -> Self {
        Self { lock: None, slot: Slot::FIRST, claim: Claim::whole(false) }
    }
}

impl Drop for Guard<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(lock) = self.lock {
            lock.release(self.slot, self.claim);
        }
    }
}

#[cold]
#[track_caller]
pub(crate) fn conflict(name: &str, other: Claim) -> ! {
    let how = if other.writes() { " mutably" } else { "" };
    panic!(
        "`{name}` is already borrowed{how}: drop the earlier query, lookup or `Ref` first, keep two queries apart with \
         `with` and `without`, or use `get_many_mut`"
    )
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicI32;

    use super::*;

    /// More threads than slots claim three regions. A count for each region shows who is inside.
    #[test]
    fn a_writer_is_always_alone_in_its_region() {
        const WRITER: i32 = 1000;
        let (lock, inside, admitted) =
            (Lock::default(), [0; 3].map(AtomicI32::new), AtomicI32::new(0));
        let work = |thread: usize| {
            for round in 0..2000 {
                let (number, write) =
                    ((thread + round) % 3, (thread * 7 + round).is_multiple_of(5));
                let claim = Claim::new(Region::Archetype { local: false, number }, write);
                let same = |_, other| matches!(other, Region::Archetype { number: it, .. } if it == number);
                let alone = lock.take_alone(claim).then_some(Slot::FIRST);
                let Some(slot) = alone.or_else(|| lock.take(claim, round % 4 > 0, same).ok())
                else {
                    continue;
                };
                let weight = if write { WRITER } else { 1 };
                let before = inside[number].fetch_add(weight, SeqCst);
                assert!(if write { before == 0 } else { before < WRITER });
                std::thread::yield_now();
                inside[number].fetch_sub(weight, SeqCst);
                admitted.fetch_add(1, Relaxed);
                lock.release(slot, claim);
            }
        };
        std::thread::scope(|scope| {
            (0..12).for_each(|thread| _ = scope.spawn(move || work(thread)))
        });
        assert!(admitted.load(Relaxed) > 100);
        assert!(
            lock.take(Claim::whole(true), true, |_, _| true).is_ok(),
            "every claim was released"
        );
    }
}
