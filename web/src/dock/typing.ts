// What goes from the emulator to the program: in order, and without answers to questions that are long past.

/** In UTF-16 units, so well under the daemon's 1 MiB. */
const PART = 256 << 10;

/** Sends one request at a time, with all that came meanwhile in the next. After a failure, what waited is dropped. */
export function inOrder(
  send: (text: string) => Promise<unknown>,
  failed: (error: unknown) => void,
  part = PART,
): (text: string) => void {
  let waiting = '';
  let isSending = false;
  const drain = async () => {
    isSending = true;
    try {
      while (waiting) {
        const splitsPair = (waiting.codePointAt(part - 1) ?? 0) > 0xffff;
        const text = waiting.slice(0, splitsPair ? part + 1 : part);
        waiting = waiting.slice(text.length);
        await send(text);
      }
    } catch (error) {
      // The rest of a command without its start could be another command.
      waiting = '';
      failed(error);
    }
    isSending = false;
  };
  return (text) => {
    waiting += text;
    if (!isSending) void drain();
  };
}

/** Whether the emulator says this by itself: its kind, the cursor's place, a mode, a colour or the focus. */
export function isAnswer(data: string): boolean {
  return data.startsWith('\x1b') && /^(\[[?>]?[\d;]*([cnRt]|\$y)|\[[IO]|[\]P].+\\)$/s.test(data.slice(1));
}
