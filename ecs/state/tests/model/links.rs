//! A relation of each shape and rule. The model is one list of all links.

use std::collections::BTreeMap;

use throng_ecs::{
    ChildOf, Commands, Encode, Entity, OnDespawn, Parent, Relation, Shape, Targets, World,
};

use crate::naive::Model;
use crate::types::text;

/// How many operations, from the first, concern only the two entities that they are given.
pub const SINGLE: u8 = 10;
pub const COUNT: u8 = 14;

#[derive(Clone, Copy, Debug)]
pub struct Link {
    relation: &'static str,
    despawns_source: bool,
    pub source: Entity,
    target: Entity,
    data: u8,
}

/// A relation whose data stands for a number.
trait Numbered: Relation + PartialEq + std::fmt::Debug {
    const NAME: &str;

    fn new(n: u8) -> Self;

    /// Whether a source's fragment has just these links, which are by rising target.
    fn holds(targets: &Self::Targets, links: &[(Entity, u8)]) -> bool;

    /// Gives each link of a simulation entity this data.
    fn write(world: &mut World, n: u8);
}

macro_rules! relations {
    ($($name:ident [$($options:ident),*] $data:ty = $new:expr;)*) => {$(
        #[derive(Debug, PartialEq, Encode, Relation)]
        #[channel(sim)]
        #[relation($($options),*)]
        pub struct $name($data);

        impl Numbered for $name {
            const NAME: &str = stringify!($name);

            fn new(n: u8) -> Self {
                Self($new(n))
            }

            fn holds(targets: &Targets<Self>, links: &[(Entity, u8)]) -> bool {
                targets.iter().map(|it| it.0).eq(links.iter().map(|it| it.0))
                    && links.iter().all(|&(target, n)| targets.get(target) == Some(&Self::new(n)))
            }

            fn write(world: &mut World, n: u8) {
                for targets in world.query_mut::<&mut Targets<Self>>().including_disabled() {
                    targets.iter_mut().for_each(|(_, data)| *data = Self::new(n));
                }
            }
        }
    )*};
}
relations! {
    Follows [] u8 = u8::from;
    Rides [despawn_sources] String = text;
    Obeys [tree] u8 = u8::from;
    Likes [many] String = text;
    Needs [many, despawn_sources] u8 = u8::from;
}

impl Numbered for ChildOf {
    const NAME: &str = "ChildOf";

    fn new(_: u8) -> Self {
        Self
    }

    fn holds(parent: &Parent, links: &[(Entity, u8)]) -> bool {
        links.iter().map(|it| it.0).eq([parent.get()])
    }

    fn write(_: &mut World, _: u8) {}
}

impl Model {
    pub fn adopt(&mut self, child: Entity, parent: Entity) -> bool {
        self.link::<ChildOf>(child, parent, 0)
    }

    /// Returns the parent.
    pub fn disown(&mut self, child: Entity) -> Option<Entity> {
        self.cut::<ChildOf>(|it| it.source == child).pop().map(|it| it.target)
    }

    /// Applies the rules for an entity that is gone.
    pub fn cut_links_of(&mut self, gone: Entity) {
        let cut: Vec<_> =
            self.links.extract_if(.., |it| it.source == gone || it.target == gone).collect();
        cut.iter().filter(|it| it.despawns_source).for_each(|it| _ = self.kill(it.source));
    }

    pub fn simulation_likes(&self) -> usize {
        self.links_in::<Likes>().filter(|it| !it.source.is_local()).count()
    }

    fn links_in<R: Numbered>(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|it| it.relation == R::NAME)
    }

    fn cut<R: Numbered>(&mut self, test: impl Fn(&Link) -> bool) -> Vec<Link> {
        self.links.extract_if(.., |it| it.relation == R::NAME && test(it)).collect()
    }

    fn link<R: Numbered>(&mut self, source: Entity, target: Entity, data: u8) -> bool {
        let above = |id: &Entity| Some(self.links_in::<R>().find(|it| it.source == *id)?.target);
        let loops = R::SHAPE == Shape::Tree
            && std::iter::successors(Some(target), above).any(|it| it == source);
        let are_alive = [source, target].iter().all(|id| self.records.contains_key(id));
        if loops || !are_alive || (target.is_local() && !source.is_local()) {
            return false;
        }
        self.cut::<R>(|it| it.source == source && (R::SHAPE != Shape::Many || it.target == target));
        let despawns_source = R::ON_DESPAWN == OnDespawn::DespawnSources;
        self.links.push(Link { relation: R::NAME, despawns_source, source, target, data });
        true
    }
}

pub fn apply(world: &mut World, model: &mut Model, operation: u8, pair: [Entity; 2], n: u8) {
    let apply = match n % 7 {
        0 => apply_to::<ChildOf>,
        1 => apply_to::<Follows>,
        2 => apply_to::<Rides>,
        3 => apply_to::<Obeys>,
        4 => apply_to::<Needs>,
        _ => apply_to::<Likes>,
    };
    apply(world, model, operation, pair, n);
}

fn apply_to<R: Numbered>(
    world: &mut World,
    model: &mut Model,
    operation: u8,
    [a, b]: [Entity; 2],
    n: u8,
) {
    // Most pairs are not linked, so this takes a link that exists, if there is one.
    let links: Vec<_> =
        model.links_in::<R>().filter(|it| it.source.is_local() == a.is_local()).copied().collect();
    let chosen = links.get(b.index() as usize % (links.len() + 1));
    let (source, target) = chosen.map_or((a, b), |it| (it.source, it.target));
    let mut commands = Commands::new();
    match operation {
        0 | 1 => assert_eq!(world.link(a, b, R::new(n)).is_ok(), model.link::<R>(a, b, n)),
        2 => assert_eq!(world.link(source, b, R::new(n)).is_ok(), model.link::<R>(source, b, n)),
        3 => {
            // The second closes a loop, and the third comes in place of the first.
            let pairs = [(source, target), (target, a), (a, source), (source, target)];
            let pairs = pairs.into_iter().filter(|it| it.0.is_local() == a.is_local());
            pairs.clone().for_each(|(source, target)| commands.link(source, target, R::new(n)));
            let skipped =
                pairs.filter(|&(source, target)| !model.link::<R>(source, target, n)).count();
            assert_eq!(commands.apply(world), skipped);
        }
        4 | 5 => {
            let cut = model.cut::<R>(|it| (it.source, it.target) == (source, target)).pop();
            if operation == 4 {
                return assert_eq!(
                    world.unlink(source, target).ok(),
                    cut.map(|it| R::new(it.data))
                );
            }
            commands.unlink::<R>(source, target);
            assert_eq!(commands.apply(world) == 0, cut.is_some());
        }
        6 => assert_eq!(
            world.remove::<R::Targets>(source).is_ok(),
            !model.cut::<R>(|it| it.source == source).is_empty()
        ),
        7 => {
            commands.remove_bundle::<(R::Targets,)>(source);
            assert_eq!(
                commands.apply(world) > 0,
                model.cut::<R>(|it| it.source == source).is_empty()
            );
        }
        8 => assert_eq!(world.despawn(source).is_ok(), model.kill(source)),
        9 if a.is_local() => {}
        9 => assert_eq!(world.despawn(target).is_ok(), model.kill(target)),
        10 | 11 => {
            for source in crate::entities::some(model, n).into_iter().take(model.crowd) {
                assert_eq!(
                    world.link(source, target, R::new(n)).is_ok(),
                    model.link::<R>(source, target, n)
                );
            }
        }
        12 => {
            // A long list loses several sources between two readings, and gets one of them back.
            for link in
                links.iter().filter(|it| it.target == target).step_by(usize::from(n % 3) + 2)
            {
                assert_eq!(world.unlink::<R>(link.source, target).ok(), Some(R::new(link.data)));
                model.cut::<R>(|it| (it.source, it.target) == (link.source, target));
            }
            assert_eq!(
                world.link(source, target, R::new(n)).is_ok(),
                model.link::<R>(source, target, n)
            );
        }
        _ if n < 100 => {
            world.remove_all::<R::Targets>(
                world.query::<()>().unflagged::<crate::types::Alert>().select(),
            );
            let selected = model.visible(|it| !it.alert);
            model.cut::<R>(|it| selected.contains(&it.source));
        }
        _ => {
            R::write(world, n);
            let links =
                model.links.iter_mut().filter(|it| it.relation == R::NAME && !it.source.is_local());
            links.for_each(|link| link.data = n);
        }
    }
}

pub fn check(world: &World, model: &Model) {
    check_both_ends::<ChildOf>(world, model);
    check_both_ends::<Follows>(world, model);
    check_both_ends::<Rides>(world, model);
    check_both_ends::<Obeys>(world, model);
    check_both_ends::<Likes>(world, model);
    check_both_ends::<Needs>(world, model);
}

fn check_both_ends<R: Numbered>(world: &World, model: &Model) {
    let (mut targets, mut sources) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for link in model.links_in::<R>() {
        targets.entry(link.source).or_default().push((link.target, link.data));
        if link.source.is_local() == link.target.is_local() {
            sources.entry(link.target).or_default().push(link.source);
        }
    }
    for &entity in model.records.keys() {
        let mut links = targets.remove(&entity).unwrap_or_default();
        links.sort();
        let holds =
            world.get::<R::Targets>(entity).map_or(links.is_empty(), |it| R::holds(&it, &links));
        assert!(holds, "{entity:?} should have the {} links {links:?}", R::NAME);
        assert_eq!(world.target::<R>(entity), links.first().map(|it| it.0));
        assert_eq!(
            *world.sources::<R>(entity),
            sources.remove(&entity).unwrap_or_default(),
            "{}",
            R::NAME
        );
    }
}
