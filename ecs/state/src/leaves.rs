//! Lists where two encoded values differ, by path. It needs none of their types' code.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::mem::discriminant;
use std::sync::Arc;

use throng_ecs::Schema;
use throng_ecs::state::{EncodedField, Node, Part, Step};

use crate::typed::Typed;

/// No more of one value is compared once it has this many differences.
const MAX_LEAVES: usize = 1000;
/// The text of a part is cut after this many bytes.
const MAX_TEXT: usize = 200;

/// A path such as `items["wood"]`, and the text of each side.
pub type Leaf = (String, [String; 2]);

/// The differences between two values of a fragment, of any form, as `state::values` gives them.
pub fn of_fragment(pair: [(&Arc<Schema>, &[u8]); 2]) -> Vec<Leaf> {
    let typed = pair.map(|(schema, _)| Typed::new(schema));
    let bytes = [0, 1].map(|side| typed[side].encoding(pair[side].1));
    let parts = [0, 1].map(|side| Part::new(&typed[side].tree, &bytes[side]).ok());
    let mut leaves = between("", parts, [&bytes[0], &bytes[1]]);
    for (path, _) in &mut leaves {
        *path = path.strip_prefix('.').map_or_else(|| format!("value{path}"), str::to_owned);
    }
    leaves
}

/// The differences between two values of a resource's field. Each path starts with the field's name.
pub fn of_resource_field(pair: [&EncodedField; 2]) -> Vec<Leaf> {
    let trees = pair.map(EncodedField::description);
    // A version 1 file has no trees, so it borrows the other side's.
    let tree = |side: usize| trees[side].as_ref().or(trees[1 - side].as_ref());
    let parts = [0, 1].map(|side| Part::new(tree(side)?, &pair[side].bytes).ok());
    between(&pair[0].name, parts, pair.map(|field| &field.bytes[..]))
}

fn between(name: &str, parts: [Option<Part<'_>>; 2], bytes: [&[u8]; 2]) -> Vec<Leaf> {
    let mut walk = Walk { path: name.to_owned(), leaves: Vec::new(), has_one_type: false };
    match parts.map(|part| part.filter(|it| *it.node() != Node::Opaque)) {
        [Some(a), Some(b)] => {
            walk.has_one_type = a.tree() == b.tree();
            walk.compare(a, b);
        }
        _ => walk.leaves.extend(excerpts(bytes).map(|texts| (name.to_owned(), texts))),
    }
    walk.leaves
}

/// The bytes at which two encodings first differ.
fn excerpts([a, b]: [&[u8]; 2]) -> Option<[String; 2]> {
    let at = (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at))?;
    Some([a, b].map(|bytes| {
        let length = bytes.len();
        format!("{:02x?} at byte {at} of {length}", &bytes[at..length.min(at + 8)])
    }))
}

struct Walk {
    path: String,
    leaves: Vec<Leaf>,
    /// Whether equal bytes are equal values.
    has_one_type: bool,
}

impl Walk {
    fn compare(&mut self, a: Part<'_>, b: Part<'_>) {
        if self.has_one_type && a.bytes() == b.bytes() {
            return;
        }
        let [a, b] = [a, b].map(unwrapped);
        let is_alike = discriminant(a.node()) == discriminant(b.node());
        match a.node() {
            Node::Array(..) | Node::List(_) | Node::Tuple(_) if is_alike => self.in_order(a, b),
            Node::Record(_) | Node::Set(_) | Node::Map(..) if is_alike => self.by_name(a, b),
            Node::Option(_) | Node::Enum(_) if is_alike && variant(a) == variant(b) => {
                self.in_order(a, b);
            }
            node if node == b.node() && a.bytes() == b.bytes() && variant(a) == variant(b) => {}
            _ => self.report(a, b),
        }
    }

    fn in_order(&mut self, a: Part<'_>, b: Part<'_>) {
        let (mut ours, mut theirs) = (a.members(), b.members());
        while self.leaves.len() < MAX_LEAVES {
            let pair = [ours.next(), theirs.next()];
            let Some((step, _)) = pair[0].or(pair[1]) else { break };
            self.member(&step, pair.map(|it| it.map(|(_, part)| part)), false);
        }
    }

    fn by_name(&mut self, a: Part<'_>, b: Part<'_>) {
        let is_set = matches!(a.node(), Node::Set(_));
        for (step, pair) in pair_by_name(a, b) {
            if self.leaves.len() < MAX_LEAVES {
                self.member(&step, pair, is_set);
            }
        }
    }

    fn member(&mut self, step: &dyn fmt::Display, pair: [Option<Part<'_>>; 2], is_key: bool) {
        let outer = self.path.len();
        write!(self.path, "{step}").expect("a string takes any text");
        if let [Some(a), Some(b)] = pair {
            self.compare(a, b);
        } else {
            let present = |part| if is_key { "present".to_owned() } else { text(part) };
            let texts = pair.map(|it| it.map_or("absent".to_owned(), present));
            self.leaves.push((self.path.clone(), texts));
        }
        self.path.truncate(outer);
    }

    fn report(&mut self, a: Part<'_>, b: Part<'_>) {
        let mut texts = [a, b].map(text);
        // Two NaNs, one number in two types, and long texts can print alike.
        if texts[0] == texts[1] {
            texts = match [a, b].map(Part::number) {
                [Some(ours), Some(theirs)] => [(ours, a), (theirs, b)]
                    .map(|(it, part)| format!("{} {:02x?}", it.scalar().name(), part.bytes())),
                _ => excerpts([a.bytes(), b.bytes()]).unwrap_or(texts),
            };
        }
        self.leaves.push((self.path.clone(), texts));
    }
}

/// The members of both parts, in the order of the first, and then those that only the second has.
fn pair_by_name<'a>(a: Part<'a>, b: Part<'a>) -> Vec<(String, [Option<Part<'a>>; 2])> {
    let (mut pairs, mut positions) = (Vec::new(), BTreeMap::new());
    for (side, part) in [a, b].into_iter().enumerate() {
        for (step, member) in part.members() {
            let at = *positions.entry(step.to_string()).or_insert_with_key(|name| {
                pairs.push((name.clone(), [None; 2]));
                pairs.len() - 1
            });
            pairs[at].1[side] = Some(member);
        }
    }
    pairs
}

/// What is inside any structs that have one unnamed field.
fn unwrapped(mut part: Part<'_>) -> Part<'_> {
    while let (Node::Record(_), Some((Step::Inside, inner))) = (part.node(), first_member(part)) {
        part = inner;
    }
    part
}

fn first_member(part: Part<'_>) -> Option<(Step<'_>, Part<'_>)> {
    matches!(part.node(), Node::Record(fields) if fields.len() == 1)
        .then(|| part.members().next())?
}

/// The name of the variant, if the part is an enum or an `Option`.
fn variant(part: Part<'_>) -> Option<&str> {
    match part.node() {
        Node::Enum(variants) => Some(&variants[usize::from(part.bytes()[0])].0),
        Node::Option(_) => Some(if part.bytes()[0] == 0 { "None" } else { "Some" }),
        _ => None,
    }
}

/// A part as text, cut short if it is long.
pub fn text(part: Part<'_>) -> String {
    struct Short(String);

    impl Write for Short {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(MAX_TEXT - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut short = Short(String::new());
    if write!(short, "{part}").is_err() {
        short.0.push_str("...");
    }
    short.0
}
