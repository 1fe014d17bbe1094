//! What stands in a site's markup and template files.

use serde::{Deserialize, Serialize};

use crate::Source;

/// The wording to look for, as regular expressions. Recording all of a site's text would be too much.
#[derive(Debug, Clone, Copy)]
pub struct SourceTerms {
    /// Found anywhere in a file.
    pub phrases: &'static str,
    /// The whole value of an `alt` attribute.
    pub alt_texts: &'static str,
    /// The whole text of a link or a button.
    pub labels: &'static str,
}

/// Something that was seen in a source file, and where.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SourcePattern {
    /// What was seen.
    #[serde(flatten)]
    pub fact: SourceFact,
    /// Where it stands; for what is counted, where it first stands.
    pub source: Source,
}

/// What was seen in a source file. Whether it is a fault is for a check to say.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "seen", rename_all = "kebab-case")]
pub enum SourceFact {
    /// One of [`SourceTerms::phrases`].
    Phrase {
        /// As it is written.
        text: String,
    },
    /// One of [`SourceTerms::alt_texts`].
    AltText {
        /// The whole attribute, as it is written.
        attribute: String,
    },
    /// One of [`SourceTerms::labels`].
    Label {
        /// In lower case.
        text: String,
        /// How many of the file's links and buttons have it.
        times: usize,
    },
    /// A `class` attribute of some length.
    ClassList {
        /// How many words it has.
        words: usize,
        /// It holds a template's expression, whose words are not all classes.
        has_expression: bool,
    },
    /// The file's `style` attributes.
    InlineStyles {
        /// How many there are.
        times: usize,
    },
    /// A `section` with the same tags and classes as an earlier one in the file.
    RepeatedSection {
        /// How many such sections come before it.
        earlier: usize,
        /// One of them has the very same content.
        is_copy: bool,
        /// The length of its content, in bytes.
        length: usize,
        /// How many elements it has, itself included.
        tags: usize,
        /// The `section` element has a class.
        has_class: bool,
    },
    /// A verdict, which is what the first release saved in place of facts.
    #[serde(untagged)]
    Judged {
        /// The fault, such as "placeholder text".
        kind: String,
        /// What shows it.
        excerpt: String,
    },
}

/// Where a framework says that an element was written.
#[derive(Debug, Clone)]
pub struct Mark {
    /// From the source root.
    pub file: String,
    /// Where in that file.
    pub place: MarkedLine,
}

/// One of the components with one name that a file has drawn.
#[derive(Debug, Clone, Deserialize)]
pub struct Instance {
    /// Such as `VSelect`.
    pub name: String,
    /// Its place among them, from 0.
    pub nth: usize,
    /// How many there are.
    pub count: usize,
}

/// How closely a framework names a tag's line.
#[derive(Debug, Clone)]
pub enum MarkedLine {
    /// Vue names no line, but may name the component of a package that the element is part of.
    Anywhere(Option<Instance>),
    /// The tag opens on this line.
    On(u32),
    /// Astro names the line on which the tag's content starts.
    OnOrBefore(u32),
}
