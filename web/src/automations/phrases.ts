// What the shipped spells, the scheduler and the workers say.

import { addPhrases } from '../gates/phrases';

const WORKERS = {
  'Starts scheduled runs, and sleeps until the next': '启动到期的运行，其余时间休眠',
  "Brings a folder's index up to date when it is used": '在用到某个文件夹时更新它的索引',
  "Makes an index's vectors with the local model": '用本地模型为索引生成向量',
  'Notes moments that may hold a lesson, after a turn or a decision':
    '在一轮对话或一次决定之后，记下可能有经验可取的时刻',
  'Has an agent distil those moments when work ends': '工作结束时，由智能体提炼这些时刻',
  'Learns from each finished run, and prunes its patterns when full':
    '从每次结束的运行中学习，模式存满时进行清理',
  "Keeps agents' processes ready for their next turn": '保持智能体的进程就绪，以便开始下一轮',
};

const SCHEDULER = {
  '* comes from a repository and is not trusted yet': '$1 来自仓库，尚未被信任',
  '* has changed since you trusted it': '$1 在你信任之后发生了变化',
  '* comes from a repository, so it is held until you run `flowsmith trust`.':
    '$1 来自仓库，在你信任它之前不会运行。',
  'The daemon does not start at login, so schedules stop when the machine restarts. `flowsmith daemon install` mends that.':
    '后台服务不会在登录时启动，机器重启后定时任务会停止。运行 `flowsmith daemon install` 即可解决。',
  '* does the same at the same times.': '$1 会在相同的时间做相同的事。',
  "it is due, and waits for another schedule's run to end": '已到期，正在等待其他定时任务的运行结束',
  'it ran before the clock was set back': '时钟回拨之前已经运行过',
  "its runs of the last 24 hours have spent the day's turns": '过去 24 小时的运行已用完当天的轮数',
  'It goes on by itself once those are a day old.': '这些运行满一天后会自动恢复。',
  "other schedules' runs took every place": '其他定时任务的运行占满了名额',
  'Raise `schedules.max_running` in your settings, or spread the times.':
    '请在设置中调高 `schedules.max_running`，或错开时间。',
  'the daemon was stopped, the machine slept or the clock was set forward':
    '后台服务已停止、机器休眠，或时钟被调快',
  'its last run, *, has not ended': '上一次运行 $1 尚未结束',
  '`flowsmith status *` shows it, and `flowsmith abort *` ends it.':
    '用 `flowsmith status $1` 查看，用 `flowsmith abort $2` 结束它。',
  'Write minute, hour, day, month and weekday, as in "30 2 * * 1-5".':
    '请依次写分、时、日、月、星期，如 "30 2 * * 1-5"。',
  'Write a number and s, m, h or d, as in 6h.': '请写一个数字加 s、m、h 或 d，如 6h。',
  'Give a day that exists, and is not past.': '请给出真实存在且尚未过去的日期。',
};

const SPELLS = {
  'Asks the auditor of each lock file for known vulnerabilities. Fails if one finds any, or cannot run.':
    '用各锁文件对应的审计工具查找已知漏洞。发现漏洞或工具无法运行即为失败。',
  "The least severity that fails npm's and pnpm's audits": '使 npm 和 pnpm 审计失败的最低严重程度',
  'Has an agent sum up recent mail, and posts that to Slack. Needs IMAP_USER, IMAP_PASSWORD and SLACK_WEBHOOK_URL.':
    '由智能体汇总近期邮件并发到 Slack。需要 IMAP_USER、IMAP_PASSWORD 和 SLACK_WEBHOOK_URL。',
  'The IMAP server, such as imap.gmail.com': 'IMAP 服务器，如 imap.gmail.com',
  'How far back to read': '读取最近几天的邮件',
  "Runs the project's tests, and says when they last passed.": '运行项目的测试，并说明上次通过的时间。',
  'The test command. By default, that of Cargo, npm, Go, pytest or Make':
    '测试命令。默认使用 Cargo、npm、Go、pytest 或 Make 的命令',
  'Lists local branches that are merged or long untouched. Can delete the merged ones.':
    '列出已合并或长期未动的本地分支，可删除已合并的分支。',
  'A branch without a commit for this long is stale': '分支多少天没有提交即视为陈旧',
  'What counts as merged. By default main, master or trunk':
    '合并到哪个分支才算已合并。默认为 main、master 或 trunk',
  'Delete the merged branches': '删除已合并的分支',
  'Lists your commits on every branch since a day that you give, and the work that is not committed.':
    '列出从指定日期起你在各分支上的提交，以及尚未提交的改动。',
  "Whose commits. By default, those of git's user.email": '谁的提交。默认为 git 的 user.email',
  "Counts TODO, FIXME and HACK notes by file, and compares the total with the last report's.":
    '按文件统计 TODO、FIXME 和 HACK 注释，并与上次报告的总数比较。',
  'The words to look for, as a regular expression': '要查找的词，写成正则表达式',
  'Where to look': '查找的位置',
};

addPhrases({ ...WORKERS, ...SCHEDULER, ...SPELLS });
