//! Takes a tier's balls to the GPU for some iterations, and brings them back.
//!
//! The CPU has already sorted them, so the GPU builds no grid. Both staging buffers last from tick to tick, and the
//! pool's threads copy straight into and out of them.

use bytemuck::{cast_slice, cast_slice_mut};
use throng_tasks::for_each_task;
use wgpu::{Buffer, MapMode};

use super::kernel::{Kernel, Pass, bytes};
use super::store::check_iterations;
use super::{Error, Gpu, MAX_BALLS};
use crate::{Grid, Solver};

/// The bytes that one task copies.
const PIECE: usize = 1 << 18;
/// As `Verdict` in `crowd.wgsl`.
type Verdict = [u32; 2];
/// What the GPU is given of a ball, and what it gives back.
type Words = [u32; 5];

/// The buffers are named as in `crowd.wgsl`.
#[derive(Debug)]
pub(super) struct Trip {
    gpu: Gpu,
    kernels: [Kernel; 2],
    tier: Buffer,
    properties: Buffer,
    candidates: Buffer,
    /// Iterations write these in turn.
    balls: [Buffer; 2],
    verdict: Buffer,
    upload: Buffer,
    download: Buffer,
    /// Of the trip that is under way.
    iterations: u32,
}

impl Trip {
    pub fn new(gpu: &Gpu) -> Self {
        let source =
            concat!(include_str!("shaders/exact.wgsl"), include_str!("shaders/crowd.wgsl"));
        Self {
            gpu: gpu.clone(),
            kernels: gpu.kernels::<throng_math::Vec2, 2>(source, ["plan", "iterate"]),
            tier: gpu.uniform(),
            properties: gpu.storage(),
            candidates: gpu.storage(),
            balls: [gpu.storage(), gpu.storage()],
            verdict: gpu.storage(),
            upload: gpu.writable(),
            download: gpu.staging(),
            iterations: 0,
        }
    }

    /// Does not wait for the GPU. Unless `is_new`, only the positions go up.
    pub fn start(
        &mut self,
        solver: &Solver,
        grid: &Grid,
        iterations: u32,
        is_new: bool,
    ) -> Result<(), Error> {
        check_iterations(iterations)?;
        if grid.len() > MAX_BALLS {
            return Err(Error::TooMany(grid.len()));
        }
        self.iterations = iterations;
        self.reserve(grid.len() as u32);
        let (gpu, count, balls) = (&self.gpu, grid.len() as u32, &solver.balls);
        let [x, y, radius, inverse_mass] = [&balls.x, &balls.y, &balls.radius, &balls.inverse_mass]
            .map(|it| cast_slice(&it[..grid.len()]));
        let lists = [x, y, radius, inverse_mass, cast_slice(&grid.points.keys[..grid.len()])];
        self.write(&lists[..if is_new { 5 } else { 2 }])?;

        let [plan, iterate] = &self.kernels;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let list = bytes::<f32>(count);
        encoder.clear_buffer(&self.verdict, 0, None);
        encoder.copy_buffer_to_buffer(&self.upload, 0, &self.balls[0], 0, 2 * list);
        let shared = [(1, &self.tier), (2, &self.properties), (3, &self.candidates)];
        if is_new {
            gpu.write(&self.tier, &[count, balls.max_candidates.try_into().unwrap_or(u32::MAX), 0]);
            encoder.copy_buffer_to_buffer(&self.upload, 2 * list, &self.properties, 0, 3 * list);
            Pass::new(gpu, &mut encoder).for_each(plan, count, &shared);
        }
        let [mut from, mut to] = self.balls.each_ref();
        for _ in 0..iterations {
            let own = [(4, from), (5, to), (6, &self.verdict)];
            Pass::new(gpu, &mut encoder).for_each(iterate, count, &[shared, own].concat());
            std::mem::swap(&mut from, &mut to);
        }
        let end = bytes::<Words>(count);
        encoder.copy_buffer_to_buffer(from, 0, &self.download, 0, end);
        encoder.copy_buffer_to_buffer(&self.verdict, 0, &self.download, end, bytes::<Verdict>(1));
        gpu.queue.submit([encoder.finish()]);
        gpu.check()
    }

    /// Waits, and writes the result. Returns how many iterations that was. With 0, nothing has changed.
    pub fn finish(&mut self, solver: &mut Solver, count: usize) -> Result<u32, Error> {
        let (gpu, end) = (&self.gpu, bytes::<Words>(count as u32));
        let size = end + bytes::<Verdict>(1);
        gpu.map(&self.download, MapMode::Read, size)?;
        let view = self.download.get_mapped_range(..size).map_err(|it| gpu.fail(it))?;
        let (results, verdict) = view.split_at(end as usize);
        let [is_irregular, has_moved]: Verdict = bytemuck::pod_read_unaligned(verdict);
        // The CPU stops after an iteration that moves no ball, and reports no pressure.
        let is_valid = is_irregular == 0 && (has_moved != 0 || self.iterations == 1);
        if is_valid {
            let (x, rest) = results.split_at(size_of::<f32>() * count);
            let (y, pressures) = rest.split_at(x.len());
            let lists: [(&mut [u8], &[u8]); 3] = [
                (cast_slice_mut(&mut solver.balls.x[..count]), x),
                (cast_slice_mut(&mut solver.balls.y[..count]), y),
                (cast_slice_mut(&mut solver.pressures[..count]), pressures),
            ];
            let pieces = lists
                .into_iter()
                .flat_map(|(to, from)| to.chunks_mut(PIECE).zip(from.chunks(PIECE)));
            for_each_task(pieces, |(to, from)| to.copy_from_slice(from));
        }
        drop(view);
        self.download.unmap();
        Ok(if is_valid { self.iterations } else { 0 })
    }

    fn reserve(&mut self, count: u32) {
        let [first, second] = &mut self.balls;
        for buffer in [first, second, &mut self.upload, &mut self.download] {
            self.gpu.reserve::<Words>(buffer, count + 1);
        }
        self.gpu.reserve::<[u32; 3]>(&mut self.properties, count);
        self.gpu.reserve::<[u32; 6]>(&mut self.candidates, count);
    }

    /// Puts some lists into `upload`, one after another.
    fn write(&self, lists: &[&[u8]]) -> Result<(), Error> {
        let (gpu, size) = (&self.gpu, lists.iter().map(|list| list.len() as u64).sum());
        gpu.map(&self.upload, MapMode::Write, size)?;
        let mut view = self.upload.get_mapped_range_mut(..size).map_err(|it| gpu.fail(it))?;
        let mut rest = view.slice(..);
        let pieces = lists.iter().flat_map(|list| list.chunks(PIECE));
        let pieces =
            pieces.map(|from| (rest.split_off(..from.len()).expect("they are as long"), from));
        for_each_task(pieces, |(mut to, from)| to.copy_from_slice(from));
        drop(view);
        self.upload.unmap();
        Ok(())
    }
}
