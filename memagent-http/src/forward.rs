//! Passes the memory routes of an agent-only process on to the memory API.

use axum::body::{Body, HttpBody};
use axum::extract::{OriginalUri, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use axum::response::{IntoResponse, Response};

use crate::auth::{END_USER, EPOCH};
use crate::client::unreachable;
use crate::error::{ApiError, ApiResult};
use crate::extract::malformed_id;
use crate::observe::REQUEST_ID;
use crate::place::{SCOPE, TIMEZONE};
use crate::state::{App, Backend};

const SENT: [HeaderName; 9] = [
    header::ACCEPT,
    header::AUTHORIZATION,
    header::CONTENT_LENGTH,
    header::CONTENT_TYPE,
    END_USER,
    EPOCH,
    REQUEST_ID,
    SCOPE,
    TIMEZONE,
];
const RETURNED: [HeaderName; 6] = [
    header::ALLOW,
    header::CONTENT_DISPOSITION,
    header::CONTENT_LENGTH,
    header::CONTENT_TYPE,
    header::RETRY_AFTER,
    header::WWW_AUTHENTICATE,
];

/// Streams a request to the memory API and its answer back. The memory API checks everything.
pub(crate) async fn forward(
    State(app): State<App>,
    OriginalUri(asked): OriginalUri,
    request: Request,
) -> ApiResult<Response> {
    let Backend::Remote(remote) = &app.backend else { return Err(ApiError::internal()) };
    let (parts, body) = request.into_parts();
    let mut url = remote.client.url(parts.uri.path());
    // An id with dots or backslashes would be resolved into some other path on that host.
    if !url.path().ends_with(parts.uri.path()) {
        return Err(malformed_id());
    }
    url.set_query(parts.uri.query());
    // A memory API that knows no scopes ignores the header and would erase all, but refuses this.
    if parts.method == Method::DELETE
        && parts.uri.path() == "/memories"
        && let Some(scope) = parts.headers.get(SCOPE)
        && url.query_pairs().all(|(name, _)| name != "scope")
    {
        url.query_pairs_mut().append_pair("scope", &String::from_utf8_lossy(scope.as_bytes()));
    }
    let mut request = remote.client.http().request(parts.method, url);
    request = request.headers(only(&SENT, &parts.headers));
    if !body.is_end_stream() {
        request = request.body(reqwest::Body::wrap_stream(body.into_data_stream()));
    }
    let reply = request.send().await.map_err(unreachable)?;
    let (status, mut headers) = (reply.status(), only(&RETURNED, reply.headers()));
    if let Some(link) = reply.headers().get(header::LINK).and_then(|l| rebased(l, asked.path())) {
        headers.insert(header::LINK, link);
    }
    Ok((status, headers, Body::from_stream(reply.bytes_stream())).into_response())
}

/// Points a link to the next page at this server, whose path prefix may differ.
fn rebased(link: &HeaderValue, path: &str) -> Option<HeaderValue> {
    let (_, rest) = link.to_str().ok()?.split_once('?')?;
    format!("<{path}?{rest}").try_into().ok()
}

fn only(names: &[HeaderName], headers: &HeaderMap) -> HeaderMap {
    let kept = headers.iter().filter(|(name, _)| names.contains(name));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}
