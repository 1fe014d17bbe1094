use sitegauge_core::Confidence;
use whatlang::{Detector, Lang};

use super::aria::lists;
use super::languages::{declares_language, governed_text, primary_language};
use super::{WIDENED, html_root, judge_each};
use crate::prelude::*;

check! {
    /// Text is written in the language that its `lang` declares.
    ///
    /// A template's `lang="en"` left on a German page makes a screen reader unintelligible. The text must clearly be
    /// in another language, by its script, or by both its letter patterns and its commonest words. Code, and
    /// text too short or too mixed to tell, are not judged. A paragraph in another language must have its own `lang`.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p lang="en">Wir verleihen das Werkzeug für eine Woche, und die Werkstatt ist am Samstag
    /// geöffnet. Bitte bringen Sie es sauber zurück, damit auch die anderen es benutzen können.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p lang="de">Wir verleihen das Werkzeug für eine Woche, und die Werkstatt ist am Samstag
    /// geöffnet. Bitte bringen Sie es sauber zurück, damit auch die anderen es benutzen können.</p>
    /// ```
    "a11y.language-match",
    pillar: Pillar::Accessibility,
    wcag: &["3.1.1", "3.1.2"],
    act: &["ucwvc8", "off6ek"],
    fix: "Set `lang` to the language that the text is in, and give passages in other languages their own `lang`.",
}

/// Enough text to know its language.
const SAMPLE_BYTES: usize = 3000;
const SHORTEST_PASSAGE: usize = 30;
const MOST_PARAGRAPHS: usize = 150;

/// Languages that can be told apart, with their commonest words. Those without words are known by their script.
const LANGUAGES: [(&str, Lang, &str); 24] = [
    (
        "en",
        Lang::Eng,
        "the of and to in is that it for with as was on are be this by at from or an have has not but you we he they a into over our your will",
    ),
    (
        "de",
        Lang::Deu,
        "der die das und ist nicht ein eine zu den von mit sich des auf für im dem auch es wir sie ich in an er bei oder",
    ),
    (
        "nl",
        Lang::Nld,
        "de het een en van ik te dat die in is niet op zijn met voor hij zij aan ook als maar om er wij u of over naar",
    ),
    (
        "fr",
        Lang::Fra,
        "le la les de des du un une et est en que qui dans pour pas sur au aux avec ce il ils nous vous on par a à l d",
    ),
    ("es", Lang::Spa, "el la los las de del un una y es en que por para con no se su al lo como más a sus"),
    ("it", Lang::Ita, "il lo la i gli le di del della un una e è che per con non si in da sono al nel a l"),
    ("pt", Lang::Por, "o a os as de do da dos das um uma e é que para com não se em no na por ao mais"),
    ("da", Lang::Dan, "og i at det en den til er som på de med af for ikke der et har vi du jeg"),
    ("sv", Lang::Swe, "och i att det en den till är som på de med av för inte ett har vi du jag om"),
    ("pl", Lang::Pol, "i w na z się nie to że do jest o jak ale po co od dla są oraz przez a"),
    ("cs", Lang::Ces, "a v se na je že s z o do to pro ale jako k jsou nebo od po"),
    ("fi", Lang::Fin, "ja on ei se että oli hän mutta kun tai ovat myös joka sekä kanssa"),
    ("tr", Lang::Tur, "ve bir bu için ile de da çok daha olarak en gibi ama veya"),
    ("id", Lang::Ind, "yang dan di ini itu dengan untuk dari tidak ke pada kami anda adalah"),
    ("ru", Lang::Rus, ""),
    ("uk", Lang::Ukr, ""),
    ("el", Lang::Ell, ""),
    ("ar", Lang::Ara, ""),
    ("he", Lang::Heb, ""),
    ("hi", Lang::Hin, ""),
    ("th", Lang::Tha, ""),
    ("ko", Lang::Kor, ""),
    ("ja", Lang::Jpn, ""),
    ("zh", Lang::Cmn, ""),
];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let Some(root) = html_root(evidence)? else { return Ok(()) };
    let declaring = root.self_and_descendants().filter(|node| declares_language(*node));
    let readings = declaring.filter_map(|node| {
        let code = primary_language(node.attr("lang")?.trim())?;
        Some((node, written_in(&sample(node), &code)?, code))
    });
    judge_each(findings, readings, ("text", "in the declared language"), |(node, (found, language), code)| {
        let actual = format!("it declares \"{code}\", and reads as {}", language.eng_name());
        let finding = Observation::warn(actual).expected(format!("lang=\"{found}\"")).confidence(Confidence::Medium);
        (found != code).then(|| {
            if node == root {
                finding.act("ucwvc8").wcag("3.1.1")
            } else {
                finding.on(node).act("off6ek").wcag("3.1.2")
            }
        })
    });
    // Once the whole is wrong, so is each of its paragraphs.
    if findings.iter().any(|finding| finding.status().is_flagged()) {
        return Ok(());
    }
    let paragraphs =
        root.descendants().filter(|node| matches!(node.tag(), "p" | "blockquote" | "q") && !node.has_attr("lang"));
    for paragraph in paragraphs.filter(|node| node.descendants().all(|inner| inner.tag() != "p")).take(MOST_PARAGRAPHS)
    {
        let code = paragraph
            .ancestors()
            .find(|outer| declares_language(*outer))
            .and_then(|outer| primary_language(outer.attr("lang")?.trim()));
        let text = sample(paragraph);
        let reading = code.as_ref().filter(|_| text.len() >= SHORTEST_PASSAGE).and_then(|code| written_in(&text, code));
        if let Some((found, language)) = reading.filter(|reading| Some(reading.0) != code.as_deref()) {
            let finding = Observation::warn(format!("it reads as {}, and is not marked so", language.eng_name()));
            findings.add(finding.expected(format!("lang=\"{found}\"")).on(paragraph).wcag("3.1.2").since(WIDENED));
        }
    }
    Ok(())
}

fn sample(element: NodeRef<'_>) -> String {
    let is_prose = |node: NodeRef<'_>| {
        !node
            .ancestors()
            .any(|outer| matches!(outer.tag(), "code" | "pre" | "kbd" | "samp") || outer.attr_is("translate", "no"))
    };
    let mut text = if element.parent().is_none() { element.snapshot().title().to_owned() } else { String::new() };
    for (_, piece) in governed_text(element).filter(|(node, _)| is_prose(*node)) {
        text.extend([" ", &piece]);
        if text.len() > SAMPLE_BYTES {
            break;
        }
    }
    text
}

/// The language of a text that is declared to be in `code`, where that is clear.
fn written_in(text: &str, code: &str) -> Option<(&'static str, Lang)> {
    let &(code, declared, own_words) = LANGUAGES.iter().find(|language| language.0 == code)?;
    let lower = text.to_lowercase();
    let words: Vec<_> = lower.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let hits = |common: &str| words.iter().filter(|word| lists(common, word)).count();
    let script = whatlang::detect_script(text)?;
    if script != whatlang::Script::Latin {
        // Languages that share a script are too alike to tell apart here, and Japanese may be all Chinese characters.
        if script.langs().contains(&declared) || (matches!(code, "ja" | "ko") && script == whatlang::Script::Mandarin) {
            return Some((code, declared));
        }
        let found = whatlang::detect(text).filter(|found| found.is_reliable() && text.chars().count() >= 20)?;
        return LANGUAGES.iter().find(|language| language.1 == found.lang()).map(|language| (language.0, language.1));
    }
    let &(likeliest, language, common) =
        LANGUAGES.iter().max_by_key(|language| (hits(language.2), language.0 == code))?;
    let (theirs, own) = (hits(common), hits(own_words));
    // Running text is a fifth common words or more; names, menus and placeholder text are not.
    if theirs < 1 || theirs * 5 < words.len() {
        return None;
    }
    if likeliest == code {
        return Some((code, declared));
    }
    let by_letters = Detector::with_allowlist(vec![declared, language]).detect(text)?;
    (theirs >= 2 && theirs > own * 2 && by_letters.lang() == language).then_some((likeliest, language))
}
