//! A cart and a checkout, which only `--throwaway` reaches.

use serde_json::json;

use crate::support::{Audited, Run, Site, audit, command};

/// Its cart is kept in the browser. `fault` names what it does wrong.
fn shop(fault: &str) -> Site {
    let page = |main: &str, script: &str| {
        Site::page(&format!(
            "<header><a href=/>Seeds</a> <a id=bag href=/cart>Cart <b id=badge></b></a></header><main>{main}</main><script>
               const fault = '{fault}', cart = JSON.parse(localStorage.cart ?? '{{}}');
               const count = () => badge.textContent = Object.values(cart).reduce((all, own) => all + own, 0);
               const store = () => localStorage.cart = JSON.stringify(cart);
               count(); {script}</script>"
        ))
    };
    let offer = |name| format!("<li><h2>{name}</h2><p>£2</p><button onclick=\"add('{name}')\">Add to cart</button>");
    let offers = page(
        &format!("<h1>Seeds</h1><ul>{}{}</ul>", offer("Beans"), offer("Peas")),
        "function add(name) { cart[name] = (cart[name] ?? 0) + 1; store(); count(); }",
    );
    let cart = page(
        "<h1>Your cart</h1><ul id=lines></ul><a href=/pay>Go to checkout</a>",
        "const draw = () => lines.innerHTML = Object.entries(cart).map(([name, pieces]) => `<li id=line><h2>${name}</h2><p>£${pieces * 2}</p>
           <input type=number aria-label=Pieces min=1 value=${pieces} onchange=\"put('${name}', +this.value)\">
           <button onclick=\"raise('${name}')\">+</button><button onclick=\"drop('${name}')\">Remove</button>`).join('');
         function raise(name) { cart[name]++; store(); draw(); if (fault != 'badge') count(); }
         function put(name, pieces) { cart[name] = fault == 'quantity' ? pieces : Math.max(pieces, 1); store(); draw(); count(); }
         function drop(name) { delete cart[name]; if (fault != 'removal') store(); draw(); count(); }
         draw();",
    );
    let checkout = page(
        "<h1>Checkout</h1><form id=order><label>Name <input></label><button>Place order</button></form><p id=said></p>",
        "order.hidden = badge.textContent == 0;
         order.onsubmit = (event) => { event.preventDefault(); said.textContent = fault == 'order' ? cart.total.gross : 'Thank you'; };",
    );
    Site::new(None, json!({"/": offers, "/cart": cart, "/pay": checkout}))
}

fn shopped(site: &Site, flags: &[&str]) -> Audited {
    audit(
        &site.url("/"),
        "list.count,list.remove,form.submit,form.invalid-accepted",
        &[&["--viewport=desktop"], flags].concat(),
    )
}

#[test]
fn a_sound_shop_passes_and_is_not_shopped_in_without_throwaway() {
    let site = shop("");
    shopped(&site, &["--allow-writes"]);
    assert!(!site.requests().iter().any(|request| request.contains("/pay")), "{:?}", site.requests());
    shopped(&site, &["--throwaway"])
        .expect("list.count", "bag=pass")
        .expect("list.remove", "line=pass")
        .expect("form.submit", "order=pass")
        .expect("form.invalid-accepted", "no-fail");
}

#[test]
fn a_badge_that_lags_a_line_that_returns_and_a_negative_quantity_fail() {
    shopped(&shop("quantity"), &["--throwaway"]).expect("form.invalid-accepted", "line=fail");
    shopped(&shop("badge"), &["--throwaway"]).expect("list.count", "bag=fail").expect("list.remove", "line=pass");
    shopped(&shop("removal"), &["--throwaway"]).expect("list.count", "bag=pass").expect("list.remove", "line=fail");
}

#[test]
fn a_failure_at_the_checkout_is_exported_with_the_way_there() {
    let (site, folder) = (shop("order"), tempfile::tempdir().unwrap());
    let run = |arguments: &[&str]| Run::of(command(folder.path()).args(arguments));
    let flags = ["--only=form.submit", "--throwaway", "--viewport=desktop", "--offline", "--format=json"];
    let report = Audited(run(&[&["audit", &site.url("/")], &flags[..]].concat()).json());
    report.expect("form.submit", "order=fail");
    assert_eq!(report.findings("form.submit", "order")[0]["journey"], "checkout of a filled cart");
    assert_eq!(run(&["export", "--to=specs"]).exit, 0);
    let files = std::fs::read_dir(folder.path().join("specs")).unwrap().map(|file| file.unwrap().path());
    let spec = files.filter(|file| file.to_string_lossy().ends_with(".spec.ts")).map(std::fs::read_to_string).next();
    let spec = spec.unwrap().unwrap();
    assert!(["Add to cart", "Go to checkout", "[writes]"].iter().all(|text| spec.contains(text)), "{spec}");
}

#[test]
fn nothing_that_was_there_before_is_removed_and_no_card_is_sent() {
    let site = Site::with_body(
        "<main><h1>Seeds</h1><ul><li><h2>Beans</h2><button>Add to cart</button> \
         <button onclick=\"fetch('/sent/product', {method: 'DELETE'})\">Delete</button></ul>\
         <form id=form><label>Note <input></label><button>Add note</button></form>\
         <ul><li id=task><p>Order seeds</p><button onclick=\"fetch('/sent/task', {method: 'DELETE'})\">Delete</button></ul>\
         <form method=post action=/sent/card><label>Card number <input></label><button>Continue</button></form></main><script>
           form.onsubmit = (event) => { event.preventDefault(); task.append(form[0].value); form.reset(); }</script>",
    );
    let report = audit(&site.url("/"), "list.remove,form.saved,control.button", &["--throwaway", "--viewport=desktop"]);
    report.expect("form.saved", "form=pass");
    assert!(report.0["warnings"].to_string().contains("the cart and the checkout were not audited"));
    assert!(!site.requests().iter().any(|request| request.contains("/sent/")), "{:?}", site.requests());
}
