for (const button of document.querySelectorAll("[aria-controls]")) {
  button.addEventListener("click", () => {
    const panel = document.getElementById(button.getAttribute("aria-controls"));
    const open = button.getAttribute("aria-expanded") !== "true";
    button.setAttribute("aria-expanded", open);
    if (panel.localName === "nav") panel.classList.toggle("open", open);
    else panel.hidden = !open;
  });
}

document.getElementById("spider-tips").addEventListener("click", (event) => event.target.after("Keep it out of full sun."));

// Fault: the element's id is "post-day".
document.getElementById("next-post").addEventListener("click", () => {
  document.getElementById("postday").textContent = "Next Monday.";
});
