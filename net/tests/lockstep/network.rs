//! A seeded network that loses, delays, reorders and repeats datagrams, and cuts machines off.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use throng_math::{Purpose, Random};
use throng_net::{Address, Transport};

#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    /// In hundredths.
    pub loss: u32,
    pub duplicates: u32,
    /// One way, in milliseconds. Each datagram takes some time between the two.
    pub delay: [u32; 2],
}

impl Conditions {
    pub fn delay(milliseconds: u32) -> Self {
        Self { delay: [milliseconds; 2], ..Self::default() }
    }
}

/// Datagrams by when they arrive, and then by when they were sent.
type Inbox = BTreeMap<(Duration, u64), (Address, Vec<u8>)>;

pub struct Wires {
    pub now: Duration,
    pub conditions: Conditions,
    /// For each machine, until when nothing gets out, and until when nothing gets in.
    pub cuts: Vec<[Duration; 2]>,
    inboxes: Vec<Inbox>,
    random: Random,
    sent: u64,
}

#[derive(Clone)]
pub struct Network(Arc<Mutex<Wires>>);

/// One machine's end. The first is the host's.
pub struct Endpoint {
    network: Network,
    own: usize,
}

pub fn random(seed: u64, stream: u64) -> Random {
    Random::new(seed, 0, stream, Purpose::new("network test"))
}

impl Network {
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        let (now, cuts, inboxes, sent) = Default::default();
        let wires = Wires { now, conditions, cuts, inboxes, random: random(seed, 0), sent };
        Self(Arc::new(Mutex::new(wires)))
    }

    pub fn wires(&self) -> MutexGuard<'_, Wires> {
        self.0.lock().unwrap()
    }

    pub fn endpoint(&self) -> Endpoint {
        let mut wires = self.wires();
        wires.inboxes.push(Inbox::new());
        wires.cuts.push(Default::default());
        self.plug_at(wires.inboxes.len() - 1)
    }

    /// Another program on a machine that is already there.
    pub fn plug_at(&self, own: usize) -> Endpoint {
        Endpoint { network: self.clone(), own }
    }
}

impl Transport for Endpoint {
    fn send(&mut self, to: Address, datagram: &[u8]) {
        assert!(datagram.len() <= 1200, "a datagram of {} bytes", datagram.len());
        let (wires, to) = (&mut *self.network.wires(), to.0 as usize);
        let Conditions { loss, duplicates, delay: [least, most] } = wires.conditions;
        let is_cut = wires.now < wires.cuts[self.own][0].max(wires.cuts[to][1]);
        for _ in 0..1 + u32::from(wires.random.below(100) < duplicates) {
            if wires.random.below(100) >= loss && !is_cut {
                let delay = least + wires.random.below(most - least + 1);
                wires.sent += 1;
                let when = (wires.now + Duration::from_millis(delay.into()), wires.sent);
                wires.inboxes[to].insert(when, (Address(self.own as u64), datagram.to_vec()));
            }
        }
    }

    fn receive(&mut self, _: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
        let wires = &mut *self.network.wires();
        let first = wires.inboxes[self.own].first_entry();
        Ok(first.filter(|it| it.key().0 <= wires.now).map(|it| it.remove()))
    }
}
