use sitegauge_core::evidence::{FormTrial, ListTrial, Removal};

use super::judge_carts;
use crate::form::judge_trials;
use crate::prelude::*;

check! {
    /// Removing an item removes it, for good, and no other.
    ///
    /// It runs with `--throwaway` alone, on an item that the run has itself made, or put into a cart.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <ul id="list"><li>Spade<li>Rake</ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   const item = list.appendChild(document.createElement('li'));
    ///   item.innerHTML = '<span></span> <button>Delete</button>';
    ///   item.firstChild.textContent = tool.value;
    ///   item.lastChild.onclick = () => list.firstChild.remove();
    ///   form.reset();
    /// };</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <ul id="list"><li>Spade<li>Rake</ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   const item = list.appendChild(document.createElement('li'));
    ///   item.innerHTML = '<span></span> <button>Delete</button>';
    ///   item.firstChild.textContent = tool.value;
    ///   item.lastChild.onclick = () => item.remove();
    ///   form.reset();
    /// };</script>
    /// ```
    "list.remove",
    needs: &[Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    since: 2,
    fix: "Remove the item by its id, from the stored list as well as the shown one.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)?;
    judge_carts(evidence, findings, weigh_cart)
}

pub(crate) fn weigh(trial: &FormTrial) -> Option<Observation> {
    let removal = trial.removal.as_ref()?;
    let saved = trial.sendings.iter().find(|sending| sending.is_saved())?;
    let finding = weigh_removal(removal, "the item that it made", saved.mark().unwrap_or_default());
    let finding = finding.proof(|proof| {
        proof.in_own_item = Some(saved.steps.len());
        proof.writes = !saved.writes.is_empty();
    });
    Some(finding.steps(&[&saved.steps[..], &removal.steps].concat()))
}

pub(super) fn weigh_cart(trial: &ListTrial) -> Option<Observation> {
    let removal = trial.removal.as_ref()?;
    Some(weigh_removal(removal, "its item in the cart", &trial.bought).steps(&removal.steps))
}

/// `text` is what only this item shows.
fn weigh_removal(removal: &Removal, item: &str, text: &str) -> Observation {
    let gone = Claim::Hides(text.into());
    let (fault, claim) = match removal.lost.first() {
        _ if removal.was_held => return Observation::skip("the request that removes its item was held"),
        Some(other) => ("removes another", Claim::shows(other)),
        None if removal.remains => ("leaves it there", gone),
        None if removal.returns => ("lasts only until a reload", Claim::AfterReload(gone.into())),
        None => return Observation::pass(format!("{item} can be removed")),
    };
    let finding = Observation::fail(format!("removing {item} {fault}")).expected("that item gone, and no other");
    finding.until(claim).measured("lost", removal.lost.clone()).picture(removal.picture.as_ref())
}
