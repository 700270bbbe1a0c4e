// All that JupyterLab asks of a prebuilt extension, so that the modules beside this need no build.
// A site has this file too, with its own plugin.js.
{
  const pluginAddress = new URL("plugin.js", /** @type {HTMLScriptElement} */ (document.currentScript).src).href;
  let libraries;
  const library = async (name) => (await Object.values(libraries[name])[0].get())();

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["aether-widgets"] = {
    init: (shared) => void (libraries = shared),
    async get() {
      const plugin = await (await import(pluginAddress)).makePlugin(library);
      return () => ({ __esModule: true, default: plugin });
    },
  };
}
