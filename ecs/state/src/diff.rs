//! What differs between two snapshots, by name. It needs none of their types.

use std::collections::BTreeMap;
use std::fmt;

use throng_ecs::state::{self, Archetype, MemberImage, Part, Parts, Place};
use throng_ecs::{Entity, Field, Schema};

use crate::Digest;

/// No more entities are compared once there are this many differences.
const MAX_DIFFERENCES: usize = 1_000_000;

/// One value that two snapshots disagree on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Whose it is; `None` for a resource, or for the world's own bookkeeping.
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
            write!(
                formatter,
                "{}{dot}{}: ",
                self.fragment.escape_debug(),
                self.field.escape_debug()
            )?;
        }
        write!(formatter, "{} != {}", self.values[0], self.values[1])
    }
}

pub fn between(a: &Parts, b: &Parts) -> Vec<Difference> {
    let mut report = Report { entity: None, all: Vec::new() };
    let [ours, theirs] = [a, b].map(Index::new);
    for (entity, pair) in join(&ours.rows, &theirs.rows) {
        report.entity = Some(entity);
        match pair {
            _ if report.all.len() >= MAX_DIFFERENCES => break,
            [Some(&a), Some(&b)] => {
                report.fragments(&ours.held(entity, a), &theirs.held(entity, b))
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

/// A fragment's name, and in what way an entity or pool has it.
type Key<'a> = (&'a str, &'static str, usize);
/// Sorted by key.
type Held<'a> = Vec<(Key<'a>, (&'a Schema, &'a [u8]))>;

/// Finds any entity's values in a snapshot.
struct Index<'a> {
    parts: &'a Parts,
    /// Sorted by id: a position in `tables`, and a row.
    rows: Vec<(Entity, (usize, usize))>,
    /// The members of each chunk, and its columns.
    tables: Vec<(&'a [MemberImage], Vec<Column<'a>>)>,
    pools: BTreeMap<(usize, Place), Column<'a>>,
    /// The fragment, the row of each owner, and the values.
    sides: Vec<(usize, BTreeMap<Entity, usize>, Column<'a>)>,
}

/// Values that can be had by position.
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
    fn new(parts: &'a Parts) -> Self {
        let column = |schema: usize, bytes: &'a Vec<u8>| Column::new(&parts.schemas[schema], bytes);
        let (mut rows, mut tables) = (Vec::new(), Vec::new());
        for Archetype { members, tables: own } in &parts.archetypes {
            for table in own {
                rows.extend(
                    table.entities.iter().zip(0..).map(|(&id, row)| (id, (tables.len(), row))),
                );
                let columns =
                    members.iter().zip(&table.columns).map(|(it, bytes)| column(it.schema, bytes));
                tables.push((&members[..], columns.collect()));
            }
        }
        rows.sort_unstable();
        let pools = parts
            .pools
            .iter()
            .map(|(place, it)| ((it.schema, *place), column(it.schema, &it.bytes)));
        let sides = parts.sides.iter().map(|(owners, it)| {
            (it.schema, owners.iter().copied().zip(0..).collect(), column(it.schema, &it.bytes))
        });
        Self { parts, rows, tables, pools: pools.collect(), sides: sides.collect() }
    }

    fn held(&self, entity: Entity, (table, row): (usize, usize)) -> Held<'a> {
        let (members, columns) = &self.tables[table];
        let own = members.iter().enumerate().map(|(at, it)| match it.place {
            Place::Row => (it.schema, "", columns[at].get(row)),
            Place::Chunk => (it.schema, manner(it.place), columns[at].get(0)),
            _ => (
                it.schema,
                manner(it.place),
                self.pools[&(it.schema, it.place)].get(it.value as usize),
            ),
        });
        let sides = self.sides.iter().filter_map(|(schema, rows, values)| {
            Some((*schema, "", values.get(*rows.get(&entity)?)))
        });
        let flags = self.parts.flags.iter().filter(|flag| flag.is_on(entity.index() as usize));
        let named = |(schema, manner, bytes): (usize, &'static str, &'a [u8])| {
            let schema = &*self.parts.schemas[schema];
            ((schema.name(), manner, 0), (schema, bytes))
        };
        let mut held: Held<'a> = own
            .chain(sides)
            .chain(flags.map(|flag| (flag.schema, FLAG, &[][..])))
            .map(named)
            .collect();
        held.sort_by_key(|(key, _)| *key);
        held
    }
}

/// Every pooled value, as entities may have left some behind.
fn pools(parts: &Parts) -> Held<'_> {
    let mut all = Held::new();
    for (place, list) in &parts.pools {
        let schema = &*parts.schemas[list.schema];
        let values = state::values(schema, &list.bytes, list.count).zip(1..);
        all.extend(
            values
                .map(|(bytes, number)| ((schema.name(), manner(*place), number), (schema, bytes))),
        );
    }
    all.sort_by_key(|(key, _)| *key);
    all
}

const FLAG: &str = " (flag)";

fn manner(place: Place) -> &'static str {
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
        self.all.push(Difference {
            entity: self.entity,
            fragment: fragment.into(),
            field: field.into(),
            values,
        });
    }

    fn presence<T>(&mut self, fragment: &str, field: &str, pair: [Option<T>; 2]) {
        self.add(
            fragment,
            field,
            pair.map(|it| if it.is_some() { "present" } else { "absent" }.into()),
        );
    }

    fn fragments(&mut self, a: &Held<'_>, b: &Held<'_>) {
        for ((name, manner, number), pair) in join(a, b) {
            let label = || {
                format!(
                    "{name}{manner}{}",
                    if number > 0 { format!(" #{number}") } else { String::new() }
                )
            };
            match pair {
                [Some(a), Some(b)] if a == b || manner == FLAG => {}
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
                fields.extend(
                    schema.fields().iter().map(|field| ((item, field.name()), (field, bytes))),
                );
            }
            fields.sort_by_key(|(key, _)| *key);
            fields
        });
        for ((item, name), pair) in join(&a, &b) {
            let name = item.map_or(name.to_owned(), |item| format!("{item}.{name}"));
            match pair {
                [Some(a), Some(b)] => self.field(label, &name, [*a, *b]),
                missing => self.add(
                    label,
                    &name,
                    missing.map(|it| {
                        it.map_or("absent".into(), |(field, bytes)| field.read(bytes).to_string())
                    }),
                ),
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

    fn resources(&mut self, a: &Parts, b: &Parts) {
        let [a, b] = [a, b].map(|parts| {
            parts.resources.iter().map(|it| (&*it.name, it.parts())).collect::<Vec<_>>()
        });
        for (name, pair) in join(&a, &b) {
            let [Some(a), Some(b)] = pair else {
                self.presence(name, "", pair);
                continue;
            };
            let [a, b] = [a, b].map(|parts| {
                let mut parts: Vec<_> = parts.iter().map(|part| (&*part.name, part)).collect();
                parts.retain(|(name, _)| Part::is_hashed(name));
                parts.sort_by_key(|(name, _)| *name);
                parts
            });
            for (field, pair) in join(&a, &b) {
                match pair {
                    [Some(a), Some(b)] => self.part(name, field, [a, b]),
                    missing => self.presence(name, field, missing),
                }
            }
        }
    }

    fn part(&mut self, resource: &str, name: &str, [a, b]: [&Part; 2]) {
        if let (Some(ours), Some(theirs)) = (a.scalar, b.scalar) {
            let [ours, theirs] = [ours, theirs].map(|scalar| Field::new(name, scalar, 0));
            self.field(resource, name, [(&ours, &a.bytes), (&theirs, &b.bytes)]);
        } else if let Some(at) = first_difference(&a.bytes, &b.bytes) {
            let excerpt = |bytes: &[u8]| {
                format!(
                    "{:02x?} at byte {at} of {}",
                    &bytes[at..bytes.len().min(at + 8)],
                    bytes.len()
                )
            };
            self.add(resource, name, [excerpt(&a.bytes), excerpt(&b.bytes)]);
        }
    }

    /// What decides the future without being any entity's value. Each list gives its first difference.
    fn bookkeeping(&mut self, a: &Parts, b: &Parts) {
        let rows = |parts: &Parts| {
            parts.tables().flat_map(|table| table.entities.iter().copied()).collect()
        };
        self.list("chunk_rows", [a, b].map(|parts| vec![parts.chunk_rows]));
        self.list("indices", [a, b].map(|parts| vec![parts.indices]));
        self.list("free_ids", [a, b].map(|parts| parts.free.clone()));
        self.list("walk_order", [a, b].map(rows));
        self.list(
            "chunk_lengths",
            [a, b].map(|parts| parts.tables().map(|it| it.entities.len()).collect()),
        );
        let groups = |parts: &Parts| {
            let pooled = parts
                .archetypes
                .iter()
                .flat_map(|it| &it.members)
                .filter(|it| it.place != Place::Row);
            pooled.map(|member| member.value).collect()
        };
        self.list("groups", [a, b].map(groups));
    }

    fn list<T: PartialEq + fmt::Debug>(&mut self, name: &str, [a, b]: [Vec<T>; 2]) {
        if let Some(at) = first_difference(&a, &b) {
            let name =
                if a.len() == 1 && b.len() == 1 { name.to_owned() } else { format!("{name}.{at}") };
            self.add(
                Digest::WORLD,
                &name,
                [a, b].map(|list| list.get(at).map_or("absent".into(), |it| format!("{it:?}"))),
            );
        }
    }
}

fn first_difference<T: PartialEq>(a: &[T], b: &[T]) -> Option<usize> {
    (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at))
}
