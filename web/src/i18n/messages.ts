// Each area keeps its own words beside its code, in English and Simplified Chinese.

import i18next from 'i18next';
import { type Language, usePreferences } from '../state/preferences';

void i18next.init({
  lng: 'en',
  resources: {},
  keySeparator: false,
  nsSeparator: false,
  // React escapes what it shows.
  interpolation: { escapeValue: false },
});

/** A plural has the keys `name_one` and `name_other`, and is asked for as `name` with a `count`. */
type Key<K> = K extends `${infer Name}_${'one' | 'other'}` ? Name : K;
export type Translate<K> = (key: Key<K>, values?: Record<string, string | number>) => string;

export interface Messages<K> {
  useT: () => Translate<K>;
  /** For code outside components. */
  t: Translate<K>;
}

export function defineMessages<K extends string>(
  area: string,
  table: Record<K, [en: string, zh: string]>,
): Messages<K> {
  const entries = Object.entries<[string, string]>(table);
  ['en', 'zh'].forEach((language, index) =>
    i18next.addResourceBundle(
      language,
      area,
      Object.fromEntries(entries.map(([key, texts]) => [key, texts[index]])),
    ),
  );
  const inLanguage =
    (lng: Language): Translate<K> =>
    (key, values) =>
      i18next.t(key, { lng, ns: area, count: values?.count as number, replace: values });
  const each = { en: inLanguage('en'), zh: inLanguage('zh') };
  return {
    t: (key, values) => each[usePreferences.getState().language](key, values),
    useT: function useT() {
      return usePreferences(({ language }) => each[language]);
    },
  };
}
