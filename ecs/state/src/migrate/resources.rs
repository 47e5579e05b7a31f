//! Migrates resources, field by field.

use throng_ecs::state::{self, EncodedField, ImageData, Part, ResourceImage, State};
use throng_ecs::{Channel, StateError, World};

use super::convert::Converter;
use super::{DROPPED, KEPT, Log};

const ADDED: &str = "is new since the save, and took the value that a new game has";

pub(super) fn run(data: &mut ImageData, world: &World, log: &mut Log) -> Result<(), String> {
    for resource in &mut data.resources {
        migrate_resource(resource, world, log)?;
    }
    add_new_resources(data, world, log).map_err(|error| error.to_string())
}

/// Content is left out: it is the map that a game was played on, and another game's cannot replace it.
fn add_new_resources(data: &mut ImageData, world: &World, log: &mut Log) -> Result<(), StateError> {
    let state = State::new(world, true)?;
    for resource in state.resources().iter().filter(|it| it.channel != Channel::Content) {
        if let Err(at) = data.resources.binary_search_by_key(&resource.name, |it| &it.name) {
            let mut fields = Vec::new();
            state::within_depth(resource.name, || resource.encode(&mut fields, |_| true))?;
            let image = ResourceImage::new(resource.name.into(), resource.channel, fields);
            data.resources.insert(at, image);
            log.add(resource.name, "*", ADDED);
        }
    }
    Ok(())
}

fn migrate_resource(
    resource: &mut ResourceImage,
    world: &World,
    log: &mut Log,
) -> Result<(), String> {
    let expected =
        state::within_depth(&resource.name, || state::expected_resource(world, &resource.name));
    let Some(expected) = expected.map_err(|error| error.to_string())? else { return Ok(()) };
    let (name, saved) = (resource.name.clone(), resource.fields());
    let declared = state::declared_resources(&name).next().map(|(_, fields)| fields);
    let own = expected.current.as_deref().or(declared).unwrap_or_default();
    if saved.len() == own.len() && saved.iter().zip(own).all(|(saved, own)| saved.fits(own)) {
        return Ok(());
    }
    let (before, mut fields) = (log.0.len(), Vec::new());
    for (at, now) in own.iter().enumerate() {
        let field = &now.name;
        fields.push(match (saved.iter().find(|it| it.name == *field), &expected.current) {
            (Some(it), _) if it.fits(now) => it.clone(),
            (Some(it), current) => convert_field(&name, it, now, current.is_some(), log)?,
            (None, Some(current)) => {
                log.add(&name, field, ADDED);
                current[at].clone()
            }
            (None, None) => {
                return Err(format!(
                    "`{name}.{field}` is new since the save, and the world has no value for it"
                ));
            }
        });
    }
    for field in saved.iter().filter(|saved| own.iter().all(|it| it.name != saved.name)) {
        log.add(&name, &field.name, DROPPED);
    }
    if log.0.len() == before {
        log.add(&name, "*", KEPT);
    }
    *resource = ResourceImage::new(name, resource.channel, fields);
    Ok(())
}

/// Migrates a resource's field whose type has changed. `now` has the world's value, if `has_value`.
fn convert_field(
    owner: &str,
    saved: &EncodedField,
    now: &EncodedField,
    has_value: bool,
    log: &mut Log,
) -> Result<EncodedField, String> {
    let name = format!("{owner}.{}", now.name);
    let (Some(old_tree), Some(tree)) = (&saved.tree, &now.tree) else {
        return Err(format!("`{name}` was saved as another type"));
    };
    let old = Part::new(old_tree, &saved.bytes).map_err(|fault| fault.about(&name))?;
    let fallback = Part::new(tree, &now.bytes).ok().filter(|_| has_value);
    let (path, source) = (vec![now.name.as_str().into()], "the value that a new game has");
    let mut bytes = Vec::new();
    Converter { owner, path, tree, source, log }.convert(old, tree.root(), fallback, &mut bytes)?;
    Ok(EncodedField { bytes, ..now.clone() })
}
