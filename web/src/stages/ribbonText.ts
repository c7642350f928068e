// Where a staged run stands, in one line.

import { useT } from '../gates/messages';
import { usePhrase } from '../gates/phrases';
import type { Ribbon } from '../protocol/generated';

/** It gives agents by their ids, since a list is no reason to look for them. */
export function useRibbonText(): (ribbon: Ribbon | null | undefined) => string | undefined {
  const [t, phrase] = [useT(), usePhrase()];
  return (ribbon) => {
    if (!ribbon) return undefined;
    const { number, total, title, agents } = ribbon;
    return [t('ribbon', { number, total }), phrase(title), agents.join(', ')].filter(Boolean).join(' · ');
  };
}
