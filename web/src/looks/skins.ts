// The six skins. Graphite is the tokens as they stand.

import type { Accent, Skin } from '../protocol/generated';
import type { Theme } from '../state/preferences';
import afterglow from '../styles/skins/afterglow.css?raw';
import blueprint from '../styles/skins/blueprint.css?raw';
import foundry from '../styles/skins/foundry.css?raw';
import moss from '../styles/skins/moss.css?raw';
import vellum from '../styles/skins/vellum.css?raw';
import standard from '../styles/tokens.css?raw';
import { resolve, type Tokens } from './tokens';

const SHEETS: Record<Skin, string> = { graphite: '', vellum, blueprint, moss, afterglow, foundry };

export const SKINS = Object.keys(SHEETS) as Skin[];

export function tokensOf(skin: Skin, theme: Theme, accent: Accent): Tokens {
  return resolve([standard, SHEETS[skin]], theme, accent);
}
