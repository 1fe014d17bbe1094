use sitegauge_core::evidence::FormTrial;

use crate::form::judge_trials;
use crate::prelude::*;

check! {
    /// Removing an item removes it, for good, and no other.
    ///
    /// It runs with `--throwaway` alone, on an item that the run has itself made.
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
    judge_trials(evidence, findings, weigh)
}

pub(crate) fn weigh(trial: &FormTrial) -> Option<Observation> {
    let removal = trial.removal.as_ref()?;
    let saved = trial.sendings.iter().find(|sending| sending.is_saved());
    let gone = Claim::Hides(saved.and_then(|saved| saved.mark()).unwrap_or_default().into());
    let (fault, claim) = match removal.lost.first() {
        _ if removal.was_held => return Some(Observation::skip("the request that removes its item was held")),
        Some(other) => ("removes another", Claim::shows(other)),
        None if removal.remains => ("leaves it there", gone),
        None if removal.returns => ("lasts only until a reload", Claim::AfterReload(gone.into())),
        None => return Some(Observation::pass("the item that it made can be removed")),
    };
    let finding =
        Observation::fail(format!("removing the item that it made {fault}")).expected("that item gone, and no other");
    let made = saved.map_or(&[][..], |sending| &sending.steps);
    Some(
        finding
            .until(claim)
            .proof(|proof| {
                proof.in_own_item = Some(made.len());
                proof.writes = saved.is_some_and(|sending| !sending.writes.is_empty());
            })
            .measured("lost", removal.lost.clone())
            .steps(&[made, &removal.steps].concat())
            .picture(removal.picture.as_ref()),
    )
}
