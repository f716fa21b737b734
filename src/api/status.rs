//! Every error becomes a status here, with a reason that stays the same from release to release.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::{MAX_REQUEST_BYTES, field::Invalid};
use crate::{
    condense::{TooSmall, select},
    journal,
    memory::Error,
    prompt,
};

pub fn status(code: Code, reason: &str, message: impl ToString) -> Status {
    Status::with_error_details(
        code,
        message.to_string(),
        ErrorDetails::with_error_info(reason, "memcar", HashMap::new()),
    )
}

pub fn overloaded(cause: &str) -> Status {
    status(Code::Unavailable, "OVERLOADED", format!("{cause}; try again"))
}

pub fn request_too_large() -> Status {
    too_large(format!("the request is over the limit of {} MiB; send fewer messages at once", MAX_REQUEST_BYTES >> 20))
}

pub fn too_large(message: impl ToString) -> Status {
    status(Code::ResourceExhausted, "REQUEST_TOO_LARGE", message)
}

impl From<Invalid> for Status {
    fn from(invalid: Invalid) -> Self {
        status(Code::InvalidArgument, "INVALID_FIELD", invalid)
    }
}

impl From<journal::export::BadExport> for Status {
    fn from(error: journal::export::BadExport) -> Self {
        status(Code::InvalidArgument, "BAD_EXPORT", error)
    }
}

impl From<TooSmall> for Status {
    fn from(error: TooSmall) -> Self {
        status(Code::InvalidArgument, "BUDGET_TOO_SMALL", format!("max_tokens is too small: {error}"))
    }
}

impl From<select::Error> for Status {
    fn from(error: select::Error) -> Self {
        match error {
            select::Error::Selector { field, problem } => Invalid::new(field, problem).into(),
            select::Error::TooSmall(error) => error.into(),
            select::Error::NoRoom => status(Code::InvalidArgument, "BUDGET_TOO_SMALL", error),
        }
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let (code, reason) = match &error {
            Error::MessageConflict { .. } | Error::OnAnotherBranch { .. } => {
                (Code::AlreadyExists, "MESSAGE_ID_CONFLICT")
            }
            Error::RequestConflict => (Code::AlreadyExists, "REQUEST_ID_CONFLICT"),
            Error::MessageNotFound { .. } => (Code::NotFound, "MESSAGE_NOT_FOUND"),
            Error::SessionExists => (Code::AlreadyExists, "SESSION_EXISTS"),
            Error::SessionEmpty => (Code::FailedPrecondition, "SESSION_EMPTY"),
            Error::PromptNotFound => (Code::NotFound, "PROMPT_NOT_FOUND"),
            Error::TopicNotFound => (Code::NotFound, "TOPIC_NOT_FOUND"),
            Error::RevisionNotFound => (Code::NotFound, "REVISION_NOT_FOUND"),
            Error::StateTooLarge { .. } | Error::Malformed(_) => (Code::InvalidArgument, "INVALID_FIELD"),
            Error::FactNotFound { .. } => (Code::NotFound, "FACT_NOT_FOUND"),
            Error::EntityNotFound { .. } => (Code::NotFound, "ENTITY_NOT_FOUND"),
            Error::UserExists => (Code::AlreadyExists, "USER_EXISTS"),
            Error::Busy => (Code::Unavailable, "OVERLOADED"),
            Error::HandleNotFound => (Code::NotFound, "HANDLE_NOT_FOUND"),
            Error::Erased { .. } => (Code::FailedPrecondition, "ERASED"),
            Error::Prompt(prompt::Error::DoesNotFit { .. }) => (Code::InvalidArgument, "BUDGET_TOO_SMALL"),
            Error::Journal(journal::Error::Conflict) => (Code::Aborted, "WRITE_CONFLICT"),
            Error::Journal(journal::Error::DiskFull { .. }) => (Code::ResourceExhausted, "DISK_FULL"),
            Error::Journal(journal::Error::Failed(_)) => (Code::Unavailable, "STORE_FAILED"),
            Error::Journal(journal::Error::Away(_) | journal::Error::Refused(_)) => {
                (Code::Unavailable, "STORE_UNAVAILABLE")
            }
            Error::Journal(journal::Error::Unreadable(_))
            | Error::Prompt(prompt::Error::Unreadable(_))
            | Error::Unreadable(_) => (Code::DataLoss, "STORE_UNREADABLE"),
        };
        if matches!(code, Code::ResourceExhausted | Code::Unavailable | Code::DataLoss)
            && !matches!(error, Error::Busy | Error::Journal(journal::Error::Away(_)))
        {
            tracing::error!(reason, %error, "a request failed");
        }
        status(code, reason, error)
    }
}
