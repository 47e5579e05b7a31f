//! Parses a file, and finds the bytes that it refers to.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::buffer::View;
use gltf::json::{Index, Root, Value};
use percent_encoding::percent_decode_str;

use super::{At, MAX_BYTES, MAX_VALUES};

pub struct Document {
    pub root: Root,
    folder: PathBuf,
    buffers: Vec<Vec<u8>>,
}

impl Document {
    pub fn load(path: &Path) -> Result<Self, String> {
        let bytes = read_file(path, MAX_BYTES)?;
        let (json, mut binary) = split(&bytes)?;
        let root = parse(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json))?;
        let folder = path.parent().unwrap_or(path).to_owned();
        let mut document = Self { root, folder, buffers: Vec::new() };
        let mut budget = MAX_BYTES.saturating_sub(bytes.len());
        for (at, buffer) in document.root.buffers.iter().enumerate() {
            let data = match &buffer.uri {
                Some(uri) => document.resolve(uri, budget),
                None => binary.take().map(Cow::into_owned).ok_or("it has no URI or data".into()),
            };
            let data = data.at(format_args!("buffer {at}"))?;
            let (found, stated) = (data.len(), buffer.byte_length.0);
            if (found as u64) < stated {
                return Err(format!("buffer {at}: it is cut short, at {found} of {stated} bytes"));
            }
            if buffer.uri.as_ref().is_some_and(|uri| !uri.starts_with("data:")) {
                budget = budget.saturating_sub(found);
            }
            document.buffers.push(data);
        }
        Ok(document)
    }

    /// The bytes of a `data:` URI, or of a file of at most `budget` bytes.
    pub fn resolve(&self, uri: &str, budget: usize) -> Result<Vec<u8>, String> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (kind, data) = data.split_once(',').ok_or("its data URI has no comma")?;
            let mut data: Vec<u8> = percent_decode_str(data).collect();
            if !kind.ends_with(";base64") {
                return Ok(data);
            }
            data.retain(|&byte| byte != b'=' && !byte.is_ascii_whitespace());
            return STANDARD_NO_PAD.decode(data).at("its data URI is not base64");
        }
        let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if name.starts_with('/') || name.split('/').next().is_some_and(|it| it.contains(':')) {
            let uri = uri.escape_debug();
            return Err(format!("`{uri}` is not a relative path; put the file beside the model"));
        }
        read_file(&self.folder.join(&name), budget).at(format_args!("`{}`", name.escape_debug()))
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), String> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        item(&self.root.buffers, view.buffer, "buffer").at(format_args!("buffer view {index}"))?;
        let buffer = &self.buffers[view.buffer.value()];
        let start = view.byte_offset.map_or(0, |it| it.0);
        let end = start.saturating_add(view.byte_length.0);
        if end > buffer.len() as u64 {
            return Err(format!("buffer view {index} ends at byte {end} of {}", buffer.len()));
        }
        Ok((&buffer[start as usize..end as usize], view.byte_stride.map(|it| it.0)))
    }
}

/// Looks up an index from the file, with an error if it is out of range.
pub fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, String> {
    let missing = || format!("there is no {kind} {index}; the count is {}", list.len());
    list.get(index.value()).ok_or_else(missing)
}

pub fn read_file(path: &Path, budget: usize) -> Result<Vec<u8>, String> {
    let about = fs::metadata(path).at("cannot read it")?;
    // A pipe or a device may never end.
    if !about.is_file() {
        return Err("it is not a file".into());
    } else if about.len() > budget as u64 {
        return Err(format!("its {} bytes pass the limit of {MAX_BYTES} in all", about.len()));
    }
    fs::read(path).at("cannot read it")
}

type Bytes<'a> = Cow<'a, [u8]>;

/// The JSON, and the binary chunk of a `.glb`.
fn split(bytes: &[u8]) -> Result<(Bytes<'_>, Option<Bytes<'_>>), String> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    let stated = bytes.get(8..12).and_then(|it| it.try_into().ok());
    let stated = stated.map_or(12, u32::from_le_bytes) as usize;
    if stated > bytes.len() {
        return Err(format!("it is cut short, at {} of {stated} bytes", bytes.len()));
    }
    // With the bytes cut to the stated length, a header that states too little fails before it can overflow.
    let glb = gltf::Glb::from_slice(&bytes[..stated]).at("it is not a version 2 GLB")?;
    Ok((glb.json, glb.bin))
}

fn parse(json: &[u8]) -> Result<Root, String> {
    if json.iter().filter(|byte| b",[{".contains(byte)).count() > MAX_VALUES {
        return Err(format!("it passes the limit of {MAX_VALUES} JSON values"));
    }
    // Only the first attempt's error has a line and a column.
    let root = Root::from_slice(json).or_else(|error| parse_leniently(json).ok_or(error));
    let root = root.map_err(|error| match error.is_eof() {
        true => format!("it is cut short: {error}"),
        false => format!("it is not glTF 2.0: {error}"),
    })?;
    if !root.asset.version.starts_with("2.") {
        return Err(format!("it is glTF {}, not 2.0", root.asset.version.escape_debug()));
    }
    let Some(name) = root.extensions_required.iter().find(|name| !is_supported(name)) else {
        return Ok(root);
    };
    let feature = match name.as_str() {
        "KHR_draco_mesh_compression" => "Draco compression",
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => "meshopt compression",
        _ => "that extension",
    };
    let name = name.escape_debug();
    Err(format!("it needs {name}, which is not supported; export it without {feature}"))
}

/// The format allows three things that the `gltf` crate does not: an integer with a decimal point, a scene with no
/// nodes and a channel with no node.
fn parse_leniently(json: &[u8]) -> Option<Root> {
    let mut root: Value = str::from_utf8(json).ok()?.parse().ok()?;
    floats_to_integers(&mut root);
    for scene in root.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten() {
        scene.as_object_mut()?.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for clip in root.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten() {
        clip.get_mut("channels")?.as_array_mut()?.retain(|it| !it["target"]["node"].is_null());
    }
    // Going through text reuses the parser in `gltf`. `from_value` would compile a second one here.
    Root::from_slice(root.to_string().as_bytes()).ok()
}

/// Rewrites 1.0 as 1. The parser's limit on nesting bounds the recursion.
fn floats_to_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(floats_to_integers),
        Value::Object(fields) => fields.values_mut().for_each(floats_to_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&it| f64::from(it as u32) == it) {
                *value = Value::from(whole as u32);
            }
        }
    }
}

/// Whether the shape and the base colour come out right with this extension.
fn is_supported(name: &str) -> bool {
    ["KHR_mesh_quantization", "KHR_texture_transform", "KHR_lights_punctual"].contains(&name)
        || name.starts_with("KHR_materials_") && name != "KHR_materials_pbrSpecularGlossiness"
}
