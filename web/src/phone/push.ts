// This browser's one push subscription, of which every host is told.

import { useEffect, useSyncExternalStore } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { PushSubscription as Subscription } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { linkTo, useHosts } from '../remote/hosts';
import { usePreferences } from '../state/preferences';
import { explain } from '../ui/toast';
import { isApple, isInstalled, useInstallation } from './install';
import { t } from './messages';

const SERVICE_MS = 30_000;

interface Wishes {
  /** The VAPID key pair, and what the push service gave for it. `null` while pushes are off. */
  keys: { vapid: string; server: number[]; endpoint: string; p256dh: string; auth: string } | null;
  gates: boolean;
  completions: boolean;
}

export const usePush = create<Wishes>()(
  persist((): Wishes => ({ keys: null, gates: true, completions: true }), {
    name: 'flowsmith.push',
    version: 1,
  }),
);

/** Why a host did not take the subscription, by its key. */
export const useRefusals = create<Partial<Record<string, string>>>(() => ({}));

export function obstacle(): 'insecure' | 'uninstalled' | 'absent' | 'denied' | null {
  if (!isSecureContext) return 'insecure';
  if (!('PushManager' in window && 'Notification' in window))
    return isApple && !isInstalled ? 'uninstalled' : 'absent';
  return Notification.permission === 'denied' ? 'denied' : null;
}

async function subscribe(manager: PushManager, vapid: string, server: number[]): Promise<void> {
  const made = await manager.subscribe({
    userVisibleOnly: true,
    applicationServerKey: new Uint8Array(server),
  });
  const { endpoint = '', keys: { p256dh = '', auth = '' } = {} } = made.toJSON();
  usePush.setState({ keys: { vapid, server, endpoint, p256dh, auth } });
}

export async function turnOn({ pushManager }: ServiceWorkerRegistration): Promise<void> {
  if ((await Notification.requestPermission()) !== 'granted') throw new Error(t('push.denied'));
  const pair = await crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, true, ['sign']);
  const { d = '' } = await crypto.subtle.exportKey('jwk', pair.privateKey);
  const server = new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey));
  await (await pushManager.getSubscription())?.unsubscribe();
  // A browser that cannot reach its service may never answer.
  const silence = new Promise((_, reject) => setTimeout(reject, SERVICE_MS, new Error(t('push.silent'))));
  await Promise.race([subscribe(pushManager, d, [...server]), silence]).catch(({ message }: Error) => {
    throw new CallError('failed', t('push.failed', { why: message }), t('push.failedHint'));
  });
}

/** A host that cannot be told now hears it from the push service. */
export async function turnOff(): Promise<void> {
  usePush.setState({ keys: null });
  await (await useInstallation.getState().registration?.pushManager.getSubscription())?.unsubscribe();
}

function onVisibility(changed: () => void): () => void {
  document.addEventListener('visibilitychange', changed);
  return () => document.removeEventListener('visibilitychange', changed);
}

/** Keeps the subscription alive. A browser may replace it, and a person may withdraw the permission. */
export function useSubscription(): void {
  const registration = useInstallation((it) => it.registration);
  useEffect(() => {
    const { keys } = usePush.getState();
    if (!registration || !keys) return;
    if (obstacle() || Notification.permission !== 'granted') return void usePush.setState({ keys: null });
    // With no network, the next start tries again.
    subscribe(registration.pushManager, keys.vapid, keys.server).catch(() => {});
  }, [registration]);
}

/** Tells one host what to push, and holds its pushes back while the app is in view. */
export function PushFrom({ host }: { host: string }): null {
  const { keys, gates, completions } = usePush();
  const language = usePreferences((all) => all.language);
  const isOpen = useHosts(({ hosts }) => hosts.some((it) => it.key === host && it.status === 'open'));
  const isInView = useSyncExternalStore(onVisibility, () => !document.hidden);
  const isOn = !!keys;

  useEffect(() => {
    if (!isOpen) return;
    const { endpoint = '', p256dh = '', auth = '', vapid = '' } = keys ?? {};
    const subscription: Subscription | null = keys && {
      endpoint,
      p256dh,
      auth,
      vapid,
      gates,
      completions,
      language,
    };
    linkTo(host)
      .call('push/set', { subscription })
      .then(
        () => useRefusals.setState({ [host]: undefined }),
        (error) => useRefusals.setState({ [host]: explain(error).cause }),
      );
  }, [host, isOpen, keys, gates, completions, language]);

  useEffect(() => {
    if (!isOn || !isOpen || !isInView) return;
    const ignore = () => {};
    return linkTo(host).watch('push/hold', {}, { snapshot: ignore, change: ignore, error: ignore });
  }, [host, isOn, isOpen, isInView]);
  return null;
}
