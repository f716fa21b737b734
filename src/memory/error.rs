//! Why a request about a user's memory is refused.

use super::{LONGEST_QUEUE, sessions};
use crate::{journal, session::Unreadable};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("messages[{index}].id is already the id of a message with another role, name or content in this session")]
    MessageConflict { index: usize },
    #[error(
        "messages[{index}].id belongs to a message on another branch of this session; give it a new id to say it here"
    )]
    OnAnotherBranch { index: usize },
    #[error("{field} names no message of this session")]
    MessageNotFound { field: &'static str },
    #[error("request_id was already used for a different request")]
    RequestConflict,
    #[error("{field} repeats something that was deleted; send it under a new id to store it again")]
    Erased { field: &'static str },
    #[error("new_session_id names a session that already has messages")]
    SessionExists,
    #[error("scope.session_id names a session with no messages")]
    SessionEmpty,
    #[error("epoch and prompt_number name no prompt of this session, or one that went with something deleted")]
    PromptNotFound,
    #[error("from_topic names no topic of this session that has messages")]
    TopicNotFound,
    #[error("revision is beyond the newest of this user")]
    RevisionNotFound,
    #[error("slots would make the state {bytes} bytes of keys and values; the limit is {}", sessions::STATE_BYTES)]
    StateTooLarge { bytes: usize },
    #[error("{field} names no current fact of this user")]
    FactNotFound { field: &'static str },
    #[error("{field} names no entity of this user")]
    EntityNotFound { field: &'static str },
    #[error("a user of the export has another memory here, or has been forgotten; import them under another id")]
    UserExists,
    #[error("{LONGEST_QUEUE} requests for this user are waiting; try again")]
    Busy,
    #[error("handle names no original of this user")]
    HandleNotFound,
    #[error(transparent)]
    Malformed(#[from] crate::formats::Malformed),
    #[error(transparent)]
    Prompt(#[from] crate::prompt::Error),
    #[error(transparent)]
    Journal(#[from] journal::Error),
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}
