//! A game's own fragment, order, processor and controller, from outside the engine's crates.

use throng_battle::orders::Refusal;
use throng_battle::rules::{Area, Damage};
use throng_battle::{
    Battle, Battlefield, Controller, Event, Hits, Identity, Outbox, Position, Scenario, Simd,
    Spawns, Team, View,
};
use throng_ecs::{Commands, Encode, Entity, Fragment, Processor, Value, World};
use throng_math::{Vec2, Vec3};
use throng_sim::{Order, Player, Snapshot, Stage};
use throng_tests::{built_in, run};

const SCENARIO: &str = "
    map.size = [60, 60]
    units.peasant = { tags = ['mortal'], fragments.Luck.dice = 2 }
    units.wizard = { extends = 'peasant', tags = ['wise'], fragments.Mana = { points = 20, regain = 1 } }
    teams = [{ team = 1, controller = 'coven' }]
    armies = [
        { unit = 'wizard', team = 0, count = 1, area = [10, 10, 10, 10] },
        { unit = 'wizard', team = 1, count = 1, area = [50, 50, 50, 50] },
        { unit = 'peasant', team = 0, count = 30, area = [20, 20, 40, 40] },
    ]";

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
#[repr(C)]
struct Mana {
    points: u16,
    regain: u16,
}

/// A wizard strikes the nearest enemy dead, and raises a peasant.
#[derive(Encode)]
struct Smite(Entity);

impl Order for Smite {
    const NAME: &str = "smite";
}

/// Tries to smite at every third thought.
#[derive(Default, Encode)]
struct Coven(u32);

impl Controller for Coven {
    const NAME: &str = "coven";

    fn think(&mut self, view: &View<'_>, orders: &mut Outbox<'_>) {
        self.0 += 1;
        view.for_each_unit(|unit| {
            if unit.team == view.team() && unit.kind == "wizard" && self.0.is_multiple_of(3) {
                orders.give(&Smite(unit.id));
            }
        });
    }
}

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Casting(u8);

fn set_up(battle: &mut Battle) {
    let validate = |world: &World, player: Player, &Smite(wizard): &Smite| {
        let is_own = world.get::<Team>(wizard).is_ok_and(|team| team.0 == player.0);
        match world.get::<Mana>(wizard) {
            Ok(mana) if is_own && mana.points >= 60 => Ok(()),
            _ => Err("not enough mana".to_owned()),
        }
    };
    battle
        .add_order(validate, |world, commands, _, Smite(wizard)| {
            world.lookup::<&mut Mana>().get_mut(wizard).unwrap().points -= 60;
            commands.insert(wizard, Casting(0));
        })
        .unwrap();
    battle.add_controller::<Coven>().unwrap();

    let peasant = battle.kind("peasant").unwrap();
    let magic = Processor::new("magic", move |world, commands| {
        world.query::<&mut Mana>().iter().for_each(|mana| mana.points += mana.regain);
        for (wizard, &Position(at), &team) in
            &mut world.query::<(Entity, &Position, &Team)>().with::<Casting>()
        {
            let victim = Battlefield::of(world).nearest(at, 1, |unit| unit.team != team)[0].entity;
            world.resource_mut::<Hits>().strike(
                Identity::of(world, wizard),
                victim,
                Vec2::X,
                Damage::normal(100.0),
            );
            world.resource_mut::<Spawns>().units(
                team,
                peasant,
                1,
                Area::new(at.x, at.y, at.x, at.y),
            );
            commands.remove::<Casting>(wizard);
        }
    });
    // After the damage stage, so that its hits wait in the snapshot.
    battle.runner_mut().schedule_mut().push(Stage::PostSim, magic).unwrap();
}

fn begin() -> (Battle, Vec<Entity>) {
    let scenario = Scenario::parse(SCENARIO, "magic.toml").unwrap();
    let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
    assert!(
        scenario
            .check_names(&battle)
            .unwrap_err()
            .to_string()
            .starts_with("magic.toml:5: unknown controller `coven`")
    );
    set_up(&mut battle);
    scenario.check_names(&battle).unwrap();
    let wizards = battle.runner().world().query::<Entity>().with::<Mana>().iter().collect();
    (battle, wizards)
}

#[test]
fn a_unit_type_carries_its_own_and_its_parents_tags_and_fragments() {
    let (battle, wizards) = begin();
    let world = battle.runner().world();
    assert_eq!(
        ["mortal", "Luck", "wise", "Mana"].map(|name| world.query::<()>().with_named(name).count()),
        [32, 32, 2, 2]
    );
    assert_eq!(world.get::<Mana>(wizards[0]).unwrap().points, 20);
    assert_eq!(world.field(wizards[0], "Luck", "dice"), Ok(Value::F32(2.0)));

    for (from, to, cause) in [
        ("points = 20", "points = 2.5", "sets `Mana.points` to 2.5, which is no u16"),
        ("points = 20", "pints = 20", "sets `Mana.pints`, but the fields are: points, regain"),
        ("'wise'", "'battle::Health'", "cannot carry `battle::Health`: that name is the engine's"),
        ("'wise'", "'physics::Body'", "cannot carry `physics::Body`: that name is the engine's"),
    ] {
        let error = Battle::new(
            &Scenario::parse(&SCENARIO.replace(from, to), "magic.toml").unwrap(),
            Simd::OFF,
        )
        .unwrap_err();
        assert_eq!(error.to_string(), format!("magic.toml:4: `units.wizard` {cause}"));
    }
}

#[test]
fn a_games_own_order_is_validated_and_carried_out() {
    let (mut battle, wizards) = begin();
    for (tick, player) in [(0, 0), (50, 7), (51, 0)] {
        battle.runner_mut().submit(tick, Player(player), &Smite(wizards[0])).unwrap();
    }
    let mut refused = Vec::new();
    for tick in 0..60 {
        battle.step(&mut ());
        for event in battle.events().all() {
            if let Event::Refused { player, reason, .. } = event {
                assert_eq!(*reason, Refusal::Game("not enough mana".into()));
                refused.push((tick, player.0));
            }
        }
    }
    assert_eq!(refused, [(0, 0), (30, 1), (50, 7)]);
    assert_eq!((battle.deaths(), battle.spawned()), (1, 33));
    assert!(!battle.runner().world().contains(wizards[1]));
}

#[test]
fn all_of_it_is_hashed_saved_and_restored_with_no_further_code() {
    let ((mut whole, wizards), (mut resumed, _)) = (begin(), begin());
    for _ in 0..200 {
        let bytes = Snapshot::of(resumed.runner().world()).unwrap().to_bytes().unwrap();
        let migrations;
        (resumed, migrations) =
            Battle::resume(Snapshot::from_bytes(&bytes).unwrap(), Simd::OFF, set_up).unwrap();
        assert!(migrations.is_empty() && resumed.step(&mut ()) == whole.step(&mut ()));
    }
    // The coven has the mana at its thoughts in ticks 75, 120 and 165.
    assert_eq!(resumed.deaths(), 3);
    resumed.runner_mut().world_mut().get_mut::<Mana>(wizards[0]).unwrap().points += 1;
    run(&mut resumed, 1);
    assert_ne!(resumed.runner_mut().hash().unwrap(), whole.step(&mut ()));
}

#[test]
fn an_order_sees_the_same_battlefield_whether_or_not_a_peer_has_looked_at_it() {
    let hashes = [false, true].map(|looks| {
        let mut battle = built_in("skirmish", 100, Simd::detect());
        let strike = |world: &World, _: &mut Commands, _, _: Smite| {
            let field = Battlefield::of(world);
            let ray =
                field.sweep(Vec3::new(0.0, 12.0, 1.0), Vec3::new(40.0, 12.0, 1.0), 3.0, |_| true);
            world.resource_mut::<Hits>().strike(
                None,
                ray[0].unit.unwrap().entity,
                Vec2::X,
                Damage::normal(ray[0].distance),
            );
        };
        battle.add_order(|_, _, _| Ok(()), strike).unwrap();
        battle.runner_mut().submit(9, Player(0), &Smite(Entity::NONE)).unwrap();
        run(&mut battle, 9);
        if looks {
            battle.battlefield();
        }
        battle.step(&mut ())
    });
    assert_eq!(hashes[0], hashes[1]);
}
