use std::collections::BTreeMap;

use sitegauge_core::Confidence;

use super::listing::{MOST_LISTED, unlisted};
use crate::prelude::*;

check! {
    /// The site's source shows no sign of unfinished or pasted work.
    ///
    /// With `--root`, markup and template files are searched for placeholder text, stock alt text such as "image", one
    /// generic label on four buttons of a file, pasted sections, lists of over 20 classes, and over 20 inline styles in
    /// a file. Findings give the file and line, and come with a run's first page. Hidden and git-ignored files,
    /// `node_modules`, `vendor` and files over 512 KiB are left out.
    "design.source",
    needs: &[Need::SourceFiles],
    pillar: Pillar::Hierarchy,
    fix: "Write the real content, and move what is repeated into a component or a class.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    evidence.source_patterns.get()?.iter().for_each(|pattern| kinds.entry(&pattern.kind).or_default().push(pattern));
    findings.extend(kinds.is_empty().then(|| Observation::pass("the source has none of the patterns")));
    for (kind, patterns) in kinds {
        for in_file in patterns[..patterns.len().min(MOST_LISTED)].chunk_by(|a, b| a.source.file == b.source.file) {
            findings.extend(in_file.iter().enumerate().map(|(nth, pattern)| {
                Observation::warn(format!("{kind}: {}", pattern.excerpt))
                    .cause(kind)
                    .subject(format!("{kind} {} {nth}", pattern.source.file))
                    .source(pattern.source.clone())
                    .confidence(Confidence::Low)
            }));
        }
        findings.extend(
            (patterns.len() > MOST_LISTED).then(|| unlisted(patterns.len()).subject(kind).measured("kind", &**kind)),
        );
    }
    Ok(())
}
