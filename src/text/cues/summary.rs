//! The phrases that tell what part a sentence plays in a conversation.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// The user says what they want.
    Want,
    Constraint,
    /// Denies the rest of its sentence, or sets a condition on it.
    Proviso,
    Correction,
    Decision,
    /// Opens an answer that agrees, or one that refuses.
    Yes,
    No,
    /// Puts an answer off.
    Later,
    Promise,
    Plan,
}

/// What may follow a Chinese yes or no and leave it one.
pub const PARTICLES: [char; 6] = ['的', '啊', '吧', '呀', '了', '嘞'];

pub const ACTS: &[(Act, &str)] = &[
    (
        Act::Want,
        "i want|i need|i'd like|i would like|i wanna|i wish|we need|we want|looking for|please|can you|could you|help me|\
        book|reserve|order|find|search|make it|set it|\
        我想|我要|想要|想吃|想去|想找|希望|需要|帮我|给我|找一|找个|订|推荐一|推荐个|有没有",
    ),
    (
        Act::Constraint,
        "must be|must not|budget|under|at most|at least|no more than|no later than|deadline|limit|maximum|minimum|has to|have to be|\
        allergic|we can't|we cannot|is due|过敏|\
        必须|预算|以内|以上|以下|不超过|不能|至少|最多|之间|截止|务必|要求",
    ),
    (
        Act::Proviso,
        "not|never|don't|won't|can't|cannot|shouldn't|mustn't|if|unless|provided|as long as|only when|until|except|\
        如果|要是|假如|除非|只要|只有|否则|前提|的话|不要|不能|不许|千万|别",
    ),
    (
        Act::Correction,
        "actually|instead|change|i meant|rather|correction|after all|scratch that|extension|extended|postponed|\
        moved to|pushed to|pushed back|raised|lowered|dropped|推迟|延期|提前到|涨到|降到|改成|改为|换成|不对|应该是|更正",
    ),
    (
        Act::Decision,
        "let's go with|i'll take|i'll go with|we'll go with|decided|go ahead with|we agreed|i choose|就选|就这|就定|决定|确定用",
    ),
    (
        Act::Yes,
        "yes|yeah|yep|yup|sure|ok|okay|correct|confirmed|right|that's right|that is correct|that works|sounds good|go ahead|\
        是的|对|好|可以|行|确认|没问题|嗯",
    ),
    (Act::No, "no|nope|not now|don't|不用|不要|不行|不了|算了"),
    (
        Act::Later,
        "not sure|don't know yet|let me think|let me check|get back to you|decide later|tbd|还没想好|再说|再想想|不确定|待定|考虑一下",
    ),
    (
        Act::Promise,
        "i'll send|i will send|i'll follow up|i'll get back|i'll remind|i'll let you know|i will|i promise|you will receive|you'll receive|我会|我将|稍后|将为您|会为您",
    ),
    (Act::Plan, "next|plan|let me|first|now i|i'll|接下来|下一步|首先|计划"),
];
