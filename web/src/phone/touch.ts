// Fits the page to a phone's keyboard and to its Back gesture.

/** Less than any keyboard, and more than a browser's own bars. */
const KEYBOARD_PX = 150;

/** Safari lays its keyboard over the page, where Chrome makes the page shorter. */
export function followKeyboard(): void {
  const [root, view] = [document.documentElement, visualViewport];
  if (!view) return;
  let full = { width: 0, height: 0 };
  const fit = () => {
    if (view.scale > 1.01) return;
    if (view.width !== full.width || view.height > full.height)
      full = { width: view.width, height: view.height };
    const isTyping = !!document.activeElement?.matches('input, textarea');
    const isUp = isTyping && view.height < full.height - KEYBOARD_PX;
    root.toggleAttribute('data-keyboard', isUp);
    root.style.setProperty('--visible', isUp ? `${view.height}px` : '100dvh');
    if (!isUp) return;
    scrollTo(0, 0);
    document.activeElement?.scrollIntoView({ block: 'nearest' });
  };
  view.addEventListener('resize', fit);
  view.addEventListener('scroll', fit);
  fit();
}

declare const CloseWatcher: (new () => { onclose: () => void; destroy: () => void }) | undefined;

/** Android's Back closes the dialog or menu on top, as Escape does, before it leaves the page. */
export function closeOnBack(): void {
  if (typeof CloseWatcher === 'undefined') return;
  let watcher: InstanceType<typeof CloseWatcher> | null = null;
  const look = () => {
    watcher?.destroy();
    watcher = document.querySelector('[role=dialog], [role=menu]') && new CloseWatcher();
    if (!watcher) return;
    watcher.onclose = () =>
      document.dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape', cancelable: true }));
  };
  new MutationObserver(look).observe(document.body, { childList: true });
}
