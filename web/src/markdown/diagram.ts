// Draws a Mermaid diagram as an image. In an image, a browser runs no script, follows no link and loads nothing.

import mermaid, { type InitializeConfig } from 'mermaid';
import { type Theme, token } from '../state/preferences';

export interface Drawing {
  src: string;
  width: number;
  height: number;
}

function settings(theme: Theme): InitializeConfig {
  const [surface, text, line] = [token('--bg-raised'), token('--fg'), token('--line-strong')];
  // The font stays Mermaid's own, since an image cannot use the page's.
  return {
    securityLevel: 'strict',
    linkSchemes: [],
    theme: 'base',
    themeVariables: {
      darkMode: theme === 'dark',
      fontSize: token('--text-md'),
      background: surface,
      primaryColor: token('--accent-bg'),
      primaryBorderColor: token('--accent-fg'),
      primaryTextColor: text,
      secondaryColor: token('--bg-hover'),
      tertiaryColor: token('--bg-sunken'),
      tertiaryBorderColor: line,
      textColor: text,
      lineColor: token('--fg-dim'),
      edgeLabelBackground: surface,
      noteBkgColor: token('--warn-bg'),
      noteBorderColor: line,
      noteTextColor: text,
    },
  };
}

export async function draw(source: string, theme: Theme): Promise<Drawing> {
  // It makes text, and touches no element of the page.
  const { svg, width, height } = await mermaid.render('diagram', source, { config: settings(theme) });
  return { src: `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}`, width, height };
}
