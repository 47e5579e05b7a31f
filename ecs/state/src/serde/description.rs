//! The types of a snapshot's fragments and resources, as a document carries them.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use throng_ecs::state::{self, EncodedField, Form, Node, TypeTree};
use throng_ecs::{Channel, Scalar, Schema};

use super::document::Map;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Types {
    pub fragments: Map<String, FragmentType>,
    pub resources: Map<String, ResourceType>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FragmentType {
    channel: SavedChannel,
    form: SavedForm,
    /// A list, as the keys of an object have no order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fields: Vec<(String, SavedScalar)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedForm {
    Plain,
    Buffer,
    Defined(Vec<u8>),
    Encoded(SavedTree),
}

impl FragmentType {
    pub fn of(schema: &Schema) -> Self {
        let form = match schema.form() {
            Form::Plain => SavedForm::Plain,
            Form::Buffer => SavedForm::Buffer,
            Form::Defined(first) => SavedForm::Defined(first.clone()),
            Form::Encoded(tree) => SavedForm::Encoded(SavedTree::of(tree)),
        };
        let fields =
            schema.fields().iter().map(|it| (it.name().to_owned(), SavedScalar(it.scalar())));
        Self { channel: SavedChannel::of(schema.channel()), form, fields: fields.collect() }
    }

    /// This is the program's own schema if they are equal, as that knows the order of keys.
    pub fn schema(&self, name: &str) -> Result<Schema, String> {
        let form = match &self.form {
            SavedForm::Plain => Form::Plain,
            SavedForm::Buffer => Form::Buffer,
            SavedForm::Defined(first) => Form::Defined(first.clone()),
            SavedForm::Encoded(tree) => Form::Encoded(tree.tree(name)?),
        };
        let fields = self.fields.iter().map(|(name, scalar)| (&**name, scalar.0));
        let schema = Schema::new(name, self.channel.channel(), form, fields);
        state::check_schema(&schema)?;
        Ok(state::declared_fragments(name).find(|own| *own == schema).unwrap_or(schema))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResourceType {
    channel: SavedChannel,
    fields: Vec<FieldType>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FieldType {
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    number: Option<SavedScalar>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tree: Option<SavedTree>,
}

impl ResourceType {
    pub fn of(channel: Channel, fields: &[EncodedField]) -> Self {
        let field = |it: &EncodedField| FieldType {
            name: it.name.clone(),
            number: it.scalar.map(SavedScalar),
            tree: it.tree.as_deref().map(SavedTree::of),
        };
        Self { channel: SavedChannel::of(channel), fields: fields.iter().map(field).collect() }
    }

    /// The channel, and each field with no bytes. Each is the program's own field if they are equal.
    pub fn blank_fields(&self, name: &str) -> Result<(Channel, Vec<EncodedField>), String> {
        let blank = |it: &FieldType| {
            let tree = it.tree.as_ref().map(|tree| tree.tree(name)).transpose()?;
            let scalar = it.number.map(|number| number.0);
            let saved = EncodedField { name: it.name.clone(), scalar, tree, bytes: Vec::new() };
            let mut own = state::declared_resources(name).flat_map(|(_, fields)| fields);
            Ok(own.find(|own| **own == saved).cloned().unwrap_or(saved))
        };
        Ok((self.channel.channel(), self.fields.iter().map(blank).collect::<Result<_, String>>()?))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedChannel {
    Sim,
    Net,
    Local,
    Content,
}

impl SavedChannel {
    fn of(channel: Channel) -> Self {
        let all = [Self::Sim, Self::Net, Self::Local, Self::Content];
        all.into_iter().find(|it| it.channel() == channel).expect("a snapshot holds no other")
    }

    fn channel(self) -> Channel {
        match self {
            Self::Sim => Channel::Sim,
            Self::Net => Channel::Net,
            Self::Local => Channel::Local,
            Self::Content => Channel::Content,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTree {
    root: usize,
    nodes: Vec<SavedNode>,
}

impl SavedTree {
    fn of(tree: &TypeTree) -> Self {
        Self { root: tree.root(), nodes: tree.nodes().iter().cloned().map(SavedNode).collect() }
    }

    fn tree(&self, owner: &str) -> Result<Arc<TypeTree>, String> {
        let tree = TypeTree::new(self.nodes.iter().map(|it| it.0.clone()).collect(), self.root);
        tree.map(Arc::new).ok_or_else(|| format!("the description of {owner:?} is impossible"))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct SavedNode(#[serde(with = "NodeNames")] Node);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Node", rename_all = "snake_case")]
enum NodeNames {
    Opaque,
    Number(#[serde(serialize_with = "write_scalar", deserialize_with = "read_scalar")] Scalar),
    Bool,
    Char,
    Text,
    Option(usize),
    Array(usize, usize),
    List(usize),
    Set(usize),
    Map(usize, usize),
    Tuple(Vec<usize>),
    Record(Vec<(String, usize)>),
    Enum(Vec<(String, usize)>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
struct SavedScalar(
    #[serde(serialize_with = "write_scalar", deserialize_with = "read_scalar")] Scalar,
);

fn write_scalar<S: Serializer>(scalar: &Scalar, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(scalar.name())
}

fn read_scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Scalar, D::Error> {
    let name = String::deserialize(deserializer)?;
    Scalar::named(&name)
        .ok_or_else(|| de::Error::custom(format!("{name:?} is not a type of number")))
}
