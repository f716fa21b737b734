//! JSON on its way in: read one level at a time, with the path of each value at hand for an error.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::session::Node;

/// Names a field by its path, and never quotes its value.
#[derive(Debug, thiserror::Error)]
#[error("{path} {problem}")]
pub struct Malformed {
    pub path: String,
    pub problem: String,
}

pub type Read<T> = Result<T, Malformed>;

/// An object's fields, in their order.
pub struct Fields<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

#[derive(Clone)]
pub struct Value<'a> {
    pub json: &'a str,
    pub path: String,
}

impl<'a> Value<'a> {
    pub fn malformed(&self, problem: impl Into<String>) -> Malformed {
        Malformed { path: self.path.clone(), problem: problem.into() }
    }

    fn parse<T: Deserialize<'a>>(&self, expected: &str) -> Read<T> {
        serde_json::from_str(self.json).map_err(|error| {
            let place = format!("line {}, column {}", error.line(), error.column());
            self.malformed(if error.is_data() {
                format!("must be {expected}")
            } else {
                format!("is not JSON, by {place}")
            })
        })
    }

    pub fn is_string(&self) -> bool {
        self.json.starts_with('"')
    }

    pub fn is_array(&self) -> bool {
        self.json.starts_with('[')
    }

    pub fn string(&self) -> Read<String> {
        self.parse("a string")
    }

    pub fn object(&self) -> Read<Object<'a>> {
        let Fields(fields) = self.parse("an object")?;
        Ok(Object {
            value: self.clone(),
            fields: fields.into_iter().map(|(key, json)| (key, json.get(), None)).collect(),
        })
    }

    /// The JSON of each item of an array.
    pub fn items(&self) -> Read<Vec<&'a str>> {
        Ok(self.parse::<Vec<&RawValue>>("an array")?.into_iter().map(RawValue::get).collect())
    }

    pub fn objects(&self) -> Read<Vec<Object<'a>>> {
        let object = |(at, json)| Value { json, path: format!("{}[{at}]", self.path) }.object();
        self.items()?.into_iter().enumerate().map(object).collect()
    }

    fn foreign(&self) -> Malformed {
        self.malformed("belongs to another provider's format than the one named")
    }
}

/// An object whose fields are being replaced by holes.
#[derive(Clone)]
pub struct Object<'a> {
    pub value: Value<'a>,
    fields: Vec<(String, &'a str, Option<Node>)>,
}

impl<'a> Object<'a> {
    /// A null is as good as no field. Gemini's keys may be in snake case too.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        let (own, json, _) = self.fields.iter().find(|(own, json, _)| is_key(own, key) && *json != "null")?;
        Some(Value { json, path: format!("{}.{own}", self.value.path) })
    }

    pub fn need(&self, key: &str) -> Read<Value<'a>> {
        self.get(key)
            .ok_or_else(|| Malformed { path: format!("{}.{key}", self.value.path), problem: "is required".into() })
    }

    pub fn string(&self, key: &str) -> Read<String> {
        self.need(key)?.string()
    }

    /// Empty if there is none.
    pub fn optional(&self, key: &str) -> Read<String> {
        Ok(self.get(key).map(|value| value.string()).transpose()?.unwrap_or_default())
    }

    /// Fails if it has a field that only another provider's messages have.
    pub fn refuse(&self, keys: &[&str]) -> Read<()> {
        keys.iter().find_map(|key| self.get(key)).map_or(Ok(()), |value| Err(value.foreign()))
    }

    /// The same for the value of its `type`, which is returned.
    pub fn kind(&self, foreign: &[&str]) -> Read<String> {
        let value = self.need("type")?;
        Some(value.string()?).filter(|kind| !foreign.contains(&kind.as_str())).ok_or_else(|| value.foreign())
    }

    /// Does nothing where there is no such field.
    pub fn hole(&mut self, key: &str, node: Node) {
        if let Some((.., hole)) = self.fields.iter_mut().find(|(own, json, _)| is_key(own, key) && *json != "null") {
            *hole = Some(node);
        }
    }

    pub fn with_hole(mut self, key: &str, node: Node) -> Node {
        self.hole(key, node);
        self.node()
    }

    /// Keeps only these fields, each once.
    pub fn retain(&mut self, keys: &[&str]) {
        let mut wanted = keys.to_vec();
        self.fields.retain(|(own, json, _)| *json != "null" && wanted.extract_if(.., |key| key == own).count() > 0);
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.fields.iter().map(|(key, json, _)| (key.as_str(), *json))
    }

    pub fn node(self) -> Node {
        let field =
            |(key, json, hole): (String, &str, Option<Node>)| (key, hole.unwrap_or_else(|| Node::Json(json.into())));
        Node::Object(self.fields.into_iter().map(field).collect())
    }
}

fn is_key(own: &str, key: &str) -> bool {
    own == key || (key.contains(char::is_uppercase) && own.replace('_', "").eq_ignore_ascii_case(key))
}
