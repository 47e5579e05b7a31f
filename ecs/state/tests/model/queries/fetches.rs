//! Query types, each with what it does to an entity of the world and to a record of the model.

use throng_ecs::{Fetch, Or, Shared};

use crate::naive::Record;
use crate::types::*;

/// What a walk flips in each value that it borrows mutably.
#[derive(Clone, Copy)]
pub struct Keys {
    pub shared: u8,
    pub local: u8,
}

/// A number for each term that an entity has.
pub type Seen = [Option<u8>; 3];

pub trait Visit: Fetch {
    fn visit(item: Self::Item<'_>, keys: Keys) -> Seen;

    fn visit_slices(slices: Self::Slices<'_>, len: usize, keys: Keys) -> Vec<Seen>;

    /// `None` if it does not match.
    fn visit_record(record: &mut Record, keys: Keys) -> Option<Seen>;
}

fn flip(value: Option<&mut u8>, key: u8) -> Option<u8> {
    value.map(|value| std::mem::replace(value, *value ^ key))
}

fn length(text: Option<&String>) -> Option<u8> {
    text.map(|it| it.len() as u8)
}

/// Implements [`Visit`] from three closures. `$row` makes the item of one row from the slices.
macro_rules! visit {
    ($type:ty, $keys:ident, |$item:pat_param| $seen:expr, |$slices:pat_param, $at:ident| $row:expr,
     |$record:ident| $expected:expr) => {
        impl Visit for $type {
            fn visit($item: Self::Item<'_>, $keys: Keys) -> Seen {
                $seen
            }

            fn visit_slices($slices: Self::Slices<'_>, len: usize, keys: Keys) -> Vec<Seen> {
                (0..len).map(|$at| Self::visit($row, keys)).collect()
            }

            fn visit_record($record: &mut Record, $keys: Keys) -> Option<Seen> {
                $expected
            }
        }
    };
}

pub type Column = &'static mut Small;
visit!(
    Column,
    keys,
    |small| [flip(Some(&mut small.0), keys.shared), None, None],
    |smalls, at| &mut smalls[at],
    |it| Some([Some(flip(it.small.as_mut(), keys.shared)?), None, None])
);

pub type Joined = (&'static mut Ping, &'static Small, Option<&'static Memo>);
visit!(
    Joined,
    keys,
    |(ping, small, memo)| [
        flip(Some(&mut ping.0), keys.shared),
        Some(small.0),
        length(memo.map(|it| &it.0))
    ],
    |(pings, smalls, memos), at| (&mut pings[at], &smalls[at], memos.map(|it| &it[at])),
    |it| (it.ping.is_some() && it.small.is_some()).then(|| [
        flip(it.ping.as_mut(), keys.shared),
        it.small,
        length(it.memo.as_ref())
    ])
);

pub type Either = Or<(&'static Name, (&'static mut Small, &'static Memo))>;
visit!(
    Either,
    keys,
    |(name, both)| {
        let (small, memo) = both.map(|(small, memo)| (&mut small.0, &memo.0)).unzip();
        [length(name.map(|it| &it.0)), flip(small, keys.shared), length(memo)]
    },
    |(names, mut both), at| (
        names.map(|it| &it[at]),
        both.as_mut().map(|it| (&mut it.0[at], &it.1[at]))
    ),
    |it| {
        let (small, memo) = it.small.as_mut().zip(it.memo.as_ref()).unzip();
        (it.name.is_some() || small.is_some())
            .then(|| [length(it.name.as_ref()), flip(small, keys.shared), length(memo)])
    }
);

#[derive(Fetch)]
pub struct Derived<'a> {
    name: &'a Name,
    small: Option<&'a mut Small>,
    ping: Option<&'a Ping>,
}
visit!(
    Derived<'static>,
    keys,
    |it| [
        length(Some(&it.name.0)),
        flip(it.small.map(|it| &mut it.0), keys.shared),
        it.ping.map(|it| it.0)
    ],
    |(names, mut smalls, pings), at| Derived {
        name: &names[at],
        small: smalls.as_mut().map(|it| &mut it[at]),
        ping: pings.map(|it| &it[at]),
    },
    |it| Some([Some(length(it.name.as_ref())?), flip(it.small.as_mut(), keys.shared), it.ping])
);

pub type Noted = (&'static mut Note, Option<Shared<Fixed>>);
visit!(
    Noted,
    keys,
    |(note, fixed)| [flip(Some(&mut note.0), keys.local), fixed.map(|it| it.0), None],
    |(notes, fixed), at| (&mut notes[at], fixed),
    |it| Some([Some(flip(it.note.as_mut(), keys.local)?), it.fixed, None])
);

pub type MaybeNoted = (&'static Small, Option<&'static mut Note>);
visit!(
    MaybeNoted,
    keys,
    |(small, note)| [Some(small.0), flip(note.map(|it| &mut it.0), keys.local), None],
    |(smalls, mut notes), at| (&smalls[at], notes.as_mut().map(|it| &mut it[at])),
    |it| Some([Some(it.small?), flip(it.note.as_mut(), keys.local), None])
);

pub type AnySide = Or<(&'static mut Note, &'static Ping, &'static Memo)>;
visit!(
    AnySide,
    keys,
    |(note, ping, memo)| [
        flip(note.map(|it| &mut it.0), keys.local),
        ping.map(|it| it.0),
        length(memo.map(|it| &it.0))
    ],
    |(mut notes, pings, memos), at| (
        notes.as_mut().map(|it| &mut it[at]),
        pings.map(|it| &it[at]),
        memos.map(|it| &it[at])
    ),
    |it| Some([flip(it.note.as_mut(), keys.local), it.ping, length(it.memo.as_ref())])
        .filter(|it| *it != [None; 3])
);
