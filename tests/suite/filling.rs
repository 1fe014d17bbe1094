//! The kinds of field and of button that generated and component-built applications have.

use crate::support::{Audited, Site, audit};

/// A page whose form adds its first field's text to a list, if `is_valid` holds.
fn listing(fields: &str, is_valid: &str) -> Site {
    Site::with_body(&format!(
        "<h1>Book a plot</h1><form id=form novalidate>{fields}<button>Save</button></form><p id=note></p>\
         <ul id=list><li>North plot<li>South plot</ul><script>form.onsubmit = (event) => {{
           event.preventDefault();
           note.textContent = ({is_valid}) ? '' : 'Please fill in every field';
           if (note.textContent) return;
           list.appendChild(document.createElement('li')).textContent = form[0].value;
           form.reset();
         }}</script>"
    ))
}

fn flagged(report: &Audited, check: &str) -> Vec<String> {
    let findings = report.findings(check, "").into_iter();
    let flagged = findings.filter(|finding| finding["status"] == "fail" || finding["status"] == "warn");
    let mut lines: Vec<_> =
        flagged.map(|it| format!("{} {}", it["status"].as_str().unwrap(), it["actual"].as_str().unwrap())).collect();
    lines.sort();
    lines
}

#[test]
fn each_broken_rule_is_a_finding_unless_the_form_refuses_or_mends_the_value() {
    let site = listing(
        "<label>Name * <input name=who></label><label>Day <input type=date></label>\
         <label>Phone <input type=tel oninput=\"this.value = this.value.replace(/\\D/g, '')\"></label>\
         <label>Rent <input type=number oninput='this.value = Number(this.value)'></label>\
         <label>Beds <input type=number max=9></label>",
        "form.who.value.trim()",
    );
    assert_eq!(
        flagged(&audit(&site.url("/"), "form.invalid-accepted", &[]), "form.invalid-accepted"),
        [
            "fail it saves a number above its maximum in \"Beds\"",
            "warn it saves a day in the past in \"Day\"",
            "warn it saves a negative number in \"Rent\"",
        ]
    );
}

#[test]
fn a_calendar_a_row_of_stars_and_the_field_that_they_bring_are_filled() {
    let day = |day| format!("<td role=gridcell><button type=button onclick='later.hidden = false'>{day}</button>");
    let days: String = (1..=28).map(day).collect();
    let stars = "<button type=button onclick='window.rated = true'>★</button>".repeat(5);
    let site = listing(
        &format!(
            "<label>Name <input></label><table role=grid><tr>{days}</table><div>{stars}</div>\
             <label id=later hidden>Hour <input type=time name=hour></label>"
        ),
        "window.rated && form.hour.value",
    );
    audit(&site.url("/"), "form.saved", &[]).expect("form.saved", "form=pass");
}

#[test]
fn a_form_that_refuses_in_silence_gets_its_choices_before_it_is_called_dead() {
    let days = "<button type=button onclick='window.day = true'>Day</button>".repeat(3);
    let site = Site::with_body(&format!(
        "<h1>Rota</h1><form id=form onsubmit='window.day && this.after(`Saved`); return false'>\
         <label>Name <input></label><div>{days}</div><button>Save</button></form>"
    ));
    audit(&site.url("/"), "form.submit", &[]).expect("form.submit", "form=pass");
}

#[test]
fn filling_neither_signs_in_nor_sends_a_card_that_a_choice_asks_for() {
    let ways: String = ["Apple", "Google", "GitHub"]
        .map(|way| {
            format!(
                "<button type=button onclick=\"fetch('/sent/login', {{method: 'POST'}})\">Continue with {way}</button>"
            )
        })
        .concat();
    let site = Site::with_body(&format!(
        "<h1>Fees</h1><form onsubmit='return false'><label>Note <input></label><div>{ways}</div><button>Save</button></form>\
         <form id=fee onsubmit=\"fetch('/sent/fee', {{method: 'POST'}}); return false\"><label>Plot <input></label>\
         <label><input type=radio onclick=\"card.innerHTML = '<input autocomplete=cc-number>'\"> By card</label>\
         <p id=card></p><button>Send</button></form>"
    ));
    audit(&site.url("/"), "form.submit", &["--throwaway"]).expect("form.submit", "fee=skip");
    assert!(!site.requests().iter().any(|request| request.contains("/sent/")), "{:?}", site.requests());
}

#[test]
fn a_dialog_that_closes_with_a_refusal_has_not_saved() {
    let site = Site::with_body(
        "<h1>Beds</h1><p id=shown>None yet</p><p id=toast></p><button onclick=box.showModal()>New bed</button>\
         <dialog id=box><form id=form method=dialog novalidate><label>Name <input id=bed></label>\
         <label>Plants <input id=plants type=number max=9></label><button>Save</button></form></dialog><script>
           form.onsubmit = () => {
             if (plants.value > 9 || !bed.value) toast.textContent = 'Out of range';
             else shown.textContent = bed.value;
             form.reset();
           }</script>",
    );
    audit(&site.url("/"), "form.invalid-accepted", &[]).expect("form.invalid-accepted", "form=pass");
}

#[test]
fn a_typed_address_that_is_shown_as_a_picture_is_no_write() {
    let site = listing(
        "<label>Name <input></label><label>Picture <input type=url name=picture></label>",
        "new Image().src = form.picture.value",
    );
    audit(&site.url("/"), "form.saved", &[]).expect("form.saved", "form=pass");
}

#[test]
fn a_new_item_is_not_from_yesterday() {
    let site = listing("<label>Name <input></label>", "form[0].value += ', added yesterday'");
    audit(&site.url("/"), "form.saved", &[]).expect("form.saved", "form=warn");
}

#[test]
fn an_edit_that_was_cancelled_does_not_come_back_and_a_name_is_not_emptied() {
    let site = Site::with_body(
        "<h1>Tools</h1><p id=shown>Spade</p><button onclick=box.showModal()>Rename</button>\
         <dialog id=box><form id=form method=dialog><label>Name <input id=tool value=Spade></label>\
         <button onclick='shown.textContent = tool.value'>Save</button>\
         <button type=button onclick=box.close()>Cancel</button></form></dialog>",
    );
    let report = audit(&site.url("/"), "form.draft,form.invalid-accepted", &[]);
    assert_eq!(flagged(&report, "form.draft"), ["warn after \"Cancel\", the form opens with what was typed"]);
    assert_eq!(flagged(&report, "form.invalid-accepted"), ["warn it saves an empty value in \"Name\""]);
}

#[test]
fn a_list_on_another_tab_is_not_stale_and_a_saved_items_link_is_not_followed() {
    let site = Site::with_body(
        "<h1>Notes</h1><button onclick='list.hidden = true; document.forms[0].hidden = false'>Write</button>\
         <ul id=list><li>Beans are up<li>Peas are in<li>Kale is out</ul>\
         <form id=form hidden><label>Note <input></label><button>Save</button></form><p id=note></p><script>
           if (localStorage.note) list.appendChild(document.createElement('li')).textContent = localStorage.note;
           form.onsubmit = (event) => {
             event.preventDefault();
             localStorage.note = form[0].value;
             form.reset();
             note.innerHTML = 'Saved. <a href=/notes/new-one>Open it</a>';
           }</script>",
    );
    let report = audit(&site.url("/"), "form.saved,link.status,text.contrast", &["--crawl"]);
    report.expect("form.saved", "form=pass");
    assert!(!site.requests().iter().any(|request| request.contains("new-one")));
}

#[test]
fn what_is_chosen_already_is_not_dead_though_no_attribute_says_so() {
    let star = "<svg width=20 height=20><rect width=20 height=20 /></svg>";
    let site = Site::with_body(&format!(
        "<style>.on {{ background: #fc0; fill: #fc0 }}</style><h1>Paint</h1>\
         <p onclick=\"for (const it of this.children) it.className = it == event.target ? 'on' : ''\">\
         <button id=green class=on>Green</button><button>Red</button><button>Blue</button></p>\
         <section><div><div><button id=star aria-label='One star' onclick='window.rated = true' \
         onmouseenter=\"this.firstChild.classList.add('on')\" \
         onmouseleave=\"this.firstChild.classList.toggle('on', !!window.rated)\">{star}</button></div></div></section>\
         <section><div><div><button id=dead aria-label=Like onmouseenter=\"this.firstChild.classList.add('on')\" \
         onmouseleave=\"this.firstChild.classList.remove('on')\">{star}</button></div></div></section>\
         <section><div><a href=/ onclick='return false'><button id=here>Paints</button></a></div></section>\
         <section><div><button aria-expanded=false onclick='this.ariaExpanded = !(menu.hidden = !menu.hidden)'>Newest</button>\
         <div id=menu role=menu hidden onclick='this.hidden = true; this.previousSibling.ariaExpanded = false'>\
         <button id=present role=menuitem>Newest</button><button id=other role=menuitem>Oldest</button></div></div></section>"
    ));
    audit(&site.url("/"), "control.button", &["--viewport=desktop"])
        .expect("control.button", "green=pass star=pass dead=fail here=skip present=skip other=fail");
}

#[test]
fn a_button_that_shows_under_the_pointer_is_tried_and_so_is_each_step_of_a_wizard() {
    let site = Site::with_body(
        "<style>li:not(:hover) button { opacity: 0 }</style><h1>Plots</h1>\
         <ul><li>North plot <button id=pin>Pin</button></ul>\
         <section><div id=step><label>Name <input></label></div><button id=next>Next</button></section><script>
           next.onclick = () => step.firstChild.control ? step.innerHTML = '<p>Choose a plot</p>' : plots.draw()</script>",
    );
    let report = audit(&site.url("/"), "control.button,text.contrast", &["--viewport=desktop"]);
    report.expect("control.button", "pin=fail next=fail");
    assert!(report.findings("control.button", "pin")[0]["via"][0]["hover"].is_string());
}

#[test]
fn a_button_may_copy_and_may_wait_for_its_fields() {
    let hints = "<span>Hint</span>".repeat(12);
    let site = Site::with_body(&format!(
        "<h1>Plots</h1><p><button id=copy onclick=\"navigator.clipboard.writeText('North plot')\">Copy</button></p>\
         <section><label>Name <input id=who></label>{hints}\
         <button id=add onclick='who.value && this.after(who.value)'>Add</button></section>"
    ));
    audit(&site.url("/"), "control.button", &["--viewport=desktop"]).expect("control.button", "copy=pass add=pass");
}

#[test]
fn a_card_whose_item_is_open_is_not_dead_and_an_editors_list_is_not_searched() {
    let card = |id, title| format!("<div><button id={id}><h2>{title}</h2><p>A note</p></button></div>");
    let site = Site::with_body(&format!(
        "<h1>Notes</h1><input type=search aria-label=Search oninput='text.hidden = !!this.value'>{}{}\
         <input aria-label=Title value=Beans><div id=text contenteditable=true><ul><li>Sow them<li>Water them<li>Pick them</ul></div>",
        card("open", "Beans"),
        card("dead", "Peas")
    ));
    audit(&site.url("/"), "control.button,list.filter", &["--viewport=desktop"])
        .expect("control.button", "open=skip dead=fail")
        .expect("list.filter", "no-fail");
}

#[test]
fn a_drawers_link_to_its_own_page_is_tried_again_on_the_next() {
    let page = |title: &str| {
        Site::page(&format!(
            "<header><button aria-label=Menu aria-expanded=false onclick='this.ariaExpanded = !(drawer.hidden = !drawer.hidden)'>≡</button>\
             <nav id=drawer hidden><a id=tools href=/ onclick=\"drawer.hidden = true; return location.pathname != '/'\">Tools</a> \
             <a href=/fees>Fees</a></nav></header><main><h1>{title}</h1><p>All about the {title} of the library.</p></main>"
        ))
    };
    let site = Site::new(None, serde_json::json!({"/": page("Tools"), "/fees": page("Fees")}));
    let report = audit(&site.url("/"), "control.nav", &["--crawl", "--viewport=mobile", "--jobs=1"]);
    let on_fees = report.findings("control.nav", "tools").into_iter().filter(|it| it["page"] == site.url("/fees"));
    assert_eq!(on_fees.map(|finding| &finding["actual"]).collect::<Vec<_>>(), ["it leads to /"]);
}

#[test]
fn a_dropdown_that_closes_without_the_focus_stays_open_for_a_second_try() {
    let site = Site::with_body(
        "<h1>Plots</h1><div tabindex=0 aria-haspopup=menu aria-expanded=false id=more \
         onclick='this.ariaExpanded = true; items.hidden = false' onblur='this.ariaExpanded = false; items.hidden = true'>\
         More<div id=items hidden><span role=menuitem id=share onclick='plots.share()'>Share</span></div></div>",
    );
    audit(&site.url("/"), "control.button", &["--viewport=desktop", "--out=out"])
        .expect("control.button", "share=fail");
}

#[test]
fn a_form_is_sent_by_a_button_after_it_or_by_the_only_one_beside_its_field() {
    let site = Site::with_body(
        "<h1>Plots</h1><section><form id=profile onsubmit='return false'><label>Name <input></label><label>Plot <input></label></form>\
         <button onclick='this.after(`Saved`)'>Save</button></section>\
         <div id=estimate><label>Postcode <input></label><button onclick='plots.estimate()'>Get estimate</button></div>",
    );
    audit(&site.url("/"), "form.submit", &[]).expect("form.submit", "profile=pass estimate=fail");
}

#[test]
fn a_refusal_is_known_by_its_style_and_wrapped_stars_and_a_list_with_its_label_inside_are_filled() {
    let stars = "<span><button type=button onclick='window.rated = true'>★</button></span>".repeat(5);
    let fields = format!(
        "<label>Name * <input></label><label>Note <input></label><div>{stars}</div>\
         <div role=combobox onclick='kinds.hidden = false'><label>Kind *</label> <span id=kind></span></div>\
         <ul id=kinds role=listbox hidden><li role=option onclick='kind.textContent = `Shady`; kinds.hidden = true'>Shady</ul>"
    );
    audit(&listing(&fields, "window.rated && kind.textContent").url("/"), "form.saved", &[])
        .expect("form.saved", "form=pass");
    let site = Site::with_body(
        "<h1>Plots</h1><form id=form onsubmit='why.textContent = `Toss a coin first.`; return false'>\
         <label>Name * <input></label><label>Note <input></label><p id=why class=field-error></p><button>Save</button></form>",
    );
    audit(&site.url("/"), "form.submit", &[]).expect("form.submit", "form=skip");
}

#[test]
fn a_value_that_only_the_items_own_form_would_show_is_missed_there() {
    let site = |kept: &str| {
        Site::with_body(&format!(
            "<h1>Plots</h1><button onclick='show({{}})'>New plot</button><ul id=list><li>North plot<li>South plot</ul>\
             <dialog id=box><form id=form method=dialog><label>Name <input name=who></label><label>Soil <input name=soil></label>\
             <button>Save</button><button type=button onclick=box.close()>Cancel</button></form></dialog><script>
               function show(plot) {{ form.who.value = plot.who ?? ''; form.soil.value = plot.soil ?? ''; box.showModal(); }}
               form.onsubmit = () => {{
                 const plot = {{who: form.who.value, soil: {kept}}}, item = list.appendChild(document.createElement('li'));
                 item.append(plot.who, Object.assign(document.createElement('button'), {{textContent: 'Edit', onclick: () => show(plot)}}));
               }}</script>"
        ))
    };
    let lost = flagged(&audit(&site("''").url("/"), "form.saved", &[]), "form.saved");
    assert_eq!(lost[0], "fail when its form is opened again, \"Soil\" has lost what was saved");
    audit(&site("form.soil.value").url("/"), "form.saved", &[]).expect("form.saved", "form=pass");
}

#[test]
fn an_edit_on_a_server_ends_with_the_texts_that_were_there() {
    let site = Site::with_body(
        "<h1>Profile</h1><form onsubmit=\"fetch('/profile', {method: 'PUT', body: this[0].value + ' ' + this[1].value}); return false\">\
         <label>Name <input value=Member></label><label>Email <input type=email value=member@example.com></label><button>Save</button></form>",
    );
    audit(&site.url("/"), "form.saved", &["--allow-writes"]);
    let writes: Vec<_> = site.seen().into_iter().filter(|seen| seen.method == "PUT").map(|seen| seen.body).collect();
    assert!(writes[0].starts_with("Zsgq") && writes.last().unwrap() == "Member member@example.com", "{writes:?}");
}

#[test]
fn two_categories_of_one_name_warn_unless_the_second_is_dropped() {
    let warnings = |is_valid| {
        let site = listing("<label>Category name <input required></label>", is_valid);
        flagged(&audit(&site.url("/"), "form.invalid-accepted", &[]), "form.invalid-accepted")
    };
    assert_eq!(warnings("form[0].value.trim()"), ["warn it saves a name that is taken in \"Category name\""]);
    assert!(warnings("form[0].value.trim() && !list.textContent.includes(form[0].value)").is_empty());
}

#[test]
fn a_count_that_only_a_reload_brings_up_to_date_fails() {
    let site = Site::with_body(
        "<h1>Plots</h1><p id=total></p><form id=form><label>Name <input></label><button>Add</button></form>\
         <ul id=list><li>North plot<li>South plot</ul><script>
           const add = (name) => list.appendChild(document.createElement('li')).textContent = name;
           Object.keys(localStorage).forEach(add);
           total.textContent = `${list.children.length} plots`;
           form.onsubmit = (event) => { event.preventDefault(); localStorage[add(form[0].value)] = 1; form.reset(); }</script>",
    );
    audit(&site.url("/"), "list.count", &[]).expect("list.count", "form=fail");
}

#[test]
fn each_option_of_a_scripted_list_is_chosen_and_its_row_is_no_item() {
    let card = |(name, price)| format!("<div class=col><div><h2>{name}</h2><p>£{price}</p></div></div>");
    let cards: String = [("Spade", 9), ("Ladder", 100), ("Rake", 18)].map(card).concat();
    let site = Site::with_body(&format!(
        "<h1>Tools</h1><main><div class=row><div class=col><div role=combobox onclick='orders.hidden = false'>Featured</div></div></div>\
         <div class=row id=list>{cards}</div></main><ul id=orders role=listbox hidden><li role=option>Price: high to low<li role=option>Price: low to high</ul><script>
           onkeydown = () => orders.hidden = true;
           orders.onclick = ({{target}}) => {{
             document.querySelector('[role=combobox]').textContent = target.textContent;
             const price = (card) => card.querySelector('p').textContent.slice(1);
             const rises = target.textContent.endsWith('high');
             list.append(...[...list.children].sort((a, b) => rises ? price(a).localeCompare(price(b)) : price(b) - price(a)));
             orders.hidden = true;
           }}</script>"
    ));
    assert_eq!(
        flagged(&audit(&site.url("/"), "list.sort", &[]), "list.sort"),
        ["fail after choosing \"Price: low to high\", the items are not in that order"]
    );
}

#[test]
fn a_tab_may_only_thin_a_list_out_and_a_panel_may_lie_over_what_it_has_brought() {
    let site = Site::with_body(
        "<h1>Plots</h1><div role=tablist><button role=tab aria-selected=true>All</button><button role=tab id=free aria-selected=false \
         onclick='this.ariaSelected = true; this.previousSibling.ariaSelected = false; taken.remove()'>Free</button></div>\
         <ul><li>North plot<li id=taken>South plot</ul>\
         <button onclick='side.hidden = rent.hidden = false'>Details</button> <button id=rent hidden onclick='this.remove()'>Rent</button>\
         <aside id=side hidden style='position: fixed; inset: 0 40% 0 0; background: white'>North plot \
         <button onclick='side.hidden = true'>Close</button></aside>",
    );
    audit(&site.url("/"), "control.tab,control.button,control.covered", &["--viewport=desktop"])
        .expect("control.tab", "free=pass")
        .expect("control.button", "rent=skip")
        .expect("control.covered", "no-fail");
}

#[test]
fn a_form_that_answers_and_throws_fails_though_its_button_has_thrown_the_same() {
    let site = Site::with_body(
        "<h1>Plots</h1><div id=form><label>Name <input></label><button onclick='this.after(`Saved`); plots.draw()'>Save</button></div>",
    );
    let report = audit(&site.url("/"), "form.submit,control.button", &["--viewport=desktop", "--jobs=1"]);
    assert!(flagged(&report, "form.submit")[0].starts_with("fail submitting it throws"));
}

#[test]
fn a_row_that_has_moved_leaves_the_one_in_its_place_alone() {
    let site = Site::with_body(
        "<h1>Plots</h1><ul id=list></ul><dialog id=box><form id=form method=dialog><label>Name <input id=plot></label><button>Save</button></form></dialog><script>
           const names = JSON.parse(localStorage.names ?? '[\"East\", \"North\"]');
           let edited;
           const draw = () => list.replaceChildren(...names.sort().map((name, place) => {
             const [item, edit] = ['li', 'button'].map((tag) => document.createElement(tag));
             Object.assign(edit, {textContent: 'Edit', onclick() { edited = place; plot.value = name; box.showModal(); }});
             item.append(name, edit);
             return item;
           }));
           form.onsubmit = () => fetch('/plots/' + names[edited], {method: 'PUT'}).then((answer) => {
             if (answer.status == 500) return;
             names[edited] = plot.value;
             localStorage.names = JSON.stringify(names);
             draw();
           });
           draw();</script>",
    );
    audit(&site.url("/"), "form.saved", &["--allow-writes", "--viewport=desktop"]);
    let edited = |name| site.requests().iter().any(|request| request.contains(name));
    assert!(edited("/plots/East") && !edited("/plots/North"), "{:?}", site.requests());
}
