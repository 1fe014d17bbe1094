use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::words::VAGUE_PICTURE;

use super::naming::Names;
use super::semantics::{explicit_role, is_exposed, role};
use super::{WIDENED, judge_each, quoted};
use crate::prelude::*;

check! {
    /// Every picture has a text alternative, or is marked as decoration.
    ///
    /// This covers `img`, `role="img"`, SVG with a picture's role, and an `object` that shows a picture, a sound or a
    /// film. A file name fails, and a word such as "image" warns. Whether other words describe the picture takes a
    /// person to judge.
    ///
    /// Bad:
    ///
    /// ```html
    /// <img src="photo.png">
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <img src="photo.png" alt="A spade">
    /// ```
    "a11y.image-alt",
    needs: &[Need::Markup, Need::Access(AccessNeed::Tree)],
    severity: Severity::High,
    pillar: Pillar::Accessibility,
    wcag: &["1.1.1"],
    act: &["23a2a8", "7d6734", "8fc3b6"],
    personas: &[Persona::ScreenReaderUser],
    in_states: true,
    fix: "Say in `alt` what the picture conveys, or use `alt=\"\"` for decoration. Other elements take `aria-label`.",
}

const MEDIA_EXTENSIONS: &str = "png jpg jpeg gif webp avif svg bmp mp3 wav ogg m4a mp4 webm ogv mov";

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let names = Names::of(evidence)?;
    let pictures = evidence.markup()?.elements().filter_map(|node| Some((node, rule_for(node)?)));
    judge_each(
        findings,
        pictures.filter(|(node, _)| is_exposed(*node)),
        ("picture", "named or decorative"),
        |(node, rule)| {
            let name = names.get(node);
            let ending =
                name.rsplit_once('.').filter(|parts| !parts.0.trim().contains(' ')).map(|parts| parts.1.to_lowercase());
            let finding = match role(node) {
                "none" => return None,
                _ if name.is_empty() => {
                    Observation::fail("the picture has no text alternative").expected("a name, or alt=\"\"").act(rule)
                }
                _ if ending.is_some_and(|ending| super::aria::lists(MEDIA_EXTENSIONS, &ending)) => {
                    Observation::fail(format!("its text alternative is a file name, {}", quoted(&name)))
                        .cause("a file name stands for a picture")
                        .since(WIDENED)
                }
                _ if VAGUE_PICTURE.whole(&name).is_some() => {
                    Observation::warn(format!("{} describes nothing", quoted(&name)))
                        .cause("a text alternative describes nothing")
                        .since(WIDENED)
                }
                _ => return None,
            };
            Some(finding.on(node).basis(names.basis(node)))
        },
    );
    let is_bare_object = |node: &NodeRef<'_>| {
        node.tag() == "object"
            && node.has_attr("data")
            && !node.has_attr("role")
            && !shows_media(*node)
            && node.is_shown()
            && is_exposed(*node)
    };
    for object in evidence.markup()?.elements().filter(is_bare_object).filter(|node| names.get(*node).is_empty()) {
        findings.add(Observation::warn("the object has no text alternative").on(object).since(WIDENED));
    }
    Ok(())
}

/// The ACT rule that asks this element for a name, if it is a picture.
fn rule_for(node: NodeRef<'_>) -> Option<&'static str> {
    let is_svg = || {
        node.self_and_ancestors()
            .find(|outer| matches!(outer.tag(), "svg" | "foreignObject"))
            .is_some_and(|outer| outer.tag() == "svg")
    };
    match explicit_role(node) {
        Some("img" | "graphics-document" | "graphics-symbol") if is_svg() => Some("7d6734"),
        Some("img") => Some("23a2a8"),
        _ if node.tag() == "img" => Some("23a2a8"),
        None if node.tag() == "object" && shows_media(node) => Some("8fc3b6"),
        _ => None,
    }
}

fn shows_media(object: NodeRef<'_>) -> bool {
    let by_type = |kind: &str| {
        ["image/", "audio/", "video/"].iter().any(|family| kind.trim_start_matches("data:").starts_with(family))
    };
    let by_extension = |url: url::Url| {
        url.path().rsplit_once('.').is_some_and(|(_, end)| super::aria::lists(MEDIA_EXTENSIONS, &end.to_lowercase()))
    };
    let is_media = ["type", "data"].iter().any(|name| object.attr(name).is_some_and(by_type))
        || object.url_attr("data").is_some_and(by_extension);
    // When the file does not load, the element shows its content, or nothing.
    let falls_back =
        object.children().any(|child| child.has_box() && !child.is_document_root() && !child.rect().is_empty());
    is_media && !falls_back && !(object.has_box() && object.rect().is_empty())
}
