// The record's notes. A run's view has the text of its result alone, so the others are read from `findings.md`.

import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import { Prose } from '../gates/Prose';
import { blocks } from '../markdown/blocks';
import type { RecordNote, RunView } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Card, Section } from '../ui/Page';
import { Loaded } from '../ui/States';
import { useFile } from './Files';
import { useT } from './messages';

export function Notes({ run, notes }: { run: RunView; notes: RecordNote[] }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  if (notes.length === 0) return null;
  return (
    <Section title={t('notes')}>
      <Card>
        {notes.map((note) => (
          <Fold key={note.title} row title={phrase(note.title)} open={!!note.text}>
            {note.text ? <Prose text={note.text} /> : <Text run={run} title={note.title} />}
          </Fold>
        ))}
      </Card>
    </Section>
  );
}

function sectionOf(text: string, title: string): string {
  const plain = (line: string) => line.replace(/[\\\s]/g, '');
  const heads = blocks(text).filter((it) => it.kind === 'markdown' && it.text.startsWith('## '));
  const place = heads.findIndex((it) => plain(it.text) === plain(`## ${title}`));
  const head = heads[place];
  return head ? text.slice(head.at + head.text.length, heads[place + 1]?.at).trim() : '';
}

function Text({ run, title }: { run: RunView; title: string }): ReactNode {
  return (
    <Loaded from={useFile(run, 'findings.md')}>{(text) => <Prose text={sectionOf(text, title)} />}</Loaded>
  );
}
