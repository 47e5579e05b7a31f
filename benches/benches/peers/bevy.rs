//! A plain march and melee on `bevy_ecs`, with the deployment and the numbers of `clash`.
//!
//! It does less than our tick: it has no flow fields, avoidance, acceleration, walls, line of sight,
//! events, statistics or hash, and one type of unit.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use throng_battle::rules::Rules;
use throng_math::Vec2;
use throng_tests::Figure;

use crate::bins::Bins;

/// A unit looks for a target once in this many ticks.
const TARGETING_PERIOD: u32 = 4;
const SEPARATION_PASSES: usize = 2;
/// The cells, in metres, of the grids for targets and of the one for contacts.
const COARSE: f32 = 2.5;
const FINE: f32 = 1.0;

#[derive(Component)]
struct Position(Vec2);

#[derive(Component)]
struct Velocity(Vec2);

#[derive(Component)]
struct Team(usize);

#[derive(Component)]
struct Health(f32);

/// The ticks until it can strike again.
#[derive(Component)]
struct Cooldown(u32);

#[derive(Component)]
struct Target {
    entity: Option<Entity>,
    /// The ticks until it looks again.
    wait: u32,
}

/// In metres and ticks.
#[derive(Resource, Clone, Copy)]
struct Numbers {
    radius: f32,
    speed: f32,
    sight: f32,
    range: f32,
    damage: f32,
    cooldown: u32,
}

/// Each team has a grid of its own, so that a search meets no friends.
#[derive(Resource)]
struct Hosts {
    grids: [Bins; 2],
    centres: [Vec2; 2],
}

#[derive(Resource)]
struct Contacts(Bins);

/// The victims of this tick.
#[derive(Resource, Default)]
struct Blows(Vec<Entity>);

pub struct Melee {
    world: World,
    schedule: Schedule,
}

impl Melee {
    pub fn new(rules: &Rules, deployment: &[Figure]) -> Self {
        let (unit, rate) = (&rules.units["spearman"], rules.tick_rate as f32);
        let attack = unit.attack.as_ref().expect("a spearman attacks");
        let cells = rules.map.size.expect("the map is generated");
        let extent = Vec2::from(cells.map(|cells| cells as f32)) * rules.map.cell;

        let mut world = World::new();
        world.insert_resource(Numbers {
            radius: unit.radius,
            speed: unit.speed / rate,
            sight: unit.sight,
            range: attack.range,
            damage: attack.damage.as_ref().expect("a spear does damage").normal,
            cooldown: (attack.cooldown * rate).round() as u32,
        });
        let grids = [(); 2].map(|()| Bins::new(extent, COARSE));
        world.insert_resource(Hosts { grids, centres: [Vec2::ZERO; 2] });
        world.insert_resource(Contacts(Bins::new(extent, FINE)));
        world.init_resource::<Blows>();
        world.spawn_batch(deployment.iter().zip(0..).map(|(figure, number)| {
            (
                (Position(figure.position.into()), Velocity(Vec2::ZERO), Team(figure.team.into())),
                (Health(unit.health), Cooldown(0)),
                Target { entity: None, wait: number % TARGETING_PERIOD },
            )
        }));

        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.add_systems((locate_hosts, find_targets, fight, wound, walk, separate).chain());
        Self { world, schedule }
    }

    pub fn step(&mut self) {
        self.schedule.run(&mut self.world);
        self.world.clear_trackers();
    }

    pub fn alive(&mut self) -> u64 {
        self.world.query::<&Health>().iter(&self.world).len() as u64
    }

    pub fn figures(&mut self) -> Vec<Figure> {
        let Numbers { radius, range, .. } = *self.world.resource();
        let figure = |(position, team): (&Position, &Team)| Figure {
            position: position.0.into(),
            radius,
            range: Some(range),
            team: team.0 as u8,
        };
        self.world.query::<(&Position, &Team)>().iter(&self.world).map(figure).collect()
    }
}

fn locate_hosts(units: Query<(Entity, &Position, &Team)>, mut hosts: ResMut<Hosts>) {
    let Hosts { grids, centres } = &mut *hosts;
    for (number, (grid, centre)) in grids.iter_mut().zip(centres).enumerate() {
        let own = units.iter().filter(|(.., team)| team.0 == number);
        grid.fill(own.map(|(entity, position, _)| (entity, position.0)));
        *centre = grid.items.iter().map(|item| item.1).sum::<Vec2>() / grid.items.len() as f32;
    }
}

fn find_targets(
    mut units: Query<(&Position, &Team, &mut Target)>,
    hosts: Res<Hosts>,
    numbers: Res<Numbers>,
) {
    let limit = numbers.sight + 2.0 * numbers.radius;
    units.iter_mut().for_each(|(position, team, mut target)| {
        if target.wait == 0 {
            let entity = hosts.grids[1 - team.0].nearest(position.0, limit);
            *target = Target { entity, wait: TARGETING_PERIOD };
        }
        target.wait -= 1;
    });
}

/// A unit strikes a target that is in reach, and chases one that is not. With none, it marches on the
/// middle of the enemy's host.
fn fight(
    mut units: Query<(&Position, &Team, &Target, &mut Velocity, &mut Cooldown)>,
    positions: Query<&Position>,
    hosts: Res<Hosts>,
    numbers: Res<Numbers>,
    mut blows: ResMut<Blows>,
) {
    let reach = numbers.range + 2.0 * numbers.radius;
    units.iter_mut().for_each(|(position, team, target, mut velocity, mut cooldown)| {
        cooldown.0 = cooldown.0.saturating_sub(1);
        let enemy = target.entity.and_then(|entity| Some((entity, positions.get(entity).ok()?.0)));
        let way = enemy.map_or(hosts.centres[1 - team.0], |(_, there)| there) - position.0;
        match enemy {
            Some((entity, _)) if way.length_squared() <= reach * reach => {
                velocity.0 = Vec2::ZERO;
                if cooldown.0 == 0 {
                    cooldown.0 = numbers.cooldown;
                    blows.0.push(entity);
                }
            }
            _ => velocity.0 = way.normalize_or_zero() * numbers.speed,
        }
    });
}

fn wound(
    mut healths: Query<&mut Health>,
    numbers: Res<Numbers>,
    mut blows: ResMut<Blows>,
    mut commands: Commands,
) {
    for victim in blows.0.drain(..) {
        if let Ok(mut health) = healths.get_mut(victim)
            && health.0 > 0.0
        {
            health.0 -= numbers.damage;
            if health.0 <= 0.0 {
                commands.entity(victim).despawn();
            }
        }
    }
}

fn walk(mut units: Query<(&mut Position, &Velocity)>) {
    units.iter_mut().for_each(|(mut position, velocity)| position.0 += velocity.0);
}

fn separate(
    mut units: Query<(Entity, &mut Position)>,
    mut contacts: ResMut<Contacts>,
    numbers: Res<Numbers>,
) {
    let grid = &mut contacts.0;
    grid.fill(units.iter().map(|(entity, position)| (entity, position.0)));
    (0..SEPARATION_PASSES).for_each(|_| grid.separate(2.0 * numbers.radius));
    for &(entity, moved) in &grid.items {
        if let Ok((_, mut position)) = units.get_mut(entity) {
            position.0 = moved;
        }
    }
}
