//! Parts in a prompt: as they came in their own format, images and files converted for another, and the rest left out.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, value::RawValue};
use strum::IntoEnumIterator;

use super::json::Json;
use crate::session::{Body, Format, Part, PartKind};

/// The media type of a part whose data is a URL.
const URL: &str = "text/uri-list";
pub const PDF: &str = "application/pdf";

/// The media type of a part whose data is a block of a provider's JSON.
pub fn type_of(format: Format) -> &'static str {
    match format {
        Format::OpenAiChat => "application/vnd.openai.chat+json",
        Format::OpenAiResponses => "application/vnd.openai.responses+json",
        Format::Anthropic => "application/vnd.anthropic+json",
        Format::Gemini => "application/vnd.gemini+json",
    }
}

pub fn own(format: Format, part: &Part) -> Option<Json<'_>> {
    let json = (part.media_type == type_of(format)).then(|| serde_json::from_slice::<&RawValue>(&part.data).ok())??;
    Some(Json::raw(json.get()))
}

pub fn own_thinking(format: Format, body: &Body) -> impl Iterator<Item = Json<'_>> {
    body.parts.iter().filter(|part| part.kind == PartKind::Thinking).filter_map(move |part| own(format, part))
}

/// The parts other than thinking. `convert` gives nothing for what cannot be sent here, and `text` then marks the gap.
pub fn blocks<'a>(
    format: Format,
    body: &'a Body,
    convert: impl Fn(Media) -> Option<Json<'a>>,
    text: impl Fn(Json<'a>) -> Json<'a>,
) -> impl Iterator<Item = Json<'a>> {
    body.parts.iter().filter_map(move |part| match part.kind {
        PartKind::Thinking => None,
        PartKind::Provider => own(format, part),
        PartKind::Image | PartKind::File => {
            Some(own(format, part).or_else(|| convert(Media::of(part)?)).unwrap_or_else(|| text(gap(part).into())))
        }
    })
}

/// For a place that takes only text: a mark for each image and file.
pub fn gaps(body: &Body) -> impl Iterator<Item = String> {
    body.parts.iter().filter(|part| matches!(part.kind, PartKind::Image | PartKind::File)).map(gap)
}

fn gap(part: &Part) -> String {
    format!("[{} omitted; the stored message is intact]", part.kind.label())
}

/// OpenAI's content: a string if there is only text, and otherwise blocks.
pub fn content<'a>(text: Cow<'a, str>, mut parts: Vec<Json<'a>>, text_block: fn(Json) -> Json) -> Json<'a> {
    if parts.is_empty() {
        return text.into();
    }
    if !text.is_empty() {
        parts.insert(0, text_block(text.into()));
    }
    parts.into()
}

/// Whether two parts are known to show different things, in whichever formats they came.
pub fn is_other_media(a: &Part, b: &Part) -> bool {
    match (a.data != b.data).then(|| [a, b].map(Media::of)) {
        Some([Some(a), Some(b)]) => a.source != b.source,
        Some([None, None]) => a.media_type == b.media_type,
        _ => false,
    }
}

pub struct Media {
    pub is_image: bool,
    /// Empty if only a URL is known.
    pub mime: String,
    pub source: Source,
}

#[derive(PartialEq)]
pub enum Source {
    Base64(String),
    Url(String),
}

impl Media {
    /// Nothing for a file that is stored with its provider.
    fn of(part: &Part) -> Option<Self> {
        let (mime, source) = if part.media_type == URL {
            at_url(std::str::from_utf8(&part.data).ok()?.trim())?
        } else if Format::iter().any(|format| part.media_type == type_of(format)) {
            in_block(&serde_json::from_slice(&part.data).ok()?)?
        } else {
            (part.media_type.clone(), Source::Base64(BASE64_STANDARD.encode(&part.data)))
        };
        Some(Self { is_image: part.kind == PartKind::Image, mime, source })
    }

    /// An image of a type that OpenAI and Anthropic read.
    pub fn is_common_image(&self) -> bool {
        self.is_image && ["", "image/png", "image/jpeg", "image/gif", "image/webp"].contains(&self.mime.as_str())
    }

    pub fn into_url(self) -> String {
        match self.source {
            Source::Base64(data) => format!("data:{};base64,{data}", self.mime),
            Source::Url(url) => url,
        }
    }
}

/// The media type, if the URL tells it, and the source.
fn at_url(url: &str) -> Option<(String, Source)> {
    match url.strip_prefix("data:") {
        Some(rest) => rest.split_once(";base64,").map(|(mime, data)| (mime.into(), Source::Base64(data.into()))),
        None => url.starts_with("http").then(|| (String::new(), Source::Url(url.into()))),
    }
}

/// The same for a block of any provider's.
fn in_block(block: &Value) -> Option<(String, Source)> {
    let first = |paths: &[&str]| paths.iter().find_map(|path| block.pointer(path)?.as_str());
    let anthropics = first(&["/source/data"]).filter(|_| first(&["/source/type"]) == Some("base64"));
    if let Some(data) = first(&["/inlineData/data", "/inline_data/data"]).or(anthropics) {
        let mimes = ["/source/media_type", "/inlineData/mimeType", "/inlineData/mime_type", "/inline_data/mime_type"];
        // Gemini's SDK writes the alphabet for URLs, which the others refuse.
        return Some((first(&mimes)?.into(), Source::Base64(data.replace('-', "+").replace('_', "/"))));
    }
    let urls = ["/image_url/url", "/image_url", "/file/file_data", "/file_data", "/file_url", "/source/url"];
    let googles = first(&["/fileData/fileUri", "/file_data/file_uri"]).filter(|uri| !uri.contains(".googleapis.com/"));
    at_url(first(&urls).or(googles)?)
}
