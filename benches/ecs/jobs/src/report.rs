//! Reads the command line, runs the rows, and prints the results.

use std::process::ExitCode;

use crate::measure::{Effort, measure};
use crate::{Contender, Rival, Row, Size, Target};

const USAGE: &str = "Arguments, in any order:
  WORD        the rows whose names contain it; =NAME for one row
  100k/5k     entities/archetypes; `1M/` or `/5` gives only one of them
  --quick     fewer samples
  --markdown  also a table of the ratios";

const FULL: Effort = [(7, 120e6), (3, 600e6)];
const QUICK: Effort = [(3, 15e6), (1, 60e6)];

/// The targets of one row at one size.
struct Cell {
    row: Row,
    size: Size,
    targets: Vec<Target>,
}

impl Cell {
    fn is_missed(&self) -> bool {
        self.targets.iter().any(|target| target.is_missed())
    }
}

/// Runs the rows that the command line asks for. Throng is the first contender. The status is 1 if it misses a target.
pub fn run(contenders: &[Contender]) -> ExitCode {
    let (flags, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with('-'));
    let has = |flag: &str| flags.iter().any(|it| it == flag);
    let chosen = choose(&filters);
    // Cargo passes `--bench`.
    let known = |flag: &String| ["--bench", "--quick", "--markdown"].contains(&flag.as_str());
    if chosen.is_empty() || !flags.iter().all(known) {
        eprintln!("No row matches, or a flag is unknown.\n{USAGE}");
        return ExitCode::from(2);
    }
    let effort = if has("--quick") { QUICK } else { FULL };

    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    keep_freed_memory();
    println!("Nanoseconds per operation, then Throng's time over each rival's (and its limit)");
    let judge = |(row, size)| judge(row, size, &measure(contenders, row, size, effort));
    let cells: Vec<Cell> = chosen.into_iter().map(judge).collect();
    if has("--markdown") {
        print_markdown(&cells);
    }
    let missed = cells.iter().filter(|cell| cell.is_missed()).count();
    println!("\n{missed} of {} missed", cells.len());
    ExitCode::from(u8::from(missed > 0))
}

/// The rows and sizes that match one of the words, if there are any, and one of the sizes, if there are any.
fn choose(filters: &[String]) -> Vec<(Row, Size)> {
    let (sizes, words): (Vec<_>, Vec<_>) = filters.iter().partition(|it| it.contains('/'));
    let is_chosen = |&(row, size): &(Row, Size)| {
        let names = |word: &&String| match word.strip_prefix('=') {
            Some(name) => row.name() == name,
            None => row.name().contains(*word),
        };
        let fits = |wanted: &&String| {
            let size = size.to_string();
            wanted.split('/').zip(size.split('/')).all(|(it, own)| it.is_empty() || it == own)
        };
        (words.is_empty() || words.iter().any(names))
            && (sizes.is_empty() || sizes.iter().any(fits))
    };
    let all = Row::ALL.iter().flat_map(|&row| row.sizes().into_iter().map(move |size| (row, size)));
    all.filter(is_chosen).collect()
}

/// Compares Throng's figure with the best of each kind of rival, and prints a line.
fn judge(row: Row, size: Size, figures: &[(Contender, f64)]) -> Cell {
    let ours = figures[0].1;
    let target = |rival| {
        let rivals = figures.iter().filter(|(contender, _)| contender.rival == Some(rival));
        let best = rivals.map(|&(_, figure)| figure).min_by(f64::total_cmp)?;
        Some(Target::new(row, size, rival, ours / best))
    };
    let targets: Vec<_> =
        [Rival::Peer, Rival::StandIn, Rival::Tenth].into_iter().filter_map(target).collect();
    assert!(
        figures[0].0.rival.is_none() && !targets.is_empty(),
        "{} lacks a contender",
        row.name()
    );

    let times =
        figures.iter().map(|(contender, it)| format!("{} {:<6}", contender.name, number(*it)));
    print!("{:<34} {size:<8}{:<63}", row.name(), times.collect::<String>());
    for target in &targets {
        let rival = match target.rival {
            Rival::Peer => "peer",
            Rival::StandIn => "plain",
            Rival::Tenth => "tenth",
        };
        let mark = if target.is_missed() { " MISS" } else { "" };
        print!(" {} x {rival} ({}){mark}", number(target.ratio), number(target.limit));
    }
    println!();
    Cell { row, size, targets }
}

/// A line for each row, and a column for each size. A miss is bold, and a ratio to a stand-in is in brackets.
fn print_markdown(cells: &[Cell]) {
    let titles: String = Size::GRID.iter().map(|size| format!(" {size} |")).collect();
    println!("\n| |{titles} Own size |\n|---|{}", "---|".repeat(Size::GRID.len() + 1));
    for line in cells.chunk_by(|a, b| a.row == b.row) {
        let mut columns = vec![String::new(); Size::GRID.len() + 1];
        for cell in line {
            let ratios = cell.targets.iter().map(|target| {
                let mut text = number(target.ratio);
                if target.rival == Rival::StandIn {
                    text = format!("({text})");
                }
                if target.is_missed() { format!("**{text}**") } else { text }
            });
            let column = Size::GRID.iter().position(|&size| size == cell.size);
            columns[column.unwrap_or(Size::GRID.len())] = ratios.collect::<Vec<_>>().join(" ");
        }
        println!("| {} | {} |", line[0].row.name(), columns.join(" | "));
    }
}

/// About three digits.
fn number(value: f64) -> String {
    match value {
        1e7.. => format!("{:.0}M", value / 1e6),
        1e4.. => format!("{:.0}k", value / 1e3),
        100.0.. => format!("{value:.0}"),
        10.0.. => format!("{value:.1}"),
        0.01.. => format!("{value:.2}"),
        _ => "<0.01".to_owned(),
    }
}

/// glibc gives freed memory back to the kernel. That would charge a contender for page faults according to who ran
/// before it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the standard library cannot tune the allocator")]
fn keep_freed_memory() {
    const M_TRIM_THRESHOLD: i32 = -1;
    const M_MMAP_MAX: i32 = -4;
    unsafe extern "C" {
        fn mallopt(parameter: i32, value: i32) -> i32;
    }
    // SAFETY: these values are documented, and there is no other thread yet.
    unsafe {
        mallopt(M_TRIM_THRESHOLD, -1);
        mallopt(M_MMAP_MAX, 0);
    }
}
