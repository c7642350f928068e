// What the element around any gate does: it takes no double click, and hands the focus on when it goes.

import type { ComponentProps } from 'react';
import type { GateView } from '../protocol/generated';
import './clicks';

/** The props of that element. */
export function frame(gate: GateView): Pick<ComponentProps<'div'>, 'tabIndex'> & {
  ref: typeof handOn;
  'data-gate': string;
} {
  return { ref: handOn, tabIndex: -1, 'data-gate': gate.id };
}

/** A button is disabled while its answer is on the way, and would drop the focus. */
export function holdFocus(gate: GateView): void {
  if (document.activeElement instanceof HTMLTextAreaElement) return;
  document.querySelector<HTMLElement>(`[data-gate="${CSS.escape(gate.id)}"]`)?.focus({ preventScroll: true });
}

const gates = () => [...document.querySelectorAll<HTMLElement>('[data-gate]')];

function handOn(element: HTMLElement | null): () => void {
  return () => {
    if (!element?.contains(document.activeElement)) return;
    const place = gates().indexOf(element);
    queueMicrotask(() => {
      if (document.activeElement !== document.body) return;
      const left = gates();
      // On a touch screen the composer would raise the keyboard over the agent's reply.
      const composer = matchMedia('(pointer: coarse)').matches ? null : document.getElementById('composer');
      const next = left[place] ?? left.at(-1) ?? composer ?? document.querySelector('main');
      if (next?.matches('main')) next.tabIndex = -1;
      next?.focus();
    });
  };
}
