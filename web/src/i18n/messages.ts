// Each area keeps its own words beside its code, in English and Simplified Chinese.

import { usePreferences } from '../state/preferences';
import { type Table, type Translate, translator } from './translate';

export type { Translate };

export interface Messages<K> {
  useT: () => Translate<K>;
  /** For code outside components. */
  t: Translate<K>;
}

export function defineMessages<K extends string>(table: Table<K>): Messages<K> {
  const each = { en: translator(table, 'en'), zh: translator(table, 'zh') };
  return {
    t: (key, values) => each[usePreferences.getState().language](key, values),
    useT: function useT() {
      return usePreferences(({ language }) => each[language]);
    },
  };
}
