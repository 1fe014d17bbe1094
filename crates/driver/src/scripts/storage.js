// Reads what a page has stored, so that a login's session can be given to other pages.
(() => ({
  read: () => ({
    origin: location.origin,
    local: Object.entries(localStorage),
    session: Object.entries(sessionStorage),
  }),
}))();
