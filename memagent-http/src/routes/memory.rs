//! One memory at a time.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use memagent_core::{Memory, MemoryApi, MemoryId, Outcome, Remembered, Version};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::{Call, Owner};
use crate::error::{ApiResult, Problem};
use crate::extract::{Id, Params};
use crate::openapi::schemas;
use crate::place::either;
use crate::state::App;
use crate::wire::{DeleteRequest, EditRequest, NoFields, Owned, RememberRequest};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::default()
        .routes(routes!(remember))
        .routes(routes!(get_memory, edit_memory, delete_memory))
        .routes(routes!(history))
        .routes(routes!(undo))
        .routes(routes!(split))
}

#[derive(Serialize)]
struct DuplicateReply {
    detail: &'static str,
    #[serde(flatten)]
    fact: Owned<Remembered>,
}

/// Store one fact
#[utoipa::path(post, path = "/memory", tag = "Memory", request_body = RememberRequest, responses(
    (status = 200, description = "The fact was created, or revised one.", body = schemas::Remembered),
    (status = 409, description = "It was known already.", body = schemas::Duplicate),
))]
async fn remember(
    State(app): State<App>,
    Call(memory, request, _share): Call<RememberRequest>,
) -> ApiResult<Response> {
    let fact = request.read(memory.timezone())?;
    let _ticket = app.load.writes.enter(memory.id()).await?;
    let remembered = memory.remember(fact).await?;
    let (outcome, fact) = (remembered.outcome, Owned::new(remembered, memory.id()));
    if outcome == Outcome::Duplicate {
        let duplicate = DuplicateReply { detail: "Duplicate memory exists", fact };
        return Ok((StatusCode::CONFLICT, Json(duplicate)).into_response());
    }
    Ok(Json(fact).into_response())
}

/// Read a memory
#[utoipa::path(get, path = "/memory/{id}", tag = "Memory", params(("id" = Uuid, Path)), responses(
    (status = 200, description = "The memory.", body = schemas::Memory),
    (status = 404, description = "The user has no such memory.", body = Problem),
))]
async fn get_memory(
    State(app): State<App>,
    Owner(memory): Owner,
    Id(id): Id<MemoryId>,
) -> ApiResult<Json<Owned<Memory>>> {
    let _ticket = app.load.reads.enter(memory.id()).await?;
    Ok(Json(Owned::new(memory.get(id).await?, memory.id())))
}

#[derive(Serialize, ToSchema)]
struct Edited {
    #[serde(flatten)]
    #[schema(value_type = schemas::Memory)]
    memory: Owned<Memory>,
    /// The text that the change replaced.
    replaced: Option<String>,
    /// How many secrets were removed from it.
    masked: usize,
}

/// Change a memory
#[utoipa::path(patch, path = "/memory/{id}", tag = "Memory", params(("id" = Uuid, Path)),
    request_body = EditRequest, responses(
    (status = 200, description = "The memory.", body = Edited),
    (status = 404, description = "The user has no such memory.", body = Problem),
    (status = 409, description = "The change contradicts what is stored.", body = Problem),
))]
async fn edit_memory(
    State(app): State<App>,
    id: ApiResult<Id<MemoryId>>,
    Call(memory, request, _share): Call<EditRequest>,
) -> ApiResult<Json<Edited>> {
    let (Id(id), edit) = (id?, request.read(memory.timezone())?);
    let _ticket = app.load.writes.enter(memory.id()).await?;
    let Remembered { memory: edited, replaced, masked, .. } = memory.revise(id, edit).await?;
    Ok(Json(Edited { memory: Owned::new(edited, memory.id()), replaced, masked }))
}

#[derive(Serialize, ToSchema)]
struct Deleted {
    #[schema(example = "deleted")]
    status: &'static str,
    #[schema(value_type = Uuid)]
    id: MemoryId,
    /// The messages behind every version of it.
    #[schema(value_type = Vec<Uuid>)]
    messages_deleted: Vec<MemoryId>,
    /// With `trim`, the messages that only lost its words.
    #[schema(value_type = Vec<Uuid>)]
    messages_trimmed: Vec<MemoryId>,
}

/// Erase a memory and the messages behind it
#[utoipa::path(delete, path = "/memory/{id}", tag = "Memory",
    params(("id" = Uuid, Path), DeleteRequest), responses(
    (status = 200, description = "It is erased.", body = Deleted),
    (status = 404, description = "The user has no such memory.", body = Problem),
))]
async fn delete_memory(
    State(app): State<App>,
    id: ApiResult<Id<MemoryId>>,
    params: ApiResult<Params<DeleteRequest>>,
    Call(memory, body, _share): Call<Option<DeleteRequest>>,
) -> ApiResult<Json<Deleted>> {
    let (Id(id), Params(params)) = (id?, params?);
    let trim = either("trim", params.trim, body.unwrap_or_default().trim)?.unwrap_or_default();
    let _ticket = app.load.writes.enter(memory.id()).await?;
    let memagent_core::Deleted { messages_deleted, messages_trimmed, .. } =
        if trim { memory.trim(id).await? } else { memory.delete(id).await? };
    Ok(Json(Deleted { status: "deleted", id, messages_deleted, messages_trimmed }))
}

/// List a memory's versions
#[utoipa::path(get, path = "/memory/{id}/history", tag = "Memory", params(("id" = Uuid, Path)), responses(
    (status = 200, description = "Oldest first, the current one included.", body = Vec<schemas::Version>),
    (status = 404, description = "The user has no such memory.", body = Problem),
))]
async fn history(
    State(app): State<App>,
    Owner(memory): Owner,
    Id(id): Id<MemoryId>,
) -> ApiResult<Json<Vec<Version>>> {
    let _ticket = app.load.reads.enter(memory.id()).await?;
    Ok(Json(memory.history(id).await?))
}

/// Go back to a memory's previous version
#[utoipa::path(post, path = "/memory/{id}/undo", tag = "Memory", params(("id" = Uuid, Path)), responses(
    (status = 200, description = "The memory.", body = schemas::Memory),
    (status = 404, description = "The user has no such memory.", body = Problem),
    (status = 409, description = "There is nothing to undo.", body = Problem),
))]
async fn undo(
    State(app): State<App>,
    id: ApiResult<Id<MemoryId>>,
    Call(memory, _, _share): Call<NoFields>,
) -> ApiResult<Json<Owned<Memory>>> {
    let Id(id) = id?;
    let _ticket = app.load.writes.enter(memory.id()).await?;
    Ok(Json(Owned::new(memory.undo(id).await?, memory.id())))
}

#[derive(Serialize, ToSchema)]
struct Split {
    #[serde(flatten)]
    #[schema(value_type = schemas::Memory)]
    current: Owned<Memory>,
    /// The previous version, which is now a fact of its own.
    #[schema(value_type = schemas::Memory)]
    earlier: Owned<Memory>,
}

/// Keep both a fact and the version that it replaced
///
/// The two never revise each other again.
#[utoipa::path(post, path = "/memory/{id}/split", tag = "Memory", params(("id" = Uuid, Path)), responses(
    (status = 200, description = "The fact, which keeps its id, and the other.", body = Split),
    (status = 404, description = "The user has no such memory.", body = Problem),
    (status = 409, description = "It has no previous version.", body = Problem),
))]
async fn split(
    State(app): State<App>,
    id: ApiResult<Id<MemoryId>>,
    Call(memory, _, _share): Call<NoFields>,
) -> ApiResult<Json<Split>> {
    let Id(id) = id?;
    let _ticket = app.load.writes.enter(memory.id()).await?;
    let memagent_core::Split { current, earlier, .. } = memory.split(id).await?;
    let [current, earlier] = [current, earlier].map(|fact| Owned::new(fact, memory.id()));
    Ok(Json(Split { current, earlier }))
}
