for (const slider of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[type=range]"))) {
  slider.addEventListener("input", () => slider.closest("section")?.style.setProperty("--split", `${slider.value}%`));
}
