//! Types that count their living values, and whose every method can be made to panic.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use throng_ecs::__derive::{Buffer, Declaration, submit};
use throng_ecs::{Channel, Encode, Fragment, Relation, Resource};

/// How many more calls of [`may_panic`] return. It is negative when none is to panic.
pub static FUSE: AtomicI64 = AtomicI64::new(-1);
pub static LIVING: AtomicI64 = AtomicI64::new(0);

/// The payload of a planned panic.
pub struct Planned;

pub fn may_panic() {
    if FUSE.fetch_sub(1, Relaxed) == 0 {
        // This prints no message.
        resume_unwind(Box::new(Planned));
    }
}

/// It owns memory, so that valgrind sees a leak or a second drop too.
pub struct Counted(pub Vec<u8>);

impl Counted {
    pub fn new(bytes: Vec<u8>) -> Self {
        may_panic();
        LIVING.fetch_add(1, Relaxed);
        Self(bytes)
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self::new(self.0.clone())
    }
}

impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        may_panic();
        self.0 == other.0
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        LIVING.fetch_sub(1, Relaxed);
        may_panic();
    }
}

/// Buffers are declared by hand, as the derive's `items` and `from_items` cannot panic.
macro_rules! buffers {
    ($($name:ident $channel:ident;)*) => {$(
        #[derive(Clone, PartialEq)]
        pub struct $name(pub Counted);

        impl Buffer for $name {
            type Item = u8;

            fn items(&self) -> &[u8] {
                may_panic();
                &self.0.0
            }

            fn from_items(items: Vec<u8>) -> Self {
                Self(Counted::new(items))
            }
        }

        submit!(Declaration::buffer::<$name>(stringify!($name), Channel::$channel));
    )*};
}
buffers! {
    FirstRow Sim;
    SecondRow Sim;
    OfChunk Sim;
    OfGroup Sim;
    NetSide Net;
}

/// It has no encoding, so the store copies it with its `Clone`.
#[derive(Clone, PartialEq, Fragment)]
#[channel(local)]
pub struct LocalSide(pub Counted);

/// It is stored through its `Encode`.
#[derive(Clone, PartialEq, Fragment)]
#[channel(sim)]
pub struct Tale(pub Counted, pub bool);

#[derive(Encode, Relation)]
#[channel(sim)]
#[relation(many)]
pub struct Owes(pub Counted);

#[derive(Encode, Relation)]
#[channel(sim)]
#[relation(despawn_sources)]
pub struct Serves(pub Counted);

#[derive(Encode, Resource)]
#[channel(sim)]
pub struct Saved(pub Counted);

impl Encode for Counted {
    fn encode(&self, output: &mut Vec<u8>) {
        may_panic();
        self.0.encode(output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Some(Self::new(Vec::decode(input)?))
    }
}

/// An iterator that may panic at any call, and whose size hint is this number.
pub struct Unreliable<I>(pub I, pub usize);

impl<I: Iterator> Iterator for Unreliable<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        may_panic();
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        may_panic();
        (self.1, Some(self.1))
    }
}
