// The findings that a person has chosen to have fixed. The report and the diff share the choice.

import { offers } from '../hosts/here';
import type { Finding, RunView, StageView } from '../protocol/generated';
import { records } from '../state/records';

/** `of` tells the report that the numbers are from, since the next one numbers its own findings. */
const choices = records<{ of: string; numbers: number[] } | null>('findings', 1, null);

export function mustFix({ severity }: Finding): boolean {
  return severity === 'blocker' || severity === 'major';
}

export interface Choice {
  /** Absent while findings cannot be sent. */
  fixer?: StageView;
  chosen: number[];
  choose: (findings: Finding[], isChosen: boolean) => void;
  forget: () => void;
}

/** At first those that must be fixed are chosen, unless the review is stale. */
export function useChoice(run: RunView | undefined): Choice {
  const [stored, store] = choices.useRecord(run?.id ?? '');
  const { findings = [], stale = false, fixer: id } = run?.review ?? {};
  const of = JSON.stringify([stale, findings.map(({ file, line, title }) => [file, line, title])]);
  const fixer = run && offers(run, 'rewind') ? run.stages.find((it) => it.id === id) : undefined;
  const usual = findings.filter((it) => !stale && mustFix(it)).map(({ number }) => number);
  const chosen = !fixer ? [] : stored?.of === of ? stored.numbers : usual;
  return {
    fixer,
    chosen,
    choose(findings, isChosen) {
      const numbers = findings.map(({ number }) => number);
      const others = chosen.filter((it) => !numbers.includes(it));
      store({ of, numbers: isChosen ? [...others, ...numbers].sort((a, b) => a - b) : others });
    },
    forget: () => store(null),
  };
}
