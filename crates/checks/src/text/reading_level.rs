use sitegauge_core::Confidence;

use super::blocks::{Block, blocks};
use crate::prelude::*;

check! {
    /// English prose reads at Flesch–Kincaid grade 10 or below.
    ///
    /// The grade rises with the length of sentences and of words. Only sentences count: headings, controls, code,
    /// navigation and footers do not. A page with under 10 words of prose, or in another language, is skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p>Horticultural equipment necessitates comprehensive decontamination immediately
    /// preceding its reintroduction into institutional circulation.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p>Please clean each tool before you bring it back to the shed.</p>
    /// ```
    "text.reading-level",
    pillar: Pillar::Typography,
    personas: &[Persona::FirstTimeVisitor, Persona::NonNativeEnglish],
    fix: "Split long sentences, and prefer short, everyday words.",
}

const HIGHEST_GRADE: f64 = 10.0;
const LEAST_WORDS: usize = 10;
/// The formula was fitted to samples of about this many words.
const FULL_SAMPLE: usize = 100;
const COMMON_ENGLISH: [&str; 14] =
    ["the", "and", "of", "to", "with", "you", "your", "that", "this", "are", "our", "it", "from", "will"];
const ABBREVIATIONS: [&str; 9] = ["e.g", "i.e", "mr", "mrs", "ms", "dr", "vs", "st", "approx"];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let mut prose = blocks(evidence.markup()?);
    prose.retain(|block| is_sentence(block) && block.is_prose());
    let all_words: usize = prose.iter().map(|block| block.words).sum();
    prose.retain(|block| block.setting.language.trim().is_empty() || says_english(block));
    let mut counts = Counts::default();
    prose.iter().for_each(|block| counts.add(&block.text));
    findings.add(if all_words < LEAST_WORDS {
        Observation::skip("the page has under 10 words of prose")
    } else if counts.words < LEAST_WORDS || !is_english(&prose) {
        Observation::skip("the text is not English, which is all that the formula fits")
    } else {
        graded(&counts)
    });
    Ok(())
}

fn graded(counts: &Counts) -> Observation {
    let (grade, pace) = ((counts.grade() * 10.0).round() / 10.0, counts.words / counts.sentences);
    let status = if grade > HIGHEST_GRADE { Status::Warn } else { Status::Pass };
    Observation::new(status, format!("grade {grade}, with {pace} words a sentence"))
        .expected("grade 10 or below")
        .cause("prose above grade 10")
        .confidence(if counts.words < FULL_SAMPLE { Confidence::Low } else { Confidence::Medium })
        .measured("grade", grade)
        .measured("words", counts.words)
}

fn is_sentence(block: &Block<'_>) -> bool {
    block.words >= 8 || (block.words >= 2 && block.text.split_whitespace().next_back().is_some_and(ends_sentence))
}

fn says_english(block: &Block<'_>) -> bool {
    block.setting.language.trim().split(['-', '_']).next().is_some_and(|code| code.eq_ignore_ascii_case("en"))
}

/// Templates say `lang="en"` whatever is written in them, so the words have a say.
fn is_english(prose: &[Block<'_>]) -> bool {
    let sample: Vec<_> = prose.iter().flat_map(|block| block.text.split_whitespace()).take(300).collect();
    let common = sample.iter().filter(|word| COMMON_ENGLISH.contains(&word.to_lowercase().as_str())).count();
    common * 10 >= sample.len()
        || whatlang::detect(&sample.join(" ")).is_some_and(|guess| {
            let is_doubtful = !guess.is_reliable() && common > 0;
            guess.lang() == whatlang::Lang::Eng || (is_doubtful && prose.iter().any(says_english))
        })
}

#[derive(Default)]
struct Counts {
    sentences: usize,
    words: usize,
    syllables: usize,
}

impl Counts {
    /// The end of a block ends a sentence too.
    fn add(&mut self, block: &str) {
        let mut is_open = false;
        for word in block.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)) {
            self.words += 1;
            self.syllables += word.split(['-', '–', '—']).map(syllables).max().unwrap_or(1);
            is_open = !ends_sentence(word);
            self.sentences += usize::from(!is_open);
        }
        self.sentences += usize::from(is_open);
    }

    fn grade(&self) -> f64 {
        let words = self.words as f64;
        (0.39 * words / self.sentences as f64 + 11.8 * self.syllables as f64 / words - 15.59).max(0.0)
    }
}

fn ends_sentence(word: &str) -> bool {
    let word = word.trim_end_matches(['"', '\'', ')', '”', '’']);
    let stem = word.trim_matches(|letter: char| !letter.is_alphanumeric());
    word.ends_with(['.', '!', '?', '。']) && !ABBREVIATIONS.iter().any(|short| stem.eq_ignore_ascii_case(short))
}

/// Groups of vowels, less the silent endings. A number, an address or an identifier counts as one.
fn syllables(word: &str) -> usize {
    let word = word.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase();
    if word.contains(|letter: char| !letter.is_alphabetic() && !matches!(letter, '\'' | '’')) {
        return 1;
    }
    let is_vowel = |letter: char| "aeiouy".contains(letter);
    let groups = word.split(|letter| !is_vowel(letter)).filter(|group| !group.is_empty()).count();
    let is_silent = |ending: &str, sounded_after: &[&str]| {
        word.strip_suffix(ending).is_some_and(|stem| {
            let is_syllabic_l = stem.strip_suffix('l').is_some_and(|rest| !rest.ends_with(|c| is_vowel(c) || c == 'l'));
            !stem.ends_with(is_vowel) && !is_syllabic_l && !sounded_after.iter().any(|end| stem.ends_with(end))
        })
    };
    let silent =
        is_silent("e", &[]) || is_silent("ed", &["t", "d"]) || is_silent("es", &["s", "x", "z", "c", "g", "ch", "sh"]);
    groups.saturating_sub(usize::from(silent)).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{page, statuses};

    fn status(language: &str, text: &str) -> Status {
        statuses(&Rule, &page(&format!("<html lang='{language}'><p>{text}</p>")))[0]
    }

    #[test]
    fn syllables_follow_the_spoken_word() {
        let words = ["the", "bike", "bikes", "fixed", "wanted", "table", "prices", "called", "operation", "a_b.c"];
        assert_eq!(words.map(syllables), [1, 1, 1, 1, 2, 2, 2, 1, 4, 1]);
    }

    #[test]
    fn plain_prose_passes_and_dense_prose_warns() {
        assert_eq!(status("en-GB", "Bring your bike to us. We will fix it the same day."), Status::Pass);
        let dense = "Organisational complexity necessitates comprehensive evaluation of interdependent operational \
                     methodologies throughout the implementation period.";
        assert_eq!([status("en", dense), status("", dense)], [Status::Warn; 2]);
    }

    #[test]
    fn other_languages_and_short_texts_are_skipped() {
        let german = "Unsere Werkstatt repariert Fahrräder jeden Alters und verkauft die passenden Ersatzteile dazu.";
        assert_eq!([status("de", german), status("en", german), status("en", "We fix bikes.")], [Status::Skip; 3]);
    }
}
