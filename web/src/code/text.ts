// Lines of text, and the characters in them that a reader would not see.

/**
 * Controls, format characters such as those that reorder text, and blank letters. A tab is none, nor is what joins
 * or varies an emoji.
 */
export const INVISIBLE =
  /(?!\t|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D|(?<=\p{Emoji})\uFE0F)[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export function codePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** A name, with its invisible characters spelled out. */
export function visible(name: string): string {
  return name.replace(INVISIBLE, (character) => `‹${codePoint(character)}›`);
}

/** Without their endings. */
export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
