// Copies text, also on a page that came over plain HTTP, from which browsers keep the clipboard's own API.

import { common } from '../i18n/common';

export async function copyText(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // A selection leaves the focus where it is, which a dialog insists on.
  const holder = document.body.appendChild(document.createElement('pre'));
  holder.textContent = text;
  holder.style.cssText = 'position:fixed;opacity:0;user-select:text';
  getSelection()?.selectAllChildren(holder);
  const isCopied = document.execCommand('copy');
  holder.remove();
  if (!isCopied) throw new Error(common('error.forbidden'));
}
