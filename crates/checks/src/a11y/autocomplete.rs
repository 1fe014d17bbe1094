use super::aria::lists;
use super::semantics::{is_exposed, is_tab_stop, is_widget, stated};
use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// A field's `autocomplete` is a value that HTML defines.
    ///
    /// Browsers and assistive tools fill in and label a field by it. Fields that are hidden or disabled, and the
    /// values `on` and `off`, are not judged.
    ///
    /// Bad:
    ///
    /// ```html
    /// <label>Email <input autocomplete="e-mail"></label>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <label>Email <input autocomplete="email"></label>
    /// ```
    "a11y.autocomplete",
    pillar: Pillar::Accessibility,
    wcag: &["1.3.5"],
    act: &["73f2c2"],
    in_states: true,
    fix: "Use a value from the HTML standard, such as `email`, `shipping postal-code` or `off`.",
}

const FIELDS: &str = "name honorific-prefix given-name additional-name family-name honorific-suffix nickname username \
    new-password current-password one-time-code organization-title organization street-address address-line1 \
    address-line2 address-line3 address-level4 address-level3 address-level2 address-level1 country country-name \
    postal-code cc-name cc-given-name cc-additional-name cc-family-name cc-number cc-exp cc-exp-month cc-exp-year \
    cc-csc cc-type transaction-currency transaction-amount language bday bday-day bday-month bday-year sex url photo";
const CONTACTS: &str = "tel tel-country-code tel-national tel-area-code tel-local tel-local-prefix tel-local-suffix \
    tel-extension email impp";

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let takes_text = |node: NodeRef<'_>| {
        node.is_field()
            && !matches!(node.input_type(), "checkbox" | "radio" | "file")
            && !node.is_disabled()
            && (node.is_shown() || is_exposed(node))
            && (is_tab_stop(node, evidence) || is_widget(node))
    };
    let values = evidence
        .markup()?
        .elements()
        .filter_map(|node| Some((node, stated(node, "autocomplete")?.to_ascii_lowercase())));
    let fields = values.filter(|(node, value)| !matches!(value.as_str(), "on" | "off") && takes_text(*node));
    judge_each(findings, fields, ("field", "with a valid autocomplete"), |(node, value)| {
        (!is_valid(&value)).then(|| {
            Observation::fail(format!("autocomplete is {}, which HTML does not define", quoted(&value)))
                .on(node)
                .act("73f2c2")
        })
    });
    Ok(())
}

fn is_valid(value: &str) -> bool {
    let mut tokens = value.split_ascii_whitespace().peekable();
    tokens.next_if(|token| token.starts_with("section-"));
    tokens.next_if(|token| lists("shipping billing", token));
    let is_contact = tokens.next_if(|token| lists("home work mobile fax pager", token)).is_some();
    let has_field = tokens.next().is_some_and(|token| lists(CONTACTS, token) || (!is_contact && lists(FIELDS, token)));
    tokens.next_if_eq(&"webauthn");
    has_field && tokens.next().is_none()
}
