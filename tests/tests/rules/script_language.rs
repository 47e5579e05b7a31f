//! The language and its built-in functions, in a world with no battle.

use throng_ecs::{Channel, Encode, Processor, World};
use throng_script::{Library, Memory, ScriptError, Scripts, Value};
use throng_sim::{Runner, Stage};

/// It has one entity, with a `Box`.
pub fn runner(texts: &[&str], seed: u64, steps: u32) -> Result<Runner, ScriptError> {
    let (mut world, mut library) = (World::new(), Library::new());
    world.define("Box", Channel::Sim, &[("n", 0_u8.into()), ("x", 0.5_f32.into())]).unwrap();
    world.define("Mine", Channel::Local, &[]).unwrap();
    let entity = world.spawn(());
    world.insert_named(entity, "Box").unwrap();
    world.insert_resource(Memory::default());
    library.handler("on_tick", 0);
    let scripts = Scripts::new(library, texts, seed, steps)?;
    let turn = Processor::new("script", move |world, commands| {
        scripts.turn(world, commands).call("on_tick", &[]);
    });
    let mut runner = Runner::new(world, 10);
    runner.schedule_mut().push(Stage::Orders, turn).unwrap();
    Ok(runner)
}

/// `state.it` after some ticks.
pub fn run(texts: &[&str], seed: u64, steps: u32, ticks: u32) -> Result<Value, ScriptError> {
    let mut runner = runner(texts, seed, steps)?;
    (0..ticks).for_each(|_| _ = runner.step(&mut ()).unwrap());
    let memory = runner.world().resource::<Memory>();
    memory.failure().map_or(Ok(memory.get("it").cloned().unwrap_or(Value::Nothing)), Err)
}

fn value_of(code: &str) -> Result<Value, ScriptError> {
    let text = format!("const K = [1, 2];\nfn on_tick() {{\nstate.it = {{ {code} }};\n}}");
    run(&[&text], 0, 100_000, 1)
}

#[test]
fn expressions_give_what_the_manual_says() {
    for (code, text) in [
        ("[7 / 2, 7.0 / 2, -7 % 3, 7.5 % 2]", "[3, 3.5, -1, 1.5]"),
        ("[floor(-1.5), ceil(1.2), round(2.5), abs(-3), 3.to_float() / 2]", "[-2, 2, 3, 3, 1.5]"),
        (
            "[min(2, 1.5), max(2, 1.5), sqrt(16), pow(2, 10), ln(1), exp(0)]",
            "[1.5, 2, 4, 1024, 0, 1]",
        ),
        (
            "[sin(0), cos(0), atan2(1, 1) * 4, distance([1, 1], [4, 5])]",
            "[0, 1, 3.141592653589793, 5]",
        ),
        (
            "`${0.1 + 0.2} ${1e21} ${[1.0, 'c', ()]}`",
            "0.30000000000000004 1000000000000000000000 [1, \"c\", ()]",
        ),
        (
            "let m = #{ b: 1, a: 2 }; m.c = 3; m.remove(\"b\"); [m.keys(), m.len(), \"a\" in m]",
            "[[\"a\", \"c\"], 2, true]",
        ),
        (
            "let l = K + [3]; l.push(K); l[3][0] = 9; [l.remove(0), l.pop(), l, 2 in l, 7 !in l]",
            "[1, [9, 2], [2, 3], true, true]",
        ),
        ("[sorted([3, 1.5, -2]), sorted([\"b\", \"a\"])]", "[[-2, 1.5, 3], [\"a\", \"b\"]]"),
        (
            "sorted([#{ k: 1, v: 0 }, #{ k: 0 }, #{ k: 1, v: -1 }], \"k\")",
            "[#{k: 0}, #{k: 1, v: 0}, #{k: 1, v: -1}]",
        ),
        ("let n = 0; for i in 1..=4 { n += i } for (x, i) in K { n += x * i } n", "12"),
        (
            "[\"n\" + 1, \"héé\".len(), K == [1, 2], K != [], switch 4 { 0..5 => 1, _ => 2 }]",
            "[\"n1\", 3, true, true, 1]",
        ),
        (
            "state.a = #{ l: [1] }; state.a.l.push(2); state.a.l[0] += 4; [state.a, state.b]",
            "[#{l: [5, 2]}, ()]",
        ),
        (
            "let e = query(\"Box\")[0]; e.set(\"Box.n\", 255.0); [e.get(\"Box.n\"), e.get(\"Box.x\")]",
            "[255, 0.5]",
        ),
        (
            "let e = query(\"Box\")[0]; [e == e, e == (), e.exists(), exists(()), e.type_of(), ticks(1.26)]",
            "[true, false, true, false, \"entity\", 13]",
        ),
    ] {
        assert_eq!(value_of(code).map(|it| it.to_string()).as_deref(), Ok(text), "{code}");
    }
}

#[test]
fn what_could_differ_or_reach_outside_is_refused_before_it_runs() {
    for (code, cause) in [
        ("2.0 ** 0.5", "`**` is not allowed: use `pow`"),
        ("let x = 2.0; x **= 0.5", "`**=` is not allowed"),
        ("eval(\"1\")", "`eval` is not allowed"),
        ("import \"a\" as a", "`import` is not allowed"),
        ("print(1)", "`print` is not allowed"),
        ("try { 1 } catch { 2 }", "`try` is not allowed"),
        ("this", "`this` is not allowed"),
        ("Fn(\"on_tick\")", "`Fn` is not allowed"),
        ("on_tick", "unknown variable `on_tick`"),
        ("|x| x", "not valid Rhai"),
        ("timestamp()", "unknown function `timestamp`"),
        ("sleep(1)", "unknown function `sleep`"),
        ("\"abc\"[4294967296..4294967297]", "a range can only follow"),
        ("loop { break 0..1 }", "`break` cannot have a value"),
        ("sqroot(2)", "unknown function `sqroot`; did you mean `sqrt`?"),
        ("K.len(1)", "`len` takes 1 argument, not 2"),
        ("K.on_tick()", "cannot be called after a dot"),
        ("stat.x", "unknown variable `stat`"),
        ("1 +", "not valid Rhai"),
    ] {
        let error = runner(&["", &format!("const K = 1;\nfn on_tick() {{\n{code};\n}}")], 0, 1000);
        let error = error.unwrap_err();
        assert!(error.cause().contains(cause), "{code}: {error}");
        assert_eq!((error.script(), error.line()), (1, 3), "{code}: {error}");
    }
    for (text, cause) in [
        ("let x = 1;", "use `const`"),
        ("const X = random();", "`random` can be used only by a handler"),
        ("state.x = 1;", "`state` can be used only by a handler"),
        ("fn on_tik() {}", "unknown handler `on_tik`; did you mean `on_tick`?"),
        ("fn on_tick(a) {}", "`on_tick` must have 0 parameters"),
        ("fn a() { x }\nfn b() { y }\nfn c() { z }\nfn d() { w }", "unknown variable `x`"),
    ] {
        let error = runner(&[&format!("\n{text}")], 0, 1000).unwrap_err();
        assert!(error.cause().contains(cause) && error.line() == 2, "{text}: {error}");
    }
}

#[test]
fn an_error_gives_its_line_and_cause() {
    for (code, cause) in [
        ("0.0 / 0.0", "NaN is not a finite number"),
        ("`${[1.0 / 0.0]}`", "inf is not a finite number"),
        ("sqrt(-1)", "NaN is not a finite number"),
        ("floor(1e300)", "1e300 is too large"),
        ("1 / 0", "Division by zero"),
        ("9223372036854775807 + 1", "overflow"),
        ("K[2]", "out of bounds"),
        ("K.push(1)", "cannot be called on constant"),
        ("[].remove(0)", "a list of 0 has no item 0"),
        ("state.unset += 1", "cannot add () and 1"),
        ("state", "`state` is not a value"),
        ("throw \"no\\nmore\"", "no more"),
        ("random(0)", "argument 1 of `random` must be at least 1, not 0"),
        ("sorted([[]])", "cannot rank []"),
        ("get(1, \"Box.n\")", "argument 1 of `get` must be an entity, not 1"),
        ("query(\"Bx\")", "no fragment, tag or flag is named `Bx`"),
        ("query(\"Mine\")", "not in the `sim` channel"),
        ("query(\"Box\")[0].get(\"Box.m\")", "`Box` has no field `m`; its fields are: n, x"),
        ("query(\"Box\")[0].set(\"Box.n\", 256)", "`Box.n` is u8, and cannot hold 256"),
        ("query(\"Box\")[0].set(\"Box.x\", 1e39)", "`Box.x` is f32, and cannot hold"),
        ("query(\"Box\")[0].insert(\"ecs::Disabled\")", "cannot change `ecs::Disabled`"),
        ("query(\"Box\")[0].set_flag(\"Box\", true)", "no flag is named `Box`"),
    ] {
        let error = value_of(code).unwrap_err();
        assert!(error.cause().contains(cause) && error.line() == 3, "{code}: {error}");
    }
}

#[test]
fn random_numbers_follow_the_seed_and_the_tick_and_no_other_script() {
    let draws = "fn on_tick() { state.it = [random(), random(1000000)]; }";
    let draw = |first, seed, ticks| run(&[first, draws], seed, 1000, ticks).unwrap();
    assert_eq!(draw("", 1, 1), draw("fn on_tick() { random(); }", 1, 1));
    assert!(draw("", 1, 1) != draw("", 2, 1) && draw("", 1, 1) != draw("", 1, 2));

    let counts = value_of("let n = [0, 0, 0]; for i in 0..900 { n[random(3)] += 1 } sorted(n)");
    let Ok(Value::List(counts)) = counts else { panic!("{counts:?}") };
    // Four standard deviations.
    assert!(matches!(counts[..], [Value::Whole(244..), _, Value::Whole(..=356)]), "{counts:?}");
}

#[test]
fn a_value_reads_back_and_damaged_bytes_are_refused() {
    let value =
        value_of("[(), true, -1, 0.5, \"é\", query(\"Box\")[0], #{ a: [], b: #{} }]").unwrap();
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    assert_eq!(Value::decode(&mut &bytes[..]), Some(value));
    assert!((0..bytes.len()).all(|end| Value::decode(&mut &bytes[..end]).is_none()));
    let list_of = |count: u64| [&[6], &count.to_le_bytes()[..]].concat();
    for bytes in [list_of(u64::MAX), list_of(1).repeat(100_000)] {
        assert_eq!(Value::decode(&mut &bytes[..]), None);
    }
}
