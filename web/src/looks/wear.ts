// From when it is loaded, keeps the page in the chosen look: its style sheet, its fonts and its wallpaper.

import type { Appearance, AppearanceView } from '../protocol/generated';
import { isPhone, linkTo } from '../remote/hosts';
import { type Theme, usePreferences } from '../state/preferences';
import { showError } from '../ui/toast';
import { ACCENTS } from './accents';
import { LARGEST, paint } from './pictures';
import { familyOf, sheetOf, STANDARD } from './sheet';
import { SKINS, tokensOf } from './skins';
import { bandOf } from './toning';
import { CACHE, useWorn } from './worn';

const root = document.documentElement;

/** A phone keeps its own skin and accent. One that this release lacks is left out. */
function ownChoice(): Partial<Appearance> {
  const { skin, accent } = usePreferences.getState();
  return { skin: SKINS.includes(skin) ? skin : 'graphite', accent: accent in ACCENTS ? accent : 'skin' };
}

export function chosen(): Appearance {
  const { view, trying } = useWorn.getState();
  return { ...STANDARD, ...(isPhone ? ownChoice() : view?.appearance), ...trying };
}

async function fetchFile(name: string): Promise<Uint8Array<ArrayBuffer>> {
  const text = atob(await linkTo('').call('appearance/file', { name }));
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

let picture: { name: string; blob: Promise<Blob> } | undefined;

export function ownPicture(name: string): Promise<Blob> {
  if (picture?.name !== name) picture = { name, blob: fetchFile(name).then((bytes) => new Blob([bytes])) };
  return picture.blob;
}

const fonts = new Map<string, 'loading' | 'loaded'>();

/** From bytes, so the page's policy need allow no other source of fonts. */
function loadFonts(look: Appearance, view: AppearanceView): void {
  for (const { id, faces, is_fetched } of view.fonts) {
    if (!is_fetched || fonts.has(id) || (id !== look.font && id !== look.code_font)) continue;
    fonts.set(id, 'loading');
    const loading = faces.map(async ({ file, weight }) => {
      document.fonts.add(await new FontFace(familyOf(id), await fetchFile(file), { weight }).load());
    });
    Promise.all(loading).then(
      () => {
        fonts.set(id, 'loaded');
        wear();
      },
      (error: Error) => {
        fonts.delete(id);
        showError(error);
      },
    );
  }
}

let hung = { key: '', url: '' };

async function hangWallpaper(look: Appearance, image: string | null): Promise<void> {
  const theme = root.dataset.theme as Theme;
  const band = bandOf(tokensOf(look.skin, theme, look.accent), theme);
  const { wallpaper } = look;
  const key = wallpaper === 'none' ? '' : [wallpaper, image, band].join();
  if (key === hung.key) return;
  // The last one was toned for other colours of text.
  root.style.removeProperty('--wallpaper');
  URL.revokeObjectURL(hung.url);
  const mine = (hung = { key, url: '' });
  const source = wallpaper === 'image' ? image && (await ownPicture(image)) : wallpaper;
  if (!source || source === 'none' || mine !== hung) return;
  const blob = await paint(source, Math.min(LARGEST, screen.width * devicePixelRatio), theme, band);
  if (mine !== hung) return;
  mine.url = URL.createObjectURL(blob);
  root.style.setProperty('--wallpaper', `url(${mine.url})`);
}

function wear(): void {
  const { view, css: before } = useWorn.getState();
  if (!view && !isPhone) return;
  const look = chosen();
  const css = sheetOf(look);
  if (css !== before) {
    const sheet =
      document.getElementById('look') ?? Object.assign(document.createElement('style'), { id: 'look' });
    sheet.textContent = css;
    document.head.append(sheet);
    useWorn.setState({ css });
    localStorage.setItem(CACHE, JSON.stringify({ css }));
    // The terminal follows the root's attributes.
    root.dataset.skin = look.skin;
  }
  // It measures a font only when the name changes, so a fetched one is named to it once it is there.
  const isAwaited =
    !look.code_font.includes(':') && look.code_font !== 'standard' && fonts.get(look.code_font) !== 'loaded';
  if (isAwaited)
    root.style.setProperty('--font-terminal', tokensOf(look.skin, 'light', 'skin')['font-mono']!);
  else root.style.removeProperty('--font-terminal');
  if (view) loadFonts(look, view);
  if (root.dataset.page !== 'pet') hangWallpaper(look, view?.image ?? null).catch(showError);
}

useWorn.subscribe((now, before) => now.css === before.css && wear());
if (isPhone) usePreferences.subscribe(wear);
new MutationObserver(wear).observe(root, { attributeFilter: ['data-theme'] });
wear();
