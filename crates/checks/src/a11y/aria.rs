//! The facts of WAI-ARIA 1.2, with what 1.3 adds and the publishing and graphics modules.

/// Whether a list of words, separated by spaces, holds this one.
pub fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

const ROLES: &str = "button link none presentation img listitem list menuitem tab row cell alert alertdialog \
    application article banner blockquote caption checkbox code columnheader combobox comment complementary \
    contentinfo definition deletion dialog directory document emphasis feed figure form generic grid gridcell group \
    heading image insertion listbox log main mark marquee math menu menubar menuitemcheckbox menuitemradio meter \
    navigation note option paragraph progressbar radio radiogroup region rowgroup rowheader scrollbar search searchbox \
    sectionfooter sectionheader separator slider spinbutton status strong subscript suggestion superscript switch \
    table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem graphics-document \
    graphics-object graphics-symbol doc-abstract doc-acknowledgments doc-afterword doc-appendix doc-backlink \
    doc-biblioentry doc-bibliography doc-biblioref doc-chapter doc-colophon doc-conclusion doc-cover doc-credit \
    doc-credits doc-dedication doc-endnote doc-endnotes doc-epigraph doc-epilogue doc-errata doc-example doc-footnote \
    doc-foreword doc-glossary doc-glossref doc-index doc-introduction doc-noteref doc-notice doc-pagebreak \
    doc-pagefooter doc-pageheader doc-pagelist doc-part doc-preface doc-prologue doc-pullquote doc-qna doc-subtitle \
    doc-tip doc-toc";

pub const LANDMARKS: &str = "banner complementary contentinfo form main navigation region search";
/// Roles that a visitor operates.
pub const WIDGETS: &str = "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio \
    searchbox slider spinbutton switch tab textbox treeitem";
/// Roles whose content assistive technology flattens to text.
pub const FLATTENING: &str = "button checkbox img menuitemcheckbox menuitemradio meter option progressbar radio \
    scrollbar separator slider switch tab";
pub const NAMED_BY_CONTENT: &str = "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox \
    menuitemradio option radio row rowheader switch tab tooltip treeitem";
const NAMELESS: &str = "caption code definition deletion emphasis generic insertion mark none paragraph strong \
    subscript suggestion superscript term time";

/// The role that a token of `role` stands for. Synonyms, and roles that only refine another, give that other.
pub fn role_named(token: &str) -> Option<&'static str> {
    Some(match ROLES.split_ascii_whitespace().find(|role| role.eq_ignore_ascii_case(token))? {
        "presentation" => "none",
        "image" => "img",
        "directory" => "list",
        "doc-backlink" | "doc-biblioref" | "doc-glossref" | "doc-noteref" => "link",
        "doc-biblioentry" | "doc-endnote" => "listitem",
        "doc-index" | "doc-pagelist" | "doc-toc" => "navigation",
        "doc-pagebreak" => "separator",
        role => role,
    })
}

/// What an attribute's value must be.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Text, or ids. An id need not exist yet.
    Any,
    Integer,
    Number,
    OneOf(&'static str),
    SomeOf(&'static str),
}

/// A state or property.
#[derive(Clone, Copy)]
pub struct Attribute {
    pub kind: Kind,
    /// The roles that support it; none for a global one.
    pub roles: Option<&'static str>,
}

/// The state or property with this name, such as `aria-checked`.
pub fn attribute(name: &str) -> Option<Attribute> {
    use Kind::*;
    const BOOLEAN: Kind = OneOf("true false");
    const OPTIONAL: Kind = OneOf("true false undefined");
    const TRISTATE: Kind = OneOf("true false mixed undefined");
    const CELLS: &str = "cell columnheader gridcell rowheader";
    const CELLS_AND_ROWS: &str = "cell columnheader gridcell row rowheader";
    const RANGES: &str = "meter progressbar scrollbar separator slider spinbutton";
    let global = |kind| Attribute { kind, roles: None };
    let on = |kind, roles| Attribute { kind, roles: Some(roles) };
    Some(match name.strip_prefix("aria-")? {
        "atomic" | "busy" | "disabled" => global(BOOLEAN),
        "braillelabel"
        | "brailleroledescription"
        | "controls"
        | "describedby"
        | "description"
        | "details"
        | "errormessage"
        | "flowto"
        | "keyshortcuts"
        | "label"
        | "labelledby"
        | "owns"
        | "roledescription" => global(Any),
        "current" => global(OneOf("page step location date time true false")),
        "dropeffect" => global(SomeOf("copy execute link move none popup")),
        "grabbed" | "hidden" => global(OPTIONAL),
        "haspopup" => global(OneOf("true false menu listbox tree grid dialog")),
        "invalid" => global(OneOf("true false grammar spelling")),
        "live" => global(OneOf("assertive off polite")),
        "relevant" => global(SomeOf("additions all removals text")),
        "activedescendant" => on(
            Any,
            "application combobox grid group listbox menu menubar radiogroup row searchbox spinbutton tablist textbox \
             toolbar tree treegrid",
        ),
        "autocomplete" => on(OneOf("inline list both none"), "combobox searchbox textbox"),
        "checked" => on(TRISTATE, "checkbox menuitemcheckbox menuitemradio option radio switch treeitem"),
        "colcount" | "rowcount" => on(Integer, "grid table treegrid"),
        "colindex" | "rowindex" => on(Integer, CELLS_AND_ROWS),
        "colindextext" | "rowindextext" => on(Any, CELLS_AND_ROWS),
        "colspan" | "rowspan" => on(Integer, CELLS),
        "expanded" => on(
            OPTIONAL,
            "application button checkbox columnheader combobox gridcell link listbox menuitem menuitemcheckbox \
             menuitemradio row rowheader switch tab treeitem",
        ),
        "level" => on(Integer, "comment heading listitem row treeitem"),
        "modal" => on(BOOLEAN, "alertdialog dialog"),
        "multiline" => on(BOOLEAN, "searchbox textbox"),
        "multiselectable" => on(BOOLEAN, "grid listbox tablist tree treegrid"),
        "orientation" => on(
            OneOf("horizontal vertical undefined"),
            "listbox menu menubar radiogroup scrollbar separator slider tablist toolbar tree treegrid",
        ),
        "placeholder" => on(Any, "searchbox textbox"),
        "posinset" | "setsize" => on(
            Integer,
            "article comment listitem menuitem menuitemcheckbox menuitemradio option radio row tab treeitem",
        ),
        "pressed" => on(TRISTATE, "button"),
        "readonly" => on(
            BOOLEAN,
            "checkbox columnheader combobox grid gridcell listbox menuitemcheckbox menuitemradio radiogroup rowheader \
             searchbox slider spinbutton switch textbox treegrid",
        ),
        "required" => on(
            BOOLEAN,
            "checkbox columnheader combobox gridcell listbox radiogroup rowheader searchbox spinbutton switch textbox \
             tree treegrid",
        ),
        "selected" => on(OPTIONAL, "columnheader gridcell option row rowheader tab treeitem"),
        "sort" => on(OneOf("ascending descending none other"), "columnheader rowheader"),
        "valuemax" | "valuemin" | "valuenow" => on(Number, RANGES),
        "valuetext" => on(Any, RANGES),
        _ => return None,
    })
}

/// Whether a role must not have this global property.
pub fn prohibits(role: &str, attribute: &str) -> bool {
    match attribute {
        "aria-label" | "aria-labelledby" | "aria-braillelabel" => lists(NAMELESS, role),
        "aria-roledescription" | "aria-brailleroledescription" => matches!(role, "generic" | "none"),
        _ => false,
    }
}

/// The roles that an element with this role may own, where that is limited.
pub fn children_of(role: &str) -> Option<&'static str> {
    Some(match role {
        "feed" => "article",
        "grid" | "table" | "treegrid" => "row rowgroup caption",
        "list" => "listitem",
        "listbox" => "option group",
        "menu" | "menubar" => "menuitem menuitemcheckbox menuitemradio group separator menu",
        "row" => "cell gridcell columnheader rowheader",
        "rowgroup" => "row",
        "tablist" => "tab",
        "tree" => "treeitem group",
        _ => return None,
    })
}

/// The roles of which one must own an element with this role.
pub fn parents_of(role: &str) -> Option<&'static str> {
    Some(match role {
        "caption" => "figure grid table treegrid",
        "cell" | "columnheader" | "gridcell" | "rowheader" => "row",
        "listitem" => "list",
        "menuitem" | "menuitemcheckbox" | "menuitemradio" => "menu menubar group",
        "option" => "listbox group",
        "row" => "table grid treegrid rowgroup",
        "rowgroup" => "table grid treegrid",
        "tab" => "tablist",
        "treeitem" => "tree group",
        _ => return None,
    })
}
