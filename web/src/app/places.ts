// Where things are in the cockpit, and where the person is.

import { useLocation } from 'wouter';
import type { GateView, Overview, WorkspaceView } from '../protocol/generated';
import { useOverview } from '../protocol/watches';

/** The page of a workspace, chat or run. */
export function addressOf(id: string): string {
  return `/${id[0]}/${id}`;
}

export function ownerOf(gate: GateView): string {
  return gate.run ?? gate.session ?? '';
}

/** The workspace that has this id, or that the chat or run with this id belongs to. */
export function workspaceOf(
  overview: Overview | undefined,
  id: string | undefined,
): WorkspaceView | undefined {
  const chat = overview?.chats.find((chat) => chat.id === id);
  const run = overview?.runs.find((run) => run.id === id);
  const wanted = chat?.workspace ?? run?.started_in ?? id;
  return overview?.workspaces.find((workspace) => workspace.id === wanted);
}

/** The id of the workspace, chat or run on the screen, and its workspace. */
export function useHere(): { id: string | undefined; workspace: WorkspaceView | undefined } {
  const id = /^\/[wsr]\/(\w+)/.exec(useLocation()[0])?.[1];
  return { id, workspace: workspaceOf(useOverview().data, id) };
}

/** Those in use, the pinned ones first. */
export function openWorkspaces(overview: Overview | undefined): WorkspaceView[] {
  const open = overview?.workspaces.filter((workspace) => !workspace.archived) ?? [];
  return open.sort((a, b) => Number(b.pinned) - Number(a.pinned) || b.created_at - a.created_at);
}
