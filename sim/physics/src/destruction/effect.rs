//! What a field acts on.

use glam::Vec3;
use throng_ecs::Encode;

use crate::fields::{Description, Field, FieldError};
use crate::fracture::Bounds;

macro_rules! effects {
    ($($(#[$doc:meta])* $variant:ident($type:ty) = $name:literal,)*) => {
        /// A field and its target. It is sampled at the centroid of each leaf, in the world's
        /// frame, and leaves alone those where it is culled.
        #[derive(Clone, Debug, PartialEq, Encode)]
        #[non_exhaustive]
        pub enum Effect {
            $($(#[$doc])* $variant(Field<$type>),)*
        }

        impl Effect {
            /// The names of the targets, as [`described`](Self::described) takes them.
            pub const TARGETS: &[&str] = &[$($name),*];

            /// The effect on a named target, if the graph is valid and of that target's type.
            pub fn described(target: &str, graph: &Description) -> Result<Self, FieldError> {
                match target {
                    $($name => graph.build().map(Self::$variant),)*
                    _ => {
                        let known = Self::TARGETS.join(", ");
                        let cause = format!("{target:?} is no target; there are {known}");
                        Err(FieldError::new("target", cause))
                    }
                }
            }

            /// Checks its graph against the limits.
            pub fn check(&self) -> Result<(), FieldError> {
                match self {
                    $(Self::$variant(field) => field.check(),)*
                }
            }

            /// A box outside which it changes nothing.
            pub(super) fn reach(&self) -> Bounds {
                let reach = match self {
                    $(Self::$variant(field) => field.reach(),)*
                };
                if self.sets_zero() { reach.present } else { reach.nonzero }
            }
        }
    };
}

effects! {
    /// Sets the [`DynamicState`](crate::fracture::DynamicState) of this number, if there is one.
    /// It also frees a leaf from its anchor, or with the user-defined state gives that back.
    DynamicState(i32) = "dynamic_state",
    /// Where it is not 0, wakes a sleeping or disabled body.
    Activation(i32) = "activation",
    /// Sets the [collision group](crate::Body::group). A body has that of its largest leaf.
    CollisionGroup(i32) = "collision_group",
    /// Strains for one tick. Of several fields, the strongest counts.
    ExternalStrain(f32) = "external_strain",
    /// Adds to the internal strain, which stays and lowers the damage threshold.
    InternalStrain(f32) = "internal_strain",
    /// Where it is above 0, removes a leaf for good.
    Kill(f32) = "kill",
    /// Sets the speed under which it can sleep. A body has the least of its leaves' thresholds.
    LinearSleepThreshold(f32) = "linear_sleep_threshold",
    /// Sets the spin under which it can sleep.
    AngularSleepThreshold(f32) = "angular_sleep_threshold",
    /// Sets the speed under which it can be disabled.
    LinearDisableThreshold(f32) = "linear_disable_threshold",
    /// Sets the spin under which it can be disabled.
    AngularDisableThreshold(f32) = "angular_disable_threshold",
    /// Pushes each dynamic leaf at its centroid, all through the tick.
    Force(Vec3) = "force",
    /// Twists each dynamic leaf, all through the tick.
    Torque(Vec3) = "torque",
    /// Strikes each dynamic leaf at its centroid.
    Impulse(Vec3) = "impulse",
    /// Adds to the velocity of a dynamic body its mean over the leaves, by mass.
    LinearVelocity(Vec3) = "linear_velocity",
    /// Adds to the angular velocity of a dynamic body its mean over the leaves, by mass.
    AngularVelocity(Vec3) = "angular_velocity",
}

impl Effect {
    /// Whether a value of zero does anything.
    fn sets_zero(&self) -> bool {
        matches!(
            self,
            Self::CollisionGroup(_)
                | Self::LinearSleepThreshold(_)
                | Self::AngularSleepThreshold(_)
                | Self::LinearDisableThreshold(_)
                | Self::AngularDisableThreshold(_)
        )
    }
}
