//! The names and values that a request carries, however its body is encoded.

use serde::Deserializer;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use url::form_urlencoded;

use super::Outgoing;

pub type Field = (String, String);

/// Those of its query and its body.
pub fn all(request: &Outgoing) -> Vec<Field> {
    let mut fields: Vec<_> = request.url.query_pairs().into_owned().collect();
    fields.extend(json_leaves(&request.body).unwrap_or_else(|| of_form(request)));
    fields
}

/// Those of a body that is read as a form.
pub fn of_form(request: &Outgoing) -> Vec<Field> {
    match request.header("content-type").and_then(|kind| kind.split_once("boundary=")) {
        Some((_, boundary)) => {
            String::from_utf8_lossy(&request.body).split(&format!("--{boundary}")).filter_map(part).collect()
        }
        None => form_urlencoded::parse(&request.body).into_owned().collect(),
    }
}

/// One part of `multipart/form-data`, as browsers write it.
fn part(text: &str) -> Option<Field> {
    let (head, value) = text.split_once("\r\n\r\n")?;
    let name = head.split_once(" name=\"").and_then(|(_, rest)| rest.split('"').next());
    Some((name.unwrap_or_default().into(), value.trim_end().into()))
}

/// Every plain value in a JSON text, under its nearest key. A repeated key counts each time, as servers differ on it.
pub fn json_leaves(text: &[u8]) -> Option<Vec<Field>> {
    let mut found = Vec::new();
    let mut reader = serde_json::Deserializer::from_slice(text);
    Leaves { key: "", found: &mut found }.deserialize(&mut reader).ok()?;
    reader.end().ok().map(|()| found)
}

struct Leaves<'a> {
    key: &'a str,
    found: &'a mut Vec<Field>,
}

impl Leaves<'_> {
    fn add<E>(self, value: impl ToString) -> Result<(), E> {
        self.found.push((self.key.into(), value.to_string()));
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Leaves<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Leaves<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            members.next_value_seed(Leaves { key: &key, found: self.found })?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Leaves { key: self.key, found: self.found })?.is_some() {}
        Ok(())
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.add(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.add(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.add(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.add(value)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.add(value)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.add("null")
    }
}
