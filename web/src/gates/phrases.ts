// The daemon's fixed English phrases, in the person's language. Any other text stays as it was sent.

import { create } from 'zustand';
import { usePreferences } from '../state/preferences';

/** Each `*` that is not Markdown's `**` stands for any text, which `$1`, `$2` and so on put back. */
export const CHINESE: Record<string, string> = {
  'Review the work': '审阅改动',
  'Review the work again': '再次审阅改动',
  'The work, or what it does to the base, has changed since it was last shown.':
    '自上次展示以来，改动本身或它对基准分支的影响已发生变化。',
  'The step "*" failed': '步骤“$1”失败',
  'The step "*" was interrupted': '步骤“$1”被中断',
  'The daemon stopped while `*` was running, so it may have done none, some or all of its work.':
    '后台服务在 `$1` 运行期间停止，它可能尚未执行、执行了一部分或已经完成。',
  '`*` exited with *': '`$1` 的退出码为 $2',
  'The set-up of * failed': '$1 的初始化失败',
  'The budget is spent (*)': '预算已用完（$1）',
  'So far: * *, *. The work is kept.': '目前已用：$1 轮，$3。改动已保留。',
  '* has no changes': '$1 没有改动',
  'The work cannot land yet': '暂时无法合并',
  'The work conflicts with * in *': '改动与 $2 的 $1 分支冲突',
  'Conflict markers remain in *': '$1 中仍有冲突标记',
  'A check fails on the merged tree': '合并后的内容有检查未通过',
  'The agent could not resolve it': '智能体未能解决',
  '* has uncommitted changes to * and * more': '$1 中有未提交的改动：$2 及另外 $3 个文件',
  '* has uncommitted changes to *': '$1 中有未提交的改动：$2',
  'Commit, stash or move those files, then try again.': '请先提交、储藏或移走这些文件，然后重试。',
  '* is in the middle of *': '$1 中有尚未完成的操作（$2）',
  'Finish or abort that, then try again.': '请先完成或中止该操作，然后重试。',
  'the branch has moved to *': '分支已移动到 $1',
  'Try again.': '请重试。',
  '* has unmerged changes to *': '$1 中有未合并的改动：$2',
  'There was nothing to merge.': '没有可合并的内容。',
  "*'s context is *% full": '$1 的上下文已用 $2%',
  'Parked until *, when it goes on by itself': '已暂停，将在 $1 自动继续',
  'Run `*`': '运行 `$1`',
  'Run `*…': '运行 `$1…',
  'Start a run of the workflow "*"': '启动工作流“$1”的一次运行',

  'The stage "*" failed': '阶段“$1”失败',
  'The hook "*" failed': '钩子“$1”失败',
  'The hook "*" was interrupted': '钩子“$1”被中断',
  '* is ready': '“$1”阶段已就绪',
  '* fails its checks': '“$1”阶段有检查未通过',
  '* has no document': '“$1”阶段没有产出文档',
  'An agent doubts *': '智能体对 $1 有疑问',
  'The run is paused': '运行已暂停',
  'Steps that are running finish, and no other starts.': '正在运行的步骤会继续完成，其他步骤不会开始。',
  'The work has landed in * *, and not yet in the rest.': '改动目前只合并到了 $1，其余项目尚未合并。',
  'Pick the winner': '选出胜者',

  'Go on with the work as it is': '保持现有改动并继续',
  'Have the agent follow the document as it is': '让智能体按现有文档执行',
  'Go back, and change the document': '返回并修改文档',
  'Go on': '继续',
  'Run the step again': '重新运行此步骤',
  'Run the set-up again': '重新初始化',
  'Go on without it': '跳过并继续',
  'Go on, with the same budget again': '追加同样的预算并继续',
  'Have * resolve it': '让 $1 解决',
  'Try to land again': '重新尝试合并',
  'Stop the run and keep its work': '中止运行并保留改动',
  'Save notes, and continue in this context': '保存笔记，在当前上下文中继续',
  'Hand off to a fresh context': '交接到新的上下文',
  'Hand off, and do so without asking from now on': '交接，且以后不再询问',
  'Go on as it is': '保持现状并继续',
  'Try again now': '立即重试',
  'Do not resume': '不再继续',

  'Preparing the folder': '正在准备目录',
  'Running the set-up': '正在初始化',
  'Checking whether the base fails too': '正在检查基准分支是否同样失败',
  'Checking the merged tree': '正在检查合并后的内容',
  'Checking the work again': '正在重新检查',
  'Resolving the conflict': '正在解决冲突',
  'Waiting to try again': '等待重试',
  'Looking at the changes': '正在查看改动',
  'Opening the pull request': '正在发起拉取请求',
  Merging: '正在合并',
  'Bringing in the base': '正在并入基准分支',
  'Taking back the merge': '正在撤销合并',
  'Removing the worktree': '正在移除工作树',
  'Restoring the worktree': '正在恢复工作树',
  '* is back at *': '$1 已回到 $2',
  'the new commit * on * reverts it': '$2 上的新提交 $1 已将其还原',
  '* no longer holds it': '$1 已不再包含它',
  'the merge had changed nothing on *': '该合并未改变 $1',

  Requirement: '需求',
  Design: '设计',
  Develop: '开发',
  Test: '测试',
  Review: '评审',
  'Work out what is wanted, and where it touches the code.': '弄清需求，以及它涉及哪些代码。',
  'Decide how to build it, with a section for each project.': '确定实现方案，每个项目各写一节。',
  "Build this project's part.": '实现此项目负责的部分。',
  'Add the tests that prove the change.': '补充能证明改动正确的测试。',
  'Judge the change through one lens.': '从一个视角评审改动。',

  'for each project': '对每个项目',
  'for each item': '对每一项',
  'in parallel': '并行',
  'until *': '直到 $1',
};

/** No phrase is this long, and a pattern with several gaps is slow on a long text. */
const LONGEST = 600;

type Translator = (text: string) => string;

const inEnglish: Translator = (text) => text;

function translator(phrases: Record<string, string>): Translator {
  const patterns = Object.entries(phrases).map(([english, chinese]) => {
    const source = english
      .replace(/[.()?+]/g, '\\$&')
      .replace(/\*\*?/g, (stars) => (stars === '*' ? '(.+)' : '\\*\\*'));
    return [new RegExp(`^${source}$`), chinese] as const;
  });
  const inChinese = (line: string) => {
    const known = line.length <= LONGEST && patterns.find(([pattern]) => pattern.test(line));
    if (!known) return line;
    const [pattern, chinese] = known;
    // A gap may hold the title of a shipped stage.
    return line
      .replace(pattern, chinese)
      .replace(/(?<=“)[A-Z][a-z ]+(?=”)/, (title) => phrases[title] ?? title);
  };
  // A cause and its hint come as two lines.
  return (text) => text.replace(/.+/g, inChinese);
}

const useChinese = create(() => ({ translate: translator(CHINESE) }));

/** For an area whose phrases are too many for every page to load. */
export function addPhrases(phrases: Record<string, string>): void {
  useChinese.setState({ translate: translator(Object.assign(CHINESE, phrases)) });
}

export function usePhrase(): Translator {
  const { translate } = useChinese();
  return usePreferences((all) => all.language) === 'zh' ? translate : inEnglish;
}
