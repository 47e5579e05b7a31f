//! The words after `--`, which choose a benchmark's parts and its size.

use std::path::PathBuf;

use throng_battle::Scenario;

/// What a benchmark was asked for.
#[derive(Debug)]
pub struct Words {
    /// A number among the words, or else 100,000. A benchmark's other sizes are in proportion.
    pub units: u32,
    /// A word that ends in `.svg`.
    pub plot: Option<PathBuf>,
    /// The N of `seed=N`, or else 1.
    pub seed: u32,
    parts: Vec<String>,
}

impl Words {
    /// Reads the program's arguments. If one makes no sense, it says so and exits with status 2.
    pub fn read(parts: &[&str]) -> Self {
        Self::parse(parts, false)
    }

    /// As [`read`](Self::read), for a benchmark that also takes a seed.
    pub fn read_with_seed(parts: &[&str]) -> Self {
        Self::parse(parts, true)
    }

    /// Whether this part was named, or none was.
    pub fn want(&self, part: &str) -> bool {
        self.parts.is_empty() || self.parts.iter().any(|named| named == part)
    }

    fn parse(parts: &[&str], takes_seed: bool) -> Self {
        let sizes = 1000..=Scenario::MAX_UNITS / 10;
        let mut words = Self { units: 100_000, plot: None, seed: 1, parts: Vec::new() };
        // Cargo adds `--bench`.
        for word in std::env::args().skip(1).filter(|word| word != "--bench") {
            if takes_seed && let Some(Ok(seed)) = word.strip_prefix("seed=").map(str::parse) {
                words.seed = seed;
                continue;
            }
            match word.parse() {
                Ok(units) if sizes.contains(&units) => words.units = units,
                _ if word.ends_with(".svg") => words.plot = Some(word.into()),
                _ if parts.contains(&&*word) => words.parts.push(word),
                _ => {
                    let (parts, least, most) = (parts.join(", "), sizes.start(), sizes.end());
                    eprintln!("`{word}` is not a part ({parts}) or a count of {least} to {most}");
                    std::process::exit(2);
                }
            }
        }
        words
    }
}
