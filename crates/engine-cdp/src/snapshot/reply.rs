//! Lenient types for the browser's snapshot replies. The generated ones reject what current Chromium sends.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// An index into [`Captured::strings`]; negative for none.
pub type Text = i64;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Captured {
    pub documents: Vec<Document>,
    pub strings: Vec<String>,
}

impl Captured {
    pub fn text(&self, index: Text) -> &str {
        usize::try_from(index).ok().and_then(|index| self.strings.get(index)).map_or("", String::as_str)
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    #[serde(rename = "documentURL")]
    pub url: Text,
    #[serde(rename = "baseURL")]
    pub base: Text,
    pub title: Text,
    pub frame_id: Text,
    pub nodes: Nodes,
    pub layout: Boxes,
    pub text_boxes: Lines,
    pub scroll_offset_x: f64,
    pub scroll_offset_y: f64,
    pub content_width: f64,
    pub content_height: f64,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Nodes {
    pub parent_index: Vec<i64>,
    pub node_type: Vec<u8>,
    pub node_name: Vec<Text>,
    pub node_value: Vec<Text>,
    pub backend_node_id: Vec<i64>,
    pub attributes: Vec<Vec<Text>>,
    pub shadow_root_type: Sparse,
    pub text_value: Sparse,
    pub input_value: Sparse,
    pub content_document_index: Sparse,
    pub is_clickable: Sparse,
}

/// Values for the few nodes that have one, in order of node.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Sparse {
    pub index: Vec<usize>,
    pub value: Vec<i64>,
}

impl Sparse {
    pub fn by_node(&self) -> HashMap<usize, i64> {
        self.index.iter().copied().zip(self.value.iter().copied().chain(std::iter::repeat(0))).collect()
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Boxes {
    pub node_index: Vec<usize>,
    pub styles: Rows,
    pub bounds: Vec<[f64; 4]>,
    pub text: Vec<Text>,
    pub paint_orders: Vec<u32>,
}

/// Each box's computed styles. Few rows differ, so those are kept once as they are read.
#[derive(Default)]
pub struct Rows(pub Vec<Arc<[Text]>>);

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Rows {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("rows of computed styles")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<Self, A::Error> {
        let mut distinct: HashMap<Vec<Text>, Arc<[Text]>> = HashMap::new();
        while let Some(row) = rows.next_element()? {
            self.0.push(distinct.entry(row).or_insert_with_key(|row| row[..].into()).clone());
        }
        Ok(self)
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Lines {
    pub layout_index: Vec<usize>,
    pub bounds: Vec<[f64; 4]>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct FlatDom {
    pub nodes: Vec<DomNode>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct DomNode {
    pub node_id: i64,
    pub parent_id: i64,
    pub backend_node_id: i64,
    pub node_name: String,
    pub shadow_roots: Vec<DomNode>,
}
