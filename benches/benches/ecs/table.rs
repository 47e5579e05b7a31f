//! Measures every contender on every row, and prints the table.

use std::hint::black_box;

use throng_benches::median;

use crate::row::Row;
use crate::workload::Workload;

const SAMPLES: usize = 31;

pub struct Contender {
    pub name: &'static str,
    /// Gives `None` for a row that the contender has nothing for.
    pub prepare: fn(Row) -> Option<Workload>,
}

/// Median nanoseconds per entity.
pub struct Figures {
    contenders: &'static [Contender],
    rows: Vec<(Row, Vec<(&'static str, f64)>)>,
}

impl Figures {
    /// Panics if two contenders disagree on a row's checks.
    pub fn measure(contenders: &'static [Contender], rows: impl Iterator<Item = Row>) -> Self {
        keep_freed_memory();
        Self { contenders, rows: rows.map(|row| (row, measure_row(contenders, row))).collect() }
    }

    /// `None` if the row was not run, or the contender has nothing for it.
    pub fn get(&self, row: Row, contender: &str) -> Option<f64> {
        let (_, figures) = self.rows.iter().find(|(measured, _)| *measured == row)?;
        figures.iter().find(|(name, _)| *name == contender).map(|&(_, figure)| figure)
    }

    pub fn print(&self) {
        println!("Nanoseconds per entity, the median of {SAMPLES} samples");
        self.print_line("", |name| name.to_owned());
        for &(row, _) in &self.rows {
            self.print_line(row.name(), |name| {
                self.get(row, name).map_or("-".to_owned(), |figure| format!("{figure:.2}"))
            });
        }
    }

    fn print_line(&self, title: &str, cell: impl Fn(&str) -> String) {
        print!("  {title:<32}");
        for contender in self.contenders {
            print!("{:>9}", cell(contender.name));
        }
        println!();
    }
}

fn measure_row(contenders: &[Contender], row: Row) -> Vec<(&'static str, f64)> {
    let (names, mut workloads): (Vec<_>, Vec<_>) = contenders
        .iter()
        .filter_map(|contender| Some((contender.name, (contender.prepare)(row)?)))
        .unzip();

    // This run is also the warm-up.
    let checks: Vec<_> = workloads.iter_mut().map(|workload| workload.checks(row)).collect();
    for (name, own) in names.iter().zip(&checks) {
        assert!(!own.is_empty(), "{}: {name} checks nothing", row.name());
        assert_eq!(own, &checks[0], "{}: {name} disagrees with {}", row.name(), names[0]);
    }

    // Contenders take turns, so that a slow spell of the machine hits all alike.
    let mut samples = vec![Vec::new(); workloads.len()];
    for _ in 0..SAMPLES {
        for (workload, samples) in workloads.iter_mut().zip(&mut samples) {
            samples.push(workload.sample(row));
        }
    }
    names.into_iter().zip(samples.into_iter().map(median)).collect()
}

/// glibc returns freed memory to the kernel above a threshold that rises with the largest block
/// freed so far, up to 32 MiB. Left low, it would charge a contender for page faults according to
/// who ran before it.
fn keep_freed_memory() {
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
}
