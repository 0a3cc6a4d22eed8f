//! What a statement changes. These are pure functions on requests and entries.

pub(crate) mod clean;
pub(crate) mod cuts;
pub(crate) mod edits;
pub(crate) mod history;
mod importance;
pub(crate) mod mentions;
mod outline;
mod sameness;
mod statement;

pub(crate) use self::importance::{calibrated, states_own_name};
pub(crate) use self::outline::outline;
pub(crate) use self::sameness::same_text;
pub(crate) use self::statement::{Statement, remembered};
