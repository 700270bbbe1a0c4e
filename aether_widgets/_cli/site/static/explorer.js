// Turns JupyterLite's console into the front page's explorer, and tells that page how far it is.

const CONSOLE_STYLE = `
  .jp-CodeConsole-input, .jp-CodeConsole-banner, .jp-Cell-inputWrapper, .jp-Collapser,
  .jp-OutputArea-promptOverlay, .jp-OutputPrompt, .lm-SplitPanel-handle { display: none !important; }
  .jp-CodeConsole-content { top: 0 !important; height: 100% !important; padding: 0 !important; background: var(--jp-layout-color0) !important; }
  .jp-CodeConsole-content .jp-Cell { padding: 4px 10px !important; border: 0 !important; background: none !important; }
  .jp-CodeConsole .aw-panel:not(:fullscreen) { --aw-room: max(100vh - 2 * var(--aw-font), 400px); }
  .jp-CodeConsole .aw-columns { justify-content: center; }`;

export const tell = (stage, detail) => window.parent.postMessage({ stage, detail }, location.origin);

export async function showExplorer(app) {
  document.head.append(Object.assign(document.createElement("style"), { textContent: CONSOLE_STYLE }));
  tell("python");
  const panel = await app.commands.execute("console:create", { kernelPreference: { name: "python" } });
  panel.toolbar.dispose();
  await panel.sessionContext.ready;
  await panel.sessionContext.session.kernel.info;
  // The console would take Enter, and the focus after a click, for its hidden prompt.
  panel.console.node.removeEventListener("keydown", panel.console, true);
  panel.console.node.removeEventListener("click", panel.console);
  tell("drawing");
  new MutationObserver((_, observer) => {
    observer.disconnect();
    tell("live");
  }).observe(panel.node, { subtree: true, attributeFilter: ["data-step"] });

  // The query goes as hexadecimal digits, so nothing in it can be taken for code.
  const bytes = new TextEncoder().encode(location.hash.slice(1));
  const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  await panel.console.inject(
    `from aether_widgets._panel.views.explorer import LinkedExplorer\nLinkedExplorer(bytes.fromhex("${digits}").decode())`,
  );
  const outputs = [...panel.console.cells].flatMap((cell) => cell.model.outputs?.toJSON() ?? []);
  const error = outputs.find((output) => output.output_type === "error");
  if (error) throw new Error(error.evalue);
}
