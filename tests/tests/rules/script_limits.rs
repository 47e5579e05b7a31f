//! Scripts that would never end, or would fill the memory or the stack.

use std::thread;

use throng_script::{Memory, Scripts, Value};

use crate::script_language::{run, runner};

/// A function that makes text of 1 MiB.
const MEBIBYTE: &str = "fn mebibyte() { let s = \"x\"; for i in 0..20 { s += s } s }";

#[track_caller]
fn assert_stopped(code: &str, steps: u32, cause: &str) {
    let text = format!("{MEBIBYTE}\nfn on_tick() {{\nwork();\n}}\nfn work() {{\n{code}\n}}");
    let error = run(&[&text], 0, steps, 20).unwrap_err();
    assert!(error.cause().contains(cause) && error.line() == 6, "{code}: {error}");
}

#[test]
fn a_script_that_never_ends_is_stopped_at_its_line() {
    let literal = format!("loop {{ len([{}]); }}", "0, ".repeat(2000));
    for code in [
        "loop {}",
        "while true { let x = 1; }",
        "do {} until false;",
        "for i in 0..9223372036854775807 {}",
        "loop { `${1}${[2]}`; }",
        "let list = []; loop { list.push(1); }",
        "let map = #{}; loop { map[`${map.len()}`] = 1; }",
        &literal,
    ] {
        assert_stopped(code, 20_000, "the limit of 20000 steps");
    }
    assert_stopped("work();", 20_000, "calls are nested past the limit of 64 levels");
}

#[test]
fn a_script_that_allocates_without_end_is_stopped_at_its_line() {
    let hoard = "let s = \"x\"; for i in 0..20 { s += s }";
    let variables: String = (0..40).map(|n| format!("let v{n} = s; ")).collect();
    for code in [
        "let s = \"x\"; loop { s += s; }",
        "let s = \"x\"; loop { s = `${s}${s}`; }",
        "let list = [1]; loop { list += list; }",
        "let list = [1]; loop { list = [list, list, list]; }",
        &format!("{hoard} let map = #{{}}; loop {{ s += \"y\"; map[s] = 1; }}"),
        // No one value is large in these.
        &format!("{hoard} {variables}"),
        &format!("{hoard} len([{}]);", "s, ".repeat(40)),
        &format!("{hoard} let a = s; let b = s; let c = s; work();"),
    ] {
        assert_stopped(code, 10 * Scripts::DEFAULT_STEPS, "the limit of 16 MiB of memory");
    }
    let returned: String = (0..40).map(|n| format!("let v{n} = mebibyte(); ")).collect();
    let error = run(&[&format!("{MEBIBYTE} fn on_tick() {{ {returned} }}")], 0, 10_000_000, 1);
    assert!(error.unwrap_err().cause().contains("16 MiB"));

    let slow = "let s = \"x\"; for i in 0..17 { s += s } state[`${tick()}`] = s;";
    assert_stopped(slow, 100_000, "`state` would pass the limit of 1 MiB");
    assert_stopped("let a = []; loop { a = [a]; }", 20_000, "nested more than 32 deep");
    let many: String = (0..300).map(|n| format!("let v{n} = 0; ")).collect();
    assert_stopped(&many, 20_000, "more than 256 variables");
}

#[test]
fn memory_that_is_let_go_and_steps_of_earlier_turns_do_not_count() {
    let text = format!(
        "{MEBIBYTE} fn on_tick() {{
            let list = [mebibyte()];
            for i in 0..30 {{ list.push(i); }}
            for i in 0..10 {{ state.text = `${{i}}`; let copy = mebibyte(); }}
            state.it = list.len();
        }}"
    );
    assert_eq!(run(&[&text], 0, Scripts::DEFAULT_STEPS, 4), Ok(Value::Whole(31)));
}

#[test]
fn after_a_failure_no_script_runs() {
    let counts = "fn on_tick() { state.it = tick(); }";
    let mut runner =
        runner(&["fn on_tick() { if tick() == 2 { 1 / 0 } }", counts], 0, 1000).unwrap();
    (0..5).for_each(|_| _ = runner.step(&mut ()).unwrap());
    let memory = runner.world().resource::<Memory>();
    assert_eq!((memory.get("it"), memory.failure().unwrap().script()), (Some(&Value::Whole(1)), 0));
}

/// Rhai is not optimised in tests, so its frames are as large as they get.
#[test]
fn the_deepest_script_that_is_allowed_fits_a_stack_of_one_mebibyte() {
    for [open, close] in [
        ["[", "]"],
        ["-", ""],
        ["{", "}"],
        ["0 + (", ")"],
        ["[0][", "]"],
        ["0.max(", ")"],
        ["`${", "}`"],
    ] {
        let text = |depth| {
            format!("fn on_tick() {{ {}on_tick(){} }}", open.repeat(depth), close.repeat(depth))
        };
        let try_each_depth = || {
            assert!(runner(&[&text(5000)], 0, 1000).is_err(), "{open}");
            for text in (0..).map(text).take_while(|text| runner(&[text], 0, 1000).is_ok()) {
                let error = run(&[&text], 0, 20_000, 1).unwrap_err();
                assert!(error.cause().contains("64 levels"), "{text}: {error}");
            }
        };
        let small = thread::Builder::new().stack_size(1 << 20);
        thread::scope(|scope| small.spawn_scoped(scope, try_each_depth).unwrap().join().unwrap());
    }
}

#[test]
fn a_script_that_is_too_large_to_check_is_refused() {
    let cases =
        "switch 0 { 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 11 | 12 | 13 | 14 | 15 | 16 => ";
    for (text, cause) in [
        (" ".repeat(300_000), "256 KiB"),
        ("\n".repeat(70_000), "60000 lines"),
        (format!("fn f() {{ {}0{} }}", cases.repeat(6), "}".repeat(6)), "too many cases"),
    ] {
        let error = runner(&[&text], 0, 1000).unwrap_err();
        assert!(error.cause().contains(cause), "{error}");
    }
}
