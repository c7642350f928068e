// Puts a person's files where the daemon can attach them, and into a draft.

import { create } from 'zustand';
import { call } from '../protocol/client';
import { CallError } from '../protocol/link';
import { showError, toast } from '../ui/toast';
import { changeDraft, drafts } from './drafts';
import { t } from './messages';

/** The daemon's limits, checked here so that nothing is uploaded in vain. */
const MOST = { files: 32, bytes: 100 << 20 };
const PART_BYTES = 2 << 20;

export interface Upload {
  id: number;
  draft: string;
  name: string;
}

/** Those under way. One that is taken off the list stops. */
export const useUploads = create<Upload[]>(() => []);
let lastId = 0;
/** One at a time, so that they keep their order and leave the connection room. */
let line = Promise.resolve();

export function cancelUpload(upload: Upload): void {
  useUploads.setState((all) => all.filter((it) => it !== upload), true);
}

export function attach(draft: string, files: Iterable<File>): void {
  for (const file of files) {
    const count =
      drafts.get(draft).files.length + useUploads.getState().filter((it) => it.draft === draft).length;
    if (count >= MOST.files) return void toast.error(t('tooMany', { most: MOST.files }));
    if (file.size > MOST.bytes) {
      toast.error(t('tooLarge', { name: file.name }), { description: t('nameIt') });
      continue;
    }
    const upload = { id: ++lastId, draft, name: file.name };
    useUploads.setState((all) => [...all, upload], true);
    line = line
      .then(() => store(upload, file))
      .catch(showError)
      .finally(() => cancelUpload(upload));
  }
}

async function store(upload: Upload, file: File): Promise<void> {
  const isWanted = () => useUploads.getState().includes(upload);
  let path = '';
  for (let at = 0; isWanted() && (!path || at < file.size);) {
    const base64 = await base64Of(file.slice(at, at + PART_BYTES));
    try {
      path = await call('attachment/upload', { name: file.name, base64, append: path ? [path, at] : null });
      at += PART_BYTES;
    } catch (error) {
      // A part that is sent twice lands on itself.
      if (!(error instanceof CallError && error.reason === 'disconnected')) throw error;
    }
  }
  if (isWanted()) changeDraft(upload.draft, ({ files }) => ({ files: [...files, path] }));
}

export function base64Of(part: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(',')[1] ?? '');
    reader.onerror = () => reject(reader.error ?? new Error());
    reader.readAsDataURL(part);
  });
}
