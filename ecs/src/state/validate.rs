//! Checks data that came from outside, so that a restore can trust it.

use super::{Archetype, Form, Image, ImageData, Part, Place, ValueList, values};
use crate::store::Ids;
use crate::{Channel, Entity, Schema, World};

/// Returns the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

impl Image {
    /// The most sorts of fragment that [`from_data`](Self::from_data) accepts.
    pub const MAX_FRAGMENTS: usize = 4096;

    /// The image of this data. The error says what is inconsistent in it.
    pub fn from_data(mut data: ImageData) -> Result<Self, String> {
        let rows = data.chunk_rows;
        require!((1..=World::MAX_CHUNK_ROWS).contains(&rows), "its chunks have {rows} rows");
        check_schemas(&data)?;

        let pools = data.pools.iter().map(|(place, list)| (list.schema, *place));
        require!(is_rising(pools), "its pools are out of order");
        for (place, list) in &data.pools {
            check_list(&data, list, Channel::Sim)?;
            let is_tag = data.schemas[list.schema].is_tag();
            let most = if is_tag { 1 } else { u32::MAX as usize };
            require!(*place != Place::Row && list.count <= most, "a pool is impossible");
        }
        let archetypes = data.archetypes.iter().map(|it| &it.members);
        require!(is_rising(archetypes), "its archetypes are out of order");
        data.archetypes.iter().try_for_each(|archetype| check_archetype(&data, archetype))?;

        let chunks = data.archetypes.iter_mut().flat_map(|archetype| &mut archetype.chunks);
        chunks.enumerate().for_each(|(number, chunk)| chunk.number = number);
        let blocks = data.chunks().map(|chunk| &chunk.entities[..]);
        let ids = Ids::rebuild(rows, data.indices, &data.free, blocks)?;
        check_flags_and_sides(&data, &ids)?;
        let resources = data.resources.iter().map(|it| &it.name);
        require!(is_rising(resources), "its resources are out of order");
        data.check_encoded_values()?;
        Ok(Self::new(data, ids))
    }
}

impl ImageData {
    /// Checks each value that has a type tree against it. The rest of the data must be consistent.
    pub fn check_encoded_values(&self) -> Result<(), String> {
        let check = |schema: usize, column: &[u8], owners: &[Entity]| {
            let schema = &self.schemas[schema];
            let Some(tree) = schema.tree() else { return Ok(()) };
            values(schema, column, usize::MAX).enumerate().try_for_each(|(row, value)| {
                let Err(fault) = Part::new(tree, value) else { return Ok(()) };
                let owner = owners.get(row).map(|it| format!("entity {it:?}: "));
                Err(owner.unwrap_or_default() + &fault.about(schema.name()))
            })
        };
        for Archetype { members, chunks } in &self.archetypes {
            for chunk in chunks {
                for (member, column) in members.iter().zip(&chunk.columns) {
                    check(member.schema, column, &chunk.entities)?;
                }
            }
        }
        self.pools.iter().try_for_each(|(_, list)| check(list.schema, &list.bytes, &[]))?;
        self.sides.iter().try_for_each(|(owners, list)| check(list.schema, &list.bytes, owners))?;
        for resource in &self.resources {
            for field in resource.try_fields().map_err(|error| error.to_string())?.iter() {
                // A restore checks a field that is too deep for a `Part`, as it decodes it.
                if let Some(Err(fault)) = field.tree.as_ref().map(|it| Part::new(it, &field.bytes))
                    && !fault.is_too_deep()
                {
                    return Err(fault.about(&format!("{}.{}", resource.name, field.name)));
                }
            }
        }
        Ok(())
    }
}

fn check_schemas(data: &ImageData) -> Result<(), String> {
    let count = data.schemas.len() + data.unused.len();
    let limit = Image::MAX_FRAGMENTS;
    require!(count <= limit, "it has {count} sorts of fragment; the limit is {limit}");
    let mut names: Vec<_> = data.schemas.iter().chain(&data.unused).map(|it| it.name()).collect();
    require!(names[..data.schemas.len()].is_sorted(), "its fragments are out of order");
    names.sort_unstable();
    require!(is_rising(names), "it describes a fragment twice");
    data.schemas.iter().chain(&data.unused).try_for_each(|schema| check_schema(schema))
}

/// Checks the description of one fragment.
pub fn check_schema(schema: &Schema) -> Result<(), String> {
    let mut fields: Vec<_> = schema.fields().iter().map(|field| field.name()).collect();
    fields.sort_unstable();
    let has_form = match schema.form() {
        Form::Plain => true,
        Form::Encoded(_) => fields.is_empty(),
        Form::Buffer => schema.size() > 0,
        Form::Defined(first) => {
            first.len() == schema.size() && fields.len() <= World::MAX_DEFINED_FIELDS
        }
    };
    let has_channel = matches!(schema.channel(), Channel::Sim | Channel::Net | Channel::Local);
    let is_valid = has_form && has_channel && is_rising(fields);
    require!(is_valid, "the description of {:?} is impossible", schema.name());
    Ok(())
}

fn check_archetype(data: &ImageData, archetype: &Archetype) -> Result<(), String> {
    let Archetype { members, chunks } = archetype;
    let mut sorts: Vec<_> =
        members.iter().map(|it| (it.schema, it.place.min(Place::Shared))).collect();
    sorts.sort_unstable();
    require!(members.is_sorted() && is_rising(sorts), "an archetype's fragments are out of order");
    for member in members {
        schema(data, member.schema, Channel::Sim)?;
        let key = (member.schema, member.place);
        let pool = data.pools.binary_search_by_key(&key, |(place, list)| (list.schema, *place));
        let pooled = pool.map_or(0, |at| data.pools[at].1.count);
        let count = if member.place == Place::Row { 1 } else { pooled };
        let exists = (member.value as usize) < count;
        require!(exists, "an archetype names a shared value that is missing");
    }
    require!(!chunks.is_empty(), "an archetype has no chunks");
    let stored = &members[..members.partition_point(|member| member.place <= Place::Chunk)];
    for (at, chunk) in chunks.iter().enumerate() {
        let rows = chunk.entities.len();
        let least = if at + 1 < chunks.len() { data.chunk_rows.div_ceil(2) } else { 1 };
        require!((least..=data.chunk_rows).contains(&rows), "a chunk has {rows} rows");
        require!(chunk.columns.len() == stored.len(), "a chunk has the wrong columns");
        for (member, column) in stored.iter().zip(&chunk.columns) {
            let count = if member.place == Place::Row { rows } else { 1 };
            check_column(&data.schemas[member.schema], column, count)?;
        }
    }
    Ok(())
}

fn check_flags_and_sides(data: &ImageData, ids: &Ids) -> Result<(), String> {
    let sides = data.sides.iter().map(|(_, list)| list.schema);
    require!(is_rising(sides), "its net fragments are out of order");
    for (owners, list) in &data.sides {
        check_list(data, list, Channel::Net)?;
        let mut sorted = owners.clone();
        sorted.sort_unstable();
        let are_alive = owners.iter().all(|&owner| ids.locate(owner).is_some());
        let are_valid = owners.len() == list.count && are_alive && is_rising(sorted);
        require!(are_valid, "a net fragment has the wrong owners");
    }
    require!(is_rising(data.flags.iter().map(|flag| flag.schema)), "its flags are out of order");
    for flag in &data.flags {
        schema(data, flag.schema, Channel::Sim)
            .or_else(|_| schema(data, flag.schema, Channel::Net))?;
        let mut on = (0..64 * flag.words.len()).filter(|&index| flag.is_on(index));
        require!(on.all(|index| ids.generation(index) != 0), "a flag is on for a dead entity");
    }
    Ok(())
}

fn check_list(data: &ImageData, list: &ValueList, channel: Channel) -> Result<(), String> {
    check_column(schema(data, list.schema, channel)?, &list.bytes, list.count)
}

fn check_column(schema: &Schema, column: &[u8], count: usize) -> Result<(), String> {
    let fits = if schema.is_buffer() || schema.is_encoded() {
        let item_size = schema.size().max(1);
        let whole = values(schema, column, count).take_while(|items| items.len() % item_size == 0);
        whole.fold((0, 0), |(count, bytes), items| (count + 1, bytes + 8 + items.len()))
            == (count, column.len())
    } else {
        count.checked_mul(schema.size()) == Some(column.len())
    };
    require!(fits, "a column of {:?} does not hold {count} values", schema.name());
    Ok(())
}

fn schema(data: &ImageData, position: usize, channel: Channel) -> Result<&Schema, String> {
    match data.schemas.get(position) {
        Some(schema) if schema.channel() == channel => Ok(schema),
        _ => Err(format!("it uses fragment {position}, which it does not describe")),
    }
}

fn is_rising(values: impl IntoIterator<Item: Ord>) -> bool {
    values.into_iter().is_sorted_by(|a, b| a < b)
}
