//! The balls on the GPU, in the caller's order: upload, gravity and readback.

use bytemuck::{Pod, Zeroable};
use throng_math::Vec3;
use wgpu::Buffer;

use super::kernel::{Kernel, Pass, bytes};
use super::{Arena, Ball, Error, Gpu, MAX_BALLS, MAX_ITERATIONS, Point};

/// A `vec4f`. For a ball it is the centre and then the radius.
pub(super) type Vector = [f32; 4];

/// As in `common.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    gravity: Vec3,
    keep: f32,
    extent: Vec3,
    has_walls: u32,
    count: u32,
    iterations: u32,
}

#[derive(Debug)]
pub(super) struct Store<P> {
    pub gpu: Gpu,
    pub count: u32,
    pub arena: Option<Arena<P>>,
    pub settings: Buffer,
    pub balls: Buffer,
    /// Some mobile GPUs corrupt a vector of which only a part is written. So what a step changes is
    /// written whole, and these have a buffer of their own.
    pub inverse_masses: Buffer,
    /// The balls before their last step, if `has_fallen`.
    previous: Buffer,
    has_fallen: bool,
    fall: Kernel,
    staging: Buffer,
    /// Scratch space for an upload.
    packed: (Vec<Vector>, Vec<f32>),
    last_step: Option<wgpu::SubmissionIndex>,
}

impl<P: Point> Store<P> {
    pub fn new(gpu: &Gpu) -> Self {
        let [fall] = gpu.kernels::<P, 1>(include_str!("shaders/fall.wgsl"), ["fall"]);
        Self {
            gpu: gpu.clone(),
            count: 0,
            arena: None,
            settings: gpu.uniform(),
            balls: gpu.storage(),
            inverse_masses: gpu.storage(),
            previous: gpu.storage(),
            has_fallen: false,
            fall,
            staging: gpu.staging(),
            packed: Default::default(),
            last_step: None,
        }
    }

    pub fn upload(&mut self, balls: &[Ball<P>]) -> Result<(), Error> {
        self.gpu.check()?;
        if balls.len() > MAX_BALLS {
            return Err(Error::TooMany(balls.len()));
        }
        if let Some(index) = balls.iter().position(|ball| !ball.is_valid()) {
            return Err(Error::Ball(index));
        }
        let (vectors, inverse_masses) = &mut self.packed;
        let pack = |ball: &Ball<P>| ball.position().widen().extend(ball.radius()).to_array();
        vectors.clear();
        vectors.extend(balls.iter().map(pack));
        inverse_masses.clear();
        inverse_masses.extend(balls.iter().map(Ball::inverse_mass));

        (self.count, self.has_fallen) = (balls.len() as u32, false);
        self.gpu.reserve::<Vector>(&mut self.balls, self.count);
        self.gpu.reserve::<f32>(&mut self.inverse_masses, self.count);
        self.gpu.write(&self.balls, vectors);
        self.gpu.write(&self.inverse_masses, inverse_masses);
        // The copies start now, and the memory that they use is not held until some later step.
        self.gpu.queue.submit([]);
        self.gpu.check()
    }

    /// Lets the balls fall, if they are in an arena, and then runs `contacts`.
    pub fn step(
        &mut self,
        iterations: u32,
        contacts: impl FnOnce(&Self, &mut Pass<'_>),
    ) -> Result<(), Error> {
        self.gpu.check()?;
        check_iterations(iterations)?;
        self.gpu.write(&self.settings, &[self.settings(iterations)]);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        if self.arena.is_some() && !self.has_fallen {
            self.gpu.reserve::<Vector>(&mut self.previous, self.count);
            let size = bytes::<Vector>(self.count);
            encoder.copy_buffer_to_buffer(&self.balls, 0, &self.previous, 0, size);
        }
        self.has_fallen = self.arena.is_some();

        let mut pass = Pass::new(&self.gpu, &mut encoder);
        if self.arena.is_some() {
            let Self { settings, inverse_masses, balls, previous, .. } = &*self;
            let buffers = [(0, settings), (1, inverse_masses), (2, balls), (3, previous)];
            pass.for_each(&self.fall, self.count, &buffers);
        }
        if iterations > 0 && self.count > 0 {
            contacts(self, &mut pass);
        }
        drop(pass);

        // Wait for the previous step only. The GPU stays busy, and no backlog can grow.
        match std::mem::replace(&mut self.last_step, self.gpu.queue.submit([encoder.finish()])) {
            Some(before) => self.gpu.wait_for(Some(before)),
            None => self.gpu.check(),
        }
    }

    pub fn read_positions(&mut self, positions: &mut Vec<P>) -> Result<(), Error> {
        self.read(&self.balls.clone(), positions, |[x, y, z, _]| P::narrow(Vec3::new(x, y, z)))
    }

    /// Replaces `values` by what a buffer has for each ball.
    pub fn read<T>(
        &mut self,
        buffer: &Buffer,
        values: &mut Vec<T>,
        unpack: impl Fn(Vector) -> T,
    ) -> Result<(), Error> {
        let (gpu, size) = (&self.gpu, bytes::<Vector>(self.count));
        gpu.check()?;
        if self.count == 0 {
            values.clear();
            return Ok(());
        }
        gpu.reserve::<Vector>(&mut self.staging, self.count);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &self.staging, 0, size);
        gpu.queue.submit([encoder.finish()]);

        gpu.map(&self.staging, wgpu::MapMode::Read, size)?;
        let view = self.staging.get_mapped_range(..size).map_err(|it| gpu.fail(it))?;
        let vectors = view.chunks_exact(size_of::<Vector>()).map(bytemuck::pod_read_unaligned);
        values.clear();
        values.extend(vectors.map(unpack));
        drop(view);
        self.staging.unmap();
        gpu.check()
    }

    fn settings(&self, iterations: u32) -> Settings {
        let open = Settings { count: self.count, iterations, ..Settings::default() };
        self.arena.map_or(open, |Arena { extent, gravity, keep }| Settings {
            gravity: gravity.widen(),
            keep,
            extent: extent.widen(),
            has_walls: 1,
            ..open
        })
    }
}

pub(super) fn check_iterations(iterations: u32) -> Result<(), Error> {
    if iterations <= MAX_ITERATIONS { Ok(()) } else { Err(Error::Iterations(iterations)) }
}
