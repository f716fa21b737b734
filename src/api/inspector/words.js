// The page's own words, each in English and Chinese. `{0}` stands for the first argument of `say`.

import { NAMES } from "./names.js";

const LANGUAGE_KEY = "memcar-language";

const WORDS = {
  inspector: ["inspector", "检查器"],
  otherLanguage: ["中文", "English"],
  refresh: ["Refresh", "刷新"],
  more: ["Show more", "显示更多"],
  earlier: ["Show those before", "显示前面的"],
  showAll: ["Show all", "展开"],
  none: ["None.", "无。"],
  failed: ["The request failed", "请求失败"],
  unreachable: ["The server does not answer. Is memcar still running?", "服务器没有响应。memcar 还在运行吗？"],
  token: ["Bearer token", "访问令牌"],
  tokenNeeded: ["This server needs a token", "此服务器需要令牌"],
  tokenAdvice: ["It is kept in this tab until you close it.", "令牌只保存在此标签页中，关闭后即清除。"],
  tokenRefused: ["The server does not know that token.", "服务器不认识这个令牌。"],
  forgetToken: ["Forget token", "清除令牌"],
  continue: ["Continue", "继续"],

  tenant: ["Tenant", "租户"],
  default: ["default", "默认"],
  userId: ["User id", "用户 ID"],
  open: ["Open", "打开"],
  users: ["Users", "用户"],
  sessions: ["Sessions", "会话"],
  topics: ["Topics", "话题"],
  messageCount: ["{0} msg", "{0} 条"],
  noUsers: ["This tenant has no users yet.", "此租户还没有用户。"],
  cannotListUsers: [
    "Listing users needs admin rights to this tenant. Type a user id above.",
    "列出用户需要此租户的管理员权限。请在上方输入用户 ID。",
  ],
  chooseUser: ["Choose a user", "请选择用户"],
  chooseUserAdvice: [
    "See what each of their prompts held, and why something was left out.",
    "查看每条提示词包含了什么，以及某些内容为何被遗漏。",
  ],
  noSessions: ["This user has no sessions", "此用户没有会话"],
  noSessionsAdvice: [
    "Check the tenant and the user id: they must match exactly.",
    "请检查租户和用户 ID，二者必须完全一致。",
  ],

  turns: ["Turns", "轮次"],
  noPrompts: ["No prompt was built in this session", "此会话还没有构建过提示词"],
  noPromptsAdvice: [
    "Each call of BuildPrompt appears here. What was stored is under Messages.",
    "每次调用 BuildPrompt 都会显示在这里。已存储的内容见“消息”。",
  ],
  overTime: ["Tokens over time", "各轮 token 用量"],
  overTimeAdvice: [
    "Choose a turn. The dashed line is the budget, and ▼ marks a new epoch, as at a compaction.",
    "点击选择一轮。虚线是预算，▼ 表示新周期开始（如发生压缩）。",
  ],
  turn: ["Turn {0} of {1}", "第 {0} 轮，共 {1} 轮"],
  previous: ["Previous", "上一轮"],
  next: ["Next", "下一轮"],
  epochNumber: ["Epoch {0}", "周期 {0}"],
  tokenCount: ["{0} tokens", "{0} token"],
  ofBudget: ["{0} of {1} tokens ({2}%)", "{0} / {1} token（{2}%）"],
  "layer.system": ["System", "系统"],
  "layer.tools": ["Tools", "工具"],
  "layer.memory": ["Facts and summary", "事实与摘要"],
  "layer.window": ["Window", "窗口"],
  "layer.notes": ["Recall and context", "召回与上下文"],
  "layer.free": ["Free", "剩余"],
  prompt: ["What the model saw", "模型看到的内容"],
  promptAdvice: ["After the system text, which is never stored.", "不含系统文本，系统文本从不存储。"],
  recalled: ["Recalled for this turn", "本轮召回"],
  nothingRecalled: ["Nothing was recalled for this turn.", "本轮没有召回任何内容。"],
  score: ["The chance that this was the one wanted", "这正是所需内容的概率"],
  seeNote: ["The passage is in the prompt's note.", "相关段落见提示词中的召回内容。"],
  nothingNew: [
    "Nothing new. What earlier turns recalled is still in the prompt.",
    "没有新内容。之前召回的内容仍在提示词中。",
  ],
  unranked: ["Not ranked", "未评分"],
  dropped: ["Dropped from the window", "已移出窗口"],
  droppedAdvice: ["{0} in all, newest first. They are still stored.", "共 {0} 条，最新的在前。它们仍被保存。"],
  nothingDropped: ["The window holds the whole session.", "窗口包含整个会话。"],
  leftOut: ["Left out", "未包含"],
  askFate: ["What became of it?", "它去哪了？"],
  fate: ["What this prompt did with the message", "这条消息在本轮提示词中的去向"],
  inWindow: ["It was in the window.", "它在窗口中。"],
  seeSummary: ["See that summary", "查看该摘要"],

  compare: ["Compare with the original", "与原文对照"],
  backToTurn: ["← Back to the turn", "← 返回该轮"],
  condensed: ["Condensed", "精简后"],
  condensedAdvice: ["What the model saw: {0} tokens.", "模型看到的内容：{0} token。"],
  original: ["Original", "原文"],
  originalAdvice: ["Lines that were kept word for word are marked.", "原样保留的行已高亮。"],
  notCondensed: ["This link names no condensed message", "此链接没有指向被精简的消息"],

  messages: ["Messages", "消息"],
  transcript: ["Transcript", "会话记录"],
  transcriptAdvice: ["Find what was forgotten, and ask what became of it.", "找到被遗忘的那条消息，看看它去哪了。"],
  noMessages: ["This session has no messages", "此会话没有消息"],
  saidIn: ["Said in {0}", "出自 {0}"],
  document: ["Document {0}", "文档 {0}"],

  summaries: ["Summaries", "摘要"],
  compactionLog: ["Compaction log", "压缩日志"],
  compacted: ["Messages folded: {0}. Tokens: {1} → {2}.", "折叠 {0} 条消息，token {1} → {2}。"],
  summaryOf: ["Facts and summary of epoch {0}", "周期 {0} 的事实与摘要"],
  summaryAdvice: ["As the model saw them.", "与模型看到的一致。"],
  seeTurn: ["See the turn", "查看该轮"],
  noSummary: ["This epoch has no facts or summary.", "此周期没有事实或摘要。"],
  noCompactions: ["No compactions yet", "还没有压缩记录"],
  noCompactionsAdvice: ["A summary is made when the session outgrows its budget.", "会话超出预算时才会生成摘要。"],

  facts: ["Facts", "事实"],
  fact: ["Fact", "事实"],
  seeFact: ["See the fact", "查看该事实"],
  currentFacts: ["What holds now", "当前有效"],
  pastFacts: ["History", "历史"],
  noFacts: ["No facts about this user", "还没有关于此用户的事实"],
  noFactsAdvice: [
    "They are found in what the user says, or added with PutFact.",
    "事实来自用户说过的话，也可通过 PutFact 添加。",
  ],
  pinned: ["Pinned", "已固定"],
  sessionOnly: ["This session only", "仅限本会话"],
  confidence: ["Confidence {0}", "置信度 {0}"],
  statedTimes: ["Stated {0} times", "提到 {0} 次"],
  replaced: ["Replaced", "被取代于"],
  ended: ["Ended", "结束于"],
  delete: ["Delete", "删除"],
  deleteForGood: ["Delete for good", "永久删除"],
  cancel: ["Cancel", "取消"],

  graph: ["Graph", "图谱"],
  knowledgeGraph: ["Knowledge graph", "知识图谱"],
  around: ["Around {0}", "{0} 的关联"],
  graphAdvice: ["Entities drawn: {0} of {1}.", "已绘制 {0} 个实体，共 {1} 个。"],
  wholeGraph: ["Back to the overview", "返回总览"],
  entities: ["Entities", "实体"],
  mentions: ["Mentions: {0}", "提及 {0} 次"],
  aliases: ["Also called {0}", "别名：{0}"],
  chooseEntity: ["Choose an entity to see what was said of it", "选择一个实体，查看相关内容"],
  noEntities: ["The graph is empty", "图谱为空"],
  noEntitiesAdvice: [
    "People, organisations, places, products and ids appear here once they are named.",
    "提到过的人物、组织、地点、产品和编号会显示在这里。",
  ],

  query: ["Try a query", "试查询"],
  queryAdvice: ["Ask as the user would. Nothing is stored.", "像用户那样提问。不会存储任何内容。"],
  question: ["Question", "问题"],
  budget: ["Budget in tokens", "预算（token）"],
  try: ["Try", "查询"],
  hits: ["What a search finds", "搜索结果"],
  noHits: ["Nothing matches.", "没有匹配的内容。"],
  outdated: ["Outdated", "已过时"],
  signals: ["Why this score", "得分依据"],
  preview: ["The prompt that it would get", "将会得到的提示词"],
  wholePrompt: ["The whole prompt", "完整提示词"],
  previewAdvice: ["As this session's next turn, with no system text.", "作为此会话的下一轮，不含系统文本。"],
  ...NAMES,
};

export function language() {
  return (localStorage.getItem(LANGUAGE_KEY) ?? navigator.language).startsWith("zh") ? "zh-CN" : "en";
}

export function switchLanguage() {
  localStorage.setItem(LANGUAGE_KEY, language() === "en" ? "zh" : "en");
}

export function say(key, ...values) {
  const phrase = WORDS[key]?.[language() === "en" ? 0 : 1] ?? key ?? "";
  return phrase.replace(/\{(\d)\}/g, (_, at) => values[at]);
}
