// Reaches the notebook around the panel, in JupyterLab, Notebook 7 and JupyterLite. Elsewhere there
// is none to reach, and these do nothing.

import { KEY, isSame } from "./records.js";

// VS Code hands widgets an empty notebook that belongs to no file, and is never saved.
export function notebookOf(model) {
  const context = model.widget_manager?.context;
  return context?.contentsModel ? context.model : undefined;
}

export function storeStill(model) {
  const still = model.get("still");
  if (!still.data) return;
  for (const { outputs } of notebookOf(model)?.cells ?? []) {
    for (let index = 0; index < (outputs?.length ?? 0); index++) {
      const { data, metadata } = outputs.get(index);
      const isOurs = metadata[KEY]?.panel === model.get("panel_id");
      if (isOurs && !(isSame(data, still.data) && isSame(metadata, still.metadata))) {
        outputs.set(index, { output_type: "display_data", ...still });
      }
    }
  }
}

// Calls `report` with "alive", "cut off" or "gone" whenever the kernel that made the panel may have changed.
// Returns a function that ends this.
export function watchKernel(model, el, report) {
  const manager = model.widget_manager;
  const first = manager?.kernel;
  let hasEnded = false;
  function look() {
    hasEnded ||= Boolean(first) && (manager.kernel?.id !== first.id || /dead|restarting/.test(first.status));
    const isCutOff = first && !hasEnded && manager.kernel.connectionStatus !== "connected";
    report(isCutOff ? "cut off" : hasEnded || el.closest(".jupyter-widgets-disconnected") ? "gone" : "alive");
  }
  const session = manager?.context?.sessionContext;
  const signals = [session?.kernelChanged, session?.statusChanged, session?.connectionStatusChanged].filter(Boolean);
  for (const signal of signals) signal.connect(look);
  const classes = new MutationObserver(look);
  classes.observe(el, { attributeFilter: ["class"] });
  return () => {
    for (const signal of signals) signal.disconnect(look);
    classes.disconnect();
  };
}
