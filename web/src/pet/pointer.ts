// What the pet makes of the pointer: where it is, and whether it is carrying the window.

import { type PointerEvent, type RefObject, useEffect, useRef, useState } from 'react';
import { isDesktop, shell } from '../desktop/shell';
import { showError } from '../ui/toast';
import { gazeAt } from './poses';

/** Closer to its middle than this, it looks straight ahead. */
const NEAR_PX = 24;
const DRAG_PX = 5;
const POLL_MS = 100;
/** The system drags the app's window and tells of no end, so a window that has rested this long has been put down. */
const RESTED_POLLS = 6;

export function useGaze(pet: RefObject<HTMLElement | null>): number | null {
  const [gaze, setGaze] = useState<number | null>(null);
  useEffect(() => {
    const stop = new AbortController();
    const look = ({ clientX, clientY }: MouseEvent) => {
      const box = pet.current?.getBoundingClientRect();
      if (!box) return;
      const [x, y] = [clientX - box.left - box.width / 2, clientY - box.top - box.height / 2];
      setGaze(Math.hypot(x, y) < NEAR_PX ? null : gazeAt(x, y));
    };
    addEventListener('pointermove', look, stop);
    document.documentElement.addEventListener('pointerleave', () => setGaze(null), stop);
    return () => stop.abort();
  }, [pet]);
  return gaze;
}

type Heading = 'left' | 'right' | null;
type Handlers = Record<
  'onPointerDown' | 'onPointerMove' | 'onLostPointerCapture',
  (it: PointerEvent) => void
>;

/** `wasDragged` tells a click from the end of a drag. */
export function useDrag(): { heading: Heading; handlers: Handlers; wasDragged: () => boolean } {
  const [heading, setHeading] = useState<Heading>(null);
  const press = useRef<{ x: number; y: number } | null>(null);
  const hasMoved = useRef(false);
  const isCarried = isDesktop && heading !== null;
  useEffect(() => {
    if (!isCarried) return;
    let [x, y, rested] = [screenX, screenY, 0];
    const timer = setInterval(() => {
      rested = x === screenX && y === screenY ? rested + 1 : 0;
      if (x !== screenX) setHeading(screenX < x ? 'left' : 'right');
      if (rested >= RESTED_POLLS) setHeading(null);
      [x, y] = [screenX, screenY];
    }, POLL_MS);
    return () => clearInterval(timer);
  }, [isCarried]);

  const handlers: Handlers = {
    onPointerDown({ button, screenX, screenY, pointerId, currentTarget }) {
      hasMoved.current = false;
      if (button !== 0) return;
      press.current = { x: screenX, y: screenY };
      currentTarget.setPointerCapture(pointerId);
    },
    onPointerMove({ screenX, screenY }) {
      if (!press.current) return;
      const [x, y] = [screenX - press.current.x, screenY - press.current.y];
      if (Math.hypot(x, y) < DRAG_PX) return;
      hasMoved.current = true;
      setHeading((before) => (x === 0 && before ? before : x < 0 ? 'left' : 'right'));
      press.current = isDesktop ? null : { x: screenX, y: screenY };
      if (isDesktop) shell('drag_pet').catch(showError);
      else moveBy(x, y);
    },
    onLostPointerCapture() {
      press.current = null;
      if (!isDesktop) setHeading(null);
    },
  };
  return { heading, handlers, wasDragged: () => hasMoved.current };
}
