// Keys, as a person with an input method and any platform presses them.

import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from 'react';
import { tinykeys } from 'tinykeys';

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** The key belongs to an input method. Safari sends the Enter that picks a candidate after the composition, as 229. */
export function isComposing(event: ReactKeyboardEvent | KeyboardEvent): boolean {
  const native = 'nativeEvent' in event ? event.nativeEvent : event;
  return native.isComposing || native.keyCode === 229;
}

/** Ctrl+Enter, or ⌘Enter. */
export function isSubmit(event: ReactKeyboardEvent): boolean {
  return event.key === 'Enter' && (event.metaKey || event.ctrlKey) && !isComposing(event);
}

/** A binding such as `$mod+k` or `g h`, as the keys to show. */
export function keyNames(binding: string): string[] {
  const names: Record<string, string> = {
    $mod: IS_APPLE ? '⌘' : 'Ctrl',
    Control: 'Ctrl',
    Shift: '⇧',
    Enter: '↵',
    Escape: 'Esc',
    Backquote: '`',
    Comma: ',',
  };
  return binding.split(/[+ ]/).map((key) => names[key] ?? key.toUpperCase());
}

/** A binding without `$mod` or `Control` yields to a field, a menu or a dialog that has the focus. */
export function useKeys(bindings: Record<string, () => void>): void {
  const press = useEffectEvent((binding: string, event: KeyboardEvent) => {
    const isTaken = (event.target as Element).closest?.(
      'input, textarea, [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=combobox]',
    );
    if (event.defaultPrevented || isComposing(event) || (isTaken && !/\$mod|Control/.test(binding))) return;
    event.preventDefault();
    bindings[binding]?.();
  });
  const names = Object.keys(bindings).join('\n');
  useEffect(() => {
    const entries = names
      .split('\n')
      .map((binding) => [binding, (event: KeyboardEvent) => press(binding, event)] as const);
    return tinykeys(window, Object.fromEntries(entries));
  }, [names]);
}
