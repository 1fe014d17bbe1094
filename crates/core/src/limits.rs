//! Ceilings on what a site can make sitegauge hold. Each is far above what real sites need.

/// Bytes of one HTML document, after decompression.
pub const DOCUMENT_BYTES: usize = 32 << 20;
/// Elements in one page.
pub const ELEMENTS: usize = 200_000;
/// Depth of nested elements. Chromium's own parser flattens markup at this depth.
pub const NESTING: usize = 512;
/// Height in CSS pixels of a full-page screenshot.
pub const PAGE_HEIGHT: f64 = 30_000.0;
/// Console messages kept for one page.
pub const CONSOLE_LINES: usize = 5_000;
/// Characters kept of one console message.
pub const CONSOLE_LINE_CHARS: usize = 4_000;
/// Requests kept for one page.
pub const REQUESTS: usize = 10_000;
/// Redirects followed from one address, as in Chromium.
pub const REDIRECTS: usize = 20;

/// Refuses a page with this many elements or this depth, if either is past its limit.
pub fn require_within(elements: usize, depth: usize) -> Result<(), crate::EngineError> {
    if elements > ELEMENTS {
        return Err(crate::EngineError::TooLarge(format!("the page has over {ELEMENTS} elements, the limit")));
    }
    if depth > NESTING {
        return Err(crate::EngineError::TooLarge(format!("elements nest over {NESTING} deep, the limit")));
    }
    Ok(())
}

/// The size of an answer's headers, which is Chromium's limit.
pub const HEADER_BYTES: usize = 256 << 10;

/// The number of an answer's headers.
pub const HEADERS: usize = 2000;
