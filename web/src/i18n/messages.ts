// Each area keeps its own words beside its code, in English and Simplified Chinese.

import i18next from 'i18next';
import { useCallback } from 'react';
import { initReactI18next, useTranslation } from 'react-i18next';
import { usePreferences } from '../state/preferences';

void i18next.use(initReactI18next).init({
  lng: usePreferences.getState().language,
  resources: {},
  keySeparator: false,
  nsSeparator: false,
  // React escapes what it shows.
  interpolation: { escapeValue: false },
});
usePreferences.subscribe(({ language }) => {
  if (language !== i18next.language) void i18next.changeLanguage(language);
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
  return {
    t: (key, values) => i18next.t(key, { ns: area, count: values?.count as number, replace: values }),
    useT: function useT() {
      const { t } = useTranslation(area);
      return useCallback<Translate<K>>(
        (key, values) => t(key, { count: values?.count as number, replace: values }),
        [t],
      );
    },
  };
}
