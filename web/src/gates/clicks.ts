// A gate that is answered makes way for the next, which the second half of a double click must not answer unseen.

/** A double tap is counted here, because not every browser counts taps in `detail`. */
const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 48;

let isTouch = false;
let last: { click: MouseEvent; isOnGate: boolean } | undefined;

function isRepeat(click: MouseEvent): boolean {
  if (click.detail > 1) return true;
  if (!isTouch || !last) return false;
  const distance = Math.hypot(click.clientX - last.click.clientX, click.clientY - last.click.clientY);
  return click.timeStamp - last.click.timeStamp < DOUBLE_TAP_MS && distance < DOUBLE_TAP_PX;
}

function notePointer(event: PointerEvent): void {
  isTouch = event.pointerType !== 'mouse';
}

/** A repeat is dropped if it is on a gate's button, or follows a click on one, which may have opened a dialog. */
function dropRepeat(click: MouseEvent): void {
  // A key's click.
  if (click.detail === 0) return;
  const repeats = isRepeat(click);
  const isOnButton = click.target instanceof Element && !!click.target.closest('[data-gate] button');
  const isOnGate = isOnButton || (repeats && !!last?.isOnGate);
  last = { click, isOnGate };
  if (!repeats || !isOnGate) return;
  click.preventDefault();
  click.stopPropagation();
}

addEventListener('pointerdown', notePointer, true);
addEventListener('click', dropRepeat, true);
