for (const slider of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[type=range]"))) {
  const follow = () => slider.closest("section")?.style.setProperty("--split", `${slider.value}%`);
  slider.addEventListener("input", follow);
  // After Back, the browser puts the slider back without an input event.
  addEventListener("pageshow", follow);
}

// A marker that is switched off cannot be jumped to.
addEventListener("click", ({ target }) => {
  const marker = target instanceof HTMLAnchorElement && document.getElementById(target.hash.slice(1));
  const markers = marker && marker.closest("section")?.querySelector("[value=markers]");
  if (markers instanceof HTMLInputElement) markers.checked = true;
});
