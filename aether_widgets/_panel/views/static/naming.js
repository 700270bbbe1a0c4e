// Gives screen readers the names and states that ipywidgets leaves out.

function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

function nameControls(panel) {
  for (const slider of panel.querySelectorAll(".widget-slider")) {
    const handle = slider.querySelector(".noUi-handle");
    const label = slider.querySelector(".widget-label").textContent.trim();
    const readout = slider.querySelector(".widget-readout");
    if (!handle) continue;
    const labelOfItsBox = slider.parentNode.querySelector(".widget-text label")?.textContent;
    setAttribute(handle, "aria-label", label || labelOfItsBox || "");
    if (label) setAttribute(readout, "aria-label", `${label}, as text`);
    if (label) setAttribute(readout, "role", "textbox");
    if (label) setAttribute(handle, "aria-valuetext", readout.textContent);
  }
  for (const button of panel.querySelectorAll(".widget-button[title]")) {
    if (!button.textContent.trim()) setAttribute(button, "aria-label", button.title);
  }
  for (const icon of panel.querySelectorAll("button i")) setAttribute(icon, "aria-hidden", true);
  for (const button of panel.querySelectorAll(".aw-headings button")) {
    setAttribute(button, "aria-expanded", button.classList.contains("aw-open"));
  }
  for (const box of panel.querySelectorAll(".widget-text")) {
    setAttribute(box.querySelector("input"), "aria-invalid", box.classList.contains("aw-invalid"));
  }
}

// Names the controls now, and again whenever some come or change. Returns a function that ends this.
export function keepNamed(panel) {
  // These change with every frame, and hold no control.
  const isOfControls = ({ target }) => !target.closest(".aw-screen, .widget-html-content");
  const changes = new MutationObserver((records) => records.some(isOfControls) && nameControls(panel));
  changes.observe(panel, { subtree: true, childList: true, attributeFilter: ["class", "title"] });
  nameControls(panel);
  return () => changes.disconnect();
}
