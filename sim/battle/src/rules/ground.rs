//! The types of ground, `[grounds]`, and the ways of moving across them.

use throng_schema::{Form, InputError, Manual, Nested, Number, Shape, Value, choice, table};

use super::SHARE;

/// The most that ground multiplies a speed by.
pub(crate) const MAX_PACE: f32 = 2.0;
const SPEED_FACTOR: Number = Number(0.0..=MAX_PACE, "");

choice! {
    /// A type of ground. An obstacle lays it.
    #[derive(throng_ecs::Encode)]
    pub enum GroundType {
        /// Faster, most of all on wheels.
        Road = "road",
        /// Slower, with cover from shots.
        Wood = "wood",
        /// Much slower, and closed to wheels.
        Marsh = "marsh",
        /// A ford.
        ShallowWater = "shallow_water",
        /// Closed to all but the amphibious.
        DeepWater = "deep_water",
    }
}

choice! {
    /// A way of moving on the ground.
    pub enum Travel {
        /// On foot.
        Foot = "foot",
        /// On horseback, or as a beast.
        Hooves = "hooves",
        /// On wheels.
        Wheels = "wheels",
        /// On foot, and swimming.
        Amphibious = "amphibious",
    }
}

table! {
    /// What a type of ground does. Each speed is multiplied by its number, and at 0 the ground is closed.
    #[derive(Copy)]
    pub struct GroundRules {
        /// For units that travel on foot.
        foot: f32 = 1.0 => SPEED_FACTOR,
        /// For those on hooves.
        hooves: f32 = 1.0 => SPEED_FACTOR,
        /// For those on wheels.
        wheels: f32 = 1.0 => SPEED_FACTOR,
        /// For the amphibious.
        amphibious: f32 = 1.0 => SPEED_FACTOR,
        /// The share of the damage of projectiles and ranged weapons that it stops, for a unit that stands on it.
        cover: f32 = 0.0 => SHARE,
    }
}

impl GroundRules {
    const fn new([foot, hooves, wheels, amphibious]: [f32; 4], cover: f32) -> Self {
        Self { foot, hooves, wheels, amphibious, cover }
    }

    /// What a speed is multiplied by.
    pub fn speed(&self, travel: Travel) -> f32 {
        [self.foot, self.hooves, self.wheels, self.amphibious][travel as usize]
    }
}

table! {
    /// The numbers of each type of ground. A key that is left out keeps the number given here.
    #[derive(Copy)]
    pub struct Grounds {
        /// Foot 1.2, hooves 1.2, wheels 1.5, amphibious 1.2.
        road: GroundRules = GroundRules::new([1.2, 1.2, 1.5, 1.2], 0.0) => Nested,
        /// Foot 0.7, hooves 0.4, wheels 0.3, amphibious 0.7; cover 0.5.
        wood: GroundRules = GroundRules::new([0.7, 0.4, 0.3, 0.7], 0.5) => Nested,
        /// Foot 0.5, hooves 0.3, wheels 0, amphibious 0.9; cover 0.1.
        marsh: GroundRules = GroundRules::new([0.5, 0.3, 0.0, 0.9], 0.1) => Nested,
        /// Foot 0.5, hooves 0.6, wheels 0.3, amphibious 0.9.
        shallow_water: GroundRules = GroundRules::new([0.5, 0.6, 0.3, 0.9], 0.0) => Nested,
        /// Foot 0, hooves 0, wheels 0, amphibious 0.6.
        deep_water: GroundRules = GroundRules::new([0.0, 0.0, 0.0, 0.6], 0.0) => Nested,
    }
}

impl Grounds {
    /// The numbers of one type.
    pub fn of(&self, ground: GroundType) -> &GroundRules {
        [&self.road, &self.wood, &self.marsh, &self.shallow_water, &self.deep_water]
            [ground as usize]
    }
}

/// Reads `[grounds]` as changes to the defaults, which differ from type to type.
pub(super) struct OverDefaults;

impl Form<Grounds> for OverDefaults {
    fn read(&self, value: &Value<'_>, _: Option<&Grounds>) -> Result<Grounds, InputError> {
        Nested.read(value, Some(&Grounds::default()))
    }

    fn write(&self, value: &Grounds) -> Option<String> {
        Nested.write(value)
    }

    fn describe(&self, manual: &mut Manual) -> String {
        Form::<Grounds>::describe(&Nested, manual)
    }

    fn shape(&self) -> Shape {
        Form::<Grounds>::shape(&Nested)
    }
}
