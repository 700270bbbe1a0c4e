// What the scripts put on `window`, or find there.
interface Window {
  _JUPYTERLAB?: Record<string, unknown>;
  aetherSiteUrl?: string;
}
