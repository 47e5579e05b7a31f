//! Restores the tables that are outside the blocks: pools, side tables and flags.

use super::{Image, Place, ValueList};
use crate::fragment::{FragmentId, Fragments};
use crate::store::{
    SideTable, Store, Table, TableVersion, Unloaded, Values, Version, Versions, decode_values,
};
use crate::{Channel, Entity};

/// The tables of an image whose versions differ from a world's, with their values decoded.
pub(super) struct TableLoad<'a> {
    changed: Vec<(FragmentId, Version, Content<'a>)>,
    /// By fragment and `Table::index`: whether the image has that table.
    is_listed: Vec<[bool; Table::COUNT]>,
}

enum Content<'a> {
    Pool(Place, Values),
    Side(&'a [Entity], Values),
    Flag(&'a [u64]),
}

impl<'a> TableLoad<'a> {
    /// `ids` has the world's fragment for each of the image's schemas.
    pub fn new(
        image: &'a Image,
        ids: &[FragmentId],
        types: &Fragments,
        current: &Versions,
    ) -> Result<Self, String> {
        let (data, saved, mut changed) = (&image.data, &image.versions, Vec::new());
        let mut is_listed = vec![[false; Table::COUNT]; current.by_name.len()];
        let mut differs = |schema: usize, table: Table, version: Version| {
            is_listed[ids[schema].index()][table.index()] = true;
            current.table(ids[schema], table).version != version
        };
        let decode =
            |list: &ValueList| decode_values(ids[list.schema], list.count, &list.bytes, types);
        for ((place, list), &version) in data.pools.iter().zip(&saved.pools) {
            if differs(list.schema, Table::Pool(*place), version) {
                changed.push((ids[list.schema], version, Content::Pool(*place, decode(list)?)));
            }
        }
        for ((owners, list), &version) in data.sides.iter().zip(&saved.sides) {
            if differs(list.schema, Table::Side, version) {
                changed.push((ids[list.schema], version, Content::Side(owners, decode(list)?)));
            }
        }
        for (flag, &version) in data.flags.iter().zip(&saved.flags) {
            if differs(flag.schema, Table::Flag, version) {
                changed.push((ids[flag.schema], version, Content::Flag(&flag.words)));
            }
        }
        Ok(Self { changed, is_listed })
    }

    /// Puts the tables in the store, and empties the saved ones that the image lacks. Returns those that it stamped.
    pub fn apply(
        self,
        store: &mut Store,
        versions: &mut Versions,
        types: &Fragments,
        unloaded: &mut Unloaded,
    ) -> Vec<(FragmentId, Table)> {
        let is_extra = |id: FragmentId, table: Table| {
            !self.is_listed[id.index()][table.index()]
                && types[id].channel != Some(Channel::Local)
                && versions.table(id, table).len > 0
        };
        let empty = |id: FragmentId| Values::new(&types[id].element, 0);
        let pools = store.pools.0.iter().filter(|it| is_extra(it.fragment, Table::Pool(it.place)));
        let sides = store.sides.0.iter().filter(|it| is_extra(it.fragment, Table::Side));
        let flags = store.flags.all.iter().filter(|it| is_extra(it.0, Table::Flag));
        let emptied = (pools.map(|it| (it.fragment, Content::Pool(it.place, empty(it.fragment)))))
            .chain(sides.map(|it| (it.fragment, Content::Side(&[], empty(it.fragment)))))
            .chain(flags.map(|it| (it.0, Content::Flag(&[]))));
        let mut changed = self.changed;
        changed.extend(emptied.map(|(id, content)| (id, Version::unique(), content)));
        if changed.iter().any(|(.., content)| matches!(content, Content::Pool(..))) {
            store.pools.forget_indices();
        }

        let load = |(id, version, content): (FragmentId, Version, Content<'_>)| {
            let (table, len) = content.put(id, store, types, unloaded);
            *versions.table_mut(id, table) = TableVersion { version, len, seen: 0 };
            (id, table)
        };
        changed.into_iter().map(load).collect()
    }
}

impl Content<'_> {
    /// Replaces a fragment's table. Returns which it was, and its new length.
    fn put(
        self,
        id: FragmentId,
        store: &mut Store,
        types: &Fragments,
        unloaded: &mut Unloaded,
    ) -> (Table, usize) {
        match self {
            Self::Pool(place, values) => {
                let len = values.len();
                store.stamp_loaded(&values);
                unloaded
                    .values
                    .push(std::mem::replace(store.pools.values(id, place, types), values));
                (Table::Pool(place), len)
            }
            Self::Side(owners, values) => {
                store.stamp_loaded(&values);
                let new = SideTable::new(id, owners.to_vec(), values);
                store.shape += 1;
                let now = *store.clock.get_mut();
                unloaded.sides.push(std::mem::replace(store.sides.table(id, types, now), new));
                (Table::Side, owners.len())
            }
            Self::Flag(words) => {
                // A file may have words of zero at the end, which do not count.
                (Table::Flag, store.load_flag(id, words).words().len())
            }
        }
    }
}
