//! The inspector: a page that calls the API like any other client. Its files hold no data.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};

/// Users' text is only ever set as text. This is the second line of defence, and keeps other sites from framing it.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! file {
    ($name:literal, $media_type:literal) => {
        ($name, concat!("text/", $media_type, "; charset=utf-8"), include_str!(concat!("inspector/", $name)))
    };
}

const FILES: &[(&str, &str, &str)] = &[
    file!("index.html", "html"),
    file!("style.css", "css"),
    file!("views.css", "css"),
    file!("charts.css", "css"),
    file!("api.js", "javascript"),
    file!("app.js", "javascript"),
    file!("charts.js", "javascript"),
    file!("dom.js", "javascript"),
    file!("facts.js", "javascript"),
    file!("graph.js", "javascript"),
    file!("layout.js", "javascript"),
    file!("messages.js", "javascript"),
    file!("names.js", "javascript"),
    file!("output.js", "javascript"),
    file!("prompt.js", "javascript"),
    file!("query.js", "javascript"),
    file!("route.js", "javascript"),
    file!("sidebar.js", "javascript"),
    file!("summaries.js", "javascript"),
    file!("turns.js", "javascript"),
    file!("words.js", "javascript"),
];

pub fn at(path: &str) -> Option<Response> {
    let name = Some(path.strip_prefix('/')?).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let &(_, media_type, content) = FILES.iter().find(|(own, ..)| *own == name)?;
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Some((headers, content).into_response())
}
