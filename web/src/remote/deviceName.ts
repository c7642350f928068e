// What this device calls itself to a host, where it can be renamed.

/** The first that matches counts: most browsers also claim to be the later ones. */
const BROWSERS = {
  WeChat: /MicroMessenger/,
  Edge: /Edg\w*\//,
  'Samsung Internet': /SamsungBrowser/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari|AppleWebKit/,
};
const SYSTEMS = {
  Android: /Android/,
  iPhone: /iPhone/,
  iPad: /iPad/,
  Mac: /Mac/,
  Windows: /Windows/,
  Linux: /Linux/,
};

export function deviceName(): string {
  const find = (table: Record<string, RegExp>) =>
    Object.entries(table).find(([, mark]) => mark.test(navigator.userAgent))?.[0];
  return [find(BROWSERS) ?? 'Browser', find(SYSTEMS)].filter(Boolean).join(' on ');
}
