// The small things that the parts of a record share.

import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { showLog } from '../gates/LogDialog';
import { useT as useGateWords } from '../gates/messages';
import { Ticked } from '../gates/Prose';
import type { LogId } from '../protocol/generated';
import { usePreferences } from '../state/preferences';
import { IconButton } from '../ui/Button';
import { Facts } from '../ui/Figures';
import css from './Record.module.css';

export function LogButton({ log, of }: { log: LogId | null; of: string }): ReactNode {
  const label = useGateWords()('log', { command: of });
  return log && <IconButton small icon={ScrollText} label={label} onClick={() => showLog(log, of)} />;
}

export function Bullets({ items }: { items: string[] }): ReactNode {
  return (
    <ul className={css.bullets}>
      {items.map((item, index) => (
        <li key={index}>
          <Ticked text={item} />
        </li>
      ))}
    </ul>
  );
}

/** Paths, ids or commands. */
export function Codes({ items }: { items: string[] }): ReactNode {
  return items.map((item, index) => (
    <code key={index} className={css.code}>
      {item}
    </code>
  ));
}

/** A text is an agent's words and a list is of such. */
type Detail = string | string[] | { codes: (string | null)[] } | null;

/** Named facts, without those that are empty. */
export function Details({ of }: { of: [name: string, detail: Detail][] }): ReactNode {
  const facts = of.flatMap(([name, detail]): [string, ReactNode][] => {
    if (!detail) return [];
    if (typeof detail === 'string') return [[name, <Words key={name} text={detail} />]];
    if (Array.isArray(detail))
      return detail.length > 0 ? [[name, <Bullets key={name} items={detail} />]] : [];
    const codes = detail.codes.flatMap((code) => code || []);
    return codes.length > 0 ? [[name, <Codes key={name} items={codes} />]] : [];
  });
  return (
    facts.length > 0 && (
      <div className={css.details}>
        <Facts facts={facts} />
      </div>
    )
  );
}

export function Words({ text, dim }: { text: string; dim?: boolean }): ReactNode {
  return (
    text && (
      <p className={dim ? css.aside : css.words}>
        <Ticked text={text} />
      </p>
    )
  );
}

/** Gives a measurement as it was printed, short of a float's noise. */
export function useFigure(): (value: number) => string {
  const language = usePreferences((all) => all.language);
  return (value) => value.toLocaleString(language, { maximumSignificantDigits: 10 });
}
