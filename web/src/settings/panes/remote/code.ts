// The pairing code on show. It is a secret, so it is kept only in this page's memory.

import { create } from 'zustand';
import { call } from '../../../protocol/client';
import type { Invitation, Rights } from '../../../protocol/generated';

const MINUTES = 10;

export interface Code extends Invitation {
  /** By this browser's clock, which need not agree with the host's. */
  endsAt: number;
  /** The device that took it. */
  takenBy?: string;
}

export const useCode = create<{ code: Code | null }>(() => ({ code: null }));

export async function endCode(): Promise<void> {
  const { code } = useCode.getState();
  if (code && !code.takenBy && code.endsAt > Date.now()) {
    // One that the host has already forgotten is as ended as it can be.
    await call('device/uninvite', { invitation: code.id }).catch((error: { reason?: string }) => {
      if (error.reason !== 'not-found') throw error as Error;
    });
  }
  useCode.setState({ code: null });
}

/** Ends the one before it. */
export async function makeCode(rights: Rights): Promise<void> {
  await endCode();
  const endsAt = Date.now() + MINUTES * 60_000;
  useCode.setState({ code: { ...(await call('device/invite', { rights, minutes: MINUTES })), endsAt } });
}
