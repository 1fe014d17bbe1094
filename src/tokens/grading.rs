//! Grades folders of token files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sitegauge_core::sheet::{self, Row};
use sitegauge_tokens::{Grades, MethodGrade, Rating, TokenSet};

use crate::{Error, read_text};

/// Reads a token file: plain JSON such as `{"accent": "#0f766e"}`, a sitegauge report, or DTCG.
pub fn read_tokens(file: impl AsRef<Path>) -> Result<TokenSet, Error> {
    TokenSet::parse(&read_text(&file)?).map_err(|cause| Error::Input(format!("{}: {cause}", file.as_ref().display())))
}

/// Grades any extractor. Each folder holds one token file a site, such as `shop.json`.
#[derive(Debug, Clone)]
pub struct Grading {
    truth: PathBuf,
    claims: PathBuf,
    baseline: Option<PathBuf>,
    ratings: Option<PathBuf>,
}

impl Grading {
    /// Takes two folders with a token file for each site: the true tokens, and those that a method claims.
    pub fn new(truth: impl Into<PathBuf>, claims: impl Into<PathBuf>) -> Self {
        Self { truth: truth.into(), claims: claims.into(), baseline: None, ratings: None }
    }

    /// Another method's files, to compare with.
    pub fn baseline(self, folder: impl Into<PathBuf>) -> Self {
        Self { baseline: Some(folder.into()), ..self }
    }

    /// A CSV file with the columns `site`, `method`, `reasons` and `resemblance`.
    ///
    /// A method is `claims`, `baseline` or the name of its folder.
    pub fn ratings(self, file: impl Into<PathBuf>) -> Self {
        Self { ratings: Some(file.into()), ..self }
    }

    /// Reads the files and grades them. It opens no page.
    pub fn run(self) -> Result<Grades, Error> {
        let truth = read_folder(&self.truth)?;
        if truth.values().all(TokenSet::is_empty) {
            return Err(Error::Input(format!("no file in {} has a token to grade against", self.truth.display())));
        }
        let mut warnings = Vec::new();
        let [claimed, of_baseline] = match &self.ratings {
            Some(file) => self
                .read_ratings(&read_text(file)?, &truth, &mut warnings)
                .map_err(|cause| Error::Input(format!("{}: {cause}", file.display())))?,
            None => Default::default(),
        };
        let grade = |folder: &Path, ratings: &[Rating]| {
            let claims = read_folder(folder)?;
            match truth.keys().next().filter(|_| !truth.keys().any(|site| claims.contains_key(site))) {
                Some(site) => Err(Error::Input(format!(
                    "no file in {} is named as a true one, such as {site}.json",
                    folder.display()
                ))),
                None => Ok(MethodGrade::new(method_of(folder), &truth, &claims, ratings)),
            }
        };
        let baseline = self.baseline.as_deref().map(|folder| grade(folder, &of_baseline)).transpose()?;
        let mut grades = Grades::new(grade(&self.claims, &claimed)?, baseline);
        grades.warnings = warnings;
        Ok(grades)
    }

    /// The ratings of the claims, and those of the baseline. Rows of other methods are left out, with a warning.
    fn read_ratings(
        &self,
        text: &str,
        truth: &BTreeMap<String, TokenSet>,
        warnings: &mut Vec<String>,
    ) -> Result<[Vec<Rating>; 2], String> {
        let (mut claimed, mut of_baseline) = (Vec::new(), Vec::new());
        for Row { line, cells: [site, method, reasons, resemblance] } in
            sheet::read(text, ["site", "method", "reasons", "resemblance"])?
        {
            let score = |cell: &str| match cell.replace(',', ".").parse() {
                _ if cell.is_empty() => Ok(None),
                Ok(score @ 1.0..=5.0) => Ok(Some(score)),
                _ => Err(format!("line {line} has the rating '{cell}'; give a number from 1 to 5")),
            };
            let rating =
                Rating { site: site.to_lowercase(), reasons: score(&reasons)?, resemblance: score(&resemblance)? };
            if !truth.contains_key(&rating.site) {
                return Err(format!("line {line} rates '{site}', which has no file in {}", self.truth.display()));
            }
            let is = |role: &str, folder: &Path| {
                [role, &method_of(folder)].iter().any(|name| name.eq_ignore_ascii_case(&method))
            };
            if is("claims", &self.claims) {
                claimed.push(rating);
            } else if self.baseline.as_ref().is_some_and(|folder| is("baseline", folder)) {
                of_baseline.push(rating);
            } else {
                let warning =
                    format!("the ratings of '{method}' are left out: that is neither the claims nor the baseline");
                warnings.extend(Some(warning).filter(|warning| !warnings.contains(warning)));
            }
        }
        match claimed.is_empty() {
            true => Err(format!("no row has the method '{}' or 'claims'", method_of(&self.claims))),
            false => Ok([claimed, of_baseline]),
        }
    }
}

fn method_of(folder: &Path) -> String {
    folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned()
}

/// A folder's token files by site.
fn read_folder(folder: &Path) -> Result<BTreeMap<String, TokenSet>, Error> {
    let mut sites = BTreeMap::new();
    for entry in folder.read_dir().map_err(Error::file("read the folder", folder))? {
        let entry = entry.map_err(Error::file("read the folder", folder))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let site = [".tokens.json", ".json", ".tokens"].iter().find_map(|ending| name.strip_suffix(ending));
        if let Some(site) = site.filter(|site| !site.starts_with('.'))
            && sites.insert(site.to_owned(), read_tokens(entry.path())?).is_some()
        {
            return Err(Error::Input(format!("{} has two files for '{site}'; keep one", folder.display())));
        }
    }
    Ok(sites)
}
