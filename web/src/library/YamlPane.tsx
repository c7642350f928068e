// The open file as text, and what the daemon finds wrong with it.

import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { LibraryProblem } from '../protocol/generated';
import { like, plain } from '../settings/document';
import { NumberedText } from '../settings/NumberedText';
import { useEditing } from './editing';
import css from './Editor.module.css';
import { useT } from './messages';

const FIELD = 'library-yaml';

export function YamlPane({ beside, onType }: { beside: ReactNode; onType: () => void }): ReactNode {
  const { text, problems, readOnly, apply } = useEditing();
  return (
    <div className={css.columns}>
      {beside}
      <div className={css.yaml}>
        <NumberedText
          id={FIELD}
          aria-label="YAML"
          aria-invalid={problems.length > 0}
          badLines={problems.map(({ line }) => line)}
          readOnly={readOnly}
          value={plain(text)}
          onChange={({ target }) => {
            onType();
            apply((old) => like(old, target.value));
          }}
        />
      </div>
    </div>
  );
}

/** `onJump` brings the text into view. */
export function Problems({ onJump }: { onJump: () => void }): ReactNode {
  const t = useT();
  const { problems } = useEditing();
  const jump = ({ line }: LibraryProblem) => {
    flushSync(onJump);
    const field = document.getElementById(FIELD) as HTMLTextAreaElement;
    const lines = field.value.split('\n');
    const start = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    field.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    field.focus({ preventScroll: true });
    const mark = [...(field.parentElement?.querySelectorAll('mark') ?? [])].find(
      (it) => Number(it.textContent) === line,
    );
    mark?.scrollIntoView({ block: 'center' });
  };
  return (
    <section className={css.problems} aria-label={t('problems')} aria-live="polite">
      {problems.map((problem, index) => (
        <button key={index} type="button" onClick={() => jump(problem)}>
          <TriangleAlert />
          <span className="dim figures">{t('line', { line: problem.line })}</span>
          <span>{problem.message}</span>
        </button>
      ))}
    </section>
  );
}
