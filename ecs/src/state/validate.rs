//! Checks parts that came from outside, so that a restore can trust them.

use super::{Archetype, Form, Image, List, Parts, Place, values};
use crate::store::Ids;
use crate::{Channel, Schema, World};

/// Returns the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

impl Image {
    /// The most sorts of fragment that [`from_parts`](Self::from_parts) accepts.
    pub const MAX_FRAGMENTS: usize = 4096;

    /// The image of these parts, or else what is impossible about them.
    pub fn from_parts(mut parts: Parts) -> Result<Self, String> {
        let rows = parts.chunk_rows;
        require!((1..=World::MAX_CHUNK_ROWS).contains(&rows), "its chunks have {rows} rows");
        check_schemas(&parts)?;

        let pools = parts.pools.iter().map(|(place, list)| (list.schema, *place));
        require!(is_rising(pools), "its pools are out of order");
        for (place, list) in &parts.pools {
            check_list(&parts, list, Channel::Sim)?;
            let is_tag = parts.schemas[list.schema].size() == 0;
            let most = if is_tag { 1 } else { u32::MAX as usize };
            require!(*place != Place::Row && list.count <= most, "a pool is impossible");
        }
        require!(
            is_rising(parts.archetypes.iter().map(|it| &it.members)),
            "its archetypes are out of order"
        );
        parts.archetypes.iter().try_for_each(|archetype| check_archetype(&parts, archetype))?;

        let tables = parts.archetypes.iter_mut().flat_map(|archetype| &mut archetype.tables);
        tables.enumerate().for_each(|(number, table)| table.number = number);
        let blocks = parts.tables().map(|table| &table.entities[..]);
        let ids = Ids::rebuild(rows, parts.indices, &parts.free, blocks)?;
        check_what_is_kept_by_id(&parts, &ids)?;
        require!(
            is_rising(parts.resources.iter().map(|it| &it.name)),
            "its resources are out of order"
        );
        Ok(Self { parts, ids })
    }
}

fn check_schemas(parts: &Parts) -> Result<(), String> {
    let count = parts.schemas.len() + parts.unused.len();
    require!(
        count <= Image::MAX_FRAGMENTS,
        "it has {count} sorts of fragment; the limit is {}",
        Image::MAX_FRAGMENTS
    );
    let mut names: Vec<_> = parts.schemas.iter().chain(&parts.unused).map(|it| it.name()).collect();
    require!(names[..parts.schemas.len()].is_sorted(), "its fragments are out of order");
    names.sort_unstable();
    require!(is_rising(names.into_iter()), "it describes a fragment twice");
    for schema in parts.schemas.iter().chain(&parts.unused) {
        let mut fields: Vec<_> = schema.fields().iter().map(|field| field.name()).collect();
        fields.sort_unstable();
        let has_form = match schema.form() {
            Form::Plain => true,
            Form::Buffer => schema.size() > 0,
            Form::Defined(first) => {
                first.len() == schema.size() && fields.len() <= World::MAX_DEFINED_FIELDS
            }
        };
        let has_channel = matches!(schema.channel(), Channel::Sim | Channel::Net | Channel::Local);
        require!(
            has_form && has_channel && is_rising(fields.into_iter()),
            "the description of {:?} is impossible",
            schema.name()
        );
    }
    Ok(())
}

fn check_archetype(parts: &Parts, archetype: &Archetype) -> Result<(), String> {
    let Archetype { members, tables } = archetype;
    let mut sorts: Vec<_> =
        members.iter().map(|it| (it.schema, it.place.min(Place::Shared))).collect();
    sorts.sort_unstable();
    require!(
        members.is_sorted() && is_rising(sorts.into_iter()),
        "an archetype's fragments are out of order"
    );
    for member in members {
        schema(parts, member.schema, Channel::Sim)?;
        let pool =
            parts.pools.binary_search_by_key(&(member.schema, member.place), |(place, list)| {
                (list.schema, *place)
            });
        let values = if member.place == Place::Row {
            1
        } else {
            pool.map_or(0, |at| parts.pools[at].1.count)
        };
        require!(
            (member.value as usize) < values,
            "an archetype names a shared value that is missing"
        );
    }
    require!(!tables.is_empty(), "an archetype has no chunks");
    let stored = &members[..members.partition_point(|member| member.place <= Place::Chunk)];
    for (at, table) in tables.iter().enumerate() {
        let (rows, least) = (
            table.entities.len(),
            if at + 1 < tables.len() { parts.chunk_rows.div_ceil(2) } else { 1 },
        );
        require!((least..=parts.chunk_rows).contains(&rows), "a chunk has {rows} rows");
        require!(table.columns.len() == stored.len(), "a chunk has the wrong columns");
        for (member, column) in stored.iter().zip(&table.columns) {
            check_column(
                &parts.schemas[member.schema],
                column,
                if member.place == Place::Row { rows } else { 1 },
            )?;
        }
    }
    Ok(())
}

fn check_what_is_kept_by_id(parts: &Parts, ids: &Ids) -> Result<(), String> {
    require!(
        is_rising(parts.sides.iter().map(|(_, list)| list.schema)),
        "its net fragments are out of order"
    );
    for (owners, list) in &parts.sides {
        check_list(parts, list, Channel::Net)?;
        let mut sorted = owners.clone();
        sorted.sort_unstable();
        let are_alive = owners.iter().all(|&owner| ids.locate(owner).is_some());
        require!(
            owners.len() == list.count && are_alive && is_rising(sorted.into_iter()),
            "a net fragment has the wrong owners"
        );
    }
    require!(is_rising(parts.flags.iter().map(|flag| flag.schema)), "its flags are out of order");
    for flag in &parts.flags {
        schema(parts, flag.schema, Channel::Sim)
            .or_else(|_| schema(parts, flag.schema, Channel::Net))?;
        require!(
            (0..64 * flag.words.len())
                .all(|index| !flag.is_on(index) || ids.generation(index) != 0),
            "a flag is on for a dead entity"
        );
    }
    Ok(())
}

fn check_list(parts: &Parts, list: &List, channel: Channel) -> Result<(), String> {
    check_column(schema(parts, list.schema, channel)?, &list.bytes, list.count)
}

fn check_column(schema: &Schema, column: &[u8], count: usize) -> Result<(), String> {
    let fits = if schema.is_buffer() {
        let whole =
            values(schema, column, count).take_while(|items| items.len() % schema.size() == 0);
        whole.fold((0, 0), |(count, bytes), items| (count + 1, bytes + 8 + items.len()))
            == (count, column.len())
    } else {
        count.checked_mul(schema.size()) == Some(column.len())
    };
    require!(fits, "a column of {:?} does not hold {count} values", schema.name());
    Ok(())
}

fn schema(parts: &Parts, position: usize, channel: Channel) -> Result<&Schema, String> {
    let schema = parts.schemas.get(position).filter(|schema| schema.channel() == channel);
    schema
        .map(|schema| &**schema)
        .ok_or_else(|| format!("it uses fragment {position}, which it does not describe"))
}

fn is_rising(values: impl Iterator<Item: Ord>) -> bool {
    values.is_sorted_by(|a, b| a < b)
}
