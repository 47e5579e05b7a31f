//! Checks a description and turns it into nodes.

use glam::Quat;
use throng_math::Vec3;
use throng_schema::{Choice, Key, Shape};

use super::field::{too_deep, too_large};
use super::node::{Conversion, Node, Source};
use super::schema::{FALLOFFS, KEEP_INSIDE, WAVEFORMS, nodes};
use super::value::{Operator, Value};
use super::{Argument, Description, FieldError, Kind, MAX_DEPTH, MAX_NODES, Ramp};

type Read<T> = Result<T, FieldError>;

#[derive(Default)]
pub(super) struct Reader {
    pub nodes: Vec<Node>,
}

impl Reader {
    /// Appends a node after its inputs. `hint` only decides what a bare integer stands for.
    pub fn node(
        &mut self,
        description: &Description,
        place: &str,
        depth: usize,
        hint: Option<Kind>,
    ) -> Read<Kind> {
        let keys = Keys::new(description, place, depth)?;
        let (node, kind) = match &*description.node {
            "add" => self.arithmetic(&keys, Operator::Add, hint)?,
            "subtract" => self.arithmetic(&keys, Operator::Subtract, hint)?,
            "multiply" => self.arithmetic(&keys, Operator::Multiply, hint)?,
            "divide" => self.arithmetic(&keys, Operator::Divide, hint)?,
            "to_integer" => self.convert(&keys, Conversion::ToInteger)?,
            "to_scalar" => self.convert(&keys, Conversion::ToScalar)?,
            "length" => self.convert(&keys, Conversion::Length)?,
            "cull" => {
                let kind = self.input(&keys, "input", hint)?;
                self.input(&keys, "mask", None)?;
                let keep_inside = keys.choice("keep", &KEEP_INSIDE)?;
                (Node::Cull { keep_inside }, kind)
            }
            _ => {
                let source = keys.source(hint)?;
                source.check().map_err(|(key, cause)| keys.fault(key, cause))?;
                (Node::Source(source), source.kind())
            }
        };
        self.push(node, place).map(|()| kind)
    }

    fn push(&mut self, node: Node, place: &str) -> Read<()> {
        self.nodes.push(node);
        if self.nodes.len() > MAX_NODES { Err(FieldError::new(place, too_large())) } else { Ok(()) }
    }

    fn input(&mut self, keys: &Keys<'_>, key: &str, hint: Option<Kind>) -> Read<Kind> {
        if keys.depth >= MAX_DEPTH {
            return Err(keys.fault(key, too_deep()));
        }
        let place = format!("{}.{key}", keys.place);
        if let Some(Argument::Node(input)) = keys.find(key) {
            return self.node(input, &place, keys.depth + 1, hint);
        }
        let source = Source::Uniform(keys.value(key, hint)?);
        source.check().map_err(|(_, cause)| keys.fault(key, cause))?;
        self.push(Node::Source(source), &place).map(|()| source.kind())
    }

    fn arithmetic(
        &mut self,
        keys: &Keys<'_>,
        operator: Operator,
        hint: Option<Kind>,
    ) -> Read<(Node, Kind)> {
        let left = self.input(keys, "left", hint)?;
        let right = self.input(keys, "right", Some(left))?;
        let kind = operator.kind(left, right).ok_or_else(|| {
            let name = &keys.description.node;
            let cause = format!("`{name}` cannot take {left} on the left and {right} on the right");
            FieldError::new(keys.place, cause)
        })?;
        Ok((Node::Arithmetic(operator), kind))
    }

    fn convert(&mut self, keys: &Keys<'_>, conversion: Conversion) -> Read<(Node, Kind)> {
        let (takes, gives) = conversion.kinds();
        match self.input(keys, "input", Some(takes))? {
            kind if kind == takes => Ok((Node::Convert(conversion), gives)),
            kind => Err(keys.fault("input", format!("it gives {kind}, but {takes} is needed"))),
        }
    }
}

/// The arguments of a known node, none of them unknown or repeated.
struct Keys<'a> {
    description: &'a Description,
    place: &'a str,
    depth: usize,
    /// The keys that this type of node has.
    schema: Vec<Key>,
}

impl<'a> Keys<'a> {
    fn new(description: &'a Description, place: &'a str, depth: usize) -> Read<Self> {
        let names = |keys: &[Key]| Vec::from_iter(keys.iter().map(|key| key.name)).join(", ");
        let (nodes, name) = (nodes(), &description.node);
        let Some(Shape::Table(schema)) =
            nodes.iter().find(|it| it.name == name).map(|it| &it.shape)
        else {
            let nodes = names(&nodes);
            return Err(FieldError::new(place, format!("{name:?} is no node; there are {nodes}")));
        };
        let keys = Self { description, place, depth, schema: schema() };
        for (at, (key, _)) in description.arguments.iter().enumerate() {
            if keys.schema.iter().all(|known| known.name != key) {
                let known = names(&keys.schema);
                return Err(keys.fault(key, format!("`{name}` has no such key; it has {known}")));
            }
            if description.arguments[..at].iter().any(|(earlier, _)| earlier == key) {
                return Err(keys.fault(key, "it is given twice"));
            }
        }
        Ok(keys)
    }

    fn source(&self, hint: Option<Kind>) -> Read<Source> {
        let (centre, radius) = (self.vector("centre"), self.number("radius"));
        let (magnitude, seed) = (self.number("magnitude"), self.whole("seed"));
        Ok(match &*self.description.node {
            "radial_mask" => Source::RadialMask {
                centre: centre?,
                radius: radius?,
                inside: self.whole("inside")?,
                outside: self.whole("outside")?,
            },
            "radial_falloff" => {
                Source::RadialFalloff { centre: centre?, radius: radius?, ramp: self.ramp()? }
            }
            "plane_falloff" => Source::PlaneFalloff {
                point: self.vector("point")?,
                normal: self.vector("normal")?,
                distance: self.number("distance")?,
                ramp: self.ramp()?,
            },
            "box_falloff" => Source::BoxFalloff {
                centre: centre?,
                rotation: Quat::from_scaled_axis(self.vector("rotation")?),
                half_size: self.vector("half_size")?,
                ramp: self.ramp()?,
            },
            "wave" => Source::Wave {
                centre: centre?,
                form: self.choice("form", &WAVEFORMS)?,
                magnitude: magnitude?,
                wavelength: self.number("wavelength")?,
                period: self.number("period")?,
            },
            "noise" => Source::Noise {
                low: self.number("low")?,
                high: self.number("high")?,
                cell: self.number("cell")?,
                seed: seed?,
            },
            "radial_vector" => Source::RadialVector { centre: centre?, magnitude: magnitude? },
            "random_vector" => Source::RandomVector { magnitude: magnitude?, seed: seed? },
            _ => Source::Uniform(self.value("value", hint)?),
        })
    }

    fn ramp(&self) -> Read<Ramp> {
        Ok(Ramp::new(self.choice("falloff", &FALLOFFS)?, self.number("magnitude")?)
            .between(self.number("low")?, self.number("high")?)
            .outside(self.number("outside")?))
    }

    fn value(&self, key: &str, hint: Option<Kind>) -> Read<Value> {
        match self.find(key) {
            Some(Argument::Integer(_)) if hint.is_none_or(|kind| kind == Kind::Integer) => {
                self.whole(key).map(Value::Integer)
            }
            Some(&Argument::Vector(vector)) => Ok(Value::Vector(vector)),
            _ => self.number(key).map(Value::Scalar),
        }
    }

    fn number(&self, key: &str) -> Read<f32> {
        match self.find(key) {
            Some(&Argument::Number(number)) => Ok(number as f32),
            Some(&Argument::Integer(number)) => Ok(number as f32),
            Some(_) => Err(self.fault(key, "it must be a number")),
            None => self.default(key).map(|number| number[0]),
        }
    }

    fn whole<T: TryFrom<i64>>(&self, key: &str) -> Read<T> {
        let number = match self.find(key) {
            Some(&Argument::Integer(number)) => number,
            Some(_) => return Err(self.fault(key, "it must be a whole number")),
            None => self.default(key)?[0] as i64,
        };
        T::try_from(number).map_err(|_| self.fault(key, format!("{number} is out of range")))
    }

    fn vector(&self, key: &str) -> Read<Vec3> {
        match self.find(key) {
            Some(&Argument::Vector(vector)) => Ok(vector),
            Some(_) => Err(self.fault(key, "it must be three numbers")),
            None => self.default(key).map(|numbers| Vec3::from_slice(&numbers)),
        }
    }

    /// The numbers in the schema's default for a key that was left out.
    fn default(&self, key: &str) -> Read<Vec<f32>> {
        let optional = self.schema.iter().find(|known| known.name == key && !known.is_needed);
        let text = optional.and_then(|key| key.default.as_ref());
        let text = text.ok_or_else(|| self.fault(key, "it is missing"))?;
        Ok(text.split(['[', ',', ' ', ']']).filter_map(|number| number.parse().ok()).collect())
    }

    fn choice<T: Copy>(&self, key: &str, Choice(choices): &Choice<T>) -> Read<T> {
        let chosen = match self.find(key) {
            Some(Argument::Word(word)) => choices.iter().find(|(name, ..)| name == word),
            Some(_) => None,
            None => choices.first(),
        };
        chosen.map(|&(_, value, _)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, ..)| name).collect();
            self.fault(key, format!("it must be one of {}", names.join(", ")))
        })
    }

    fn find(&self, key: &str) -> Option<&'a Argument> {
        self.description.arguments.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    fn fault(&self, key: &str, cause: impl Into<String>) -> FieldError {
        FieldError::new(format!("{}.{key}", self.place), cause)
    }
}
