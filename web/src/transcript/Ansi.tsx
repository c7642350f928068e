// A program's output, with its colours taken from the theme and its other control codes left out.

import Anser from 'anser';
import { memo, type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common';
import { Button } from '../ui/Button';
import css from './Ansi.module.css';

/* eslint-disable no-control-regex */
const TITLES_AND_LINKS = /\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)?|\x1b[()][0-9A-Z]|\x1b[=>78]/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f]/g;
/* eslint-enable no-control-regex */
const PORTION = 16_000;

/** A progress bar draws each state over the one before. */
function lastState(line: string): string {
  return line.includes('\r') ? (line.split('\r').findLast((state) => Anser.ansiToText(state)) ?? '') : line;
}

export const Ansi = memo(function Ansi({ text }: { text: string }): ReactNode {
  const drawn = text.replace(TITLES_AND_LINKS, '').split('\n').map(lastState).join('\n');
  const runs = Anser.ansiToJson(drawn, { json: true, use_classes: true, remove_empty: true });
  return (
    <pre className={css.ansi}>
      {runs.map(({ content, fg, bg, decorations }, index) => {
        const words = content.replace(CONTROLS, '');
        if (!fg && !bg && decorations.length === 0) return words;
        return (
          <span key={index} data-fg={fg} data-bg={bg} data-style={decorations.join(' ')}>
            {words}
          </span>
        );
      })}
    </pre>
  );
});

/** In a box of its own that scrolls. */
export function Output({ text, label }: { text: string; label: string }): ReactNode {
  const t = useCommon();
  const [limit, setLimit] = useState(PORTION);
  return (
    <div className={css.box} role="group" aria-label={label} tabIndex={0}>
      <Ansi text={text.slice(0, limit).trimEnd()} />
      {text.length > limit && (
        <Button small onClick={() => setLimit(limit * 2)}>
          {t('showMore')}
        </Button>
      )}
    </div>
  );
}
