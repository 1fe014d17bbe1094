//! Reads a text with its escapes undone. Encoders differ in what they escape, so not all spellings can be listed.

use std::ops::Range;

/// An address in a parameter of an address in JSON has this many.
const MOST_LAYERS: usize = 3;
const ENTITIES: [(&str, char); 5] = [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\'')];
/// `&#x10ffff;` is this long.
const LONGEST_ENTITY: usize = 10;

/// Reads the escape at the start of a text, and gives its character and its length.
type Reader = fn(&str) -> Option<(char, usize)>;
const READERS: [(char, Reader); 3] = [('%', percent), ('\\', backslash), ('&', entity)];

/// The places that `find` gives in a text as it is, and under each layer of escapes.
pub fn find_under(text: &str, find: &dyn Fn(&str) -> Vec<Range<usize>>) -> Vec<Range<usize>> {
    find_within(text, MOST_LAYERS, find)
}

fn find_within(text: &str, layers: usize, find: &dyn Fn(&str) -> Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut places = find(text);
    for (_, read) in READERS.iter().filter(|(mark, _)| layers > 0 && text.contains(*mark)) {
        let (plain, origins) = unescape(text, *read);
        if plain.len() < text.len() {
            let inner = find_within(&plain, layers - 1, find);
            places.extend(inner.into_iter().map(|place| origins[place.start]..origins[place.end]));
        }
    }
    places
}

/// The plain text, and where in the escaped one each of its bytes and its end lie.
fn unescape(text: &str, read: Reader) -> (String, Vec<usize>) {
    let mut plain = String::new();
    let mut origins = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let (letter, length) = read(&text[at..]).unwrap_or((first, first.len_utf8()));
        plain.push(letter);
        origins.resize(plain.len(), at);
        at += length;
    }
    origins.push(at);
    (plain, origins)
}

/// `%26`, `%C3%A9`, or `%E9` as `escape` writes it.
fn percent(text: &str) -> Option<(char, usize)> {
    let byte = |place: usize| u8::try_from(hex(text.get(place * 3..place * 3 + 3)?.strip_prefix('%')?)?).ok();
    let first = byte(0)?;
    let bytes: Vec<u8> = (0..4).map_while(byte).collect();
    let letter = bytes.utf8_chunks().next()?.valid().chars().next();
    Some(letter.map_or((char::from(first), 3), |letter| (letter, letter.len_utf8() * 3)))
}

/// `\/`, `\n`, `\x26`, `\u0026` or a surrogate pair.
fn backslash(text: &str) -> Option<(char, usize)> {
    let letter = match text.strip_prefix('\\')?.chars().next()? {
        'u' => {
            let unit =
                |place: usize| u16::try_from(hex(text.get(place * 6..place * 6 + 6)?.strip_prefix("\\u")?)?).ok();
            let letter = char::decode_utf16((0..2).map_while(unit)).next()?.ok()?;
            return Some((letter, letter.len_utf16() * 6));
        }
        'x' => return Some((char::from_u32(hex(text.get(2..4)?)?)?, 4)),
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => Some(other).filter(char::is_ascii_punctuation)?,
    };
    Some((letter, 2))
}

/// `&amp;`, `&#39;` or `&#x27;`.
fn entity(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('&')?;
    let name = &rest[..rest.bytes().take(LONGEST_ENTITY).position(|byte| byte == b';')?];
    let letter = match name.strip_prefix('#') {
        Some(number) => char::from_u32(number.strip_prefix(['x', 'X']).map_or(number.parse().ok(), hex)?)?,
        None => ENTITIES.iter().find(|entity| entity.0 == name)?.1,
    };
    Some((letter, name.len() + 2))
}

fn hex(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
