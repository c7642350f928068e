// Runs before anything is drawn, and puts on the look that this browser last wore.
try {
  const stored = (key) => JSON.parse(localStorage.getItem(key));
  const theme = stored('flowsmith.preferences')?.state.theme ?? 'system';
  const isDark = theme === 'system' ? matchMedia('(prefers-color-scheme: dark)').matches : theme === 'dark';
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
  const css = stored('flowsmith.look.1')?.css;
  if (css)
    document.head.append(Object.assign(document.createElement('style'), { id: 'look', textContent: css }));
} catch {
  // The standard look shows until the page has its own.
}
