//! JSON on its way out. What came in as JSON is passed on as its own text, so numbers and key order survive.

use std::{borrow::Cow, fmt};

use serde_json::value::RawValue;

use super::{reading::Fields, without_lone_surrogates};

#[derive(Clone, Debug)]
pub enum Json<'a> {
    Raw(Cow<'a, str>),
    Text(Cow<'a, str>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
    Array(Vec<Json<'a>>),
}

/// An object from `"key": value` pairs.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::formats::json::Json::Object(vec![$(($key.into(), $value.into())),*])
    };
}
pub(super) use object;

impl<'a> Json<'a> {
    pub fn raw(json: &'a str) -> Self {
        Self::Raw(json.into())
    }

    /// `text` itself if it is a JSON object, and otherwise an object that holds it under `key`.
    pub fn as_object(text: &'a str, key: &'static str) -> Self {
        match serde_json::from_str::<&RawValue>(text) {
            Ok(json) if json.get().starts_with('{') => Self::Raw(without_lone_surrogates(json.get())),
            _ if text.trim().is_empty() => Self::Object(Vec::new()),
            _ => Self::Object(vec![(key.into(), text.into())]),
        }
    }

    /// Makes the fields of a raw object reachable.
    pub fn open(&mut self) -> &mut Self {
        if let Self::Raw(Cow::Borrowed(json)) = *self
            && let Ok(Fields(fields)) = serde_json::from_str(json)
        {
            *self = Self::Object(fields.into_iter().map(|(key, value)| (key.into(), Self::raw(value.get()))).collect());
        }
        self
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(fields) = self else { return None };
        fields.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Object(fields) = self.open() else { return None };
        fields.iter_mut().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn set(&mut self, key: &'static str, value: impl Into<Self>) {
        if let Some(own) = self.get_mut(key) {
            *own = value.into();
        } else if let Self::Object(fields) = self {
            fields.push((key.into(), value.into()));
        }
    }

    pub fn remove(&mut self, key: &str) {
        if let Self::Object(fields) = self.open() {
            fields.retain(|(own, _)| own != key);
        }
    }

    pub fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(text.as_ref().into()),
            Self::Raw(json) => serde_json::from_str::<String>(json).ok().map(Cow::Owned),
            _ => None,
        }
    }

    pub fn has(&self, key: &str, text: &str) -> bool {
        self.get(key).and_then(Self::text).is_some_and(|own| own == text)
    }

    pub fn into_items(self) -> Vec<Self> {
        if let Self::Array(items) = self { items } else { vec![self] }
    }

    fn write(&self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        match self {
            Self::Raw(json) => out.extend_from_slice(json.as_bytes()),
            Self::Text(text) => serde_json::to_writer(&mut *out, text)?,
            Self::Object(fields) => {
                out.push(b'{');
                for (at, (key, value)) in fields.iter().enumerate() {
                    out.extend((at > 0).then_some(b','));
                    serde_json::to_writer(&mut *out, key)?;
                    out.push(b':');
                    value.write(out)?;
                }
                out.push(b'}');
            }
            Self::Array(items) => {
                out.push(b'[');
                for (at, item) in items.iter().enumerate() {
                    out.extend((at > 0).then_some(b','));
                    item.write(out)?;
                }
                out.push(b']');
            }
        }
        Ok(())
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = Vec::new();
        self.write(&mut bytes).map_err(|_| fmt::Error)?;
        f.write_str(std::str::from_utf8(&bytes).map_err(|_| fmt::Error)?)
    }
}

impl<'a> From<&'a str> for Json<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<Cow<'a, str>> for Json<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self::Text(text)
    }
}

impl From<String> for Json<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<Vec<Json<'a>>> for Json<'a> {
    fn from(items: Vec<Self>) -> Self {
        Self::Array(items)
    }
}
