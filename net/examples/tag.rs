//! A game that is not the battle, in lockstep: two herds chase a ball that both players kick.
//!
//! ```sh
//! cargo run -p throng-net --example tag                       # both players, over loopback
//! cargo run -p throng-net --example tag host 127.0.0.1:7777   # or one in each terminal
//! cargo run -p throng-net --example tag join 127.0.0.1:7777
//! ```

use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use throng_ecs::{Commands, Encode, Fragment, Processor, Resource, World};
use throng_math::{Vec2, vec2};
use throng_net::{
    Digest, Ending, Event, Fingerprint, Fixture, Game, GameError, GuestSocket, HostSocket, Key,
    Session, Settings, StateHash,
};
use throng_sim::{Order, Orders, Player, Runner, Snapshot, Stage};

const RATE: u32 = 60;
const TICKS: u64 = 180;

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
#[repr(C)]
struct Chaser {
    position: Vec2,
    herd: u32,
}

#[derive(Default, Encode, Resource)]
#[channel(sim)]
struct Pitch {
    ball: Vec2,
    touches: [u32; 2],
}

#[derive(Encode)]
struct Kick(Vec2);

impl Order for Kick {
    const NAME: &'static str = "kick";
}

fn kick(world: &World, _: &mut Commands) {
    // An order is whatever its player sent, so it is checked here, on every machine alike.
    let orders = world.resource::<Orders>();
    for (_, Kick(way)) in orders.read().filter(|(_, Kick(way))| way.length() <= 5.0) {
        world.resource_mut::<Pitch>().ball += way;
    }
}

fn chase(world: &World, _: &mut Commands) {
    let mut pitch = world.resource_mut::<Pitch>();
    for chaser in &mut world.query::<&mut Chaser>() {
        chaser.position += (pitch.ball - chaser.position).clamp_length_max(0.1);
        pitch.touches[chaser.herd as usize % 2] += u32::from(chaser.position == pitch.ball);
    }
}

/// All that the network needs of a game on a `Runner`.
struct Tag(Runner);

impl Game for Tag {
    type State = Snapshot;

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::new(1)
    }

    fn step(&mut self, orders: &[throng_net::Order]) -> Result<Digest, GameError> {
        for order in orders {
            self.0.submit_sealed(self.0.tick(), Player(order.team()), order.bytes().to_vec())?;
        }
        self.0.step(&mut ())?;
        Ok(self.0.digest().expect("a tick ends with a hash"))
    }

    fn hash(&mut self) -> Result<StateHash, GameError> {
        Ok(self.0.hash()?)
    }

    fn capture(&mut self) -> Result<Snapshot, GameError> {
        Ok(Snapshot::of(self.0.world())?)
    }

    fn restore(&mut self, state: Snapshot) -> Result<(), GameError> {
        Ok(self.0.restore(&state)?)
    }

    fn is_over(&self) -> bool {
        self.0.tick() >= TICKS
    }
}

fn new_game(chasers: u32) -> Result<Tag, GameError> {
    let mut world = World::new();
    world.insert_resource(Pitch::default());
    for number in 0..chasers {
        let position = vec2(number as f32 / 10.0 - 10.0, 8.0 - 16.0 * (number % 2) as f32);
        world.spawn((Chaser { position, herd: number % 2 },));
    }
    let mut runner = Runner::new(world, RATE);
    runner.schedule_mut().push(Stage::Orders, Processor::new("kick", kick))?;
    runner.schedule_mut().push(Stage::Move, Processor::new("chase", chase))?;
    Ok(Tag(runner))
}

fn host(socket: HostSocket) -> Result<StateHash, GameError> {
    let fixture = Fixture::new(&[0, 1], Duration::from_secs(1) / RATE)?;
    play(Session::host(new_game(200)?, socket, Settings::new("north"), fixture)?, vec2(0.5, 1.0))
}

fn join(address: SocketAddr, key: &Key) -> Result<StateHash, GameError> {
    // A guest's world starts empty, and is filled from the host's.
    let (game, socket) = (new_game(0)?, GuestSocket::connect(address, key)?);
    play(Session::join(game, socket, Settings::new("south")), vec2(0.5, -0.75))
}

fn play(mut session: Session<Tag>, way: Vec2) -> Result<StateHash, GameError> {
    #[expect(clippy::disallowed_methods, reason = "it paces the match, and reaches no hash")]
    let start = Instant::now();
    session.set_ready(true);
    while session.ending().is_none() {
        for event in session.update(start.elapsed()) {
            match event {
                Event::Turn(turn) if turn.tick() % 50 == 10 => session.give(Kick(way).seal())?,
                Event::Healed(report) => println!("back in step: {report}"),
                _ => {}
            }
        }
        thread::sleep(session.idle(start.elapsed()));
    }
    if let Some(ending) = session.ending().filter(|&it| *it != Ending::Finished) {
        return Err(ending.clone().into());
    }
    let hash = session.game_mut().hash()?;
    let Pitch { ball, touches } = *session.game().0.world().resource();
    println!("the ball lies at {ball}, the herds touched it {touches:?} times; hash {hash}");
    Ok(hash)
}

fn main() -> Result<(), GameError> {
    let (arguments, key) = (Vec::from_iter(std::env::args().skip(1)), Key::new("tag"));
    match &arguments[..] {
        [role, address] if role == "host" => _ = host(HostSocket::bind(address.parse()?, &key)?)?,
        [role, address] if role == "join" => _ = join(address.parse()?, &key)?,
        [] => {
            let socket = HostSocket::bind("127.0.0.1:0".parse()?, &key)?;
            let address = socket.address();
            let guest = thread::spawn(move || join(address, &key));
            if host(socket)? != guest.join().expect("the guest does not panic")? {
                return Err("the hashes differ".into());
            }
        }
        _ => return Err("give no arguments, or `host ADDRESS:PORT`, or `join ADDRESS:PORT`".into()),
    }
    Ok(())
}
