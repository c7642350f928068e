// Why a turn failed, and the ways on from here.

import { ArrowLeftRight, Ban, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useCommon } from '../i18n/common';
import { useFormat } from '../i18n/format';
import { defineMessages } from '../i18n/messages';
import type { Fault } from '../protocol/generated';
import { useAgents } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Note } from '../ui/Status';
import { Phrase } from './phrases';
import css from './Turn.module.css';

const { useT } = defineMessages({
  'not-installed': ['The agent is not installed', '智能体未安装'],
  'not-signed-in': ['The agent is not signed in', '智能体未登录'],
  quota: ['The quota is spent', '额度已用完'],
  overloaded: ['The service is overloaded', '服务过载'],
  'context-full': ['The context is full', '上下文已满'],
  stalled: ['The agent stopped responding', '智能体没有响应'],
  exited: ['The agent exited', '智能体意外退出'],
  empty: ['The agent gave no reply', '智能体没有回复'],
  refused: ['The agent refused', '智能体拒绝了请求'],
  other: ['The turn failed', '此轮次失败'],
  denied: ['The agent stopped when this was denied', '此操作被拒绝后，智能体已停下'],
  'advice.not-installed': ['Install it, or use another agent.', '请先安装，或换一个智能体。'],
  'advice.not-signed-in': ['Sign in, then try again.', '请登录后重试。'],
  'advice.quota': ['Wait for it to reset, or use another agent.', '请等待额度重置，或换一个智能体。'],
  'advice.overloaded': [
    'Try again in a few minutes, or use another model or agent.',
    '请过几分钟再试，或换一个模型或智能体。',
  ],
  'advice.context-full': [
    'Give it a smaller task, use another agent, or start a new chat.',
    '请缩小任务、换一个智能体，或新建对话。',
  ],
  'advice.stalled': ['Check the network, then try again.', '请检查网络后重试。'],
  'advice.exited': [
    'Try again. If it exits again, check that it runs in a terminal.',
    '请重试。如果再次退出，请检查它能否在终端中运行。',
  ],
  'advice.empty': ['Try again, or use another agent.', '请重试，或换一个智能体。'],
  'advice.refused': ['Reword the task, or allow what it needs.', '请换个说法，或允许它所需的操作。'],
  'advice.other': [
    'Try again. If it fails again, check that the agent answers in a terminal.',
    '请重试。如果再次失败，请检查智能体能否在终端中正常回复。',
  ],
  resets: ['It resets on {{at}}.', '将于 {{at}} 重置。'],
  goOn: ['Go on with {{name}}', '换用 {{name}} 继续'],
  signIn: ['Sign in…', '去登录…'],
  install: ['See how to install it', '查看安装方法'],
});

const DENIED = /^[^:]+ would not go on: this was denied: (.+)$/s;
/** The hints that the advice above stands in for: the general ones, and those for the command line. */
const REPLACED = /^(Check that `|Reword the task)|`(--|flowsmith )/;

interface Props {
  fault: Fault;
  agent: string;
  /** Sends the message again, to another agent if one is given. */
  onRetry?: (agent?: string) => void;
}

export function FaultNote({ fault, agent, onRetry }: Props): ReactNode {
  const [t, common, format, [, navigate]] = [useT(), useCommon(), useFormat(), useLocation()];
  const agents = useAgents().data ?? [];
  const { kind, message, hint, resets_at: resets } = fault;
  const retry = onRetry && (
    <Button small onClick={() => onRetry()}>
      {common('retry')}
    </Button>
  );
  const denied = kind === 'refused' && DENIED.exec(message)?.[1];
  if (denied) {
    return (
      <Note icon={Ban} action={retry}>
        <p className={css.strong}>{t('denied')}</p>
        <p className="dim truncate">{withCode(denied)}</p>
      </Note>
    );
  }

  const isSpent = kind === 'quota' || kind === 'overloaded';
  const others = agents.filter((it) => isSpent && it.id !== agent && it.installed && it.signed_in !== false);
  const setUp = kind === 'not-signed-in' ? t('signIn') : kind === 'not-installed' && t('install');
  // These kinds have many causes, and the daemon may know the cure for this one.
  const cure = ['other', 'refused', 'exited'].includes(kind) && hint && !REPLACED.test(hint) && hint;
  return (
    <Note tone="bad" icon={TriangleAlert}>
      <p className={css.strong}>{t(kind)}</p>
      <p>
        <Phrase text={message} />
      </p>
      {resets && <p>{t('resets', { at: format.moment(resets) })}</p>}
      <p className="dim">
        {!cure ? t(`advice.${kind}`) : cure.includes('`') ? withCode(cure) : <Phrase text={cure} />}
      </p>
      <div className={css.ways}>
        {setUp && (
          <Button small onClick={() => navigate('/settings/agents')}>
            {setUp}
          </Button>
        )}
        {onRetry &&
          others.map(({ id, name }) => (
            <Button key={id} small icon={ArrowLeftRight} onClick={() => onRetry(id)}>
              {t('goOn', { name })}
            </Button>
          ))}
        {retry}
      </div>
    </Note>
  );
}

/** A title that was cut has lost its closing backtick. */
function withCode(text: string): ReactNode {
  return text.split(/`([^`]+)`?/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));
}
