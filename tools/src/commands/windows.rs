//! The calls into the viewer and the editor, and their stubs for a build without them.

#[cfg(not(feature = "viewer"))]
pub use stubs::{edit, has_display, show_match, view};
#[cfg(feature = "viewer")]
pub use throng_editor::edit;
#[cfg(all(feature = "gpu", feature = "viewer"))]
pub use throng_viewer::balls;
#[cfg(feature = "viewer")]
pub use throng_viewer::{has_display, show_match, view};

#[cfg(not(all(feature = "gpu", feature = "viewer")))]
pub fn balls(_: &throng_frontend::BallsArguments) -> Result<(), throng_frontend::Failure> {
    use throng_frontend::Failure::{NoGpuSolver, NoViewer};
    Err(if cfg!(feature = "gpu") { NoViewer } else { NoGpuSolver })
}

#[cfg(not(feature = "viewer"))]
mod stubs {
    use throng_frontend::network::{Conclude, Peer};
    use throng_frontend::{Failure, PictureArguments, SetUp, ViewArguments};

    pub fn has_display() -> bool {
        false
    }

    pub fn view(_: &ViewArguments, _: &SetUp) -> Result<(), Failure> {
        Err(Failure::NoViewer)
    }

    pub fn edit(_: &std::path::Path, _size: [u32; 2], _: &SetUp) -> Result<(), Failure> {
        Err(Failure::NoViewer)
    }

    pub fn show_match(
        _: &mut Peer,
        _: &PictureArguments,
        _: &SetUp,
        _: &rayon::ThreadPool,
        _: Conclude<'_>,
    ) -> Option<Result<(), Failure>> {
        None
    }
}
