//! Helpers for buffers, compute shaders and compute passes.

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages, ComputePipeline, MapMode};

use super::{Error, Gpu, Point};

/// The threads in a workgroup, as in `common.wgsl`.
const THREADS: u32 = 256;
/// The most workgroups along one side of a dispatch.
const MAX_SIDE: u32 = 65_535;
/// The size of a new buffer, which holds any of the uniforms.
const FIRST_BYTES: u64 = 64;

/// One entry point of a shader.
#[derive(Debug)]
pub(super) struct Kernel {
    pipeline: ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

/// A sequence of kernels. Each sees the writes of the earlier ones.
pub(super) struct Pass<'a> {
    gpu: &'a Gpu,
    pass: wgpu::ComputePass<'a>,
}

impl Gpu {
    /// Compiles some entry points of a shader, which can use all of `common.wgsl`.
    pub(super) fn kernels<P: Point, const N: usize>(
        &self,
        source: &str,
        entry_points: [&str; N],
    ) -> [Kernel; N] {
        let (flat, common) = (P::DIMENSIONS == 2, include_str!("shaders/common.wgsl"));
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: entry_points.first().copied(),
            source: wgpu::ShaderSource::Wgsl(
                format!("const FLAT = {flat};{common}{source}").into(),
            ),
        });
        entry_points.map(|name| {
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &module,
                entry_point: Some(name),
                // Each kernel writes its shared memory before it reads it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Kernel { layout: pipeline.get_bind_group_layout(0), pipeline }
        })
    }

    pub(super) fn uniform(&self) -> Buffer {
        self.buffer(BufferUsages::UNIFORM | BufferUsages::COPY_DST, FIRST_BYTES)
    }

    pub(super) fn storage(&self) -> Buffer {
        let copies = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.buffer(BufferUsages::STORAGE | copies, FIRST_BYTES)
    }

    /// A buffer that the CPU can read.
    pub(super) fn staging(&self) -> Buffer {
        self.buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST, FIRST_BYTES)
    }

    /// A buffer that the CPU can write.
    pub(super) fn writable(&self) -> Buffer {
        self.buffer(BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC, FIRST_BYTES)
    }

    /// Waits for all work, and maps the start of a buffer into the CPU's memory.
    pub(super) fn map(&self, buffer: &Buffer, mode: MapMode, size: u64) -> Result<(), Error> {
        self.check()?;
        let (sender, mapping) = std::sync::mpsc::channel();
        buffer.map_async(mode, ..size, move |it| _ = sender.send(it));
        self.wait()?;
        // Another thread that waits on the same device may be the one that runs the callback.
        mapping.recv().map_err(|it| self.fail(it))?.map_err(|it| self.fail(it))
    }

    /// Makes room for `count` values. If the buffer must grow, it loses what it held.
    pub(super) fn reserve<T>(&self, buffer: &mut Buffer, count: u32) {
        if buffer.size() < bytes::<T>(count) {
            *buffer = self.buffer(buffer.usage(), bytes::<T>(count).next_power_of_two());
        }
    }

    /// Replaces the start of a buffer, before the next pass.
    pub(super) fn write<T: Pod>(&self, buffer: &Buffer, values: &[T]) {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values));
    }

    fn buffer(&self, usage: BufferUsages, size: u64) -> Buffer {
        let wanted = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&wanted)
    }
}

pub(super) fn bytes<T>(count: u32) -> u64 {
    size_of::<T>() as u64 * u64::from(count)
}

impl<'a> Pass<'a> {
    pub fn new(gpu: &'a Gpu, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { gpu, pass: encoder.begin_compute_pass(&Default::default()) }
    }

    /// Runs a kernel with a thread for each of `count` items, and some to spare.
    pub fn for_each(&mut self, kernel: &Kernel, count: u32, buffers: &[(u32, &Buffer)]) {
        self.run(kernel, count.div_ceil(THREADS), buffers);
    }

    /// Runs at least this many workgroups. `buffers` must be exactly the kernel's bindings, with their numbers.
    pub fn run(&mut self, kernel: &Kernel, workgroups: u32, buffers: &[(u32, &Buffer)]) {
        let entries: Vec<_> = (buffers.iter())
            .map(|&(binding, it)| wgpu::BindGroupEntry {
                binding,
                resource: it.as_entire_binding(),
            })
            .collect();
        let wanted =
            wgpu::BindGroupDescriptor { label: None, layout: &kernel.layout, entries: &entries };
        self.pass.set_pipeline(&kernel.pipeline);
        self.pass.set_bind_group(0, &self.gpu.device.create_bind_group(&wanted), &[]);
        let rows = workgroups.div_ceil(MAX_SIDE).max(1);
        self.pass.dispatch_workgroups(workgroups.div_ceil(rows), rows, 1);
    }
}
