//! Reads an animation's channels, and samples them.

use glam::{Quat, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::animation::{self, Interpolation, Property, Sampler};
use gltf::json::validation::Checked::Valid;

use super::At;
use super::accessor::Reader;
use super::document::item;
use super::nodes::Pose;

pub struct Animation {
    channels: Vec<Channel>,
}

struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    /// The times of the keys. They increase, and there is at least one.
    times: Vec<f32>,
    /// `width` numbers for each key. A spline's key has a tangent before them and a tangent after.
    values: Vec<f32>,
    width: usize,
}

impl Animation {
    pub fn read(reader: &mut Reader, index: usize, rest: &[Pose]) -> Result<Self, String> {
        let animation = &reader.root().animations[index];
        let mut channels = Vec::new();
        for (at, channel) in animation.channels.iter().enumerate() {
            let channel = Channel::read(reader, channel, &animation.samplers, rest);
            channels.extend(channel.at(format_args!("channel {at}"))?);
        }
        Ok(Self { channels })
    }

    /// The time of the last key. An animation starts at 0, wherever its first key is.
    pub fn seconds(&self) -> f32 {
        self.channels.iter().map(|it| it.times[it.times.len() - 1]).fold(0.0, f32::max)
    }

    pub fn apply(&self, time: f32, poses: &mut [Pose]) {
        let mut value = Vec::new();
        for channel in &self.channels {
            value.clear();
            channel.sample(time, &mut value);
            let pose = &mut poses[channel.node];
            match channel.property {
                Property::Translation => pose.decompose().translation = Vec3::from_slice(&value),
                Property::Rotation => pose.decompose().rotation = rotation(&value),
                Property::Scale => pose.decompose().scale = Vec3::from_slice(&value),
                Property::MorphTargetWeights => pose.weights.copy_from_slice(&value),
            }
        }
    }
}

impl Channel {
    /// Returns `None` if the channel changes nothing that is baked.
    fn read(
        reader: &mut Reader,
        channel: &animation::Channel,
        samplers: &[Sampler],
        rest: &[Pose],
    ) -> Result<Option<Self>, String> {
        item(&reader.root().nodes, channel.target.node, "node")?;
        let node = channel.target.node.value();
        let Valid(property) = channel.target.path else {
            return Err("its path is not translation, rotation, scale or weights".into());
        };
        let (shape, width) = match property {
            Property::Translation | Property::Scale => (Type::Vec3, 3),
            Property::Rotation => (Type::Vec4, 4),
            Property::MorphTargetWeights if rest[node].weights.is_empty() => return Ok(None),
            Property::MorphTargetWeights => (Type::Scalar, rest[node].weights.len()),
        };
        let sampler = item(samplers, channel.sampler, "sampler")?;
        let Valid(interpolation) = sampler.interpolation else {
            return Err("its interpolation is not STEP, LINEAR or CUBICSPLINE".into());
        };
        let times = reader.numbers(sampler.input, Type::Scalar)?;
        if let Some(at) = times.windows(2).position(|pair| pair[0] >= pair[1]) {
            let (input, from, to) = (sampler.input, times[at], times[at + 1]);
            return Err(format!("accessor {input}: key times must rise, but {to} follows {from}"));
        }
        let values = reader.numbers(sampler.output, shape)?;
        let each = if interpolation == Interpolation::CubicSpline { 3 * width } else { width };
        let (output, keys, found) = (sampler.output, times.len(), values.len());
        if keys.checked_mul(each) != Some(found) {
            return Err(format!(
                "accessor {output}: {found} numbers are not {keys} keys of {each}"
            ));
        }
        Ok(Some(Self { node, property, interpolation, times, values, width }))
    }

    fn sample(&self, time: f32, value: &mut Vec<f32>) {
        let row = |at: usize| &self.values[at * self.width..][..self.width];
        let spline = self.interpolation == Interpolation::CubicSpline;
        let step = self.interpolation == Interpolation::Step;
        // Rounding must not put a frame just before the step that it falls on.
        let reached = if step { time * (1.0 + 4.0 * f32::EPSILON) } else { time };
        let next = self.times.partition_point(|&it| it <= reached);
        let key = next.saturating_sub(1);
        if step || next == 0 || next == self.times.len() {
            return value.extend(row(if spline { 3 * key + 1 } else { key }));
        }
        let span = self.times[next] - self.times[key];
        let t = (time - self.times[key]) / span;
        if spline {
            let [from, leave, arrive, to] = [1, 2, 3, 4].map(|it| row(3 * key + it));
            let (eased, u) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
            let bend = |at: usize| span * t * u * (u * leave[at] - t * arrive[at]);
            let component = |at: usize| from[at] + (to[at] - from[at]) * eased + bend(at);
            value.extend((0..self.width).map(component));
        } else if self.property == Property::Rotation {
            value.extend(rotation(row(key)).slerp(rotation(row(next)), t).to_array());
        } else {
            value.extend(row(key).iter().zip(row(next)).map(|(from, to)| from + (to - from) * t));
        }
    }
}

fn rotation(numbers: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W))
}
