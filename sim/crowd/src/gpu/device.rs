//! Finds an adapter, and turns whatever later goes wrong with it into an error.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wgpu::{DownlevelFlags, Limits, SubmissionIndex};

use super::Error;

/// A device that takes longer than this for its work counts as failed.
const TIMEOUT: Duration = Duration::from_secs(60);

/// A graphics card, or a software driver. Clones share the device.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    name: Arc<str>,
    /// The first thing that went wrong.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the most powerful adapter.
    pub fn new() -> Result<Self, Error> {
        // On a platform with no back end, wgpu would panic.
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Err(Error::NoAdapter);
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter =
            pollster::block_on(instance.request_adapter(&wanted)).map_err(|_| Error::NoAdapter)?;

        let name = adapter.get_info().name;
        let unsuitable = |cause| Error::Unsuitable(name.clone(), cause);
        if let Some(cause) =
            missing_feature(adapter.get_downlevel_capabilities().flags, &adapter.limits())
        {
            return Err(unsuitable(cause));
        }
        let wanted =
            wgpu::DeviceDescriptor { required_limits: required_limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|error| unsuitable(error.to_string()))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |reason, message| {
            _ = on_loss.set(format!("the device was lost ({reason:?}) {message}").trim().into());
        });
        Ok(Self { device, queue, name: name.into(), fault })
    }

    /// What its driver calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Waits until all the steps that were begun on it are done.
    pub fn wait(&self) -> Result<(), Error> {
        self.wait_for(None)
    }

    /// Waits for one submission, or for all.
    pub(super) fn wait_for(&self, submission_index: Option<SubmissionIndex>) -> Result<(), Error> {
        self.check()?;
        let wait = wgpu::PollType::Wait { submission_index, timeout: Some(TIMEOUT) };
        // This is the one call in which wgpu reports a lost device by a panic.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(wait))) {
            Ok(Ok(_)) => self.check(),
            Ok(Err(error)) => Err(self.fail(error)),
            Err(_) => Err(self.fail("the device was lost")),
        }
    }

    /// Fails if anything has gone wrong so far.
    pub(super) fn check(&self) -> Result<(), Error> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Failed(fault.clone())))
    }

    /// Marks the device as failed. If it has already failed, the first cause is kept.
    pub(super) fn fail(&self, cause: impl ToString) -> Error {
        Error::Failed(self.fault.get_or_init(|| cause.to_string()).clone())
    }
}

fn required_limits() -> Limits {
    Limits { max_storage_buffers_per_shader_stage: 6, ..Limits::downlevel_defaults() }
}

/// The first thing that the solver needs and an adapter does not have.
fn missing_feature(flags: DownlevelFlags, limits: &Limits) -> Option<String> {
    if !flags.contains(DownlevelFlags::COMPUTE_SHADERS) {
        return Some("it has no compute shaders".to_owned());
    }
    let mut missing = None;
    required_limits().check_limits_with_fail_fn(limits, true, |name, needed, has| {
        missing = Some(format!("its {name} is {has}, and must be {needed}"));
    });
    missing
}

#[cfg(test)]
mod tests {
    use throng_math::vec2;

    use super::*;
    use crate::Method;
    use crate::gpu::{Ball, Groups, Solver};

    #[test]
    fn a_weak_adapter_is_told_what_it_lacks() {
        let (all, enough) = (DownlevelFlags::all(), Limits::default());
        assert_eq!(missing_feature(all, &enough), None);
        let none = missing_feature(all - DownlevelFlags::COMPUTE_SHADERS, &enough);
        assert_eq!(none.unwrap(), "it has no compute shaders");

        let few = Limits { max_storage_buffers_per_shader_stage: 4, ..enough };
        let message =
            Error::Unsuitable("Old".into(), missing_feature(all, &few).unwrap()).to_string();
        let cause = "Old: its max_storage_buffers_per_shader_stage is 4, and must be 6.";
        assert!(message.contains(cause) && message.contains("apt install"), "{message}");
    }

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn every_call_on_a_lost_device_fails() {
        let balls = [Ball::new(vec2(1.0, 1.0), 0.5, 1.0); 2];
        // Each call in turn is the first to meet the loss.
        for first in 0..6 {
            let gpu = Gpu::new().unwrap();
            let mut solver = Solver::new(&gpu, vec2(4.0, 4.0), 1.0).unwrap();
            solver.upload(&balls).unwrap();
            gpu.wait().unwrap();
            gpu.device.destroy();
            for call in first..first + 6 {
                let result = match call % 6 {
                    0 => solver.upload(&balls).and_then(|()| gpu.wait()),
                    1 => solver.step(1).and_then(|()| gpu.wait()),
                    2 => solver.read(&mut Vec::new()),
                    3 => solver.read_pressures(&mut Vec::new()),
                    4 => gpu.wait(),
                    _ => Groups::new(&gpu, Method::Jacobi)
                        .and_then(|mut groups| groups.solve(&balls, &[2], 1, &mut Vec::new())),
                };
                assert!(matches!(result, Err(Error::Failed(_))), "{first}, {call}: {result:?}");
            }
        }
    }
}
