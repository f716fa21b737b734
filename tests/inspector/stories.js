// One customer's fortnight, in each language: long enough for compactions, recall and a change of mind.

export const BUDGET = 1200;
const SHIPMENTS = 400;

export const ENGLISH = {
  name: "en",
  locale: "en-GB",
  user: "customer-en",
  sessions: ["first-order", "new-office"],
  system:
    "You are the assistant of a furniture shop. Answer briefly, and never promise a date that you have not checked.",
  opening: [
    ["I live in Oslo. I work at Northwind Studio. Never text me.", "Understood. I will write by email."],
    [
      "I ordered a walnut desk, order 7291. The gate code for the delivery is 4417.",
      "Noted, and passed to the driver.",
    ],
    ["My sister Ingrid lives in Lisbon. I love dark wood.", "Then walnut was a good choice."],
  ],
  move: ["I moved to Bergen last week, and I want to furnish an office there.", "Gladly. Where shall we start?"],
  items: [
    "oak shelf",
    "floor lamp",
    "wool rug",
    "linen sofa",
    "pine bench",
    "steel cabinet",
    "wall clock",
    "side table",
  ],
  browse: (item, price) => [
    `What can you tell me about the ${item}? It has to suit a small, bright room.`,
    `The ${item} costs ${price} euros. It comes in three finishes, suits small rooms well, and is sent flat with all the tools that you need. You can return it within thirty days, and we collect it at no charge.`,
  ],
  upkeep: (item) => [
    `And how do I look after the ${item}?`,
    `Dust the ${item} with a dry cloth once a week, and keep it away from radiators and strong sun. Wipe up spills at once, and avoid bleach or anything that scours, since that dulls the finish for good.`,
  ],
  tracking: ["Where is order 7291?", "Your desk is held at customs in Rotterdam until Friday."],
  question: "What was the gate code for the delivery?",
  query: "Which studio do I work at?",
  homes: ["Oslo", "Bergen"],
  relations: [
    ["Northwind Studio", "based_in", "Oslo"],
    ["Fjord Freight", "delivers", "7291"],
    ["Fjord Freight", "based_in", "Bergen"],
  ],
  tabs: ["Turns", "Messages", "Summaries", "Facts", "Graph", "Try a query"],
  folded: "It left the window when epoch 2 began.",
};

export const CHINESE = {
  name: "zh",
  locale: "zh-CN",
  user: "customer-zh",
  sessions: ["首次下单", "新办公室"],
  system: "你是一家家具店的助手。回答要简短，没有核实过的日期不要承诺。",
  opening: [
    ["我住在杭州。我在青松科技公司上班。以后不要给我发短信。", "明白，我会用邮件联系您。"],
    ["我订了一张胡桃木书桌，订单号7291。送货的门禁密码是4417。", "已记下，并转告司机。"],
    ["我对乳胶过敏。我平时喜欢深色的木头。", "那胡桃木很适合您。"],
  ],
  move: ["我搬到成都了。我想布置一间办公室。", "好的，我们从哪里开始？"],
  items: ["橡木书架", "落地灯", "羊毛地毯", "亚麻沙发", "松木长凳", "钢制文件柜", "挂钟", "边几"],
  browse: (item, price) => [
    `能介绍一下${item}吗？要适合明亮的小房间。`,
    `${item}售价${price}元，有三种颜色可选，很适合小房间，平板包装发货，并附带安装工具。三十天内可以退货，我们免费上门取件。`,
  ],
  upkeep: (item) => [
    `那${item}平时怎么保养？`,
    `${item}每周用干布除尘即可，远离暖气和强烈日晒。洒上液体要马上擦干，别用漂白剂或粗糙的清洁用品，否则表面会失去光泽。`,
  ],
  tracking: ["订单7291到哪了？", "您的书桌在海关，周五放行。"],
  question: "送货的门禁密码是多少？",
  query: "我在哪家公司上班？",
  homes: ["杭州", "成都"],
  relations: [
    ["青松科技公司", "位于", "杭州"],
    ["远帆物流", "配送", "7291"],
    ["远帆物流", "位于", "成都"],
  ],
  tabs: ["轮次", "消息", "摘要", "事实", "图谱", "试查询"],
  folded: "它在周期 2 开始时被移出窗口。",
};

export const said = (role, content) => ({ role: `ROLE_${role}`, content });

/** A call, and a result of hundreds of lines of which one matters. */
export function toolRound(name, oddLine) {
  const line = (order) =>
    order === 7291 ? `order=7291 ${oddLine}` : `order=${order} depot=D${order % 7} status="on time"`;
  const report = Array.from({ length: SHIPMENTS }, (_, at) => line(7000 + at)).join("\n");
  return [
    { role: "ROLE_ASSISTANT", tool_calls: [{ id: "call_1", name, arguments: "{}" }] },
    { ...said("TOOL", report), tool_call_id: "call_1" },
  ];
}

export async function play(sidecar, story) {
  let clock;
  let scope;
  const now = () => new Date((clock += 120_000)).toISOString();
  const prompt = (...messages) =>
    sidecar.call("BuildPrompt", { scope, system: story.system, messages, max_prompt_tokens: BUDGET, now: now() });
  async function exchange([question, answer], ...between) {
    await prompt(said("USER", question), ...between);
    await sidecar.call("AppendMessages", { scope, messages: [{ ...said("ASSISTANT", answer), time: now() }] });
  }
  function begin(session_id, time) {
    scope = { user_id: story.user, session_id };
    clock = Date.parse(time);
  }

  begin(story.sessions[0], "2025-03-03T09:00:00Z");
  for (const pair of story.opening) await exchange(pair);

  begin(story.sessions[1], "2025-03-17T14:00:00Z");
  await exchange(story.move);
  for (const [at, item] of story.items.entries()) {
    await exchange(story.browse(item, 90 + 35 * at));
    await exchange(story.upkeep(item));
  }
  await sidecar.call("CompactSession", {
    prompt: { scope, system: story.system, max_prompt_tokens: BUDGET, now: now() },
  });
  await exchange(
    story.tracking,
    ...toolRound("list_shipments", 'depot=Rotterdam status="held at customs until Friday"'),
  );
  await sidecar.call("WaitUntilIdle", { scope });
  await prompt(said("USER", story.question));
  for (const [from, label, to] of story.relations)
    await sidecar.call("PutRelation", { scope, relation: { from, label, to } });
}
