// A page's code or data can come late, when the person has already turned to something else.

let actedAt = '';
for (const event of ['pointerdown', 'keydown'])
  addEventListener(event, () => (actedAt = location.href), { capture: true });

/** Whether they have put the focus somewhere since this page was opened. What appears now leaves it there. */
export function isFocusChosen(): boolean {
  return actedAt === location.href && !document.activeElement?.matches('body, main');
}
