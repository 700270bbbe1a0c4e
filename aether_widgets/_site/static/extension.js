// The site's JupyterLite extension. The files listed before this one in jupyterlite.py hold its parts.

const plugin = {
  id: "aether-site:plugin",
  autoStart: true,
  activate(app) {
    window.aetherSiteUrl = new URL("..", location.href).href;
    if (document.body.dataset.notebook === "repl") {
      app.started.then(() => showExplorer(app)).catch((error) => tell("failed", error.message));
    } else {
      keepWork(app);
      pacePrinting(app);
    }
  },
};

// All that JupyterLab asks of a prebuilt extension
window._JUPYTERLAB ??= {};
window._JUPYTERLAB["aether-site"] = {
  init() {},
  get: async () => () => ({ __esModule: true, default: plugin }),
};
