for (const slider of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[type=range]"))) {
  const follow = () => slider.closest("section")?.style.setProperty("--split", `${slider.value}%`);
  slider.addEventListener("input", follow);
  // After Back, the browser puts the slider back without an input event.
  addEventListener("pageshow", follow);
}
