//! Damaged files may be baked or refused, but never panic.

use serde_json::{Value, json};

use crate::colour::JPEG;
use crate::file::{File, bake};

const ROUNDS: usize = 3000;

struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % end
    }
}

fn pointers(value: &Value, path: &str, found: &mut Vec<String>) {
    let items = value.as_array().into_iter().flatten().enumerate();
    let items = items.map(|(at, it)| (at.to_string(), it));
    let fields = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    for (key, child) in items.chain(fields) {
        let path = format!("{path}/{key}");
        pointers(child, &path, found);
        found.push(path);
    }
}

#[test]
fn changed_bytes_never_panic() {
    let (mut random, mut baked) = (Random(1), 0);
    let mut files = [File::rich(), File::rich()];
    files[1].primitive()["material"] = json!(files[1].textured(JPEG));
    let files = files.map(|it| (it.glb(), it.data.len()));
    for round in 0..ROUNDS {
        let (mut bytes, data) = files[round % 2].clone();
        let end = bytes.len();
        let (start, length) = [(0, 20), (0, end), (end - data, data)][round % 3];
        for _ in 0..=random.below(3) {
            bytes[start + random.below(length)] =
                [0, 0x7f, 0xff, random.below(256) as u8][random.below(4)];
        }
        baked += usize::from(bake(&bytes, None).is_ok());
    }
    assert!((ROUNDS / 50..ROUNDS).contains(&baked), "{baked}");
}

#[test]
fn changed_json_never_panics() {
    let integers = json!([0, 1, 2, 3, 4, 5, 6, 9, -1]);
    let floats = json!([0.5, 1e-40, 1e30, 1e39]);
    let component_types = json!([5120, 5123, 5125, 5126]);
    let extremes = json!([u32::MAX, u64::MAX, null, true]);
    let words = json!(["", "SCALAR", "VEC4", "MAT3", "weights", "scale", "STEP"]);
    let containers = json!([[], {}, [0], [0, 0]]);
    let kinds = [integers, floats, component_types, extremes, words, containers];
    let values: Vec<_> = kinds.iter().flat_map(|it| it.as_array().unwrap().clone()).collect();
    let (original, mut paths, mut random, mut baked) = (File::rich(), Vec::new(), Random(2), 0);
    pointers(&original.json, "", &mut paths);
    for _ in 0..ROUNDS {
        let mut file = original.clone();
        for _ in 0..=random.below(2) {
            if let Some(value) = file.json.pointer_mut(&paths[random.below(paths.len())]) {
                *value = values[random.below(values.len())].clone();
            }
        }
        baked += usize::from(bake(&file.glb(), None).is_ok());
    }
    assert!((ROUNDS / 50..ROUNDS).contains(&baked), "{baked}");
}
