//! A scenario's own fragments, tags and flags.

use throng_battle::{Battle, Scenario, Simd};
use throng_ecs::{Channel, Entity, Scalar, Value};
use throng_sim::Snapshot;

use crate::arena::Arena;

const OX: &str = "
    [fragments.Pack]
    fields = { load = 'i32', mate = 'entity', weight = 'f64' }
    [fragments.Note]
    channel = 'net'
    fields = { page = 'u8' }
    [fragments.Glow]
    channel = 'local'
    fields = { heat = 'f32' }
    [tags.Seen]
    channel = 'local'
    [flags.Tame]
    [flags.Picked]
    channel = 'net'
    [units.ox]
    tags = ['Seen']
    flags = ['Tame', 'Picked']
    fragments = { Pack = { load = -3, weight = 0.1 }, Note = { page = 9 }, Glow = { heat = 2 } }
";

#[test]
fn units_start_with_their_values_and_each_channel_does_what_it_says() {
    let mut arena = Arena::new(OX, &[("ox", 0, 5.0, 5.0), ("dummy", 0, 9.0, 9.0)]);
    let ([ox, dummy], runner) = ([arena.ids[0], arena.ids[1]], arena.run(2).battle.runner_mut());
    let field = |fragment, name| runner.world().field(ox, fragment, name).unwrap();
    assert_eq!(
        [
            field("Pack", "load"),
            field("Pack", "mate"),
            field("Pack", "weight"),
            field("Glow", "heat")
        ],
        [Value::I32(-3), Value::Entity(Entity::NONE), Value::F64(0.1), Value::F32(2.0)]
    );
    assert_eq!([ox, dummy].map(|it| runner.world().flag_named(it, "Tame")), [Ok(true), Ok(false)]);

    let before = runner.hash().unwrap();
    runner.world().set_field(ox, "Note", "page", 4_u8).unwrap();
    runner.world().set_field(ox, "Glow", "heat", 5.0_f32).unwrap();
    runner.world().set_flag_named(dummy, "Picked", true).unwrap();
    assert_eq!(runner.hash().unwrap(), before);
    runner.world().set_flag_named(dummy, "Tame", true).unwrap();
    let flagged = runner.hash().unwrap();
    runner.world().set_field(ox, "Pack", "load", 1_i32).unwrap();
    assert!(flagged != before && runner.hash().unwrap() != flagged);

    let bytes = Snapshot::of(runner.world()).unwrap().to_bytes().unwrap();
    let (mut copy, _) =
        Battle::resume(Snapshot::from_bytes(&bytes).unwrap(), Simd::OFF, |_| {}).unwrap();
    assert_eq!(copy.runner_mut().hash(), runner.hash());
    let world = copy.runner().world();
    assert_eq!(world.field(ox, "Note", "page"), Ok(Value::U8(4)));
    assert_eq!(["Tame", "Picked"].map(|it| world.flag_named(dummy, it)), [Ok(true), Ok(true)]);
    assert!(world.field(ox, "Glow", "heat").is_err());
}

#[test]
fn bad_declarations_are_refused_with_line_and_cause() {
    let rest = "[map]\nsize = [9, 9]\n[units.a]\n[[armies]]\nunit = 'a'\nteam = 0\ncount = 1\narea = [1, 1, 2, 2]";
    for (text, line, cause) in [
        ("[fragments.A]\nfields = {}", 2, "declare a tag"),
        ("[fragments.A]\nfields = { x = 'int' }", 2, "`fragments.A.fields.x` must be \"f32\" or"),
        ("[tags.A]\nchannel = 'derived'", 2, "must be \"sim\" or \"net\" or \"local\""),
        ("[tags.A]\n[flags.A]", 2, "`flags.A` cannot be declared: another"),
        ("[tags.'physics::Mine']", 1, "that name is the engine's"),
        ("[flags.'a.b']", 1, "nor have a dot"),
        ("[flags.Tame]\n[units.b]\nflags = ['Tam']", 3, "unknown flag `Tam`; did you mean `Tame`?"),
        ("[flags.Tame]\n[units.b]\ntags = ['Tame']", 2, "but it is a flag"),
        ("[fragments.A]\nfields.n = 'u8'\n[units.b]\nfragments.A.n = 1.5", 3, "which is no u8"),
        ("[fragments.A]\nfields.n = 'u8'\n[units.b]\nfragments.A.m = 1", 3, "the fields are: n"),
    ] {
        let scenario = Scenario::parse(&format!("{text}\n{rest}"), "test");
        let error = scenario.and_then(|it| Battle::new(&it, Simd::OFF)).unwrap_err();
        assert!(error.line() == Some(line) && error.cause().contains(cause), "{text}: {error}");
    }
}

#[test]
fn rules_made_in_rust_cannot_declare_what_a_file_cannot() {
    let rules = Arena::new(OX, &[("ox", 0, 5.0, 5.0)]).battle.rules().clone();
    let (mut wide, mut derived) = (rules.clone(), rules);
    wide.fragments.get_mut("Pack").unwrap().fields.insert("legs".into(), Scalar::U128);
    derived.tags.get_mut("Seen").unwrap().channel = Channel::Derived;
    for (rules, cause) in
        [(wide, "`fragments.Pack.fields.legs` must be"), (derived, "`tags.Seen.channel` must be")]
    {
        let error = Scenario::new(rules).unwrap_err();
        assert!(error.cause().contains(cause), "{error}");
    }
}
