//! A day in the colony, which is one tick: its stages and their processors.

use throng_ecs::{Commands, Entity, Events, Processor, Sources, Targets, World};
use throng_sim::{Flush, Orders, Runner, ScheduleError, Stage};

use crate::orders::{assign, settle};
use crate::state::{
    Hunger, Inventory, Item, Job, Likes, Name, News, OwnedBy, Produced, ReportedJobs, Workplace,
    WorksAt,
};

const WORK: Stage = Stage::Named("Work");
const SUPPER: Stage = Stage::Named("Supper");

const DAYS_TO_LEARN: u32 = 2;
const DAYS_TO_BEFRIEND: u32 = 2;
const DAYS_TO_STARVE: u32 = 5;

/// The game with no entities, ready for a new colony or for a save.
pub fn new_runner() -> Result<Runner, ScheduleError> {
    let mut world = World::new();
    world.insert_resource(Events::<Produced>::default());
    world.insert_resource(Events::<News>::default());
    world.insert_resource(ReportedJobs::default());

    let mut runner = Runner::new(world, 1);
    let schedule = runner.schedule_mut();
    schedule.set_stages(&[WORK, SUPPER])?;
    // A link that an order makes counts on the same day.
    schedule.set_flush(Stage::Orders, Flush::All)?;

    let settle = Processor::new("settle", settle).reads::<Orders>();
    let assign = Processor::new("assign", assign).reads::<Orders>().reads::<Workplace>();
    schedule.push(Stage::Orders, settle)?;
    schedule.push(Stage::Orders, assign.writes::<Job>())?;

    // Neither of these two writes what the other touches, so they run side by side.
    let work = Processor::new("work", work)
        .reads::<Job>()
        .reads::<Sources<OwnedBy>>()
        .reads::<Targets<OwnedBy>>()
        .writes::<Targets<WorksAt>>()
        .writes::<Events<Produced>>();
    let befriend = Processor::new("befriend", befriend)
        .reads::<Name>()
        .reads::<Sources<WorksAt>>()
        .writes::<Targets<Likes>>()
        .writes::<Events<News>>();
    schedule.push(WORK, work)?;
    schedule.push(WORK, befriend)?;

    // These declare nothing, so each runs alone.
    schedule.push(SUPPER, Processor::new("store", store))?;
    schedule.push(SUPPER, Processor::new("feed friends", feed_friends))?;
    schedule.push(SUPPER, Processor::new("eat", eat))?;
    schedule.push(SUPPER, Processor::new("report jobs", report_jobs))?;
    Ok(runner)
}

pub fn name(world: &World, entity: Entity) -> String {
    world.get::<Name>(entity).map_or_else(|_| "nobody".into(), |name| name.0.clone())
}

/// A worker makes one item a day, and more with practice and with tools.
fn work(world: &World, _: &mut Commands) {
    let mut produced = world.resource_mut::<Events<Produced>>();
    let tools = world.lookup::<&Targets<OwnedBy>>();
    for (worker, job, works_at) in &mut world.query::<(Entity, &Job, &mut Targets<WorksAt>)>() {
        let Job::Produce(item) = *job else { continue };
        let (_, works_at) = works_at.first_mut();
        works_at.days += 1;
        let bonus = |&tool: &Entity| Some(tools.get(tool)?.get(worker)?.bonus);
        let bonuses: u32 = world.sources::<OwnedBy>(worker).iter().filter_map(bonus).sum();
        let count = 1 + u32::from(works_at.days > DAYS_TO_LEARN) + bonuses;
        produced.send(Produced { worker, item, count });
    }
}

/// Those who work together come to like each other.
fn befriend(world: &World, commands: &mut Commands) {
    let mut news = world.resource_mut::<Events<News>>();
    let mut likes = world.lookup::<&mut Targets<Likes>>();
    for crew in &mut world.query::<&Sources<WorksAt>>() {
        for &one in crew.get() {
            for &other in crew.get().iter().filter(|&&other| other != one) {
                let Some(liking) = likes.get_mut(one).and_then(|likes| likes.get_mut(other)) else {
                    commands.link(one, other, Likes { days_together: 1 });
                    continue;
                };
                liking.days_together += 1;
                if liking.days_together == DAYS_TO_BEFRIEND && one < other {
                    news.send(News::Befriended(name(world, one), name(world, other)));
                }
            }
        }
    }
}

fn store(world: &World, _: &mut Commands) {
    let mut inventories = world.lookup::<&mut Inventory>();
    for &Produced { worker, item, count } in world.resource::<Events<Produced>>().read() {
        if let Some(inventory) = inventories.get_mut(worker) {
            inventory.add(item, count);
        }
    }
}

/// A colonist with bread to spare gives a loaf to each friend who has none.
fn feed_friends(world: &World, _: &mut Commands) {
    let mut news = world.resource_mut::<Events<News>>();
    let mut inventories = world.lookup::<&mut Inventory>();
    for (giver, likes) in &mut world.query::<(Entity, &Targets<Likes>)>() {
        for (taker, liking) in likes.iter() {
            if liking.days_together >= DAYS_TO_BEFRIEND
                && let Ok([from, to]) = inventories.get_many_mut([giver, taker])
                && from.count(Item::Bread) > 1
                && to.count(Item::Bread) == 0
            {
                from.take(Item::Bread);
                to.add(Item::Bread, 1);
                news.send(News::Fed { giver: name(world, giver), taker: name(world, taker) });
            }
        }
    }
}

fn eat(world: &World, commands: &mut Commands) {
    let mut news = world.resource_mut::<Events<News>>();
    for (colonist, inventory, hunger) in &mut world.query::<(Entity, &mut Inventory, &mut Hunger)>()
    {
        hunger.0 = if inventory.take(Item::Bread) { 0 } else { hunger.0 + 1 };
        if hunger.0 >= DAYS_TO_STARVE {
            news.send(News::Starved(name(world, colonist)));
            commands.despawn(colonist);
        }
    }
}

/// Finds the jobs that have changed, whatever changed them.
fn report_jobs(world: &World, _: &mut Commands) {
    let changes = world.resource_mut::<ReportedJobs>().0.update(world);
    let mut news = world.resource_mut::<Events<News>>();
    news.extend(changes.added.iter().map(|&colonist| News::Arrived(name(world, colonist))));
    for (colonist, _old_job) in changes.changed {
        if let Ok(Job::Produce(item)) = world.get::<Job>(colonist).as_deref() {
            news.send(News::NewJob(name(world, colonist), *item));
        }
    }
}
