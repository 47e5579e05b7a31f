//! A bad network in memory. A real game would give GGRS a `UdpNonBlockingSocket` in its place.

use std::cell::RefCell;
use std::rc::Rc;

use ggrs::{Message, NonBlockingSocket};
use throng_math::{Purpose, Random};

const LOSS_PERCENT: u32 = 15;
/// In frames.
const LEAST_DELAY: u32 = 4;
/// Each packet has its own delay, so packets overtake each other.
const JITTER: u32 = 5;

/// Both directions between the addresses 0 and 1. Its clock counts frames, so a busy machine makes it no worse.
#[derive(Clone)]
pub struct Link(Rc<RefCell<Traffic>>);

struct Traffic {
    frame: u32,
    random: Random,
    in_flight: Vec<Packet>,
    lost: u32,
}

struct Packet {
    arrival: u32,
    from: usize,
    to: usize,
    message: Message,
}

impl Link {
    pub fn new(seed: u64) -> Self {
        let random = Random::new(seed, 0, 0, Purpose::new("link"));
        Self(Rc::new(RefCell::new(Traffic { frame: 0, random, in_flight: Vec::new(), lost: 0 })))
    }

    pub fn socket(&self, address: usize) -> Socket {
        Socket { link: self.clone(), address }
    }

    pub fn pass_frame(&self) {
        self.0.borrow_mut().frame += 1;
    }

    pub fn lost_packets(&self) -> u32 {
        self.0.borrow().lost
    }
}

pub struct Socket {
    link: Link,
    address: usize,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let traffic = &mut *self.link.0.borrow_mut();
        if traffic.random.below(100) < LOSS_PERCENT {
            traffic.lost += 1;
            return;
        }
        let arrival = traffic.frame + LEAST_DELAY + traffic.random.below(JITTER);
        traffic.in_flight.push(Packet {
            arrival,
            from: self.address,
            to,
            message: message.clone(),
        });
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Traffic { frame, in_flight, .. } = &mut *self.link.0.borrow_mut();
        let arrived = in_flight.extract_if(.., |it| it.to == self.address && it.arrival <= *frame);
        arrived.map(|packet| (packet.from, packet.message)).collect()
    }
}
