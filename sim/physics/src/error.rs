//! The crate's error type.

/// Something was refused, and nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PhysicsError {
    /// A value is not a number, is past its limits, or names something that is not there.
    #[error("{0}")]
    Invalid(String),
    /// Cooking is switched off, and the cache lacks the shape of this number.
    #[error("shape {0} has not been cooked, and cooking is switched off")]
    NotCooked(usize),
    /// A file cannot be read or written, for this reason.
    #[error("{0}")]
    File(String),
}

impl PhysicsError {
    /// Puts the place of the error before its text.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(format!("{place}: {cause}")),
            Self::File(cause) => Self::File(format!("{place}: {cause}")),
            Self::NotCooked(_) => self,
        }
    }
}

pub(crate) fn invalid(cause: impl std::fmt::Display) -> PhysicsError {
    PhysicsError::Invalid(cause.to_string())
}

pub(crate) type Result<T> = std::result::Result<T, PhysicsError>;

/// Returns [`PhysicsError::Invalid`] with this text, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($text:tt)*) => {
        match $condition {
            true => {}
            false => return Err($crate::PhysicsError::Invalid(format!($($text)*))),
        }
    };
}
pub(crate) use require;
