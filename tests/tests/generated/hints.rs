//! What makes a scenario a lively battle that is quick to play. A key needs no hint to be generated.
//!
//! A hint is for each key whose dotted path ends as its name does. The first that fits counts.

pub type Ranges = &'static [(&'static str, [f64; 2])];

/// How likely a key is to be written, if it is not needed.
pub const USUAL_CHANCE: f64 = 0.25;
pub const CHANCES: &[(&str, f64)] = &[
    ("seed", 1.0),
    ("map.size", 0.9),
    ("map.file", 0.08),
    ("map.heights", 0.08),
    ("scripts.file", 0.0),
    ("scripts.text", 1.0),
    ("look", 0.02),
    ("structures", 0.02),
    ("placements", 0.15),
    ("placements.fields", 0.2),
    ("fields", 0.05),
    ("bodies", 0.1),
    ("physics", 0.1),
    ("kill_height", 0.1),
    ("units.attack", 0.8),
    ("attack.damage", 0.9),
    ("attack.projectile", 0.4),
    ("units.attacks", 0.3),
    ("attacks.damage", 0.9),
    ("attacks.turret", 0.4),
    ("least_range", 0.1),
    ("suicide", 0.1),
    ("targets", 0.15),
    ("stance", 0.15),
    ("effects.changes", 0.8),
    ("effects.seconds", 0.7),
    ("abilities.automatic", 0.9),
    ("abilities.effects", 0.6),
    ("abilities.damage", 0.5),
    ("abilities.only", 0.1),
    ("auras.only", 0.1),
    ("teams.upgrades", 0.5),
    ("placements.team", 0.7),
    ("impact", 0.4),
    ("triggers", 0.4),
    ("triggers.conditions", 0.2),
    ("units.speed", 0.7),
    ("units.sight", 0.6),
    ("units.sleep", 0.1),
    ("alliances", 0.1),
    ("waves", 0.15),
    ("units.health", 0.7),
    ("units.fragments", 0.1),
    ("targeting.only", 0.1),
    ("damage.normal", 0.8),
    ("damage.radius", 0.5),
    ("goal", 0.85),
    ("stripes", 0.1),
    ("to", 0.7),
    ("teams", 0.4),
    ("may_spawn", 0.7),
    ("actions", 1.0),
    ("cuts", 0.7),
    ("grounds", 0.05),
    ("shapes", 0.05),
    ("shape", 0.06),
    ("formation", 0.5),
    ("orders.facing", 0.05),
    ("orders.width", 0.05),
    ("armies.width", 0.1),
    ("own_pace", 0.05),
    ("units.morale", 0.5),
    ("obstacles.cost", 0.4),
    ("obstacles.speed", 0.1),
];

/// A table that has all of these keys is given just one of them.
pub const ALTERNATIVES: &[&[&str]] = &[
    &["unit", "projectile", "item"],
    &["size", "radius", "points"],
    &["size", "points"],
    &["voronoi", "slices"],
];

/// A key, and the whole path of a key that it cannot do without.
pub const NEEDS: &[(&str, &str)] = &[
    ("fields.field", "placements"),
    ("fire.field", "placements"),
    ("orders.unit", "teams"),
    ("ability", "units.abilities"),
    ("units.defences", "damage_types"),
];

/// How many times as likely a type of node is as the others. Only `hitting` can have a `change_hit`.
pub const NODE_WEIGHTS: &[(&str, usize)] = &[("event.hitting", 4), ("actions.change_hit", 2)];

/// The range of a number, when it is not drawn from all of its limits.
pub const RANGES: Ranges = &[
    ("seed", [0.0, 1e9]),
    ("tick_rate", [5.0, 30.0]),
    ("map.size", [12.0, 72.0]),
    ("map.cell", [0.5, 2.0]),
    ("rooms.size", [6.0, 32.0]),
    ("period", [2.0, 8.0]),
    ("units.radius", [0.2, 1.2]),
    ("nerve", [0.0, 0.6]),
    ("spacing", [0.5, 4.0]),
    ("armies.width", [1.0, 40.0]),
    ("units.speed", [1.0, 20.0]),
    ("units.health", [5.0, 150.0]),
    ("units.sight", [5.0, 80.0]),
    ("cooldown", [0.1, 1.5]),
    ("attack.range", [0.5, 30.0]),
    ("attacks.range", [0.5, 30.0]),
    ("least_range", [0.1, 2.0]),
    ("ammunition", [1.0, 6.0]),
    ("armour", [0.5, 20.0]),
    ("charge.speed", [0.5, 5.0]),
    ("abilities.range", [5.0, 60.0]),
    ("stacks", [1.0, 4.0]),
    ("bonus", [0.3, 3.0]),
    ("aim", [0.05, 1.0]),
    ("wind_up", [0.05, 1.0]),
    ("armies.count", [1.0, 60.0]),
    ("team", [0.0, 1.3]),
    ("player", [0.0, 2.0]),
    ("army", [0.0, 2.0]),
    ("group", [1.0, 2.0]),
    ("join", [1.0, 2.0]),
    ("tick", [0.0, 60.0]),
    ("every", [0.3, 4.0]),
    ("stalemate", [0.5, 4.0]),
    ("kill_height", [-2.0, 2.0]),
    ("may_spawn", [1.0, 100.0]),
    ("script_steps", [1e3, 1e6]),
    ("route_budget", [1e3, 1e7]),
    ("impulse", [10.0, 1e6]),
    ("magnitude", [1.0, 1e6]),
    ("field", [1.0, 1e6]),
    ("slices", [1.0, 3.0]),
    ("solids.size", [0.5, 5.0]),
    ("bodies.radius", [0.2, 3.0]),
    ("count", [1.0, 4.0]),
];

/// The same, in place of those, for a dense crowd of thousands.
pub const CROWD_RANGES: Ranges = &[
    ("map.size", [80.0, 130.0]),
    ("map.cell", [1.0, 2.0]),
    ("units.radius", [0.2, 0.6]),
    ("units.speed", [2.0, 100.0]),
    ("armies.count", [1000.0, 3000.0]),
];

/// The same for a scenario with a list of the greatest length, whose items need room.
pub const ROOMY_RANGES: Ranges = &[
    ("map.size", [200.0, 250.0]),
    ("map.cell", [2.0, 4.0]),
    ("armies.count", [1.0, 4.0]),
    ("solids.centre", [-950.0, 950.0]),
    ("voronoi", [1.0, 2.0]),
    ("slices", [1.0, 1.6]),
];

/// The most that a number is by chance. Its own limit makes so much work that it is tried only when it is
/// the scenario's aim.
pub const CEILINGS: &[(&str, f64)] = &[
    ("map.size", 300.0),
    ("armies.count", 500.0),
    ("deploy.count", 100.0),
    ("count", 30.0),
    ("growth", 3.0),
    ("voronoi", 12.0),
    ("slices", 4.0),
    ("script_steps", 1e6),
];

/// The text of a key, or the names of a table's entries.
pub const USUAL_WORDS: &[&str] = &["a", "b", "c"];
pub const WORDS: &[(&str, &[&str])] = &[
    ("controller", &["commander"]),
    ("shapes.rows", &["#.#", "###", ".#."]),
    ("tags", &["t", "u"]),
    ("flags", &["f", "g"]),
    ("fragments", &["p", "q"]),
    ("has.name", &["t", "p", "f"]),
    ("scripts.text", SCRIPTS),
    ("text", &["tick() % 3 == 0", "random(4) == 0"]),
];

const SCRIPTS: &[&str] = &[
    "fn on_tick() { state.ticks = (state.ticks ?? 0) + 1; if state.ticks % 40 == 0 { \
     deploy(#{ unit: `a`, team: random(2), count: 5, area: [1, 1, 9, 9], goal: `enemy` }); } }",
    "fn on_died(event) { blast(event.at, #{ normal: 20, radius: 3, knockback: 1 }); }",
    "fn on_hit(event) { if random() < 0.2 { event.unit.set(`battle::Health`, 50.0); } }",
    "fn on_tick() { if tick() % 9 == 0 { \
     order(#{ team: random(2), action: `attack-move`, to: [random(40), random(40)] }); } }",
    "fn on_order(given) { if given.queued { return `no queues`; } }",
    "fn on_hitting(hit) { set_damage(hit.damage * 2.0 * random()); \
     if random(8) == 0 { hit.unit.hurt(1); hit.unit.change_type(`a`); } }",
    "fn on_hitting(hit) { if hit.critical || random(4) == 0 { hit.unit.set(`battle::Health`, 9.0); } }",
    "fn on_tick() { let all = find(#{}); if all.len() > 0 { \
     all[random(all.len())].change_type(all[random(all.len())].kind()); } }",
    "fn on_tick() { if tick() % 7 == 0 { let x = random(40); remove_obstacle(state.wall); \
     state.wall = add_obstacle(#{ area: [x, 5, x + 2, 35] }); } }",
    "fn on_tick() { if tick() % 30 == 0 { deploy(#{ unit: `a`, team: 1, count: 3, area: [9, 9, 20, 20] }); } } \
     fn on_deployed(event) { order(#{ team: 1, units: [event.unit], action: `seek` }); }",
];

/// Numbers that should differ. They count up, and start again below this.
pub const COUNTED: &[(&str, u32)] = &[("teams.team", 256), ("alliances", 256), ("armies.team", 3)];

/// The first hint for a key.
pub fn find<T: Copy>(hints: &[(&str, T)], path: &str) -> Option<T> {
    let fits =
        |end: &str| path.strip_suffix(end).is_some_and(|it| it.is_empty() || it.ends_with('.'));
    hints.iter().find(|(end, _)| fits(end)).map(|&(_, hint)| hint)
}
