// Light or dark. Until the user chooses, the system does.

const KEY = "weir.theme";

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? "system";
}

export function switchTheme(): void {
  const chosen = localStorage.getItem(KEY);
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(KEY, isDark ? "light" : "dark");
  applyTheme();
}
