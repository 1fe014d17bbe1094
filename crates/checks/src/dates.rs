//! Reads a column of dates as pages write them.

pub const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// A longer text is a sentence with a date in it.
const LONGEST: usize = 40;

/// The year, the month and the day, which compare as dates do.
pub type Day = [usize; 3];

/// The runs of digits in a text.
pub fn parts(text: &str) -> Vec<usize> {
    text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
}

fn read(text: &str, is_month_first: bool) -> Option<Day> {
    let words = sitegauge_core::text::words(text);
    let named = words.iter().find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)));
    let day = match (named, &parts(text)[..]) {
        (Some(month), [day, year, ..]) => [*year, month + 1, *day],
        (None, [year @ 1000..=9999, month, day, ..]) => [*year, *month, *day],
        (None, [month, day, year, ..]) if is_month_first => [*year, *month, *day],
        (None, [day, month, year, ..]) => [*year, *month, *day],
        _ => return None,
    };
    (matches!(day, [1900..=2200, 1..=12, 1..=31]) && text.len() <= LONGEST).then_some(day)
}

/// Each way in which all of these texts can be read as dates: with the day first, and with the month first.
pub fn readings(column: &[&str]) -> Vec<Vec<Day>> {
    let read_all = |is_month_first| column.iter().map(|text| read(text, is_month_first)).collect();
    [false, true].into_iter().filter_map(read_all).collect()
}

/// Whether they are dates, in the order of their letters and in no order of time.
pub fn are_sorted_as_text(column: &[&str]) -> bool {
    let readings = readings(column);
    let is_by_text = column.is_sorted() || column.iter().rev().is_sorted();
    let is_by_time = |days: &Vec<Day>| days.is_sorted() || days.iter().rev().is_sorted();
    is_by_text && !readings.is_empty() && !readings.iter().any(is_by_time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_sorted_as_text_only_if_no_reading_puts_them_in_order() {
        for (column, is_as_text) in [
            (["1 Mar 2031", "12 Jan 2031", "3 Feb 2031"], true),
            (["Apr 2, 2031", "Feb 9, 2031", "Mar 1, 2031"], true),
            (["01/03/2031", "13/01/2031", "21/02/2031"], true),
            (["01/03/2031", "02/01/2031", "03/02/2031"], false),
            (["2031-01-13", "2031-02-21", "2031-03-01"], false),
            (["Beans", "Kale", "Peas"], false),
        ] {
            assert_eq!(are_sorted_as_text(&column), is_as_text, "{column:?}");
        }
    }
}
