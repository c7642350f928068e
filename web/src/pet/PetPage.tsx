// The pet, with its line or its gates above it. The window is as large as they are.

import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { addressOf } from '../app/places';
import { useAllGates } from '../hosts/gates';
import { useOwnStatus } from '../hosts/here';
import type { PetView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Failure } from '../ui/States';
import { Bubble } from './Bubble';
import { Figure } from './Figure';
import { useT } from './messages';
import type { Mood } from './mood';
import css from './Pet.module.css';
import { useDrag, useGaze } from './pointer';
import { useVisible } from './poses';
import { home, usePets, usePicture } from './shelf';
import { keyOf, Tray } from './Tray';
import { dismiss, useMood } from './useMood';
import { closeWindow, openPlace, resizeWindow } from './window';

const GREETING_MS = 1600;
/** For the screen that asks to sign in, which takes this page's place. */
const NOTICE = [340, 280] as const;

export function PetPage(): ReactNode {
  const [t, pets] = [useT(), usePets()];
  const stage = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const element = stage.current!;
    const observer = new ResizeObserver(() => resizeWindow(element.offsetWidth, element.offsetHeight));
    observer.observe(element);
    return () => {
      observer.disconnect();
      resizeWindow(...NOTICE);
    };
  }, []);
  const isOff = pets.data?.shown === false;
  useEffect(() => {
    if (isOff) closeWindow();
  }, [isOff]);
  const turnOn = useAction(() => home.call('pet/set', { shown: true }));
  const isLost = useOwnStatus() === 'lost';
  return (
    // The window follows the page, so a card's height is bounded by the screen's.
    <main ref={stage} className={css.stage} style={{ maxHeight: Math.min(760, screen.availHeight - 60) }}>
      {pets.error ? (
        <div className={css.tray}>
          <Failure error={pets.error} retry={pets.refetch} />
        </div>
      ) : isOff ? (
        <Button onClick={() => turnOn.mutate()}>{t('show')}</Button>
      ) : (
        (pets.data || isLost) && (
          <Companion pet={pets.data?.pets.find(({ id }) => id === pets.data?.chosen)} />
        )
      )}
    </main>
  );
}

function Companion({ pet }: { pet: PetView | undefined }): ReactNode {
  const [mood, isVisible] = [useMood(), useVisible()];
  const gates = useAllGates()
    .filter(({ host }) => host.status === 'open')
    .sort((a, b) => a.host.key.localeCompare(b.host.key));
  // The tray stays folded until there is a gate that it did not hold.
  const [folded, fold] = useState<string[]>([]);
  const isOpen = gates.some((it) => !folded.includes(keyOf(it)));
  const open = () => {
    openPlace(mood.source ? addressOf(mood.source.id) : '/', mood.source?.host);
    dismiss(mood);
  };
  if (!isVisible) return null;
  return (
    <>
      {isOpen ? (
        <Tray gates={gates} onFold={() => fold(gates.map(keyOf))} />
      ) : (
        mood.state !== 'idle' && <Bubble mood={mood} onClick={gates.length > 0 ? () => fold([]) : open} />
      )}
      <Body pet={pet} mood={mood} onClick={open} />
    </>
  );
}

function Body({ pet, mood, onClick }: { pet?: PetView; mood: Mood; onClick: () => void }): ReactNode {
  const [t, picture] = [useT(), usePicture(pet)];
  const button = useRef<HTMLButtonElement>(null);
  const [gaze, { heading, handlers, wasDragged }] = [useGaze(button), useDrag()];
  const [isHovered, setIsHovered] = useState(false);
  const [isGreeting, setIsGreeting] = useState(true);
  useEffect(() => {
    const timer = setTimeout(() => setIsGreeting(false), GREETING_MS);
    return () => clearTimeout(timer);
  }, []);
  // It jumps only when it is touched near its middle. Further out, it looks.
  const atRest = isHovered && gaze === null ? 'done' : isGreeting ? 'wave' : 'idle';
  const pose = heading ?? (mood.state === 'idle' ? atRest : mood.pose);
  const state = t(mood.pose === 'review' ? 'review' : mood.state);
  return (
    <>
      <button
        ref={button}
        type="button"
        className={css.pet}
        aria-label={t('petIs', { name: pet?.name ?? 'Flowsmith', state })}
        onPointerEnter={() => setIsHovered(true)}
        onPointerLeave={() => setIsHovered(false)}
        onClick={({ detail }) => (detail === 0 || !wasDragged()) && onClick()}
        {...handlers}
      >
        {!picture.isLoading && <Figure picture={picture.data} pose={pose} gaze={heading ? null : gaze} />}
      </button>
      <span role="status" className="unseen">
        {state}
      </span>
    </>
  );
}
