//! The phrases that tell what a remembered passage is, and what a query is after.

const FIRST_PERSON: &str = "i|my|me|mine|we|our|我|咱";

const PLEASANTRY: &str = "thanks|thank you|thx|cheers|hi|hello|hey|bye|goodbye|good morning|good night|good evening|\
    see you|take care|talk soon|how are you|how have you been|how's it going|what's up|you're welcome|no problem|\
    ok|okay|sure|yes|yeah|yep|nope|great|cool|nice|awesome|amazing|wow|perfect|lol|haha|got it|sounds good|\
    sounds great|makes sense|appreciate it|a lot|please|go on|go ahead|carry on|keep going|continue|proceed|oh|hmm|um|\
    alright|all right|fine|good|glad|congrats|sorry|\
    谢谢|多谢|感谢|你好|您好|再见|拜拜|早上好|晚安|好的|好啊|好吧|嗯|哈哈|明白|知道了|收到|没问题|不客气|可以|继续|接着说|\
    太好了|不错|辛苦了|没事|是的|对的|非常";

/// The user wants to check what was said, in the words that were used.
pub const VERIFY: &str = "what exactly did i|what exactly did you|what exactly did we|exactly what i said|\
    exactly what you said|what did i say|what did i tell you|what did you say|what did we say|what did i write|\
    did i really say|did i actually say|didn't i say|didn't you say|my exact words|your exact words|exact wording|\
    what i said word for word|the exact figure|the exact number|the exact amount|double-check the number|\
    double-check the figure|number i told you|figure i gave you|number i gave you|quote me|quote what|read back|read it back|read that back|original message|original wording|\
    double-check what|double check what|verify what|check what i said|check what you said|\
    核对|核实一下|上次说的|刚才说的|之前说的|原话|我的原文|一字不差|怎么说的|到底说了什么|说过什么|是不是说过|确认一下我说|\
    确认下我|之前讲的";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Said {
    FirstPerson,
    SecondPerson,
    Liking,
    Aversion,
    Choice,
    Rule,
    Aside,
    Event,
    Plan,
    Change,
    Request,
    Pleasantry,
    Quantity,
    Relation,
    Negation,
}

pub const SAID: &[(Said, &str)] = &[
    (Said::FirstPerson, FIRST_PERSON),
    (Said::SecondPerson, "you|your|你|您"),
    (
        Said::Liking,
        "prefer|prefers|preference|i like|i love|i enjoy|i really like|i really enjoy|favorite|favourite|fan of|\
        i'm into|passionate|i only|would rather|i'd rather|appeal|appeals|my taste|my tastes|my style|suits me|\
        喜欢|爱好|最爱|偏爱|爱吃|爱喝|热爱|习惯",
    ),
    (
        Said::Aversion,
        "dislike|hate|avoid|refuse|aversion|allergic|allergy|intolerant|intolerance|can't stand|cannot stand|\
        don't like|do not like|don't enjoy|not a fan|not interested|no interest|uncomfortable|afraid of|i cannot|\
        i won't|i will not|not for me|不喜欢|讨厌|过敏|受不了|不吃|不爱|害怕",
    ),
    (
        Said::Choice,
        "go with|going with|i choose|i chose|i pick|i'll take|decided|opt for|settled on|决定|我选|就选|就要|确定了",
    ),
    (Said::Rule, "always|never|from now on|make sure|总是|从不|以后|永远|务必"),
    (Said::Aside, "by the way|btw|speaking of|guess what|incidentally|对了|顺便|话说"),
    (
        Said::Event,
        "i just|recently|lately|i went|we went|i got|i bought|i had|we had|i made|i took|i started|i finished|i joined|\
        i attended|i visited|i met|i did|i was|i've been|i have been|i've had|i spent|刚|最近|去了|买了|参加|完成了|做了",
    ),
    (
        Said::Plan,
        "planning|i plan|going to|gonna|thinking of|thinking about|i want to|my goal|hoping to|打算|计划|准备|目标",
    ),
    (Said::Change, "actually|instead|no longer|anymore|changed|updated|switched|moved|so far|改成|改为|换成|不再|其实"),
    (
        Said::Request,
        "can you|could you|would you|do you have|help me|tell me|what are|how do|how can|any tips|\
        请问|帮我|麻烦|告诉我|推荐|有没有|怎么",
    ),
    (Said::Pleasantry, PLEASANTRY),
    (
        Said::Quantity,
        "one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|dozen|hundred|once|twice|first|second|third|\
        两|三|四|五|六|七|八|九|十|百|千|万",
    ),
    (
        Said::Relation,
        "mom|mum|mother|dad|father|sister|brother|wife|husband|partner|son|daughter|kids|friend|friends|family|boss|\
        colleague|cousin|aunt|uncle|grandma|妈|爸|姐|妹|哥|弟|老婆|老公|儿子|女儿|朋友|同事|上司|家人",
    ),
    (
        Said::Negation,
        "no|not|nor|don't|doesn't|didn't|isn't|aren't|wasn't|weren't|can't|won't|haven't|hasn't|couldn't|shouldn't|wouldn't",
    ),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    /// Any question or request.
    Something,
    When,
    HowMany,
    ForName,
    ForAdvice,
    ForLatest,
    /// For what the assistant said.
    YourWords,
    /// About the past, in so many words.
    ToRemember,
    /// About the session before this one, whatever its subject.
    LastSession,
    FirstPerson,
    /// Leans on the turn before.
    FollowUp,
    /// Says nothing of the subject.
    Filler,
    Pleasantry,
}

pub const ASKED: &[(Asked, &str)] = &[
    (
        Asked::Something,
        "?|？|what|which|who|whose|where|when|why|how|tell me|show me|give me|help me|can you|could you|list|find|\
        explain|summarize|summarise|book|order|write|draft|plan|i need|i want|i'd like|looking for|\
        make up|make me|create|prepare|put together|for me|let's|起草|写一|写个|写封|列一|算一下|算算|\
        吗|呢|什么|哪|谁|多少|多大|多久|多远|多长|啥|几|怎么|怎样|如何|为何|是否|请|帮我|告诉我|给我|我想|我要",
    ),
    (
        Asked::When,
        "when|what date|what day|what time|which year|which month|how long|ago|什么时候|哪天|几号|几点|多久|时间|日期",
    ),
    (Asked::HowMany, "how many|how much|how old|how often|total|number|cost|price|多少|几个|几次|几岁|多大|价格"),
    (Asked::ForName, "where|who|name|called|which|哪里|哪儿|谁|名字|叫什么|哪个"),
    (
        Asked::ForAdvice,
        "recommend|recommendation|recommendations|suggest|suggestion|suggestions|advice|tips|ideas|should i|\
        best way|best ways|some good|what are some|what are the best|options|help me|how can i|how do i|how should|\
        book a|order me|推荐|建议|该怎么|有什么好|帮我订|帮我选|帮我挑",
    ),
    (Asked::ForLatest, "current|currently|right now|latest|most recent|these days|so far|现在|目前|最新"),
    (
        Asked::YourWords,
        "you said|you told|you mentioned|you suggested|you recommended|you gave|you provided|you wrote|you listed|\
        did you|you say|your suggestion|your recommendation|your answer|previous chat|previous conversation|\
        we discussed|we talked|你说|你提到|你推荐|你建议|你给|你告诉",
    ),
    (
        Asked::ToRemember,
        "remember|remind|recall|earlier|before|last time|previous|previously|again|did i|have i|was my|i mentioned|\
        i said|i told|you said|we discussed|we talked|记得|之前|上次|以前|说过|提过|提到|来着",
    ),
    (
        Asked::LastSession,
        "left off|about last time|discuss last time|last conversation|last session|last chat|where were we|上次聊|上次我们|上次说到|上回聊|聊到哪|接着上次",
    ),
    (Asked::FirstPerson, FIRST_PERSON),
    (
        Asked::FollowUp,
        "and|what about|how about|also|it|its|that|those|them|they|he|she|his|her|there|the same|why|\
        那|呢|它|这个|他|她|还有|为什么",
    ),
    (
        Asked::Filler,
        "remind me|do you remember|do you recall|can you|could you|tell me|help me|i was wondering|how many|how much|\
        how long|what kind of|what type of|what sort of|previous chat|previous conversation|recommend|suggest|\
        you mentioned|i mentioned|please|\
        请问|什么|哪些|哪个|哪里|多少|怎么样|怎么|告诉我|帮我|还记得|来着|一下",
    ),
    (Asked::Filler, VERIFY),
    (Asked::Pleasantry, PLEASANTRY),
];
