// The learnings that went to the agent with a prompt, folded, and as the plain text that it got.

import { Lightbulb } from 'lucide-react';
import type { ReactNode } from 'react';
import { linesOf, visible } from '../code/text';
import { defineMessages } from '../i18n/messages';
import type { RecalledLearning } from '../protocol/generated';
import { Badge } from '../ui/Status';
import { Disclosure } from './Disclosure';
import css from './Transcript.module.css';

// Here, so that they load only with the card.
const { useT } = defineMessages({
  recalled_one: ['Recalled {{count}} learning', '回忆了 {{count}} 条经验'],
  recalled_other: ['Recalled {{count}} learnings', '回忆了 {{count}} 条经验'],
  stale: ['Stale', '已过时'],
});

export function Recalled({ id, learnings }: { id: string; learnings: RecalledLearning[] }): ReactNode {
  const t = useT();
  return (
    <Disclosure
      id={id}
      icon={Lightbulb}
      title={t('recalled', { count: learnings.length })}
      detail={learnings.map(({ key }) => visible(key)).join(', ')}
    >
      <div className={css.panel} role="list">
        {learnings.map(({ id, key, namespace, value, is_stale }) => (
          <div key={id} role="listitem" className={css.learning}>
            <p>
              <b>{visible(key)}</b> <span className="dim">{visible(namespace)}</span>{' '}
              {is_stale && <Badge tone="warn">{t('stale')}</Badge>}
            </p>
            <p>{linesOf(value).map(visible).join('\n')}</p>
          </div>
        ))}
      </div>
    </Disclosure>
  );
}
