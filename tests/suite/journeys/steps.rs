//! Each kind of step, on the kinds of element that it must cope with.

use serde_json::json;

use super::Project;
use crate::support::Site;

fn expect_to_finish(site: &Site, steps: &str) {
    Project::with_steps(steps).audit(site, "journey", &["--timeout", "15"]).expect("journey.step", "pass");
}

#[test]
fn fields_take_their_values_in_frames_shadow_roots_and_widgets() {
    let form = r#"<label>Name * <input id=who value=Old></label> <label>Day <input id=day type=date></label>
        <label>Notes <textarea id=notes></textarea></label> <select id=plot aria-label=Plot></select>
        <label><input id=news type=checkbox checked style=display:none> News</label>
        <span id=tool>Tool</span> <div id=box role=combobox aria-labelledby="tool box" onclick="list.hidden = false">None</div>
        <ul id=list role=listbox hidden onclick="box.textContent = event.target.textContent; this.hidden = true">
        <li role=option>Spade and fork<li role=option>Spade</ul> <iframe src=/frame></iframe> <p id=host></p>
        <button id=sum disabled data-testid=sum>Sum up</button> <output id=out></output>
        <script>
        host.attachShadow({mode: "open"}).innerHTML = "<input placeholder=Voucher>";
        const voucher = host.shadowRoot.firstChild;
        voucher.onchange = () => sum.disabled = false;
        who.oninput = () => setTimeout(() => plot.innerHTML = "<option>North<option value=s>South", 1500);
        sum.onclick = () => out.value = [who.value, day.value, notes.value.split("\n").length, plot.value, news.checked,
          box.textContent, frames[0].card.value, voucher.value].join();
        </script>"#;
    let site =
        Site::new(None, json!({"/": Site::page(form), "/frame": Site::page("<label>Card <input id=card></label>")}));
    let steps = r#"{ fill = "name", with = "Åsa" }, { fill = "Day", with = "2030-05-04" }, { fill = "Notes", with = "a\nb" },
        { select = "Plot", with = "South" }, { check = "News", with = "off" }, { check = "News", with = "off" },
        { select = "Tool", with = "Spade" }, { fill = "Card", with = "4242" }, { press = "Backspace" },
        { fill = "Voucher", with = "MAY" }, { click = "testid=sum" }, { wait = "Åsa,2030-05-04,2,s,false,Spade,424,MAY" }"#;
    expect_to_finish(&site, steps);
}

#[test]
fn steps_follow_the_page_wherever_it_goes() {
    let menu = "<style>nav a { display: none } nav:hover a { display: inline }</style><nav>Plots <a href=/slow>North</a></nav>";
    let mut slow = Site::page("<form action=/found><input name=q aria-label=Search></form>");
    slow["delay"] = 1.into();
    let long = "<p style=height:4000px>Top</p><p id=end>The end</p><a id=more hidden target=_blank href=/last>More</a>\
                <script>new IntersectionObserver(([seen]) => more.hidden &&= !seen.isIntersecting).observe(end)</script>";
    let routes = json!({
        "/": Site::page(menu), "/slow": slow, "/found": Site::page("One plot"), "/long": Site::page(long), "/last": Site::page("Arrived"),
    });
    let steps = "{ hover = 'Plots' }, { click = 'North' }, { fill = 'Search', with = 'shade' }, { press = 'Enter' }, \
                 { wait = 'One plot' }, { goto = '/long' }, { scroll = 'The end' }, { click = 'xpath=//a' }, { wait = 'Arrived' }";
    expect_to_finish(&Site::new(None, routes), steps);
}

#[test]
fn a_dialogs_control_wins_and_a_consent_overlay_goes_unless_a_step_is_for_it() {
    let site = Site::with_body(
        "<button onclick='ask.showModal()'>Remove</button><p id=done hidden>Removed</p>\
         <dialog id=ask><button onclick='ask.close(); done.hidden = false'>Remove</button></dialog>\
         <div style='position: fixed; inset: 0; background: white' onclick='this.remove()'>We use cookies. <button>Accept all</button></div>",
    );
    let removing = "{ click = 'Remove' }, { click = 'Remove' }, { wait = 'Removed' }";
    expect_to_finish(&site, removing);
    expect_to_finish(&site, &format!("{{ click = 'Accept all' }}, {removing}"));
}
