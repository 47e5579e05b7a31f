//! Turns materials and the team mask into vertex colours and one texture.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{Affine2, Vec2, Vec3};
use gltf::json::texture::{Info, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Root};

use super::atlas::{self, Source, Tile};
use super::document::{Document, item, read_file};
use super::mesh::Mesh;
use super::rig::NodeMesh;
use super::{At, MAX_BYTES, MAX_PIXELS, MAX_TEXTURES, TeamMask, picture, unknown};
use crate::model::{Image, Vertex};

/// Returns the vertices and the texture, which is empty if no material needs one.
pub fn paint(
    document: &Document,
    primitives: &[NodeMesh],
    team_mask: Option<&TeamMask>,
) -> Result<(Vec<Vertex>, Image), String> {
    let (root, mut budget) = (&document.root, MAX_PIXELS);
    let (mut team, mut mask) = (None, None);
    match team_mask {
        Some(TeamMask::Material(name)) => {
            let names = root.materials.iter().filter_map(|it| it.name.as_deref());
            if !names.clone().any(|it| it == name) {
                return Err(unknown("material", name, names));
            }
            team = Some(name);
        }
        Some(TeamMask::Picture(path)) => {
            let place = format!("team mask {}", path.display());
            if primitives.iter().all(|primitive| primitive.mesh.uvs.is_empty()) {
                return Err(format!("{place}: no primitive has TEXCOORD_0"));
            }
            let bytes = read_file(path, MAX_BYTES).at(&place)?;
            mask = Some(picture::decode(&bytes, &mut budget).at(place)?);
        }
        None => {}
    }
    let (mut vertices, mut tiles, mut images) = (Vec::new(), Vec::<Tile>::new(), BTreeMap::new());
    for NodeMesh { place, mesh, .. } in primitives {
        let first = vertices.len();
        let source = paint_mesh(root, mesh, team, mask.as_ref(), &mut vertices).at(place)?;
        if let Some(index) = source.image
            && let Entry::Vacant(entry) = images.entry(index)
        {
            let image = read_image(document, Index::new(index), &mut budget);
            entry.insert(image.at(format_args!("{place}: image {index}"))?);
        }
        match tiles.iter_mut().find(|tile| tile.source == source) {
            Some(tile) => tile.vertices.extend(first..vertices.len()),
            None => tiles.push(Tile { source, vertices: (first..vertices.len()).collect() }),
        }
        if tiles.len() > MAX_TEXTURES {
            return Err(format!("it passes the limit of {MAX_TEXTURES} textures"));
        }
    }
    let texture = atlas::atlas(&tiles, &images, mask.as_ref(), &mut vertices);
    Ok((vertices, texture))
}

/// Pushes a mesh's vertices, with coordinates in the source that it returns.
fn paint_mesh(
    root: &Root,
    mesh: &Mesh,
    team: Option<&String>,
    mask: Option<&Image>,
    vertices: &mut Vec<Vertex>,
) -> Result<Source, String> {
    let material = mesh.material.map(|it| item(&root.materials, it, "material")).transpose()?;
    let base = material.map(|it| &it.pbr_metallic_roughness);
    let factor = base.map_or(Vec3::ONE, |it| Vec3::from_slice(&it.base_color_factor.0));
    let in_team = team.is_some() && material.and_then(|it| it.name.as_ref()) == team;
    let mut source = Source { image: None, wrap: [WrappingMode::Repeat; 2], masked: false };
    let (mut set, mut transform) = (0, Affine2::IDENTITY);
    if let Some(info) = base.and_then(|it| it.base_color_texture.as_ref()) {
        let texture = item(&root.textures, info.index, "texture")?;
        // The parser's mark for a missing source.
        if texture.source.value() == u32::MAX as usize {
            return Err(format!("texture {} has no PNG or JPEG", info.index));
        }
        source.image = Some(texture.source.value() as u32);
        if let Some(sampler) = texture.sampler {
            let sampler = item(&root.samplers, sampler, "sampler")?;
            let (Valid(across), Valid(down)) = (sampler.wrap_s, sampler.wrap_t) else {
                return Err(format!("texture {} has an unknown wrapping mode", info.index));
            };
            source.wrap = [across, down];
        }
        (set, transform) = mapping(info);
        if set >= mesh.uvs.len() {
            return Err(format!("it has no TEXCOORD_{set} for texture {}", info.index));
        }
    }
    // A mask with other coordinates than the texture cannot share its pixels, so it is sampled at the vertices.
    let mask = mask.zip(mesh.uvs.first());
    source.masked = mask.is_some() && set == 0 && transform == Affine2::IDENTITY;
    let mask = mask.filter(|_| !source.masked);
    let uvs = mesh.uvs.get(set).filter(|_| source.image.is_some() || source.masked);
    for at in 0..mesh.vertices() {
        let colour = mesh.colours.as_ref().map_or(Vec3::ONE, |it| Vec3::from_slice(it.of(at)));
        let uv =
            uvs.map_or(Vec2::ZERO, |it| transform.transform_point2(Vec2::from_slice(it.of(at))));
        if !uv.abs().cmplt(Vec2::splat(1e6)).all() {
            return Err(format!("a vertex has the texture coordinates {uv}"));
        }
        let team_mask = mask.map_or(if in_team { 255 } else { 0 }, |(mask, uvs)| {
            atlas::coverage(mask, Vec2::from_slice(uvs.of(at)), [WrappingMode::ClampToEdge; 2])
        });
        let colour = (factor * colour).to_array().map(srgb);
        vertices.push(Vertex { colour, team_mask, uv: uv.into() });
    }
    Ok(source)
}

/// The set of texture coordinates that a texture uses, and their transform.
fn mapping(info: &Info) -> (usize, Affine2) {
    let Some(it) = info.extensions.as_ref().and_then(|it| it.texture_transform.as_ref()) else {
        return (info.tex_coord as usize, Affine2::IDENTITY);
    };
    let (scale, offset) = (it.scale.0.into(), it.offset.0.into());
    let transform = Affine2::from_scale_angle_translation(scale, -it.rotation.0, offset);
    (it.tex_coord.unwrap_or(info.tex_coord) as usize, transform)
}

fn read_image(
    document: &Document,
    index: Index<json::Image>,
    budget: &mut usize,
) -> Result<Image, String> {
    let image = item(&document.root.images, index, "image")?;
    match (image.buffer_view, &image.uri) {
        (Some(view), _) => picture::decode(document.view(view)?.0, budget),
        (None, Some(uri)) => picture::decode(&document.resolve(uri, MAX_BYTES)?, budget),
        (None, None) => Err("it has no URI or buffer view".into()),
    }
}

fn srgb(linear: f32) -> u8 {
    let curved =
        if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (curved * 255.0).round() as u8
}
