// The field whose text is the address's `q`. It searches as one types, but not for half of an input method's word.

import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useCommands } from '../app/commands';
import { usePhone } from '../state/preferences';
import { SearchField } from '../ui/Field';
import { isFocusChosen } from '../ui/focus';
import { isComposing } from '../ui/keys';
import { amend, useAddress } from './address';

const PAUSE_MS = 120;

export function QueryField({ label }: { label: string }): ReactNode {
  const [query, isPhone] = [useAddress().get('q'), usePhone()];
  const field = useRef<HTMLInputElement>(null);
  /** What is typed and not yet in the address. */
  const [typed, setTyped] = useState<string>();
  const [isHeld, setIsHeld] = useState(false);
  useEffect(() => {
    if (typed === undefined || isHeld) return;
    const timer = setTimeout(() => {
      amend({ q: typed, page: '' });
      setTyped((now) => (now === typed ? undefined : now));
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, isHeld]);
  useCommands([{ label, icon: Search, keys: '/', run: () => field.current?.focus() }]);
  return (
    <SearchField
      ref={field}
      label={label}
      value={typed ?? query}
      autoFocus={!isPhone && !isFocusChosen()}
      onChange={setTyped}
      onCompositionStart={() => setIsHeld(true)}
      onCompositionEnd={() => setIsHeld(false)}
      onKeyDown={(event) => {
        if (isComposing(event) || !['ArrowDown', 'Enter'].includes(event.key)) return;
        event.preventDefault();
        document.querySelector<HTMLElement>('main [data-stop]')?.focus();
      }}
    />
  );
}
