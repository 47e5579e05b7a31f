//! What differs between two snapshots, by name. It needs none of their types.

use std::collections::BTreeMap;
use std::fmt;

use throng_ecs::state::{self, Archetype, EncodedField, ImageData, MemberImage, Place, ValueList};
use throng_ecs::{Entity, Field, Schema};

use crate::Digest;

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
            let [fragment, field] = [&self.fragment, &self.field].map(|it| it.escape_debug());
            write!(formatter, "{fragment}{dot}{field}: ")?;
        }
        write!(formatter, "{} != {}", self.values[0], self.values[1])
    }
}

pub fn between(a: &ImageData, b: &ImageData) -> Vec<Difference> {
    let mut report = Report { entity: None, all: Vec::new() };
    let [ours, theirs] = [a, b].map(Index::new);
    for (entity, pair) in join(&ours.rows, &theirs.rows) {
        report.entity = Some(entity);
        match pair {
            _ if report.all.len() >= MAX_DIFFERENCES => break,
            [Some(&a), Some(&b)] => {
                report.fragments(&ours.values_of(entity, a), &theirs.values_of(entity, b))
            }
            missing => report.presence("", "", missing),
        }
    }
    report.entity = None;
    report.resources(a, b);
    let [ours, theirs] = [a, b].map(pools);
    report.fragments(&ours, &theirs);
    report.bookkeeping(a, b);
    report.all
}

/// A fragment's name, a suffix that says how it is stored, and its number in a pool or else 0.
type Key<'a> = (&'a str, &'static str, usize);
/// Sorted by key.
type FragmentValues<'a> = Vec<(Key<'a>, (&'a Schema, &'a [u8]))>;

/// Finds any entity's values in a snapshot.
struct Index<'a> {
    data: &'a ImageData,
    /// Sorted by id: a position in `chunks`, and a row.
    rows: Vec<(Entity, (usize, usize))>,
    /// The members of each chunk, and its columns.
    chunks: Vec<(&'a [MemberImage], Vec<Column<'a>>)>,
    pools: BTreeMap<(usize, Place), Column<'a>>,
    /// The fragment, the row of each owner, and the values.
    sides: Vec<(usize, BTreeMap<Entity, usize>, Column<'a>)>,
}

/// Values that can be read by position.
enum Column<'a> {
    Plain(&'a [u8], usize),
    Buffers(Vec<&'a [u8]>),
}

impl<'a> Column<'a> {
    fn new(schema: &Schema, bytes: &'a [u8]) -> Self {
        match schema.is_buffer() {
            true => Self::Buffers(state::values(schema, bytes, usize::MAX).collect()),
            false => Self::Plain(bytes, schema.size()),
        }
    }

    fn get(&self, row: usize) -> &'a [u8] {
        match self {
            Self::Plain(bytes, size) => &bytes[row * size..][..*size],
            Self::Buffers(buffers) => buffers[row],
        }
    }
}

impl<'a> Index<'a> {
    fn new(data: &'a ImageData) -> Self {
        let column = |schema: usize, bytes: &'a Vec<u8>| Column::new(&data.schemas[schema], bytes);
        let (mut rows, mut chunks) = (Vec::new(), Vec::new());
        for Archetype { members, chunks: own } in &data.archetypes {
            for chunk in own {
                let number = chunks.len();
                rows.extend(chunk.entities.iter().zip(0..).map(|(&id, row)| (id, (number, row))));
                let columns =
                    members.iter().zip(&chunk.columns).map(|(it, bytes)| column(it.schema, bytes));
                chunks.push((&members[..], columns.collect()));
            }
        }
        rows.sort_unstable();
        let pool = |(place, it): &'a (Place, ValueList)| {
            ((it.schema, *place), column(it.schema, &it.bytes))
        };
        let sides = data.sides.iter().map(|(owners, it)| {
            (it.schema, owners.iter().copied().zip(0..).collect(), column(it.schema, &it.bytes))
        });
        let pools = data.pools.iter().map(pool).collect();
        Self { data, rows, chunks, pools, sides: sides.collect() }
    }

    fn values_of(&self, entity: Entity, (chunk, row): (usize, usize)) -> FragmentValues<'a> {
        let (members, columns) = &self.chunks[chunk];
        let mut found = FragmentValues::new();
        let mut add = |schema: usize, suffix, bytes| {
            let schema = &*self.data.schemas[schema];
            found.push(((schema.name(), suffix, 0), (schema, bytes)));
        };
        for (at, member) in members.iter().enumerate() {
            let bytes = match member.place {
                Place::Row => columns[at].get(row),
                Place::Chunk => columns[at].get(0),
                place => self.pools[&(member.schema, place)].get(member.value as usize),
            };
            add(member.schema, suffix(member.place), bytes);
        }
        for (schema, rows, values) in &self.sides {
            rows.get(&entity).into_iter().for_each(|&row| add(*schema, "", values.get(row)));
        }
        let flags = self.data.flags.iter().filter(|flag| flag.is_on(entity.index() as usize));
        flags.for_each(|flag| add(flag.schema, FLAG, &[]));
        found.sort_by_key(|(key, _)| *key);
        found
    }
}

/// Every pooled value, including those that no entity uses any more.
fn pools(data: &ImageData) -> FragmentValues<'_> {
    let mut all = FragmentValues::new();
    for (place, list) in &data.pools {
        let schema = &*data.schemas[list.schema];
        for (bytes, number) in state::values(schema, &list.bytes, list.count).zip(1..) {
            all.push(((schema.name(), suffix(*place), number), (schema, bytes)));
        }
    }
    all.sort_by_key(|(key, _)| *key);
    all
}

const FLAG: &str = " (flag)";

fn suffix(place: Place) -> &'static str {
    match place {
        Place::Row => "",
        Place::Chunk => " (per chunk)",
        Place::Shared => " (shared)",
        Place::Constant => " (constant)",
    }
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

struct Report {
    entity: Option<Entity>,
    all: Vec<Difference>,
}

impl Report {
    fn add(&mut self, fragment: &str, field: &str, values: [String; 2]) {
        let [fragment, field] = [fragment, field].map(str::to_owned);
        self.all.push(Difference { entity: self.entity, fragment, field, values });
    }

    fn presence<T>(&mut self, fragment: &str, field: &str, pair: [Option<T>; 2]) {
        let values = pair.map(|it| if it.is_some() { "present" } else { "absent" }.into());
        self.add(fragment, field, values);
    }

    fn fragments(&mut self, a: &FragmentValues<'_>, b: &FragmentValues<'_>) {
        for ((name, suffix, number), pair) in join(a, b) {
            let label = || match number {
                0 => format!("{name}{suffix}"),
                _ => format!("{name}{suffix} #{number}"),
            };
            match pair {
                [Some(a), Some(b)] if a == b || suffix == FLAG => {}
                [Some(a), Some(b)] => self.values(&label(), [*a, *b]),
                missing => self.presence(&label(), "", missing),
            }
        }
    }

    fn values(&mut self, label: &str, pair: [(&Schema, &[u8]); 2]) {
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
        let [a, b] = [a, b].map(|data| {
            data.resources.iter().map(|it| (&*it.name, it.fields())).collect::<Vec<_>>()
        });
        for (name, pair) in join(&a, &b) {
            let [Some(a), Some(b)] = pair else {
                self.presence(name, "", pair);
                continue;
            };
            let [a, b] = [a, b].map(|fields| {
                let mut fields: Vec<_> = fields.iter().map(|it| (&*it.name, it)).collect();
                fields.retain(|(name, _)| EncodedField::is_hashed(name));
                fields.sort_by_key(|(name, _)| *name);
                fields
            });
            for (field, pair) in join(&a, &b) {
                match pair {
                    [Some(a), Some(b)] => self.resource_field(name, field, [a, b]),
                    missing => self.presence(name, field, missing),
                }
            }
        }
    }

    fn resource_field(&mut self, resource: &str, name: &str, [a, b]: [&EncodedField; 2]) {
        if let (Some(ours), Some(theirs)) = (a.scalar, b.scalar) {
            let [ours, theirs] = [ours, theirs].map(|scalar| Field::new(name, scalar, 0));
            self.field(resource, name, [(&ours, &a.bytes), (&theirs, &b.bytes)]);
        } else if let Some(at) = first_difference(&a.bytes, &b.bytes) {
            let excerpt = |bytes: &[u8]| {
                let length = bytes.len();
                format!("{:02x?} at byte {at} of {length}", &bytes[at..length.min(at + 8)])
            };
            self.add(resource, name, [excerpt(&a.bytes), excerpt(&b.bytes)]);
        }
    }

    /// Compares the ids and the order of rows. Only the first difference in each list is reported.
    fn bookkeeping(&mut self, a: &ImageData, b: &ImageData) {
        let rows = |data: &ImageData| {
            data.chunks().flat_map(|chunk| chunk.entities.iter().copied()).collect()
        };
        self.list("chunk_rows", [a, b].map(|data| vec![data.chunk_rows]));
        self.list("indices", [a, b].map(|data| vec![data.indices]));
        self.list("free_ids", [a, b].map(|data| data.free.clone()));
        self.list("walk_order", [a, b].map(rows));
        let lengths = |data: &ImageData| data.chunks().map(|it| it.entities.len()).collect();
        self.list("chunk_lengths", [a, b].map(lengths));
        let groups = |data: &ImageData| {
            let members = data.archetypes.iter().flat_map(|it| &it.members);
            members.filter(|it| it.place != Place::Row).map(|it| it.value).collect()
        };
        self.list("groups", [a, b].map(groups));
    }

    fn list<T: PartialEq + fmt::Debug>(&mut self, name: &str, [a, b]: [Vec<T>; 2]) {
        if let Some(at) = first_difference(&a, &b) {
            let name =
                if a.len() == 1 && b.len() == 1 { name.to_owned() } else { format!("{name}.{at}") };
            let text = |list: Vec<T>| list.get(at).map_or("absent".into(), |it| format!("{it:?}"));
            self.add(Digest::WORLD, &name, [a, b].map(text));
        }
    }
}

fn first_difference<T: PartialEq>(a: &[T], b: &[T]) -> Option<usize> {
    (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at))
}
