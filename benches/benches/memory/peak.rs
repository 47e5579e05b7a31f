//! The peak memory of `clash`, from its set-up to tick 400, and what its ticks allocate.

use stats_alloc::{INSTRUMENTED_SYSTEM, Region};
use throng_battle::Simd;
use throng_benches::{Targets, median};
use throng_tests::{built_in, run};

use crate::{HEAP, resident};

const WARM_UP: u64 = 100;
const MEASURED: usize = 300;

pub fn judge(units: u32, targets: &mut Targets) {
    let mut battle = built_in("clash", units, Simd::detect());
    let per_unit = |bytes: f64| bytes / f64::from(units);
    let set_up = per_unit(HEAP.max_allocated() as f64);
    run(&mut battle, WARM_UP);
    let ticks = [(); MEASURED].map(|()| {
        let region = Region::new(&INSTRUMENTED_SYSTEM);
        run(&mut battle, 1);
        let change = region.change();
        [change.allocations + change.reallocations, change.bytes_allocated].map(|it| it as f64)
    });

    println!("\n`clash`, {units} units");
    let kept = per_unit(HEAP.allocated() as f64);
    println!("  The heap, in bytes a unit: at most {set_up:.0} in set-up, {kept:.0} at the end");
    for (at, name) in ["Allocations", "Bytes allocated"].into_iter().enumerate() {
        let each = ticks.map(|tick| tick[at]);
        let most = each.into_iter().max_by(f64::total_cmp).unwrap_or(0.0);
        println!("  {name} in a tick: median {}, at most {most}", median(each));
    }
    targets.at_most("peak heap, bytes a unit", per_unit(HEAP.max_allocated() as f64), 400.0);
    match resident("VmHWM") {
        Some(peak) => targets.at_most("peak resident set, bytes a unit", per_unit(peak), 400.0),
        None => println!("  This system does not give the resident set"),
    }
}
