//! One firing of one event.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::vendors::{GA4, GA4_FIELDS};

pub const UNDEFINED: &str = "undefined";

/// An event as a page sent it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fired {
    pub slide: String,
    pub kind: String,
    pub name: String,
    pub payload: Value,
    /// For a vendor's event, the parameters that the site gave it.
    pub parameters: Option<Value>,
    /// The vendor sends it by itself.
    pub automatic: bool,
    /// When it happened by its own account, in milliseconds since 1970.
    pub stamp: Option<f64>,
    /// It came after a router had shown another page.
    pub is_after_route: bool,
}

impl Fired {
    /// A vendor's event, whose slide is filled in with the page's route later.
    pub fn of_vendor(source: &str, name: &Value, parameters: Value, payload: &Value) -> Self {
        Self {
            kind: source.into(),
            name: field(name),
            parameters: Some(parameters),
            payload: payload.clone(),
            ..Self::default()
        }
    }

    /// Whether it carries this parameter with a value.
    pub fn carries(&self, name: &str) -> bool {
        let given = self.parameters.as_ref().unwrap_or(&self.payload);
        let prefixed = ["", "ep.", "epn."].map(|prefix| &given[format!("{prefix}{name}")]);
        let renamed = GA4_FIELDS.iter().filter(|(long, _)| self.kind == GA4 && *long == name);
        let mut values = prefixed.into_iter().chain(renamed.map(|(_, short)| &self.payload[short]));
        values.any(|value| !["", UNDEFINED].contains(&field(value).as_str()))
    }

    /// Whether a parameter was `undefined` in the page's script.
    pub fn has_undefined_parameter(&self) -> bool {
        self.parameters
            .iter()
            .filter_map(Value::as_object)
            .flat_map(|given| given.values())
            .any(|value| value == UNDEFINED)
    }
}

/// A field as text; empty when it is absent or null.
pub fn field(value: &Value) -> String {
    match value.get(crate::literal::CODE).unwrap_or(value) {
        Value::Null => String::new(),
        Value::String(text) => text.trim().nfc().collect(),
        other => other.to_string(),
    }
}
