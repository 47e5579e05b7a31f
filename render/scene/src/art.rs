//! The looks that a scenario gives, with their models read and baked.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use throng_battle::rules::{Asset, Clips, Look};
use throng_battle::{InputError, Scenario};
use throng_render::model::{Gltf, Model, TeamMask};

use crate::bodies::Colours;
use crate::figures;

/// A scenario's looks. The default has none, so that every type gets a built-in model that suits it.
#[derive(Clone, Debug, Default)]
pub struct Art {
    pub(crate) units: BTreeMap<String, LoadedLook>,
    pub(crate) projectiles: BTreeMap<String, LoadedLook>,
    pub(crate) colours: Colours,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LoadedLook {
    pub look: Look,
    /// The baked model, if the look names a file.
    pub model: Option<Arc<Model>>,
}

/// The models that have been baked, each with the look that it was baked for.
type Baked<'a> = Vec<(&'a Look, Arc<Model>)>;

impl Art {
    /// Reads and bakes every model that a scenario names.
    pub fn load(scenario: &Scenario) -> Result<Self, InputError> {
        let (rules, mut art, mut baked) = (scenario.rules(), Self::default(), Baked::new());
        let units = rules.units.iter().map(|(name, it)| ("units", name, &it.look));
        let projectiles =
            rules.projectiles.iter().map(|(name, it)| ("projectiles", name, &it.look));
        for (table, name, look) in units.chain(projectiles) {
            let Some(look) = look else { continue };
            let model = model_for(look, &mut baked)
                .map_err(|it| scenario.fault_in_look(table, name, &it))?;
            let looks = if table == "units" { &mut art.units } else { &mut art.projectiles };
            looks.insert(name.clone(), LoadedLook { look: look.clone(), model });
        }
        let placed = rules.placements.iter().map(|it| rules.structures[&it.structure].colour);
        let bodies = rules.bodies.iter().map(|it| it.colour).collect();
        art.colours = Colours { placements: placed.collect(), bodies };
        Ok(art)
    }
}

/// The name of each animation state, and the clip that a look gives it, if any.
pub(crate) fn states(clips: &Clips) -> [(&'static str, Option<&str>); 8] {
    let Clips { idle, walk, attack, die, appear, sleep, fall, sidearm, .. } = clips;
    [
        ("idle", idle),
        ("walk", walk),
        ("attack", attack),
        ("die", die),
        ("appear", appear),
        ("sleep", sleep),
        ("fall", fall),
        ("sidearm", sidearm),
    ]
    .map(|(state, clip)| (state, clip.as_deref()))
}

fn model_for<'a>(look: &'a Look, baked: &mut Baked<'a>) -> Result<Option<Arc<Model>>, String> {
    let Some(Asset::File(path)) = &look.model else { return check_built_in(look).map(|()| None) };
    let is_alike = |other: &Look| {
        (&other.model, &other.team_mask, &other.clips)
            == (&look.model, &look.team_mask, &look.clips)
    };
    if let Some((_, model)) = baked.iter().find(|(other, _)| is_alike(other)) {
        return Ok(Some(model.clone()));
    }
    let model = Arc::new(bake(path, look)?);
    baked.push((look, model.clone()));
    Ok(Some(model))
}

fn bake(path: &Path, look: &Look) -> Result<Model, String> {
    let file = Gltf::load(path).map_err(|cause| cause.to_string())?;
    let own = |state: &str| file.clip_names().find(|name| name.eq_ignore_ascii_case(state));
    let clips = states(&look.clips).map(|(state, given)| given.or_else(|| own(state)));
    let mask = match &look.team_mask {
        Some(Asset::File(path)) => Some(TeamMask::Picture(path.clone())),
        Some(Asset::Named(name)) => Some(TeamMask::Material(name.clone())),
        _ => None,
    };
    let clips: Vec<&str> = clips.into_iter().flatten().collect();
    file.bake(&clips, mask.as_ref()).map_err(|cause| cause.to_string())
}

fn check_built_in(look: &Look) -> Result<(), String> {
    if let Some(Asset::Named(name)) = &look.model
        && figures::names().all(|known| known != name)
    {
        let (name, known) = (name.escape_debug(), Vec::from_iter(figures::names()).join(", "));
        return Err(format!(
            "`{name}` is neither a .glb or .gltf file nor a built-in model: {known}"
        ));
    }
    const CLIPS: [&str; 4] = ["idle", "walk", "attack", "die"];
    let mut given = states(&look.clips).into_iter().filter_map(|(_, clip)| clip);
    if let Some(clip) = given.find(|clip| !CLIPS.contains(clip)) {
        let (clip, known) = (clip.escape_debug(), CLIPS.join(", "));
        return Err(format!("a built-in model has no clip `{clip}`, only {known}"));
    }
    match look.team_mask {
        Some(_) => Err("`team_mask` needs a glTF `model`".to_owned()),
        None => Ok(()),
    }
}
