//! What is known of particular libraries and frameworks: the marks that they put in markup in place of ARIA.

/// Ids of the element that an app draws into: Vue, React, Next.js, Nuxt, Gatsby, Svelte and Ember.
pub const MOUNT_IDS: [&str; 7] = ["app", "root", "__next", "__nuxt", "___gatsby", "svelte", "application"];
/// Bootstrap's attributes that say what a control toggles.
pub const TOGGLE_ATTRIBUTES: [&str; 2] = ["data-toggle", "data-bs-toggle"];
/// Values of those attributes that make a tab.
pub const TAB_TOGGLES: [&str; 2] = ["tab", "pill"];
/// Bootstrap's attributes that name a control's panel.
pub const PANEL_ATTRIBUTES: [&str; 2] = ["data-bs-target", "data-target"];
/// Bootstrap's class for a tab's panel.
pub const TAB_PANEL_CLASS: &str = "tab-pane";
/// Bootstrap's class for a list of navigation links.
pub const NAVIGATION_CLASS: &str = "navbar-nav";
/// Classes of the selected tab or item: Bootstrap's, Bulma's and common hand-written ones.
pub const SELECTED_CLASSES: [&str; 5] = ["active", "selected", "current", "is-active", "is-selected"];
/// Classes and ids of the parts that all of a site's pages share.
pub const SHARED_PARTS: [&str; 6] = ["header", "navbar", "sidebar", "footer", "topbar", "masthead"];
/// Font Awesome's menu icon, as words.
pub const MENU_ICON: &str = "fa bars";
/// Parts of the class or id of a captcha: reCAPTCHA, hCaptcha and Cloudflare's Turnstile.
pub const CAPTCHA_MARKS: [&str; 2] = ["captcha", "turnstile"];
/// Attributes that give a link another method than GET: Rails, Turbo, Unpoly and ASP.NET. Each may follow `data-`.
pub const METHOD_ATTRIBUTES: [&str; 4] = ["method", "turbo-method", "up-method", "ajax-method"];
/// Attributes that make a link write or ask first: htmx, Rails, Turbo, Unpoly, ASP.NET and Livewire.
pub const ACTION_ATTRIBUTES: [&str; 10] = [
    "hx-post",
    "hx-put",
    "hx-patch",
    "hx-delete",
    "hx-confirm",
    "confirm",
    "turbo-confirm",
    "up-confirm",
    "ajax-confirm",
    "wire:confirm",
];
/// Starts of the ids that React, MUI, Radix, Headless UI, React Aria, Angular Material, Vuetify and Ember count up.
const MADE_UP_IDS: [&str; 12] =
    [":r", "«r", "_r_", "mui-", "radix-", "headlessui-", "react-", "mat-", "cdk-", "v-", "ember", "rc_"];

/// An element's name without the number that Element Plus draws anew at each load, as in `input#el-id-6717-8`.
pub fn without_random_number(element: &str) -> String {
    match element.split_once("#el-id-") {
        Some((tag, rest)) => format!("{tag}#el-id-{}", rest.trim_start_matches(char::is_numeric)),
        None => element.into(),
    }
}

/// Whether a framework made an id up, by its start or by a counter at its end.
pub fn is_made_up_id(id: &str) -> bool {
    let has_counter = id.rsplit(['-', '_']).next().is_some_and(|last| last != id && last.parse::<u64>().is_ok());
    has_counter
        || id.contains(":r")
        || MADE_UP_IDS.iter().any(|start| id.starts_with(start) && id.contains(char::is_numeric))
        || id.starts_with("_r_")
}

/// The outermost elements of tools that a development build adds to a page, as simple selectors.
///
/// Overlays that only show errors, such as `vite-error-overlay`, are not among them: they say that the page is broken.
pub const DEV_TOOLS: [&str; 22] = [
    "nextjs-portal",
    "#__next-build-watcher",
    "#__next-build-indicator",
    "#__next-prerender-indicator",
    "astro-dev-toolbar",
    "#nuxt-devtools-container",
    "#nuxt-devtools-anchor",
    "nuxt-devtools-inspect-panel",
    "vite-devtools-dock-embedded",
    "#__vue-devtools-container__",
    "#vue-inspector-container",
    "#svelte-inspector-host",
    "#react-scan-root",
    // TanStack Query, old and new, TanStack Router, and the panel that holds them all.
    ".ReactQueryDevtools",
    ".tsqd-parent-container",
    ".tsqd-transitions-container",
    ".TanStackRouterDevtools",
    ".TanStackRouterDevtoolsPanel",
    "[data-testid=tanstack_devtools]",
    // The debug bars of Django, Symfony and Laravel.
    "#djDebug",
    ".sf-toolbar",
    ".phpdebugbar",
];
/// The dialog in which Next.js shows an error, which lies in the same shadow root as its tools.
pub const DEV_TOOL_ERROR: &str = "[data-nextjs-dialog], [data-nextjs-dialog-overlay]";

/// Whether an element with this tag and these attributes is one of [`DEV_TOOLS`].
pub fn is_dev_tool(tag: &str, attributes: &[(String, String)]) -> bool {
    let value_of = |name: &str| attributes.iter().find(|pair| pair.0 == name).map_or("", |pair| &pair.1);
    DEV_TOOLS.iter().any(|selector| match selector.split_at(1) {
        ("#", id) => value_of("id") == id,
        (".", class) => value_of("class").split_whitespace().any(|own| own == class),
        ("[", test) => test.trim_end_matches(']').split_once('=').is_some_and(|(name, value)| value_of(name) == value),
        _ => tag == *selector,
    })
}

/// Classes that make an element look like a button: Bootstrap's, Bulma's and a common hand-written one.
pub const BUTTON_CLASSES: [&str; 3] = ["btn", "button", "cta"];
