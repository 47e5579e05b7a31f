//! A small game's keys, read and written with no battle.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use throng_schema::text::decode;
use throng_schema::*;

table! {
    /// A type of crop.
    pub struct Crop where Crop::check {
        /// From sowing to harvest.
        days: u32 = 90 => Whole(1..=365, "days"),
        /// When it is sown.
        season: Season = Season::Spring => Season::FORM,
        /// The lowest and the highest that it survives.
        warmth: Option<[f32; 2]> = None => Optional(Numbers(Number(-40.0..=60.0, "°C"), "low, high")),
    }
}

choice! {
    /// A part of the year.
    pub enum Season {
        /// After the frost.
        Spring = "spring",
        /// Before it.
        Autumn = "autumn",
    }
}

table! {
    /// A farm.
    pub struct Farm {
        /// The types of crop.
        crops: BTreeMap<String, Crop> = BTreeMap::new() => Needed(Named(Extensible("crops"))),
        /// What is grown, year by year.
        rotation: Vec<String> = Vec::new() => OmitEmpty(List(NameIn("crops"), 3)),
        /// A picture of it.
        map: Option<PathBuf> = None => Optional(FilePath),
    }
}

impl Crop {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        match self.warmth {
            Some([low, high]) if low > high => Err(table.fault_in("warmth", "must rise")),
            _ => Ok(()),
        }
    }
}

const FARM: &str = "rotation = ['rye', 'wheat']
[crops.wheat]
days = 120
warmth = [-5, 35]
[crops.rye]
extends = 'wheat'
season = 'autumn'
warmth = false
";

#[test]
fn keys_are_given_inherited_or_defaults_and_what_is_written_reads_the_same() {
    let mut farm = Farm::from_toml(FARM, "farm.toml").unwrap();
    let wheat = Crop { days: 120, season: Season::Spring, warmth: Some([-5.0, 35.0]) };
    assert_eq!(farm.crops["wheat"], wheat);
    assert_eq!(farm.crops["rye"], Crop { days: 120, season: Season::Autumn, warmth: None });
    assert_eq!(Farm::from_toml(&farm.pairs().join("\n"), "").as_ref(), Ok(&farm));
    farm.rotation.clear();
    assert_eq!(farm.pairs().len(), 1);

    let farm = Farm::from_toml("map = 'art\\map.png'\ncrops = {}", "north/farm.toml").unwrap();
    assert_eq!(farm.map.unwrap(), Path::new("north/art/map.png"));
}

#[test]
fn an_error_names_the_file_line_and_key() {
    for (from, to, error) in [
        ("120", "400", "3: `crops.wheat.days` must be a whole number from 1 to 365, not 400"),
        ("[-5, 35]", "[35, -5]", "4: `crops.wheat.warmth` must rise"),
        ("['rye'", "['ry'", "1: unknown crop `ry`; did you mean `rye`?"),
        ("season", "saeson", "7: unknown key `crops.rye.saeson`; did you mean `season`?"),
        ("= 'wheat'", "= 'rye'", "6: `crops.rye.extends` leads in a circle"),
        (FARM, "", "1: `crops` is missing"),
    ] {
        let found = Farm::from_toml(&FARM.replace(from, to), "farm.toml").unwrap_err().to_string();
        assert!(found.starts_with(&format!("farm.toml:{error}")), "{found}");
    }
}

#[test]
fn the_manual_and_an_editor_get_each_key() {
    let manual = Manual::of::<Farm>();
    assert!(manual.contains("| `crops` | by name: [Crop](#crop) | needed | The types of crop. |"));
    assert!(manual.contains("| `days` | 1 to 365 days | `90` | From sowing to harvest. |"));
    let keys = Vec::from_iter(Farm::keys().into_iter().map(|key| (key.name, key.default)));
    assert_eq!(keys[1..], [("rotation", Some("[]".to_owned())), ("map", None)]);
}

#[test]
fn text_is_utf_8_or_marked_utf_16() {
    let text = "a\né𝄞\n";
    let marked = format!("\u{feff}{text}");
    let wide = |order: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(order));
    for bytes in
        [text.into(), marked.clone().into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)]
    {
        assert_eq!(decode(&bytes).unwrap().0, text);
    }
    assert_eq!(decode(b"a\n\xe9").unwrap_err().0, 2);
    assert_eq!(decode(&wide(u16::to_le_bytes)[..11]).unwrap_err().0, 2);
}
