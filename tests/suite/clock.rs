//! A page's own time passes at once, and the page cannot tell.

use crate::support::{Site, audit};

#[test]
fn code_that_reads_the_clock_still_works() {
    let site = Site::with_body(
        "<button id=late>Water</button><button id=dead>Weed</button><p id=note></p><script>
           const debounce = (work, wait, since = Date.now()) => {
             const check = () => (Date.now() - since >= wait - 1 ? work() : setTimeout(check, 60000));
             setTimeout(check, wait);
           };
           debounce(() => {
             const attached = performance.now();
             late.onclick = (event) =>
               event.timeStamp >= attached && new Date().constructor === Date && debounce(() => note.append('Wet'), 2000);
           }, 900);
         </script>",
    );
    audit(&site.url("/"), "control.button", &["--viewport=desktop"]).expect("control.button", "late=pass dead=fail");
}

#[test]
fn an_entrance_that_a_script_draws_is_over_before_the_page_is_judged() {
    let site = Site::with_body(
        "<p id=rising>Plots to let</p><script>
           const draw = () => {
             const share = Math.min((performance.now() - start) / 950, 1);
             rising.style.color = share < 1 ? '#eee' : 'black';
             if (share < 1) requestAnimationFrame(draw);
           };
           const start = performance.now();
           draw();
         </script>",
    );
    audit(&site.url("/"), "text.contrast", &["--viewport=desktop", "--no-explore"])
        .expect("text.contrast", "rising=clean");
}
