// Answering a gate, and what a person has typed towards that.

import type { UseMutationResult } from '@tanstack/react-query';
import { call, newCommand } from '../protocol/client';
import type { Answer, GateView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { useAction } from '../protocol/queries';
import { records } from '../state/records';
import { toast } from '../ui/toast';
import { holdFocus } from './frame';
import { t } from './messages';

/** `note` goes with a send-back, a denial or an answer; `message` is for the commit. */
type Box = 'note' | 'question' | 'message';
export type Draft = Record<Box, string> & { open: Box | null };

const drafts = records<Draft>('gate', 1, { open: null, note: '', question: '', message: '' });

/** An approval that an edit voids, or a stage's gate after a follow-up, opens again under a new id with its draft. */
function draftKey({ id, kind, run, step, lane }: GateView): string {
  return kind === 'approval' || kind === 'stage' ? JSON.stringify([run, step, lane]) : id;
}

export function useDraft(gate: GateView): [Draft, (change: Partial<Draft>) => void] {
  const key = draftKey(gate);
  const [draft, set] = drafts.useRecord(key);
  return [draft, (change) => set({ ...drafts.get(key), ...change })];
}

/** Whether the gate took it. A gate that has closed meanwhile is no fault, and is explained. */
export async function reach(gate: GateView, request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    const isOpen = async () => (await call('gate/list', {})).some(({ id }) => id === gate.id);
    if (error.reason === 'voided') {
      toast.warning(t('voided'), { description: t('voidedText'), duration: 15_000 });
    } else if (error.reason === 'refused' && !(await isOpen())) {
      toast.info(t('late'), { description: t('lateText'), duration: 10_000 });
    } else throw error;
    return false;
  }
}

/** `taken` runs even if the gate's card has gone by then. */
export function useAnswer(
  gate: GateView,
  taken?: (answer: Answer) => void,
): UseMutationResult<void, Error, Answer> {
  return useAction(async (answer: Answer) => {
    holdFocus(gate);
    if (!(await reach(gate, call('gate/answer', { command: newCommand(), gate: gate.id, answer })))) return;
    drafts.set(draftKey(gate), null);
    taken?.(answer);
  });
}
