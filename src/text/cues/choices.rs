//! The words with which a user asks for a value or changes one. `profile::choices` puts them together.
//!
//! Phrases are in lower case and separated by `|`.

#![cfg_attr(rustfmt, rustfmt::skip)]

/// What a sentence does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Asks for something or settles it.
    Decides,
    /// Decides, but only where something is being arranged.
    Wishes,
    /// Says that a value takes the place of another.
    Changes,
    /// As `Changes`, but also common in small talk.
    Wavers,
    /// As `Changes`, at the start of a message.
    Objects,
    /// May turn down a value that stands.
    Denies,
    /// Something is being booked, ordered or sent.
    Arranges,
    /// Asks for one more thing, beside the earlier ones.
    Adds,
    /// Tells of the past, of a habit or of other people, or only weighs something.
    Narrates,
    Budget,
    Deadline,
}

pub const CUES: [(Cue, &str); 11] = [
    (Cue::Decides, "i'll take|i will take|we'll take|i'll go with|we'll go with|let's go with|let's do|let's say|\
        let's meet|i'll have the|i choose|book me|book it|book a|book an|book the|book us|please book|\
        you book|reserve|you schedule|please schedule|schedule a|schedule an|schedule it|schedule the|set it|\
        table for|tickets for|ticket for|room for|keep it under|keep it below|keep it within|keep the total|\
        ship it|send it to|deliver it|deliver to|ship to|paint it|paint the|please order|order me|get me|\
        make an appointment|make a reservation|the reservation is|budget is|budget of|budget's|\
        budget for|budget at|budget to|\
        budget under|\
        deadline is|deadline for|deadline to|is due|it's due|\
        帮我订|帮我预订|帮我预约|帮我约|帮我买|给我订|请订|预订|订一|订两|订个|我要订|我想订|就要这|\
        就要那|就选|我选|就定|定在|\
        定为|给我来|寄到|送到|预算|截止|控制在|刷成"),
    (Cue::Wishes, "i need|we need|i'll need|will need|i want|we want|i'd like|we'd like|would like|i prefer|i'd prefer|\
        can you|could you|would you|will you|can we|could we|can i|shall i|shall we|please|find|\
        look for|search|try|is there|are there|\
        i'll be|i will|we will|we'll|it's for|it is for|this is for|needs to be|should be|will be|would be|leaving|\
        departing|going to|going from|traveling|travelling|destination|what about|how about|\
        我想|我要|就要|帮我|请|麻烦|需要"),
    (Cue::Changes, "make it|make that|make them|change it|change that|change the|change my|change to|change this|\
        switch it|switch to|switch the|move it|move that|move the|move my|push it|push the|reschedule|postpone|\
        raise it|raise the|lower it|lower the|increase the|bump it|changed my mind|change of plan|change of plans|\
        on second thought|on second thoughts|scratch that|i meant|correction|budget is now|deadline is now|\
        改成|改为|改到|改在|改去|换成|换到|调整为|调整到|调到|提高到|增加到|加到|降到|减到|推迟到|\
        延到|延期到|提前到|挪到|\
        改主意|说错了"),
    (Cue::Wavers, "actually|instead|after all|i'd rather|would rather|something else|anything else|something different|\
        what about|how about|try again|that again|look again|any other|there other|还是|其实|算了"),
    (Cue::Objects, "no|nope|sorry|i'm sorry|wait|oops|that's not|that is not|that's wrong|不对|不，|不行|等等|抱歉"),
    (Cue::Denies, "not|instead of|rather than|doesn't work|won't work|can't do|不是|不要|不行"),
    (Cue::Arranges, "book|booking|reserve|reservation|appointment|a table|ticket|tickets|seats|flight|flights|fly|bus|\
        buses|train|cab|taxi|ride|hotel|rental|pick up|pickup|pick it up|depart|departing|leaving|leave on|deliver|\
        delivery|restaurant|restaurants|confirm|\
        订|预约|机票|车票|门票|快递|下单"),
    (Cue::Adds, "also|as well|too.|too?|too!|another|a second|one more|additional|extra|and then|\
    after that|next one|other one|add|both|\
        也|再订|再来|再买|再加|另外|另一|还要|还想|然后|顺便"),
    (Cue::Narrates, "was|were|went|did|didn't|ago|yesterday|last night|last week|last month|\
    last year|last time|used to|\
        bought|booked|spent|paid|took|got|made|said|told|been|recently|just|usually|always|every|often|he|she|they|\
        his|her|their|if i|if we|wonder|wondering|thinking|considering|might|maybe|by the way|tips|advice|ideas|\
        explain|why|over budget|over my budget|over our budget|over the budget|is it|does it|\
        tell me|going to make it|gonna make it|make it to|how do|how can|how to|\
        昨天|前天|上次|上周|上个月|去年|以前|曾经|当时|刚才|已经|经常|每天|每次|平时|他|她|听说|\
        据说|可能|也许|为什么|记得|超预算|超出|超了|\
        了一|买了|订了|花了|去了|到了"),
    (Cue::Budget, "budget|keep it under|keep it below|keep it within|keep the total|spend|预算|控制在"),
    (Cue::Deadline, "deadline|due|截止|期限"),
];

/// Words that hold a cue and are none.
pub const LOOKALIKES: &str = "is it possible|is it ok|is it okay|it's just|is just|just for|\
    just one|just two|just make|just book|其他|吉他|\
    改到了|提高到了|推迟到了";

/// How a question asks for each attribute.
pub const QUESTIONS: [(&str, &str); 10] = [
    ("time", "what time|which time|time would|time do|preferred time|and time|when|几点|什么时间|什么时候"),
    ("date", "what day|which day|what date|which date|preferred date|date and|and date|when|哪天|几号|什么时候"),
    ("party size", "how many|几位|几个人|多少人"),
    ("budget", "budget|预算"),
    ("colour", "colour|color|颜色"),
    ("size", "what size|which size|尺码|多大码"),
    ("place", "which city|what city|which area|what area|where"),
    ("origin", "which city|what city|where"),
    ("destination", "which city|what city|where|destination"),
    ("address", "address|地址"),
];

/// What a choice may be about, each under its first name, and whether it outlasts a chat.
pub const MATTERS: [(&str, bool); 32] = [
    ("hotel|hotels|酒店|宾馆|住宿", false), ("flight|flights|fly|plane|机票|航班", false),
    ("train|trains|火车|高铁", false), ("bus|buses|大巴", false), ("taxi|cab|ride|出租车|打车", false),
    ("car|租车", false), ("restaurant|restaurants|table|餐厅|餐馆|饭店", false), ("dinner|晚餐|晚饭", false),
    ("lunch|午餐|午饭", false), ("breakfast|早餐", false), ("meeting|会议|开会", false), ("appointment", false),
    ("alarm|闹钟", false), ("gift|present|礼物", false), ("trip|holiday|vacation|旅行|旅游", false),
    ("laptop|computer|电脑", false), ("phone|手机", false), ("shirt|衬衫", false), ("shoes|鞋", false),
    ("jacket|coat|外套", false), ("sofa|couch|沙发", false), ("report|报告", false), ("delivery|快递", false),
    ("bedroom|卧室", false), ("living room|客厅", false),
    ("kitchen|厨房", true), ("bathroom|卫生间", true), ("renovation|remodel|装修", true), ("wedding|婚礼", true),
    ("house|apartment|买房|房子", true), ("thesis|dissertation|论文", true), ("project|项目", true),
];

/// Nouns that name no matter of their own.
pub const NO_MATTER: &str = "budget|deadline|time|date|day|colour|color|size|address|total|reservation|booking|order|\
    one|ones|mind|change|number|amount|quantity|destination|location|pickup|ticket|tickets|seats|same|morning|\
    afternoon|evening|quarter|month|week|bit|maximum|max|overall|delivery|shipping|price|limit|party";
/// What follows the name of a matter.
pub const AFTER_MATTER_ZH: [&str; 4] = ["预算", "截止", "改", "换"];
/// What may stand before 预算 or 改成 without naming a matter.
pub const NO_MATTER_ZH: &str = "我们|我|的|把|请|那就|那|就|总|这次|其实|还是|算了|不对|现在|麻烦|\
    帮|预算|时间|日期|颜色|人数|\
    地址|地点|数量|尺码|截止|目的地|出发地|从|能不能|可以|能|它|收货|吧";

/// The shapes of values. The first group is the value, and earlier rows win. In them `{n}` is a number, `{h}` an hour,
/// and `{z}` a number in Chinese text. They are matched against lower-case text.
pub const SHAPES: [(&str, &str); 9] = [
    ("address", concat!(
        r"\b(\d{1,5} (?:[a-z]+ ){1,3}(?:street|st|road|rd|avenue|ave|boulevard|blvd|lane|drive|way))\b",
        r"|(?:地址(?:是|改成|改为|改到|换成)|寄到|送到)([^，。！？,吧]*[路街号区楼室][^，。！？,吧]*)")),
    ("time", concat!(
        r"\b((?:(?:half|quarter) (?:past|to) {h}|(?:morning|afternoon|evening) {h}(?::\d\d)?",
        r"|\d\d?:\d\d)(?: ?[ap]\.?m\b| in the (?:morning|afternoon|evening))?",
        r"|{h}(?: ?[ap]\.?m|(?: o.?clock)? in the (?:morning|afternoon|evening)| o.?clock)|noon|midnight)\b",
        r"|((?:[上中下]午|[早晚]上)?(?:\d\d?|十[一二]?|[两三四五六七八九])点(?:半|{z}分)?|[中下]午一点半?)")),
    ("party size", concat!(
        r"\b({n} (?:people|persons?|guests?|adults?|passengers?|riders?|travell?ers?|seats?|tickets?|of us))\b",
        r"|\b(?:table|reservation|bus|cab|taxi|room|tickets?|seats?|party) (?:for|of) ({h}(?: people| persons?)?)\b",
        r"|({z}(?:个人|位|人))")),
    ("nights", r"\b({n} nights?)\b|({z}晚)"),
    ("amount", concat!(
        r"([$€£¥] ?{n}(?:-[$€£¥]?{n})?|\b{n} (?:dollars|euros|bucks|yuan|usd|eur|gbp)\b)",
        r"|({z}(?:[-到至]{z})?(?:元|块钱|块|美元))")),
    ("quantity", concat!(
        r"\b({n} (?:cop(?:y|ies)|box(?:es)?|(?:unit|piece|bottle|pack|pair|room|bag|item)s?))\b",
        r"|({z}[份件瓶箱张台间杯套])")),
    ("size", concat!(
        r"\bsize (?:to |is )?(\d\d?(?:\.5)?|x*[sml])\b|\b((?:extra )?(?:small|large)|medium|x+[sl])\b",
        r"|([大中小][号杯]|(?:\d\d|x*[sml])码)")),
    ("colour", concat!(
        r"\b((?:(?:dark|light|navy|pale) )?(?:red|blue|green|yellow|black|white|gr[ae]y|pink|purple|orange|brown",
        r"|beige|navy|silver|teal))\b",
        r"|([深浅]?[红蓝绿黄黑白灰粉紫橙棕银金米]色)|([红蓝绿黄黑灰粉紫])的")),
    ("date", r"\bthe (\d\d?(?:st|nd|rd|th))\b|({z}号)"),
];
/// Places are told by their capitals, so these are matched against the text as it is. `{p}` is a name.
pub const PLACES: [(&str, &str); 3] = [
    ("origin", r"\b(?:[Ff]rom|[Ll]eaving|[Dd]eparting) ({p})|(?:从|出发地改成)([^，。 ]{2,4}?)(?:出发|飞|到|去)"),
    ("destination", concat!(
        r"\b(?:[Tt]o|destination is|destination will be|arriv(?:e|ing) in) ({p})",
        r"|(?:去|到|飞)([^，。 ]{2,4}?)的(?:机票|航班|火车|高铁|车票)",
        r"|(?:改去|目的地(?:是|改成|改为))([^，。！？吧 ]{2,6})")),
    ("place", r"\b(?:[Ii]n|near|location to|city to) ({p})|地点(?:定在|改到|改在|改成|改为)([^，。！？吧 ]{2,10})"),
];
/// A number that says nothing of what it counts.
pub const BARE_NUMBER: &str = r"\b({n})\b(?:[^万千百]|$)|({z})";

pub const NUMBER: &str = concat!(
    r"(?:\d+(?:[,.]\d+)*|one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|fifty)",
    r"(?:k\b| (?:hundred|thousand|million|grand))*");
pub const HOUR: &str = r"(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)";
pub const NUMBER_ZH: &str = r"(?:\d+(?:[,.]\d+)*[百千万亿]*|[一二两三四五六七八九十][零一二两三四五六七八九十百千万]*)";
pub const NAME: &str = r"[A-Z][A-Za-z]+(?: [A-Z][A-Za-z]+){0,2}";

/// What stands right before, or right after, a value that is turned down.
pub const BEFORE_OLD: &str = "not|instead of|rather than|can't do|don't want|forget|不是|不要|别用|别选";
pub const AFTER_OLD: &str = "doesn't work|won't work|is no good|is too|改|换|不行|推迟|提前|挪|调|\
    提高|增加|降|加到|减到|延";
/// Anywhere before a value in its clause, these say that it is not chosen.
pub const REFUSALS: [&str; 12] =
    ["n't ", "n’t ", "cannot ", "do not ", "never ", "unless ", "别", "不能", "不用", "不想", "不改", "没法"];
/// Words of asking and arranging, which bring up no other topic. Stop words are such words too.
pub const GLUE: &str = "actually instead rather sorry nope wait oops ok okay yes yeah sure great fine good \
    thanks thank please hmm let lets need needs want like prefer take go going get make set keep meant change switch move push \
    try find look search check see book booking reserve reservation schedule appointment available availability \
    opening openings leave leaving leaves depart departing arrive arriving travel traveling travelling heading headed \
    pick pickup plan planning ticket tickets time date day budget deadline colour color size address location \
    destination one ones something anything else around works return help shall will would could can \
    not all after again";
pub const GLUE_ZH: &str = "还是|其实|算了|不对|不是|不行|抱歉|我们|麻烦|预订|预约|预算|时间|日期|\
    颜色|人数|地址|可以|以内|\
    控制|提高|推迟|提前|调整|我|你|要|想|的|吧|了|是|就|那|好|嗯|请|帮|给|订|改|换|成|为|到|在|把|\
    从|去|吗|啊|呢|个|选|定";
/// What may stand between a value and a word that bears on it.
pub const FILLERS: &str = "the|a|on|at|in|for|is|date of|date to";
/// What makes a date or time the end of something, or the last moment for it.
pub const BEFORE_END: &str = "until|till|through|return|returning|back|check out|checking out|\
    drop off|it off|返程|退房";
pub const AFTER_END: &str = "返|回|退房";
pub const BEFORE_DEADLINE: &str = "by|no later than|最晚";
pub const AFTER_DEADLINE: &str = "前|之前";
/// What joins the two ends of a period.
pub const WITHIN_PERIODS: [&str; 5] = [" to ", " until ", " till ", "到", "至"];
/// What is numbered in the way of a day: "3rd floor", 2号线.
pub const NUMBERED: &str = "floor|row|线|楼";
/// The minutes that words add to an hour.
pub const MINUTES: [(&str, f64); 4] = [("half", 30.0), ("半", 30.0), ("quarter past", 15.0), ("quarter to", -15.0)];
/// What parts the clauses of a sentence.
pub const BREAKS: [&str; 7] = [", ", "; ", " and ", " but ", " so ", "，", "；"];
/// What may follow a number or an adjective that stands for itself.
pub const AFTER_WHOLE: &str = "one|ones|instead|after|please|then|now|total|max|and|but|for|in|on|at|not|to|or|rather|\
    if|with|will|would|is|thanks|actually|doesn't|won't|以|之|左|吧|了|就|内|改|调|提|降|加";
/// What stands before a number that takes the place of another.
pub const BEFORE_NEW: &str = "it|that|them|to|meant|actually|not|of|from|成|为|到|是|从|把";
