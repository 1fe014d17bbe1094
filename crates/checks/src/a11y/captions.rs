use sitegauge_core::words::TRANSCRIPT;

use super::aria::lists;
use super::judge_each;
use crate::prelude::*;

check! {
    /// A video with sound has a captions track, and a sound has a transcript near it.
    ///
    /// Both are warnings: captions may be part of the picture, and a video may be silent. A muted video with no controls
    /// is not judged. A link to a sound file counts as a sound.
    ///
    /// Bad:
    ///
    /// ```html
    /// <audio controls src="tone.wav"></audio>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <audio controls src="tone.wav"></audio><a href="about.html">Transcript</a>
    /// ```
    "a11y.captions",
    wcag: &["1.2.1", "1.2.2"],
    in_states: true,
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Add a `track` of the kind `captions` to a video, and a transcript beside a sound.",
}

const SOUNDS: &str = "mp3 wav ogg oga m4a aac flac opus";
/// How far up from a sound its transcript is looked for.
const NEAR: usize = 3;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let has_source = |node: NodeRef<'_>| node.has_attr("src") || node.children().any(|child| child.tag() == "source");
    let is_heard = |node: &NodeRef<'_>| match node.tag() {
        "video" => node.is_rendered() && (node.has_attr("controls") || !node.has_attr("muted")) && has_source(*node),
        "audio" => (node.has_attr("controls") || node.has_attr("autoplay")) && has_source(*node),
        "a" => {
            node.is_rendered()
                && node.href().is_some_and(|url| lists(SOUNDS, url.path().rsplit('.').next().unwrap_or_default()))
        }
        _ => false,
    };
    judge_each(
        findings,
        evidence.markup()?.elements().filter(is_heard),
        ("recording", "with its words in writing"),
        |node| {
            let is_captions = |track: NodeRef<'_>| {
                track.tag() == "track" && matches!(track.attr("kind"), None | Some("captions" | "subtitles"))
            };
            let has_transcript = || {
                node.has_attr("aria-describedby")
                    || node.ancestors().take(NEAR).any(|outer| TRANSCRIPT.is_in(&outer.text()))
            };
            let finding = match node.tag() {
                _ if node.children().any(is_captions) => return None,
                "video" => Observation::warn("the video has no captions track").wcag("1.2.2"),
                _ if has_transcript() => return None,
                _ => Observation::warn("no transcript is near the sound").wcag("1.2.1"),
            };
            Some(finding.on(node))
        },
    );
    Ok(())
}
