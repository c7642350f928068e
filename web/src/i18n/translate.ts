// Looks a text up in a table, and fills in its `{{name}}` and `{{name, number}}`.

import type { Language } from '../state/preferences';

export type Table<K extends string> = Record<K, [en: string, zh: string]>;

/** A plural has the keys `name_one` and `name_other`, and is asked for as `name` with a `count`. */
type Key<K> = K extends `${infer Name}_${'one' | 'other'}` ? Name : K;
export type Translate<K> = (key: Key<K>, values?: Record<string, string | number>) => string;

const rules = (locale: string, column: 0 | 1) => ({
  column,
  plurals: new Intl.PluralRules(locale),
  numbers: new Intl.NumberFormat(locale),
});
const RULES = { en: rules('en', 0), zh: rules('zh', 1) };

/** A key that the table lacks, such as a word of a newer host, stands for itself. */
export function translator<K extends string>(table: Table<K>, language: Language): Translate<K> {
  const { column, plurals, numbers } = RULES[language];
  const texts = new Map(Object.entries<[string, string]>(table));
  return (key, values = {}) => {
    const plural = typeof values.count === 'number' && texts.get(`${key}_${plurals.select(values.count)}`);
    const text = (plural || texts.get(key))?.[column] ?? key;
    return text.replace(/\{\{(\w+)(, number)?\}\}/g, (blank, name: string, isNumber?: string) => {
      const value = values[name] ?? blank;
      return isNumber && typeof value === 'number' ? numbers.format(value) : String(value);
    });
  };
}
