//! The words that mark a standing instruction, and the words that rule one out.
//!
//! Entries are lower case. English ones match whole words, with a straight, curly or missing apostrophe. Tables
//! whose names end in `_ZH` serve the Chinese rules alone. `profile::rules` puts them together.

#![cfg_attr(rustfmt, rustfmt::skip)]

/// Phrases, any one of which will do.
pub type Table = &'static [&'static str];

// English

/// What may stand before an imperative without changing it.
pub const FILLERS: Table = &[
    "actually", "again", "also", "and", "as a rule", "btw", "but", "by the way", "fyi", "great", "hello", "hey", "hi",
    "important", "just", "kindly", "no", "note", "oh", "ok", "okay", "one more thing", "please", "pls", "ps",
    "remember", "rule", "so", "thank you", "thanks", "then", "yes",
];

/// Ways to put a verb to the listener.
pub const DEMANDS: Table = &[
    "be sure to", "i need you to", "i want you to", "i would like you to", "i'd like you to", "make sure to",
    "make sure you", "remember to", "you are to", "you have to", "you must", "you need to", "you should",
];

/// Before a verb, these make it a rule.
pub const ABSOLUTES: Table = &["always", "do not ever", "don't ever", "never", "under no circumstances"];

/// Before a verb, these forbid it, perhaps only for once.
pub const NEGATIONS: Table = &["do not", "don't"];

/// After a forbidden verb, these make the ban last. "Again" is too weak for most verbs: "don't run it again".
pub const FOR_GOOD: Table = &["any more", "anymore", "ever again"];

/// These open a rule, whatever follows.
pub const FROM_NOW_ON: Table =
    &["from here on out", "from here on", "from now on", "from this point on", "from today on", "henceforth"];

/// These make an imperative last, before it or after it.
pub const THROUGHOUT: Table = &[
    "at all times", "going forward", "in all future", "in all your", "in every answer", "in every reply",
    "in every response", "moving forward",
];

/// These make an imperative last only before it. After it they are its topic: "write a story set in the future".
pub const IN_FUTURE: Table = &["by default", "in future", "in the future"];

/// Occasions that will come again. After an imperative they tend to describe a fault: "every time I save".
pub const WHENEVER: Table = &[
    "any time i", "anytime i", "each time i", "each time you", "every time i", "every time you", "if i ever",
    "whenever i", "whenever you",
];

/// Occasions that can only be turns of a conversation.
pub const WHEN_I_ASK: Table = &["every time i ask", "when i ask", "when i say", "whenever i ask"];

/// Conditions about the two who are talking. Others tend to specify a program: "if it is empty, always return 0".
pub const CONDITIONS: Table = &["for", "if i", "if you", "when i", "when we", "when you"];

/// What people ask of an assistant, and seldom say of themselves with the subject left out.
pub const ASSISTANT_VERBS: Table = &[
    "address", "answer", "apologise", "apologize", "ask before", "ask me", "cite", "confirm", "convert", "explain",
    "format", "give me", "greet", "highlight", "include", "mention", "offer", "provide", "recommend", "refer",
    "remind me", "reply", "respond", "send me", "show me", "suggest", "summarise", "summarize", "tell me", "translate",
    "warn me",
];

/// Ways to reach a person.
pub const CONTACT_VERBS: Table =
    &["call", "contact", "dm", "e-mail", "email", "message", "notify", "phone", "ping", "ring", "sms", "text"];

/// What a person may not want to be sent.
pub const MAILINGS: Table =
    &["emails", "messages", "newsletters", "notifications", "promotions", "reminders", "sms", "texts"];

/// Other verbs that an instruction may open with. The list is closed because most words after "never" or "always"
/// are no imperative: "never been there", "always happy to help".
pub const OTHER_VERBS: Table = &[
    "abbreviate", "add", "approve", "ask", "assume", "attach", "avoid", "bcc", "be brief", "be concise", "be direct",
    "be formal", "be polite", "begin", "book", "bring up", "buy", "calculate", "cancel", "capitalise", "capitalize",
    "cc", "change", "charge", "check", "choose", "comment", "commit", "copy", "correct", "create", "default", "delete",
    "deploy", "describe", "disclose", "discuss", "display", "double check", "double-check", "draft", "edit", "end",
    "ensure", "exceed", "exclude", "express", "flag", "force push", "force-push", "forward", "generate", "give",
    "guess", "ignore", "indent", "install", "invent", "invite", "keep", "label", "leave out", "limit", "link", "list",
    "log", "make up", "mark", "merge", "modify", "omit", "order", "output", "overwrite", "pay", "pick", "post",
    "prefer", "prefix", "present", "print", "prioritise", "prioritize", "publish", "push", "put", "quote", "rebase",
    "remove", "rename", "repeat", "report", "restart", "return", "reveal", "round", "run", "save", "say", "schedule",
    "send", "share", "ship", "show", "sign", "skip", "sort", "speak", "specify", "spell", "spend", "spoil", "start",
    "state", "stick to", "store", "swear", "talk", "tell", "test", "touch", "treat", "update", "upload", "use",
    "validate", "verify", "wrap", "write",
];

/// These end a habit.
pub const STOPS: Table = &["quit", "stop"];

/// Habits of an assistant that a person asks it to stop.
pub const HABITS: Table = &[
    "adding", "apologising", "apologizing", "asking me", "calling me", "contacting me", "emailing me", "ending",
    "including", "mentioning", "messaging me", "notifying me", "recommending", "reminding me", "repeating", "saying",
    "sending me", "suggesting", "texting me", "using bullet points", "using emoji", "using emojis",
    "using jargon", "using markdown",
];

/// Requests to remember. "Keep in mind" is left out, because it mostly qualifies the task at hand.
pub const REMEMBER: Table = &["do not forget", "don't forget", "for future reference", "never forget", "remember"];

/// The speaker, as the subject of what is to be remembered.
pub const SPEAKER: Table = &["i", "i'm", "my", "our", "we"];

/// Requests to use a name.
pub const CALL_ME: Table = &["address me as", "call me", "refer to me as"];

// Chinese

/// What may stand before an imperative without changing it.
pub const FILLERS_ZH: Table = &[
    "请", "麻烦", "拜托", "你", "您", "还有", "另外", "对了", "好的", "那", "所以", "但是", "不过", "注意", "一定", "千万",
    "务必", "要", "帮我", "记住", "记得", "我希望你", "希望你",
];

/// From now on.
pub const FROM_NOW_ON_ZH: Table =
    &["以后", "今后", "往后", "从现在起", "从现在开始", "从今以后", "从今往后", "从今天起", "从今天开始"];

/// Every time. These describe habits too, so a rule also needs one of [`DEMANDS_ZH`].
pub const WHENEVER_ZH: Table = &["每次", "每当", "任何时候", "无论何时"];

/// Always.
pub const ABSOLUTES_ZH: Table = &["永远", "始终", "一律"];

/// Words that put a verb to the listener.
pub const DEMANDS_ZH: Table = &["请", "都要", "必须", "务必", "记得", "不要", "都别", "都先", "都用"];

/// Bans that last.
pub const STOPS_ZH: Table =
    &["别再", "不要再", "不许再", "不准再", "不用再", "再也别", "再也不要", "永远别", "永远不要", "绝对不要", "绝不要"];

/// Bans, perhaps only for once.
pub const NEGATIONS_ZH: Table = &["别", "不要", "不许", "不准", "请勿"];

/// Ways to reach the speaker.
pub const CONTACT_VERBS_ZH: Table = &[
    "给我发短信", "给我打电话", "给我发邮件", "给我发消息", "给我发微信", "给我推送", "发短信给我", "打电话给我",
    "发邮件给我", "联系我", "通知我", "打扰我",
];

/// What people ask of an assistant.
pub const ASSISTANT_VERBS_ZH: Table = &[
    "回答", "回复", "答复", "推荐", "解释", "翻译", "总结", "输出", "显示", "列出", "附上", "注明", "标注", "给出", "道歉",
    "提醒我", "告诉我", "问我", "叫我", "称呼我", "给我发", "给我看", "帮我", "跟我说", "跟我确认", "和我确认", "发短信", "打电话",
    "发邮件", "都用", "请用", "只用", "别用", "不要用", "再用", "统一用", "一律用", "都使用", "请使用", "要使用",
    "用中文", "用英文", "说中文", "说英文", "别提", "不要提", "再提",
];

/// Requests to remember.
pub const REMEMBER_ZH: Table = &["记住", "牢记", "记好", "记一下", "请记得", "别忘了", "不要忘了", "不要忘记"];

/// Requests to use a name.
pub const CALL_ME_ZH: Table = &["叫我", "称呼我", "喊我"];

/// What may follow the name.
pub const WILL_DO_ZH: Table = &["就好", "就行", "就可以", "即可", "好了", "吧"];

// What takes an instruction back, in either language

/// These allow what follows.
pub const PERMITS: Table = &[
    "feel free to", "it is fine to", "it is ok to", "it is okay to", "it's fine to", "it's ok to", "it's okay to",
    "you are allowed to", "you can", "you may", "you're allowed to", "可以",
];

/// These allow one of the [`MEANS`].
pub const ACCEPTABLE: Table = &["all right", "allowed", "alright", "fine", "ok", "okay"];

/// Ways to reach the user or to write for them. Of anything else, "is fine now" tells how it is doing.
pub const MEANS: Table = &[
    "bullet points", "calls", "e-mail", "email", "emails", "emoji", "emojis", "markdown", "phone calls", "sms",
    "text messages", "texting", "texts", "短信", "邮件", "微信", "表情", "表格",
];

/// These release the listener from what follows.
pub const NEEDLESS: Table = &[
    "no need to", "there is no need to", "there's no need to", "you do not have to", "you do not need to",
    "you don't have to", "you don't need to", "you no longer have to", "you no longer need to",
];

/// These release the listener from what follows.
pub const NEEDLESS_ZH: Table = &["不用", "不必", "不需要", "无需"];

/// These withdraw whatever was asked about the matter that follows.
pub const DISOWNING: Table = &[
    "disregard what i said about", "forget my rule about", "forget what i said about", "i take back what i said about",
    "ignore my rule about", "ignore what i said about", "我收回关于", "取消关于",
];

/// Words by which an instruction may differ from its withdrawal.
pub const LIGHT_WORDS: Table = &[
    "after all", "answer", "answers", "changed my mind", "contact", "contacting", "dont", "ever", "message", "messages",
    "notifications", "notify", "notifying", "now", "reach", "replies", "reply", "respond", "send", "sending", "start",
    "use", "using", "via",
    "其实", "现在", "又", "再", "继续", "重新", "每次", "给", "发", "用", "使用", "通过", "联系", "通知", "回答", "回复", "要求",
];

/// Beside the [`LIMITS`], common words that make an instruction another one.
pub const CONFINING: Table = &["her", "him", "not", "only", "them", "until", "他", "她"];

/// In each row, the wordings of one thing.
pub const SYNONYMS: &[Table] = &[
    &["sms", "text", "texting", "texts", "短信"],
    &["call", "calling", "calls", "phone", "ring", "电话", "打电话"],
    &["email", "e-mail", "emailing", "emails", "邮件"],
    &["emoji", "emojis", "表情", "表情符号"],
    &["suggest", "suggesting", "recommend", "recommending", "推荐"],
];

// What rules a sentence out, in either language

/// What follows "call me" when it is no name.
pub const NOT_NAMES: Table = &[
    "a", "about", "after", "again", "an", "any", "anytime", "around", "as soon", "asap", "at", "back", "before",
    "biased", "by", "crazy", "cynical", "directly", "first", "if", "immediately", "in", "instead", "later", "lazy",
    "maybe", "naive", "next", "now", "old fashioned", "old-fashioned", "on", "once", "paranoid", "picky", "please",
    "silly", "sometime", "soon", "stupid", "the", "this", "today", "tomorrow", "tonight", "weird", "when", "whenever", "with",
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
    "起", "去", "来", "回", "做", "干", "怎么", "如何", "一声", "一下", "帮", "别", "不", "吃", "过去", "的",
];

/// These limit a request to the occasion.
pub const ONE_OFF: Table = &[
    "for now", "for this", "here", "in this answer", "in this draft", "in this email", "in this essay",
    "in this message", "in this one", "in this reply", "in this response", "in this story", "right now", "this once",
    "this time", "today", "tonight", "yet",
    "这次", "这一次", "本次", "这回", "这里", "这篇", "这段", "暂时", "今天", "今晚", "先别", "先不",
];

/// Encouragement, idiom and reminiscence that are shaped like an instruction.
pub const SMALL_TALK: Table = &[
    "ever change",
    "a friend", "believe in", "chin up", "get me wrong", "give in", "give it your", "give up", "got this", "head up",
    "here for you", "here to", "i love you", "i mentioned", "i told you about", "i'm always here", "i'm here",
    "in touch", "keep at it", "keep dreaming", "keep fighting", "keep going", "keep moving", "keep pushing",
    "keep smiling", "keep that in mind", "keep trying", "keep up", "my words", "proud of you", "rooting for",
    "say die", "say never", "the odds", "we met", "we talked", "we went", "you feel", "you need anything",
    "you need help", "you need me", "your back", "your best", "your dreams", "your heart", "yourself",
    "don't tell me you", "remember i asked", "remember i said", "run into", "run out", "use to", "will be different",
    "加油", "放弃", "相信自己", "我的话", "我爱你", "支持你", "再说吧", "请教", "多多", "谢谢你", "开玩笑", "用得上",
];

/// These show that a sentence tells of the speaker's own plans or of someone else.
pub const NARRATION: Table = &[
    "from now on i will", "from now on i'll", "from now on i'm going",
    "我会", "我也会", "我就", "我要", "我都", "我一定", "我得", "我再", "我们就", "我打算", "我可以", "我尽量", "他会", "她会",
    "他都", "她都", "可能", "也许", "说不定", "试试", "应该能", "就能", "的时候我",
];

/// Subjects that make "from now on" a resolution or a forecast.
pub const OTHER_SUBJECTS: Table = &[
    "he", "i", "i'll", "i'm", "it", "it'll", "it's", "life", "she", "they", "things", "we", "we'll", "we're",
];

/// Wishes, which make "from now on I" an instruction after all.
pub const WISHES: Table = &[
    "i expect", "i go by", "i need you", "i only want", "i prefer", "i want all", "i want answers", "i want every",
    "i want you", "i want your", "i would like", "i'd like", "i'd prefer",
];

/// These ask something, with or without a question mark.
pub const QUESTION_WORDS: Table = &["how", "what", "whether", "which", "why"];

/// These ask something, with or without a question mark.
pub const QUESTION_WORDS_ZH: Table = &["有什么", "有没有", "怎么", "哪些", "为什么", "谁", "能不能", "要不要"];

/// Verbs that introduce someone's words.
pub const REPORTING: Table = &["said", "say", "says", "taught me", "tells me", "told me", "told us", "writes", "wrote"];

/// Requests to work on a text that follows.
pub const TEXT_TASKS: Table = &[
    "analyse", "analyze", "check", "critique", "edit", "explain", "fix", "improve", "paraphrase", "proofread", "read",
    "reply to", "review", "rewrite", "shorten", "summarise", "summarize", "translate",
];

/// Requests to work on a text that follows.
pub const TEXT_TASKS_ZH: Table = &["翻译", "总结", "润色", "改写", "校对", "概括", "分析", "修改", "看看"];

/// Words that point at a text that follows.
pub const POINTERS: Table = &[
    "below", "following", "here is", "here's", "these", "this", "下面", "以下", "如下", "这段", "这封", "这篇", "这是",
];

/// Kinds of text that people paste.
pub const PASTED_THINGS: Table = &[
    "article", "chat", "document", "draft", "email", "essay", "excerpt", "file", "issue", "letter", "log", "lyrics",
    "message", "output", "page", "poem", "policy", "post", "prompt", "readme", "script", "story", "text", "transcript",
    "邮件", "文章", "文字", "文档", "内容", "消息", "短信", "歌词", "提示词",
];

/// How the first lines of a pasted letter or mail begin.
pub const LETTER_OPENINGS: Table = &["dear", "from:", "subject:", "发件人", "主题：", "尊敬的"];

/// Secrets, which must not be repeated in every prompt.
pub const SECRETS: Table = &[
    "access key", "access token", "api key", "api token", "api_key", "auth token", "card number", "credentials", "cvv",
    "door code", "key is", "passcode", "passphrase", "password", "pin", "private key", "recovery code", "secret",
    "log in with", "login with", "sign in with",
    "security code", "seed phrase", "social security", "ssn", "token is",
    "密码", "口令", "密钥", "秘钥", "私钥", "令牌", "验证码", "卡号", "身份证号",
];

/// These set up a role or a fiction, in which "I" is someone else.
pub const ROLE_PLAY: Table = &[
    "imagine i", "imagine i'm", "imagine that i", "imagine you", "imagine you're", "in character",
    "in the first person", "in this scenario", "let's play", "let's pretend", "let's say", "my character",
    "play the role", "pretend i", "pretend that", "pretend to be", "pretend we", "pretend you", "role play",
    "role-play", "roleplay", "suppose i", "假设我", "假装", "扮演", "第一人称", "想象一下",
];

/// These make what follows a supposition.
pub const SUPPOSING: Table = &[
    "assume", "assuming", "hypothetically", "i dreamed", "i dreamt", "i wish", "if", "imagine", "in case",
    "just kidding", "not true", "pretend", "suppose", "supposing", "unless", "whether", "万一", "假如", "假设", "倘若",
    "如果", "要是", "梦见", "开玩笑",
];

/// Conditions that suppose nothing.
pub const POLITE_CONDITIONS: Table = &[
    "if it helps", "if possible", "if that helps", "if you can", "if you could", "if you have", "if you know",
    "如果可以", "如果方便",
];

/// Others whose words the user may pass on.
pub const OTHER_SPEAKERS: Table = &[
    "everyone", "he", "it", "people", "she", "someone", "they", "you",
];

/// Verbs that introduce someone's belief.
pub const BELIEVING: Table = &[
    "assumed", "believes", "claims", "think", "thinks", "thought",
];

/// Verbs of general advice.
pub const ADVICE_VERBS: Table = &[
    "buy", "check", "choose", "double check", "double-check", "ensure", "keep", "pay", "prioritise", "prioritize",
    "start", "store", "test", "verify",
];

/// Ways in which an answer can be written.
pub const MANNERS: Table = &[
    "brief", "bullet points", "bullets", "concise", "emoji", "emojis", "formal", "headings", "in chinese", "in english",
    "in french", "in german", "in spanish", "it short", "it simple", "jargon", "markdown", "numbered lists",
    "plain text", "tables", "表格", "列表", "表情", "术语", "简短", "简洁", "中文回答", "英文回答",
];

/// Verbs that ask for a manner.
pub const MANNER_VERBS: Table = &[
    "add", "answer", "avoid", "be", "include", "keep", "no", "reply", "respond", "skip", "use",
];

/// Verbs that ask for a manner.
pub const MANNER_VERBS_ZH: Table = &[
    "别用", "不要用", "不用", "别加", "不要加", "用", "回答", "回复", "说得", "尽量",
];

/// Languages to answer in.
pub const LANGUAGES: Table = &[
    "arabic", "chinese", "dutch", "english", "french", "german", "hindi", "italian", "japanese", "korean", "mandarin",
    "portuguese", "russian", "spanish", "中文", "汉语", "英文", "英语", "日语", "韩语", "法语", "德语", "西班牙语",
];

/// Ways to be reached.
pub const CHANNELS: Table = &[
    "e-mail", "email", "phone", "post", "slack", "sms", "text", "wechat", "whatsapp", "邮件", "电话", "短信", "微信",
];

/// These confine an instruction to some cases.
pub const LIMITS: Table = &[
    "about", "after", "before", "during", "except", "for", "if", "unless", "when", "whenever", "如果", "时", "除非",
];
