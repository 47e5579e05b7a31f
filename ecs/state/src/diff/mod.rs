//! What differs between two snapshots, by name. It needs none of their types.

mod rows;
mod values;

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::sync::Arc;

use bytemuck::Pod;
use rows::Pairing;
use throng_ecs::state::{EncodedField, Image, ImageData, Place};
use throng_ecs::{Entity, Field, Schema};
use values::{Index, Key, Storage, Value};

use crate::{Digest, leaves};

/// No more entities are compared once there are this many differences.
const MAX_DIFFERENCES: usize = 1_000_000;

/// One value that two snapshots disagree on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity that has the value; `None` for a resource, or for the world's own bookkeeping.
    pub entity: Option<Entity>,
    /// The stable name of the fragment or resource; empty if a whole entity is missing.
    pub fragment: String,
    /// The field; empty if a whole fragment or resource is missing.
    pub field: String,
    /// The value in each snapshot, as text.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(entity) = self.entity {
            write!(formatter, "entity {entity:?}: ")?;
        }
        if !self.fragment.is_empty() {
            let dot = if self.field.is_empty() { "" } else { "." };
            write!(formatter, "{}{dot}", self.fragment.escape_debug())?;
            // A path can have quoted keys, which are escaped already.
            for character in self.field.chars() {
                match character {
                    '"' | '\'' | '\\' => formatter.write_char(character)?,
                    _ => write!(formatter, "{}", character.escape_debug())?,
                }
            }
            formatter.write_str(": ")?;
        }
        write!(formatter, "{} != {}", self.values[0], self.values[1])
    }
}

pub fn between(a: &Image, b: &Image) -> Vec<Difference> {
    let pairing = Pairing::new(Index::pair([a, b]));
    let mut report = Report::new(&pairing.sides);
    let ([ours, theirs], mut found) = (pairing.unsettled(), [Vec::new(), Vec::new()]);
    for (entity, pair) in join(&ours, &theirs) {
        report.entity = Some(entity);
        match pair {
            _ if report.all.len() >= MAX_DIFFERENCES => break,
            [Some(&a), Some(&b)] => {
                pairing.sides[0].values_of(entity, a, &mut found[0]);
                pairing.sides[1].values_of(entity, b, &mut found[1]);
                report.fragments(&found);
            }
            missing => report.presence("", "", missing),
        }
    }
    report.entity = None;
    report.resources(a.data(), b.data());
    report.fragments(&pairing.sides.each_ref().map(Index::all_pooled));
    report.bookkeeping([a, b]);
    report.all
}

/// Pairs up two lists that are sorted by key.
fn join<'a, K: Ord + Copy, V>(
    a: &'a [(K, V)],
    b: &'a [(K, V)],
) -> impl Iterator<Item = (K, [Option<&'a V>; 2])> {
    let mut lists = [a, b].map(|list| list.iter().peekable());
    std::iter::from_fn(move || {
        let key = lists.iter_mut().filter_map(|list| Some(list.peek()?.0)).min()?;
        Some((key, lists.each_mut().map(|list| list.next_if(|it| it.0 == key).map(|it| &it.1))))
    })
}

struct Report<'r, 'a> {
    sides: &'r [Index<'a>; 2],
    /// By schema of the first snapshot: its fields in the order of their names, once it has differed.
    sorted_fields: Vec<Vec<&'a Field>>,
    entity: Option<Entity>,
    all: Vec<Difference>,
}

impl<'r, 'a> Report<'r, 'a> {
    fn new(sides: &'r [Index<'a>; 2]) -> Self {
        let sorted_fields = vec![Vec::new(); sides[0].ranks.len()];
        Self { sides, sorted_fields, entity: None, all: Vec::new() }
    }

    fn add(&mut self, fragment: &str, field: &str, values: [String; 2]) {
        let [fragment, field] = [fragment, field].map(str::to_owned);
        self.all.push(Difference { entity: self.entity, fragment, field, values });
    }

    fn presence<T>(&mut self, fragment: &str, field: &str, pair: [Option<T>; 2]) {
        let values = pair.map(|it| if it.is_some() { "present" } else { "absent" }.into());
        self.add(fragment, field, values);
    }

    fn fragments(&mut self, [a, b]: &[Vec<(Key, Value<'a>)>; 2]) {
        let [ours, theirs] = self.sides;
        for ((_, storage, number), pair) in join(a, b) {
            if let [Some(a), Some(b)] = pair
                && (storage == Storage::Flag || (ours.is_common[a.0] && are_equal(a.1, b.1)))
            {
                continue;
            }
            let schema =
                pair[0].map(|it| ours.schema(it.0)).or(pair[1].map(|it| theirs.schema(it.0)));
            let name = schema.expect("one of the two has it").name();
            let label: Cow<'_, str> = match (storage, number) {
                (Storage::Own, _) => name.into(),
                (_, 0) => format!("{name}{}", storage.suffix()).into(),
                _ => format!("{name}{} #{number}", storage.suffix()).into(),
            };
            let [Some(&a), Some(&b)] = pair else {
                self.presence(&label, "", pair);
                continue;
            };
            let pair = [(ours.schema(a.0), a.1), (theirs.schema(b.0), b.1)];
            if pair.iter().any(|(schema, _)| schema.is_encoded()) {
                let leaves = leaves::of_fragment(pair);
                leaves.into_iter().for_each(|(path, texts)| self.add(&label, &path, texts));
            } else if ours.is_common[a.0] && !pair[0].0.is_buffer() {
                self.plain_values(&label, a.0, [a.1, b.1]);
            } else {
                self.values_by_name(&label, pair);
            }
        }
    }

    /// Compares two plain values that both have this schema of the first snapshot.
    fn plain_values(&mut self, label: &str, schema: usize, [a, b]: [&[u8]; 2]) {
        let mut fields = std::mem::take(&mut self.sorted_fields[schema]);
        if fields.is_empty() {
            fields.extend(self.sides[0].schema(schema).fields());
            fields.sort_by_key(|field| field.name());
        }
        fields.iter().for_each(|field| self.field(label, field.name(), [(field, a), (field, b)]));
        self.sorted_fields[schema] = fields;
    }

    /// Compares two buffers, or two plain values whose fields differ.
    fn values_by_name(&mut self, label: &str, pair: [(&Arc<Schema>, &[u8]); 2]) {
        let [a, b] = pair.map(|(schema, bytes)| {
            let mut fields = Vec::new();
            for (item, bytes) in bytes.chunks(schema.size().max(1)).enumerate() {
                let item = schema.is_buffer().then_some(item);
                fields.extend(schema.fields().iter().map(|it| ((item, it.name()), (it, bytes))));
            }
            fields.sort_by_key(|(key, _)| *key);
            fields
        });
        let text = |(field, bytes): &(&Field, &[u8])| field.read(bytes).to_string();
        for ((item, name), pair) in join(&a, &b) {
            let name = item.map_or(name.to_owned(), |item| format!("{item}.{name}"));
            match pair {
                [Some(a), Some(b)] => self.field(label, &name, [*a, *b]),
                missing => {
                    self.add(label, &name, missing.map(|it| it.map_or("absent".into(), text)))
                }
            }
        }
    }

    fn field(&mut self, label: &str, name: &str, pair: [(&Field, &[u8]); 2]) {
        let [a, b] = pair.map(|(field, bytes)| (field.scalar(), &bytes[field.bytes()]));
        if a != b {
            let text = pair.map(|(field, bytes)| field.read(bytes).to_string());
            // Two NaNs, or one number in two types, print alike.
            let exact = || [a, b].map(|(scalar, bytes)| format!("{} {bytes:02x?}", scalar.name()));
            self.add(label, name, if text[0] == text[1] { exact() } else { text });
        }
    }

    fn resources(&mut self, a: &ImageData, b: &ImageData) {
        let [a, b] =
            [a, b].map(|data| Vec::from_iter(data.resources.iter().map(|it| (&*it.name, it))));
        for (name, pair) in join(&a, &b) {
            let [Some(a), Some(b)] = pair else {
                self.presence(name, "", pair);
                continue;
            };
            if a.shares_content(b) {
                continue;
            }
            let encoded = [a.fields(), b.fields()];
            let [a, b] = encoded.each_ref().map(|fields| {
                let mut fields: Vec<_> = fields.iter().map(|it| (&*it.name, it)).collect();
                fields.retain(|(name, _)| EncodedField::is_hashed(name));
                fields.sort_by_key(|(name, _)| *name);
                fields
            });
            for (field, pair) in join(&a, &b) {
                match pair {
                    [Some(a), Some(b)] if a == b => {}
                    [Some(a), Some(b)] => {
                        let leaves = leaves::of_resource_field([a, b]);
                        leaves.into_iter().for_each(|(path, texts)| self.add(name, &path, texts));
                    }
                    missing => self.presence(name, field, missing),
                }
            }
        }
    }

    /// Compares the ids and the order of rows. Only the first difference in each list is reported.
    fn bookkeeping(&mut self, images: [&Image; 2]) {
        let both = images.map(Image::data);
        self.list("chunk_rows", both.map(|data| [data.chunk_rows]));
        self.list("indices", both.map(|data| [data.indices]));
        if images[0].free_version() != images[1].free_version() {
            self.list("free_ids", both.map(|data| &data.free));
        }
        if let Some((at, entities)) = first_different_row(images) {
            self.item("walk_order", at, images.map(Image::entities), entities);
        }
        let lengths = |data: &ImageData| Vec::from_iter(data.chunks().map(|it| it.entities.len()));
        self.list("chunk_lengths", both.map(lengths));
        let groups = |data: &ImageData| {
            let members = data.archetypes.iter().flat_map(|it| &it.members);
            Vec::from_iter(members.filter(|it| it.place != Place::Row).map(|it| it.value))
        };
        self.list("groups", both.map(groups));
    }

    fn list<T: Pod + fmt::Debug>(&mut self, name: &str, lists: [impl AsRef<[T]>; 2]) {
        let lists = lists.each_ref().map(AsRef::as_ref);
        if let Some(at) = first_difference(lists[0], lists[1]) {
            self.item(name, at, lists.map(<[T]>::len), lists.map(|list| list.get(at)));
        }
    }

    /// Reports the items at one position of two lists that have these lengths.
    fn item<T: fmt::Debug>(
        &mut self,
        name: &str,
        at: usize,
        lengths: [usize; 2],
        items: [Option<T>; 2],
    ) {
        let name = if lengths == [1, 1] { name.to_owned() } else { format!("{name}.{at}") };
        let texts = items.map(|item| item.map_or("absent".into(), |it| format!("{it:?}")));
        self.add(Digest::WORLD, &name, texts);
    }
}

/// The first position in iteration order that has different entities, and those entities.
fn first_different_row(images: [&Image; 2]) -> Option<(usize, [Option<Entity>; 2])> {
    let (mut chunks, mut rest, mut at) = (images.map(|it| it.data().chunks()), [&[][..]; 2], 0);
    loop {
        let started = [0, 1].map(|side| {
            let chunk = rest[side].is_empty().then(|| chunks[side].next()).flatten()?;
            rest[side] = &chunk.entities;
            Some((chunk.number, images[side].chunk_versions(chunk)[0]))
        });
        let common = rest[0].len().min(rest[1].len());
        if common == 0 {
            return (rest[0].len() != rest[1].len())
                .then(|| (at, rest.map(|it| it.first().copied())));
        }
        let is_known = started[0].is_some() && started[0] == started[1];
        if !is_known && let Some(row) = first_difference(&rest[0][..common], &rest[1][..common]) {
            return Some((at + row, rest.map(|it| Some(it[row]))));
        }
        (rest, at) = (rest.map(|it| &it[common..]), at + common);
    }
}

/// The first position at which two lists have different bytes, or only one has an item.
fn first_difference<T: Pod>(a: &[T], b: &[T]) -> Option<usize> {
    const BYTES_IN_RUN: usize = 1024;
    let common = a.len().min(b.len());
    let [ours, theirs] = [a, b].map(|list| bytemuck::cast_slice::<T, u8>(&list[..common]));
    let mut runs = ours.chunks(BYTES_IN_RUN).zip(theirs.chunks(BYTES_IN_RUN));
    let Some(run) = runs.position(|(a, b)| a != b) else {
        return (a.len() != b.len()).then_some(common);
    };
    (run * BYTES_IN_RUN..ours.len())
        .find(|&at| ours[at] != theirs[at])
        .map(|at| at / size_of::<T>())
}

/// Short lists are compared without a call of `memcmp`, which is slowest of all on the empty list of a tag.
#[inline]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    const SHORT: usize = 32;
    if a.len() > SHORT || a.len() != b.len() {
        return a == b;
    }
    let ((ours, our_rest), (theirs, their_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    ours.iter().zip(theirs).all(|(a, b)| a == b) && our_rest.iter().eq(their_rest)
}
