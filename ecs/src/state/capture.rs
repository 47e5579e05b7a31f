//! Copies a world's state into an image. It copies only the parts whose versions differ.

use std::sync::Arc;

use super::{
    Archetype, ChunkImage, ChunkView, ColumnView, Form, Image, ResourceImage, State, ValueList,
};
use crate::store::{BlockVersions, FREE_PAGE, Table, Version};
use crate::{Channel, Entity, Schema, StateError, World};

impl Image {
    /// Copies a world's state over this one, in the same memory. An error or a panic of an `encode` leaves it empty.
    pub fn capture(&mut self, world: &World) -> Result<(), StateError> {
        let state = State::new(world, true)?;
        if let Some(entity) = state.store.ids.first_claimed() {
            return Err(StateError::Reserved(entity));
        }
        let (mut image, mut scratch) = (std::mem::take(self), Vec::new());
        let has_new_schemas = image.copy_schemas(&state);
        if has_new_schemas || image.versions.layout != state.layout() {
            image.copy_layout(&state);
        }
        image.copy_ids(&state);
        image.copy_chunks(&state, &mut scratch)?;
        image.copy_tables(&state, &mut scratch)?;
        image.copy_resources(&state)?;
        *self = image;
        Ok(())
    }

    /// Returns whether the schemas in use were others before.
    fn copy_schemas(&mut self, state: &State<'_>) -> bool {
        let (data, types) = (&mut self.data, &state.world.fragments);
        let is_defined = |schema: &&Arc<Schema>| matches!(schema.form(), Form::Defined(_));
        let unused = types.all().filter(|&id| !state.uses(id));
        data.unused.clear();
        data.unused.extend(unused.filter_map(|id| types[id].schema().filter(is_defined)).cloned());
        let are_new = !data.schemas.iter().map(Arc::as_ptr).eq(state.schemas().map(Arc::as_ptr));
        if are_new {
            data.schemas.clear();
            data.schemas.extend(state.schemas().cloned());
        }
        are_new
    }

    /// Lists the archetypes and their chunks. A chunk keeps the content that the chunk of its number had.
    fn copy_layout(&mut self, state: &State<'_>) {
        let (archetypes, saved) = (&mut self.data.archetypes, &mut self.versions);
        let current = &state.versions;
        let is_gone =
            |&&number: &&usize| current.blocks.get(number).is_none_or(BlockVersions::is_empty);
        saved.used.iter().filter(is_gone).for_each(|&number| saved.blocks[number].clear());
        saved.blocks.resize_with(
            current.layout.used.last().map_or(0, |last| last + 1),
            BlockVersions::default,
        );
        current.layout.used.clone_into(&mut saved.used);
        saved.layout = current.layout.version;

        // The chunks of each archetype whose list is not the same are taken out, and wait under their numbers.
        let mut waiting = Vec::new();
        let mut lists = state.archetypes().map(|(_, chunks)| chunks.map(|chunk| chunk.number));
        for Archetype { chunks, .. } in archetypes.iter_mut() {
            if !lists.next().is_some_and(|list| list.eq(chunks.iter().map(|chunk| chunk.number))) {
                waiting.resize_with(saved.blocks.len(), ChunkImage::default);
                for chunk in chunks.drain(..).filter(|chunk| chunk.number < saved.blocks.len()) {
                    let number = chunk.number;
                    waiting[number] = chunk;
                }
            }
        }
        archetypes.resize_with(state.archetypes().len(), Archetype::default);
        for (at, (members, chunks)) in state.archetypes().enumerate() {
            let archetype = &mut archetypes[at];
            archetype.members.clear();
            archetype.members.extend(members);
            for (position, ChunkView { number, .. }) in
                chunks.enumerate().skip(archetype.chunks.len())
            {
                (saved.blocks[number].archetype, saved.blocks[number].position) = (at, position);
                let kept = waiting.get_mut(number).map(std::mem::take).unwrap_or_default();
                archetype.chunks.push(ChunkImage { number, ..kept });
            }
        }
    }

    fn copy_ids(&mut self, state: &State<'_>) {
        (self.data.chunk_rows, self.data.indices) = (state.chunk_rows(), state.indices());
        self.entities = state.store.ids.living();
        let (saved, current) = (&mut self.versions.free, &state.versions.free);
        if saved.whole != current.whole {
            self.data.free.resize(state.free_ids().len(), Entity::NONE);
            let pages =
                self.data.free.chunks_mut(FREE_PAGE).zip(state.free_ids().chunks(FREE_PAGE));
            for (_, (to, from)) in pages.enumerate().filter(|&(at, _)| !saved.share(current, at)) {
                to.copy_from_slice(from);
            }
            saved.copy_from(current);
        }
    }

    fn copy_chunks(&mut self, state: &State<'_>, scratch: &mut Vec<u8>) -> Result<(), StateError> {
        for &number in &state.versions.layout.used {
            let (saved, current) =
                (&mut self.versions.blocks[number], &state.versions.blocks[number].versions);
            if saved.versions.whole == current.whole {
                continue;
            }
            let Archetype { members, chunks } = &mut self.data.archetypes[saved.archetype];
            let (image, chunk) = (&mut chunks[saved.position], state.chunk(number));
            if !saved.versions.share(current, 0) {
                chunk.entities().clone_into(&mut image.entities);
                image.columns.resize_with(current.parts.len() - 1, Vec::new);
            }
            for (at, bytes) in image.columns.iter_mut().enumerate() {
                let column = chunk.column(at);
                if column.is_tag() {
                    bytes.clear();
                } else if !saved.versions.share(current, 1 + at) {
                    let name = self.data.schemas[members[at].schema].name();
                    column.try_bytes(name, scratch)?.clone_into(bytes);
                }
            }
            saved.versions.copy_from(current);
        }
        Ok(())
    }

    /// Copies the pools, the side tables and the flags.
    fn copy_tables(&mut self, state: &State<'_>, scratch: &mut Vec<u8>) -> Result<(), StateError> {
        let (data, saved) = (&mut self.data, &mut self.versions);
        let is_new = |saved: &mut Version, schema: usize, table: Table| {
            let current = state.versions.table(state.fragments[schema], table).version;
            std::mem::replace(saved, current) != current
        };
        let mut copy = |from: ColumnView<'_>, to: &mut ValueList| {
            to.count = from.count();
            from.try_bytes(data.schemas[to.schema].name(), scratch)
                .map(|bytes| bytes.clone_into(&mut to.bytes))
        };

        let pools = state.pools();
        let slots = resized(&mut data.pools, &mut saved.pools, pools.len());
        for ((schema, place, values), ((own_place, list), saved)) in pools.into_iter().zip(slots) {
            (*own_place, list.schema) = (place, schema);
            if is_new(saved, schema, Table::Pool(place)) {
                copy(values, list)?;
            }
        }
        let slots = resized(&mut data.sides, &mut saved.sides, state.sides().len());
        for ((schema, entities, values), ((owners, list), saved)) in state.sides().zip(slots) {
            list.schema = schema;
            if is_new(saved, schema, Table::Side) {
                entities.clone_into(owners);
                copy(values, list)?;
            }
        }
        let slots = resized(&mut data.flags, &mut saved.flags, state.flags().len());
        for ((schema, words), (flag, saved)) in state.flags().zip(slots) {
            flag.schema = schema;
            if is_new(saved, schema, Table::Flag) {
                flag.words.clear();
                flag.words.extend(words);
            }
        }
        Ok(())
    }

    /// A resource has no stamp, so each is encoded every time, unless it is content.
    fn copy_resources(&mut self, state: &State<'_>) -> Result<(), StateError> {
        let blank = || ResourceImage::new(String::new(), Channel::Sim, Vec::new());
        self.data.resources.resize_with(state.resources().len(), blank);
        for (image, resource) in self.data.resources.iter_mut().zip(state.resources()) {
            resource.name.clone_into(&mut image.name);
            image.channel = resource.channel;
            image.content = resource.content_id().map(|id| (id, resource.codec));
            if image.content.is_none() {
                resource.try_encode(&mut image.fields, |_| true)?;
            }
        }
        Ok(())
    }
}

/// Gives an image's list of tables `count` entries, and pairs each with its version.
fn resized<'a, T: Default>(
    tables: &'a mut Vec<T>,
    versions: &'a mut Vec<Version>,
    count: usize,
) -> impl Iterator<Item = (&'a mut T, &'a mut Version)> {
    tables.resize_with(count, T::default);
    versions.resize(count, Version::EMPTY);
    tables.iter_mut().zip(versions)
}
