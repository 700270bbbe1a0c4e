// A plain file host lets a browser guess how long to keep a file. These change with every
// publication, so the browser must always ask whether its copy is still the latest.
{
  const changing = /\/(jupyter-lite\.json$|api\/contents\/|files\/)/;
  const usualFetch = window.fetch.bind(window);
  window.fetch = (resource, options) => {
    const { pathname } = new URL(resource instanceof Request ? resource.url : resource, location.href);
    return usualFetch(resource, changing.test(pathname) ? { cache: "no-cache", ...options } : options);
  };
}
