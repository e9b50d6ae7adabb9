// Applies the chosen theme before the first paint; the app itself loads too late for that.
try {
  document.documentElement.dataset.theme = localStorage.getItem("baton.theme") ?? "system";
} catch {
  // Storage is blocked, so the system's theme applies.
}
