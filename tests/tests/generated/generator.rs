//! Makes a valid scenario from a seed. The engine's own reader judges each draft, and the value on the line
//! that it names is drawn again.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use throng_battle::{Battle, InputError, Scenario, Simd};
use throng_flow::Picture;
use throng_math::{Purpose, Random};

use crate::aims::{self, Aim, Limit};
use crate::hints::{CROWD_RANGES, ROOMY_RANGES};
use crate::writer::{self, Address, Draft, PICTURE, PICTURE_SIDE, Recipe, Tables};

/// After so many drafts, an aim counts as impossible.
const MAX_DRAFTS: u32 = 1500;
/// When a value has been refused this often, what holds it is drawn again.
const PATIENCE: u64 = 8;

pub struct Generator {
    /// The aim of each of the first seeds.
    pub aims: Vec<Aim>,
    tables: Tables,
}

pub struct Sample {
    pub scenario: Scenario,
    pub battle: Battle,
}

impl Generator {
    pub fn new() -> Self {
        Self { aims: aims::all(), tables: Tables::default() }
    }

    /// `None` if no valid scenario has the seed's aim. Each draft that is set up is first written to `path`.
    pub fn generate(&mut self, seed: u64, path: &Path) -> Option<Sample> {
        let (aim, mut random) = (self.aims.get(seed as usize), Random::new(seed, 0, 0, STYLE));
        let wildness = [0.0, 0.02, 0.05, 0.1, 0.3][random.below(5) as usize];
        let mut recipe = Recipe {
            seed,
            aim,
            wildness: if aim.is_some() { 0.0 } else { wildness },
            ranges: match aim {
                Some(aim) if aim.limit == Limit::Longest => ROOMY_RANGES,
                None if seed.is_multiple_of(20) => CROWD_RANGES,
                _ => &[],
            },
            redraws: BTreeMap::new(),
        };
        let picture = picture(&mut random);
        for _ in 0..MAX_DRAFTS {
            let Draft { text, addresses, aimed } = writer::write(&recipe, &mut self.tables);
            assert_eq!(aimed.is_some(), aim.is_some(), "the writer missed {aim:?}");
            match set_up(&text, &picture, path) {
                Ok(sample) => return Some(sample),
                Err(error) => {
                    let line = error.line().unwrap_or_else(|| panic!("no line: {error}"));
                    // The aim's own value is the same however often it is drawn.
                    let address = &addresses[line - 1];
                    let is_fixed = aimed.is_some_and(|it| it == *address);
                    redraw(&mut recipe.redraws, &address[..address.len() - usize::from(is_fixed)]);
                }
            }
        }
        assert!(aim.is_some(), "no draft was valid");
        None
    }
}

const STYLE: Purpose = Purpose::new("generator::style");

fn set_up(text: &str, picture: &Picture, path: &Path) -> Result<Sample, InputError> {
    let mut scenario = Scenario::parse(text, "generated.toml")?;
    fs::write(path, text).unwrap();
    scenario.supply_picture(PICTURE, picture.clone());
    let battle = Battle::new(&scenario, Simd::detect())?;
    scenario.check_names(&battle)?;
    Ok(Sample { scenario, battle })
}

fn redraw(redraws: &mut BTreeMap<Address, u64>, address: &[usize]) {
    let count = redraws.entry(address.to_vec()).or_default();
    *count += 1;
    if let Some((_, parent)) = address.split_last().filter(|_| count.is_multiple_of(PATIENCE)) {
        redraw(redraws, parent);
    }
}

/// White with specks of grey and black, as costs or as heights.
fn picture(random: &mut Random) -> Picture {
    let grey = |_| match random.below(20) {
        0 => 0,
        1 | 2 => random.below(256) as u8,
        _ => u8::MAX,
    };
    let (pixels, mut file) = (Vec::from_iter((0..PICTURE_SIDE.pow(2)).map(grey)), Vec::new());
    let encoder = png::Encoder::new(&mut file, PICTURE_SIDE, PICTURE_SIDE);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    Picture::decode(&file).unwrap()
}
