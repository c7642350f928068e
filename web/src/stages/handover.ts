// What Next passes on: the gate's own words, under the person's edits. The edits outlast a follow-up and a reload.

import type { Brief, GateView } from '../protocol/generated';
import { records } from '../state/records';

interface Edits {
  note?: string;
  briefs: Partial<Brief>[];
}

const stored = records<Edits>('handover', 1, { briefs: [] });

export interface Handing {
  note: string;
  briefs: Brief[];
  /** Only what the person has changed. */
  edits: Edits;
  /** `undefined` takes an edit back. */
  setNote: (note: string | undefined) => void;
  setBrief: (project: string, change: Partial<Brief>) => void;
  forget: () => void;
}

export function useHandover({ run, step, handover }: GateView): Handing {
  const [edits, set] = stored.useRecord(`${run}/${step}`);
  const own = (project: string) => edits.briefs.find((it) => it.project === project);
  return {
    edits,
    note: edits.note ?? handover?.note ?? '',
    briefs: (handover?.briefs ?? []).map(({ project, text, skip }) => ({
      project,
      text: own(project)?.text ?? text,
      skip: own(project)?.skip ?? skip,
    })),
    setNote: (note) => set({ ...edits, note }),
    setBrief(project, change) {
      const others = edits.briefs.filter((it) => it.project !== project);
      set({ ...edits, briefs: [...others, { ...own(project), ...change, project }] });
    },
    forget: () => set(null),
  };
}
