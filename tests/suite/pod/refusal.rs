//! What an error must carry.

use tonic::{Code, Status};
use tonic_types::StatusExt;

pub trait Refusal: Sized {
    /// Expects an error with this code and stable reason, and returns its message.
    #[track_caller]
    fn refused(self, code: Code, reason: &str) -> String;

    /// Expects an error that blames this field.
    #[track_caller]
    fn invalid(self, field: &str) {
        let message = self.refused(Code::InvalidArgument, "INVALID_FIELD");
        assert!(message.contains(field), "{message:?} does not name {field}");
    }
}

impl<T> Refusal for Result<T, Status> {
    fn refused(self, code: Code, reason: &str) -> String {
        let Err(status) = self else { panic!("accepted, where {reason} was expected") };
        let Some(info) = status.get_details_error_info() else { panic!("no ErrorInfo in {status:?}") };
        assert_eq!((status.code(), &*info.reason, &*info.domain), (code, reason, "memcar"), "{}", status.message());
        status.message().into()
    }
}
